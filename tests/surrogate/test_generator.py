import inspect
import pickle
import pydoc
import re

import numpy as np
import pytest
from support import (
    BINARY,
    FREQUENCIES,
    TIMES,
    as_array,
    assert_close,
    every_model,
    model,
    only_v5,
    python,
    td,
)

from pycbc_mlgw import DomainError

GRIDS = {
    "td_polarizations": TIMES,
    "td_modes": TIMES,
    "fd_polarizations": FREQUENCIES,
    "fd_modes": FREQUENCIES,
}
pytestmark = every_model


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("method", GRIDS)
def test_a_batch_has_the_bits_of_single_calls(method, threads):
    masses, function = np.linspace(10, 90, 70), getattr(model.surrogate, method)
    together = as_array(function(GRIDS[method], threads=threads, **BINARY | {"mass1": masses}))
    alone = [as_array(function(GRIDS[method], **BINARY | {"mass1": mass})) for mass in masses]
    assert np.array_equal(together, np.stack(alone, axis=1))


@pytest.mark.parametrize("method", ["td_polarizations", "fd_polarizations"])
def test_shapes_are_the_batch_then_the_grid(method):
    function, grid = getattr(model.surrogate, method), GRIDS[method][100:112]
    binary = BINARY | {"mass1": [[30], [40]], "spin1z": [0.1, 0.2, 0.3]}
    assert function(grid.reshape(3, 4), **binary)[0].shape == (2, 3, 3, 4)
    assert function(grid[0], **BINARY)[0] == function(grid, **BINARY)[0][0]
    assert function([], **BINARY)[0].shape == (0,)
    assert function(grid, **BINARY | {"mass1": []})[0].shape == (0, 12)


def test_time_series_is_pycbcs():
    times, plus, cross = model.surrogate.time_series(1 / 4096, **BINARY)
    assert np.array_equal(as_array(td()), [plus, cross])
    assert_close(td()[0].sample_times.numpy(), times)
    assert_close(model.surrogate.td_polarizations(times, **BINARY), (plus, cross))


def test_modes_have_both_signs_of_m():
    modes = model.surrogate.td_modes(TIMES, **BINARY)
    assert set(modes) == {(l, sign * m) for l, m in model.modes for sign in (1, -1)}
    for l, m in model.modes:
        assert np.array_equal(modes[l, -m], (-1) ** l * modes[l, m].conj())


@pytest.mark.parametrize(
    "method", [*GRIDS, "time_series", "contains", "duration", "ringdown_frequency"]
)
def test_help_shows_every_parameter_with_its_unit(method):
    function = getattr(model.surrogate, method)
    names, page = inspect.signature(function).parameters, pydoc.render_doc(function)
    assert {"mass1", "f_ref", "mode_array"} < set(names)
    for name in names:
        assert re.search(rf"^ +(\w+, )?{name}(, \w+)? : \S", page, re.MULTILINE), name


def test_silence_long_after_the_merger():
    assert not as_array(model.surrogate.td_polarizations([1.0, 1e9, 1e50], **BINARY)).any()


def test_a_pickled_surrogate_gives_the_same_bits():
    copy = pickle.loads(pickle.dumps(model.surrogate))
    assert np.array_equal(
        copy.td_polarizations(TIMES, **BINARY), model.surrogate.td_polarizations(TIMES, **BINARY)
    )


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"mass_1": 3}, ValueError, "mass_1 is not a parameter"),
        ({"mass1": [30, 40], "mass2": [1, 2, 3]}, ValueError, r"mass1 \(2,\), mass2 \(3,\)"),
        ({"spin2z": [0, 0.999]}, DomainError, "spin2z = 0.999"),
        ({"threads": 0, "mass1": [30, 40]}, ValueError, "threads"),
        ({"f_lower": 0}, ValueError, "f_lower = 0 and f_ref = 0"),
    ],
)
def test_errors_name_the_cause(changes, kind, words):
    with pytest.raises(kind, match=words):
        model.surrogate.td_polarizations(TIMES, **BINARY | changes)


def test_contains_says_what_a_call_would_accept():
    rng = np.random.default_rng(0)
    batch = {"mass1": 10 ** rng.uniform(0.5, 3.3, 300), "spin1z": rng.uniform(-1.1, 1.1, 300)}
    batch |= {"f_ref": rng.choice([20, 50, 1e-9, np.nan], 300), "mass2": np.full(300, 10)}

    def accepted(row):
        try:
            model.surrogate.td_polarizations([0.0], **{k: v[row] for k, v in batch.items()})
        except ValueError:
            return False
        return True

    inside = model.surrogate.contains(**batch)
    assert inside.tolist() == list(map(accepted, range(300)))
    assert 20 < inside.sum() < 280
    assert model.surrogate.contains(mass1=[[900, 1e5]], mass2=800).tolist() == [[True, False]]


@only_v5
def test_estimators_need_no_reference():
    heavy = {"mass1": 500, "mass2": 400, "f_lower": 20}
    assert not model.surrogate.contains(**heavy)
    assert model.surrogate.duration(**heavy) == model.surrogate.duration(**heavy, f_ref=3) > 0


def test_times_that_are_nonsense_or_too_early():
    for times in [0, np.nan], [-1e30]:
        with pytest.raises(ValueError, match="times"):
            model.surrogate.td_polarizations(times, **BINARY)


def test_limits_refuse_before_allocating_and_long_signals_take_little_more_than_their_size():
    output = python(f"""
import resource, tracemalloc
import psutil, pytest
from pycbc.waveform import get_fd_waveform, get_td_waveform
from pycbc_mlgw.approximants import APPROXIMANTS
from pycbc_mlgw.benchmark.limits import refusals
ours = dict(approximant="{model.name}", mass1=3, mass2=3, f_lower=100)
get_td_waveform(delta_t=1 / 4096, **ours), get_fd_waveform(delta_f=1, **ours)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**29, -1))
for word, refused in refusals(APPROXIMANTS[ours["approximant"]]):
    tracemalloc.start()
    with pytest.raises(ValueError, match=word):
        refused()
    assert tracemalloc.get_traced_memory()[1] < 1e6, word
    tracemalloc.stop()
tracemalloc.start()
plus, cross = get_td_waveform(delta_t=1 / 4096, **ours | dict(f_lower=5))
print(tracemalloc.get_traced_memory()[1] / (plus.nbytes + cross.nbytes))
""")
    assert 1 <= float(output) < 1.5
