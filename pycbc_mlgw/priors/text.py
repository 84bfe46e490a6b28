"""The user's file: handing it to a host's reader, and pointing to one of its lines."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files import read_text


@contextmanager
def reading(host: str, path: Path) -> Iterator[str]:
    """The name of a copy of `path` with no byte-order mark. Errors in the block name `path`."""
    text = read_text(path)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / path.name
        copy.write_text(text, "utf-8")
        try:
            yield str(copy)
        except Exception as error:  # the hosts raise whatever their parsers do
            cause = describe(error).replace(str(copy), str(path))
            raise ValueError(f"{path} cannot be used with {host}: {cause}") from error


def describe(error: Exception) -> str:
    """An error's message, after its kind unless it is a plain complaint about a value."""
    message = str(error).rstrip(".")
    return message if isinstance(error, ValueError) else f"{type(error).__name__}: {message}"


def cite(text: str, *patterns: str) -> str:
    """The line that begins as the first of the `patterns` that any line does, or "the file".

    The patterns write - as _, and leave out the label that a sub-model's option may have.
    """
    for pattern in patterns:
        for number, line in enumerate(text.splitlines(), 1):
            if re.match(rf"\s*(\w+__)?(?:{pattern})", line.replace("-", "_"), re.IGNORECASE):
                return f"line {number} ({line.strip()})"
    return "the file"
