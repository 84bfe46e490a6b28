"""`train`: from a recipe to a model file."""

from importlib.metadata import version
from pathlib import Path

import numpy as np

from ..parallel import Runner
from ..plotting import figure, save_figure
from ..sources import find_source
from ..surrogate.model.trained import Model
from .coorbital import train_coorbital
from .dataset import DataSet
from .fitting import Arrays, Solver
from .paper import train_paper
from .recipe import CoorbitalRecipe, PaperRecipe, recipe_text


def train(
    recipe: CoorbitalRecipe | PaperRecipe, data: DataSet, runner: Runner
) -> tuple[Model, Arrays]:
    """A model, and each network's losses. Networks that were trained before are not again."""
    solver = Solver(runner)
    model = Model(
        recipe.approximant,
        tuple(recipe.modes),
        tuple(recipe.default_modes),
        recipe.domain,
        train_paper(recipe, data, solver)
        if isinstance(recipe, PaperRecipe)
        else train_coorbital(recipe, data, solver),
        {
            "recipe": recipe_text(recipe),
            "runs": str(len(data)),
            "source": find_source(recipe.approximant).version,
            **{
                package: version(package)
                for package in ("pycbc-mlgw", "lalsuite", "keras", "numpy")
            },
        },
    )
    return model, solver.losses


def plot_losses(losses: Arrays, path: Path) -> None:
    """Draw each network's training and held-out loss."""
    columns = max(min(len(losses), 5), 1)
    rows = max(-(-len(losses) // columns), 1)
    page = figure(2.8 * columns, 2.4 * rows)
    for index, (name, (steps, *both)) in enumerate((k, v.T) for k, v in sorted(losses.items())):
        axes = page.add_subplot(rows, columns, index + 1, title=name, xlabel="step")
        axes.semilogy(steps, np.transpose(both), label=["training", "held out"])
        if index == 0:
            axes.set_ylabel("loss")
            axes.legend()
    save_figure(page, path)
