"""Searching short lines through the domain for a jump that the source lacks.

A point is (ln q, χ1, χ2), with either body the heavier. The source's only jumps are where a
floored amplitude changes sign.
"""

from collections import Counter

import numpy as np

from ..surrogate.features import signed_peak
from ..surrogate.generator import Surrogate
from ..surrogate.harmonics import Mode
from ..surrogate.parameters import SOLAR_MASS_SECONDS
from ..training.sources import find_source

# A line of this length in (ln q, χ1, χ2) is halved this often, toward its largest change.
LINE, HALVINGS = 0.02, 26
# A change in a mode above this share of the 22 mode, over what is then left, is a jump.
JUMP = 1e-5
_MERGER_TIMES = np.linspace(-150, 50, 101) * SOLAR_MASS_SECONDS


def search_line(centre: np.ndarray, rng: np.random.Generator, counts: Counter[str]) -> list[str]:
    """The faults on a line through `centre`. The first jump of a kind is checked with LAL too."""
    model = Surrogate.load().model
    limits = np.array([np.log(model.domain.max_mass_ratio), *[model.domain.max_spin] * 2])
    reach = np.outer((-1, 1), rng.normal(size=3) * LINE / 2)
    ends, changes = _close_in(np.clip(centre + reach, -limits, limits))
    wider, faults = np.clip(ends.mean(axis=0) + 1e-3 * reach, -limits, limits), []
    for mode, change in zip(model.modes, changes, strict=True):
        if change > JUMP:
            name = f"jumps in {mode} where the source's floor changes sign"
            counts[name] += 1
            if not sign_changes(mode, ends) or (
                counts[name] == 1 and not source_jumps(mode, wider)
            ):
                faults.append(
                    f"{mode} jumps by {change:.1e} at (ln q, chi1, chi2) = {ends[0].tolist()}"
                )
    return faults


def _close_in(ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What is left of a line after the HALVINGS, and each mode's change along that."""
    surrogate = Surrogate.load()
    for _ in range(HALVINGS):
        points = np.linspace(ends[0], ends[1], 3)
        q, chi1, chi2 = np.exp(points[:, 0]), points[:, 1], points[:, 2]
        found = surrogate.td_modes(
            _MERGER_TIMES, mass1=q / (1 + q), mass2=1 / (1 + q), spin1z=chi1, spin2z=chi2, f_ref=1e4
        )
        values = np.array([found[mode] for mode in surrogate.model.modes])
        changes = np.linalg.norm(np.diff(values, axis=1), axis=2)
        sizes = np.linalg.norm(values[:, 1], axis=1)
        half = (changes / (sizes[:, None] + 1e-3 * sizes.max())).max(axis=0).argmax()
        ends = points[half : half + 2]
    return ends, changes[:, half] / sizes.max()


def sign_changes(mode: Mode, ends: np.ndarray) -> bool:
    # The formula holds with the heavier body first, and exchanging the bodies flips the mode.
    signs = np.where(ends[:, 0] >= 0, 1, -1)
    peaks = [
        sign * signed_peak(mode[1], np.tanh(abs(x) / 2), (a + b) / 2, sign * (a - b) / 2)
        for sign, (x, a, b) in zip(signs, ends, strict=True)
    ]
    return mode in ((2, 1), (5, 5)) and peaks[0] * peaks[1] <= 0


def source_jumps(mode: Mode, ends: np.ndarray) -> bool:
    """Whether the mode turns by more than a right angle at the merger, between the ends."""
    source, at_merger = find_source(Surrogate.load().model.approximant), []
    for log_q, *spins in ends:
        q, (chi1, chi2) = np.exp(abs(log_q)), spins if log_q >= 0 else spins[::-1]
        times, series = source.modes(q, chi1, chi2, 0.03, 1.278)
        at = np.searchsorted(times, source.anchor(q, chi1, chi2) - 10 * (mode == (5, 5)))
        at_merger.append(series[mode][at] * (1 if log_q >= 0 else -1))
    return (at_merger[0] * at_merger[1].conjugate()).real < 0
