"""The modes at leading order, which anchor the inspiral's amplitudes at any length."""

import math

import numpy as np
from scipy.special import sph_harm_y

from ..surrogate.binary.modes import Mode


def newtonian(mode: Mode, delta: float) -> tuple[complex, int]:
    """The c and n in h_lm = η c vⁿ exp(−imΦ) (arXiv:0811.2069, Eqs. 4-7)."""
    l, m = mode
    odd = (l + m) % 2
    n = l + odd
    masses = ((1 - delta) / 2) ** (n - 1) + (-1) ** n * ((1 + delta) / 2) ** (n - 1)
    size = (1j * m) ** l * 8 * np.pi / math.prod(range(2 * l + 1, 0, -2))
    if odd:
        size *= -2j * np.sqrt((2 * l + 1) * (l + 2) * (l**2 - m**2))
        size /= np.sqrt((2 * l - 1) * (l + 1) * l * (l - 1))
    else:
        size *= np.sqrt((l + 1) * (l + 2) / (l * (l - 1)))
    return complex(-size * masses * sph_harm_y(l - odd, -m, np.pi / 2, 0.0)), n


def odd_mode_estimate(mode: Mode, delta: float, chi1: float, chi2: float, v: float) -> complex:
    """h_lm / η in the co-orbital frame, with the spin term that is all of it at equal masses."""
    spin = (chi1 - chi2 + delta * (chi1 + chi2)) / 2
    c, n = newtonian(mode, delta - (1.5 * v if mode == (2, 1) else -0.5 * v**3) * spin)
    return c * v**n
