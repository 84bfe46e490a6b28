"""Test sets: tables with a row a binary, drawn from a seed or read from a file."""

import zlib
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import lal
import lalsimulation
import numpy as np
import pandas as pd
from scipy.optimize import brentq

from ..surrogate.binary.domain import Domain

REQUIRED = ("mass1", "mass2", "spin1z", "spin2z", "f_lower")
ORIENTATION = ("inclination", "coa_phase")
SKY = ("ra", "dec", "polarization")
#: Where a table has it, the frequency domain is tested too, from this many Hz up.
BAND = "fd_lower"


class Ranges(NamedTuple):
    """Uniform ranges, which are kept inside a model's domain."""

    size: int
    mass: tuple[float, float] = (20, 20)  #: the total, in M☉
    f_lower: tuple[float, float] = (15, 75)
    q: tuple[float, float] = (1, 10)
    max_spin: float = 0.9
    edges: bool = False  #: whether it begins with the eight corners, and has many on the faces
    lasting: float = 0.0  #: if set, `f_lower` is the frequency this many M before the merger


_WHOLE: dict[str, Any] = {"q": (1, np.inf), "max_spin": 1.0}
SETS = {
    "paper": Ranges(2000),
    "wide": Ranges(1008, (40, 40), (22, 35), **_WHOLE, edges=True),
    "outer": Ranges(300, (40, 40), (22, 35), **_WHOLE, edges=True),
    "symmetric": Ranges(200, q=(1, 1.1)),
    "short": Ranges(200, lasting=2000.0),
    "long": Ranges(10, lasting=1.05e6),
    "very_long": Ranges(20, (16, 16), (2.0195, 2.0195), max_spin=1.0, edges=True),  # MΩ = 5e-4
    "stellar": Ranges(200, (20, 140), (20, 20)),
    "massive": Ranges(500, (30, 300), (20, 20), max_spin=1.0, edges=True),
    "heavy": Ranges(508, (100, 600), (20, 20), **_WHOLE, edges=True),
    "unequal": Ranges(500, (100, 100), (10, 20), (10, np.inf), 1.0, edges=True),
    "frequency": Ranges(100, (20, 300), **_WHOLE),
}
# This share of each axis lands on each of its two faces.
ON_FACE = 0.04
# The set `outer` lies past this.
INNER = Domain(20, 0.99)


def draw(name: str, domain: Domain, size: int | None = None, seed: int = 0) -> pd.DataFrame:
    """One of the SETS, kept inside `domain`. A larger set begins with the smaller."""
    chosen = SETS[name]
    unit = unit_draws(name, seed, size or chosen.size, 10)
    if chosen.edges:
        unit[:3] = np.interp(unit[:3], (ON_FACE, 1 - ON_FACE), (0, 1))
        corners = np.array(list(product((0, 1), repeat=3))).T[:, : unit.shape[1]]
        unit[:3, : corners.shape[1]] = corners
    q = np.interp(unit[0], (0, 1), np.minimum(chosen.q, domain.max_mass_ratio))
    chi1, chi2 = min(chosen.max_spin, domain.max_spin) * (2 * unit[1:3] - 1)
    if name == "outer":
        q, chi1, chi2 = _moved_outward(q, chi1, chi2, domain)
    mass = np.interp(unit[3], (0, 1), chosen.mass)
    table = pd.DataFrame(
        {"mass1": mass * q / (1 + q), "mass2": mass / (1 + q), "spin1z": chi1, "spin2z": chi2}
    )
    if chosen.lasting:
        table["f_lower"] = table.apply(_lasting(chosen.lasting), axis=1)
    elif name == "frequency":
        # The 55 mode must be in band, and the fade-in of a heavy binary far below it.
        table["f_lower"], table[BAND] = np.minimum(6.0, 500 / mass), 20.0
    else:
        table["f_lower"] = np.interp(unit[4], (0, 1), chosen.f_lower)
    return table.assign(**random_angles(unit[5:]))


def _moved_outward(
    q: np.ndarray, chi1: np.ndarray, chi2: np.ndarray, domain: Domain
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where q lies in the INNER domain, the larger spin is moved past it."""
    if domain.max_spin <= INNER.max_spin:
        raise ValueError(f"the set outer needs a domain with spins above {INNER.max_spin}")
    spins = np.array([chi1, chi2])
    moved = (np.abs(spins) == np.abs(spins).max(axis=0)) & (q <= INNER.max_mass_ratio)
    outer = np.interp(np.abs(spins), (0, domain.max_spin), (INNER.max_spin, domain.max_spin))
    chi1, chi2 = np.where(moved, np.copysign(outer, spins), spins)
    return q, chi1, chi2


def unit_draws(name: str, seed: int, size: int, columns: int) -> np.ndarray:
    """(columns, size) uniform draws, which differ with the set's `name`."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())]).random((size, columns)).T


def random_angles(unit: np.ndarray) -> dict[str, np.ndarray]:
    """Isotropic ORIENTATION and SKY, from five rows of `unit_draws`."""
    return {
        "inclination": np.arccos(2 * unit[0] - 1),
        "coa_phase": 2 * np.pi * unit[1],
        "ra": 2 * np.pi * unit[2],
        "dec": np.arcsin(2 * unit[3] - 1),
        "polarization": np.pi * unit[4],
    }


def _lasting(duration_over_m: float) -> Callable[[pd.Series], float]:
    return lambda binary: frequency_before(
        duration_over_m * (binary.mass1 + binary.mass2) * lal.MTSUN_SI, **binary
    )


def frequency_before(
    seconds: float, mass1: float, mass2: float, spin1z: float, spin2z: float
) -> float:
    """The 22 mode's frequency in Hz that long before the merger, by IMRPhenomXAS's estimate."""
    bodies = (mass1 * lal.MSUN_SI, mass2 * lal.MSUN_SI, spin1z, spin2z)
    unit = 1 / ((mass1 + mass2) * lal.MTSUN_SI)
    return brentq(
        lambda f_hz: lalsimulation.SimIMRPhenomXASDuration(*bodies, f_hz) - seconds,
        1e-5 * unit,
        0.03 * unit,
    )


def in_bilby_terms(binary: dict[str, float]) -> dict[str, Any]:
    """PyCBC's parameters, as a bilby source model takes them."""
    named = {
        "theta_jn": binary["inclination"],
        "phase": binary["coa_phase"],
        "phi_12": 0.0,
        "phi_jl": 0.0,
    }
    for body in "12":
        spin = binary[f"spin{body}z"]
        named |= {
            f"mass_{body}": binary[f"mass{body}"],
            f"a_{body}": abs(spin),
            f"tilt_{body}": np.pi * (spin < 0),
        }
    return named | {"luminosity_distance": binary.get("distance", 740.0)}
