"""What a command checks before any work: that it can write its results, and would lose nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from .files import naming_failed_writes


def beside(out: Path, *suffixes: str) -> list[Path]:
    """The files whose names are that of `out` followed by each suffix."""
    return [Path(f"{out}{suffix}") for suffix in suffixes]


def claim(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Raise unless each output can be written and is none of the inputs, and make its folder.

    Inputs that are None, such as options that were not given, are passed over.
    """
    protected = {_identity(Path(path)): path for path in inputs if path}
    for path in outputs:
        if lost := protected.get(_identity(path)):
            raise ValueError(f"{path} would overwrite the input {lost}: choose another --out")
        with naming_failed_writes(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and not path.is_file():
                raise OSError("a folder or a device has that name")
            if not os.access(path.parent, os.W_OK):
                raise OSError("its folder is read-only")


def refuse_to_replace(path: Path, force: bool) -> None:
    """Raise if a result that took long to make exists at `path`, unless `force` is set."""
    if path.exists() and not force:
        raise ValueError(f"{path} exists: choose another --out, or pass --force to replace it")


def _identity(path: Path) -> object:
    """What all links to a file and all spellings of its path share, even before it exists."""
    real = Path(os.path.realpath(path))
    try:
        status = real.stat()
    except OSError:
        return real
    return status.st_dev, status.st_ino
