"""The `mlgw` command. Each subcommand imports what it needs, so that `--help` is quick."""

import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import __version__
from .approximants import APPROXIMANTS, DEFAULT, model_file

if TYPE_CHECKING:
    from .parallel import Runner
    from .training.dataset import DataSet
    from .training.recipe import Recipe

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT, SEED = click.IntRange(min=1), click.IntRange(min=0)
WORKERS = click.option("--workers", type=COUNT, help="Local processes.  [default: one a core]")
SHIPPED = click.option(
    "--model", type=click.Choice(list(APPROXIMANTS)), default=DEFAULT, help="A shipped model."
)
SCHEDULER = click.option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler.")


class Commands(click.Group):
    """Shows a user's mistake as one line, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand."""
        try:
            return super().invoke(ctx)
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__)
def main() -> None:
    """Fast surrogates of SEOBNR models for PyCBC and bilby, and the tools to check or train one.

    Data sets, trained networks and reference waveforms are kept in $MLGW_CACHE, which is
    ~/.cache/pycbc-mlgw by default. A command that is stopped goes on from there.
    """
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # our matrices are small, and workers many


def parallel(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say where work runs."""
    return SCHEDULER(WORKERS(command))


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say where runs are kept, and where work runs."""
    help_data = "Keep the data set here.  [default: in $MLGW_CACHE]"
    help_from = "Generate nothing, and use the runs here that lie in the recipe's domain."
    command = click.option("--from-data", type=FOLDER, help=help_from)(parallel(command))
    return click.option("--data", type=FOLDER, help=help_data)(command)


def _runner(scheduler: str | None, workers: int | None) -> Runner:
    from .parallel import Runner

    return Runner(scheduler, workers)


def _data_set(recipe: Recipe, data: Path | None, from_data: Path | None, runner: Runner) -> DataSet:
    from .training.dataset import DataSet, default_folder, generate

    if from_data:
        return DataSet.in_folder(recipe, from_data)
    return generate(recipe, data or default_folder(recipe), runner)


def _require(module: str, extra: str) -> None:
    if not find_spec(module):
        raise ValueError(f"this needs {module}: install pycbc-mlgw with the extra [{extra}]")


def _training_inputs(
    name: str, recipe: Recipe, data: Path | None, from_data: Path | None
) -> list[str | Path | None]:
    """The files that training reads: recipes, the source's module, and shards made or to come."""
    from .sources import find_source
    from .training.dataset import DataSet, default_folder, plan_shards
    from .training.recipe import BUILT_IN

    module = sys.modules[find_source(recipe.approximant).module]
    folder = from_data or data or default_folder(recipe)
    shards = DataSet.in_folder(recipe, folder).shards if from_data else plan_shards(recipe, folder)
    return [name, *BUILT_IN.values(), module.__file__, *shards]


@main.command()
@click.argument("model", type=FILE, required=False)
@click.option("--recipe", is_flag=True, help="Print only the recipe that made it.")
def info(model: Path | None, recipe: bool) -> None:
    """Describe a MODEL, given by its name or its file, or else the default one."""
    from .surrogate.generator import Surrogate

    found = Surrogate.load(model).model
    if recipe:
        return click.echo(found.provenance["recipe"], nl=False)
    lines = {
        "approximant": found.approximant,
        "modes": ", ".join(map(str, found.modes)),
        "domain": f"q ≤ {found.domain.max_mass_ratio:g}, |χ| ≤ {found.domain.max_spin:g}",
        **{name: value for name, value in found.provenance.items() if name != "recipe"},
    }
    click.echo("\n".join(f"{name:12} {value}" for name, value in lines.items()))


@main.command()
@click.option(
    "--data",
    type=FOLDER,
    envvar="MLGW_DATA",
    show_envvar=True,
    help="A folder with GW150914's strain.",
)
@click.option("--out", type=FILE, default="mlgw-demo.png", help="Where to draw.")
def demo(data: Path | None, out: Path) -> None:
    """Lay our waveform over LAL's, time both, and find GW150914 with each."""
    from .demo import run_demo
    from .outputs import claim
    from .validation.strain import DETECTORS, strain_files

    strain = [path for name in DETECTORS for path in strain_files(data, name)] if data else []
    claim([out], [model_file(None), *strain])
    run_demo(data, out, click.echo)


@main.command()
@click.argument("binaries", default="paper")
@click.option("--model", type=FILE, default=DEFAULT, metavar="NAME|FILE", help="What to validate.")
@click.option("--size", type=COUNT, help="How many binaries.  [default: the set's own]")
@click.option("--seed", type=SEED, default=0, help="Draws the binaries.")
@click.option(
    "--within",
    type=(click.FloatRange(min=1), click.FloatRange(0, 1)),
    metavar="Q CHI",
    help="Draw a set up to this mass ratio and spin.  [default: the model's domain]",
)
@click.option("--psd", default="flat", help="A PSD that PyCBC names, or a file with one.")
@click.option("--asd", type=FILE, help="A file with an amplitude spectral density.")
@click.option(
    "--limit",
    multiple=True,
    metavar="FIGURE.STATISTIC=VALUE",
    help="Exit with 1 if passed, such as symphony.median=1e-6. May be repeated.",
)
@click.option("--out", type=FILE, default="mlgw-validation", help="Write OUT.csv and OUT.html.")
@parallel
def validate(
    binaries: str, model: Path, size: int | None, seed: int, within: tuple[float, float] | None,
    psd: str, asd: Path | None, limit: tuple[str, ...], out: Path, scheduler: str | None,
    workers: int | None,
) -> None:  # fmt: skip
    """Compare a model with the approximant that it was trained on.

    BINARIES is one of the sets paper (the default), wide, outer, symmetric, short, long,
    very_long, stellar, massive, heavy, unequal and frequency, or a table with the columns mass1,
    mass2, spin1z, spin2z and f_lower.
    """
    from .outputs import beside, claim
    from .surrogate.binary.domain import Domain
    from .surrogate.generator import Surrogate
    from .validation import report, suite
    from .validation.noise import Noise

    if asd and psd != "flat":
        raise ValueError(f"--psd {psd} and --asd {asd} are two noise curves: give only one")
    limits = suite.parse_limits(limit, Surrogate.load(model))
    table, page = beside(out, ".csv", ".html")
    claim([table, page], [binaries, model_file(model), psd, asd])
    noise = Noise.find(str(asd), is_amplitude=True) if asd else Noise.find(psd)
    domain = Domain(*within) if within else None
    found = suite.validate(binaries, model, size, seed, noise, _runner(scheduler, workers), domain)
    click.echo(found.described())
    report.write_report(found, table, page, model)
    click.echo(f"Wrote {table} and {page}")
    if misses := found.misses(limits):
        raise click.ClickException("; ".join(misses))


@main.command()
@SHIPPED
@click.option("--seed", type=SEED, default=0, help="Draws the binaries.")
@click.option(
    "--seconds", type=click.FloatRange(min=0), default=2.0, help="How long to time each case."
)
@click.option(
    "--only",
    multiple=True,
    metavar="GROUP",
    help="One of td, fd, sequence, modes, bilby, likelihood, batch, long, start, limits and paper. "
    "May be repeated.",
)
@click.option("--out", type=FILE, default="mlgw-bench", help="Write OUT.csv and OUT.png.")
def bench(model: str, seed: int, seconds: float, only: tuple[str, ...], out: Path) -> None:
    """Time the surrogate beside its peers, on one thread, through the calls that users make."""
    from .benchmark.run import run_benchmark
    from .outputs import beside, claim

    table, plot = beside(out, ".csv", ".png")
    claim([table, plot], [model_file(model)])
    click.echo(run_benchmark(APPROXIMANTS[model], seed, seconds, only, table, plot))


@main.command()
@SHIPPED
@click.option("--calls", type=COUNT, default=1_000_000, help="How many waveforms.")
@click.option("--seed", type=SEED, default=0, help="Draws the binaries.")
@WORKERS
def sweep(model: str, calls: int, seed: int, workers: int | None) -> None:
    """Look for NaN, exceptions, jumps and leaks, over the domain and through every interface."""
    from .validation.sweep import run_sweep

    faults = run_sweep(model, calls, seed, _runner(None, workers), click.echo)
    if faults:
        raise click.ClickException("\n".join([f"{len(faults)} faults, such as:", *faults[:10]]))


@main.command("check-prior")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--model", type=FILE, metavar="NAME|FILE", help="A model.  [default: the one FILE names]"
)
def check_prior(file: Path, model: Path | None) -> None:
    """Say whether a PyCBC ini, bilby_pipe ini or bilby prior FILE suits the model.

    Exits with 1 if not. Each host's own reader opens the file, and bilby's runs the Python in it.
    """
    from .priors.check import check_file

    if problems := check_file(file, model):
        raise click.ClickException(
            "\n".join([f"{file} is not known to suit the model.", *problems])
        )
    click.echo(f"{file} suits the model.")


@main.command()
@click.argument("recipe", default="default")
@click.option("--data", type=FOLDER, help="Keep the data set here.  [default: in $MLGW_CACHE]")
@parallel
def dataset(recipe: str, data: Path | None, scheduler: str | None, workers: int | None) -> None:
    """Generate the data set of a RECIPE: default, SEOBNRv5HM, smoke, paper, or a TOML file."""
    from .training.recipe import load_recipe
    from .training.shards import read_failures

    shards = _data_set(load_recipe(recipe), data, None, _runner(scheduler, workers)).shards
    failed = sum(len(read_failures(path)) for path in shards)
    click.echo(f"{len(shards)} shards are in {shards[0].parent}. {failed} runs failed.")


@main.command()
@click.argument("recipe")
@click.option(
    "--out",
    type=FILE,
    required=True,
    help="The model file. Its card, losses and validation go beside it.",
)
@click.option("--force", is_flag=True, help="Replace a model that exists.")
@data_options
def train(
    recipe: str, out: Path, force: bool, data: Path | None, from_data: Path | None,
    scheduler: str | None, workers: int | None,
) -> None:  # fmt: skip
    """Make a validated model from a RECIPE: default, SEOBNRv5HM, smoke, paper, or a TOML file."""
    _require("keras", "train")
    from .outputs import beside, claim, refuse_to_replace
    from .surrogate.generator import Surrogate
    from .surrogate.model.file import as_stored, write_model
    from .training import pipeline
    from .training.recipe import load_recipe
    from .validation import report, suite

    settings, runner = load_recipe(recipe), _runner(scheduler, workers)
    card, plot, table, page = beside(
        out, ".md", ".losses.png", ".validation.csv", ".validation.html"
    )
    claim([out, card, plot, table, page], _training_inputs(recipe, settings, data, from_data))
    refuse_to_replace(out, force)
    model, losses = pipeline.train(settings, _data_set(settings, data, from_data, runner), runner)
    surrogate, test_set = Surrogate(as_stored(model)), settings.validation
    pipeline.plot_losses(losses, plot)
    found = suite.validate(test_set.set, surrogate, test_set.size, settings.seed, runner=runner)
    refuse_to_replace(out, force)  # another run may have made it meanwhile
    report.write_report(found, table, page, out)
    report.write_card(found, card)
    # The model is written last, so that a run which is stopped can be repeated as it was.
    write_model(model, out)
    click.echo(found.described())
    click.echo(f"Wrote {out}, and beside it its card, losses and validation.")


@main.command()
@click.argument("recipe")
@click.option(
    "--out",
    type=FILE,
    required=True,
    help="The best recipe. Its trials go beside it, as a table and a plot.",
)
@click.option("--trials", type=click.IntRange(min=2), default=100, help="For each network.")
@click.option("--force", is_flag=True, help="Replace a recipe that exists.")
@data_options
def tune(
    recipe: str, out: Path, trials: int, force: bool, data: Path | None, from_data: Path | None,
    scheduler: str | None, workers: int | None,
) -> None:  # fmt: skip
    """Search for the best layers, units and features for the 22 mode's networks of a RECIPE."""
    _require("keras_tuner", "train")
    from .files import write_bytes
    from .outputs import beside, claim, refuse_to_replace
    from .training import tuning
    from .training.recipe import load_recipe, recipe_text

    settings, runner = load_recipe(recipe), _runner(scheduler, workers)
    table_path, plot = beside(out, ".csv", ".png")
    claim([out, table_path, plot], _training_inputs(recipe, settings, data, from_data))
    refuse_to_replace(out, force)
    best, table = tuning.tune(
        settings, _data_set(settings, data, from_data, runner), trials, runner
    )
    write_bytes(table_path, table.to_csv(index=False).encode())
    tuning.plot_trials(table, plot)
    write_bytes(out, recipe_text(best).encode())
    click.echo(f"Wrote {out}, and beside it its trials.")
