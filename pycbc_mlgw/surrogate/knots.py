"""A waveform at a few hundred knots.

Every encoding decodes to one array of knots a binary, with the rows below, in units of the
total mass M. A mode is h_lm = amplitude × exp(−i m Φ), as in the paper's Eq. 19.
"""

import numpy as np

from .compiled import helper
from .pieces import quintic_at, quintics

# Φ and its first two time derivatives, then each mode's real and imaginary amplitude.
TIME, PHASE, OMEGA, CHIRP, AMPLITUDES = range(5)
# Columns of the landmarks that come with the knots: when the source starts, when its 22 mode
# passes f_lower (later only if the source cuts), when it ends, the highest mode's ringing, and
# the highest MΩ from which a time series may be asked for.
ORIGIN, CUT, END, RINGDOWN, HIGHEST, LANDMARKS = range(6)
# Columns of the binaries that an encoding decodes, heavier body first. Frequencies are MΩ.
DELTA, CHI1, CHI2, OMEGA_LOWER, OMEGA_REF, SECONDS, COLUMNS = range(7)
# The frequency nears its final value ever more slowly, so only this share of it marks a time.
LATEST = 0.95


@helper
def passing(knots: np.ndarray, omega: float) -> tuple[float, float]:
    """(t, Φ) at which the orbital frequency first passes `omega`, or nearly its final value."""
    return crossing(knots, min(omega, LATEST * knots[OMEGA, -1]))


@helper
def crossing(knots: np.ndarray, omega: float) -> tuple[float, float]:
    """(t, Φ) at which the orbital frequency first passes `omega`, or else in the last piece."""
    k = 0
    while k < knots.shape[1] - 2 and knots[OMEGA, k + 1] < omega:
        k += 1
    ends = slice(k, k + 2)
    c = quintics(knots[TIME][ends], knots[PHASE][ends], knots[OMEGA][ends], knots[CHIRP][ends])
    low, high = 0.0, knots[TIME, k + 1] - knots[TIME, k]
    for _ in range(48):
        d = 0.5 * (low + high)
        rate = c[1, 0] + d * (2 * c[2, 0] + d * (3 * c[3, 0] + d * (4 * c[4, 0] + d * 5 * c[5, 0])))
        if rate < omega:
            low = d
        else:
            high = d
    return knots[TIME, k] + d, quintic_at(c, 0, d)
