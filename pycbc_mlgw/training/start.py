"""Where a source starts. Its initial conditions put it a few M off a longer run's track."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..surrogate.binary.domain import BINARY
from ..surrogate.knots import knots_in
from ..surrogate.model.coorbital import Coorbital
from ..surrogate.model.network import stored_layers
from ..surrogate.model.regression import Regression
from ..surrogate.model.start import start_term
from .features import Regressors
from .fitting import Arrays, Solver
from .linear import Rows, condensed, least_squares
from .recipe import CoorbitalRecipe, Network
from .runs import Run
from .table import Block, Table

# The polynomial terms for each power of v, and for any other. The lowest powers and the logarithm
# matter in a long waveform, depend little on the binary, and would extrapolate badly if freer.
TERMS_BY_POWER, MOST_TERMS = {0: 1, 1: 1, 2: 40}, 120
RUNS_PER_UNKNOWN = 8
# The terms are nearly alike over the training data, and must not cancel there and part beyond.
RIDGE = 3e-4
# A network adds to the two highest powers of v. They matter for runs that start above this v.
STEEP_TERMS, LATE_START, LATE_RIDGE = slice(-3, -1), 0.22, 1e-4


def fit_start(
    runs: Iterable[Run], recipe: CoorbitalRecipe, encoding: Coorbital, solver: Solver
) -> Regression:
    """The offsets in time and phase that lay `encoding`, which has none yet, over the runs."""
    found = measure_offsets(runs, recipe, encoding)
    return with_late_starts(_series(found, recipe, encoding.latest_start), found, recipe, solver)


def measure_offsets(runs: Iterable[Run], recipe: CoorbitalRecipe, encoding: Coorbital) -> Table:
    """How far each run lies from the `encoding`: in time, and in phase over its first Ω."""
    dominant, rule = recipe.modes.index((2, 2)), encoding.start_rule

    def offsets(run: Run) -> dict[str, object]:
        omega = run.v_start**3
        binary = np.zeros(1, BINARY)
        binary[["delta", "chi1", "chi2"]] = run.delta, run.chi1, run.chi2
        binary["omega_lower"] = binary["omega_ref"] = omega
        (rows,), (marks,) = encoding.decode(binary, omega / 2, 0)
        knots = knots_in(rows)
        ahead = CubicHermiteSpline(knots.time, knots.phase, knots.omega)(run.times) - run.phase
        power = np.abs(run.amplitudes[:, dominant]) ** 2 * np.gradient(run.times)
        return {
            "theta": (run.q, run.chi1, run.chi2),
            "omega": omega,
            "terms": [start_term(rule, j, run.v_start) for j in range(len(rule.powers) + 1)],
            "offsets": (run.times[0] - marks["start"], np.average(ahead, weights=power) / omega),
        }

    return Table(map(offsets, runs), "has a start")


def _series(found: Table, recipe: CoorbitalRecipe, latest: float) -> Regression:
    """Polynomials for each term in v, which hold for a start at any frequency."""

    def spread_out(block: Block) -> np.ndarray:
        """Many runs at the latest start would bend the series, which must extrapolate."""
        return block["omega"] < latest * (1 - 1e-5)

    size = sum(int(spread_out(block).sum()) for block in found)
    most = [*(TERMS_BY_POWER.get(n, MOST_TERMS) for n in recipe.geometry.start_powers), 1]
    count = min(MOST_TERMS, max(size // (RUNS_PER_UNKNOWN * len(most)), 1))
    used = np.arange(count)[:, None] < most

    def rows(block: Block) -> Rows:
        terms, kept = (
            Regressors.of_orbit(recipe).design(block["theta"], count),
            spread_out(block),
        )
        design = (terms[:, :, None] * block["terms"][:, None, :])[:, used]
        return design[kept], block["offsets"][kept]

    both = np.zeros((*used.shape, 2))
    both[used] = least_squares(*condensed(map(rows, found)), RIDGE)
    readout = both.transpose(0, 2, 1).reshape(count, 1, -1)
    return Regression((), readout, np.eye(2 * len(most)))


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
    features = Regressors.of_orbit(recipe)
    predicted = features.predict(theta, series).reshape(len(theta), 2, -1)
    left_over = offsets - np.einsum("nkj,nj->nk", predicted, terms)
    problem = LateStartProblem(
        features, theta, terms[:, STEEP_TERMS], left_over, recipe.networks.start, recipe.seed
    )
    solved = solver.solve({"start": problem})["start"]
    added = np.zeros((len(solved["readout"]), *predicted.shape[1:]))
    added[:, :, STEEP_TERMS] = solved["readout"].swapaxes(1, 2)
    readout = np.vstack([series.readout, added.reshape(len(added), 1, -1)])
    return Regression(stored_layers(solved, ""), readout, series.basis)


@dataclass(frozen=True)
class LateStartProblem:
    """Learn `offsets` (n, 2) at `theta`, as a network's outputs times the `terms` in frequency."""

    features: Regressors
    theta: np.ndarray
    terms: np.ndarray
    offsets: np.ndarray
    settings: Network
    seed: int
    has_network = True

    def solve(self) -> Arrays:
        """The network's layers, its readout and its losses."""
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
