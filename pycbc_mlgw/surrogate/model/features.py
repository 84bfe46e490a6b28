"""What the regressions see of a binary: polynomial terms, a network's inputs, and gates.

These are the paper's augmented features. Throughout, δ = (m1 − m2) / M ≥ 0, χ_s and χ_a are half
the spins' sum and difference, S is the remnant's share of the spins, and D = 4η χ_a.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import helper
from .floors import signed_peak

MAX_GATES = 4
MAX_DEGREE = 24


class Inputs(NamedTuple):
    """All that a network may be given. A model's file names those that it is.

    The shares are an odd mode's, and zero for others. They are divided by the bodies' asymmetry.
    """

    delta: float
    spin: float  #: S
    delta_difference: float  #: δ D
    difference_squared: float  #: D²
    log_eta: float
    log_spin_gap: float  #: ln(1.1 − S)
    mass_share: float  #: of δ
    mixed_share: float  #: of δ, times that of χ_a
    signed_spin_share: float  #: of χ_a, with the sign that the mode's floor gives it
    floor_ratio: float  #: the floor over the merger amplitude, up to 1
    # These two tell the bodies apart at equal masses, for a source that jumps there.
    difference: float  #: D
    spin_share: float  #: of χ_a


class Features(NamedTuple):
    """A model's choice of features. Get one from `Geometry.features`."""

    degrees: np.ndarray  #: (terms, 3) in δ, S and D
    inputs: np.ndarray  #: indices among the `Inputs`
    exchange_symmetric: bool
    max_delta: float
    max_spin: float


def polynomial_degrees(costs: tuple[int, int, int]) -> np.ndarray:
    """Degrees in (δ, S, D) of all the polynomial terms that may be used, the cheapest first."""
    degrees = np.indices((MAX_DEGREE + 1,) * 3).reshape(3, -1).T
    cost = degrees @ costs
    return degrees[np.argsort(cost, kind="stable")[: np.sum(cost <= min(costs) * MAX_DEGREE)]]


@helper
def symmetric_ratio(delta: float) -> float:
    """η = m1 m2 / M²."""
    return 0.25 * (1.0 - delta * delta)


@helper
def _spin_features(delta: float, chi1: float, chi2: float) -> tuple[float, float]:
    """S and D."""
    eta = symmetric_ratio(delta)
    return 0.5 * (chi1 + chi2 + delta * (chi1 - chi2) / (1 - 2 * eta)), 2 * eta * (chi1 - chi2)


@helper
def polynomial_terms(
    features: Features, delta: float, chi1: float, chi2: float, out: np.ndarray
) -> None:
    """Products of Chebyshev polynomials in δ, S and D: the baseline that the networks correct."""
    s, d = _spin_features(delta, chi1, chi2)
    scaled = 2 * delta / features.max_delta - 1, s / features.max_spin, d / features.max_spin
    chebyshev, degrees = np.empty((3, MAX_DEGREE + 1)), features.degrees
    for axis, x in enumerate(scaled):
        chebyshev[axis, 0], chebyshev[axis, 1] = 1.0, x
        for n in range(2, MAX_DEGREE + 1):
            chebyshev[axis, n] = 2 * x * chebyshev[axis, n - 1] - chebyshev[axis, n - 2]
    if features.exchange_symmetric:  # exchanging equal masses then leaves every term as it is
        for n in range(1, MAX_DEGREE + 1, 2):
            chebyshev[2, n] *= delta
    for i in range(len(out)):
        a, b, c = np.uint64(degrees[i, 0]), np.uint64(degrees[i, 1]), np.uint64(degrees[i, 2])
        out[i] = chebyshev[0, a] * chebyshev[1, b] * chebyshev[2, c]


@helper
def network_inputs(
    features: Features,
    mode: np.void,
    delta: float,
    chi1: float,
    chi2: float,
    out: np.ndarray,
    gates: np.ndarray,
) -> None:
    """Fill the inputs of a `mode`'s network, and the MAX_GATES that multiply its outputs.

    The orbit's networks see what an even mode's do.
    """
    (s, d), chi_a = _spin_features(delta, chi1, chi2), 0.5 * (chi1 - chi2)
    asymmetry = np.sqrt(delta * delta + 0.25 * chi_a * chi_a)
    mass_share = spin_share = sign = floor_ratio = shortfall = 0.0
    odd, floor = mode["m"] % 2, mode["floor"]
    if odd and asymmetry > 0.0:
        mass_share, spin_share = delta / asymmetry, chi_a / asymmetry
        if floor > 0.0:
            peak = signed_peak(mode, delta, 0.5 * (chi1 + chi2), chi_a)
            sign = 1.0 if peak >= 0.0 else -1.0
            floor_ratio, shortfall = floor / max(abs(peak), floor), max(floor - abs(peak), 0.0)
    # An odd mode is δ·a + χ_a·b, which vanishes for identical bodies.
    gates[0], gates[1] = (delta, chi_a) if odd else (1.0, 0.0)
    gates[2], gates[3] = sign * asymmetry, sign * shortfall
    known = Inputs(
        delta=delta,
        spin=s,
        delta_difference=delta * d,
        difference_squared=d * d,
        log_eta=np.log(symmetric_ratio(delta)),
        log_spin_gap=np.log(1.1 - s),
        mass_share=mass_share,
        mixed_share=mass_share * spin_share,
        signed_spin_share=sign * spin_share,
        floor_ratio=floor_ratio,
        difference=d,
        spin_share=spin_share,
    )
    values = known[:]  # as a plain tuple, which numba can index
    for i, index in enumerate(features.inputs):
        out[i] = values[index]
