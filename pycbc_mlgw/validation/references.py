"""The source's modes for each binary of a validation, kept in the cache folder."""

import tomllib
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from ..files import cache_arrays, cache_folder, digest, is_cached
from ..parallel import Runner
from ..surrogate.model_file import Model
from ..training.sources import Mode, Modes, find_source
from .signals import Binary, Point, point

#: The first sample's time and the step, both in M, and the modes.
Stored = tuple[float, float, Modes]


@dataclass(frozen=True)
class References:
    model: Model

    @cached_property
    def step(self) -> float:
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
        with np.load(self._path(point(binary))) as file:
            modes = dict(zip(self.model.modes, file["modes"], strict=True))
            return float(file["start"]), float(file["step"]), modes

    @cached_property
    def _source(self) -> tuple[object, ...]:
        name = self.model.approximant
        return name, find_source(name).version, self.model.modes, self.step

    def _path(self, at: Point) -> Path:
        return cache_folder() / "references" / f"{digest(self._source, at)}.npz"


def source_modes(
    approximant: str, modes: tuple[Mode, ...], step: float, at: Point
) -> tuple[float, Modes]:
    """The first sample's time in M, and the modes."""
    source = find_source(approximant)
    try:
        times, series = source.modes(*at, step)
        # Where the 22 mode never reaches f_lower, the end of its ringdown can trip LAL's cut.
        if at[-1] > source.highest_start and np.count_nonzero(series[2, 2]) < 10:
            times, series = source.modes(*at[:-1], source.highest_start, step)
    except RuntimeError as error:
        raise ValueError(f"{approximant} fails at (q, chi1, chi2, MΩ) = {at}: {error}") from error
    return float(times[0]), {mode: series[mode].astype(np.complex64) for mode in modes}
