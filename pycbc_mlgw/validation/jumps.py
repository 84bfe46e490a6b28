"""Searching short lines through the domain for a jump that the source lacks.

A point is (ln q, χ1, χ2), with either body the heavier.
"""

import numpy as np
import scipy.linalg
from scipy.interpolate import CubicSpline

from ..sources import find_source
from ..surrogate.binary.modes import Mode
from ..surrogate.binary.parameters import PARSEC_METRES, SOLAR_MASS_METRES, SOLAR_MASS_SECONDS
from ..surrogate.generator import Surrogate
from ..surrogate.model.trained import Model

# A line of about this length is cut into PIECES. The oddest is cut again, so many times over.
LINE, PIECES, CUTS = 0.02, 16, 6
# A change in a mode above this share of the 22 mode, over what is then left, is a jump.
JUMP = 1e-5
# The source is run this share of the line apart, since LAL's ringdown collapses right beside a
# jump. It has the jump if it has this share of ours.
APART, SAME_JUMP = 0.2, 0.5
TIMES_OVER_M, OMEGA_REF, STEP_OVER_M = np.linspace(-150, 50, 101), 0.03, 0.639
# Each row says how far one piece's change stands out from a smooth curve through all of them.
_ROUGH = scipy.linalg.null_space(np.vander(np.linspace(-1, 1, PIECES), 7).T)
_STANDS_OUT = _ROUGH @ _ROUGH.T / np.linalg.norm(_ROUGH, axis=1, keepdims=True)


def search_line(
    surrogate: Surrogate, centre: np.ndarray, direction: np.ndarray
) -> list[tuple[Mode, np.ndarray, bool]]:
    """Each mode that jumps on a line through `centre`, where, and whether the source does too."""
    model = surrogate.model
    limits = np.array([np.log(model.domain.max_mass_ratio), *[model.domain.max_spin] * 2])
    reach = np.outer((-1, 1), direction * LINE / 2)
    ends, values = _close_in(surrogate, np.clip(centre + reach, -limits, limits))
    changes = values[1] - values[0]
    sizes = np.linalg.norm(changes, axis=1)
    jumping = np.flatnonzero(sizes > JUMP * np.linalg.norm(values[0], axis=1).max())
    if not len(jumping):
        return []
    # A jump of ours alone would show as a step in our error.
    wider = np.clip(ends[0] + APART * reach, -limits, limits)
    before, after = _ours(surrogate, wider) - [_source(model, point) for point in wider]
    unshared = [np.vdot(changes[i], after[i] - before[i]).real / sizes[i] ** 2 for i in jumping]
    return [
        (model.modes[i], ends[0], 1 - share > SAME_JUMP)
        for i, share in zip(jumping, unshared, strict=True)
    ]


def _close_in(surrogate: Surrogate, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of what is left of a line after the CUTS, and our modes there."""
    for _ in range(CUTS):
        points = np.linspace(ends[0], ends[1], PIECES + 1)
        values = _ours(surrogate, points)
        changes = np.diff(values, axis=0).reshape(PIECES, -1)
        piece = np.linalg.norm(_STANDS_OUT @ changes, axis=1).argmax()
        ends = points[piece : piece + 2]
    return ends, values[piece : piece + 2]


def _ours(surrogate: Surrogate, points: np.ndarray) -> np.ndarray:
    """(points, modes, times), in units of M / distance."""
    q = np.exp(points[:, 0])
    found = surrogate.td_modes(
        TIMES_OVER_M * SOLAR_MASS_SECONDS,
        mass1=q / (1 + q),
        mass2=1 / (1 + q),
        spin1z=points[:, 1],
        spin2z=points[:, 2],
        distance=SOLAR_MASS_METRES / (1e6 * PARSEC_METRES),
        f_ref=OMEGA_REF / (np.pi * SOLAR_MASS_SECONDS),
        mode_array=surrogate.model.modes,
    )
    return np.stack([found[mode] for mode in surrogate.model.modes], axis=1)


def _source(model: Model, point: np.ndarray) -> list[np.ndarray]:
    log_q, *spins = point
    sign = 1 if log_q >= 0 else -1  # exchanging the bodies turns the orbit by π
    (chi1, chi2), source = spins[::sign], find_source(model.approximant)
    times, modes, *_ = source.evolve(np.exp(abs(log_q)), chi1, chi2, OMEGA_REF, STEP_OVER_M)
    return [sign**m * CubicSpline(times, modes[l, m])(TIMES_OVER_M) for l, m in model.modes]
