"""The paper's encoding: an amplitude and a phase for each mode, from four sigmoid networks.

It decodes to the same knots as the default encoding. It is plain numpy and far slower, since it
is here to be compared with.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from ..binary.domain import Domain, DomainError
from ..knots import LANDMARKS, NEARLY_FINAL, ORBIT_ROWS, at_frequency, knots_in
from .geometry import Geometry
from .network import Layers, hidden_values, stored_layers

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


def outputs(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    """Those of a network with sigmoids in its hidden layers, and a linear last one."""
    *hidden, last = layers
    return hidden_values(tuple(hidden), inputs, sigmoid=True) @ last[:-1] + last[-1]


def _theta(binaries: np.ndarray) -> np.ndarray:
    q = (1 + binaries["delta"]) / (1 - binaries["delta"])
    return np.column_stack([q, binaries["chi1"], binaries["chi2"]])


@dataclass(frozen=True)
class AmplitudePhase:
    """Eqs. 12 and 13, with the principal components resampled onto knots.

    For each mode i and each of the NETWORKS, `arrays` holds "i.network.features" (the order,
    then the indices) and "i.network.layerN". "i.amplitude" (1 + components, knots) and "i.phase"
    (1 + components, derivatives, knots) hold the mean and the components. The 22 mode's network
    for the amplitude also gives the time of its peak, in the source's own time.
    "highest_start" is there if the source has one, and limits the reference frequency.
    """

    geometry: Geometry
    arrays: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        times = self.arrays["times"]
        if len(times) < len(self.geometry.grid) + 3 or not (np.diff(times) > 0).all():
            raise ValueError("its times are too few or out of order")
        self._knots(np.array([[1.5, 0.0, 0.0]]))  # numpy checks that the shapes fit

    @cached_property
    def harmonics(self) -> np.ndarray:
        """Each mode's m."""
        return self.arrays["harmonics"].astype(np.int64)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that a file must hold of it, besides the geometry."""
        return self.arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], geometry: Geometry, domain: Domain) -> Self:
        """The inverse of `to_arrays`."""
        return cls(geometry, arrays)

    def decode(
        self, binaries: np.ndarray, lowest_omega: float, modes: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `Coorbital.decode`, but the knots reach back no further than the training data."""
        all_knots = self._knots(_theta(binaries))
        landmarks = np.empty(len(binaries), LANDMARKS)
        (latest,) = self.arrays.get("highest_start", [np.inf])
        for binary, knots, marks in zip(binaries, map(knots_in, all_knots), landmarks, strict=True):
            if (lowest := min(binary["omega_lower"], binary["omega_ref"])) < knots.omega[1]:
                raise DomainError(
                    f"f_lower or f_ref asks for MΩ = {lowest:.4g}, but this model's grid "
                    f"begins at MΩ = {knots.omega[1]:.4g} for this binary"
                )
            marks["start"] = marks["cut"] = at_frequency(knots, binary["omega_lower"])[0]
            marks["earliest"], marks["end"] = knots.time[1], knots.time[-1]
            marks["highest_lower"] = NEARLY_FINAL * knots.omega[-1]
            marks["highest_reference"] = np.inf
            marks["ringdown"] = 1.1 * self.harmonics[modes - 1] * knots.omega[-1]  # an upper bound
            knots.phase[:] -= at_frequency(knots, min(binary["omega_ref"], latest))[1]
        return np.ascontiguousarray(all_knots[:, : ORBIT_ROWS + 2 * modes]), landmarks

    def reaches(self, binaries: np.ndarray) -> np.ndarray:
        """Which of the `binaries` have their frequencies on the grid."""
        lowest = np.minimum(binaries["omega_lower"], binaries["omega_ref"])
        first = [knots_in(self._knots(theta[None])[0]).omega[1] for theta in _theta(binaries)]
        return lowest >= first

    def _network(self, mode: int, name: str, theta: np.ndarray) -> np.ndarray:
        prefix = f"{mode}.{name}"
        order, *features = self.arrays[f"{prefix}.features"].astype(int)
        values = augment(theta, np.array(features, dtype=int), order)
        return outputs(stored_layers(self.arrays, f"{prefix}."), values)

    def _knots(self, theta: np.ndarray) -> np.ndarray:
        times, dominant = self.arrays["times"], int(self.arrays["dominant"][0])
        rows = np.empty((len(theta), ORBIT_ROWS + 2 * len(self.harmonics), len(times)))
        knots, one = knots_in(rows.swapaxes(0, 1)), np.ones((len(theta), 1))
        amplitudes, phases = [], []
        for mode in range(len(self.harmonics)):
            amplitude, first, rest, residual = (self._network(mode, n, theta) for n in NETWORKS)
            if mode == dominant:
                amplitude, knots.time[:] = amplitude[:, :-1], times + amplitude[:, -1:]
            amplitudes.append(np.hstack([one, amplitude]) @ self.arrays[f"{mode}.amplitude"])
            components = np.hstack([one, first + residual, rest])
            phases.append(np.tensordot(components, self.arrays[f"{mode}.phase"], 1))
        knots.phase[:], knots.omega[:], knots.chirp[:] = -phases[dominant].swapaxes(0, 1) / 2
        for mode, m in enumerate(self.harmonics):
            slow = amplitudes[mode] * np.exp(1j * (phases[mode][:, 0] + m * knots.phase))
            knots.amplitudes[2 * mode], knots.amplitudes[2 * mode + 1] = slow.real, slow.imag
        return rows
