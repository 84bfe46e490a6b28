"""A waveform at a few hundred knots: what a model gives, and what samples are made from.

The signal is a sum of terms A(t) exp(−i m Φ(t)), with one phase Φ, whole numbers m > 0 and slow
complex amplitudes A (the paper's Eq. 19). Times and frequencies are in units of the total mass M.
"""

from typing import NamedTuple

import numpy as np

from .compiled import helper, inlined
from .pieces import quintic_at, quintics

#: In an array of knots, so many rows come before the amplitudes.
ORBIT_ROWS = 4
# The frequency nears its final value ever more slowly, so only this share of it marks a time.
NEARLY_FINAL = 0.95


class Knots(NamedTuple):
    """One binary's knots, as views of the rows of one array. Get them from `knots_in`."""

    time: np.ndarray
    phase: np.ndarray  #: Φ
    omega: np.ndarray  #: Ω = dΦ/dt
    chirp: np.ndarray  #: dΩ/dt
    amplitudes: np.ndarray  #: (2 × terms, knots): each term's real part, then its imaginary part


class Landmarks(NamedTuple):
    """What a time series must know of a binary, besides its knots."""

    earliest: float  #: the first time that the knots cover
    start: float  #: when the source begins its series
    cut: float  #: when the part that it returns begins: later only if it cuts its series
    end: float  #: the time of its last sample
    ringdown: float  #: Mω at which the highest mode rings down
    highest_lower: float  #: the highest MΩ from which a time series may be asked for
    highest_reference: float  #: the highest MΩ at which the phase may be given


#: The same fields, for an array with a record a binary.
LANDMARKS = np.dtype([(name, float) for name in Landmarks._fields])


@inlined
def knots_in(rows: np.ndarray) -> Knots:
    """Name the `rows` of one binary's (ORBIT_ROWS + 2 × terms, knots) array."""
    return Knots(rows[0], rows[1], rows[2], rows[3], rows[ORBIT_ROWS:])


@helper
def at_frequency(knots: Knots, omega: float) -> tuple[float, float]:
    """(t, Φ) at which Ω first reaches `omega`, or nearly its final value if that is lower."""
    return first_crossing(knots, min(omega, NEARLY_FINAL * knots.omega[-1]))


@helper
def first_crossing(knots: Knots, omega: float) -> tuple[float, float]:
    """(t, Φ) at which Ω first reaches `omega`. If it never does, they lie in the last piece."""
    k = 0
    while k < len(knots.time) - 2 and knots.omega[k + 1] < omega:
        k += 1
    ends = slice(k, k + 2)
    c = quintics(knots.time[ends], knots.phase[ends], knots.omega[ends], knots.chirp[ends])
    low, high = 0.0, knots.time[k + 1] - knots.time[k]
    for _ in range(48):
        d = 0.5 * (low + high)
        rate = c[1, 0] + d * (2 * c[2, 0] + d * (3 * c[3, 0] + d * (4 * c[4, 0] + d * 5 * c[5, 0])))
        if rate < omega:
            low = d
        else:
            high = d
    return knots.time[k] + d, quintic_at(c, 0, d)
