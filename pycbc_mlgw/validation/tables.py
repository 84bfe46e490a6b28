"""A user's table of binaries, as people and spreadsheets save it."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..files import COMMENT, read_text
from .binaries import BAND, ORIENTATION, REQUIRED, SKY, random_angles, unit_draws

KNOWN = (*REQUIRED, *ORIENTATION, *SKY, BAND)
# The label of a row that a spreadsheet or pandas adds, such as "Total (3 events):".
SUMMARY = re.compile(
    r"((grand |sub[- ]?)?totals?|sums?|means?|averages?|avg|median|min(imum)?|max(imum)?|count"
    r"|std|st\.? ?dev|standard deviation|variance)\.?( *\(.*\))? *:?",
    re.IGNORECASE,
)


def read_table(path: Path, seed: int = 0) -> pd.DataFrame:
    """A table with a header, split by commas, semicolons or white space.

    Angles that it lacks are drawn at random. Columns that we do not know are kept as written.
    """
    table = _read_cells(path)
    _refuse_labelled_summary(path, table)
    table = table.loc[:, table.columns != ""]
    _check_columns(path, table.columns)
    for name in table.columns.intersection(KNOWN):
        numbers = pd.to_numeric(table[name].str.strip(), errors="coerce")
        if len(bad := table.index[~np.isfinite(numbers)]):
            cell = table[name][bad[0]]
            raise ValueError(f"{path}, binary {bad[0] + 1}: {name} = {cell!r} is not a number")
        table[name] = table[name].map(float)
    _refuse_sums(path, table[list(REQUIRED)].to_numpy())
    angles = random_angles(unit_draws("table", seed, len(table), 5))
    return table.assign(**{name: angle for name, angle in angles.items() if name not in table})


def _read_cells(path: Path) -> pd.DataFrame:
    """Every cell as text, under the header's names. Those that we know are put in lower case."""
    lines = [line for line in read_text(path).splitlines() if line.strip(" \t,;")]
    if lines and REQUIRED[0] in lines[0]:
        lines[0] = lines[0].lstrip("# ")  # as numpy.savetxt writes a header
    lines = [line for line in lines if not _is_comment(line)]
    if len(lines) < 2:
        raise ValueError(f"{path} needs a header and at least one binary")
    separator = next((mark for mark in ",;\t" if mark in lines[0]), r"\s+")
    try:
        cells = pd.read_csv(
            io.StringIO("\n".join(lines)),
            sep=separator, header=None, dtype=str, keep_default_na=False, skipinitialspace=True,
        )  # fmt: skip
    except ValueError as error:
        raise ValueError(f"{path} is not a table: {error}") from error
    names = [name.strip() for name in cells.iloc[0]]
    names = [name.lower() if name.lower() in KNOWN else name for name in names]
    return cells.iloc[1:].set_axis(names, axis=1).reset_index(drop=True)


def _check_columns(path: Path, names: pd.Index) -> None:
    if repeated := list(names[names.duplicated()]):
        raise ValueError(f"{path} has more than one column {repeated[0]}")
    if missing := [name for name in REQUIRED if name not in names]:
        raise ValueError(f"{path} has no column {missing[0]}. It needs {', '.join(REQUIRED)}")
    for name in names:
        # Such a column as "Inclination (deg)" would be passed over, and the angle drawn at random.
        meant = re.sub(r"[ -]", "_", re.split(r"[(\[]", name)[0].strip().lower())
        if meant in KNOWN and meant not in names:
            raise ValueError(
                f"{path} has a column {name!r}: name it {meant}, with angles in radians and "
                "frequencies in Hz"
            )


def _refuse_labelled_summary(path: Path, cells: pd.DataFrame) -> None:
    """Refused and not skipped, since a posterior's "median" may well be meant as a binary."""
    labelled = cells.map(lambda cell: bool(SUMMARY.fullmatch(cell.strip()))).to_numpy()
    # A summary has rows above it. A column that begins with such a word names its binaries so.
    for row, column in np.argwhere(labelled & ~labelled[0]):
        raise ValueError(
            f"{path}, binary {row + 1}: the row {cells.iat[row, column].strip()!r} looks like a "
            "summary of the table. Delete it, or rename it if it is a binary"
        )


def _refuse_sums(path: Path, numbers: np.ndarray) -> None:
    """A row of totals shows in its numbers too, whatever its label and if it has none."""
    if len(numbers) > 2 and np.allclose(numbers[-1], numbers[:-1].sum(axis=0), 1e-3, 0.01):
        raise ValueError(
            f"{path}, binary {len(numbers)}: this row is the total of those above it. Delete it"
        )


def _is_comment(line: str) -> bool:
    """A line that begins like #12 may be a name or a row switched off: it is read, and checked."""
    return bool(COMMENT.match(line.lstrip())) and not re.match(r"#\d+[,;\s]", line)
