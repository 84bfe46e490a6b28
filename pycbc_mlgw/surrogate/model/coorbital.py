"""The default encoding: one orbital phase, and slow amplitudes in the co-orbital frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..binary.domain import Domain, late_reference
from ..compiled import cos_sin, helper, kernel, times_matrix
from ..knots import LANDMARKS, ORBIT_ROWS, Knots, knots_in
from . import inspiral, merger
from .features import Features, network_inputs, polynomial_terms, symmetric_ratio
from .floors import MODE
from .geometry import Geometry
from .plunge import Plunge
from .regression import Regression, Workspace, make_workspace, pack, predict, predict_components
from .start import Orbit, StartRule, place_start

# The places of the orbit's regressions among the `value_counts`. Two for each mode follow.
_INSPIRAL, _MERGER, _LANDMARKS, _START, _FIRST_MODE = range(5)
# These come last, if the source follows its orbit.
_ORBIT_END, _PLUNGE_SPAN, _PLUNGE = -3, -2, -1


def value_counts(geometry: Geometry, modes: int, follows_orbit: bool = False) -> dict[str, int]:
    """Each regression's name, and how many values it gives."""
    merger_knots = len(geometry.grid)
    counts = {
        # The learned coefficients of ηΨ.
        "inspiral": len(geometry.series_powers),
        # η × the time from the join to the anchor, then the gains of `merger.fill_knots`.
        "merger": 1 + 3 * merger_knots,
        # The anchor, the end, and the ringdown of the highest default mode and the highest of all.
        "landmarks": 4,
        # The coefficients of the start's offsets in time and in phase.
        "start": 2 * (len(geometry.start_powers) + 1),
    }
    for index in range(modes):
        # The real and imaginary amplitude / η at every knot, before the rotation.
        counts[f"mode{index}"] = 2 * (geometry.inspiral_knots + merger_knots - 1)
        # Roughly how far the amplitude rotates in the merger: several radians at high spin.
        counts[f"rotation{index}"] = merger_knots
    if follows_orbit:
        # The fields of a `Plunge`.
        counts |= {"orbit_end": 1, "plunge_span": 1, "plunge": merger_knots}
    return counts


class _Packed(NamedTuple):
    """An encoding, as its kernel takes it."""

    weights: np.ndarray
    shapes: np.ndarray
    modes: np.ndarray
    features: Features
    series: inspiral.Series
    grid: np.ndarray
    start: StartRule


@dataclass(frozen=True)
class Coorbital:
    """Decodes binaries to knots."""

    geometry: Geometry
    domain: Domain
    modes: np.ndarray  #: a `floors.MODE` record each
    latest_start: float  #: see `StartRule`
    regressions: dict[str, Regression]  #: see `value_counts`

    def __post_init__(self) -> None:
        features = self.geometry.features(self.domain)
        for name, values in self._value_counts.items():
            self.regressions[name].check(features, values)

    @property
    def harmonics(self) -> np.ndarray:
        """Each mode's m."""
        return self.modes["m"]

    @property
    def start_rule(self) -> StartRule:
        """How its source starts."""
        geometry = self.geometry
        return StartRule(
            powers=np.array(geometry.start_powers),
            v_scale=float(geometry.series_end),
            series_end=float(geometry.start_series_end),
            latest=float(self.latest_start),
            follows_orbit="plunge" in self.regressions,
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that a file must hold of it, besides the geometry and the domain."""
        arrays = {f"modes.{field}": self.modes[field] for field in MODE.names or ()}
        for name, regression in self.regressions.items():
            arrays |= regression.to_arrays(f"{name}.")
        return arrays | {"latest_start": np.array([self.latest_start])}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], geometry: Geometry, domain: Domain) -> Self:
        """The inverse of `to_arrays`."""
        modes = np.empty(len(arrays["modes.m"]), MODE)
        for field in MODE.names or ():
            modes[field] = arrays[f"modes.{field}"].reshape(modes[field].shape)
        names = value_counts(geometry, len(modes), "plunge.basis" in arrays)
        regressions = {name: Regression.from_arrays(arrays, f"{name}.") for name in names}
        return cls(geometry, domain, modes, arrays["latest_start"].item(), regressions)

    def decode(
        self, binaries: np.ndarray, lowest_omega: float, modes: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The knots of the first `modes`, back to MΩ = `lowest_omega`, and the LANDMARKS.

        The knots have the shape (binaries, rows, knots): see `knots_in`.
        """
        knots, landmarks, refused = _decode(self._packed, binaries, lowest_omega, modes)
        if refused >= 0:
            raise late_reference(binaries[refused], landmarks[refused]["highest_reference"])
        return knots, landmarks

    def reaches(self, binaries: np.ndarray) -> np.ndarray:
        """Which of the `binaries` have an orbit that passes their reference."""
        reached = np.ones(len(binaries), bool)
        if self.start_rule.follows_orbit:
            late = np.flatnonzero(binaries["omega_ref"] > self.geometry.join_omega)
            for rows in np.array_split(late, len(late) // 256 + 1):
                marks = _decode(self._packed, binaries[rows], np.inf, 0)[1]
                reached[rows] = binaries["omega_ref"][rows] <= marks["highest_reference"]
        return reached

    @property
    def _value_counts(self) -> dict[str, int]:
        return value_counts(self.geometry, len(self.modes), "plunge" in self.regressions)

    @cached_property
    def _packed(self) -> _Packed:
        geometry, features = self.geometry, self.geometry.features(self.domain)
        packed = pack([self.regressions[name] for name in self._value_counts])
        return _Packed(
            *packed, self.modes, features, geometry.series, geometry.grid, self.start_rule
        )


@kernel
def _decode(
    model: _Packed, binaries: np.ndarray, lowest_omega: float, modes: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """The knots, the landmarks, and the first binary whose reference is too late, or −1."""
    first = inspiral.first_knot(model.series, lowest_omega)
    count = len(model.series.omegas) - first + len(model.grid) - 1
    all_knots = np.empty((len(binaries), ORBIT_ROWS + 2 * modes, count))
    landmarks = np.empty(len(binaries), LANDMARKS)
    work, refused = make_workspace(model.weights, model.shapes, model.features), -1
    for b, binary in enumerate(binaries):
        knots, marks = knots_in(all_knots[b]), landmarks[b]
        polynomial_terms(
            model.features, binary["delta"], binary["chi1"], binary["chi2"], work.terms
        )
        orbit = _predict_orbit(model, binary, first, modes, work, knots, marks)
        place_start(model.start, model.series, orbit, binary, knots, marks)
        if refused < 0 and binary["omega_ref"] > marks["highest_reference"]:
            refused = b
        _predict_amplitudes(model, binary, first, work, knots.amplitudes)
    return all_knots, landmarks, refused


_NO_MODE = np.zeros(1, MODE)


@helper
def _predict_orbit(
    model: _Packed,
    binary: np.void,
    first: int,
    modes: int,
    work: Workspace,
    knots: Knots,
    marks: np.void,
) -> Orbit:
    """Fill the times and the phase of the `knots`, and the `marks` that do not follow the start."""
    delta, chi1, chi2, shapes = binary["delta"], binary["chi1"], binary["chi2"], model.shapes
    network_inputs(model.features, _NO_MODE[0], delta, chi1, chi2, work.inputs, work.gates)
    eta, coefficients = symmetric_ratio(delta), np.empty(len(model.series.terms))
    inspiral.post_newtonian(delta, chi1, chi2, coefficients)
    predict(shapes[_INSPIRAL], work, coefficients[inspiral.KNOWN_TERMS :])
    for j in range(len(coefficients)):
        coefficients[j] /= eta
    anchor, marks["end"], default_ringdown, last_ringdown = _values(shapes[_LANDMARKS], work)
    marks["ringdown"] = last_ringdown if modes == len(model.modes) else default_ringdown
    of_merger = _values(shapes[_MERGER], work)
    join_time = anchor - of_merger[0] / eta
    inspiral.fill_knots(model.series, coefficients, first, join_time, knots)
    merger.fill_knots(model.grid, of_merger[1:], eta, anchor, knots)
    marks["earliest"] = knots.time[1]
    plunge = Plunge(np.inf, 1.0, coefficients[:0])
    if model.start.follows_orbit and binary["omega_ref"] > model.series.omegas[-1]:
        end, span = _values(shapes[_ORBIT_END], work)[0], _values(shapes[_PLUNGE_SPAN], work)[0]
        plunge = Plunge(np.exp(end), span, _values(shapes[_PLUNGE], work))
    return Orbit(coefficients, _values(shapes[_START], work), join_time, anchor, plunge)


@helper
def _values(shape: np.void, work: Workspace) -> np.ndarray:
    values = np.empty(shape["values"])
    predict(shape, work, values)
    return values


@helper
def _predict_amplitudes(
    model: _Packed, binary: np.void, first: int, work: Workspace, amplitudes: np.ndarray
) -> None:
    """Fill the `amplitudes` from the inspiral's knot `first` on."""
    delta, chi1, chi2 = binary["delta"], binary["chi1"], binary["chi2"]
    eta, components, angles = symmetric_ratio(delta), work.components, np.empty(len(model.grid))
    for j in range(len(amplitudes) // 2):
        network_inputs(model.features, model.modes[j], delta, chi1, chi2, work.inputs, work.gates)
        shape, real, imag = (
            model.shapes[_FIRST_MODE + 2 * j],
            amplitudes[2 * j],
            amplitudes[2 * j + 1],
        )
        basis, rank, stride = predict_components(shape, work), shape["rank"], shape["values"]
        for k in range(rank):
            components[k] *= eta
        for offset, row in (basis + first, real), (basis + stride // 2 + first, imag):
            times_matrix(components, rank, work.weights, offset, stride, row, len(row))
        work.gates[0] = 1.0  # the rotation does not vanish with an odd mode
        predict(model.shapes[_FIRST_MODE + 2 * j + 1], work, angles)
        _rotate(real[-len(angles) :], imag[-len(angles) :], angles)


@helper
def _rotate(real: np.ndarray, imag: np.ndarray, angles: np.ndarray) -> None:
    for k in range(len(angles)):
        cos, sin = cos_sin(angles[k])
        real[k], imag[k] = cos * real[k] - sin * imag[k], sin * real[k] + cos * imag[k]
