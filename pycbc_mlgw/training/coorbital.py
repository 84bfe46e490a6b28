"""Training the default encoding: the inspiral, then the merger and the modes, then the start."""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ..sources import find_source
from ..surrogate.binary.modes import Mode
from ..surrogate.model.coorbital import Coorbital, value_counts
from ..surrogate.model.floors import describe_mode
from ..surrogate.model.regression import Regression
from . import orbit, problems, start
from .dataset import DataSet
from .fitting import Solver
from .recipe import CoorbitalRecipe
from .reduction import reduce_inspirals, reduce_mergers
from .regression import RegressionProblem
from .table import Table


def train_coorbital(recipe: CoorbitalRecipe, data: DataSet, solver: Solver) -> Coorbital:
    """Each stage learns what the earlier ones leave."""
    source, modes = find_source(recipe.approximant), recipe.modes
    runs, series = reduced_runs(recipe, data, solver)
    first = {_name("rotation", lm): problems.rotation_problem(recipe, runs, lm) for lm in modes}
    first["landmarks"] = problems.landmarks_problem(recipe, runs)
    solved = solve_regressions(solver, first)
    second = {"merger": problems.merger_problem(recipe, runs)} | {
        _name("mode", lm): problems.mode_problem(recipe, runs, lm, solved[_name("rotation", lm)])
        for lm in modes
    }
    if source.start == "orbit":
        second |= orbit.plunge_problems(data, recipe)
    solved |= solve_regressions(solver, second)

    regressions = {"inspiral": series} | solved
    for index, mode in enumerate(modes):
        regressions |= {
            f"{kind}{index}": regressions.pop(_name(kind, mode)) for kind in ("mode", "rotation")
        }
    if source.start == "orbit":
        regressions["start"] = orbit.fit_offsets(tqdm(data, "starts", unit=" runs"), recipe)
    else:
        offsets = value_counts(recipe.geometry, len(modes))["start"]
        regressions["start"] = Regression((), np.zeros((1, 1, 1)), np.zeros((1, offsets)))
    described = np.array([describe_mode(m, source.floors.get((l, m))) for l, m in modes])
    latest_start = min(source.latest_start, 1.0)
    encoding = Coorbital(recipe.geometry, recipe.domain, described, latest_start, regressions)
    if source.start != "run":
        return encoding
    fitted = start.fit_start(tqdm(data, "starts", unit=" runs"), recipe, encoding, solver)
    return replace(encoding, regressions=regressions | {"start": fitted})


def reduced_runs(
    recipe: CoorbitalRecipe, data: DataSet, solver: Solver
) -> tuple[Table, Regression]:
    """The runs' mergers, and the inspiral's regression that they are joined to."""
    long = reduce_inspirals(tqdm(data, "inspirals", unit=" runs"), recipe)
    (series,) = solve_regressions(
        solver, {"inspiral": problems.inspiral_problem(recipe, long)}
    ).values()
    return reduce_mergers(tqdm(data, "mergers", unit=" runs"), recipe, long, series), series


def solve_regressions(solver: Solver, named: dict[str, RegressionProblem]) -> dict[str, Regression]:
    """The regression that solves each of the `named` problems."""
    return {name: Regression.from_arrays(each) for name, each in solver.solve(named).items()}


def _name(kind: str, mode: Mode) -> str:
    return f"{kind}{mode[0]}{mode[1]}"
