"""Runs as vectors: what each regression of the co-orbital encoding is to learn."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.linalg
from scipy.interpolate import BSpline, CubicSpline, make_interp_spline

from ..surrogate.binary.modes import Mode
from ..surrogate.model import inspiral, merger
from ..surrogate.model.geometry import Geometry
from ..surrogate.model.inspiral import KNOWN_TERMS
from .linear import least_squares
from .newtonian import newtonian
from .runs import Run

# About how long the merger lasts from the join, in M.
USUAL_DURATION = 1700.0
# Below the training data, a mode is its Newtonian limit times a series with these powers of v.
AMPLITUDE_POWERS = np.array([1, 2, 3, 4, 6, 9, 14])
# The powers that carry a source's merger back into its inspiral.
LATE_POWERS = np.array([5, 7, 10])
# The phase gained after the join is a quintic spline in the knots' index. Its pieces are shortest
# where the ringdown is attached. They are longest some hundred M before that, to smooth out a
# source's ripples, which the stationary phase would magnify. These are its breaks for 56 knots
# before the anchor and 41 after, and they are scaled to other grids.
_BREAKS = [-56, -54, -52, -50, -48, -45, -42, -38, -33, -27, -22, -17, -14, -12, -10, -8, -6]
_BREAKS += [*range(-4, 4), 4, 6, 8, 10, 13, 16, 20, 25, 32, 41]


@cache
def _gain_spline(before: int, after: int) -> tuple[BSpline, np.ndarray]:
    """The B-splines of the phase gained, and their values and two derivatives at the knots."""
    breaks = np.interp(_BREAKS, (_BREAKS[0], 0, _BREAKS[-1]), (-before, 0, after))
    breaks = np.pad(breaks, 5, mode="edge")
    # Without its first two B-splines, it leaves the join with no jump in phase or frequency.
    spline = BSpline(breaks, np.eye(len(breaks) - 6)[:, 2:], 5)
    return spline, np.vstack([spline(np.arange(-before, after + 1), order) for order in range(3)])


@dataclass(frozen=True)
class Inspiral:
    """The part of a run that the series covers, as a function of frequency."""

    v: np.ndarray
    terms: np.ndarray  #: (samples, learned terms) what each adds to Ψ
    excess: np.ndarray  #: Ψ less its post-Newtonian part

    @classmethod
    def of(cls, run: Run, geometry: Geometry) -> Inspiral:
        """That of a `run`."""
        # Ψ is stationary in Ω, so this rough frequency will do.
        omega = CubicSpline(run.times, run.phase)(run.times, 1)
        omega = omega[: np.argmax(omega > geometry.series_end**3)]
        time, phase, _ = inspiral.series_table(geometry.series.terms, omega)
        terms = (omega * time - phase).T / run.eta
        known = np.empty(KNOWN_TERMS)
        inspiral.post_newtonian(run.delta, run.chi1, run.chi2, known)
        psi = omega * run.times[: len(omega)] - run.phase[: len(omega)]
        return cls(np.cbrt(omega), terms[:, KNOWN_TERMS:], psi - terms[:, :KNOWN_TERMS] @ known)

    def _line(self) -> np.ndarray:
        return np.column_stack([self.v**3, -np.ones_like(self.v)])

    def series(self) -> np.ndarray:
        """The learned coefficients that fit this run."""
        design = np.hstack([self.terms, self._line()])
        scale = np.linalg.norm(design, axis=0)
        return (scipy.linalg.lstsq(design / scale, self.excess)[0] / scale)[:-2]

    def join(self, series: np.ndarray) -> tuple[float, float]:
        """The run's time and phase at the join, found by sliding it along `series`."""
        time, phase = scipy.linalg.lstsq(self._line(), self.excess - self.terms @ series)[0]
        return time, phase


def series_metric(geometry: Geometry, v_start: float) -> np.ndarray:
    """Maps the learned coefficients to ηΨ over the range that they were fitted on."""
    omega = np.geomspace(v_start, geometry.series_end, 32) ** 3
    time, phase, _ = inspiral.series_table(geometry.series.terms[KNOWN_TERMS:], omega)
    return (omega * time - phase) / np.sqrt(len(omega))


def merger_times(geometry: Geometry, duration: float) -> np.ndarray:
    """τ / M of the merger's knots, if it lasts that long from the join to the anchor."""
    return merger.widened(geometry.grid, merger.log_widening(geometry.grid, duration))[0]


def knot_shares(taus: np.ndarray) -> np.ndarray:
    """Root of each knot's share in a mismatch, for signals whose lengths spread logarithmically."""
    return np.sqrt(np.gradient(taus, axis=-1) / (np.abs(taus) + 100))


def merger_phase(run: Run, geometry: Geometry, join: tuple[float, float]) -> np.ndarray:
    """The duration from the join to the anchor, then the phase gained at each knot with its
    first two derivatives in the knot's index."""
    duration = run.anchor - join[0]
    taus = merger_times(geometry, duration)
    # Once the source falls silent, the ringdown goes on at its last frequency.
    later = np.arange(1, max(taus[-1] + run.anchor - run.times[-1], 0) + 4, 3)
    times = np.concatenate([run.times, run.times[-1] + later])
    phase = np.concatenate([run.phase, run.phase[-1] + final_frequency(run) * later])
    inside = (times > join[0]) & (times < run.anchor + taus[-1] + 3)
    gain = phase[inside] - join[1] - geometry.join_omega * (times[inside] - join[0])
    index = _index_of(times[inside] - run.anchor, taus) - geometry.merger_knots[0]
    spline, at_knots = _gain_spline(*geometry.merger_knots)
    return np.append(duration, at_knots @ scipy.linalg.lstsq(spline(index), gain)[0])


def _index_of(tau: np.ndarray, taus: np.ndarray) -> np.ndarray:
    """The inverse of the merger's grid, between its knots too."""
    fine = np.linspace(0, len(taus) - 1, 4 * len(taus))
    smooth = make_interp_spline(np.arange(len(taus)), np.arcsinh(taus / 20), k=7)
    return make_interp_spline(smooth(fine), fine, k=5)(np.arcsinh(tau / 20))


def final_frequency(run: Run) -> float:
    """MΩ at the end of the ringdown: half the 22 mode's frequency."""
    return (run.phase[-1] - run.phase[-3]) / (run.times[-1] - run.times[-3])


def _last_ringing(run: Run, column: int) -> tuple[int, complex]:
    """The last sample at which a mode still rings, and its complex rate of change there."""
    amplitude = run.amplitudes[:, column]
    if len(ringing := np.flatnonzero(amplitude)) < 3:
        return len(amplitude) - 1, 0j
    last = ringing[-1] - 1
    change = np.log(complex(amplitude[last] / amplitude[last - 1]))
    rate = change / (run.times[last] - run.times[last - 1])
    return last, complex(min(rate.real, -0.01), rate.imag)


def ringdown_frequency(run: Run, column: int, m: int) -> float:
    """Mω of a mode at the end of its ringdown."""
    return m * final_frequency(run) - _last_ringing(run, column)[1].imag


def merger_amplitude(run: Run, column: int, taus: np.ndarray) -> np.ndarray:
    """A mode's amplitude / η at `taus` from the anchor, continued past the source's last sample."""
    last, rate = _last_ringing(run, column)
    times = run.anchor + taus
    spline = CubicSpline(run.times[: last + 1], run.amplitudes[: last + 1, column])
    beyond = np.maximum(times - run.times[last], 0)
    return spline(times - beyond) * np.exp(rate * beyond) / run.eta


def amplitude_series(run: Run, v: np.ndarray, v_join: float, column: int, mode: Mode) -> np.ndarray:
    """Coefficients of 1 and AMPLITUDE_POWERS in a long run's amplitude / (η vⁿ)."""
    limit, n = newtonian(mode, run.delta)
    excess = run.amplitudes[: len(v), column] / (run.eta * v**n) - limit
    design = (v[:, None] / v_join) ** AMPLITUDE_POWERS
    design[:, 0] *= sum(mode) % 2  # only the current multipoles have a term in v
    return np.append(limit, least_squares(design, excess, 1e-5))


def inspiral_amplitude(
    run: Run, v: np.ndarray, v_join: float, column: int, mode: Mode, expected: np.ndarray
) -> np.ndarray:
    """`amplitude_series` as `expected` from long runs, and LATE_POWERS that fit it to this run."""
    early, late = np.split(amplitude_terms(v, v_join, mode), [len(expected)])
    excess = run.amplitudes[: len(v), column] / run.eta - expected @ early
    return np.append(expected, least_squares(late.T, excess, 1e-2))


def amplitude_terms(v: np.ndarray, v_join: float, mode: Mode) -> np.ndarray:
    """What each coefficient of `inspiral_amplitude` adds to amplitude / η: (terms, len(v))."""
    powers = np.concatenate([[0], AMPLITUDE_POWERS, LATE_POWERS])
    return v ** (mode[0] + sum(mode) % 2) * (v / v_join) ** powers[:, None]
