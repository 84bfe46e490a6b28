"""Lists of modes, in all the ways that callers spell them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

#: (l, m)
Mode = tuple[int, int]


def parse_modes(mode_array: Any) -> list[Mode]:
    """The (l, m) in pairs, arrays, numbers such as 22, or text such as "22 3-3" or "[[2, 2]]"."""
    text = str(_plain(mode_array))
    if not re.fullmatch(r"(?:[\s,()\[\]{}'\"]|[+-]?\d(?:\.0?(?!\d))?)*", text):
        raise ValueError(f"mode_array = {mode_array!r} is not a list of modes (l, m)")
    digits = [int(digit) for digit in re.findall(r"([+-]?\d)(?:\.0?)?", text)]
    if len(digits) % 2:
        raise ValueError(f"mode_array = {mode_array!r} does not give an l and an m for each mode")
    return list(zip(digits[0::2], digits[1::2], strict=True))


def chosen_modes(keywords: Mapping[str, Any], default: tuple[Mode, ...]) -> Any:
    """A host's `mode_array`, less any modes above LAL's `ell_max` or pyseobnr's `lmax`."""
    modes = keywords.get("mode_array")
    for name in "ell_max", "lmax":
        if (highest := keywords.get(name)) is not None:
            if not re.fullmatch(r"\d+(\.0*)?", str(highest)):
                raise ValueError(f"{name} = {highest!r} is not a whole number")
            asked = ([] if modes is None else parse_modes(modes)) or default
            if not (modes := [(l, m) for l, m in asked if l <= float(highest)]):
                raise ValueError(f"{name} = {highest} leaves none of the modes {list(asked)}")
    return modes


def _plain(value: Any) -> Any:
    """`value` in built-in types, which print as their digits."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value
