"""The weights with which terms add up to what a caller sees: polarizations, or modes.

A result is made of pairs of real series, and each series is Re Σ weight × term. So an array of
weights has the shape (binaries, pairs, 2, terms).
"""

import math

import numpy as np

from ..compiled import helper, kernel

#: A term h adds h to the mode (l, m), and `mirror` × conj(h) to the mode (l, −m).
TERM = np.dtype([("l", np.int64), ("m", np.int64), ("mirror", float)])
MAX_L = 8
_FACTORIAL = np.array([math.factorial(n) for n in range(2 * MAX_L + 1)], dtype=float)


@kernel
def polarization_weights(
    binaries: np.ndarray, terms: np.ndarray, selected: np.ndarray
) -> np.ndarray:
    """For one pair: the (h+, h×) of the `selected` terms.

    As in LAL, h+ − i h× = exp(2i long_asc_nodes) Σ Y_lm(inclination, π/2 − coa_phase) h_lm.
    """
    weights = np.zeros((len(binaries), 1, 2, len(terms)), np.complex128)
    for b, binary in enumerate(binaries):
        cos_half, sin_half = np.cos(binary["inclination"] / 2), np.sin(binary["inclination"] / 2)
        nodes = _unit(2 * binary["long_asc_nodes"])
        for j in selected:
            l, m = terms[j]["l"], terms[j]["m"]
            direct = _wigner(l, m, cos_half, sin_half) * nodes
            mirror = terms[j]["mirror"] * _wigner(l, -m, cos_half, sin_half) * nodes.conjugate()
            size = _size(binary, m) * _unit(m * (np.pi / 2 - binary["coa_phase"]))
            weights[b, 0, 0, j] = size * (direct + mirror)
            weights[b, 0, 1, j] = 1j * size * (direct - mirror)
    return weights


@kernel
def mode_weights(binaries: np.ndarray, terms: np.ndarray, selected: np.ndarray) -> np.ndarray:
    """For a pair of each `selected` term: its real and its imaginary part."""
    weights = np.zeros((len(binaries), len(selected), 2, len(terms)), np.complex128)
    for b, binary in enumerate(binaries):
        for pair, j in enumerate(selected):
            size = _size(binary, terms[j]["m"])
            weights[b, pair, 0, j], weights[b, pair, 1, j] = size, -1j * size
    return weights


@helper
def _size(binary: np.void, m: int) -> float:
    return binary["strain"] * (binary["odd_sign"] if m % 2 else 1.0)


@helper
def _unit(angle: float) -> complex:
    return complex(np.cos(angle), np.sin(angle))


@helper
def _wigner(l: int, m: int, cos_half: float, sin_half: float) -> float:
    """The spin-weight −2 spherical harmonic at zero azimuth (arXiv:0709.0093, Eqs. II.7, II.8)."""
    f = _FACTORIAL
    total = 0.0
    for k in range(max(0, m - 2), min(l + m, l - 2) + 1):
        term = cos_half ** (2 * l + m - 2 - 2 * k) * sin_half ** (2 * k + 2 - m)
        total += (1 - 2 * (k % 2)) * term / (f[l + m - k] * f[l - 2 - k] * f[k] * f[k + 2 - m])
    return total * np.sqrt((2 * l + 1) / (4 * np.pi) * f[l + m] * f[l - m] * f[l + 2] * f[l - 2])
