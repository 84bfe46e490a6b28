"""`surrogate.features` for many binaries at once, as rows `theta` of (q, χ1, χ2)."""

from dataclasses import dataclass

import numpy as np

from ..surrogate.compiled import kernel
from ..surrogate.features import INPUTS, MAX_GATES, network_inputs, polynomial_terms
from ..surrogate.regression import Regression, activation
from .recipe import Domain


@dataclass(frozen=True)
class Features:
    """What one regression sees of a binary."""

    domain: Domain
    m: int = 0  #: see `network_inputs`, also for the floor
    floor: float = 0.0
    gated: bool = True  #: whether its values vanish with an odd mode

    @property
    def gates(self) -> int:
        return 1 if self.m % 2 == 0 or not self.gated else MAX_GATES if self.floor else 2

    def of(self, theta: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`count` polynomial terms, the network's inputs and the gates, with a row a binary."""
        limits = self.domain.max_delta, self.domain.max_spin
        terms, inputs, gates = _features(theta, count, *limits, self.m, self.floor)
        return terms, inputs, gates[:, : self.gates] if self.gated else np.ones((len(theta), 1))

    def design(
        self, theta: np.ndarray, count: int, layers: tuple[np.ndarray, ...] = ()
    ) -> np.ndarray:
        """The (n, (terms + width) × gates) columns that a readout multiplies."""
        terms, hidden, gates = self.of(theta, count)
        for layer in layers:
            hidden = activation(hidden @ layer[:-1] + layer[-1])
        columns = np.hstack([terms, hidden]) if layers else terms
        return (columns[:, :, None] * gates[:, None, :]).reshape(len(columns), -1)

    def predict(self, theta: np.ndarray, regression: Regression) -> np.ndarray:
        readout = regression.readout.reshape(-1, len(regression.basis))
        return self.design(theta, regression.terms, regression.layers) @ readout @ regression.basis


@kernel
def _features(
    theta: np.ndarray, count: int, max_delta: float, max_spin: float, m: int, floor: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    terms, inputs = np.empty((len(theta), count)), np.empty((len(theta), INPUTS))
    gates = np.empty((len(theta), MAX_GATES))
    for i, (q, chi1, chi2) in enumerate(theta):
        polynomial_terms((q - 1) / (q + 1), chi1, chi2, max_delta, max_spin, terms[i])
        network_inputs((q - 1) / (q + 1), chi1, chi2, m, floor, inputs[i], gates[i])
    return terms, inputs, gates
