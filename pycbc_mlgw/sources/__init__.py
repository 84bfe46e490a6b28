"""The waveform models that we learn from and are measured against, behind one interface.

A source with conventions of its own is a module here, named after it in lower case, that defines
`SOURCE`. Any other name is one of LAL's approximants, or a user's function.
"""

from importlib import import_module
from importlib.util import find_spec

from .function import function_source
from .interface import Source
from .lal_modes import lal_source


def find_source(name: str) -> Source:
    """The source with this approximant's name, or with this Python function's dotted name."""
    if "." in name or ":" in name:
        return function_source(name)
    module = f"{__name__}.{name.lower()}"
    own = getattr(import_module(module), "SOURCE", None) if find_spec(module) else None
    return own if own and own.name == name else lal_source(name)
