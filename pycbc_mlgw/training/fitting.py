"""Solving many regressions at once, and keeping each so that training can resume."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from ..code_version import code_version
from ..files import cache_arrays, cache_folder, digest, is_cached
from ..parallel import Runner

Arrays = dict[str, np.ndarray]


class Problem(Protocol):
    """A regression to fit. It holds its data."""

    def solve(self) -> Arrays:
        """The solution, with the "losses" of `networks.Trained` if it has a network."""

    @property
    def has_network(self) -> bool:
        """Whether it is slow enough to be worth a worker and a place in the cache."""


@dataclass
class Solver:
    """Trains networks on `runner`. Keeps each solution in the cache, by its `solution_key`."""

    runner: Runner
    losses: Arrays = field(default_factory=dict)

    def solve(self, problems: Mapping[str, Problem]) -> dict[str, Arrays]:
        """The solution of each of the `problems`, by name."""
        paths = {
            name: cache_folder() / "networks" / f"{name}-{solution_key(problem)}.npz"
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


def solution_key(problem: Problem) -> str:
    """A name that changes with the `problem`, and with the code and libraries that solve it."""
    return digest(problem, code_version(type(problem).__module__, libraries=("keras", "scipy")))


def _solve(job: tuple[Path, Problem]) -> Arrays:
    return job[1].solve()
