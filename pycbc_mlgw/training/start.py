"""Where a source starts. Its initial conditions put it a few M off a longer run's track."""

from collections.abc import Iterable

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..surrogate.coorbital import START_TERMS, Coorbital, start_term
from ..surrogate.knots import OMEGA, ORIGIN, PHASE, TIME
from ..surrogate.regression import Regression
from .features import Features
from .linear import Rows, condensed, least_squares
from .recipe import Recipe
from .runs import Run
from .table import Block, Table

# The polynomial terms for each of the START_TERMS. Those that matter in a long waveform depend
# little on the binary, and given more freedom would extrapolate badly.
TERMS = np.array([1, 40, 120, 120, 120, 120, 1])
RUNS_PER_UNKNOWN = 8
# The terms are nearly alike over the training data, and must not cancel there and part beyond.
RIDGE = 3e-4
NO_OFFSET = Regression((), np.zeros((1, 1, 1)), np.zeros((1, 2 * START_TERMS)))


def fit_start(runs: Iterable[Run], recipe: Recipe, encoding: Coorbital) -> Regression:
    """The offsets in time and phase that lay `encoding`, which has none yet, over the runs."""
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
            "time": run.times[0] - landmarks[ORIGIN],
            "phase": np.average(ahead, weights=power),
        }

    found = Table(map(offsets, runs), "has a start")
    count = min(TERMS.max(), max(found.size // (RUNS_PER_UNKNOWN * START_TERMS), 1))
    used = np.arange(count)[:, None] < TERMS

    def rows(block: Block) -> Rows:
        terms, omega = Features(recipe.domain).design(block["theta"], count), block["omega"]
        in_omega = np.array(
            [[start_term(j, v) for j in range(START_TERMS)] for v in np.cbrt(omega)]
        )
        design = (terms[:, :, None] * in_omega[:, None, :])[:, used]
        return design, np.column_stack([block["time"], block["phase"] / omega])

    both = np.zeros((count, START_TERMS, 2))
    both[used] = least_squares(*condensed(map(rows, found)), RIDGE)
    readout = both.transpose(0, 2, 1).reshape(count, 1, -1)
    return Regression((), readout, np.eye(2 * START_TERMS))
