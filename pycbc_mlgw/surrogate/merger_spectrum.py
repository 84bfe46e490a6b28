"""The merger's spectrum: one short FFT of each g = conj(h_lm), read as a cubic spline."""

import numpy as np
import scipy.fft

from .compiled import cos_sin, helper, inlined, kernel, smoothstep, span
from .knots import AMPLITUDES, CHIRP, OMEGA, PHASE, TIME
from .pieces import FIRST_PIECE, LANES, cubic_at, cubics, quintic_at, quintics, stretch

# The FFT spans −1796 M to 250 M. A coarser step would lose the 55 mode's ringdown.
SAMPLES, STEP, BEFORE_ZERO = 1024, 2.0, 898
FADED_IN = -400.0
DURATION = STEP * BEFORE_ZERO
BIN = 2 * np.pi / (SAMPLES * STEP)
# Its bins stand for Mω from −0.6 up, and each mode's `tail` takes over before they meet.
# Above Mω = 3.1 the tails' sum goes on as ω⁻³.
NEGATIVE_BINS, POSITIVE_BINS = 196, 1010

_TIMES = STEP * (np.arange(SAMPLES) - BEFORE_ZERO)
_FADE = np.sin(np.pi / 2 * np.interp(_TIMES, (-DURATION, FADED_IN), (0, 1))) ** 2
# With the last factor, the bins are the coefficients of a cubic B-spline through the spectrum.
_WINDOW = STEP * _FADE * 3 / (2 + np.cos(BIN * _TIMES))


def merger_spectra(knots: np.ndarray, harmonics: np.ndarray) -> np.ndarray:
    """The spline's coefficients: (binaries, modes, SAMPLES), with negative frequencies last."""
    return scipy.fft.fft(_merger_samples(knots, harmonics), overwrite_x=True, workers=1)


@kernel
def _merger_samples(knots: np.ndarray, harmonics: np.ndarray) -> np.ndarray:
    """Each g in the window, with t = 0 first: (binaries, modes, SAMPLES)."""
    out = np.empty((len(knots), len(harmonics), SAMPLES), np.complex128)
    values = np.empty((1 + 2 * len(harmonics), SAMPLES + LANES))
    for b in range(len(knots)):
        edges = knots[b, TIME]
        phase = quintics(edges, knots[b, PHASE], knots[b, OMEGA], knots[b, CHIRP])
        amplitudes = cubics(edges, knots[b][AMPLITUDES:])
        k, done = FIRST_PIECE, 0
        while done < SAMPLES:
            k, stop, _ = stretch(edges, k, _TIMES, done, SAMPLES)
            for i in span(done, stop):
                values[0, i] = quintic_at(phase, k, _TIMES[i] - edges[k])
            for row in range(len(amplitudes)):
                for i in span(done, stop):
                    values[row + 1, i] = cubic_at(amplitudes, row, k, _TIMES[i] - edges[k])
            done = stop
        for mode in range(len(harmonics)):
            m, samples = harmonics[mode], out[b, mode]
            x, y = values[1 + 2 * mode], values[2 + 2 * mode]
            for begin, end, to in (
                (0, BEFORE_ZERO, SAMPLES - BEFORE_ZERO),
                (BEFORE_ZERO, SAMPLES, 0),
            ):
                for i in span(begin, end):
                    cos, sin = cos_sin(m * values[0, i])
                    slow = complex(_WINDOW[i] * x[i], -_WINDOW[i] * y[i])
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
def negative_share(spectra: np.ndarray, factors: np.ndarray, bins: int) -> np.ndarray:
    """What all the G(−ω) add to both sides. Column j is bin j − 1."""
    folded = np.zeros((2, bins), np.complex128)
    for mode in range(len(spectra)):
        a, b = factors[0, mode].conjugate(), factors[1, mode].conjugate()
        for j in range(min(bins, NEGATIVE_BINS)):
            mirrored = spectra[mode, 1 - j].conjugate()
            folded[0, j] += a * mirrored
            folded[1, j] += b * mirrored
    for j in range(2 * NEGATIVE_BINS // 3, min(bins, NEGATIVE_BINS)):
        for side in range(2):
            folded[side, j] *= smoothstep(3 - 3 * j / NEGATIVE_BINS)
    return folded


@inlined
def read_spline(folded: np.ndarray, places: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Both sides' real and imaginary parts, at sorted `places` counted in bins."""
    start = 0
    while start < count:
        at, stop = min(int(min(places[start], POSITIVE_BINS)), folded.shape[1] - 4), start + 1
        if at == POSITIVE_BINS or places[count - 1] < at + 1:
            stop = count
        while stop < count and places[stop] < at + 1:
            stop += 1
        a0, a1, a2, a3 = folded[0, at], folded[0, at + 1], folded[0, at + 2], folded[0, at + 3]
        b0, b1, b2, b3 = folded[1, at], folded[1, at + 1], folded[1, at + 2], folded[1, at + 3]
        for i in span(start, stop):
            w0, w1, w2, w3 = spline_weights(min(places[i], POSITIVE_BINS) - at)
            sums[0, i] = w0 * a0.real + w1 * a1.real + w2 * a2.real + w3 * a3.real
            sums[1, i] = w0 * a0.imag + w1 * a1.imag + w2 * a2.imag + w3 * a3.imag
            sums[2, i] = w0 * b0.real + w1 * b1.real + w2 * b2.real + w3 * b3.real
            sums[3, i] = w0 * b0.imag + w1 * b1.imag + w2 * b2.imag + w3 * b3.imag
        start = stop
    if places[count - 1] > POSITIVE_BINS:
        for i in span(0, count):
            tail = min(POSITIVE_BINS / places[i], 1.0)
            for row in range(4):
                sums[row, i] *= tail * tail * tail
