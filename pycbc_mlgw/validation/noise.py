"""Noise curves, as weights at any frequencies."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..files import COMMENT, read_text

# No detector's power spectrum gets this high where it is best, nor its amplitude this low.
BETWEEN_PSD_AND_ASD = 1e-32
# Named curves are tabulated on this grid, in Hz.
LOWEST, HIGHEST, STEP = 1.0, 8192.0, 1 / 16


@dataclass(frozen=True)
class Noise:
    """A one-sided power spectral density, which is flat if it has no table."""

    name: str = "flat"
    table: np.ndarray | None = None  #: (2, n): frequencies in Hz and the density in 1/Hz

    @classmethod
    def find(cls, name: str, is_amplitude: bool = False) -> Noise:
        """The curve "flat", one that PyCBC names, or a file with frequencies and densities."""
        import pycbc.psd

        if name == "flat":
            return cls()
        if name in pycbc.psd.get_psd_model_list():
            psd = pycbc.psd.from_string(name, int(HIGHEST / STEP) + 1, STEP, LOWEST)
            rows = np.unique(np.geomspace(LOWEST / STEP, len(psd) - 1, 8192).astype(int))
            return cls(name, np.array([rows * STEP, psd.numpy()[rows]]))
        if not Path(name).is_file():
            raise ValueError(f"PSD {name} is not 'flat', nor a name that PyCBC knows, nor a file")
        table = _read_curve(Path(name))
        if (table[1][table[1] > 0].min() > BETWEEN_PSD_AND_ASD) != is_amplitude:
            kind, option = ("power", "--psd") if is_amplitude else ("amplitude", "--asd")
            raise ValueError(
                f"{name} has the size of a {kind} spectral density: pass it as {option}"
            )
        return cls(Path(name).name, np.array([table[0], table[1] ** (2 if is_amplitude else 1)]))

    def whitening(self, frequencies: np.ndarray) -> np.ndarray:
        """1 / √PSD up to a factor, and zero where the curve has no value."""
        if self.table is None:
            return np.ones(len(frequencies))
        f_hz, density = self.table
        weights = np.sqrt(density[density > 0].min() / np.where(density > 0, density, np.inf))
        return np.interp(frequencies, f_hz, weights, left=0.0, right=0.0)


def _read_curve(path: Path) -> np.ndarray:
    rows: list[tuple[float, float]] = []
    may_be_header = True
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (words := re.findall(r'[^\s,;"]+', COMMENT.sub("", line))):
            continue
        try:
            frequency, density = map(float, words)
            rows.append((frequency, density))
        except ValueError:
            if not (may_be_header and words[0][0].isalpha()):
                raise ValueError(
                    f"{path}, line {number}: {line!r} is not a frequency and a density, "
                    "with decimal points"
                ) from None
        may_be_header = False
    table = np.reshape(sorted(rows), (-1, 2)).T
    table[1, np.isposinf(table[1])] = 0.0
    if np.count_nonzero(table[1] > 0) < 2 or not (np.isfinite(table) & (table >= 0)).all():
        raise ValueError(f"{path} needs two or more positive densities, and none negative or NaN")
    if table[0].max() < table[1].min():
        raise ValueError(f"{path} must have the frequency in its first column")
    return table
