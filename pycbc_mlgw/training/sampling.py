"""Where in parameter space the source is run."""

import zlib

import numpy as np
from scipy.stats import qmc

from ..sources import find_source
from ..surrogate.model.floors import Floor
from ..surrogate.model.seobnrv4hm_floors import FLOORS
from .recipe import Group, Recipe

# This share of each axis lands on each of its two faces.
ON_FACE = 0.015
# A run of a set duration still starts this early, well before the merger's share begins.
LATEST_V_START = 0.275
# Around the 55 mode's jump, χ2 − χ1 is spread evenly below this, and logarithmically above.
FINEST_GAP = 0.01


def sample_group(recipe: Recipe, name: str) -> np.ndarray:
    """The (size, 4) points (q, chi1, chi2, v_start) of a group of runs.

    They follow a scrambled Sobol sequence, so a larger group begins with the smaller one.
    """
    group, domain = recipe.runs[name], recipe.domain
    rng = np.random.default_rng([recipe.seed, zlib.crc32(name.encode())])
    unit = qmc.Sobol(4, rng=rng).random_base2(group.size.bit_length())[: group.size].T
    q_range = group.q or (1.0, domain.max_mass_ratio)
    all_spins = (-domain.max_spin, domain.max_spin)
    if group.spread != "paper":
        unit[:3] = _toward_edges(unit[:3])
    chi1_range, chi2_range = group.chi1 or all_spins, group.chi2 or all_spins
    chi1, chi2 = _between(unit[1], chi1_range), _between(unit[2], chi2_range)
    if group.spread == "paper":
        q = _between(_skewed_as_in_paper(unit[0]), q_range)
    elif group.spread == "jump55":
        floor = find_source(recipe.approximant).floors.get((5, 5), FLOORS[5, 5])
        # The jump lies where χ2 > χ1, and the mode changes fastest where they are nearly equal.
        widest = np.arcsinh(np.maximum(chi2_range[1] - chi1, 0) / FINEST_GAP)
        gap = FINEST_GAP * np.sinh(unit[2] * (widest + 1.5) - 1.5)
        chi2 = np.clip(chi1 + gap, *chi2_range)
        q = _near_jump(floor, unit[0], chi1, chi2, q_range)
    else:
        q = np.clip(np.exp(_between(unit[0], np.log(q_range))), *q_range)
    return np.column_stack([q, chi1, chi2, _v_start(group, q, unit[3])])


def _between(unit: np.ndarray, limits: tuple[float, float] | np.ndarray) -> np.ndarray:
    return np.interp(unit, (0, 1), limits)


def _toward_edges(unit: np.ndarray) -> np.ndarray:
    """Denser toward the ends, where a fit has neighbours on one side only."""
    inner = np.interp(unit, (ON_FACE, 1 - ON_FACE), (0, 1))
    return 0.5 * inner + 0.5 * np.sin(np.pi / 2 * inner) ** 2


def _skewed_as_in_paper(unit: np.ndarray) -> np.ndarray:
    """Section II.1: the least of five uniform draws (30%), one draw (50%), the greatest (20%)."""
    x = np.linspace(0, 1, 4097)
    return np.interp(unit, 0.3 * (1 - (1 - x) ** 5) + 0.5 * x + 0.2 * x**5, x)


def _near_jump(
    floor_55: Floor,
    unit: np.ndarray,
    chi1: np.ndarray,
    chi2: np.ndarray,
    q_range: tuple[float, float],
) -> np.ndarray:
    """Mass ratios in the thin sheet around which a 55 mode with this floor jumps."""
    ratios, (floor, signed_peak) = np.linspace(*q_range, 200), floor_55
    deltas = (ratios - 1) / (ratios + 1)
    found = []
    for x, a, b in zip(unit, chi1, chi2, strict=True):
        peaks = signed_peak(deltas, (a + b) / 2, (a - b) / 2)
        # Half on each side, however thin one is, and up to six floors from the jump.
        lowest = max(np.arcsinh(peaks[0] / floor), -2.5)
        wanted = floor * np.sinh(np.interp(x, (0, 0.5, 1), (lowest, max(lowest, 0), 2.5)))
        found.append(np.interp(wanted, peaks, ratios))
    return np.array(found)


def _v_start(group: Group, q: np.ndarray, unit: np.ndarray) -> np.ndarray:
    if group.v_start is not None:
        return _between(_toward_edges(unit), group.v_start)
    assert group.duration is not None
    newtonian = (5 * (1 + q) ** 2 / (256 * q * group.duration)) ** (1 / 8)
    # Varied a little, so that the eccentricity left by the start averages out over neighbours.
    return np.minimum(newtonian, LATEST_V_START) * (1 - 0.02 * unit)
