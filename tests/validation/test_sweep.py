import dask
import numpy as np
from support import InProcess, mlgw

from pycbc_mlgw.parallel import Runner
from pycbc_mlgw.validation import jumps, sweep


def test_a_short_sweep():
    assert "0 faults" in mlgw("sweep", "--calls", 2000)


def test_the_sweep_finds_a_fault(monkeypatch):
    monkeypatch.setattr(sweep, "_interfaces", lambda: {"broken": lambda *_: float("nan")})
    monkeypatch.setattr(jumps, "JUMP", 0.0)
    faults = sweep.run_sweep(1, 0, InProcess(), print)
    assert "not finite" in faults[0]
    assert "jumps" in faults[1]


def test_the_sweep_finds_a_leak(monkeypatch):
    kept = []
    leaky = {"leaky": lambda *_: kept.append(np.ones(2**23)) or 1.0}
    monkeypatch.setattr(sweep, "_interfaces", lambda: leaky)
    monkeypatch.setattr(sweep, "CALLS_PER_JOB", 1)
    (fault,) = sweep.run_sweep(4, 0, InProcess(), print)
    assert "memory grew" in fault


def test_workers_keep_no_growing_profile():
    done = Runner(workers=1).map(dask.config.get, ["distributed.worker.profile.enabled"], "")
    assert [enabled for _, enabled in done] == [False]


def test_the_sweep_knows_lals_jump_with_the_lighter_body_first():
    ends = np.array([-1.17636706, -0.76410878, 0.85713667]) + np.outer((-1, 1), (0, 0, 1e-5))
    assert jumps.source_jumps((2, 1), ends)
    assert jumps.sign_changes((2, 1), ends)
