"""A user's Python function as a source."""

import inspect
import pkgutil
import sys

from ..files import digest
from .interface import Evolution, Source


def function_source(name: str) -> Source:
    """The function with this dotted name. It takes what `Source.evolve` does: see training.md."""
    try:
        function = pkgutil.resolve_name(name)
        code = inspect.getsource(sys.modules[function.__module__])
    except Exception as error:  # a user's module may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"approximant {name!r} cannot be imported: {cause}") from error

    def evolve(q: float, chi1: float, chi2: float, omega: float, step: float) -> Evolution:
        times, modes = function(q, chi1, chi2, omega, step)
        return Evolution(times, modes)

    return Source(name, evolve, f"code {digest(code)}", function.__module__)
