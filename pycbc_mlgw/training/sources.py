"""Adapters that give each source's modes in one convention.

Times are in units of the total mass M and modes in units of M / distance. With
h+ − i h× = Σ Y_lm(ι, π/2 − φ) h_lm, the 22 mode's phase is close to −2 × the orbital phase.
"""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import lal
import lalsimulation
import numpy as np

from ..files import digest
from ..surrogate.harmonics import Mode

Modes = dict[Mode, np.ndarray]

# Any mass serves. A heavy one makes LAL's nanosecond epoch a negligible fraction of M.
TOTAL_MASS = 50.0
SECONDS = TOTAL_MASS * lal.MTSUN_SI
METRES = TOTAL_MASS * lal.MRSUN_SI


@dataclass(frozen=True)
class Source:
    """A waveform model to learn from."""

    #: (q, chi1, chi2, starting orbital frequency MΩ, step / M) -> (times / M, modes)
    modes: Callable[[float, float, float, float, float], tuple[np.ndarray, Modes]]
    #: Changes when the source may have changed, so that its old runs are not reused.
    version: str = f"lalsimulation {lalsimulation.__version__}"
    #: (q, chi1, chi2) -> a time / M near the peak at which mergers line up smoothly
    anchor: Callable[[float, float, float], float] = lambda q, chi1, chi2: 0.0
    #: Whether to learn where the source starts, and with what phase. If not, a model starts
    #: where the 22 mode has the frequency asked for, with zero phase there.
    own_start: bool = False
    #: The source starts no later than this MΩ, and cuts what is not wanted.
    highest_start: float = np.inf
    #: The floors on |h_lm| / η at the merger that `surrogate.features` knows.
    floors: dict[Mode, float] = field(default_factory=dict)


def find_source(name: str) -> Source:
    """The source for a LAL approximant's name, or a Python function's dotted name."""
    if name == "SEOBNRv4HM":
        return Source(
            _seobnrv4hm_modes,
            anchor=_seobnrv4hm_attachment,
            own_start=True,
            highest_start=10**-1.5,
            floors={(2, 1): 3e-2, (5, 5): 1e-4},
        )
    if "." in name or ":" in name:
        try:
            function = pkgutil.resolve_name(name)
            code = inspect.getsource(sys.modules[function.__module__])
            return Source(function, f"code {digest(code)}")
        except Exception as error:  # a user's module may raise anything
            cause = f"{type(error).__name__}: {error}"
            raise ValueError(f"approximant {name!r} cannot be imported: {cause}") from error
    number = getattr(lalsimulation, name, None)
    if not (isinstance(number, int) and lalsimulation.SimInspiralImplementedTDApproximants(number)):
        raise ValueError(
            f"approximant {name!r} is neither one of LAL's time-domain models "
            "nor the dotted name of a Python function"
        )
    return Source(partial(_lal_modes, number))


def _masses_si(q: float) -> tuple[float, float]:
    total = TOTAL_MASS * lal.MSUN_SI
    return total * q / (1 + q), total / (1 + q)


def _unpack(series: Any, step: float, sign: float) -> tuple[np.ndarray, Modes]:
    """Times and modes from LAL's linked list."""
    times = float(series.mode.epoch) / SECONDS + step * np.arange(series.mode.data.length)
    modes = {}
    node = series
    while node:
        modes[node.l, node.m] = sign * node.mode.data.data
        node = node.next
    return times, modes


def _lal_modes(
    approximant: int, q: float, chi1: float, chi2: float, omega: float, step: float
) -> tuple[np.ndarray, Modes]:
    f_hz = omega / (np.pi * SECONDS)
    try:
        series = lalsimulation.SimInspiralChooseTDModes(
            0.0, step * SECONDS, *_masses_si(q), 0.0, 0.0, chi1, 0.0, 0.0, chi2,
            f_hz, f_hz, METRES, lal.CreateDict(), 5, approximant,
        )  # fmt: skip
    except RuntimeError as error:  # LAL raises a bare code, and prints the reason
        raise RuntimeError(
            f"LAL's SimInspiralChooseTDModes lacks this model or refuses this binary ({error})"
        ) from error
    return _unpack(series, step, 1.0)


def _seobnrv4hm_modes(
    q: float, chi1: float, chi2: float, omega: float, step: float
) -> tuple[np.ndarray, Modes]:
    version, no_tides = 41, (0.0,) * 8 + (1.0, 1.0)
    series, _, _ = lalsimulation.SimIMRSpinAlignedEOBModes(
        step * SECONDS, *_masses_si(q), omega / (np.pi * SECONDS), METRES, chi1, chi2,
        version, *no_tides, lal.CreateREAL8Vector(10), 0, lal.CreateDict(), lal.CreateDict(),
    )  # fmt: skip
    return _unpack(series, step, -1.0)


def _seobnrv4hm_attachment(q: float, chi1: float, chi2: float) -> float:
    """When the ringdown is attached: SEOBNRv4's calibrated Δt_22 before the orbit's peak."""
    eta = q / (1 + q) ** 2
    chi = (q**2 * chi1 + chi2) / (q**2 + 1)
    by_power_of_eta_and_chi = [
        [2.50499, 13.0064, 11.5435, 0.0],
        [45.8838, -40.3183, 0.0, -19.0538],
        [13.0879, 0.0, 0.0, 0.192775],
        [-716.044, 0.0, 0.0, 0.0],
    ]
    return -float(np.polynomial.polynomial.polyval2d(eta, chi, by_power_of_eta_and_chi))
