"""Draws from a prior, in the same form for either host."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

SAMPLES = 200_000
NO_MASSES = "its parameters do not give both masses"
Samples = dict[str, np.ndarray]


@dataclass(frozen=True)
class Draws:
    """The first SAMPLES are drawn as the sampler would draw them, and the rest from the edges."""

    sampled: Samples  #: in the file's own parameters
    physical: Samples  #: in PyCBC's

    def __post_init__(self) -> None:
        if not {"mass1", "mass2"} <= self.physical.keys():
            raise ValueError(NO_MASSES)

    @property
    def trial_mass(self) -> float:
        """Half of one draw's total mass, in M☉.

        Two such bodies without spin lie in every model's domain, so if their waveform fails then
        the settings are at fault.
        """
        return float(self.physical["mass1"][0] + self.physical["mass2"][0]) / 2


def with_edges(
    fair: Samples, bounds: dict[str, tuple[float, float]], allowed: Callable[[Samples], np.ndarray]
) -> Samples:
    """The `fair` draws, and then the `allowed` copies of them with half their values at a bound.

    Fair draws alone would miss a thin corner of the prior.
    """
    rng, edges = np.random.default_rng(0), dict(fair)
    for name, values in fair.items():
        low, high = bounds.get(name, (-np.inf, np.inf))
        if np.isfinite(high - low):
            inside = 1e-12 * (high - low)
            choices = rng.choice([0, 1, 2, 2], SAMPLES)
            edges[name] = np.choose(choices, [low + inside, high - inside, values])
    kept = np.broadcast_to(np.asarray(allowed(dict(edges)), dtype=bool), SAMPLES)
    return {name: np.concatenate([values, edges[name][kept]]) for name, values in fair.items()}
