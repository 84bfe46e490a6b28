"""Data sets: a folder of small `shards`, and how it is filled.

A shard's name ends in a digest of all that decides its runs. So a folder can serve many recipes,
and none of them is ever handed the runs of another.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np

from ..code_version import code_version
from ..files import cache_folder, digest
from ..parallel import Runner
from ..sources import find_source
from ..surrogate.binary.modes import Mode
from .recipe import Recipe
from .runs import Run, make_run
from .sampling import sample_group
from .shards import Failure, is_whole, read_failures, read_points, read_runs, write_shard

RUNS_PER_SHARD = 32
# Generation stops once more than this share of the runs, and more than a few, have failed.
MOST_FAILURES, FEW = 0.02, 8


@dataclass(frozen=True)
class DataSet:
    """The runs in some shards that a recipe can use. They are read anew on every pass."""

    recipe: Recipe
    shards: list[Path]

    @classmethod
    def in_folder(cls, recipe: Recipe, folder: Path) -> DataSet:
        """All that `folder` holds, whichever recipe made it."""
        if not (shards := sorted(folder.glob("[!.]*.h5"))):
            raise ValueError(f"{folder} is not a data set: it holds no .h5 files")
        return cls(recipe, shards)

    def __iter__(self) -> Iterator[Run]:
        for path, usable in zip(self.shards, self._usable, strict=True):
            yield from compress(read_runs(path, self.recipe.approximant, self.recipe.modes), usable)

    def __len__(self) -> int:
        return sum(map(np.count_nonzero, self._usable))

    @cached_property
    def _usable(self) -> list[np.ndarray]:
        """For each shard, which runs lie in the domain and repeat no earlier one."""
        by_shard, domain = [read_points(path) for path in self.shards], self.recipe.domain
        points = np.concatenate(by_shard)
        usable = np.zeros(len(points), bool)
        usable[np.unique(points, axis=0, return_index=True)[1]] = True
        usable &= points[:, 0] <= domain.max_mass_ratio
        usable &= np.abs(points[:, 1:3]).max(axis=1) <= domain.max_spin
        return np.split(usable, np.cumsum([len(each) for each in by_shard[:-1]], dtype=int))


def default_folder(recipe: Recipe) -> Path:
    """The recipe's folder in the cache. It changes with the code that makes a run."""
    code = code_version(find_source(recipe.approximant).module, Run.__module__)
    return cache_folder() / "data" / recipe.approximant.replace(":", ".") / code


def plan_shards(recipe: Recipe, folder: Path) -> dict[Path, np.ndarray]:
    """Each shard's path and points. Groups take turns, so that a part is of use on its own."""
    source, shards = (recipe.approximant, find_source(recipe.approximant).version), []
    for name in recipe.runs:
        points = sample_group(recipe, name)
        for index, first in enumerate(range(0, len(points), RUNS_PER_SHARD)):
            some = points[first : first + RUNS_PER_SHARD]
            key = digest(source, recipe.modes, recipe.step, some.astype(np.float32))
            shards.append((first / len(points), folder / f"{name}-{index:05d}-{key}.h5", some))
    return {path: points for _, path, points in sorted(shards, key=lambda shard: shard[0])}


def generate(recipe: Recipe, folder: Path, runner: Runner) -> DataSet:
    """Make whichever of the recipe's shards `folder` lacks, or holds cut short or damaged."""
    find_source(recipe.approximant).require_installed()
    shards = plan_shards(recipe, folder)
    done = {path: read_failures(path) for path in shards if is_whole(path, recipe)}
    tried = sum(len(shards[path]) for path in done)
    failures = [failure for failed in done.values() for failure in failed]
    work = partial(_run_shard, recipe.approximant, recipe.modes, recipe.step)
    jobs = [(path, points) for path, points in shards.items() if path not in done]
    for (path, points), (runs, failed) in runner.map(work, jobs, "data set"):
        tried, failures = tried + len(points), failures + failed
        # Checked before the shard is kept, so that a passing fault is tried again next time.
        if failed and len(failures) > max(MOST_FAILURES * tried, min(FEW, len(points) - 1)):
            raise ValueError(
                f"{len(failures)} of {tried} runs of {recipe.approximant} failed. The last, at "
                f"(q, chi1, chi2, v_start) = {failed[-1]['point']}: {failed[-1]['reason']}"
            )
        write_shard(path, recipe, points, runs, failed)
    return DataSet(recipe, sorted(shards))


def _run_shard(
    approximant: str, modes: list[Mode], step: float, job: tuple[Path, np.ndarray]
) -> tuple[list[Run], list[Failure]]:
    source, runs, failures = find_source(approximant), [], []
    for point in job[1]:
        try:
            runs.append(make_run(source, modes, step, point))
        except Exception as error:  # a source may raise anything
            failures.append({"point": point.tolist(), "reason": f"{type(error).__name__}: {error}"})
    return runs, failures
