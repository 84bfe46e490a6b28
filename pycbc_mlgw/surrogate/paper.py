"""The paper's encoding: an amplitude and a phase for each mode, from four sigmoid networks.

It decodes to the same knots as the default encoding. It is plain numpy and far slower, since it
is here to be compared with.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from scipy.special import expit

from . import merger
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
    passing,
)
from .parameters import DomainError
from .regression import stored_layers

FEATURES = ("chirp_mass", "eta", "log_q", "chi_eff")
NETWORKS = ("amplitude", "phase01", "phase2345", "residual")


def augment(theta: np.ndarray, features: np.ndarray, order: int) -> np.ndarray:
    """Rows of (q, χ1, χ2), extended by all monomials up to `order` in the FEATURES indexed."""
    q, chi1, chi2 = theta.T
    eta = q / (1 + q) ** 2
    chosen = np.array([eta**0.6, eta, np.log(q), (q * chi1 + chi2) / (1 + q)])[features]
    monomials = [
        np.prod(factors, axis=0)
        for degree in range(1, order + 1)
        for factors in combinations_with_replacement(chosen, degree)
    ]
    return np.column_stack([theta, *monomials])


def forward(layers: tuple[np.ndarray, ...], values: np.ndarray) -> np.ndarray:
    """A network with sigmoids between its layers, each of which has its bias last."""
    for depth, layer in enumerate(layers):
        values = (expit(values) if depth else values) @ layer[:-1] + layer[-1]
    return values


@dataclass(frozen=True)
class AmplitudePhase:
    """Eqs. 12 and 13, with the principal components resampled onto knots.

    For each mode i and each of the NETWORKS, `arrays` holds "i.network.features" (the order,
    then the indices) and "i.network.layerN". "i.amplitude" (1 + components, knots) and "i.phase"
    (1 + components, derivatives, knots) hold the mean and the components. The 22 mode's network
    for the amplitude also gives the time of its peak, in the source's own time.
    "highest_start" is there if the source has one, and limits the reference frequency.
    """

    arrays: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        knots = len(self.arrays["times"])
        if knots < merger.KNOTS + 3 or not (np.diff(self.arrays["times"]) > 0).all():
            raise ValueError("its times are too few or out of order")
        self._knots(np.array([[1.5, 0.0, 0.0]]))  # numpy checks that the shapes fit

    @cached_property
    def harmonics(self) -> np.ndarray:
        return self.arrays["harmonics"].astype(np.int64)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(arrays)

    def decode(self, binaries: np.ndarray, lowest_omega: float) -> tuple[np.ndarray, np.ndarray]:
        """As `Coorbital.decode`, but the knots reach back no further than the training data."""
        q = (1 + binaries[:, DELTA]) / (1 - binaries[:, DELTA])
        all_knots = self._knots(np.column_stack([q, binaries[:, CHI1], binaries[:, CHI2]]))
        landmarks = np.empty((len(binaries), LANDMARKS))
        (latest,) = self.arrays.get("highest_start", [np.inf])
        for binary, knots, marks in zip(binaries, all_knots, landmarks, strict=True):
            if (lowest := min(binary[OMEGA_LOWER], binary[OMEGA_REF])) < knots[OMEGA, 1]:
                raise DomainError(
                    f"f_lower or f_ref asks for MΩ = {lowest:.4g}, but this model's grid "
                    f"begins at MΩ = {knots[OMEGA, 1]:.4g} for this binary"
                )
            marks[ORIGIN] = marks[CUT] = passing(knots, binary[OMEGA_LOWER])[0]
            marks[END], marks[HIGHEST] = knots[TIME, -1], LATEST * knots[OMEGA, -1]
            marks[RINGDOWN] = 1.1 * self.harmonics[-1] * knots[OMEGA, -1]  # an upper bound
            knots[PHASE] -= passing(knots, min(binary[OMEGA_REF], latest))[1]
        return all_knots, landmarks

    def _network(self, mode: int, name: str, theta: np.ndarray) -> np.ndarray:
        prefix = f"{mode}.{name}"
        order, *features = self.arrays[f"{prefix}.features"].astype(int)
        values = augment(theta, np.array(features, dtype=int), order)
        return forward(stored_layers(self.arrays, f"{prefix}."), values)

    def _knots(self, theta: np.ndarray) -> np.ndarray:
        times, dominant = self.arrays["times"], int(self.arrays["dominant"][0])
        knots = np.empty((len(theta), AMPLITUDES + 2 * len(self.harmonics), len(times)))
        one = np.ones((len(theta), 1))
        amplitudes, phases = [], []
        for mode in range(len(self.harmonics)):
            amplitude, first, rest, residual = (self._network(mode, n, theta) for n in NETWORKS)
            if mode == dominant:
                amplitude, knots[:, TIME] = amplitude[:, :-1], times + amplitude[:, -1:]
            amplitudes.append(np.hstack([one, amplitude]) @ self.arrays[f"{mode}.amplitude"])
            components = np.hstack([one, first + residual, rest])
            phases.append(np.tensordot(components, self.arrays[f"{mode}.phase"], 1))
        knots[:, [PHASE, OMEGA, CHIRP]] = -phases[dominant] / 2
        for mode, m in enumerate(self.harmonics):
            slow = amplitudes[mode] * np.exp(1j * (phases[mode][:, 0] + m * knots[:, PHASE]))
            knots[:, AMPLITUDES + 2 * mode] = slow.real
            knots[:, AMPLITUDES + 2 * mode + 1] = slow.imag
        return knots
