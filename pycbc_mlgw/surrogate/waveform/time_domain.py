"""From knots to samples in time, in one compiled pass."""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..compiled import cos_sin, kernel, on_stack, span
from ..knots import ORBIT_ROWS, knots_in
from ..pieces import (
    BLOCK,
    FIRST_PIECE,
    ROW,
    cubic_at,
    cubics,
    fill_points,
    next_piece,
    quintic_at,
    quintics,
)


class TimeGrid(NamedTuple):
    """`length` times in seconds: the sorted `times` or, if there are none, from start by step."""

    times: np.ndarray
    start: float
    step: float
    length: int


def sum_in_time(
    knots: np.ndarray,
    binaries: np.ndarray,
    harmonics: tuple[int, ...],
    weights: np.ndarray,
    grid: TimeGrid,
    out: np.ndarray,
    first_row: int,
) -> bool:
    """out[pair, side, first_row + b] = Re Σ weights[b, pair, side, j] × term j, for binary b.

    `harmonics` has each term's m, in rising order. Returns False if the knots begin too late.
    """
    if weights.shape[1] == 1:
        return _pass(harmonics)(knots, binaries, weights, *grid, out, first_row)
    # Each of several pairs has few terms, which are quicker as harmonics of their own phase.
    for pair in range(weights.shape[1]):
        used = weights[0, pair, 0].nonzero()[0].tolist()
        common = math.gcd(*[harmonics[j] for j in used])
        amplitudes = [ORBIT_ROWS + 2 * j + part for j in used for part in (0, 1)]
        own = knots.take([*range(ORBIT_ROWS), *amplitudes], 1)
        own[:, 1:ORBIT_ROWS] *= common  # the phase and its derivatives
        own_pass = _pass(tuple([harmonics[j] // common for j in used]))
        own_weights = weights[:, pair : pair + 1].take(used, 3)
        if not own_pass(own, binaries, own_weights, *grid, out[pair : pair + 1], first_row):
            return False
    return True


@cache
def _pass(harmonics: tuple[int, ...]) -> Callable[..., bool]:
    """The pass for terms with these m. With them fixed, its innermost loop vectorises whole."""
    # The compiler unrolls a loop only if it always has the same length.
    widest_gap = max(b - a for a, b in pairwise((1, *harmonics)))

    @kernel
    def sum_terms(
        all_knots: np.ndarray,
        binaries: np.ndarray,
        weights: np.ndarray,
        times: np.ndarray,
        start: float,
        step: float,
        length: int,
        out: np.ndarray,
        first_row: int,
    ) -> bool:
        points, sums = on_stack(1, ROW)[0], on_stack(2, ROW)
        for i in range(ROW):
            points[i] = 0.0
        for b in range(len(all_knots)):
            knots = knots_in(all_knots[b])
            scale, edges = 1.0 / binaries[b]["seconds"], knots.time
            if len(times) and times[0] * scale < edges[1]:
                return False
            phase = quintics(edges, knots.phase, knots.omega, knots.chirp)
            amplitudes = cubics(edges, knots.amplitudes)
            for power in range(6):
                phase[power, -2] = 0.0  # silence follows the last cubic, however late the time
            w, k = weights[b, 0], FIRST_PIECE
            for first in range(0, length, BLOCK):
                count, done = min(BLOCK, length - first), 0
                fill_points(times, start, step, first, count, scale, points)
                while done < count:
                    k, stop, padded = next_piece(edges, k, points, done, count)
                    for i in span(done, padded):
                        d = points[i] - edges[k]
                        cos, sin = cos_sin(quintic_at(phase, k, d))
                        m, twice_cos, last_cos, last_sin = 1, 2 * cos, 1.0, 0.0
                        left = right = 0.0
                        for j in range(len(harmonics)):
                            for n in range(widest_gap):
                                if m + n < harmonics[j]:  # Chebyshev's recurrence
                                    cos, last_cos = twice_cos * cos - last_cos, cos
                                    sin, last_sin = twice_cos * sin - last_sin, sin
                            m = harmonics[j]
                            x = cubic_at(amplitudes, 2 * j, k, d)
                            y = cubic_at(amplitudes, 2 * j + 1, k, d)
                            real, imag = x * cos + y * sin, y * cos - x * sin
                            left = left + w[0, j].real * real - w[0, j].imag * imag
                            right = right + w[1, j].real * real - w[1, j].imag * imag
                        sums[0, i], sums[1, i] = left, right
                    done = stop
                for side in range(2):
                    for i in span(0, count):
                        out[0, side, first_row + b, np.uint64(first) + i] = sums[side, i]
        return True

    return sum_terms
