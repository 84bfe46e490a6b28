"""A user's table of binaries, as people and spreadsheets save it."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..files import COMMENT, read_text
from .binaries import BAND, ORIENTATION, REQUIRED, SKY, _angles, _uniform


def read_table(path: Path, seed: int = 0) -> pd.DataFrame:
    """A table with a header, split by commas, semicolons or white space.

    Angles that it lacks are drawn at random. Columns that we do not know are kept as text.
    """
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
    known = (*REQUIRED, *ORIENTATION, *SKY, BAND)
    names = [name.lower() if name.lower() in known else name for name in names]
    table = cells.iloc[1:].set_axis(names, axis=1).reset_index(drop=True)
    table = table.loc[:, [bool(name) for name in names]]
    if repeated := list(table.columns[table.columns.duplicated()]):
        raise ValueError(f"{path} has more than one column {repeated[0]}")
    if missing := [name for name in REQUIRED if name not in table]:
        raise ValueError(f"{path} has no column {missing[0]}. It needs {', '.join(REQUIRED)}")
    for name in table.columns.intersection(known):
        numbers = pd.to_numeric(table[name].str.strip(), errors="coerce")
        if len(bad := table.index[~np.isfinite(numbers)]):
            cell = table[name][bad[0]]
            raise ValueError(f"{path}, binary {bad[0] + 1}: {name} = {cell!r} is not a number")
        table[name] = table[name].map(float)
    angles = _angles(_uniform("table", seed, len(table), 5))
    return table.assign(**{name: angle for name, angle in angles.items() if name not in table})


def _is_comment(line: str) -> bool:
    """A line that begins like #12 may be a name or a row switched off: it is read, and checked."""
    return bool(COMMENT.match(line.lstrip())) and not re.match(r"#\d+[,;\s]", line)
