"""The inspiral's spectrum, by the stationary-phase approximation at the knots."""

import numpy as np

from ..compiled import cos_sin, helper, inlined, smoothstep, span
from ..knots import Knots
from ..pieces import cubic_at, cubics, next_piece, quintic_at, quintics
from .merger_spectrum import Bins, spline_weights

# Over so many knots, this method gives way to the merger's FFT.
BLEND_KNOTS = 6


@helper
def stationary_phase(
    knots: Knots, blended: int, harmonics: np.ndarray, spectra: np.ndarray, bins: Bins
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """G(mΩ) = A · exp(−imΨ): knots in Ω, quintics of Ψ = Ωt − Φ, and cubics of each A.

    A includes the next order after the leading one, which is a hundred times more faithful.
    By the knot `blended`, it has become that of the merger's `spectra`.
    """
    count = blended + 2
    times, omegas, chirps = knots.time, knots.omega[:count], knots.chirp
    slow = np.empty((1 + 2 * len(harmonics), count + 2))
    for k in range(count + 2):
        slow[0, k] = np.log(chirps[k])
    for row in range(1, len(slow)):
        for k in range(count + 2):
            slow[row, k] = knots.amplitudes[row - 1, k]
    local = cubics(times[: count + 2], slow)
    psi, curvature = np.empty(count), np.empty(count)
    for k in range(count):
        psi[k], curvature[k] = omegas[k] * times[k] - knots.phase[k], 1.0 / chirps[k]

    amplitudes = np.empty((2 * len(harmonics), count))
    for term in range(len(harmonics)):
        m, x, y = harmonics[term], local[1 + 2 * term], local[2 + 2 * term]
        for k in range(count):
            r, r_dot, spread = local[0, 1, k], 2 * local[0, 2, k], curvature[k] / m
            shape = r * r / 6 - r_dot / 4
            real = x[0, k] + 0.5 * spread * (2 * y[2, k] - r * y[1, k] + shape * y[0, k])
            imag = 0.5 * spread * (2 * x[2, k] - r * x[1, k] + shape * x[0, k]) - y[0, k]
            size = np.sqrt(np.pi * spread)  # times (1 + i), it is √(2πi / (mΦ″))
            amplitudes[2 * term, k] = size * (real - imag)
            amplitudes[2 * term + 1, k] = size * (real + imag)
        for k in range(blended - BLEND_KNOTS + 1, count):
            place = m * omegas[k] / bins.width
            at = min(max(int(place), 1), spectra.shape[1] - 3)
            exact = 0j
            for j, weight in enumerate(spline_weights(place - at)):
                exact += weight * spectra[term, at - 1 + j]
            cos, sin = cos_sin(m * psi[k])
            exact *= complex(cos, sin)
            share = smoothstep(1 + (k - blended) / BLEND_KNOTS)
            amplitudes[2 * term, k] += share * (exact.real - amplitudes[2 * term, k])
            amplitudes[2 * term + 1, k] += share * (exact.imag - amplitudes[2 * term + 1, k])
    return omegas, quintics(omegas, psi, times[:count], curvature), cubics(omegas, amplitudes)


@inlined
def add_inspiral(
    pieces: tuple[np.ndarray, np.ndarray, np.ndarray],
    term: int,
    m: int,
    factors: tuple[complex, complex],
    points: np.ndarray,
    count: int,
    k: int,
    sums: np.ndarray,
) -> int:
    """Add a term's stationary-phase share at sorted `points` in Ω. Returns the piece reached."""
    (omegas, psi, amplitudes), (a, b), start = pieces, factors, 0
    while start < count:
        k, stop, _ = next_piece(omegas, k, points, start, count)
        for i in span(start, stop):
            d = points[i] - omegas[k]
            cos, sin = cos_sin(m * quintic_at(psi, k, d))
            x, y = cubic_at(amplitudes, 2 * term, k, d), cubic_at(amplitudes, 2 * term + 1, k, d)
            real, imag = x * cos + y * sin, y * cos - x * sin
            sums[0, i] = sums[0, i] + a.real * real - a.imag * imag
            sums[1, i] = sums[1, i] + a.real * imag + a.imag * real
            sums[2, i] = sums[2, i] + b.real * real - b.imag * imag
            sums[3, i] = sums[3, i] + b.real * imag + b.imag * real
        start = stop
    return k
