"""What each regression of the default encoding learns, and how its errors are weighed."""

from dataclasses import replace

import numpy as np
import scipy.linalg

from ..sources import find_source
from ..surrogate.binary.modes import Mode
from ..surrogate.model.floors import describe_mode
from ..surrogate.model.regression import Regression
from . import representation
from .features import Regressors
from .recipe import CoorbitalRecipe
from .regression import RegressionProblem, Targets
from .table import Block, Table

# An odd mode's error counts relative to its size, down to this share of its usual size.
FAINT = 0.2
# This is added to how far bodies differ in δ and χ_a, so that identical ones have a finite weight.
NEARLY_IDENTICAL = 0.03
# An error that a shift in time and phase takes away counts this much: most of it is the source's
# own jitter, and it shows only where nothing is maximised.
SHIFT_WEIGHT = 0.15
# An error of this size counts the same in the anchor, the end and the ringdown's frequencies.
LANDMARK_PRECISION = np.array([0.01, 1.0, 0.03, 0.03])
# Where the inspiral's amplitudes are compared.
_MEASURED_V = np.geomspace(0.08, 0.28, 16)
# The shortest signal that counts begins this long before the anchor, in M.
SHORTEST = 30.0


def inspiral_problem(recipe: CoorbitalRecipe, long: Table) -> RegressionProblem:
    """The series' coefficients, from the `long` runs. Errors count as they do in the phase."""
    metric = representation.series_metric(recipe.geometry, long.column("v_start").min())

    def targets(block: Block) -> Targets:
        return Targets(block["series"], block["series"] @ metric, 1 / block["eta"][:, None])

    settings = recipe.networks.inspiral
    return RegressionProblem.of(long, targets, Regressors.of_orbit(recipe), settings, recipe.seed)


def merger_problem(recipe: CoorbitalRecipe, runs: Table) -> RegressionProblem:
    """Errors count as they do in a mismatch, by the 22 mode's power at each knot."""
    usual, gains = np.median(runs.sample["phase"], axis=0), slice(1, 1 + len(recipe.geometry.grid))
    before, taus, after = (
        representation.merger_times(recipe.geometry, usual[0] + d) for d in (-1, 0, 1)
    )
    gain_rate = np.gradient(usual[gains], taus)
    loudness = _loudness(recipe, runs, recipe.modes.index((2, 2)))
    loudness /= np.linalg.norm(loudness)
    shifts = scipy.linalg.orth(np.column_stack([loudness, loudness * gain_rate]))

    def targets(block: Block) -> Targets:
        duration, eta = block["phase"][:, :1], block["eta"][:, None]
        # The phase at a set time from the join. A longer duration also moves the knots.
        phase = block["phase"][:, gains] - duration * gain_rate * (1 + (after - before) / 2)
        measured = phase * loudness
        measured -= (1 - SHIFT_WEIGHT) * measured @ shifts @ shifts.T
        measured = np.hstack([measured, SHIFT_WEIGHT * recipe.geometry.join_omega * duration])
        return Targets(eta * block["phase"], eta * measured, 1 / eta)

    settings = recipe.networks.merger
    return RegressionProblem.of(runs, targets, Regressors.of_orbit(recipe), settings, recipe.seed)


def landmarks_problem(recipe: CoorbitalRecipe, runs: Table) -> RegressionProblem:
    """The anchor, the end and the ringdown's frequencies."""

    def targets(block: Block) -> Targets:
        values = block["landmarks"]
        return Targets(values, values / LANDMARK_PRECISION, np.ones((len(values), 1)))

    settings = recipe.networks.landmarks
    return RegressionProblem.of(runs, targets, Regressors.of_orbit(recipe), settings, recipe.seed)


def rotation_problem(recipe: CoorbitalRecipe, runs: Table, mode: Mode) -> RegressionProblem:
    """The angle counts modulo π, so that a change of sign stays with the amplitude."""
    column = recipe.modes.index(mode)

    def steadiness(block: Block) -> np.ndarray:
        size = np.abs(block["merger"][:, column])
        return size[:, : recipe.geometry.merger_knots[0] + 8].min(axis=1) / (
            size.max(axis=1) + 1e-30
        )

    usual, loudness = np.median(steadiness(runs.sample)) + 1e-30, _loudness(recipe, runs, column)

    def targets(block: Block) -> Targets:
        angles = np.unwrap(np.angle(block["merger"][:, column]), period=np.pi).astype(float)
        angles -= angles[:, :1]
        weights = np.minimum(steadiness(block) / usual, 1) + 1e-3
        return Targets(angles, angles * np.sqrt(loudness / loudness.sum()), weights[:, None])

    features, settings = (
        _mode_features(recipe, mode, gated=False),
        recipe.networks.rotation.of(mode),
    )
    return RegressionProblem.of(runs, targets, features, settings, recipe.seed)


def mode_problem(
    recipe: CoorbitalRecipe, runs: Table, mode: Mode, rotation: Regression
) -> RegressionProblem:
    """A mode's amplitude once its `rotation` is undone, with errors relative to its size."""
    column = recipe.modes.index(mode)
    features, of_rotation = (_mode_features(recipe, mode, gated) for gated in (True, False))
    v_join = recipe.geometry.v_join
    to_early = representation.amplitude_terms(_MEASURED_V, v_join, mode)
    sizes = np.hstack(
        [runs.sample["amplitude"][:, column] @ to_early, runs.sample["merger"][:, column]]
    )
    taus = _usual_times(recipe, runs)
    taus = np.append(taus[0] * (v_join / _MEASURED_V) ** 8, taus)
    shares = _shares_in_mode(taus, np.abs(sizes).mean(axis=0))

    def describe(block: Block) -> tuple[np.ndarray, ...]:
        angles = of_rotation.predict(block["theta"], rotation)
        late = block["merger"][:, column] * np.exp(-1j * angles)
        series, gates = block["amplitude"][:, column], features.of(block["theta"], 0)[2][:, :2]
        measured = _as_real(np.hstack([series @ to_early, late]) * shares)
        asymmetry = np.linalg.norm(gates * (1, 0.5)[: features.gates], axis=1) + NEARLY_IDENTICAL
        values = _as_real(np.hstack([series, late[:, 1:]]))
        return values, measured, np.linalg.norm(measured, axis=1), asymmetry

    faint = FAINT * np.median(np.divide(*describe(runs.sample)[2:]))

    def targets(block: Block) -> Targets:
        values, measured, size, asymmetry = describe(block)
        return Targets(values, measured, 1 / np.hypot(size, faint * asymmetry)[:, None])

    settings = recipe.networks.mode.of(mode)
    problem = RegressionProblem.of(runs, targets, features, settings, recipe.seed)

    # The basis is of series coefficients and merger knots, and the core wants all knots.
    basis, count = problem.basis.reshape(len(problem.basis), 2, -1), len(to_early)
    at_knots = representation.amplitude_terms(np.cbrt(recipe.geometry.series.omegas), v_join, mode)
    basis = np.concatenate([basis[..., :count] @ at_knots, basis[..., count:]], axis=-1)
    return replace(problem, basis=basis.reshape(len(basis), -1))


def _usual_times(recipe: CoorbitalRecipe, runs: Table) -> np.ndarray:
    return representation.merger_times(
        recipe.geometry, float(np.median(runs.sample["phase"][:, 0]))
    )


def _shares_in_mode(taus: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """An error at each time counts against the power of a mode of `usual` size from there on."""
    steps = np.gradient(taus)
    power = np.cumsum((steps * usual**2)[::-1])[::-1]
    return np.sqrt(steps / np.interp(np.minimum(taus, -SHORTEST), taus, power))


def _loudness(recipe: CoorbitalRecipe, runs: Table, column: int) -> np.ndarray:
    shares = representation.knot_shares(_usual_times(recipe, runs))
    return np.abs(runs.sample["merger"][:, column]).mean(axis=0) * shares


def _mode_features(recipe: CoorbitalRecipe, mode: Mode, gated: bool) -> Regressors:
    floor = find_source(recipe.approximant).floors.get(mode)
    return Regressors(recipe.geometry, recipe.domain, describe_mode(mode[1], floor), gated)


def _as_real(values: np.ndarray) -> np.ndarray:
    return np.hstack([values.real, values.imag], dtype=float)
