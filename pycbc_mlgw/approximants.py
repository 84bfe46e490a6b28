"""The one table of shipped models. PyCBC's hooks, bilby, `Surrogate.load` and `mlgw` read it."""

from pathlib import Path
from typing import NamedTuple

MODELS = Path(__file__).parent / "models"


class Approximant(NamedTuple):
    """A shipped model."""

    name: str  #: what PyCBC, `Surrogate.load` and `--model` call it
    source: str  #: the model that it imitates
    file: Path
    recipe: str  #: the built-in recipe that makes the file


APPROXIMANTS = {
    row.name: row
    for row in [
        Approximant("mlgw-SEOBNRv4HM", "SEOBNRv4HM", MODELS / "SEOBNRv4HM.h5", "default"),
        Approximant("mlgw-SEOBNRv5HM", "SEOBNRv5HM", MODELS / "SEOBNRv5HM.h5", "SEOBNRv5HM"),
    ]
}
#: The model that is used where none is named.
DEFAULT = "mlgw-SEOBNRv4HM"


def imitating(source: str) -> Approximant | None:
    """The shipped model of a `source`, which may be named with or without "mlgw-"."""
    return APPROXIMANTS.get(f"mlgw-{source.removeprefix('mlgw-')}")


def model_file(model: str | Path | None) -> Path:
    """The file of a shipped `model`, or of the default one, or else the path that was given."""
    row = APPROXIMANTS.get(str(model or DEFAULT))
    return row.file if row else Path(str(model))
