"""`mlgw sweep`: many calls through every interface, looking for faults, jumps and leaks."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import lal
import numpy as np
import psutil
from pycbc import waveform

from ..parallel import Runner
from ..surrogate.binary.domain import Domain, DomainError
from ..surrogate.generator import Surrogate
from .binaries import in_bilby_terms
from .jumps import search_line
from .signals import seconds

Binary = dict[str, Any]
CALLS_PER_JOB, CALLS_PER_LINE = 5000, 200
# This share of each axis lands on each of its two faces, so that corners are met too.
ON_FACE = 0.1
MOST_GROWTH_MB = 30
# No source's orbit ends below this MΩ.
EARLIEST_END = 0.08


def run_sweep(
    approximant: str, calls: int, seed: int, runner: Runner, say: Callable[[str], None]
) -> list[str]:
    """Make so many `calls` of a shipped `approximant`, and return the faults found."""
    jobs = [
        (seed, first, min(CALLS_PER_JOB, calls - first)) for first in range(0, calls, CALLS_PER_JOB)
    ]
    faults, counts, memory = [], Counter[str](), defaultdict(list)
    for _, (found, counted, process, megabytes) in runner.map(
        partial(_sweep, approximant), jobs, "sweep"
    ):
        faults += found
        counts += counted
        memory[process].append(megabytes)
    # The first jobs load libraries and fill the allocator's pools.
    growth = max(sizes[-1] - sizes[min(2, len(sizes) - 1)] for sizes in memory.values())
    say("\n".join(f"{count:9,} {name}" for name, count in counts.items()))
    say(f"Memory grew by {growth:.1f} MB at most. {len(faults)} faults.")
    return faults + [f"memory grew by {growth:.0f} MB"] * (growth > MOST_GROWTH_MB)


def _interfaces(approximant: str) -> dict[str, Callable[[Binary, float], Any]]:
    """Each takes a binary and the total mass in seconds."""
    surrogate, ours = Surrogate.load(approximant), {"approximant": approximant}
    unit = np.linspace(0, 0.5, 513)
    spread = np.geomspace(1e-3, 2, 100)

    def on_grid(function: Callable[..., Any]) -> Callable[[Binary, float], Any]:
        return lambda binary, m: function(**ours, **binary, delta_f=1e-3 / m, f_final=0.5 / m)

    def in_time(function: Callable[..., Any]) -> Callable[[Binary, float], Any]:
        return lambda binary, m: function(**ours, **binary, delta_t=m * (1 + binary["coa_phase"]))

    found = {
        "get_td_waveform": in_time(waveform.get_td_waveform),
        "get_td_waveform_modes": in_time(waveform.get_td_waveform_modes),
        "get_fd_waveform": on_grid(waveform.get_fd_waveform),
        "get_fd_waveform_modes": on_grid(waveform.get_fd_waveform_modes),
        "get_fd_waveform_sequence": lambda b, m: waveform.get_fd_waveform_sequence(
            **ours, **b | {"f_ref": b["f_ref"] or b["f_lower"]}, sample_points=spread / m
        ),
        "estimators": lambda b, m: (
            waveform.get_waveform_filter_length_in_time(**ours, **b),
            waveform.get_waveform_end_frequency(**ours, **b),
        ),
        "a batch in time": lambda b, m: surrogate.td_polarizations(
            (1e3 * unit - 450) * m, **b | {"spin1z": [b["spin1z"], -b["spin1z"]]}
        ),
        "a batch in frequency": lambda b, m: surrogate.fd_polarizations(
            spread / m, **b | {"spin2z": [b["spin2z"], -b["spin2z"]]}
        ),
    }
    if find_spec("bilby"):
        from bilby_mlgw import binary_black_hole

        found["bilby"] = lambda b, m: binary_black_hole(
            unit / m,
            **in_bilby_terms(b),
            waveform_approximant=approximant,
            minimum_frequency=b["f_lower"],
            reference_frequency=b["f_ref"],
        )
    return found


def _sweep(
    approximant: str, job: tuple[int, int, int]
) -> tuple[list[str], Counter[str], int, float]:
    seed, first, calls = job
    rng, interfaces = np.random.default_rng([seed, first]), list(_interfaces(approximant).items())
    surrogate = Surrogate.load(approximant)
    faults, counts = [], Counter[str]()
    for index in range(calls):
        name, call = interfaces[index % len(interfaces)]
        binary = _draw(rng, surrogate.model.domain)
        counts[name] += 1
        try:
            if not 0 < _largest(call(binary, seconds(binary))) < np.inf:
                faults.append(f"{name} is zero or not finite for {binary}")
        except Exception as error:
            omega_ref = np.pi * seconds(binary) * (binary["f_ref"] or binary["f_lower"])
            if (
                isinstance(error, DomainError)
                and "orbit of" in str(error)
                and omega_ref > EARLIEST_END
            ):
                counts["references refused, past the orbit's end"] += 1
            else:
                faults.append(f"{name} raised {error!r} for {binary}")
        if index % CALLS_PER_LINE == 0:
            counts["lines searched for a jump"] += 1
            centre = np.log(binary["mass1"] / binary["mass2"]), binary["spin1z"], binary["spin2z"]
            for mode, point, shared in search_line(surrogate, np.array(centre), rng.normal(size=3)):
                if shared:
                    counts[f"jumps in {mode} that the source has too"] += 1
                else:
                    faults.append(f"{mode} jumps at (ln q, chi1, chi2) = {point.tolist()}")
    return faults, counts, os.getpid(), psutil.Process().memory_info().rss / 1e6


def _draw(rng: np.random.Generator, domain: Domain) -> Binary:
    unit = rng.random(10)
    q, chi1, chi2, inclination = np.interp(unit[:4], (ON_FACE, 1 - ON_FACE), (-1, 1)).tolist()
    q, mass = domain.max_mass_ratio**q if unit[9] > ON_FACE else 1.0, 10 ** (7 * unit[4] - 1)
    hertz = 1 / (np.pi * mass * lal.MTSUN_SI)
    return {
        "mass1": mass * q / (1 + q),
        "mass2": mass / (1 + q),
        "spin1z": domain.max_spin * chi1,
        "spin2z": domain.max_spin * chi2,
        "inclination": np.pi * (1 + inclination) / 2,
        "coa_phase": 2 * np.pi * unit[5],
        "distance": 10 ** (6 * unit[6]),
        "f_lower": hertz * 0.012 * 10 ** unit[7],
        "f_ref": hertz * 10 ** (5 * unit[8] - 5) * (unit[8] > 0.2),
    }


def _largest(result: Any) -> float:
    if isinstance(result, dict | tuple):
        parts = result.values() if isinstance(result, dict) else result
        return np.max([_largest(part) for part in parts])
    return np.abs(result.numpy() if hasattr(result, "numpy") else result).max()
