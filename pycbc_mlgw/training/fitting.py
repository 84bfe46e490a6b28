"""Solving many regressions at once, and keeping each so that training can resume."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from .. import __version__
from ..files import cache_arrays, cache_folder, digest, is_cached
from ..parallel import Runner

Arrays = dict[str, np.ndarray]


class Problem(Protocol):
    def solve(self) -> Arrays:
        """The solution, with the "losses" of `networks.Trained` if it has a network."""

    @property
    def has_network(self) -> bool: ...


@dataclass
class Solver:
    """Trains networks on `runner`. Keeps solutions in the cache, under their problems' digests."""

    runner: Runner
    losses: Arrays = field(default_factory=dict)

    def solve(self, problems: Mapping[str, Problem]) -> dict[str, Arrays]:
        paths = {
            name: cache_folder() / "networks" / __version__ / f"{name}-{digest(problem)}.npz"
            for name, problem in problems.items()
            if problem.has_network
        }
        jobs = [(path, problems[name]) for name, path in paths.items() if not is_cached(path)]
        for (path, _), solution in self.runner.map(_solve, jobs, "networks"):
            cache_arrays(path, **solution)
        solutions = {}
        for name, problem in problems.items():
            solutions[name] = dict(np.load(paths[name])) if name in paths else problem.solve()
            if "losses" in solutions[name]:
                self.losses[name] = solutions[name].pop("losses")
        return solutions


def _solve(job: tuple[Path, Problem]) -> Arrays:
    return job[1].solve()
