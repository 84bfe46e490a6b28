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
from ..sources.reference import Point, Reference, run_source, stride
from ..surrogate.model.trained import Model
from .signals import Binary, point


@dataclass(frozen=True)
class References:
    """The runs of one model's source."""

    model: Model

    @property
    def step(self) -> float:
        """That between a reference's samples, in M."""
        return self._source_step * stride(self._source_step)

    @cached_property
    def _source_step(self) -> float:
        return tomllib.loads(self.model.provenance["recipe"])["step"]

    def fill(self, binaries: list[Binary], runner: Runner) -> None:
        """Run the source for the binaries that the cache lacks, or holds damaged."""
        model = self.model
        find_source(model.approximant).require_installed()
        points = dict.fromkeys(map(point, binaries))
        missing = [at for at in points if not is_cached(self._path(at))]
        work = partial(run_source, model.approximant, model.modes, self._source_step)
        for at, (times, modes) in runner.map(work, missing, model.approximant):
            cache_arrays(self._path(at), times=times, modes=list(modes.values()))

    def read(self, binary: Binary) -> Reference:
        """A `binary`'s run, once `fill` has made it."""
        with np.load(self._path(point(binary))) as file:
            return Reference(file["times"], dict(zip(self.model.modes, file["modes"], strict=True)))

    @cached_property
    def _folder(self) -> Path:
        source = find_source(self.model.approximant)
        made_by = source.name, source.version, code_version(source.module, run_source.__module__)
        return cache_folder() / "references" / digest(made_by, self.model.modes, self._source_step)

    def _path(self, at: Point) -> Path:
        return self._folder / f"{digest(at)}.npz"
