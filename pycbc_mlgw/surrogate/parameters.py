"""Parameters are checked here, once for every interface, and put in units of the total mass."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .compiled import helper, kernel
from .harmonics import polarization_weights
from .inspiral import LOWEST_OMEGA
from .knots import CHI1, CHI2, COLUMNS, DELTA, OMEGA_LOWER, OMEGA_REF, SECONDS

# LAL's values, to the last digit: a long inspiral shows any difference.
SOLAR_MASS_SECONDS = 4.925490947641267e-06
SOLAR_MASS_METRES = 1476.6250380501247
PARSEC_METRES = 3.085677581491367e16

# An edge may be passed by this share, and missing physics be this large: single-precision rounding.
ROUNDING = 1e-6
# No scale of a real source comes near these, and within them nothing overflows.
SMALLEST, LARGEST = 1e-60, 1e60

DEFAULTS = {
    "mass1": None,
    "mass2": None,
    "spin1z": 0.0,
    "spin2z": 0.0,
    "distance": 1.0,
    "inclination": 0.0,
    "coa_phase": 0.0,
    "long_asc_nodes": 0.0,
    "f_lower": 0.0,
    "f_ref": 0.0,
}
NAMES = tuple(DEFAULTS)
_NUMBERS = frozenset({float, int, np.float64, np.float32})
_MASS1, _MASS2, _SPIN1, _SPIN2, _DISTANCE, _INCLINATION, _PHASE, _NODES, _LOWER, _REF = range(10)
_RATIO, _TOO_EARLY = len(NAMES), len(NAMES) + 1  # faults that are not one parameter's
NO_REFERENCE = "f_lower = 0 and f_ref = 0, but the phase needs a reference: set f_ref, in Hz"


class DomainError(ValueError):
    """A sensible binary that the model cannot give: a sampler may reach one, and skip it."""


@dataclass(frozen=True)
class Domain:
    """The binaries that a model covers, at any total mass."""

    max_mass_ratio: float
    max_spin: float

    @cached_property
    def _ranges(self) -> np.ndarray:
        """Limits on each of NAMES, and then on the mass ratio."""
        spin, ratio = self.max_spin * (1 + ROUNDING), self.max_mass_ratio * (1 + ROUNDING)
        positive, angle, frequency = (SMALLEST, LARGEST), (-LARGEST, LARGEST), (0.0, LARGEST)
        bodies = [positive, positive, (-spin, spin), (-spin, spin)]
        return np.array([*bodies, positive, angle, angle, angle, frequency, frequency, (1, ratio)])

    def convert(
        self, table: np.ndarray, modes: np.ndarray, selected: np.ndarray, apart: bool
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Check a table from `tabulate`, and return what the kernels take.

        That is: the binaries (see `knots`); the weights that turn the `selected` of the `modes`
        into polarizations or, if `apart`, into each one's real and imaginary part; and the least
        total mass in seconds.
        """
        row, fault, binaries, weights, lightest = _convert(
            table, self._ranges, modes, selected, apart
        )
        if fault >= 0:
            raise self._explain(table[row], fault)
        return binaries, weights, lightest

    def _explain(self, row: np.ndarray, fault: int) -> ValueError:
        if fault == _RATIO:
            light, heavy = sorted(row[:2])
            return DomainError(
                f"mass1 = {row[0]:.9g} and mass2 = {row[1]:.9g} have a mass ratio of "
                f"{heavy / light:.9g}, above the model's limit of {self.max_mass_ratio:g}"
            )
        if fault == _TOO_EARLY:
            if not row[_LOWER:].any():
                return ValueError(NO_REFERENCE)
            f_hz, name = min((row[at], NAMES[at]) for at in (_LOWER, _REF) if row[at] > 0)
            lowest = LOWEST_OMEGA / (np.pi * SOLAR_MASS_SECONDS * row[:2].sum())
            return ValueError(f"{name} = {f_hz:.9g} is below this mass's limit of {lowest:.3g} Hz")
        stated, (low, high) = f"{NAMES[fault]} = {row[fault]:.9g}", self._ranges[fault]
        if not np.isfinite(row[fault]):
            return ValueError(f"{stated}, but it must be given, as a finite number")
        if fault in (_SPIN1, _SPIN2):
            return DomainError(f"{stated} is outside the model's limit of ±{self.max_spin:g}")
        if row[fault] <= 0 <= low:
            return ValueError(f"{stated}, but it must be positive")
        return ValueError(f"{stated} is outside the limits of {low:g} to {high:g}")


def tabulate(values: tuple[Any, ...], most: int) -> tuple[np.ndarray, tuple[int, ...]]:
    """The values of NAMES as a table with a row a binary, and the batch's shape."""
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
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":
            raise TypeError
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} = {value!r} is not a real number") from None


def as_number(name: str, value: Any, lowest: float = SMALLEST) -> float:
    """One finite number that is at least `lowest`."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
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


@helper
def _first_fault(row: np.ndarray, ranges: np.ndarray) -> int:
    ratio = max(row[_MASS1] / row[_MASS2], row[_MASS2] / row[_MASS1])
    for column in range(len(ranges)):
        value = ratio if column == _RATIO else row[column]
        if not ranges[column, 0] <= value <= ranges[column, 1]:
            return column
    return -1


@kernel
def _convert(
    table: np.ndarray, ranges: np.ndarray, modes: np.ndarray, selected: np.ndarray, apart: bool
) -> tuple[int, int, np.ndarray, np.ndarray, float]:
    binaries = np.empty((len(table), COLUMNS))
    weights = np.zeros((len(table), len(selected) if apart else 1, 2, len(modes)), np.complex128)
    lightest = np.inf
    for b in range(len(table)):
        row, binary = table[b], binaries[b]
        column = _first_fault(row, ranges)
        if column >= 0:
            return b, column, binaries, weights, lightest
        mass, swapped = row[_MASS1] + row[_MASS2], row[_MASS1] < row[_MASS2]
        binary[DELTA] = abs(row[_MASS1] - row[_MASS2]) / mass
        binary[CHI1] = row[_SPIN2] if swapped else row[_SPIN1]
        binary[CHI2] = row[_SPIN1] if swapped else row[_SPIN2]
        binary[SECONDS] = seconds = mass * SOLAR_MASS_SECONDS
        strain = mass * SOLAR_MASS_METRES / (row[_DISTANCE] * 1e6 * PARSEC_METRES)
        binary[OMEGA_REF] = np.pi * seconds * (row[_REF] if row[_REF] > 0 else row[_LOWER])
        binary[OMEGA_LOWER] = np.pi * seconds * (row[_LOWER] if row[_LOWER] > 0 else row[_REF])
        if min(binary[OMEGA_REF], binary[OMEGA_LOWER]) < LOWEST_OMEGA:
            return b, _TOO_EARLY, binaries, weights, lightest
        lightest = min(lightest, seconds)
        for pair in range(len(selected)):
            mode = selected[pair]
            l, m = modes[mode, 0], modes[mode, 1]
            # Exchanging the bodies turns the orbit by π.
            size = -strain if swapped and m % 2 else strain
            if apart:
                weights[b, pair, 0, mode], weights[b, pair, 1, mode] = size, -1j * size
            else:
                plus, cross = polarization_weights(
                    l, m, row[_INCLINATION], row[_PHASE], row[_NODES]
                )
                weights[b, 0, 0, mode], weights[b, 0, 1, mode] = size * plus, size * cross
    return 0, -1, binaries, weights, lightest
