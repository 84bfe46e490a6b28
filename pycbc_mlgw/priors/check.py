"""Which kind of file this is, and so whose reader checks it."""

import re
from importlib.util import find_spec
from pathlib import Path

from ..files import read_text

PYCBC_SECTION = re.compile(r"^\s*\[(model|variable_params|static_params|prior-.*)\]", re.MULTILINE)
PIPE_SETTING = re.compile(
    r"^\s*(label|outdir|detectors|prior.(file|dict)|waveform.approximant"
    r"|frequency.domain.source.model)\s*[=:]",
    re.MULTILINE,
)


def check_file(path: Path, model: Path | None = None) -> list[str]:
    """What is wrong, or not known to be right, in a PyCBC ini file, a bilby prior or a bilby_pipe
    ini file: one sentence each.

    `model` takes the place of the model file that the settings name. A file that its host cannot
    read is a ValueError.
    """
    text = read_text(path)
    if not text.strip():
        raise ValueError(f"{path} is empty")
    if PYCBC_SECTION.search(text):
        from .pycbc_ini import check_pycbc

        return check_pycbc(path, model)
    if PIPE_SETTING.search(text) or path.suffix == ".ini":
        _require("bilby_pipe", f"{path} has no section of PyCBC's, so it is bilby_pipe's")
        from .bilby_pipe_ini import check_bilby_pipe

        return check_bilby_pipe(path, model)
    _require("bilby", f"{path} is taken for a bilby prior")
    from .bilby_prior import check_bilby_prior

    return check_bilby_prior(path, model)


def _require(package: str, reason: str) -> None:
    if not find_spec(package):
        raise ValueError(f"{reason}, but {package} is not installed: pip install {package}")
