"""Where working data lives, and how it is written safely."""

import hashlib
import io
import os
import re
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np

# A comment in a table, and not a spreadsheet's error such as #REF! or #N/A.
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")
# A file has this prefix while it is written, which takes far less than that many seconds.
PARTIAL, ABANDONED_AFTER = ".partial-mlgw-", 3600


class DamagedFileError(ValueError):
    """A stored file that is cut short or corrupt, so that nothing is lost by making it again."""


def cache_folder() -> Path:
    """The home of data sets and reference waveforms: MLGW_CACHE, or the user's cache."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("MLGW_CACHE") or user_cache / "pycbc-mlgw")


def read_text(path: Path) -> str:
    """A file that a user typed or saved: UTF-8, with or without a byte-order mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not text in UTF-8: save it with that encoding") from None


def digest(*things: object) -> str:
    """A short name for a result that depends on these arrays, dataclasses and printable things."""
    state = hashlib.sha256()
    for thing in things:
        if isinstance(thing, np.ndarray):
            state.update(thing.tobytes())
        elif is_dataclass(thing):
            state.update(digest(*(getattr(thing, each.name) for each in fields(thing))).encode())
        else:
            state.update(repr(thing).encode())
    return state.hexdigest()[:16]


@contextmanager
def naming_failed_writes(name: object) -> Iterator[None]:
    """Add the file's name to the system's errors, which lack it when a disk is full."""
    try:
        yield
    except OSError as error:
        raise OSError(f"{name} cannot be written: {error.strerror or error}") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Write `path` whole, or else leave it as it was and raise an OSError that names it.

    Every file is built in memory and written here. HDF5 in particular must not write to the disk
    itself, since it crashes the interpreter when that fails.
    """
    scratch = path.with_name(PARTIAL + uuid.uuid4().hex)
    with naming_failed_writes(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path.parent)
        try:
            with scratch.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[io.BytesIO]:
    """A file in memory, which `write_bytes` saves as `path` once the block ends."""
    yield (content := io.BytesIO())
    write_bytes(path, content.getvalue())


@cache  # once a folder, since it may hold many thousands of files
def _remove_abandoned(folder: Path) -> None:
    """Delete what killed processes were writing. A newer file may belong to one that runs."""
    for path in folder.glob(f"{PARTIAL}*"):
        with suppress(OSError):  # it may be gone already, or another user's
            if time.time() - path.stat().st_mtime > ABANDONED_AFTER:
                path.unlink()


def cache_arrays(path: Path, **arrays: Any) -> None:
    """Keep a result as an .npz file."""
    with writing(path) as file:
        np.savez(file, **arrays)


def is_cached(path: Path) -> bool:
    """Whether `path` is a whole .npz file, with the right checksums. If not, make it again."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except OSError, EOFError, zipfile.BadZipFile:
        return False


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """An HDF5 file to read, whoever else has it open, and on disks that refuse locks."""
    # Given a name, HDF5 refuses a file that is marked as open for writing, or that this process
    # has open with other locking flags. Given a Python file, it neither locks nor checks.
    with path.open("rb") as stream, h5py.File(stream, "r") as file:
        yield file


@contextmanager
def open_stored(path: Path, kind: str, newest_version: int) -> Iterator[h5py.File]:
    """One of our HDF5 files. Whatever is wrong with it becomes an error that names it."""
    failure = f"{path} cannot be opened as a {kind}"
    if not path.is_file():
        raise ValueError(f"{failure}: there is no such file")
    try:
        with open_hdf5(path) as file:
            if str(file.attrs.get("format")) != kind:
                raise ValueError("it is another kind of HDF5 file")
            if (version := int(file.attrs["version"])) > newest_version:
                raise ValueError(
                    f"its format version {version} is newer than this release reads "
                    f"({newest_version}), so upgrade pycbc-mlgw"
                )
            yield file
    except PermissionError as error:
        raise ValueError(f"{failure}: {error.strerror}") from error
    except (OSError, RuntimeError, OverflowError) as error:
        cause = f"it is cut short, damaged or not HDF5 ({error})"
        raise DamagedFileError(f"{failure}: {cause}") from error
    except KeyError as error:
        raise DamagedFileError(f"{failure}: it lacks {error}") from error
    except (ValueError, TypeError, IndexError) as error:
        raise ValueError(f"{failure}: {error}") from error
