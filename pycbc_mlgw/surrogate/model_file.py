"""A model on disk: one HDF5 file of plain arrays and text. Opening it runs no code."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py
import numpy as np

from ..files import open_stored, writing
from .coorbital import Coorbital
from .harmonics import MAX_L, Mode
from .paper import AmplitudePhase
from .parameters import Domain

FORMAT, VERSION = "pycbc-mlgw model", 1
SHIPPED = Path(__file__).parents[1] / "models" / "SEOBNRv4HM.h5"
ENCODINGS = {"coorbital": Coorbital, "paper": AmplitudePhase}


@dataclass(frozen=True)
class Model:
    """All that training produces."""

    approximant: str  #: the source that it imitates
    modes: tuple[Mode, ...]  #: (l, m) with m > 0, in order of m
    domain: Domain
    encoding: Coorbital | AmplitudePhase
    provenance: dict[str, str]  #: the recipe, and the versions of the software used

    def __post_init__(self) -> None:
        harmonics = list(self.harmonics)
        if (
            not all(2 <= l <= MAX_L and 0 < m <= l for l, m in self.modes)
            or harmonics != sorted(harmonics)
            or harmonics != self.encoding.harmonics.tolist()
        ):
            raise ValueError(f"its modes {self.modes} do not fit its arrays")
        if not (1 < self.domain.max_mass_ratio < np.inf and 0 < self.domain.max_spin <= 1):
            raise ValueError(f"its domain makes no sense: {self.domain}")
        if "recipe" not in self.provenance:
            raise ValueError("it lacks its recipe")

    @cached_property
    def harmonics(self) -> tuple[int, ...]:
        return tuple(m for _, m in self.modes)

    @cached_property
    def mode_table(self) -> np.ndarray:
        return np.array(self.modes, dtype=np.int64)

    @cached_property
    def mode_indices(self) -> np.ndarray:
        return np.arange(len(self.modes))


def write_model(model: Model, path: Path) -> None:
    """Write the file whole, or raise an OSError that names it."""
    with writing(path) as content, h5py.File(content, "w", libver=("v110", "v110")) as file:
        _store(model, file)


def read_model(path: Path) -> Model:
    """The model in a file, or a ValueError that names the file and what is wrong with it."""
    with open_stored(path, FORMAT, VERSION) as file:
        return _model_in(file)


def as_stored(model: Model) -> Model:
    """The model as its file would give it back, with nothing written to disk."""
    with h5py.File(io.BytesIO(), "w") as file:
        _store(model, file)
        try:
            return _model_in(file)
        except ValueError as error:
            raise ValueError(f"the model cannot be stored: {error}") from error


def _store(model: Model, file: h5py.File) -> None:
    name = next(name for name, kind in ENCODINGS.items() if isinstance(model.encoding, kind))
    file.attrs.update(format=FORMAT, version=VERSION, approximant=model.approximant)
    file.attrs.update(encoding=name, modes=model.modes)
    file.attrs.update(max_mass_ratio=model.domain.max_mass_ratio, max_spin=model.domain.max_spin)
    file.create_group("provenance").attrs.update(model.provenance)
    for key, array in model.encoding.to_arrays().items():
        file.create_dataset(f"arrays/{key}", data=array, fletcher32=True)


def _model_in(file: h5py.File) -> Model:
    arrays = {key: np.array(array) for key, array in file["arrays"].items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("it holds values that are not finite")
    return Model(
        str(file.attrs["approximant"]),
        tuple((int(l), int(m)) for l, m in file.attrs["modes"]),
        Domain(float(file.attrs["max_mass_ratio"]), float(file.attrs["max_spin"])),
        ENCODINGS[file.attrs["encoding"]].from_arrays(arrays),  # type: ignore[attr-defined]
        dict(file["provenance"].attrs),
    )
