"""What a source gives.

Times are in units of the total mass M, and modes in units of M / distance. With
h+ − i h× = Σ Y_lm(ι, π/2 − φ) h_lm, the 22 mode's phase is close to −2 × the orbital phase.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ..surrogate.binary.modes import Mode
from ..surrogate.model.floors import Floor

Modes = dict[Mode, np.ndarray]


class Orbit(NamedTuple):
    """The bodies' own motion, as far as the source follows it."""

    times: np.ndarray
    phase: np.ndarray
    omega: np.ndarray

    def time_at(self, omega: float) -> float:
        """When it first has this MΩ."""
        # Its steps are hundreds of M long, and this power of Ω is nearly linear in time.
        chirp = -(np.maximum.accumulate(self.omega) ** (-8 / 3))
        return float(np.interp(-(omega ** (-8 / 3)), chirp, self.times))


class Evolution(NamedTuple):
    """One binary's modes, with the merger at t = 0."""

    times: np.ndarray
    modes: Modes
    anchor: float = 0.0  #: a time near the peak at which mergers line up smoothly
    orbit: Orbit | None = None


#: Takes q ≥ 1, the two spins, the orbital frequency MΩ to start at, and the time step.
Evolve = Callable[[float, float, float, float, float], Evolution]


def newtonian_duration(q: float, omega: float) -> float:
    """Roughly how long an orbit lasts from this MΩ, in M."""
    return 5 / 256 * (1 + q) ** 2 / q * omega ** (-8 / 3)


@dataclass(frozen=True)
class Source:
    """A waveform model to learn from."""

    name: str
    #: Gives evenly spaced samples, with the phase's reference at the frequency asked for.
    evolve: Evolve
    #: Changes when the model may have changed, so that its old runs are not reused. It is empty
    #: if the model is not installed.
    version: str
    #: The module that holds `evolve`'s code.
    module: str
    #: Where a frequency places the start, and the zero of phase: where the 22 "mode" has it, where
    #: a "run" that starts with it begins, or where the `Evolution`'s "orbit" has it.
    start: Literal["mode", "run", "orbit"] = "mode"
    #: It starts no later than this MΩ. A source that starts with a "run" then cuts its series.
    latest_start: float = math.inf
    floors: Mapping[Mode, Floor] = field(default_factory=dict)
    #: The modes that it gives only when they are named. Their m must be its highest.
    on_request: tuple[Mode, ...] = ()
    #: A cheaper `evolve`, whose early samples are as far apart as its orbit's.
    evolve_thinly: Evolve | None = None
    #: The extra of this package that installs it.
    extra: str = ""

    def require_installed(self) -> None:
        """Raise, with what to do about it, if it cannot be run here."""
        if not self.version:
            raise ValueError(
                f"this runs {self.name}, which is not installed: install pycbc-mlgw with the "
                f"extra [{self.extra}], as `make {self.extra}` does in a clone"
            )
