"""What a source gives.

Times are in units of the total mass M, and modes in units of M / distance. With
h+ − i h× = Σ Y_lm(ι, π/2 − φ) h_lm, the 22 mode's phase is close to −2 × the orbital phase.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..surrogate.binary.modes import Mode
from ..surrogate.model.floors import Floor

Modes = dict[Mode, np.ndarray]


class Evolution(NamedTuple):
    """One binary's modes, at evenly spaced times with the merger at t = 0."""

    times: np.ndarray
    modes: Modes
    anchor: float = 0.0  #: a time near the peak at which mergers line up smoothly


@dataclass(frozen=True)
class Source:
    """A waveform model to learn from."""

    name: str
    #: Takes q ≥ 1, the two spins, the orbital frequency MΩ to start at, and the time step.
    evolve: Callable[[float, float, float, float, float], Evolution]
    #: Changes when the model may have changed, so that its old runs are not reused.
    version: str
    #: The module that holds `evolve`'s code.
    module: str
    #: Whether to learn where it starts, and with what phase. If not, a surrogate starts where the
    #: 22 mode has the frequency asked for, with zero phase there.
    own_start: bool = False
    #: It starts no later than this MΩ, and cuts what is not wanted.
    latest_start: float = math.inf
    floors: Mapping[Mode, Floor] = field(default_factory=dict)
