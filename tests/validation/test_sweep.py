import dask
import numpy as np
import pytest
from support import BINARY, InProcess, every_model, mlgw, model, with_source

from pycbc_mlgw import APPROXIMANT, Surrogate
from pycbc_mlgw.parallel import Runner
from pycbc_mlgw.validation import jumps, sweep


@every_model
@with_source
def test_a_short_sweep():
    assert "0 faults" in mlgw("sweep", "--model", model.name, "--calls", 2000)


@every_model
def test_a_short_sweep_that_looks_for_no_jumps(monkeypatch):
    monkeypatch.setattr(sweep, "search_line", lambda *_: [])
    assert sweep.run_sweep(model.name, 1000, 1, InProcess(), print) == []


def test_the_sweep_finds_a_nan_and_a_jump_of_ours_alone(monkeypatch):
    smooth, binary = jumps._ours, BINARY | {"mass1": 30.0}

    def stepped(surrogate, points):
        values = smooth(surrogate, points)
        values[points[:, 1] > binary["spin1z"] + 1e-4, 2] *= 1.01
        return values

    monkeypatch.setattr(jumps, "_ours", stepped)
    monkeypatch.setattr(sweep, "_draw", lambda *_: binary)
    monkeypatch.setattr(sweep, "_interfaces", lambda _: {"broken": lambda *_: float("nan")})
    nan, jump = sweep.run_sweep(APPROXIMANT, 1, 0, InProcess(), print)
    assert "not finite" in nan
    assert "(3, 3) jumps" in jump


def test_the_sweep_finds_a_leak(monkeypatch):
    kept = []
    leaky = {"leaky": lambda *_: kept.append(np.ones(2**23)) or 1.0}
    monkeypatch.setattr(sweep, "_interfaces", lambda _: leaky)
    monkeypatch.setattr(sweep, "CALLS_PER_JOB", 1)
    (fault,) = sweep.run_sweep(APPROXIMANT, 4, 0, InProcess(), print)
    assert "memory grew" in fault


def test_workers_keep_no_growing_profile():
    done = Runner(workers=1).map(dask.config.get, ["distributed.worker.profile.enabled"], "")
    assert [enabled for _, enabled in done] == [False]


@pytest.mark.parametrize(
    ("point", "mode"),
    [
        ((-1.176367, -0.764109, 0.857137), (2, 1)),
        ((0.212238, 0.986804, 0.890549), (2, 1)),
        ((0.000666, -0.145942, -0.135338), (5, 5)),
    ],
    ids=["lighter body first", "faint at the merger", "nearly identical bodies"],
)
def test_our_jumps_are_lals(point, mode):
    ((found, where, shared),) = jumps.search_line(
        Surrogate.load(), np.array(point), np.array([0, 0.3, 0])
    )
    assert (found, shared) == (mode, True)
    assert where == pytest.approx(point, abs=1e-4)
