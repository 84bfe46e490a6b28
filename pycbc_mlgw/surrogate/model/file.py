"""A model on disk: one HDF5 file of plain arrays and text. Opening it runs no code."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...files import open_stored, writing
from ..binary.domain import Domain
from . import format1
from .coorbital import Coorbital
from .geometry import Geometry
from .paper import AmplitudePhase
from .trained import Model

FORMAT, VERSION = "pycbc-mlgw model", 2
ENCODINGS: dict[str, Any] = {"coorbital": Coorbital, "paper": AmplitudePhase}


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
    file.attrs.update(format=FORMAT, version=VERSION, approximant=model.approximant, encoding=name)
    file.attrs.update(modes=model.modes, default_modes=model.default_modes, **asdict(model.domain))
    file.create_group("geometry").attrs.update(asdict(model.encoding.geometry))
    file.create_group("provenance").attrs.update(model.provenance)
    for key, array in model.encoding.to_arrays().items():
        file.create_dataset(f"arrays/{key}", data=array, fletcher32=True)


def _model_in(file: h5py.File) -> Model:
    header = _attributes(file)
    header |= {name: _attributes(file[name]) for name in file if name != "arrays"}
    arrays = {key: np.array(array) for key, array in file["arrays"].items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("it holds values that are not finite")
    if header["version"] == 1:
        header, arrays = format1.to_format_2(header, arrays)
    domain = Domain(float(header["max_mass_ratio"]), float(header["max_spin"]))
    encoding = ENCODINGS[header["encoding"]].from_arrays(
        arrays, Geometry(**header["geometry"]), domain
    )
    modes = header["modes"], header["default_modes"]
    return Model(str(header["approximant"]), *modes, domain, encoding, header["provenance"])


def _attributes(group: h5py.Group) -> dict[str, Any]:
    return {name: _plain(np.asarray(value).tolist()) for name, value in group.attrs.items()}


def _plain(value: Any) -> Any:
    return tuple(map(_plain, value)) if isinstance(value, list) else value
