"""A model's domain, and binaries that are checked against it and put in units of their mass."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..compiled import helper, kernel
from .parameters import (
    LARGEST,
    NAMES,
    PARSEC_METRES,
    ROUNDING,
    SMALLEST,
    SOLAR_MASS_METRES,
    SOLAR_MASS_SECONDS,
)

#: A checked binary, with the heavier body first.
BINARY = np.dtype(
    [
        ("delta", float),  # (m1 − m2) / M
        ("chi1", float),
        ("chi2", float),
        ("omega_lower", float),  # π M f_lower: an orbital frequency
        ("omega_ref", float),  # π M f_ref
        ("seconds", float),  # M as a time
        ("strain", float),  # M / distance
        ("inclination", float),
        ("coa_phase", float),
        ("long_asc_nodes", float),
        ("odd_sign", float),  # −1 if the bodies were exchanged, which turns the orbit by π
    ]
)
LOWEST_OMEGA = 1e-8
NO_REFERENCE = "f_lower = 0 and f_ref = 0, but the phase needs a reference: set f_ref, in Hz"
# A fault is the index of one of the NAMES, or one of these.
_RATIO, _TOO_EARLY, _NO_FAULT = len(NAMES), len(NAMES) + 1, -1


class DomainError(ValueError):
    """A sensible binary that the model cannot give: a sampler may reach one, and skip it."""


def late_reference(binary: np.void, highest: float) -> DomainError:
    """The error for a BINARY whose reference lies above the `highest` MΩ of its orbit."""
    hertz, reference = 1 / (np.pi * binary["seconds"]), binary["omega_ref"]
    default = ", which is f_lower unless it is set," if reference == binary["omega_lower"] else ""
    mass = binary["seconds"] / SOLAR_MASS_SECONDS
    return DomainError(
        f"f_ref{default} is {reference * hertz:.9g} Hz, above the limit of "
        f"{highest * hertz:.4g} Hz at which this orbit of {mass:.6g} solar masses ends: "
        "set a lower f_ref"
    )


@dataclass(frozen=True)
class Domain:
    """The binaries that a model covers, at any total mass."""

    max_mass_ratio: float
    max_spin: float

    def __post_init__(self) -> None:
        if not 1 < self.max_mass_ratio <= 1000:
            raise ValueError(f"max_mass_ratio = {self.max_mass_ratio} must be above 1, up to 1000")
        if not 0 < self.max_spin <= 1:
            raise ValueError(f"max_spin = {self.max_spin} must be above 0, up to 1")

    @property
    def max_delta(self) -> float:
        """The largest δ = (m1 − m2) / M."""
        return (self.max_mass_ratio - 1) / (self.max_mass_ratio + 1)

    def convert(self, table: np.ndarray) -> tuple[np.ndarray, float]:
        """Check a table from `tabulate`. Returns its BINARY records, and their least `seconds`."""
        row, fault, binaries, least_seconds = _convert(table, self._ranges)
        if fault != _NO_FAULT:
            raise self._explain(dict(zip(NAMES, table[row], strict=True)), fault)
        return binaries, least_seconds

    def contains(self, table: np.ndarray) -> np.ndarray:
        """Which rows `convert` would accept."""
        return _contains(table, self._ranges)

    @cached_property
    def _ranges(self) -> np.ndarray:
        """Limits on each of NAMES, and then on the mass ratio."""
        spin, ratio = self.max_spin * (1 + ROUNDING), self.max_mass_ratio * (1 + ROUNDING)
        positive, angle, frequency = (SMALLEST, LARGEST), (-LARGEST, LARGEST), (0.0, LARGEST)
        bodies = [positive, positive, (-spin, spin), (-spin, spin)]
        return np.array([*bodies, positive, angle, angle, angle, frequency, frequency, (1, ratio)])

    def _explain(self, given: dict[str, float], fault: int) -> ValueError:
        light, heavy = sorted((given["mass1"], given["mass2"]))
        if fault == _RATIO:
            return DomainError(
                f"mass1 = {given['mass1']:.9g} and mass2 = {given['mass2']:.9g} have a mass ratio "
                f"of {heavy / light:.9g}, above the model's limit of {self.max_mass_ratio:g}"
            )
        if fault == _TOO_EARLY:
            frequencies = [(given[name], name) for name in ("f_lower", "f_ref") if given[name]]
            if not frequencies:
                return ValueError(NO_REFERENCE)
            f_hz, name = min(frequencies)
            lowest = LOWEST_OMEGA / (np.pi * SOLAR_MASS_SECONDS * (light + heavy))
            return ValueError(f"{name} = {f_hz:.9g} is below this mass's limit of {lowest:.3g} Hz")
        name, (low, high) = NAMES[fault], self._ranges[fault]
        stated = f"{name} = {given[name]:.9g}"
        if not np.isfinite(given[name]):
            return ValueError(f"{stated}, but it must be given, as a finite number")
        if name.startswith("spin"):
            return DomainError(f"{stated} is outside the model's limit of ±{self.max_spin:g}")
        if given[name] <= 0 <= low:
            return ValueError(f"{stated}, but it must be positive")
        return ValueError(f"{stated} is outside the limits of {low:g} to {high:g}")


@kernel
def _convert(table: np.ndarray, ranges: np.ndarray) -> tuple[int, int, np.ndarray, float]:
    binaries, least_seconds = np.empty(len(table), BINARY), np.inf
    for b in range(len(table)):
        fault = _first_fault(table[b], ranges, binaries[b])
        if fault != _NO_FAULT:
            return b, fault, binaries, least_seconds
        least_seconds = min(least_seconds, binaries[b]["seconds"])
    return 0, _NO_FAULT, binaries, least_seconds


@kernel
def _contains(table: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    inside, unused = np.empty(len(table), np.bool_), np.empty(1, BINARY)
    for b in range(len(table)):
        inside[b] = _first_fault(table[b], ranges, unused[0]) == _NO_FAULT
    return inside


@helper
def _first_fault(row: np.ndarray, ranges: np.ndarray, binary: np.void) -> int:
    """If the `row` has none, it is put in the `binary`."""
    mass1, mass2 = row[0], row[1]
    for column in range(len(ranges)):
        value = max(mass1 / mass2, mass2 / mass1) if column == _RATIO else row[column]
        if not ranges[column, 0] <= value <= ranges[column, 1]:
            return column
    _fill(binary, row)
    too_early = min(binary["omega_ref"], binary["omega_lower"]) < LOWEST_OMEGA
    return _TOO_EARLY if too_early else _NO_FAULT


@helper
def _fill(binary: np.void, row: np.ndarray) -> None:
    mass1, mass2, spin1, spin2, distance, inclination, phase, nodes, f_lower, f_ref = row
    mass, exchanged = mass1 + mass2, mass1 < mass2
    binary["delta"] = abs(mass1 - mass2) / mass
    binary["chi1"], binary["chi2"] = (spin2, spin1) if exchanged else (spin1, spin2)
    binary["odd_sign"] = -1.0 if exchanged else 1.0
    binary["seconds"] = seconds = mass * SOLAR_MASS_SECONDS
    binary["strain"] = mass * SOLAR_MASS_METRES / (distance * 1e6 * PARSEC_METRES)
    binary["inclination"], binary["coa_phase"], binary["long_asc_nodes"] = inclination, phase, nodes
    binary["omega_ref"] = np.pi * seconds * (f_ref if f_ref > 0 else f_lower)
    binary["omega_lower"] = np.pi * seconds * (f_lower if f_lower > 0 else f_ref)
