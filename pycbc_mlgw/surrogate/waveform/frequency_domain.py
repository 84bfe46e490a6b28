"""From knots to the Fourier transform, at a cost that follows the number of frequencies.

With g the conjugate of a term h, which lives at positive frequencies, and G its transform, Re(w h)
has the transform ½ [conj(w) G(ω) + w conj(G(−ω))]. G is the stationary-phase approximation up to
shortly before the merger, and one short FFT from there on.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import helper, kernel, on_stack, span
from ..knots import knots_in
from ..pieces import BLOCK, ROW, fill_points
from .merger_spectrum import Bins, Window, merger_spectra, negative_share, read_spline
from .stationary_phase import add_inspiral, stationary_phase
from .tail import with_tail


class FrequencyGrid(NamedTuple):
    """Sorted `frequencies` in Hz or, if there are none, multiples of `step`."""

    frequencies: np.ndarray
    step: float
    low: int  #: the first point in the band
    high: int  #: the first point above it


class Transform(NamedTuple):
    """How a model's signals are transformed. Knots are counted back from the last, which is 1."""

    window: Window
    blend_knot: int  #: where the stationary phase has given way to the FFT
    kink_knot: int  #: where the ringdown is attached


class _Merger(NamedTuple):
    spectra: np.ndarray
    bins: Bins
    final_omega: float
    kink: float  #: the time at which the ringdown is attached


def sum_in_frequency(
    knots: np.ndarray,
    binaries: np.ndarray,
    harmonics: np.ndarray,
    weights: np.ndarray,
    transform: Transform,
    grid: FrequencyGrid,
    out: np.ndarray,
    first_row: int,
) -> bool:
    """The transform of `time_domain.sum_in_time`, which is zero outside the grid's band.

    Returns False if the knots do not reach back to the first frequency.
    """
    window, blend_knot, kink_knot = transform
    merger = merger_spectra(knots, harmonics, window), blend_knot, kink_knot, *window.bins
    return _sum_spectra(knots, binaries, harmonics, weights, *merger, *grid, out, first_row)


@kernel  # its records come as their fields, which numba takes from Python more quickly
def _sum_spectra(
    all_knots: np.ndarray, binaries: np.ndarray, harmonics: np.ndarray, weights: np.ndarray,
    spectra: np.ndarray, blend_knot: int, kink_knot: int,
    bin_width: float, negative_bins: int, positive_bins: int,
    frequencies: np.ndarray, step: float, low: int, high: int,
    out: np.ndarray, first_row: int,
) -> bool:  # fmt: skip
    grid = FrequencyGrid(frequencies, step, low, high)
    bins = Bins(bin_width, negative_bins, positive_bins)
    for b in range(len(all_knots)):
        knots, seconds = knots_in(all_knots[b]), binaries[b]["seconds"]
        scale = 2 * np.pi * seconds
        if _find(grid, harmonics[-1] * knots.omega[1] / scale) > low:
            return False
        blended = len(knots.time) - blend_knot
        omegas, psi, amplitudes = stationary_phase(knots, blended, harmonics, spectra[b], bins)
        pieces = (omegas[:-1], psi, amplitudes)
        merger = _Merger(spectra[b], bins, knots.omega[-1], knots.time[-kink_knot])
        switches = np.empty(len(harmonics), np.int64)
        for j in range(len(harmonics)):
            switches[j] = _find(grid, harmonics[j] * omegas[-2] / scale)
        for pair in range(weights.shape[1]):
            left, right = out[pair, 0, first_row + b], out[pair, 1, first_row + b]
            halves = np.empty((2, len(harmonics)), np.complex128)
            for j in range(len(harmonics)):
                for side in range(2):
                    halves[side, j] = 0.5 * seconds * weights[b, pair, side, j].conjugate()
            for i in range(low):
                left[i] = right[i] = 0
            for i in span(high, len(left)):
                left[i] = right[i] = 0
            _fill_band(merger, pieces, harmonics, halves, switches, grid, scale, left, right)
    return True


@helper
def _find(grid: FrequencyGrid, frequency: float) -> int:
    """The first point in the grid's band that is not below `frequency`."""
    given, step, low, high = grid
    while low < high:
        middle = (low + high) // 2
        if (given[middle] if len(given) else step * middle) < frequency:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _fill_band(
    merger: _Merger,
    pieces: tuple[np.ndarray, np.ndarray, np.ndarray],
    harmonics: np.ndarray,
    factors: np.ndarray,
    switches: np.ndarray,
    grid: FrequencyGrid,
    scale: float,
    left: np.ndarray,
    right: np.ndarray,
) -> None:
    """Below its switch a term comes from the stationary phase, and from there up from the FFT."""
    (given, step, low, high), (spectra, bins, final_omega, kink) = grid, merger
    if low == high:
        return
    top = (given[high - 1] if len(given) else step * (high - 1)) * scale / bins.width
    folded = negative_share(spectra, factors, bins, int(min(top, bins.positive)) + 4)
    points, sums = on_stack(1, ROW)[0], on_stack(4, ROW)
    spectrum = np.empty(folded.shape[1] - 1, np.complex128)
    reached = np.zeros(len(harmonics), np.uint64)
    for switched in range(len(harmonics) + 1):
        stop = switches[switched] if switched < len(harmonics) else high
        for first in range(low, stop, BLOCK):
            count = min(BLOCK, stop - first)
            fill_points(given, 0.0, step, first, count, scale / bins.width, points)
            read_spline(folded, bins, points, count, sums)
            for term in range(switched, len(harmonics)):
                if factors[0, term] != 0 or factors[1, term] != 0:
                    m, both = harmonics[term], (factors[0, term], factors[1, term])
                    fill_points(given, 0.0, step, first, count, scale / m, points)
                    reached[term] = add_inspiral(
                        pieces, term, m, both, points, count, reached[term], sums
                    )
            for i in span(0, count):
                left[np.uint64(first) + i] = complex(sums[0, i], sums[1, i])
            for i in span(0, count):
                right[np.uint64(first) + i] = complex(sums[2, i], sums[3, i])
        low = stop
        if switched < len(harmonics) and (factors[0, switched] != 0 or factors[1, switched] != 0):
            a, b = factors[0, switched], factors[1, switched]
            with_tail(spectra[switched], bins, harmonics[switched], final_omega, kink, spectrum)
            for j in span(0, folded.shape[1] - 1):
                folded[0, j + np.uint64(1)] += a * spectrum[j]
                folded[1, j + np.uint64(1)] += b * spectrum[j]
