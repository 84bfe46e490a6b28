"""Sampling without aliases, when a mode rings above the Nyquist frequency.

Only the end of such a signal needs filtering. It is made at half the step, in the same way,
and then decimated. Each halving is needed for a sixth of the time of the one before.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..knots import knots_in

# The filter passes 0.8 of Nyquist and stops all above it, both to 1e-5.
REACH = 32  # in samples of the output, to either side
_TAPS = np.sinc(0.45 * np.arange(-2 * REACH, 2 * REACH + 1)) * np.kaiser(4 * REACH + 1, 10.0)
_TAPS /= _TAPS.sum()
# Samples are left as they are until the highest mode nears this share of Nyquist.
UNFILTERED_BELOW = 0.7


class Level(NamedTuple):
    """An even grid of times, in M."""

    start: float
    step: float
    samples: int
    unfiltered: int  #: so many of the first samples need no filter


def plan(
    rows: np.ndarray, highest_m: int, ringdown: float, start: float, step: float, count: int
) -> list[Level]:
    """The levels that make `count` samples of one binary's `rows` of knots, from coarse to fine."""
    levels = []
    while step * ringdown > math.pi:
        knots = knots_in(rows)
        too_fast = knots.omega * (highest_m * step) > UNFILTERED_BELOW * math.pi
        too_fast[-1] = True
        last_safe = knots.time[max(too_fast.argmax() - 1, 0)]
        direct = max(math.floor((min(last_safe, 0.0) - start) / step) - REACH, 0)
        levels.append(Level(start, step, count, direct))
        start, step = start + (direct - REACH) * step, step / 2
        count = 2 * (count - direct + 2 * REACH) - 1
    return [*levels, Level(start, step, count, count)]


def render(levels: list[Level], sample: Callable[[Level], np.ndarray]) -> np.ndarray:
    """Carry out a `plan`. `sample` takes a level and fills its first, unfiltered samples."""
    finer = sample(levels[-1])
    for level in levels[-2::-1]:
        out, direct = sample(level), level.unfiltered
        for index in np.ndindex(out.shape[:-1]):
            out[index][direct:] = np.convolve(finer[index], _TAPS, "valid")[::2]
        finer = out
    return finer
