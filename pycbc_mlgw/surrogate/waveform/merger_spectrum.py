"""The merger's spectrum: one short FFT of each g = conj(term), read as a cubic spline."""

from typing import NamedTuple

import numpy as np
import scipy.fft

from ..compiled import cos_sin, helper, inlined, kernel, smoothstep, span
from ..knots import knots_in
from ..pieces import FIRST_PIECE, LANES, cubic_at, cubics, next_piece, quintic_at, quintics

# These shares of the bins stand for negative and for positive frequencies. They overlap, since
# each mode's `tail` takes over before they meet. Above the last, the tails' sum goes on as ω⁻³.
NEGATIVE_SHARE, POSITIVE_SHARE = 196 / 1024, 1010 / 1024


class Bins(NamedTuple):
    """How the FFT's bins are read."""

    width: float  #: in Mω
    negative: int
    positive: int


class Window(NamedTuple):
    """The times that the FFT spans. Get one from `make_window`."""

    times: np.ndarray  #: in M, with t = 0 among them
    weights: np.ndarray  #: of the sample at each time
    bins: Bins


def make_window(samples: int, step: float, after_zero: int, faded_in: float) -> Window:
    """`samples` a `step` apart, of which `after_zero` have t ≥ 0, in full from t = `faded_in`."""
    times, width = step * (np.arange(samples) + after_zero - samples), 2 * np.pi / (samples * step)
    fade = np.sin(np.pi / 2 * np.interp(times, (times[0], faded_in), (0, 1))) ** 2
    # With the last factor, the bins are the coefficients of a cubic B-spline through the spectrum.
    weights = step * fade * 3 / (2 + np.cos(width * times))
    bins = Bins(width, int(NEGATIVE_SHARE * samples), int(POSITIVE_SHARE * samples))
    return Window(times, weights, bins)


def merger_spectra(knots: np.ndarray, harmonics: np.ndarray, window: Window) -> np.ndarray:
    """The spline's coefficients: (binaries, terms, samples), with negative frequencies last."""
    samples = _merger_samples(knots, harmonics, window.times, window.weights)
    return scipy.fft.fft(samples, overwrite_x=True, workers=1)


@kernel
def _merger_samples(
    all_knots: np.ndarray, harmonics: np.ndarray, times: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each g in the window, with t = 0 first: (binaries, terms, samples)."""
    size, before_zero = len(times), round(times[0] / (times[0] - times[1]))
    out = np.empty((len(all_knots), len(harmonics), size), np.complex128)
    values = np.empty((1 + 2 * len(harmonics), size + LANES))
    for b in range(len(all_knots)):
        knots = knots_in(all_knots[b])
        edges = knots.time
        phase = quintics(edges, knots.phase, knots.omega, knots.chirp)
        amplitudes = cubics(edges, knots.amplitudes)
        k, done = FIRST_PIECE, 0
        while done < size:
            k, stop, _ = next_piece(edges, k, times, done, size)
            for i in span(done, stop):
                values[0, i] = quintic_at(phase, k, times[i] - edges[k])
            for row in range(len(amplitudes)):
                for i in span(done, stop):
                    values[row + 1, i] = cubic_at(amplitudes, row, k, times[i] - edges[k])
            done = stop
        for j in range(len(harmonics)):
            m, samples = harmonics[j], out[b, j]
            x, y = values[1 + 2 * j], values[2 + 2 * j]
            for begin, end, to in (0, before_zero, size - before_zero), (before_zero, size, 0):
                for i in span(begin, end):
                    cos, sin = cos_sin(m * values[0, i])
                    slow = complex(weights[i] * x[i], -weights[i] * y[i])
                    samples[i - np.uint64(begin) + np.uint64(to)] = slow * complex(cos, sin)
    return out


@inlined
def spline_weights(x: float) -> tuple[float, float, float, float]:
    """The four cubic B-splines that are not zero a fraction x past a bin."""
    y = 1.0 - x
    return (
        y * y * y * (1 / 6),
        2 / 3 + x * x * (0.5 * x - 1.0),
        2 / 3 + y * y * (0.5 * y - 1.0),
        x * x * x * (1 / 6),
    )


@helper
def negative_share(spectra: np.ndarray, factors: np.ndarray, bins: Bins, count: int) -> np.ndarray:
    """What all the G(−ω) add to both sides. Of its `count` columns, j is bin j − 1."""
    folded = np.zeros((2, count), np.complex128)
    for term in range(len(spectra)):
        a, b = factors[0, term].conjugate(), factors[1, term].conjugate()
        for j in range(min(count, bins.negative)):
            mirrored = spectra[term, 1 - j].conjugate()
            folded[0, j] += a * mirrored
            folded[1, j] += b * mirrored
    for j in range(2 * bins.negative // 3, min(count, bins.negative)):
        for side in range(2):
            folded[side, j] *= smoothstep(3 - 3 * j / bins.negative)
    return folded


@inlined
def read_spline(
    folded: np.ndarray, bins: Bins, places: np.ndarray, count: int, sums: np.ndarray
) -> None:
    """Both sides' real and imaginary parts, at sorted `places` counted in bins."""
    start = 0
    while start < count:
        at, stop = min(int(min(places[start], bins.positive)), folded.shape[1] - 4), start + 1
        if at == bins.positive or places[count - 1] < at + 1:
            stop = count
        while stop < count and places[stop] < at + 1:
            stop += 1
        a0, a1, a2, a3 = folded[0, at], folded[0, at + 1], folded[0, at + 2], folded[0, at + 3]
        b0, b1, b2, b3 = folded[1, at], folded[1, at + 1], folded[1, at + 2], folded[1, at + 3]
        for i in span(start, stop):
            w0, w1, w2, w3 = spline_weights(min(places[i], bins.positive) - at)
            sums[0, i] = w0 * a0.real + w1 * a1.real + w2 * a2.real + w3 * a3.real
            sums[1, i] = w0 * a0.imag + w1 * a1.imag + w2 * a2.imag + w3 * a3.imag
            sums[2, i] = w0 * b0.real + w1 * b1.real + w2 * b2.real + w3 * b3.real
            sums[3, i] = w0 * b0.imag + w1 * b1.imag + w2 * b2.imag + w3 * b3.imag
        start = stop
    if places[count - 1] > bins.positive:
        for i in span(0, count):
            tail = min(bins.positive / places[i], 1.0)
            for row in range(4):
                sums[row, i] *= tail * tail * tail
