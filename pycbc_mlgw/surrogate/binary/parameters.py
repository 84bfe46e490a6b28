"""The parameters that callers give, and how their values become numbers."""

import math
from contextlib import suppress
from typing import Any, Required, TypedDict

import numpy as np
from numpy.typing import ArrayLike

# LAL's values, to the last digit: a long inspiral shows any difference.
SOLAR_MASS_SECONDS = 4.925490947641267e-06
SOLAR_MASS_METRES = 1476.6250380501247
PARSEC_METRES = 3.085677581491367e16

# An edge may be passed by this share, and missing physics be this large: single-precision rounding.
ROUNDING = 1e-6
# No scale of a real source comes near these, and within them nothing overflows.
SMALLEST, LARGEST = 1e-60, 1e60


class Binary(TypedDict, total=False):
    """A binary, or a batch of them, with PyCBC's names and units.

    mass1, mass2 : M☉
        The masses in the detector frame, in either order.
    spin1z, spin2z : dimensionless
        The spins along the orbital angular momentum.
    distance : Mpc
        The luminosity distance.
    inclination : radians
        The angle from the orbital angular momentum to the line of sight.
    coa_phase : radians
        The orbital phase at `f_ref`.
    long_asc_nodes : radians
        The longitude of the ascending node, which turns the polarizations.
    f_lower : Hz
        Where a time series or a spectrum starts.
    f_ref : Hz
        Twice the orbital frequency at which the phase is `coa_phase`. 0 means `f_lower`.
    mode_array : pairs (l, m), or text such as "22 33"
        The modes to include, each with both signs of m. None means the model's default ones.
    """

    mass1: Required[ArrayLike]
    mass2: Required[ArrayLike]
    spin1z: ArrayLike
    spin2z: ArrayLike
    distance: ArrayLike
    inclination: ArrayLike
    coa_phase: ArrayLike
    long_asc_nodes: ArrayLike
    f_lower: ArrayLike
    f_ref: ArrayLike
    mode_array: Any


#: The parameters that are numbers, in the order of `tabulate`'s columns.
NAMES = tuple(name for name in Binary.__annotations__ if name != "mode_array")
DEFAULTS: dict[str, Any] = dict.fromkeys(NAMES, 0.0)
DEFAULTS |= {"mass1": None, "mass2": None, "distance": 1.0, "mode_array": None}
_NUMBERS = frozenset({float, int, np.float64, np.float32})


def tabulate(values: tuple[Any, ...], most: int) -> tuple[np.ndarray, tuple[int, ...]]:
    """The values of NAMES as a table with a row a binary, up to `most`, and the batch's shape."""
    if _NUMBERS.issuperset(map(type, values)):
        with suppress(OverflowError):
            return np.array((values,), dtype=float), ()
    # Shapes come first, since converting an array that is too large would take long.
    shapes = {
        name: getattr(value, "shape", None) or as_floats(name, value).shape
        for name, value in zip(NAMES, values, strict=True)
    }
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {each}" for name, each in shapes.items() if each)
        raise ValueError(f"a batch's shapes must agree: {listed}") from None
    if math.prod(shape) > most:
        raise ValueError(
            f"a batch of shape {shape} is above the limit of {most} binaries for this grid"
        )
    table = np.empty((*shape, len(NAMES)))
    for at, name in enumerate(NAMES):
        table[..., at] = as_floats(name, values[at])
    return table.reshape(-1, len(NAMES)), shape


def as_floats(name: str, value: Any) -> np.ndarray:
    """An array of real numbers, or an error that has the parameter's `name`."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":
            raise TypeError
        return array.astype(float, copy=False)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} = {value!r} is not a real number") from None


def as_number(name: str, value: Any, lowest: float = SMALLEST) -> float:
    """One finite number that is at least `lowest`."""
    try:
        number = float(value)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} = {value!r} is not a number") from None
    if not lowest <= number <= LARGEST:
        if number <= 0 <= lowest:
            raise ValueError(f"{name} = {number:.9g}, but it must be positive")
        raise ValueError(
            f"{name} = {number:.9g} is outside the limits of {lowest:g} to {LARGEST:g}"
        )
    return number


def refuse_physics(name: str, value: Any) -> None:
    """Raise unless a parameter of physics that we lack is unset, or zero up to rounding."""
    if value is not None and not np.all(np.abs(as_floats(name, value)) <= ROUNDING):
        # Not a DomainError: samplers may skip those, and would then skip every point.
        raise ValueError(
            f"{name} = {value}, but it must be 0: the model is of black holes "
            "on circular orbits with aligned spins, in general relativity"
        )


def refuse_option(name: str, value: Any, allowed: tuple[int, ...]) -> None:
    """Raise unless one of LAL's options is unset, or has a value that gives our signal."""
    if value is not None and as_number(name, value, -LARGEST) not in allowed:
        raise ValueError(
            f"{name} = {value}, but it must be {' or '.join(map(str, allowed))}: "
            "the model has LAL's default alone"
        )
