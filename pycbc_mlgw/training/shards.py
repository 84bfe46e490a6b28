"""A shard of a data set: one HDF5 file with a few runs, written whole or not at all."""

import json
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np

from ..files import DamagedFileError, open_stored, writing
from ..sources import find_source
from ..surrogate.binary.modes import Mode
from .recipe import Recipe
from .runs import Run

FORMAT, VERSION = "pycbc-mlgw data set", 1
SCALARS = ("q", "chi1", "chi2", "v_start", "anchor", "end")
SERIES = ("times", "phase", "amplitudes")

#: The point and the reason of a run that failed.
Failure = dict[str, object]


def write_shard(
    path: Path, recipe: Recipe, points: np.ndarray, runs: list[Run], failures: list[Failure]
) -> None:
    """Store the `runs` and `failures` at these `points`. Every run may have failed."""
    empty = np.empty(0), np.empty(0), np.empty((0, len(recipe.modes)), np.complex64)
    scalars = [[getattr(run, name) for name in SCALARS] for run in runs]
    with writing(path) as content, h5py.File(content, "w") as file:
        file.attrs.update(format=FORMAT, version=VERSION, approximant=recipe.approximant)
        file.attrs.update(modes=recipe.modes, step=recipe.step, failures=json.dumps(failures))
        file.attrs.update(source_version=find_source(recipe.approximant).version)
        file["points"] = points
        file["scalars"] = np.reshape(scalars, (-1, len(SCALARS)))
        file["lengths"] = np.array([len(run.times) for run in runs], np.int64)
        for name, nothing in zip(SERIES, empty, strict=True):
            series = np.concatenate([nothing, *(getattr(run, name) for run in runs)])
            chunks = series.shape if runs else True
            file.create_dataset(name, data=series, chunks=chunks, fletcher32=True)
        if any(orbit_lengths := [len(run.orbit) for run in runs]):
            file["orbit_lengths"], orbits = orbit_lengths, np.vstack([run.orbit for run in runs])
            file.create_dataset("orbits", data=orbits, chunks=orbits.shape, fletcher32=True)


def is_whole(path: Path, recipe: Recipe) -> bool:
    """Whether one of the recipe's shards exists, and is neither cut short nor damaged."""
    if not path.exists():
        return False
    try:
        read_runs(path, recipe.approximant, recipe.modes)
    except DamagedFileError:
        return False
    return True


def read_failures(path: Path) -> list[Failure]:
    """The runs of a shard that failed."""
    with open_stored(path, FORMAT, VERSION) as file:
        return json.loads(file.attrs["failures"])


def read_points(path: Path) -> np.ndarray:
    """(q, chi1, chi2, v_start) of each run that did not fail."""
    with open_stored(path, FORMAT, VERSION) as file:
        return file["scalars"][()].reshape(-1, len(SCALARS))[:, :4]


def read_runs(path: Path, approximant: str, modes: list[Mode]) -> list[Run]:
    """A shard's runs, with the amplitudes of `modes` in that order."""
    with open_stored(path, FORMAT, VERSION) as file:
        stored = [(l, m) for l, m in file.attrs["modes"].tolist()]
        if file.attrs["approximant"] != approximant or not set(modes) <= set(stored):
            raise ValueError(
                f"it holds the modes {stored} of {file.attrs['approximant']}, "
                f"but the recipe needs {modes} of {approximant}"
            )
        scalars, lengths = file["scalars"][()], file["lengths"][()]
        times, phase, amplitudes = (file[name][()] for name in SERIES)
        total = int(lengths.sum())
        expected = (len(lengths), len(SCALARS)), (total,), (total,), (total, len(stored))
        if (scalars.shape, times.shape, phase.shape, amplitudes.shape) != expected:
            raise ValueError("the shapes of its arrays do not fit together")
        amplitudes = amplitudes[:, [stored.index(mode) for mode in modes]]
        orbits = [np.empty((0, 3))] * len(lengths)
        if "orbits" in file:  # only some sources have them
            orbits = np.split(file["orbits"][()], np.cumsum(file["orbit_lengths"])[:-1])
    parts = (slice(*ends) for ends in pairwise([0, *np.cumsum(lengths)]))
    return [
        Run(
            **dict(zip(SCALARS, row, strict=True)),
            times=times[part],
            phase=phase[part],
            amplitudes=amplitudes[part],
            orbit=orbit,
        )
        for row, part, orbit in zip(scalars.tolist(), parts, orbits, strict=True)
    ]
