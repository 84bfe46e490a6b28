"""What the checks of both hosts' settings share."""

from collections.abc import Callable
from typing import Any

from ..surrogate.binary.modes import Mode, parse_modes
from ..surrogate.generator import Surrogate
from .text import describe

# Relative binning's tolerance. The modes beat against one another, so the bins must be narrow.
# The largest is bilby_pipe's default, where the median error in ln L is still under 0.2.
EPSILON, LARGEST_EPSILON = 0.01, 0.025


def modes_in_use(surrogate: Surrogate, mode_array: Any) -> set[Mode]:
    """The modes (l, |m|) that `mode_array` selects: the model's default ones if it is empty."""
    try:
        chosen = [] if mode_array is None else parse_modes(mode_array)
    except ValueError:  # the waveform call reports it
        chosen = []
    return {(l, abs(m)) for l, m in chosen or surrogate.model.default_modes}


def call_problems(what: str, call: Callable[[], object]) -> list[str]:
    """The error of a real waveform `call`, if it has one, as a sentence about `what` it makes."""
    try:
        call()
    except Exception as error:  # whatever it is, it would stop the analysis
        return [f"{what} fails with these settings: {describe(error)}."]
    return []


def binning_problems(epsilon: float, line: str) -> list[str]:
    """Whether relative binning's `epsilon`, to be set at `line`, is too coarse for higher modes."""
    if 0 < epsilon <= LARGEST_EPSILON:
        return []
    return [
        f"Relative binning with epsilon = {epsilon:g} is not known to resolve higher modes: "
        f"set epsilon = {EPSILON}, at {line}."
    ]
