import inspect
import pickle
import pydoc
import re

import numpy as np
import pytest
from support import BINARY, FREQUENCIES, MODES, TIMES, as_array, assert_close, python, td

from pycbc_mlgw import DomainError, Surrogate

GRIDS = {
    "td_polarizations": TIMES,
    "td_modes": TIMES,
    "fd_polarizations": FREQUENCIES,
    "fd_modes": FREQUENCIES,
}
surrogate = Surrogate.load()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("method", GRIDS)
def test_a_batch_has_the_bits_of_single_calls(method, threads):
    masses, function = np.linspace(10, 90, 70), getattr(surrogate, method)
    together = as_array(function(GRIDS[method], threads=threads, **BINARY | {"mass1": masses}))
    alone = [as_array(function(GRIDS[method], **BINARY | {"mass1": mass})) for mass in masses]
    assert np.array_equal(together, np.stack(alone, axis=1))


@pytest.mark.parametrize("method", ["td_polarizations", "fd_polarizations"])
def test_shapes_are_the_batch_then_the_grid(method):
    function, grid = getattr(surrogate, method), GRIDS[method][100:112]
    binary = BINARY | {"mass1": [[30], [40]], "spin1z": [0.1, 0.2, 0.3]}
    assert function(grid.reshape(3, 4), **binary)[0].shape == (2, 3, 3, 4)
    assert function(grid[0], **BINARY)[0] == function(grid, **BINARY)[0][0]
    assert function([], **BINARY)[0].shape == (0,)
    assert function(grid, **BINARY | {"mass1": []})[0].shape == (0, 12)


def test_time_series_is_pycbcs():
    times, plus, cross = surrogate.time_series(1 / 4096, **BINARY)
    assert np.array_equal(as_array(td()), [plus, cross])
    assert_close(td()[0].sample_times.numpy(), times)
    assert_close(surrogate.td_polarizations(times, **BINARY), (plus, cross))


def test_modes_have_both_signs_of_m():
    modes = surrogate.td_modes(TIMES, **BINARY)
    assert set(modes) == {(l, sign * m) for l, m in MODES for sign in (1, -1)}
    for l, m in MODES:
        assert np.array_equal(modes[l, -m], (-1) ** l * modes[l, m].conj())


@pytest.mark.parametrize("method", [*GRIDS, "time_series", "duration", "ringdown_frequency"])
def test_help_shows_every_parameter_with_its_unit(method):
    function = getattr(surrogate, method)
    names, page = inspect.signature(function).parameters, pydoc.render_doc(function)
    assert {"mass1", "f_ref", "mode_array"} < set(names)
    for name in names:
        assert re.search(rf"^ +(\w+, )?{name}(, \w+)? : \S", page, re.MULTILINE), name


def test_silence_long_after_the_merger():
    assert not as_array(surrogate.td_polarizations([1.0, 1e9, 1e50], **BINARY)).any()


def test_a_pickled_surrogate_gives_the_same_bits():
    copy = pickle.loads(pickle.dumps(surrogate))
    assert np.array_equal(
        copy.td_polarizations(TIMES, **BINARY), surrogate.td_polarizations(TIMES, **BINARY)
    )


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"mass_1": 3}, ValueError, "mass_1 is not a parameter"),
        ({"mass1": [30, 40], "mass2": [1, 2, 3]}, ValueError, r"mass1 \(2,\), mass2 \(3,\)"),
        ({"spin2z": [0, 0.995]}, DomainError, "spin2z = 0.995"),
        ({"threads": 0, "mass1": [30, 40]}, ValueError, "threads"),
        ({"f_lower": 0}, ValueError, "f_lower = 0 and f_ref = 0"),
    ],
)
def test_errors_name_the_cause(changes, kind, words):
    with pytest.raises(kind, match=words):
        surrogate.td_polarizations(TIMES, **BINARY | changes)


def test_times_that_are_nonsense_or_too_early():
    for times in [0, np.nan], [-1e30]:
        with pytest.raises(ValueError, match="times"):
            surrogate.td_polarizations(times, **BINARY)


def test_limits_refuse_before_allocating_and_long_signals_take_little_more_than_their_size():
    output = python("""
import resource, tracemalloc
import psutil, pytest
from pycbc.waveform import get_fd_waveform, get_td_waveform
from pycbc_mlgw.approximants import APPROXIMANTS
from pycbc_mlgw.benchmark.limits import refusals
ours = dict(approximant="mlgw-SEOBNRv4HM", mass1=3, mass2=3, f_lower=100)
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
