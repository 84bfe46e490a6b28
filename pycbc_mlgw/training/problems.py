"""What each regression of the default encoding learns, and how its errors are weighed."""

from dataclasses import replace

import numpy as np
import scipy.linalg

from ..surrogate import inspiral, merger
from ..surrogate.regression import Regression
from . import representation
from .features import Features
from .fitting import Arrays
from .recipe import CoorbitalRecipe
from .regression import RegressionProblem, Targets
from .sources import Mode, find_source
from .table import Block, Table

# An odd mode's error counts relative to its size, down to this share of its usual size.
FAINT = 0.2
# Bodies more alike than this, in δ and χ_a, count as this far apart.
NEARLY_IDENTICAL = 0.03
# An error that a shift in time and phase takes away counts this much: most of it is the source's
# own jitter, and it shows only where nothing is maximised.
SHIFT_WEIGHT = 0.15
# An error of this size counts the same in the anchor, the end and the ringdown's frequency.
LANDMARK_PRECISION = np.array([0.01, 1.0, 0.02])
# Where the inspiral's amplitudes are compared.
_MEASURED_V = np.geomspace(0.08, 0.28, 8)


def inspiral_problem(recipe: CoorbitalRecipe, long: Table) -> RegressionProblem:
    metric = representation.series_metric(long.column("v_start").min())

    def targets(block: Block) -> Targets:
        return Targets(block["series"], block["series"] @ metric, 1 / block["eta"][:, None])

    settings = recipe.networks.inspiral
    return RegressionProblem.of(long, targets, Features(recipe.domain), settings, recipe.seed)


def merger_problem(recipe: CoorbitalRecipe, runs: Table) -> RegressionProblem:
    """Errors count as they do in a mismatch, by the 22 mode's power at each knot."""
    usual, gains = np.median(runs.sample["phase"], axis=0), slice(1, 1 + merger.KNOTS)
    before, taus, after = (representation.merger_times(usual[0] + d) for d in (-1, 0, 1))
    gain_rate = np.gradient(usual[gains], taus)
    loudness = _loudness(runs, recipe.modes.index((2, 2)))
    loudness /= np.linalg.norm(loudness)
    shifts = scipy.linalg.orth(np.column_stack([loudness, loudness * gain_rate]))

    def targets(block: Block) -> Targets:
        duration, eta = block["phase"][:, :1], block["eta"][:, None]
        # The phase at a set time from the join. A longer duration also moves the knots.
        phase = block["phase"][:, gains] - duration * gain_rate * (1 + (after - before) / 2)
        measured = phase * loudness
        measured -= (1 - SHIFT_WEIGHT) * measured @ shifts @ shifts.T
        measured = np.hstack([measured, SHIFT_WEIGHT * inspiral.OMEGA_JOIN * duration])
        return Targets(eta * block["phase"], eta * measured, 1 / eta)

    settings = recipe.networks.merger
    return RegressionProblem.of(runs, targets, Features(recipe.domain), settings, recipe.seed)


def landmarks_problem(recipe: CoorbitalRecipe, runs: Table) -> RegressionProblem:
    def targets(block: Block) -> Targets:
        values = block["landmarks"]
        return Targets(values, values / LANDMARK_PRECISION, np.ones((len(values), 1)))

    settings = recipe.networks.landmarks
    return RegressionProblem.of(runs, targets, Features(recipe.domain), settings, recipe.seed)


def turn_problem(recipe: CoorbitalRecipe, runs: Table, mode: Mode) -> RegressionProblem:
    """The angle counts modulo π, so that a change of sign stays with the amplitude."""
    column = recipe.modes.index(mode)

    def steadiness(block: Block) -> np.ndarray:
        size = np.abs(block["merger"][:, column])
        return size[:, : merger.BEFORE + 8].min(axis=1) / (size.max(axis=1) + 1e-30)

    usual, loudness = np.median(steadiness(runs.sample)) + 1e-30, _loudness(runs, column)

    def targets(block: Block) -> Targets:
        angles = np.unwrap(np.angle(block["merger"][:, column]), period=np.pi).astype(float)
        angles -= angles[:, :1]
        weights = np.minimum(steadiness(block) / usual, 1) + 1e-3
        return Targets(angles, angles * np.sqrt(loudness / loudness.sum()), weights[:, None])

    features, settings = _mode_features(recipe, mode, gated=False), recipe.networks.turn.of(mode)
    return RegressionProblem.of(runs, targets, features, settings, recipe.seed)


def mode_problem(
    recipe: CoorbitalRecipe, runs: Table, mode: Mode, turn: Arrays
) -> RegressionProblem:
    """A mode's amplitude once its `turn` is undone, with errors relative to its size."""
    column, shares = recipe.modes.index(mode), _shares(runs)
    features, of_turn = (_mode_features(recipe, mode, gated) for gated in (True, False))
    to_early = representation.amplitude_terms(_MEASURED_V, mode)
    to_early *= (representation.V_JOIN / _MEASURED_V) ** 2 / np.sqrt(len(_MEASURED_V))

    def describe(block: Block) -> tuple[np.ndarray, ...]:
        angles = of_turn.predict(block["theta"], Regression.from_arrays(turn))
        late = block["merger"][:, column] * np.exp(-1j * angles)
        series, gates = block["amplitude"][:, column], features.of(block["theta"], 0)[2][:, :2]
        measured = _as_real(np.hstack([series @ to_early, late * shares]))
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
    at_knots = representation.amplitude_terms(np.cbrt(inspiral.KNOT_OMEGAS), mode)
    basis = np.concatenate([basis[..., :count] @ at_knots, basis[..., count:]], axis=-1)
    return replace(problem, basis=basis.reshape(len(basis), -1))


def _shares(runs: Table) -> np.ndarray:
    usual_duration = float(np.median(runs.sample["phase"][:, 0]))
    return representation.knot_shares(representation.merger_times(usual_duration))


def _loudness(runs: Table, column: int) -> np.ndarray:
    return np.abs(runs.sample["merger"][:, column]).mean(axis=0) * _shares(runs)


def _mode_features(recipe: CoorbitalRecipe, mode: Mode, gated: bool) -> Features:
    floor = find_source(recipe.approximant).floors.get(mode, 0.0)
    return Features(recipe.domain, mode[1], floor, gated)


def _as_real(values: np.ndarray) -> np.ndarray:
    return np.hstack([values.real, values.imag], dtype=float)
