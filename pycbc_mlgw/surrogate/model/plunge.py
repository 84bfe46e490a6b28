"""The orbit's own phase after the join, for a source that takes its reference anywhere on it.

It is learned as a function of frequency, and counted from the anchor, where the signal is loud.
Finding a frequency among the knots instead would magnify their errors many times.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import helper
from ..waveform.merger_spectrum import spline_weights


class Plunge(NamedTuple):
    """What has been predicted of one binary's late orbit."""

    highest_omega: float
    span: float  #: ln(Ω / Ω_join) shortly before the anchor
    #: η × the phase, as a cubic B-spline in ln(Ω / Ω_join) / span: see `spline_places`.
    coefficients: np.ndarray


def spline_places(count: int) -> np.ndarray:
    """Where each of so many coefficients lies. The spline reaches from 0 to 2."""
    return np.arange(-1, count - 1) * 2 / (count - 3)


@helper
def phase_from_anchor(plunge: Plunge, over_join: float) -> float:
    """η × the orbital phase, where Ω is `over_join` times the join's."""
    pieces = len(plunge.coefficients) - 3
    place = np.log(over_join) / plunge.span * pieces / 2
    at = int(place) if 0 <= place < pieces else pieces - 1
    total = 0.0
    for j, weight in enumerate(spline_weights(min(place - at, 1.0))):
        total += weight * plunge.coefficients[at + j]
    return total
