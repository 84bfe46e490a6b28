"""Where an odd mode jumps.

An EOB model holds some modes' merger amplitudes away from zero, so they jump where a fit of that
amplitude changes sign. No network can learn a jump, so a model keeps the fit as a polynomial in
(δ, χ_s, χ_a), and its networks are told the sign.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from ..compiled import helper

# Chebyshev polynomials in δ, and powers of χ_s and χ_a. They hold the sources' fits to rounding.
DELTA_TERMS, SPIN_TERMS = 24, 4
#: What the features must know of a mode: its m, and its floor, which is 0 if it has none.
MODE = np.dtype(
    [
        ("m", np.int64),
        ("floor", float),
        ("peak", float, (DELTA_TERMS, SPIN_TERMS, SPIN_TERMS)),
        ("offset", float),  # the peak of identical bodies
    ]
)


class Floor(NamedTuple):
    """A source's floor on one mode's merger amplitude / η."""

    level: float
    #: (δ, χ_s, χ_a) -> the amplitude without the floor. The mode takes its sign.
    signed_peak: Callable[[Any, Any, Any], Any]


def describe_mode(m: int, floor: Floor | None = None) -> np.ndarray:
    """The MODE record of a mode with this m and `floor`."""
    mode = np.zeros((), MODE)
    mode["m"] = m
    if floor:
        x, spins = chebyshev.chebpts1(DELTA_TERMS), chebyshev.chebpts2(SPIN_TERMS)
        values = floor.signed_peak(*np.meshgrid((x + 1) / 2, spins, spins, indexing="ij"))
        in_delta = np.linalg.inv(chebyshev.chebvander(x, DELTA_TERMS - 1))
        in_spin = np.linalg.inv(polynomial.polyvander(spins, SPIN_TERMS - 1))
        mode["floor"], mode["offset"] = floor.level, floor.signed_peak(0.0, 0.0, 0.0)
        mode["peak"] = np.einsum("ia,jb,kc,abc->ijk", in_delta, in_spin, in_spin, values)
    return mode


@helper
def signed_peak(mode: np.void, delta: float, chi_s: float, chi_a: float) -> float:
    """The `Floor.signed_peak` that a MODE record holds."""
    x, c = 2 * delta - 1, mode["peak"]
    total, current, previous = mode["offset"], 1.0, x
    for i in range(DELTA_TERMS):
        in_mean = in_both = 0.0
        for j in range(SPIN_TERMS - 1, -1, -1):
            in_chi_a = 0.0
            for k in range(SPIN_TERMS - 1, 0, -1):
                in_chi_a = (in_chi_a + c[i, j, k]) * chi_a
            in_mean, in_both = in_mean * chi_s + c[i, j, 0], in_both * chi_s + in_chi_a
        # Counted from identical bodies, so that rounding does not decide the sign beside them.
        total += (current - (1 - 2 * (i % 2))) * in_mean + current * in_both
        current, previous = 2 * x * current - previous, current
    return total
