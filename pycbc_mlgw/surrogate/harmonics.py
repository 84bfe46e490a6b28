"""Modes: how they are named, and how they add up to polarizations."""

import math
import re
from typing import Any

import numpy as np

from .compiled import helper

Mode = tuple[int, int]

MAX_L = 8
_FACTORIAL = np.array([math.factorial(n) for n in range(2 * MAX_L + 1)], dtype=float)


def parse_modes(mode_array: Any) -> list[Mode]:
    """The (l, m) in pairs, arrays, numbers such as 22, or text such as "22 3-3" or "[[2, 2]]"."""
    text = str(_plain(mode_array))
    if not re.fullmatch(r"(?:[\s,()\[\]{}'\"]|[+-]?\d(?:\.0?(?!\d))?)*", text):
        raise ValueError(f"mode_array = {mode_array!r} is not a list of modes (l, m)")
    digits = [int(digit) for digit in re.findall(r"([+-]?\d)(?:\.0?)?", text)]
    if len(digits) % 2:
        raise ValueError(f"mode_array = {mode_array!r} does not give an l and an m for each mode")
    return list(zip(digits[0::2], digits[1::2], strict=True))


def modes_up_to(name: str, highest_l: Any, mode_array: Any, modes: tuple[Mode, ...]) -> list[Mode]:
    """The modes of `mode_array`, or else all `modes`, as far as the keyword `name` allows."""
    if not re.fullmatch(r"\d+(\.0*)?", str(highest_l)):
        raise ValueError(f"{name} = {highest_l!r} is not a whole number")
    asked = ([] if mode_array is None else parse_modes(mode_array)) or modes
    if not (kept := [(l, m) for l, m in asked if l <= float(highest_l)]):
        raise ValueError(f"{name} = {highest_l} leaves none of the modes {list(asked)}")
    return kept


def _plain(value: Any) -> Any:
    """`value` in built-in types, which print as their digits."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value


@helper
def _wigner(l: int, m: int, cos_half: float, sin_half: float) -> float:
    """The spin-weight −2 spherical harmonic at zero azimuth (arXiv:0709.0093, Eqs. II.7, II.8)."""
    f = _FACTORIAL
    total = 0.0
    for k in range(max(0, m - 2), min(l + m, l - 2) + 1):
        term = cos_half ** (2 * l + m - 2 - 2 * k) * sin_half ** (2 * k + 2 - m)
        total += (1 - 2 * (k % 2)) * term / (f[l + m - k] * f[l - 2 - k] * f[k] * f[k + 2 - m])
    return total * np.sqrt((2 * l + 1) / (4 * np.pi) * f[l + m] * f[l - m] * f[l + 2] * f[l - 2])


@helper
def polarization_weights(
    l: int, m: int, inclination: float, coa_phase: float, long_asc_nodes: float
) -> tuple[complex, complex]:
    """The w for which h_lm and its mirror h_l,−m add Re(w h_lm) to h+ and to h×.

    As in LAL, h+ − i h× = exp(2i long_asc_nodes) Σ Y_lm(ι, π/2 − coa_phase) h_lm, with
    h_l,−m = (−1)^l conj(h_lm).
    """
    cos_half, sin_half = np.cos(inclination / 2), np.sin(inclination / 2)
    azimuth = m * (np.pi / 2 - coa_phase)
    turn = complex(np.cos(azimuth), np.sin(azimuth))
    nodes = complex(np.cos(2 * long_asc_nodes), np.sin(2 * long_asc_nodes))
    direct = _wigner(l, m, cos_half, sin_half) * nodes
    mirror = (1 - 2 * (l % 2)) * _wigner(l, -m, cos_half, sin_half) * nodes.conjugate()
    return turn * (direct + mirror), 1j * turn * (direct - mirror)
