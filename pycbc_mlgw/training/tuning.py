"""`tune`: keras-tuner's Bayesian search over the 22 mode's networks (the paper's section III.1)."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from ..files import cache_arrays, cache_folder, is_cached, naming_failed_writes
from ..parallel import Runner
from ..plotting import figure, save_figure
from ..surrogate.model.paper import FEATURES
from . import networks  # noqa: F401 - sets TensorFlow up before keras-tuner imports it
from .coorbital import reduced_runs, solve_regressions
from .dataset import DataSet
from .fitting import Solver, solution_key
from .paper import PaperProblem, mode_problems
from .problems import merger_problem, mode_problem, rotation_problem
from .recipe import CoorbitalRecipe, PaperRecipe
from .regression import RegressionProblem

Problem = PaperProblem | RegressionProblem
MOST_LAYERS, MOST_UNITS, MOST_ORDER = 6, 96, 4


def tune(
    recipe: CoorbitalRecipe | PaperRecipe, data: DataSet, trials: int, runner: Runner
) -> tuple[CoorbitalRecipe | PaperRecipe, pd.DataFrame]:
    """The recipe with the best settings found, and a table of all trials."""
    solver, found = Solver(runner), {}
    problems: dict[str, Any]
    if isinstance(recipe, PaperRecipe):
        problems = mode_problems(recipe, data, (2, 2))[1]
        found = {name: _search(name, problem, trials) for name, problem in problems.items()}
        best = replace(problems["phase01"], settings=_best(problems["phase01"], found["phase01"]))
        problems["residual"] = best.residual(
            solver.solve({"best": best})["best"], recipe.networks.residual
        )
        found["residual"] = _search("residual", problems["residual"], trials)
        changes = {name: _best(problems[name], table) for name, table in found.items()}
    else:
        runs, _ = reduced_runs(recipe, data, solver)
        first = {"rotation22": rotation_problem(recipe, runs, (2, 2))}
        (rotation,) = solve_regressions(solver, first).values()
        problems = {
            "merger": merger_problem(recipe, runs),
            "mode22": mode_problem(recipe, runs, (2, 2), rotation),
        }
        found = {name: _search(name, problem, trials) for name, problem in problems.items()}
        modes = recipe.networks.mode
        per_mode = modes.per_mode | {"22": _best(problems["mode22"], found["mode22"])}
        changes = {
            "merger": _best(problems["merger"], found["merger"]),
            "mode": modes.model_copy(update={"per_mode": per_mode}),
        }
    tuned = recipe.model_copy(update={"networks": recipe.networks.model_copy(update=changes)})
    return tuned, pd.concat(found, names=["network", "trial"]).reset_index()


def _settings(problem: Problem, choose: Callable[[str, int, int], int]) -> Any:
    """The problem's settings, with `choose(name, lowest, highest)` for each that is tuned."""
    changes: dict[str, Any] = {
        "layers": choose("layers", 1, MOST_LAYERS),
        "units": choose("units", 8, MOST_UNITS),
    }
    if isinstance(problem, PaperProblem):
        changes["order"] = choose("order", 1, MOST_ORDER)
        changes["features"] = [name for name in FEATURES if choose(name, 0, 1)]
    else:  # its features are polynomial terms in order of degree
        changes["terms"] = choose("terms", 1, problem.settings.terms)
    return problem.settings.model_copy(update=changes)


def _best(problem: Problem, trials: pd.DataFrame) -> Any:
    row = trials.loc[trials["score"].idxmin()]
    return _settings(problem, lambda name, lowest, highest: int(row[name]))


def _search(name: str, problem: Problem, trials: int) -> pd.DataFrame:
    import keras_tuner

    folder = cache_folder() / "tuning"

    class Tuner(keras_tuner.BayesianOptimization):
        def run_trial(self, trial: Any, verbose: int) -> float:
            """log₁₀ of the held-out loss with the `trial`'s settings."""
            tried = replace(problem, settings=_settings(problem, trial.hyperparameters.Int))
            path = folder / "losses" / f"{solution_key(tried)}.npz"
            if not is_cached(path):
                try:
                    cache_arrays(path, held_out=tried.solve()["losses"][-1, 2])
                except OSError as error:  # keras-tuner would blame the setting for anything else
                    raise keras_tuner.errors.FatalError(str(error)) from error
            bar.update()
            return float(np.log10(dict(np.load(path))["held_out"]))

    space = keras_tuner.HyperParameters()
    _settings(problem, space.Int)
    # keras-tuner keeps its trials in this folder, and goes on from them.
    make_tuner = partial(
        Tuner,
        max_trials=trials,
        max_consecutive_failed_trials=1,  # no setting should fail, so a failure is a fault to show
        num_initial_points=max(trials // 3, 2),
        seed=problem.seed + 1,
        hyperparameters=space,
        directory=folder,
        project_name=f"{name}-{solution_key(problem)}",
    )
    with _naming_failed_saves(folder):
        try:
            tuner = make_tuner()
        except json.JSONDecodeError:  # a file was cut short: search again, with the losses we kept
            tuner = make_tuner(overwrite=True)
        with tqdm(total=trials, desc=name, initial=len(tuner.oracle.end_order)) as bar:
            tuner.search(verbose=0)
    # Trials that were read back from the folder are held in no particular order.
    ended = (tuner.oracle.trials[trial] for trial in tuner.oracle.end_order)
    done = [trial for trial in ended if trial.status == "COMPLETED"]
    return pd.DataFrame([trial.hyperparameters.values | {"score": trial.score} for trial in done])


@contextmanager
def _naming_failed_saves(folder: Path) -> Iterator[None]:
    """keras-tuner saves its state through TensorFlow, whose errors are not OSErrors."""
    from keras_tuner.errors import FatalError
    from tensorflow.errors import OpError

    try:
        with naming_failed_writes(folder):
            yield
    except OpError as error:
        raise OSError(f"{folder} cannot be written: {error.message}") from error
    except FatalError as error:
        raise OSError(str(error)) from error


def plot_trials(trials: pd.DataFrame, path: Path) -> None:
    """The paper's Figure 1."""
    groups = trials.groupby("network", sort=False)
    page = figure(3.6 * len(groups), 3.2)
    for axes, (name, rows) in zip(page.subplots(1, len(groups)), groups, strict=True):
        dots = axes.scatter(rows["layers"], rows["units"], c=rows["score"], cmap="viridis_r")
        best = rows.loc[rows["score"].idxmin()]
        axes.plot(best["layers"], best["units"], "o", ms=13, mfc="none", mec="black")
        axes.set(title=name, xlabel="layers", ylabel="units", xticks=range(1, MOST_LAYERS + 1))
        page.colorbar(dots, label="log₁₀ held-out loss")
    save_figure(page, path)
