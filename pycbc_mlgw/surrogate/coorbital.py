"""The default encoding: one orbital phase, and slow amplitudes in the co-orbital frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from . import inspiral, merger
from .compiled import cos_sin, helper, kernel, times_matrix
from .features import INPUTS, MAX_GATES, network_inputs, polynomial_terms, symmetric_ratio
from .knots import (
    AMPLITUDES,
    CHI1,
    CHI2,
    CHIRP,
    CUT,
    DELTA,
    END,
    HIGHEST,
    LANDMARKS,
    LATEST,
    OMEGA,
    OMEGA_LOWER,
    OMEGA_REF,
    ORIGIN,
    PHASE,
    RINGDOWN,
    TIME,
    crossing,
    passing,
)
from .regression import COMPONENTS, MAX_WIDTH, TERMS, VALUES, Regression, pack, predict

# The join is the inspiral's last knot and the merger's first.
ALL_KNOTS = inspiral.KNOTS + merger.KNOTS - 1
# This long (in M) after the anchor, the frequency has reached all that it will.
SETTLED = 90.0
START_POWERS = np.array([0, 2, 4, 7, 12, 20])
START_TERMS = len(START_POWERS) + 1
# How many values each regression gives.
REGRESSIONS = {
    "inspiral": inspiral.LEARNED_TERMS,  # coefficients of ηΨ
    "merger": 1 + 3 * merger.KNOTS,  # η × (duration; the phase gained on the join's frequency
    # at each knot, with its two derivatives in the knot's index)
    "landmarks": 3,  # the anchor, the end, and the highest mode's ringdown frequency
    "start": 2 * START_TERMS,  # the source's start in time, and in phase over Ω
}
PER_MODE = {
    "mode": 2 * ALL_KNOTS,  # the real and imaginary amplitude / η, less the turn
    "turn": merger.KNOTS,  # roughly how far the amplitude turns: several radians at high spin
}
_INSPIRAL, _MERGER, _LANDMARKS, _START, _FIRST_MODE = range(5)


@dataclass(frozen=True)
class Coorbital:
    """Decodes binaries to knots through the REGRESSIONS and those PER_MODE."""

    regressions: tuple[Regression, ...]
    harmonics: np.ndarray  #: (modes,) m
    floors: np.ndarray  #: (modes,) see `features.network_inputs`
    limits: np.ndarray  #: the domain's largest δ and |χ|, and the source's latest start in MΩ

    def __post_init__(self) -> None:
        expected = [*REGRESSIONS.values()] + [*PER_MODE.values()] * len(self.harmonics)
        if (
            [each.basis.shape[1] for each in self.regressions] != expected
            or self.floors.shape != self.harmonics.shape
            or self.limits.shape != (3,)
        ):
            raise ValueError("the shapes of its arrays do not fit its modes and knots")

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"harmonics": self.harmonics, "floors": self.floors, "limits": self.limits}
        for name, regression in zip(_names(len(self.harmonics)), self.regressions, strict=True):
            arrays |= regression.to_arrays(f"{name}.")
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        names = _names(len(arrays["harmonics"]))
        regressions = [Regression.from_arrays(arrays, f"{name}.") for name in names]
        harmonics, floors, limits = arrays["harmonics"], arrays["floors"], arrays["limits"]
        return cls(
            tuple(regressions),
            harmonics.astype(np.int64),
            floors.astype(float),
            limits.astype(float),
        )

    @cached_property
    def _packed(self) -> tuple[np.ndarray, np.ndarray]:
        return pack(list(self.regressions))

    def decode(self, binaries: np.ndarray, lowest_omega: float) -> tuple[np.ndarray, np.ndarray]:
        """Knots (binaries, rows, knots) that reach back to `lowest_omega`, and landmarks."""
        return _decode(
            *self._packed, self.harmonics, self.floors, self.limits, binaries, lowest_omega
        )


def _names(modes: int) -> list[str]:
    return [*REGRESSIONS, *(f"{kind}{index}" for index in range(modes) for kind in PER_MODE)]


@helper
def start_term(j: int, v: float) -> float:
    """Term j of the start's offset. The logarithm is the 22 mode's tail."""
    x = v / inspiral.V_SERIES_END
    return x ** START_POWERS[j] if j < len(START_POWERS) else np.log(x)


@kernel
def _decode(
    weights: np.ndarray,
    layout: np.ndarray,
    harmonics: np.ndarray,
    floors: np.ndarray,
    limits: np.ndarray,
    binaries: np.ndarray,
    lowest_omega: float,
) -> tuple[np.ndarray, np.ndarray]:
    first = inspiral.first_knot(lowest_omega)
    all_knots = np.empty((len(binaries), AMPLITUDES + 2 * len(harmonics), ALL_KNOTS - first))
    landmarks = np.empty((len(binaries), LANDMARKS))
    most_terms = 0
    for shape in layout:
        most_terms = max(most_terms, shape[TERMS])
    terms, inputs, gates = np.empty(most_terms), np.empty(INPUTS), np.empty(MAX_GATES)
    values, work = np.empty((_FIRST_MODE, 1 + 3 * merger.KNOTS)), np.empty((3, MAX_WIDTH + 8))
    series, turn = np.empty(len(inspiral.TERMS)), np.empty(merger.KNOTS)
    components = work[0]

    for b in range(len(binaries)):
        binary, knots = binaries[b], all_knots[b]
        delta, chi1, chi2 = binary[DELTA], binary[CHI1], binary[CHI2]
        eta = symmetric_ratio(delta)
        polynomial_terms(delta, chi1, chi2, limits[0], limits[1], terms)
        network_inputs(delta, chi1, chi2, 0, 0.0, inputs, gates)
        for r in range(_FIRST_MODE):
            basis, size = predict(weights, layout[r], terms, inputs, gates, work), layout[r, VALUES]
            times_matrix(components, layout[r, COMPONENTS], weights, basis, size, values[r], size)
        for mode in range(len(harmonics)):
            network_inputs(delta, chi1, chi2, harmonics[mode], floors[mode], inputs, gates)
            real, imag = knots[AMPLITUDES + 2 * mode], knots[AMPLITUDES + 2 * mode + 1]
            shape = layout[_FIRST_MODE + 2 * mode]
            basis, count = predict(weights, shape, terms, inputs, gates, work), shape[COMPONENTS]
            for k in range(count):
                components[k] *= eta
            for offset, row in (basis + first, real), (basis + ALL_KNOTS + first, imag):
                times_matrix(components, count, weights, offset, 2 * ALL_KNOTS, row, len(row))
            gates[0], shape = 1.0, layout[_FIRST_MODE + 2 * mode + 1]
            basis, count = predict(weights, shape, terms, inputs, gates, work), shape[COMPONENTS]
            times_matrix(components, count, weights, basis, len(turn), turn, len(turn))
            _rotate(real, imag, turn)

        inspiral.post_newtonian(delta, chi1, chi2, series)
        for j in range(inspiral.LEARNED_TERMS):
            series[inspiral.KNOWN_TERMS + j] = values[_INSPIRAL, j]
        for j in range(len(series)):
            series[j] /= eta
        anchor, landmarks[b, END] = values[_LANDMARKS, 0], values[_LANDMARKS, 1]
        landmarks[b, RINGDOWN] = values[_LANDMARKS, 2]
        join = anchor - values[_MERGER, 0] / eta
        _inspiral_knots(series, first, join, knots)
        _merger_knots(values[_MERGER], eta, anchor, join, knots)

        latest = limits[2]
        start = values[_START]
        origin, zero = _start(series, start, join, knots, min(binary[OMEGA_LOWER], latest))
        if binary[OMEGA_REF] != binary[OMEGA_LOWER]:
            _, zero = _start(series, start, join, knots, min(binary[OMEGA_REF], latest))
        landmarks[b, ORIGIN] = landmarks[b, CUT] = origin
        landmarks[b, HIGHEST] = LATEST * knots[OMEGA, -1]
        if latest < landmarks[b, HIGHEST]:  # a source that starts early and cuts, if it can
            landmarks[b, HIGHEST] = max(landmarks[b, RINGDOWN] / 2, knots[OMEGA, -1])
            if binary[OMEGA_LOWER] > latest:
                cut = max(crossing(knots, binary[OMEGA_LOWER])[0], origin + 1e-6)
                landmarks[b, CUT] = cut if cut < anchor + SETTLED else origin
        for k in range(knots.shape[1]):
            knots[PHASE, k] -= zero
    return all_knots, landmarks


@helper
def _rotate(real: np.ndarray, imag: np.ndarray, angles: np.ndarray) -> None:
    """Turn the last len(angles) amplitudes."""
    real, imag = real[len(real) - len(angles) :], imag[len(imag) - len(angles) :]
    for k in range(len(angles)):
        cos, sin = cos_sin(angles[k])
        real[k], imag[k] = cos * real[k] - sin * imag[k], sin * real[k] + cos * imag[k]


@helper
def _inspiral_knots(series: np.ndarray, first: int, join: float, knots: np.ndarray) -> None:
    count, block = inspiral.KNOTS - first, len(series) * inspiral.KNOTS
    for quantity, row in enumerate((TIME, PHASE, CHIRP)):
        offset = quantity * block + first
        times_matrix(
            series, len(series), inspiral.KNOT_TABLE, offset, inspiral.KNOTS, knots[row], count
        )
    omegas = inspiral.KNOT_OMEGAS[first:]
    for k in range(count):
        knots[TIME, k] += join
        knots[OMEGA, k] = omegas[k]
        knots[CHIRP, k] = 1.0 / knots[CHIRP, k]


@helper
def _merger_knots(
    values: np.ndarray, eta: float, anchor: float, join: float, knots: np.ndarray
) -> None:
    stretch, count = merger.log_stretch(anchor - join), merger.KNOTS
    for k in range(1, count):
        tau, rate, acceleration = merger.grid(k, stretch)
        gain, gain_rate = values[1 + k] / eta, values[1 + count + k] / (eta * rate)
        at = knots.shape[1] - count + k
        knots[TIME, at] = anchor + tau
        knots[PHASE, at] = inspiral.OMEGA_JOIN * (anchor + tau - join) + gain
        knots[OMEGA, at] = inspiral.OMEGA_JOIN + gain_rate
        knots[CHIRP, at] = (values[1 + 2 * count + k] / eta - gain_rate * acceleration) / rate**2


@helper
def _start(
    series: np.ndarray, offsets: np.ndarray, join: float, knots: np.ndarray, omega: float
) -> tuple[float, float]:
    """The time at which the source begins if started at `omega`, and the phase it calls zero."""
    if omega > inspiral.OMEGA_SERIES_END:
        return passing(knots, omega)
    time, phase = inspiral.time_and_phase(series, omega)
    v = np.cbrt(omega)
    for j in range(START_TERMS):
        term = start_term(j, v)
        time += offsets[j] * term
        phase += offsets[START_TERMS + j] * term * omega
    return join + time, phase
