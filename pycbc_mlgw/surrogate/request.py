"""A caller's binary or batch once it is checked, and the shapes in which results go back."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from typing import Any

import numpy as np

from .harmonics import Mode, parse_modes
from .model_file import Model
from .parameters import NAMES, tabulate

# For one call, whatever its mix of length and batch: 2 GB of real polarizations.
MAX_SAMPLES = 2**27 + 1
MAX_BATCH = 2**22
# At most this many binaries are decoded at a time, so that their knots stay in the CPU's cache.
CHUNK = 64

_values = itemgetter(*NAMES)


class Request:
    """`binary` has every one of NAMES. With `apart`, modes are wanted and not polarizations.

    It is refused if, with `length` samples a binary, it would pass the limits.
    """

    __slots__ = ("binaries", "lightest", "model", "modes", "pairs", "shape", "weights")

    def __init__(
        self,
        model: Model,
        binary: dict[str, Any],
        apart: bool = False,
        length: int = 1,
        grid: str = "",
    ) -> None:
        selected = _select(model, binary.get("mode_array"))
        self.model, self.pairs = model, 2 * len(selected) if apart else 1
        self.require_room(length, "these {}", grid)
        most = min(MAX_BATCH, MAX_SAMPLES // (self.pairs * length or 1))
        table, self.shape = tabulate(_values(binary), most)
        self.modes = [model.modes[index] for index in selected] if apart else None
        self.binaries, self.weights, self.lightest = model.domain.convert(
            table, model.mode_table, selected, apart
        )

    def require_room(self, length: int, cause: str, *values: object) -> None:
        """`cause` is formatted with `values` only for the error, which saves time."""
        if (samples := self.pairs * length) > MAX_SAMPLES:
            raise ValueError(
                f"{cause.format(*values)} would take {samples:.3g} samples, above the limit of "
                "2^27 (each mode that is returned, with either sign of m, counts apart)"
            )

    def require_single(self) -> None:
        if self.shape:
            raise ValueError(f"the parameters have shape {self.shape}, but must be numbers here")

    def allocate(self, length: int, dtype: type) -> np.ndarray:
        """Room for the result: (pairs, 2, binaries, length)."""
        return np.empty((self.weights.shape[1], 2, len(self.binaries), length), dtype)

    def in_chunks(self, work: Callable[[int, np.ndarray, np.ndarray], None], threads: int) -> None:
        """Call `work` with each chunk's first row, binaries and weights."""
        if len(self.binaries) == 1:
            return work(0, self.binaries, self.weights)
        if not (isinstance(threads, int | np.integer) and threads > 0):
            raise ValueError(f"threads = {threads!r}, but it must be a positive integer")
        size = len(self.binaries)
        threads = min(threads, max(size, 1))

        def share(thread: int) -> None:
            # One stretch of rows each, so that no two threads touch the same fresh page.
            first, stop = thread * size // threads, (thread + 1) * size // threads
            for row in range(first, stop, CHUNK):
                rows = slice(row, min(row + CHUNK, stop))
                work(row, self.binaries[rows], self.weights[rows])

        # The pool lasts for this call only, so that no thread is left over when a sampler forks.
        with ThreadPoolExecutor(threads) as pool:
            others = pool.map(share, range(1, threads))
            share(0)
            list(others)

    def unpack(self, out: np.ndarray, shape: tuple[int, ...] | None = None) -> Any:
        """(h+, h×), or {(l, m): (real part, imaginary part)} with both signs of m."""
        if self.modes is None and shape is None:
            return out[0, 0, 0], out[0, 1, 0]
        out = out.reshape(len(out), 2, *self.shape, *(out.shape[-1:] if shape is None else shape))
        if self.modes is None:
            return out[0, 0], out[0, 1]
        signs = np.array([((-1.0) ** l, -((-1.0) ** l)) for l, _ in self.modes])
        mirrors = out * signs.reshape(-1, 2, *[1] * (out.ndim - 2))
        parts: dict[Mode, tuple[np.ndarray, np.ndarray]] = {}
        for (l, m), pair, mirror in zip(self.modes, out, mirrors, strict=True):
            parts[l, m], parts[l, -m] = tuple(pair), tuple(mirror)
        return parts


def _select(model: Model, mode_array: Any) -> np.ndarray:
    """Indices of the modes asked for. An empty list asks for all, as in PyCBC's ini files."""
    if mode_array is None:
        return model.mode_indices
    wanted = {(l, abs(m)) for l, m in parse_modes(mode_array)}
    if unknown := wanted.difference(model.modes):
        raise ValueError(
            f"mode_array has {min(unknown)}, but the model's modes are "
            f"{', '.join(map(str, model.modes))}"
        )
    return np.array([i for i, mode in enumerate(model.modes) if mode in wanted or not wanted])
