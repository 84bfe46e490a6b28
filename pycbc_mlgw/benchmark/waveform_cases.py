"""Cases for PyCBC's waveform calls and for `Surrogate`."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lal
import numpy as np
from pycbc import waveform
from pycbc.types import Array
from scipy.optimize import brentq

from ..approximants import Approximant
from ..surrogate.generator import Surrogate
from ..validation.binaries import frequency_before
from .timing import OURS, Binary, Call, Case

Draw = Callable[[np.random.Generator], Binary]
RATE = 4096
# At RATE, LAL's SEOBNRv4HM refuses binaries much lighter than these.
TOTAL_MASSES = (45, 80)
F_LOWER, F_FINAL = 20.0, 1024.0
BATCH = 100


def _bodies(rng: np.random.Generator, mass: float) -> Binary:
    q, (chi1, chi2) = rng.uniform(1.1, 8), rng.uniform(-0.8, 0.8, 2).tolist()
    return {"mass1": mass * q / (1 + q), "mass2": mass / (1 + q), "spin1z": chi1, "spin2z": chi2}


def _angles(rng: np.random.Generator) -> Binary:
    return {"inclination": rng.uniform(0.1, 3), "coa_phase": rng.uniform(0, 6)}


def of_length(samples: int) -> Draw:
    """Binaries with about so many samples at RATE."""

    def draw(rng: np.random.Generator) -> Binary:
        bodies = _bodies(rng, mass := rng.uniform(*TOTAL_MASSES))
        ringdown = 100 * mass * lal.MTSUN_SI
        return (
            bodies
            | _angles(rng)
            | {"f_lower": frequency_before(samples / RATE - ringdown, **bodies)}
        )

    return draw


def in_segment(seconds: float) -> Draw:
    """Binaries that take up half of a segment that long, from F_LOWER."""

    def draw(rng: np.random.Generator) -> Binary:
        unit = _bodies(rng, 1.0)

        def scaled(mass: float) -> Binary:
            return unit | {name: mass * unit[name] for name in ("mass1", "mass2")}

        mass = brentq(
            lambda mass: frequency_before(seconds / 2, **scaled(mass)) - F_LOWER, 2, 200, xtol=0.01
        )
        return scaled(mass) | _angles(rng) | {"f_lower": F_LOWER}

    return draw


def through(
    function: Callable[..., Any], ours: str, peers: list[str], **settings: Any
) -> dict[str, Call]:
    """Calls of one of PyCBC's functions, with our approximant and with each of the `peers`."""

    def call(approximant: str, binary: Binary) -> Any:
        return function(approximant=approximant, **binary, **settings)

    return {OURS: partial(call, ours)} | {peer: partial(call, peer) for peer in peers}


def frequency_peers() -> list[str]:
    """The frequency-domain models with higher modes that this machine can run."""
    folders = filter(None, os.environ.get("LAL_DATA_PATH", "").split(os.pathsep))
    has_rom = any(list(Path(folder).glob("SEOBNRv4HMROM*.hdf5")) for folder in folders)
    return ["IMRPhenomXHM"] + ["SEOBNRv4HM_ROM"] * has_rom


def installed(*approximants: str) -> list[str]:
    """Those that PyCBC has here."""
    return [name for name in approximants if name in waveform.td_approximants()]


def time_domain(model: Approximant) -> Iterator[Case]:
    """`get_td_waveform`, from short signals to long ones."""
    peers = installed(model.source, f"{model.source}_PA", "IMRPhenomTHM")
    for samples in 500, 4000, 16_000, 64_000, 200_000:
        calls = through(waveform.get_td_waveform, model.name, peers, delta_t=1 / RATE)
        if samples < 1000:  # it refuses to start so late, and says so at length
            calls.pop(f"{model.source}_PA", None)
        yield Case(f"get_td_waveform, {samples:,} samples", of_length(samples), calls, samples)


def frequency_domain(model: Approximant) -> Iterator[Case]:
    """`get_fd_waveform`, for segments of the usual lengths."""
    for seconds in 4, 16, 64, 128:
        calls = through(
            waveform.get_fd_waveform,
            model.name,
            frequency_peers(),
            delta_f=1 / seconds,
            f_final=F_FINAL,
        )
        yield Case(f"get_fd_waveform, {seconds} s", in_segment(seconds), calls)


def sequence(model: Approximant) -> Iterator[Case]:
    """As many frequencies as relative binning and multibanding ask for."""
    for count in 120, 1100:
        points = Array(np.geomspace(F_LOWER, F_FINAL, count))
        calls = through(
            waveform.get_fd_waveform_sequence,
            model.name,
            frequency_peers(),
            sample_points=points,
            f_ref=F_LOWER,
        )
        yield Case(f"get_fd_waveform_sequence, {count} frequencies", in_segment(8), calls)


def modes(model: Approximant) -> Iterator[Case]:
    """The modes beside the polarizations, for each array that is returned."""
    arrays = {OURS: 4 * len(Surrogate.load(model.name).model.default_modes), "our polarizations": 2}
    td = waveform.get_td_waveform_modes, waveform.get_td_waveform
    fd = waveform.get_fd_waveform_modes, waveform.get_fd_waveform
    for functions, size, draw, settings in (
        *((td, f"{n:,} samples", of_length(n), {"delta_t": 1 / RATE}) for n in (4000, 200_000)),
        *((fd, f"{n} s", in_segment(n), {"delta_f": 1 / n, "f_final": F_FINAL}) for n in (4, 64)),
    ):
        calls = {
            name: through(f, model.name, [], **settings)[OURS]
            for name, f in zip(arrays, functions, strict=True)
        }
        yield Case(f"{functions[0].__name__}, {size}, an array", draw, calls, jobs=arrays)


def batched(model: Approximant, times: np.ndarray, size: int, threads: int = 1) -> Call:
    """A call that makes `size` neighbours of a binary at once."""
    surrogate, spread = Surrogate.load(model.name), np.linspace(0.98, 1.02, size)
    return lambda binary: surrogate.td_polarizations(
        times,
        threads=threads,
        **binary | {name: binary[name] * spread for name in ("mass1", "spin1z")},
    )


def batch(model: Approximant) -> Iterator[Case]:
    """Batches beside the source, and on two threads."""
    times = (np.arange(4000) - 3880) / RATE
    source = through(
        waveform.get_td_waveform, model.name, installed(model.source), delta_t=1 / RATE
    )
    for size in BATCH, 10 * BATCH:
        label, one = f"a batch of {size}, 4,000 samples", batched(model, times, size)
        yield Case(label, of_length(4000), source | {OURS: one}, jobs={OURS: size})
        calls = {OURS: batched(model, times, size, threads=2), "one thread": one}
        yield Case(f"{label}, two threads", of_length(4000), calls, jobs=dict.fromkeys(calls, size))


def long(model: Approximant) -> Iterator[Case]:
    """Signals so long that only the memory's speed is a peer."""
    for power in 20, 22, 24:
        calls = through(waveform.get_td_waveform, model.name, [], delta_t=1 / RATE)
        calls["filling two arrays"] = partial(lambda size, _: np.ones((2, size)), 2**power)
        yield Case(f"get_td_waveform, 2^{power} samples", of_length(2**power), calls, 2**power)
