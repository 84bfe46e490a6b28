"""Where a source's own orbit passes each frequency, for one that takes its reference there."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.interpolate import CubicSpline

from ..surrogate.model.geometry import Geometry
from ..surrogate.model.plunge import spline_places
from ..surrogate.model.regression import Regression
from .features import Regressors
from .linear import least_squares
from .recipe import LATEST_LONG_START, RUNS_PER_TERM, CoorbitalRecipe, Fit
from .reduction import LATEST_MERGER_START, basics
from .regression import RegressionProblem, Targets
from .runs import Run
from .table import Block, Table

# The plunge's span ends this long (in M) before the anchor, where the orbit is still smooth in the
# parameters. It only scales the frequency, so a few polynomial terms do.
SPAN_ENDS, SPAN_TERMS = 8.0, 20
# Past the span, errors count less by a factor e in each such share of it, down to the last number:
# the source's orbit ends there, at a frequency that jumps between neighbours.
FADE, LEAST_WEIGHT = 0.04, 0.01
# A reference is accepted this far above the learned end in ln Ω, so as not to refuse what the
# source accepts.
END_MARGIN = 0.02


def fit_offsets(runs: Iterable[Run], recipe: CoorbitalRecipe) -> Regression:
    """The coefficients of `start`'s offsets, from the long runs.

    The orbit's Ψ = Ωt − φ exceeds the 22 mode's by Ω × a series, whose derivative is the offset in
    time.
    """
    geometry = recipe.geometry
    powers = np.array(geometry.start_powers)

    def terms(omega: np.ndarray) -> np.ndarray:
        x = np.cbrt(omega)[:, None] / geometry.series_end
        return omega[:, None] * np.hstack([x**powers, np.log(x)])

    def reduce(run: Run) -> dict[str, object]:
        omega, excess = _excess_of_psi(run, geometry)
        return basics(run) | {"series": least_squares(terms(omega), excess, 1e-6)}

    long = Table((reduce(run) for run in runs if run.v_start <= LATEST_LONG_START), "is a long one")
    to_phase = np.diag([*powers / 3, 0.0])
    to_phase[-1, np.flatnonzero(powers == 0)] = 1 / 3
    to_offsets = np.hstack([to_phase + np.eye(len(to_phase)), to_phase])
    omega = np.geomspace(long.column("v_start").min(), geometry.series_end, 32) ** 3

    def targets(block: Block) -> Targets:
        series = block["series"]
        return Targets(
            series @ to_offsets, series @ to_phase @ terms(omega).T, np.ones((len(series), 1))
        )

    settings = recipe.networks.inspiral.model_copy(update={"components": len(powers)})
    problem = RegressionProblem.of(
        long, targets, Regressors.of_orbit(recipe), settings, recipe.seed
    )
    return Regression.from_arrays(problem.solve())


def _excess_of_psi(run: Run, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies of the inspiral, and by how much the orbit's Ψ exceeds the 22 mode's there."""
    times, phase, omega = run.orbit.T
    inside = (times > run.times[2]) & (np.maximum.accumulate(omega) < geometry.series_end**3)
    times, phase, omega = times[inside], phase[inside], omega[inside]
    # Ψ is stationary in time, so a rough time at which the 22 mode has that frequency will do.
    mode = CubicSpline(run.times, run.phase)
    early = run.times[run.times < run.anchor]
    then = CubicSpline(*_rising(mode(early, 1), early))(omega)
    return omega, omega * (times - then) - (phase - mode(then))


def _rising(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points at which `x` is higher than ever before."""
    kept = np.unique(np.maximum.accumulate(x), return_index=True)[1]
    return x[kept], y[kept]


def plunge_problems(runs: Iterable[Run], recipe: CoorbitalRecipe) -> dict[str, RegressionProblem]:
    """The regressions of a `Plunge`, by their names. The `runs` are passed over twice."""
    features, geometry = Regressors.of_orbit(recipe), recipe.geometry
    places = spline_places(len(geometry.grid))

    def table(reduce: Callable[[Run], dict[str, object]]) -> Table:
        early = (run for run in runs if run.v_start <= LATEST_MERGER_START)
        return Table((basics(run) | reduce(run) for run in early), "starts before the join")

    def ends(run: Run) -> dict[str, object]:
        times, _, omega = run.orbit.T
        span = CubicSpline(times, omega)(run.anchor - SPAN_ENDS) / geometry.join_omega
        return {"plunge_span": [np.log(span)], "orbit_end": [np.log(omega[-1]) + END_MARGIN]}

    def problem_of(name: str, settings: Fit) -> RegressionProblem:
        def targets(block: Block) -> Targets:
            return Targets(block[name], block[name], np.ones_like(block[name]))

        return RegressionProblem.of(of_ends, targets, features, settings, recipe.seed)

    of_ends = table(ends)
    polynomial = Fit(components=1, layers=0, terms=min(SPAN_TERMS, of_ends.size // RUNS_PER_TERM))
    spans = problem_of("plunge_span", polynomial)
    span = Regression.from_arrays(spans.solve())

    def phases(run: Run) -> dict[str, object]:
        theta = np.array([[run.q, run.chi1, run.chi2]])
        return {"plunge": _plunge_spline(run, geometry, features.predict(theta, span).item())}

    weights = np.exp(-np.maximum(places - 1, 0) / FADE) + LEAST_WEIGHT

    def targets(block: Block) -> Targets:
        values, eta = block["plunge"], block["eta"][:, None]
        return Targets(eta * values, eta * values * weights / np.linalg.norm(weights), 1 / eta)

    settings = recipe.networks
    return {
        "orbit_end": problem_of("orbit_end", settings.orbit_end),
        "plunge_span": spans,
        "plunge": RegressionProblem.of(
            table(phases), targets, features, settings.plunge, recipe.seed
        ),
    }


def _plunge_spline(run: Run, geometry: Geometry, span: float) -> np.ndarray:
    """The B-spline's coefficients for the orbit's phase from the anchor, held past its end."""
    _, phase, omega = run.orbit.T
    x, phase = _rising(np.log(omega / geometry.join_omega) / span, phase)
    places = spline_places(len(geometry.grid))
    places = np.pad(places, 1, mode="reflect", reflect_type="odd")
    # A spline would overshoot where the frequency peaks.
    values = np.where(places <= 1, CubicSpline(x, phase)(places), np.interp(places, x, phase))
    values -= CubicSpline(run.times, run.phase)(run.anchor)
    return np.convolve(values, [-1 / 6, 8 / 6, -1 / 6], "valid")
