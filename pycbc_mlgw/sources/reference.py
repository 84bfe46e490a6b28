"""The signal of a source that a surrogate promises to equal."""

import numpy as np

from ..surrogate.binary.modes import Mode
from . import find_source
from .interface import Modes


def source_modes(
    approximant: str, modes: tuple[Mode, ...], step: float, at: tuple[float, float, float, float]
) -> tuple[float, Modes]:
    """The first sample's time in M, and the modes, `at` (q, χ1, χ2, starting MΩ)."""
    source = find_source(approximant)
    try:
        times, series, *_ = source.evolve(*at, step)
        # Where the 22 mode never reaches f_lower, the end of its ringdown can trip LAL's cut.
        if at[-1] > source.latest_start and np.count_nonzero(series[2, 2]) < 10:
            times, series, *_ = source.evolve(*at[:-1], source.latest_start, step)
    except RuntimeError as error:
        raise ValueError(f"{approximant} fails at (q, chi1, chi2, MΩ) = {at}: {error}") from error
    return float(times[0]), {mode: series[mode].astype(np.complex64) for mode in modes}
