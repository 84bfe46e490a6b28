"""One run of a source, thinned to what training can use."""

from dataclasses import dataclass

import numpy as np

from ..sources.interface import Orbit, Source
from ..surrogate.binary.modes import Mode
from .newtonian import odd_mode_estimate

# Samples are kept at times 60 M · sinh(k / 100) from the anchor: all of the merger, and
# one for each 1% of the time before it.
DENSE_SPAN, SAMPLES_PER_EFOLD = 60.0, 100
# The ringdown ends where the 22 mode has fallen to this share of its peak.
FAINTEST = 1e-5


@dataclass(frozen=True)
class Run:
    """A binary's modes as h_lm = amplitude × exp(−i m phase) (the paper's Eq. 19)."""

    q: float
    chi1: float
    chi2: float
    v_start: float  #: (MΩ)^(1/3) at which the source was asked to start
    anchor: float  #: see `Evolution`
    end: float  #: time / M of the source's last sample
    times: np.ndarray  #: (n,) in M, with the source's own t = 0
    phase: np.ndarray  #: (n,) minus half the phase of the 22 mode
    amplitudes: np.ndarray  #: (n, modes) complex
    orbit: np.ndarray  #: (k, 3) the columns of the source's `Orbit`, with no rows if it has none

    @property
    def eta(self) -> float:
        """m1 m2 / M²."""
        return self.q / (1 + self.q) ** 2

    @property
    def delta(self) -> float:
        """(m1 − m2) / M."""
        return (self.q - 1) / (self.q + 1)


def make_run(source: Source, modes: list[Mode], step: float, point: np.ndarray) -> Run:
    """Run `source` at `point` = (q, chi1, chi2, v_start), with a time step in M."""
    q, chi1, chi2, v_start = map(float, point)
    evolve = source.evolve_thinly or source.evolve
    times, series, anchor, orbit = evolve(q, chi1, chi2, v_start**3, step)
    if missing := [mode for mode in modes if mode not in series]:
        raise ValueError(f"the source has no mode {missing[0]}")
    if not all(np.isfinite(series[mode]).all() for mode in modes):
        raise ValueError("the source returned values that are not finite")
    loudness = np.abs(series[2, 2])
    if abs(peak := times[loudness.argmax()]) > 60:
        raise ValueError(f"the source peaks at t = {peak:.0f} M, but t = 0 must be the merger")

    audible = np.flatnonzero(loudness > FAINTEST * loudness.max())
    kept = audible[_thinned(times[audible] - anchor)]
    phase = _phase(times, series[2, 2], orbit)[kept]
    amplitudes = np.stack([series[l, m][kept] * np.exp(1j * m * phase) for l, m in modes], axis=1)
    odd = np.array([m % 2 == 1 for _, m in modes])
    expected = [odd_mode_estimate(mode, (q - 1) / (q + 1), chi1, chi2, v_start) for mode in modes]
    # The 22 mode fixes the phase up to π only, and a source may start at any phase.
    if source.start == "mode" and np.vdot(odd * expected, amplitudes[0]).real < 0:
        phase, amplitudes = phase + np.pi, np.where(odd, -amplitudes, amplitudes)
    rows = np.empty((0, 3))
    if orbit:
        rows = np.column_stack(orbit)[
            np.union1d(_thinned(orbit.times - anchor), len(orbit.times) - 1)
        ]
    return Run(
        q, chi1, chi2, v_start, anchor, times[-1], times[kept], phase,
        amplitudes.astype(np.complex64), rows,
    )  # fmt: skip


def _thinned(taus: np.ndarray) -> np.ndarray:
    """The indices of the samples to keep, among these times from the anchor."""
    cell = np.floor(SAMPLES_PER_EFOLD * np.arcsinh(taus / DENSE_SPAN))
    return np.unique(cell, return_index=True)[1]


def _phase(times: np.ndarray, dominant: np.ndarray, orbit: Orbit | None) -> np.ndarray:
    """Minus half the 22 mode's phase. An `orbit` counts the cycles between sparse samples."""
    if not orbit:
        return -np.unwrap(np.angle(dominant)) / 2
    guide = np.interp(times, orbit.times, orbit.phase)
    return guide - np.unwrap(np.angle(dominant * np.exp(2j * guide))) / 2
