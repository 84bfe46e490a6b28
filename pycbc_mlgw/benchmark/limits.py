"""How quickly a call past a limit is refused, and how time and memory grow below the limits."""

import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from pycbc.waveform import get_fd_waveform, get_td_waveform

from ..approximants import Approximant
from ..surrogate.generator import Surrogate

BINARY: dict[str, Any] = {"mass1": 3.0, "mass2": 3.0, "inclination": 1.0, "f_lower": 20.0}
SIZES = (1, 10, 100)


def _calls(model: Approximant) -> tuple[Callable[..., Any], ...]:
    """PyCBC's two functions, and any of `Surrogate`'s methods."""

    def method(name: str, grid: Any, **changes: Any) -> Any:
        return getattr(Surrogate.load(model.name), name)(grid, **BINARY | changes)

    td = partial(get_td_waveform, approximant=model.name, delta_t=1 / 4096, **BINARY)
    return td, partial(get_fd_waveform, approximant=model.name, f_final=1024, **BINARY), method


def refusals(model: Approximant) -> list[tuple[str, Callable[[], Any]]]:
    """Calls past a limit, each with a word that its error must hold."""
    td, fd, method = _calls(model)
    many = np.broadcast_to(np.float32(3), 2**30)  # takes no memory until it is converted
    return [
        ("f_lower", partial(td, f_lower=1e-3)),
        ("delta_t", partial(td, delta_t=1e-12)),
        ("delta_f", partial(fd, delta_f=1e-9)),
        ("times", partial(method, "td_polarizations", many)),
        ("frequencies", partial(method, "fd_modes", many[: 2**26])),
        ("batch", partial(method, "td_polarizations", [0.0], mass1=many)),
        ("batch", partial(method, "td_polarizations", many[:64], mass1=many[: 2**22])),
        ("batch", partial(method, "td_polarizations", many[: 2**27], mass1=many[:2])),
        ("batch", partial(method, "fd_modes", many[: 2**14], mass1=many[: 2**12])),
    ]


def measure_limits(model: Approximant) -> dict[str, str]:
    """Each figure, by its name."""
    td, fd, method = _calls(model)
    td(), fd(delta_f=1)  # compiling is timed apart
    found = {"the slowest refusal": f"{1e3 * max(_seconds(c) for _, c in refusals(model)):.2f} ms"}
    times, frequencies = np.linspace(-1, 0.02, 4000), np.linspace(20, 1024, 4000)
    for size in SIZES:
        masses = np.linspace(20, 40, 100 * size)
        for name, call in {
            "get_td_waveform": partial(td, f_lower=20 * size ** (-3 / 8)),
            "get_fd_waveform": partial(fd, delta_f=1 / (128 * size)),
            "a batch in time": partial(method, "td_polarizations", times, mass1=masses),
            "a batch in frequency": partial(method, "fd_polarizations", frequencies, mass1=masses),
        }.items():
            samples, memory = _size_and_memory(call)
            seconds = np.median([_seconds(call) for _ in range(5)])
            found[f"{name}, {samples:.2g} samples"] = (
                f"{1e9 * seconds / samples:.1f} ns a sample, peak memory {memory:.2f} of the output"
            )
    return found


def _seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    with suppress(ValueError):
        call()
    return time.perf_counter() - start


def _size_and_memory(call: Callable[[], Any]) -> tuple[int, float]:
    call()
    tracemalloc.start()  # numpy and numba both report to it
    plus, cross = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return plus.nbytes // plus.dtype.itemsize, peak / (plus.nbytes + cross.nbytes)
