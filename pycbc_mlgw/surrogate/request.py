"""A caller's binary or batch once it is checked, and the shapes in which results go back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from typing import Any

import numpy as np

from .binary.modes import Mode
from .binary.parameters import NAMES, tabulate
from .model.trained import Model
from .waveform.projection import mode_weights, polarization_weights

Pair = tuple[np.ndarray, np.ndarray]

# For one call, whatever its mix of length and batch: 2 GB of real polarizations.
MAX_SAMPLES = 2**27 + 1
MAX_BATCH = 2**22
# At most this many binaries are decoded at a time, so that their knots stay in the CPU's cache.
CHUNK = 64

_values = itemgetter(*NAMES)


class Request[Result](ABC):
    """Checked binaries, and the weights that make a Result of their terms.

    `binary` has every one of NAMES. It is refused if, with `length` samples a binary on the `grid`
    of that name, it would pass the limits.
    """

    __slots__ = ("binaries", "least_seconds", "model", "modes", "pairs", "shape", "weights")

    def __init__(
        self, model: Model, binary: Mapping[str, Any], length: int = 1, grid: str = ""
    ) -> None:
        self.model, self.modes = model, model.select(binary.get("mode_array"))
        self.pairs = self._count_pairs()
        self.require_room(length, "these {}", grid)
        most = min(MAX_BATCH, MAX_SAMPLES // (self.pairs * length or 1))
        table, self.shape = tabulate(_values(binary), most)
        self.binaries, self.least_seconds = model.domain.convert(table)
        self.weights = self._weigh(self.binaries, self.modes.terms, self.modes.selected)

    @abstractmethod
    def _count_pairs(self) -> int:
        """How many pairs of series the result has."""

    @staticmethod
    @abstractmethod
    def _weigh(binaries: np.ndarray, terms: np.ndarray, selected: np.ndarray) -> np.ndarray:
        """One of the functions of `projection`."""

    @abstractmethod
    def result(self, out: np.ndarray, grid_shape: tuple[int, ...]) -> Result:
        """What the caller gets, once the array from `allocate` is filled."""

    def require_room(self, length: int, cause: str, *values: object) -> None:
        """Refuse too many samples. `cause` is formatted with `values` only then, to save time."""
        if (samples := self.pairs * length) > MAX_SAMPLES:
            raise ValueError(
                f"{cause.format(*values)} would take {samples:.3g} samples, above the limit of "
                "2^27 (each mode that is returned, with either sign of m, counts apart)"
            )

    def require_single(self) -> None:
        """Refuse a batch."""
        if self.shape:
            raise ValueError(f"the parameters have shape {self.shape}, but must be numbers here")

    def allocate(self, length: int, dtype: type) -> np.ndarray:
        """Room for the series that are worked out: (pairs, 2, binaries, length)."""
        return np.empty((self.weights.shape[1], 2, len(self.binaries), length), dtype)

    def decode(self, binaries: np.ndarray, lowest_omega: float) -> tuple[np.ndarray, np.ndarray]:
        """The knots of some of our `binaries`, back to MΩ = `lowest_omega`, and their landmarks."""
        return self.model.encoding.decode(binaries, lowest_omega, len(self.modes.harmonics))

    def in_chunks(self, work: Callable[[int, np.ndarray, np.ndarray], None], threads: int) -> None:
        """Call `work` with each chunk's first row, binaries and weights."""
        if len(self.binaries) == 1:
            return work(0, self.binaries, self.weights)
        if not (isinstance(threads, int | np.integer) and threads > 0):
            raise ValueError(f"threads = {threads!r}, but it must be a positive integer")
        size = len(self.binaries)
        threads = min(threads, max(size, 1))

        def share(thread: int) -> None:
            # Consecutive rows each, so that no two threads touch the same fresh page.
            first, stop = thread * size // threads, (thread + 1) * size // threads
            for row in range(first, stop, CHUNK):
                rows = slice(row, min(row + CHUNK, stop))
                work(row, self.binaries[rows], self.weights[rows])

        # The pool lasts for this call only, so that no thread is left over when a sampler forks.
        with ThreadPoolExecutor(threads) as pool:
            others = pool.map(share, range(1, threads))
            share(0)
            list(others)


class Polarizations(Request[Pair]):
    """A request for (h+, h×)."""

    __slots__ = ()
    _weigh = staticmethod(polarization_weights)

    def _count_pairs(self) -> int:
        return 1

    def result(self, out: np.ndarray, grid_shape: tuple[int, ...]) -> Pair:
        """(h+, h×), each with the batch's shape followed by the grid's."""
        if not self.shape and len(grid_shape) == 1:
            return out[0, 0, 0], out[0, 1, 0]
        out = out.reshape(2, *self.shape, *grid_shape)
        return out[0], out[1]


class Modes(Request[dict[Mode, Pair]]):
    """A request for each mode's real and imaginary part, or their transforms."""

    __slots__ = ()
    _weigh = staticmethod(mode_weights)

    def _count_pairs(self) -> int:
        return 2 * len(self.modes.selected)

    def result(self, out: np.ndarray, grid_shape: tuple[int, ...]) -> dict[Mode, Pair]:
        """{(l, m): (real part, imaginary part)}, with both signs of m."""
        out = out.reshape(len(out), 2, *self.shape, *grid_shape)
        terms = self.modes.terms[self.modes.selected].tolist()
        signs = np.array([(mirror, -mirror) for _, _, mirror in terms])
        mirrors = out * signs.reshape(-1, 2, *[1] * (out.ndim - 2))
        parts: dict[Mode, Pair] = {}
        for (l, m, _), pair, mirrored in zip(terms, out, mirrors, strict=True):
            parts[l, m], parts[l, -m] = tuple(pair), tuple(mirrored)
        return parts
