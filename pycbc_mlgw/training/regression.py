"""Fitting one regression: PCA, a polynomial baseline, and a network for what is left."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import scipy.linalg

from ..surrogate.model.regression import Regression
from .features import Regressors
from .linear import RIDGE, Rows, condensed, least_squares, principal_components
from .recipe import RUNS_PER_TERM, Fit
from .table import BLOCK_RUNS, Block, Table

# Few runs pin down what an odd mode's rarer gates multiply, so it is held more firmly.
GATED_RIDGE = 1e-5
# So many passes take least squares near to least distances.
REWEIGHTINGS = 3


class Targets(NamedTuple):
    """What a regression is to learn, with a row a run."""

    values: np.ndarray
    measured: np.ndarray  #: see `principal_components`
    weights: np.ndarray  #: (runs, 1)


@dataclass(frozen=True)
class RegressionProblem:
    """Learn `scores` (n, components) at `theta` (n, 3), with the least error times `weights`."""

    features: Regressors
    theta: np.ndarray
    scores: np.ndarray
    weights: np.ndarray
    basis: np.ndarray
    settings: Fit
    seed: int

    @classmethod
    def of(
        cls,
        runs: Table,
        targets: Callable[[Block], Targets],
        features: Regressors,
        settings: Fit,
        seed: int,
    ) -> Self:
        """One pass over the runs finds the principal components, and a second their scores."""
        if runs.size < RUNS_PER_TERM * settings.terms:
            raise ValueError(f"{runs.size} runs are too few to fit terms = {settings.terms}")
        weighted = ((t.measured * t.weights, t.values * t.weights) for t in map(targets, runs))
        axes, basis = principal_components(*condensed(weighted), settings.components)
        parts = [(t.measured @ axes, t.weights) for t in map(targets, runs)]
        scores, weights = map(np.concatenate, zip(*parts, strict=True))
        return cls(features, runs.column("theta"), scores, weights, basis, settings, seed)

    @property
    def has_network(self) -> bool:
        """See `Problem`."""
        return self.settings.layers > 0

    def solve(self) -> dict[str, np.ndarray]:
        """The arrays of a `Regression`, and the network's losses."""
        layers, extra = self._hidden_layers() if self.has_network else ((), {})
        # The last layer is linear, so it and the baseline can be solved for exactly, together.
        ridge = GATED_RIDGE if self.features.gates > 1 else RIDGE
        readout = least_squares(*condensed(self._weighted(layers)), ridge)
        for _ in range(REWEIGHTINGS * self.settings.robust):
            errors = [np.linalg.norm(a @ readout - b, axis=1) for a, b in self._weighted(layers)]
            sizes = np.concatenate(errors)[:, None]
            again = replace(self, weights=self.weights / np.sqrt(sizes + np.median(sizes) / 2))
            readout = least_squares(*condensed(again._weighted(layers)), ridge)
        readout = readout.reshape(-1, self.features.gates, len(self.basis))
        return Regression(layers, readout, self.basis).to_arrays() | extra

    def _weighted(self, layers: tuple[np.ndarray, ...]) -> Iterator[Rows]:
        """The design and the scores, a block at a time."""
        for first in range(0, len(self.theta), BLOCK_RUNS):
            rows = slice(first, first + BLOCK_RUNS)
            design = self.features.design(self.theta[rows], self.settings.terms, layers)
            yield design * self.weights[rows], self.scores[rows] * self.weights[rows]

    def _hidden_layers(self) -> tuple[tuple[np.ndarray, ...], dict[str, np.ndarray]]:
        from .networks import train

        # `span` has orthonormal columns, which span the baseline's.
        design, scores = condensed(self._weighted(()))
        to_span = scipy.linalg.pinv(design, rtol=1e-6) @ scipy.linalg.orth(design, rcond=1e-6)
        span = np.concatenate([each @ to_span for each, _ in self._weighted(())])
        left_over = self.scores * self.weights - span @ ((design @ to_span).T @ scores)
        span *= np.sqrt(len(span) / span.shape[1])

        _, inputs, gates = self.features.of(self.theta, 0)
        sizes, gates = left_over.std(axis=0), gates * self.weights
        size = np.linalg.norm(sizes)
        trained = train(
            inputs,
            left_over / size,
            gates / np.sqrt(np.mean(gates**2)),
            np.sqrt(sizes / size),
            self.settings,
            self.seed,
            linear=span,
        )
        layers = tuple(layer.astype(np.float32).astype(float) for layer in trained.layers[:-1])
        unit = size if self.settings.robust else size**2
        return layers, {"losses": trained.losses * (1, unit, unit)}
