"""From knots to samples in time, in one compiled pass."""

from collections.abc import Callable
from functools import cache

import numpy as np

from .compiled import cos_sin, kernel, on_stack, span
from .knots import AMPLITUDES, CHIRP, OMEGA, PHASE, SECONDS, TIME
from .pieces import (
    BLOCK,
    FIRST_PIECE,
    ROW,
    cubic_at,
    cubics,
    fill_points,
    quintic_at,
    quintics,
    stretch,
)


def sum_in_time(
    knots: np.ndarray,
    binaries: np.ndarray,
    harmonics: tuple[int, ...],
    weights: np.ndarray,
    grid: tuple[np.ndarray, float, float, int],
    out: np.ndarray,
    first_row: int,
) -> bool:
    """out[pair, side, first_row + b] = Re Σ weights[b, pair, side, mode] · h_mode, for binary b.

    The `grid` is (times, start, step, length). So many samples are filled: at the sorted times in
    seconds or, if there are none, from start by step. Returns False if the knots begin too late.
    """
    if weights.shape[1] == 1:
        return _pass(harmonics)(knots, binaries, weights, *grid, out, first_row)
    # Each of several pairs is one mode, which is quicker as the first harmonic of its own phase.
    for pair, mode in enumerate(weights[0, :, 0].nonzero()[1].tolist()):
        own = knots.take([*range(AMPLITUDES), AMPLITUDES + 2 * mode, AMPLITUDES + 2 * mode + 1], 1)
        own[:, PHASE:AMPLITUDES] *= harmonics[mode]
        weight = weights[:, pair : pair + 1, :, mode : mode + 1].copy()
        if not _pass((1,))(own, binaries, weight, *grid, out[pair : pair + 1], first_row):
            return False
    return True


@cache
def _pass(harmonics: tuple[int, ...]) -> Callable[..., bool]:
    """The pass for modes with these m. With them fixed, its innermost loop vectorises whole."""

    @kernel
    def sum_modes(
        knots: np.ndarray,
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
        for b in range(len(knots)):
            scale, edges = 1.0 / binaries[b, SECONDS], knots[b, TIME]
            if len(times) and times[0] * scale < edges[1]:
                return False
            phase = quintics(edges, knots[b, PHASE], knots[b, OMEGA], knots[b, CHIRP])
            amplitudes = cubics(edges, knots[b][AMPLITUDES:])
            for power in range(6):
                phase[power, -2] = 0.0  # silence follows the last cubic, however late the time
            w, k = weights[b, 0], FIRST_PIECE
            for first in range(0, length, BLOCK):
                count, done = min(BLOCK, length - first), 0
                fill_points(times, start, step, first, count, scale, points)
                while done < count:
                    k, stop, padded = stretch(edges, k, points, done, count)
                    for i in span(done, padded):
                        d = points[i] - edges[k]
                        cos, sin = cos_sin(quintic_at(phase, k, d))
                        m, twice_cos, last_cos, last_sin = 1, 2 * cos, 1.0, 0.0
                        left = right = 0.0
                        for mode in range(len(harmonics)):
                            for _ in range(harmonics[mode] - m):  # Chebyshev's recurrence
                                cos, last_cos = twice_cos * cos - last_cos, cos
                                sin, last_sin = twice_cos * sin - last_sin, sin
                            m = harmonics[mode]
                            x = cubic_at(amplitudes, 2 * mode, k, d)
                            y = cubic_at(amplitudes, 2 * mode + 1, k, d)
                            real, imag = x * cos + y * sin, y * cos - x * sin
                            left = left + w[0, mode].real * real - w[0, mode].imag * imag
                            right = right + w[1, mode].real * real - w[1, mode].imag * imag
                        sums[0, i], sums[1, i] = left, right
                    done = stop
                for side in range(2):
                    for i in span(0, count):
                        out[0, side, first_row + b, np.uint64(first) + i] = sums[side, i]
        return True

    return sum_modes
