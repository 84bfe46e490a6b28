"""The inspiral's phase, as one series in v = (MΩ)^(1/3) that holds for any length.

Ψ(Ω) = Ωt − Φ gives the time, t = dΨ/dΩ, and with it the phase Φ. Both are counted from the
join with the merger, at a fixed frequency: from there they are very smooth in the parameters.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import helper, padded, times_matrix
from ..knots import Knots
from .features import symmetric_ratio

#: A term of ηΨ is v^power, times ln v if it is logarithmic. What it gives at the join is taken off.
TERM = np.dtype([("power", int), ("logarithmic", int), ("time", float), ("phase", float)])
# Post-Newtonian theory gives the first coefficients, and the rest are learned.
_KNOWN = ((-5, False), (-3, False), (-2, False), (-1, False), (0, True), (1, True))
KNOWN_TERMS = len(_KNOWN)
# Interpolation and derivatives reach this many knots back.
GUARD_KNOTS = 3


class Series(NamedTuple):
    """The terms of the series, and knots at fixed frequencies that end at the join."""

    terms: np.ndarray
    omegas: np.ndarray
    spacing: float  #: of the knots, in ln Ω
    table: np.ndarray  #: `series_table` at the knots, as `times_matrix` takes it


def make_series(powers: tuple[int, ...], omegas: np.ndarray, spacing: float) -> Series:
    """With these learned `powers` of v. Consecutive ones would extrapolate far worse."""
    terms = np.array([(*each, 0, 0) for each in (*_KNOWN, *((n, False) for n in powers))], TERM)
    terms["time"], terms["phase"], _ = series_table(terms, omegas[-1:])[..., 0]
    return Series(terms, omegas, spacing, padded(series_table(terms, omegas)))


@helper
def post_newtonian(delta: float, chi1: float, chi2: float, out: np.ndarray) -> None:
    """The KNOWN_TERMS coefficients: half of TaylorF2's phase (arXiv:1508.07253, appendix B)."""
    eta, chi_s, chi_a = symmetric_ratio(delta), 0.5 * (chi1 + chi2), 0.5 * (chi1 - chi2)
    out[0] = 1.0
    out[1] = 3715 / 756 + 55 / 9 * eta
    out[2] = -16 * np.pi + (113 * delta * chi_a + (113 - 76 * eta) * chi_s) / 3
    out[3] = 15293365 / 508032 + 27145 / 504 * eta + 3085 / 72 * eta**2
    out[3] += (200 * eta - 405 / 8) * chi_a**2 + (2.5 * eta - 405 / 8) * chi_s**2
    out[3] -= 405 / 4 * delta * chi_a * chi_s
    out[4] = np.pi * (38645 / 756 - 65 / 9 * eta) - delta * chi_a * (732985 / 2268 + 140 / 9 * eta)
    out[4] = 3 * (out[4] - chi_s * (732985 / 2268 - 24260 / 81 * eta - 340 / 9 * eta**2))
    out[5] = -6848 / 21
    for j in range(KNOWN_TERMS):
        out[j] *= 3 / 256


@helper
def _added_by(term: np.void, omega: float, v: float, log_v: float) -> tuple[float, float, float]:
    """What a `term` adds to η × (t, Φ, dt/dΩ) at Ω = v³."""
    power, p = v ** term["power"], term["power"] / 3
    factor, slope = (log_v, 1 / 3) if term["logarithmic"] else (1.0, 0.0)
    psi, time = power * factor, power * (p * factor + slope) / omega
    return (
        time - term["time"],
        omega * time - psi - term["phase"],
        power * (p * (p - 1) * factor + (2 * p - 1) * slope) / omega**2,
    )


def series_table(terms: np.ndarray, omegas: np.ndarray) -> np.ndarray:
    """What each of the `terms` adds to η × (t, Φ, dt/dΩ): (3, terms, frequencies)."""
    at: Any = omegas, np.cbrt(omegas), np.log(omegas) / 3
    return np.array([_added_by(term, *at) for term in terms]).swapaxes(0, 1)


@helper
def time_and_phase(series: Series, coefficients: np.ndarray, omega: float) -> tuple[float, float]:
    """(t, Φ) from the join at one frequency, for the `coefficients` of Ψ."""
    v = np.cbrt(omega)
    log_v = np.log(v)
    time = phase = 0.0
    for j, term in enumerate(series.terms):
        time_term, phase_term, _ = _added_by(term, omega, v, log_v)
        time += coefficients[j] * time_term
        phase += coefficients[j] * phase_term
    return time, phase


@helper
def first_knot(series: Series, lowest_omega: float) -> int:
    """The first knot that a waveform from `lowest_omega` needs."""
    count, join = len(series.omegas), series.omegas[-1]
    below_join = np.log(join / min(lowest_omega, join)) / series.spacing
    return max(count - 2 - GUARD_KNOTS - int(min(below_join, count)), 0)


@helper
def fill_knots(
    series: Series, coefficients: np.ndarray, first: int, join_time: float, knots: Knots
) -> None:
    """Fill the orbit of the `knots`, from the series' knot `first` up to the join."""
    terms, stride = len(coefficients), len(series.omegas)
    count = stride - first
    for quantity, row in enumerate((knots.time, knots.phase, knots.chirp)):
        offset = quantity * terms * stride + first
        times_matrix(coefficients, terms, series.table, offset, stride, row, count)
    omegas = series.omegas[first:]
    for k in range(count):
        knots.time[k] += join_time
        knots.omega[k] = omegas[k]
        knots.chirp[k] = 1.0 / knots.chirp[k]
