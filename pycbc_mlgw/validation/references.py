"""The source's modes for each binary of a validation, kept in the cache folder."""

import tomllib
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from ..code_version import code_version
from ..files import cache_arrays, cache_folder, digest, is_cached
from ..parallel import Runner
from ..sources import find_source
from ..sources.interface import Modes
from ..sources.reference import source_modes
from ..surrogate.model.trained import Model
from .signals import Binary, Point, point

#: The first sample's time and the step, both in M, and the modes.
Stored = tuple[float, float, Modes]


@dataclass(frozen=True)
class References:
    """The runs of one model's source."""

    model: Model

    @cached_property
    def step(self) -> float:
        """The source's time step, in M."""
        return tomllib.loads(self.model.provenance["recipe"])["step"]

    def fill(self, binaries: list[Binary], runner: Runner) -> None:
        """Run the source for the binaries that the cache lacks, or holds damaged."""
        model = self.model
        points = dict.fromkeys(map(point, binaries))
        missing = [at for at in points if not is_cached(self._path(at))]
        work = partial(source_modes, model.approximant, model.modes, self.step)
        for at, (start, modes) in runner.map(work, missing, model.approximant):
            cache_arrays(self._path(at), start=start, step=self.step, modes=list(modes.values()))

    def read(self, binary: Binary) -> Stored:
        """A `binary`'s run, once `fill` has made it."""
        with np.load(self._path(point(binary))) as file:
            modes = dict(zip(self.model.modes, file["modes"], strict=True))
            return float(file["start"]), float(file["step"]), modes

    @cached_property
    def _folder(self) -> Path:
        source = find_source(self.model.approximant)
        made_by = source.name, source.version, code_version(source.module, source_modes.__module__)
        return cache_folder() / "references" / digest(made_by, self.model.modes, self.step)

    def _path(self, at: Point) -> Path:
        return self._folder / f"{digest(at)}.npz"
