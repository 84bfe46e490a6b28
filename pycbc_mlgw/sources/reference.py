"""The signal of a source that a surrogate promises to equal."""

from typing import NamedTuple

import numpy as np

from ..surrogate.binary.domain import DomainError
from ..surrogate.binary.modes import Mode
from . import find_source
from .interface import Modes, Source, newtonian_duration

#: What decides a source's modes: q, the heavier body's spin, the lighter's, the starting MΩ.
Point = tuple[float, float, float, float]

# In M. This resolves every 55 ringdown, so a source that needs a finer step has samples to spare.
FINE_ENOUGH = 1.278
# A longer signal (in M) is thinned, if its source can do that.
LONGEST_EVEN = 2e6


class Reference(NamedTuple):
    """Times in M and the modes at those. There are none if the source refuses the binary."""

    times: np.ndarray
    modes: Modes

    def even_end(self) -> Reference:
        """All of it, or of a thinned one the last stretch, which is evenly sampled."""
        steps = np.diff(self.times)
        uneven = np.flatnonzero(np.abs(steps / steps[-1] - 1) > 1e-4)
        even = slice(uneven[-1] + 1 if len(uneven) else 0, None)
        return Reference(self.times[even], {lm: each[even] for lm, each in self.modes.items()})


def stride(step: float) -> int:
    """One in so many samples is kept, of a source that is run with this `step`."""
    return max(int(FINE_ENOUGH / step), 1)


def is_thinned(source: Source, at: Point) -> bool:
    """Whether the early samples of that reference are as far apart as its orbit's."""
    return bool(source.evolve_thinly) and newtonian_duration(at[0], at[-1]) > LONGEST_EVEN


def run_source(approximant: str, modes: tuple[Mode, ...], step: float, at: Point) -> Reference:
    """The `modes` of the source of that name."""
    source = find_source(approximant)
    evolve = (is_thinned(source, at) and source.evolve_thinly) or source.evolve
    try:
        times, series, *_ = evolve(*at, step)
        # Where the 22 mode never reaches f_lower, the end of its ringdown can trip LAL's cut.
        if source.start == "run" and np.count_nonzero(series[2, 2]) < 10:
            times, series, *_ = evolve(*at[:-1], source.latest_start, step)
    except DomainError:
        return Reference(np.empty(0), dict.fromkeys(modes, np.empty(0)))
    except RuntimeError as error:
        raise ValueError(f"{approximant} fails at (q, chi1, chi2, MΩ) = {at}: {error}") from error
    kept = slice(None, None, stride(step))
    return Reference(times[kept], {mode: series[mode][kept].astype(np.complex64) for mode in modes})
