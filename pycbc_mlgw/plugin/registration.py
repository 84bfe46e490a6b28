"""Registers every row of the table of models with PyCBC, which entry points alone cannot do.

An entry point for a length estimator makes PyCBC replace the time-domain function with an inverse
FFT, and add an interpolated approximant that is wrong for higher modes. PyCBC loads the
end-frequency estimators last, so that is the moment to act.
"""

from collections.abc import Callable
from typing import Any

from ..approximants import APPROXIMANTS, DEFAULT
from . import hooks


def register(name: str) -> None:
    """Put the hooks of one of the APPROXIMANTS in PyCBC's tables."""
    from pycbc.waveform import plugin, waveform

    ours = hooks(name)
    waveform.cpu_td[name], waveform.cpu_fd[name] = ours.td_waveform, ours.fd_waveform
    waveform.fd_sequence[name] = ours.fd_sequence
    waveform._filter_time_lengths[name] = ours.filter_length
    plugin.add_custom_waveform_modes(name, ours.td_modes, "time", force=True)
    plugin.add_custom_waveform_modes(name, ours.fd_modes, "frequency", force=True)
    waveform.cpu_fd.pop(f"{name}_INTERP", None)
    if name != DEFAULT:  # PyCBC is about to add that one, and refuses a name that it has
        waveform._filter_ends[name] = ours.end_frequency


def __getattr__(attribute: str) -> Callable[..., Any]:
    if attribute != "end_frequency":
        raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
    for name in APPROXIMANTS:
        register(name)
    return hooks(DEFAULT).end_frequency
