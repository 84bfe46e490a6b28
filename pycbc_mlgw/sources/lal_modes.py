"""Any of LAL's approximants that has modes in time. PyCBC's own lists of modes are among them."""

from functools import partial
from typing import Any

import lal
import lalsimulation
import numpy as np

from .interface import Evolution, Source

VERSION = f"lalsimulation {lalsimulation.__version__}"
# Any mass serves. A heavy one makes LAL's nanosecond epoch a negligible fraction of M.
TOTAL_MASS = 50.0
SECONDS = TOTAL_MASS * lal.MTSUN_SI
METRES = TOTAL_MASS * lal.MRSUN_SI


def lal_source(name: str) -> Source:
    """The approximant of that name, through `SimInspiralChooseTDModes`."""
    number = getattr(lalsimulation, name, None)
    if not (isinstance(number, int) and lalsimulation.SimInspiralImplementedTDApproximants(number)):
        raise ValueError(
            f"approximant {name!r} is neither one of LAL's time-domain models "
            "nor the dotted name of a Python function"
        )
    return Source(name, partial(_evolve, number), VERSION, __name__)


def masses_si(q: float) -> tuple[float, float]:
    """The two masses in kg."""
    total = TOTAL_MASS * lal.MSUN_SI
    return total * q / (1 + q), total / (1 + q)


def unpack(series: Any, step: float, sign: float) -> Evolution:
    """The times and `sign` × the modes, from LAL's linked list."""
    times = float(series.mode.epoch) / SECONDS + step * np.arange(series.mode.data.length)
    modes = {}
    node = series
    while node:
        modes[node.l, node.m] = sign * node.mode.data.data
        node = node.next
    return Evolution(times, modes)


def _evolve(
    approximant: int, q: float, chi1: float, chi2: float, omega: float, step: float
) -> Evolution:
    f_hz = omega / (np.pi * SECONDS)
    try:
        series = lalsimulation.SimInspiralChooseTDModes(
            0.0, step * SECONDS, *masses_si(q), 0.0, 0.0, chi1, 0.0, 0.0, chi2,
            f_hz, f_hz, METRES, lal.CreateDict(), 5, approximant,
        )  # fmt: skip
    except RuntimeError as error:  # LAL raises a bare code, and prints the reason
        raise RuntimeError(
            f"LAL's SimInspiralChooseTDModes lacks this model or refuses this binary ({error})"
        ) from error
    return unpack(series, step, 1.0)
