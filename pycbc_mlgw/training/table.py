"""Working on many runs a block at a time, so that memory does not follow their number."""

import io
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from ..files import cache_folder, naming_failed_writes

#: Arrays by name, each with a row a run.
Block = dict[str, np.ndarray]
BLOCK_RUNS = 1024
SAMPLE_RUNS = 2048


class Table:
    """Some numbers of each run, kept in a file with no name, which no crash can leave behind."""

    def __init__(self, rows: Iterable[dict[str, object]], wanted: str) -> None:
        """`wanted` says which runs have a row, for the error if none does."""
        name = f"a scratch file in {cache_folder()}"
        with naming_failed_writes(name):
            cache_folder().mkdir(parents=True, exist_ok=True)
            # In the cache, since the usual temporary folder may itself be memory.
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
        # Closing the buffer instead would try a failed write once more.
        weakref.finalize(self, self._file.raw.close)
        self._offsets, self.size, rows = [], 0, iter(rows)
        while some := list(islice(rows, BLOCK_RUNS)):
            self._offsets.append(self._file.tell())
            self._names, content = list(some[0]), io.BytesIO()  # numpy hides why a write fails
            for key in self._names:
                np.save(content, np.array([row[key] for row in some]), allow_pickle=False)
            with naming_failed_writes(name):
                self._file.write(content.getbuffer())
                self._file.flush()
            self.size += len(some)
        if not self.size:
            raise ValueError(f"the data set has no run in the recipe's domain that {wanted}")

    def __iter__(self) -> Iterator[Block]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield {key: np.load(self._file) for key in self._names}

    def column(self, name: str) -> np.ndarray:
        """The values of that name, for all runs."""
        return np.concatenate([block[name] for block in self])

    @cached_property
    def sample(self) -> Block:
        """About SAMPLE_RUNS rows, for typical values. At random: a stride biases Sobol points."""
        rng, parts = np.random.default_rng(0), []
        for block in self:
            chosen = rng.random(len(block["theta"])) < SAMPLE_RUNS / self.size
            parts.append({name: values[chosen] for name, values in block.items()})
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
