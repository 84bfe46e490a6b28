"""From knots to the Fourier transform, at a cost that follows the number of frequencies.

With g = conj(h_lm), which lives at positive frequencies, and G its transform, Re(w h_lm) has
the transform ½ [conj(w) G(ω) + w conj(G(−ω))]. G is the stationary-phase approximation up to
shortly before the merger, and one short FFT from there on.
"""

import numpy as np

from .compiled import helper, kernel, on_stack, span
from .knots import OMEGA, SECONDS, TIME
from .merger import AFTER
from .merger_spectrum import BIN, POSITIVE_BINS, merger_spectra, negative_share, read_spline
from .pieces import BLOCK, ROW, fill_points
from .stationary_phase import add_inspiral, stationary_phase
from .tail import with_tail

#: Sorted frequencies or, if there are none, the step between them.
Grid = tuple[np.ndarray, float]


def sum_in_frequency(
    knots: np.ndarray,
    binaries: np.ndarray,
    harmonics: np.ndarray,
    weights: np.ndarray,
    frequencies: np.ndarray,
    step: float,
    out: np.ndarray,
    first_row: int,
    band: tuple[int, int],
) -> bool:
    """The transform of `time_domain.sum_in_time`, at sorted `frequencies` or multiples of `step`.

    The points from band[0] up to band[1] are filled, and the rest are zero. Returns False if
    the knots do not reach back to the first frequency.
    """
    spectra = merger_spectra(knots, harmonics)
    return _sum_spectra(
        knots, binaries, harmonics, weights, spectra, frequencies, step, out, first_row, *band
    )


@kernel
def _sum_spectra(
    knots: np.ndarray,
    binaries: np.ndarray,
    harmonics: np.ndarray,
    weights: np.ndarray,
    spectra: np.ndarray,
    frequencies: np.ndarray,
    step: float,
    out: np.ndarray,
    first_row: int,
    low: int,
    high: int,
) -> bool:
    grid = (frequencies, step)
    for b in range(len(knots)):
        seconds = binaries[b, SECONDS]
        scale = 2 * np.pi * seconds
        if _find(grid, low, high, harmonics[-1] * knots[b, OMEGA, 1] / scale) > low:
            return False
        omegas, psi, amplitudes = stationary_phase(knots[b], harmonics, spectra[b])
        switches = np.empty(len(harmonics), np.int64)
        for mode in range(len(harmonics)):
            switches[mode] = _find(grid, low, high, harmonics[mode] * omegas[-2] / scale)
        for pair in range(weights.shape[1]):
            left, right = out[pair, 0, first_row + b], out[pair, 1, first_row + b]
            halves = np.empty((2, len(harmonics)), np.complex128)
            for mode in range(len(harmonics)):
                for side in range(2):
                    halves[side, mode] = 0.5 * seconds * weights[b, pair, side, mode].conjugate()
            for i in range(low):
                left[i] = right[i] = 0
            for i in span(high, len(left)):
                left[i] = right[i] = 0
            pieces = (omegas[:-1], psi, amplitudes)
            merger = (spectra[b], knots[b, OMEGA, -1], knots[b, TIME, -1 - AFTER])
            _fill_band(
                merger, pieces, harmonics, halves, switches, grid, scale, low, high, left, right
            )
    return True


@helper
def _find(grid: Grid, low: int, high: int, frequency: float) -> int:
    """The first point of the grid from `low` up to `high` that is not below `frequency`."""
    given, step = grid
    while low < high:
        middle = (low + high) // 2
        if (given[middle] if len(given) else step * middle) < frequency:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _fill_band(
    merger: tuple[np.ndarray, float, float],
    pieces: tuple[np.ndarray, np.ndarray, np.ndarray],
    harmonics: np.ndarray,
    factors: np.ndarray,
    switches: np.ndarray,
    grid: Grid,
    scale: float,
    low: int,
    high: int,
    left: np.ndarray,
    right: np.ndarray,
) -> None:
    """Below its switch a mode comes from the stationary phase, and from there up from the FFT."""
    if low == high:
        return
    (given, step), (spectra, final_omega, kink) = grid, merger
    top = (given[high - 1] if len(given) else step * (high - 1)) * scale / BIN
    folded = negative_share(spectra, factors, int(min(top, POSITIVE_BINS)) + 4)
    points, sums = on_stack(1, ROW)[0], on_stack(4, ROW)
    spectrum = np.empty(folded.shape[1] - 1, np.complex128)
    reached = np.zeros(len(harmonics), np.uint64)
    for switched in range(len(harmonics) + 1):
        stop = switches[switched] if switched < len(harmonics) else high
        for first in range(low, stop, BLOCK):
            count = min(BLOCK, stop - first)
            fill_points(given, 0.0, step, first, count, scale / BIN, points)
            read_spline(folded, points, count, sums)
            for mode in range(switched, len(harmonics)):
                if factors[0, mode] != 0 or factors[1, mode] != 0:
                    m, both = harmonics[mode], (factors[0, mode], factors[1, mode])
                    fill_points(given, 0.0, step, first, count, scale / m, points)
                    reached[mode] = add_inspiral(
                        pieces, mode, m, both, points, count, reached[mode], sums
                    )
            for i in span(0, count):
                left[np.uint64(first) + i] = complex(sums[0, i], sums[1, i])
            for i in span(0, count):
                right[np.uint64(first) + i] = complex(sums[2, i], sums[3, i])
        low = stop
        if switched < len(harmonics) and (factors[0, switched] != 0 or factors[1, switched] != 0):
            a, b = factors[0, switched], factors[1, switched]
            with_tail(spectra[switched], harmonics[switched], final_omega, kink, spectrum)
            for j in span(0, folded.shape[1] - 1):
                folded[0, j + np.uint64(1)] += a * spectrum[j]
                folded[1, j + np.uint64(1)] += b * spectrum[j]
