"""Training the default encoding: the inspiral, then the merger and the modes, then the start."""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ..surrogate.coorbital import PER_MODE, Coorbital
from ..surrogate.regression import Regression
from . import problems, start
from .dataset import DataSet
from .fitting import Solver
from .recipe import CoorbitalRecipe
from .reduction import reduce_inspirals, reduce_mergers
from .sources import Mode, find_source
from .table import Table


def train_coorbital(recipe: CoorbitalRecipe, data: DataSet, solver: Solver) -> Coorbital:
    runs, series = reduced_runs(recipe, data, solver)
    arrays = solver.solve(
        {
            "merger": problems.merger_problem(recipe, runs),
            "landmarks": problems.landmarks_problem(recipe, runs),
            **{_name("turn", lm): problems.turn_problem(recipe, runs, lm) for lm in recipe.modes},
        }
    )
    arrays |= solver.solve(
        {
            _name("mode", lm): problems.mode_problem(recipe, runs, lm, arrays[_name("turn", lm)])
            for lm in recipe.modes
        }
    )
    solved = {name: Regression.from_arrays(each) for name, each in arrays.items()}
    per_mode = [solved[_name(kind, mode)] for mode in recipe.modes for kind in PER_MODE]
    source = find_source(recipe.approximant)
    encoding = Coorbital(
        (series, solved["merger"], solved["landmarks"], start.NO_OFFSET, *per_mode),
        np.array([m for _, m in recipe.modes]),
        np.array([source.floors.get(mode, 0.0) for mode in recipe.modes]),
        np.array([recipe.domain.max_delta, recipe.domain.max_spin, min(source.highest_start, 1.0)]),
    )
    if not source.own_start:
        return encoding
    offsets = start.fit_start(tqdm(data, "starts", unit=" runs"), recipe, encoding, solver)
    return replace(encoding, regressions=(*encoding.regressions[:3], offsets, *per_mode))


def reduced_runs(
    recipe: CoorbitalRecipe, data: DataSet, solver: Solver
) -> tuple[Table, Regression]:
    """The runs' mergers, and the inspiral's regression that they are joined to."""
    long = reduce_inspirals(tqdm(data, "inspirals", unit=" runs"), recipe.modes)
    solved = solver.solve({"inspiral": problems.inspiral_problem(recipe, long)})
    series = Regression.from_arrays(solved["inspiral"])
    return reduce_mergers(tqdm(data, "mergers", unit=" runs"), recipe, long, series), series


def _name(kind: str, mode: Mode) -> str:
    return f"{kind}{mode[0]}{mode[1]}"
