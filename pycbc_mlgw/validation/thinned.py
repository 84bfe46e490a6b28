"""Mismatches of signals too long to sample evenly, from their modes at the orbit's own steps.

Over so many cycles, harmonics of different m are orthogonal, and the product of two with the same
m changes slowly. So an overlap is a sum over few times, each weighted at its own frequency.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from ..sources.reference import Reference
from ..surrogate.generator import Surrogate
from .matches import antenna_pattern, beyond_plane
from .noise import Noise
from .signals import Binary, as_ordered, harmonic_weights, plain_mismatch, seconds, surrogate_modes


def compare_thinned(
    reference: Reference, surrogate: Surrogate, binary: Binary, noise: Noise
) -> dict[str, float]:
    """The figures that `matches.compare` gives of the whole signal, and the error in phase."""
    model, times = surrogate.model, reference.times
    modes, theirs = model.default_modes, as_ordered(reference.modes, binary)
    harmonics = sorted({m for _, m in modes})

    def ours(shift: float) -> dict[tuple[int, int], np.ndarray]:
        return surrogate_modes(surrogate, binary, (times + shift) * seconds(binary))

    cycles = np.abs(np.angle(ours(1.0)[2, 2] * ours(0.0)[2, 2].conj())) / (4 * np.pi)
    fade = np.sin(np.pi / 2 * np.interp(times, (times[0], 0.9 * times[0]), (0, 1))) ** 2
    weights = np.array([noise.whitening(m * cycles / seconds(binary)) for m in harmonics])
    weights *= fade * np.sqrt(np.gradient(times))
    if not weights.any():
        raise ValueError(f"the PSD {noise.name} has no value at this binary's frequencies")

    def polarizations(series: dict[tuple[int, int], np.ndarray], turn: float) -> np.ndarray:
        """(2, harmonics × times), complex."""
        mix = harmonic_weights(modes, binary["inclination"], binary["coa_phase"] + turn)
        of_harmonic = mix[:, None] * np.equal.outer(harmonics, [m for _, m in modes])
        return (of_harmonic @ np.array([series[lm] for lm in modes]) * weights).reshape(2, -1)

    true = polarizations(theirs, 0.0)
    strain = antenna_pattern(binary) @ true
    strain /= np.linalg.norm(strain)

    def symphony(shift: float, turn: float) -> float:
        pair = polarizations(ours(shift), turn)
        return beyond_plane((pair.conj() @ strain).real, (pair @ pair.conj().T).real)

    lag = np.unwrap(np.angle(theirs[2, 2] * ours(0.0)[2, 2].conj()))[times < 0]
    time_only = _least(lambda shift: symphony(shift, 0.0), [0.0])
    return {
        "symphony": min(_least(symphony, [0.0, 0.0]), time_only),
        "symphony_time_only": time_only,
        "plain": plain_mismatch(true, polarizations(ours(0.0), 0.0)),
        "phase_22": float(np.abs(lag).max()),
    }


def _least(function: Callable[..., float], start: list[float]) -> float:
    """Over a shift in M and, if the `function` takes one, an angle."""
    simplex = start + np.eye(len(start) + 1, len(start)) * [1.0, 0.01][: len(start)]
    options = {"initial_simplex": simplex, "xatol": 1e-3, "fatol": 1e-11}
    found = minimize(lambda x: function(*x), start, method="Nelder-Mead", options=options)
    return max(float(found.fun), 0.0)
