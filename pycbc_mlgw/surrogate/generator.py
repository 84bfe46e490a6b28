"""`Surrogate`: a trained model, as Python programs use it."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..approximants import APPROXIMANTS, DEFAULT
from . import sampling
from .binary.domain import DomainError
from .binary.modes import Mode
from .binary.parameters import DEFAULTS, LARGEST, NAMES, Binary, as_number, tabulate
from .knots import Landmarks, at_frequency, knots_in
from .model.file import read_model
from .model.trained import Model
from .request import MAX_BATCH, Modes, Pair, Polarizations

__all__ = ["DomainError", "Surrogate"]

_THREADS = "threads : a count\n    So many threads share a batch.\n"


def _takes_binary[Function: Callable[..., Any]](method: Function) -> Function:
    """Show `help` and editors the keywords behind `**binary`, at no cost to a call."""
    signature, keyword = inspect.signature(method), inspect.Parameter.KEYWORD_ONLY
    own = [each.replace(annotation=each.empty) for each in signature.parameters.values()][:-1]
    binary = [
        inspect.Parameter(name, keyword)
        if name in Binary.__required_keys__
        else inspect.Parameter(name, keyword, default=DEFAULTS[name])
        for name in Binary.__annotations__
    ]
    method.__signature__ = signature.replace(parameters=own + binary)  # type: ignore[attr-defined]
    described = inspect.cleandoc(Binary.__doc__ or "").partition("\n\n")[2]
    method.__doc__ = inspect.cleandoc(method.__doc__ or "")
    method.__doc__ += f"\n{_THREADS * ('threads' in signature.parameters)}{described}"
    return method


class Surrogate:
    """A trained model. Get one from `Surrogate.load`.

    Its methods take the binary as keywords, with PyCBC's names and units. Those that take `times`
    or `frequencies` also take arrays of parameters, which broadcast to a batch. A result's shape
    is then the batch's, followed by the grid's.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @staticmethod
    def load(path: str | bytes | os.PathLike | None = None) -> Surrogate:
        """A shipped model by its approximant's name, or a file that `mlgw train` wrote.

        With no `path`, it is mlgw-SEOBNRv4HM.
        """
        try:
            name = DEFAULT if path is None else os.fsdecode(path)
        except TypeError:
            raise ValueError(f"mlgw_model = {path!r} is not a path") from None
        if shipped := APPROXIMANTS.get(name):
            return _load(shipped.file, None)
        try:
            status = os.stat(name)  # noqa: PTH116 - pathlib is too slow for every waveform
        except OSError, ValueError:
            raise ValueError(
                f"{name} is no model: there is no such file, and the shipped models are "
                f"{', '.join(APPROXIMANTS)}"
            ) from None
        return _load(name, (status.st_ino, status.st_size, status.st_mtime_ns))

    @_takes_binary
    def time_series(
        self, delta_t: float, **binary: Unpack[Binary]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(times in seconds, h+, h×) of one binary from `f_lower` to the end, band-limited.

        Parameters
        ----------
        delta_t : seconds
            The step between samples.
        """
        epoch, pair = sampling.time_series(Polarizations, self.model, _complete(binary), delta_t)
        times = np.arange(len(pair[0]), dtype=float)
        times *= float(delta_t)
        times += epoch
        return times, *pair

    @_takes_binary
    def td_polarizations(
        self, times: ArrayLike, *, threads: int = 1, **binary: Unpack[Binary]
    ) -> Pair:
        """(h+, h×) of the endless signal, with no filter.

        Parameters
        ----------
        times : seconds
            Any times from the merger, in any order.
        """
        return sampling.at_times(Polarizations, self.model, _complete(binary), times, threads)

    @_takes_binary
    def td_modes(
        self, times: ArrayLike, *, threads: int = 1, **binary: Unpack[Binary]
    ) -> dict[Mode, np.ndarray]:
        """The complex h_lm of the endless signal, by (l, m) with both signs of m.

        Parameters
        ----------
        times : seconds
            Any times from the merger, in any order.
        """
        return _joined(sampling.at_times(Modes, self.model, _complete(binary), times, threads))

    @_takes_binary
    def fd_polarizations(
        self, frequencies: ArrayLike, *, threads: int = 1, **binary: Unpack[Binary]
    ) -> Pair:
        """The Fourier transforms of (h+, h×), in 1/Hz. They are zero below `f_lower`.

        Parameters
        ----------
        frequencies : Hz
            Any frequencies that are not negative, in any order.
        """
        return sampling.at_frequencies(
            Polarizations, self.model, _complete(binary), frequencies, math.inf, threads
        )

    @_takes_binary
    def fd_modes(
        self, frequencies: ArrayLike, *, threads: int = 1, **binary: Unpack[Binary]
    ) -> dict[Mode, np.ndarray]:
        """The Fourier transforms of h_lm by (l, m), in 1/Hz. Those with m < 0 are the large ones.

        Parameters
        ----------
        frequencies : Hz
            Any frequencies that are not negative, in any order.
        """
        parts = sampling.at_frequencies(
            Modes, self.model, _complete(binary), frequencies, math.inf, threads
        )
        return _joined(parts)

    @_takes_binary
    def duration(self, **binary: Unpack[Binary]) -> float:
        """Seconds from when the first mode asked for passes `f_lower` until the ringdown ends.

        Parameters
        ----------
        """
        as_number("f_lower", binary.get("f_lower"))
        request = self._at_any_phase(binary)
        highest_m = request.modes.harmonics[request.modes.selected[-1]]
        omega = 2 * request.binaries[0]["omega_lower"] / highest_m
        knots = knots_in(request.decode(request.binaries, omega)[0][0])
        return float(knots.time[-1] - at_frequency(knots, omega)[0]) * request.least_seconds

    @_takes_binary
    def ringdown_frequency(self, **binary: Unpack[Binary]) -> float:
        """The frequency in Hz at which the model's highest mode rings down.

        Parameters
        ----------
        """
        request = self._at_any_phase({**binary, "f_lower": LARGEST, "f_ref": 0.0})
        marks = Landmarks._make(request.decode(request.binaries, math.inf)[1].item())
        return marks.ringdown / (2 * math.pi * request.least_seconds)

    @_takes_binary
    def contains(self, **binary: Unpack[Binary]) -> np.ndarray:
        """For each binary of a batch, whether the model can give it.

        With neither `f_lower` nor `f_ref`, it is judged without them.

        Parameters
        ----------
        """
        complete, model = _complete(binary), self.model
        table, shape = tabulate(tuple(complete[name] for name in NAMES), MAX_BATCH)
        if judged_by_bodies := binary.keys().isdisjoint({"f_lower", "f_ref"}):
            table[:, NAMES.index("f_ref")] = LARGEST
        inside = model.domain.contains(table)
        if not judged_by_bodies:
            inside[inside] = model.encoding.reaches(model.domain.convert(table[inside])[0])
        return inside.reshape(shape)

    def _at_any_phase(self, binary: Mapping[str, Any]) -> Polarizations:
        """One binary, with a reference that no orbit can end before."""
        request = Polarizations(self.model, _complete(binary))
        request.require_single()
        request.binaries["omega_ref"] = self.model.encoding.geometry.join_omega
        return request


@lru_cache(maxsize=16)
def _load(path: str | Path, fingerprint: tuple[int, int, int] | None) -> Surrogate:
    """The `fingerprint` is part of the cache's key, so that a file that changes is read again."""
    return Surrogate(read_model(Path(path)))


def _complete(binary: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := binary.keys() - DEFAULTS.keys():
        raise ValueError(
            f"{min(unknown)} is not a parameter of the model, which takes "
            f"{', '.join(NAMES)} and mode_array"
        )
    return {**DEFAULTS, **binary}


def _joined(parts: dict[Mode, Pair]) -> dict[Mode, np.ndarray]:
    modes = {mode: 1j * imag for mode, (_, imag) in parts.items()}
    for mode, (real, _) in parts.items():
        modes[mode] += real
    return modes
