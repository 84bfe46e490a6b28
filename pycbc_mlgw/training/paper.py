"""Training the paper's encoding as published: its grid, PCA, Table 1 and Eq. 14."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
from scipy.interpolate import CubicSpline, make_lsq_spline
from tqdm import tqdm

from ..sources import find_source
from ..surrogate.binary.modes import Mode
from ..surrogate.model.network import stored_layers
from ..surrogate.model.paper import FEATURES, AmplitudePhase, augment, outputs
from . import representation
from .dataset import DataSet
from .fitting import Arrays, Solver
from .recipe import Grid, PaperNetwork, PaperRecipe
from .runs import Run
from .table import Table

# The grid ends this long (in M) after the peak, while every mode still rings.
RINGDOWN = 60.0


@dataclass(frozen=True)
class PaperProblem:
    """One of Table 1's networks, from rows of (q, χ1, χ2) to `targets`."""

    theta: np.ndarray
    targets: np.ndarray
    settings: PaperNetwork
    seed: int
    has_network = True

    def solve(self) -> Arrays:
        """The network's layers, its features and its losses."""
        from .networks import train

        features = np.array([FEATURES.index(name) for name in self.settings.features], dtype=int)
        # Eq. 14: each target is scaled by its largest size w, and its squared error weighted by w.
        largest = np.abs(self.targets).max(axis=0) + 1e-30
        root = np.sqrt(largest / largest.sum())
        inputs, gates = (
            augment(self.theta, features, self.settings.order),
            np.ones((len(self.theta), 1)),
        )
        trained = train(
            inputs, self.targets / largest * root, gates, root, self.settings, self.seed, "sigmoid"
        )
        layers = [*trained.layers[:-1], trained.layers[-1] * largest / root]
        return {f"layer{depth}": layer for depth, layer in enumerate(layers)} | {
            "features": np.append(self.settings.order, features),
            "losses": trained.losses,
        }

    def residual(self, solution: Arrays, settings: PaperNetwork) -> PaperProblem:
        """The problem of what `solution` gets wrong."""
        inputs = augment(self.theta, solution["features"][1:], solution["features"][0])
        left_over = self.targets - outputs(stored_layers(solution, ""), inputs)
        return replace(self, targets=left_over, settings=settings)


def train_paper(recipe: PaperRecipe, data: DataSet, solver: Solver) -> AmplitudePhase:
    """Each mode's PCA and four networks."""
    dominant, knots = recipe.modes.index((2, 2)), _knot_times(recipe)
    arrays = {
        "times": knots,
        "harmonics": np.array(recipe.modes)[:, 1],
        "dominant": np.array([dominant]),
    }
    if np.isfinite(latest := find_source(recipe.approximant).latest_start):
        arrays["highest_start"] = np.array([latest])
    problems: dict[str, PaperProblem] = {}
    names: dict[str, str] = {}
    for column, (l, m) in enumerate(recipe.modes):
        bases, of_mode = mode_problems(recipe, data, (l, m))
        arrays |= {f"{column}.{name}": basis for name, basis in bases.items()}
        problems |= {f"{name}_{l}{m}": problem for name, problem in of_mode.items()}
        names |= {f"{name}_{l}{m}": f"{column}.{name}" for name in (*of_mode, "residual")}
    solved = solver.solve(problems)
    solved |= solver.solve(
        {
            name.replace("phase01", "residual"): problem.residual(
                solved[name], recipe.networks.residual
            )
            for name, problem in problems.items()
            if name.startswith("phase01")
        }
    )
    for name, solution in solved.items():
        arrays |= {f"{names[name]}.{key}": array for key, array in solution.items()}
    return AmplitudePhase(recipe.geometry, arrays)


def mode_problems(
    recipe: PaperRecipe, data: DataSet, mode: Mode
) -> tuple[Arrays, dict[str, PaperProblem]]:
    """A mode's mean and principal components at the knots, and its first three networks."""
    grid, times = recipe.grid, grid_times(recipe.grid)
    rows = (_on_grid(run, recipe, mode, times) for run in tqdm(data, f"mode {mode}", unit=" runs"))
    runs = Table(filter(None, rows), f"lasts grid.length = {grid.length:g} M")
    amplitude, amplitude_basis = _pca(runs, "amplitude", grid.amplitude_components)
    phase, phase_basis = _pca(runs, "phase", grid.phase_components)
    if mode == (2, 2):  # to put t = 0 back where the source has it
        amplitude = np.column_stack([amplitude, runs.column("peak")])
    targets = {"amplitude": amplitude, "phase01": phase[:, :2], "phase2345": phase[:, 2:]}

    # A smooth spline through the grid gives the derivatives that the core's knots need.
    knots = _knot_times(recipe)
    breaks = np.pad(np.concatenate([knots[:1], knots[2:-2:2], knots[-1:]]), 5, mode="edge")
    spline = make_lsq_spline(times, phase_basis, breaks, k=5, axis=1)
    bases = {
        "amplitude": CubicSpline(times, amplitude_basis, axis=1)(knots),
        "phase": np.stack([spline(knots, order) for order in range(3)], axis=1),
    }
    theta = runs.column("theta")
    return bases, {
        name: PaperProblem(theta, values, getattr(recipe.networks, name), recipe.seed)
        for name, values in targets.items()
    }


def grid_times(grid: Grid) -> np.ndarray:
    """Section II.1: times / M from the peak, evenly spaced in |t|^α."""
    even = np.linspace(-(grid.length**grid.alpha), RINGDOWN**grid.alpha, grid.points)
    return np.clip(np.sign(even) * np.abs(even) ** (1 / grid.alpha), -grid.length, RINGDOWN)


def _knot_times(recipe: PaperRecipe) -> np.ndarray:
    """The default encoding's spacing before the peak, and as many knots as it has after."""
    grid = recipe.grid
    late = representation.merger_times(recipe.geometry, representation.USUAL_DURATION)
    late = np.where(late > 0, late * RINGDOWN / late[-1], late)
    count = int(np.log(grid.length / -late[0]) / np.log(1.07)) + 2
    return np.concatenate([-np.geomspace(grid.length, -late[0], count)[:-1], late])


def _on_grid(run: Run, recipe: PaperRecipe, mode: Mode, times: np.ndarray) -> dict[str, object]:
    """Eq. 3, with the peak at t = 0 and zero phase at the start. Empty if too short."""
    loudness = CubicSpline(run.times, np.abs(run.amplitudes[:, recipe.modes.index((2, 2))]))
    near = run.anchor + np.linspace(-40, 20, 6001)
    peak = near[loudness(near).argmax()]
    if peak + times[0] < run.times[0]:
        return {}
    slow = CubicSpline(run.times, run.amplitudes[:, recipe.modes.index(mode)])(peak + times)
    orbit = CubicSpline(run.times, run.phase)(peak + times)
    # The branch cut lies away from 0, ±π/2 and π, near which the modes start.
    angle = np.unwrap(np.angle(slow * np.exp(-0.25j * np.pi))) + 0.25 * np.pi
    return {
        "theta": (run.q, run.chi1, run.chi2),
        "peak": peak,
        "amplitude": np.abs(slow).astype(np.float32),
        "phase": angle - mode[1] * (orbit - orbit[0]),
    }


def _pca(runs: Table, name: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Eqs. 6 and 7 for a column: the scores, and the mean followed by the components."""
    mean = np.sum([block[name].sum(axis=0, dtype=float) for block in runs], axis=0) / runs.size
    size = len(mean)
    covariance = np.zeros((size, size))
    for centred in (block[name] - mean for block in runs):
        covariance += centred.T @ centred
    axes = scipy.linalg.eigh(covariance, subset_by_index=(size - count, size - 1))[1][:, ::-1]
    scores = np.concatenate([(block[name] - mean) @ axes for block in runs])
    return scores, np.vstack([mean, axes.T])
