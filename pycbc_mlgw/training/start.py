"""Where a source starts. Its initial conditions put it a few M off a longer run's track."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..surrogate.coorbital import START_TERMS, Coorbital, start_term
from ..surrogate.knots import OMEGA, ORIGIN, PHASE, TIME
from ..surrogate.regression import Regression, stored_layers
from .features import Features
from .fitting import Arrays, Solver
from .linear import Rows, condensed, least_squares
from .recipe import CoorbitalRecipe, Network
from .runs import Run
from .table import Block, Table

# The polynomial terms for each of the START_TERMS. Those that matter in a long waveform depend
# little on the binary, and given more freedom would extrapolate badly.
TERMS = np.array([1, 40, 120, 120, 120, 120, 1])
RUNS_PER_UNKNOWN = 8
# The terms are nearly alike over the training data, and must not cancel there and part beyond.
RIDGE = 3e-4
# A network adds to the two highest powers of v, from the runs that start above this v.
STEEP_TERMS, LATE_START, LATE_RIDGE = [4, 5], 0.276, 1e-4
NO_OFFSET = Regression((), np.zeros((1, 1, 1)), np.zeros((1, 2 * START_TERMS)))


def fit_start(
    runs: Iterable[Run], recipe: CoorbitalRecipe, encoding: Coorbital, solver: Solver
) -> Regression:
    """The offsets in time and phase that lay `encoding`, which has none yet, over the runs."""
    found = measure_offsets(runs, recipe, encoding)
    return with_late_starts(_series(found, recipe, encoding.limits[2]), found, recipe, solver)


def measure_offsets(runs: Iterable[Run], recipe: CoorbitalRecipe, encoding: Coorbital) -> Table:
    """How far each run lies from the `encoding`: in time, and in phase over its first Ω."""
    dominant = recipe.modes.index((2, 2))

    def offsets(run: Run) -> dict[str, object]:
        omega = run.v_start**3
        binary = np.array([[run.delta, run.chi1, run.chi2, omega, omega, 1.0]])
        (knots,), (landmarks,) = encoding.decode(binary, omega / 2)
        ahead = CubicHermiteSpline(knots[TIME], knots[PHASE], knots[OMEGA])(run.times) - run.phase
        power = np.abs(run.amplitudes[:, dominant]) ** 2 * np.gradient(run.times)
        return {
            "theta": (run.q, run.chi1, run.chi2),
            "omega": omega,
            "terms": [start_term(j, run.v_start) for j in range(START_TERMS)],
            "offsets": (run.times[0] - landmarks[ORIGIN], np.average(ahead, weights=power) / omega),
        }

    return Table(map(offsets, runs), "has a start")


def _series(found: Table, recipe: CoorbitalRecipe, latest: float) -> Regression:
    """Polynomials for each of the START_TERMS, which hold for a start at any frequency."""

    def spread_out(block: Block) -> np.ndarray:
        """Many runs at the latest start would bend the series, which must extrapolate."""
        return block["omega"] < latest * (1 - 1e-5)

    size = sum(int(spread_out(block).sum()) for block in found)
    count = min(int(TERMS.max()), max(size // (RUNS_PER_UNKNOWN * START_TERMS), 1))
    used = np.arange(count)[:, None] < TERMS

    def rows(block: Block) -> Rows:
        terms, kept = Features(recipe.domain).design(block["theta"], count), spread_out(block)
        design = (terms[:, :, None] * block["terms"][:, None, :])[:, used]
        return design[kept], block["offsets"][kept]

    both = np.zeros((count, START_TERMS, 2))
    both[used] = least_squares(*condensed(map(rows, found)), RIDGE)
    readout = both.transpose(0, 2, 1).reshape(count, 1, -1)
    return Regression((), readout, np.eye(2 * START_TERMS))


def with_late_starts(
    series: Regression, found: Table, recipe: CoorbitalRecipe, solver: Solver
) -> Regression:
    """The `series`, and a network for what it misses in the corners when a run starts late."""
    late = found.column("omega") > LATE_START**3
    if (
        not recipe.networks.start.layers
        or late.sum() < RUNS_PER_UNKNOWN * recipe.networks.start.units
    ):
        return series
    theta, terms, offsets = (found.column(name)[late] for name in ("theta", "terms", "offsets"))
    features = Features(recipe.domain)
    predicted = features.predict(theta, series).reshape(-1, 2, START_TERMS)
    left_over = offsets - np.einsum("nkj,nj->nk", predicted, terms)
    problem = LateStartProblem(
        features, theta, terms[:, STEEP_TERMS], left_over, recipe.networks.start, recipe.seed
    )
    solved = solver.solve({"start": problem})["start"]
    added = np.zeros((len(solved["readout"]), 2, START_TERMS))
    added[:, :, STEEP_TERMS] = solved["readout"].swapaxes(1, 2)
    readout = np.vstack([series.readout, added.reshape(len(added), 1, -1)])
    return Regression(stored_layers(solved, ""), readout, series.basis)


@dataclass(frozen=True)
class LateStartProblem:
    """Learn `offsets` (n, 2) at `theta`, as a network's outputs times the `terms` in frequency."""

    features: Features
    theta: np.ndarray
    terms: np.ndarray
    offsets: np.ndarray
    settings: Network
    seed: int
    has_network = True

    def solve(self) -> Arrays:
        from .networks import train

        inputs, sizes = self.features.of(self.theta, 0)[1], self.offsets.std(axis=0)
        trained = train(
            inputs, self.offsets / sizes, self.terms, np.ones(2), self.settings, self.seed
        )
        layers = tuple(layer.astype(np.float32).astype(float) for layer in trained.layers[:-1])
        hidden = self.features.design(self.theta, 0, layers)
        design = (hidden[:, :, None] * self.terms[:, None, :]).reshape(len(hidden), -1)
        readout = least_squares(design, self.offsets, LATE_RIDGE)
        return {f"layer{depth}": layer for depth, layer in enumerate(layers)} | {
            "readout": readout.reshape(hidden.shape[1], -1, 2),
            "losses": trained.losses,
        }
