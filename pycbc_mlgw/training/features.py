"""`surrogate.model.features` for many binaries at once, as rows `theta` of (q, χ1, χ2)."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..surrogate.binary.domain import Domain
from ..surrogate.compiled import kernel
from ..surrogate.model.features import MAX_GATES, Features, network_inputs, polynomial_terms
from ..surrogate.model.floors import describe_mode
from ..surrogate.model.geometry import Geometry
from ..surrogate.model.network import Layers, hidden_values
from ..surrogate.model.regression import Regression
from .recipe import Recipe


@dataclass(frozen=True)
class Regressors:
    """What one regression sees of a binary."""

    geometry: Geometry
    domain: Domain
    mode: np.ndarray = field(default_factory=lambda: describe_mode(0))  #: a `floors.MODE` record
    gated: bool = True  #: whether its values vanish with an odd mode

    @classmethod
    def of_orbit(cls, recipe: Recipe) -> Self:
        """For the regressions that belong to no mode."""
        return cls(recipe.geometry, recipe.domain)

    @property
    def gates(self) -> int:
        """How many gates it uses."""
        if self.mode["m"] % 2 == 0 or not self.gated:
            return 1
        return MAX_GATES if self.mode["floor"] else 2

    def of(self, theta: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`count` polynomial terms, the network's inputs and the gates, with a row a binary."""
        features = self.geometry.features(self.domain)
        terms, inputs, gates = _evaluate(features, self.mode.reshape(1), theta, count)
        return terms, inputs, gates[:, : self.gates] if self.gated else np.ones((len(theta), 1))

    def design(self, theta: np.ndarray, count: int, layers: Layers = ()) -> np.ndarray:
        """The (n, (terms + width) × gates) columns that a readout multiplies."""
        terms, inputs, gates = self.of(theta, count)
        columns = np.hstack([terms, hidden_values(layers, inputs)]) if layers else terms
        return (columns[:, :, None] * gates[:, None, :]).reshape(len(columns), -1)

    def predict(self, theta: np.ndarray, regression: Regression) -> np.ndarray:
        """The `regression`'s values, with a row a binary."""
        readout = regression.readout.reshape(-1, len(regression.basis))
        return self.design(theta, regression.terms, regression.layers) @ readout @ regression.basis


@kernel
def _evaluate(
    features: Features, mode: np.ndarray, theta: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    terms, inputs = np.empty((len(theta), count)), np.empty((len(theta), len(features.inputs)))
    gates = np.empty((len(theta), MAX_GATES))
    for i, (q, chi1, chi2) in enumerate(theta):
        polynomial_terms(features, (q - 1) / (q + 1), chi1, chi2, terms[i])
        network_inputs(features, mode[0], (q - 1) / (q + 1), chi1, chi2, inputs[i], gates[i])
    return terms, inputs, gates
