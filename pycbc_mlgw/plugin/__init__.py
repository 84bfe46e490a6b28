"""PyCBC's entry points. Every PyCBC program loads them, so a model waits for its first call."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ..approximants import APPROXIMANTS, Approximant, imitating

# Each function in `series` that PyCBC calls, and the keywords that it requires besides the masses.
_REQUIRED = {
    "td_waveform": ["f_lower", "delta_t"],
    "td_modes": ["f_lower", "delta_t"],
    "fd_waveform": ["f_lower", "delta_f"],
    "fd_modes": ["f_lower", "delta_f"],
    "fd_sequence": ["sample_points"],
    "filter_length": ["f_lower"],
    "end_frequency": [],
}


@cache
def hooks(name: str) -> SimpleNamespace:
    """The functions that PyCBC calls for the approximant of this name."""
    return SimpleNamespace(**{each: _deferred(APPROXIMANTS[name], each) for each in _REQUIRED})


def __getattr__(source: str) -> SimpleNamespace:
    """Entry points and pickles reach a hook as, for example, `plugin.SEOBNRv4HM.td_waveform`."""
    if not (approximant := imitating(source)):
        raise AttributeError(f"module {__name__!r} has no attribute {source!r}")
    return hooks(approximant.name)


def _deferred(approximant: Approximant, function: str) -> Callable[..., Any]:
    @cache
    def load() -> Callable[[dict[str, Any]], Any]:
        series = import_module(".series", __name__)
        return series.checked(getattr(series, function), approximant.name)

    def hook(**keywords: Any) -> Any:
        return load()(keywords)

    hook.__name__, hook.__qualname__ = function, f"{approximant.source}.{function}"
    hook.required = ["mass1", "mass2", *_REQUIRED[function]]  # type: ignore[attr-defined]
    return hook
