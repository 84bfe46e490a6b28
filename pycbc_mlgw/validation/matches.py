"""The paper's matches (Eqs. 16 and 18), and the plain mismatch with nothing maximised.

PyCBC's filters find each peak among the samples. It is then refined in continuous time, since
the samples alone leave a floor of 1e-4 to 1e-3.
"""

from collections.abc import Callable

import numpy as np
from pycbc.detector import overhead_antenna_pattern
from pycbc.filter import compute_max_snr_over_sky_loc_stat_no_phase, matched_filter_core
from pycbc.types import FrequencySeries
from scipy.optimize import minimize, minimize_scalar
from scipy.special import factorial

from .noise import Noise
from .signals import Binary, Frame, Signal, harmonic_weights, plain_mismatch

# An overlap is a power series in the time from a sample. This many terms hold for two samples.
ORDERS = np.arange(34)


def compare(reference: Signal, other: Signal, binary: Binary, noise: Noise) -> dict[str, float]:
    """All mismatches of `other`, and the relative error in each mode's size."""
    frame, modes = Frame.around(reference, other), list(reference.modes)
    whitening = noise.whitening(frame.frequencies)
    whitening[[0, -1]] = 0.0  # PyCBC's filters leave these out
    if not whitening.any():
        raise ValueError(f"the PSD {noise.name} has no value at this binary's frequencies")
    real_parts = [[signal.modes[mode].real for mode in modes] for signal in (reference, other)]
    true = frame.transform(reference, np.array([reference.plus, reference.cross, *real_parts[0]]))
    minus_imaginary = [-other.modes[mode].imag for mode in modes]
    ours = frame.transform(
        other, np.array([other.plus, other.cross, *real_parts[1], *minus_imaginary])
    )
    true, ours, shifts = true * whitening, ours * whitening, _Shifts(frame.bins)

    figures, peaks = {"plain": plain_mismatch(true[:2], ours[:2])}, {}
    for (l, m), a, b in zip(modes, true[2:], ours[2:], strict=False):
        sizes = np.linalg.norm(a), np.linalg.norm(b)
        mismatch = size_error = np.nan  # an odd mode of identical bodies
        if all(sizes):
            mismatch, peaks[l, m] = _mode_mismatch(shifts, a / sizes[0], b / sizes[1])
            size_error = abs(sizes[1] / sizes[0] - 1)
        elif any(sizes):
            mismatch = size_error = 1.0
        figures |= {f"mode_{l}{m}": mismatch, f"size_{l}{m}": size_error}

    strain = antenna_pattern(binary) @ true[:2]
    strain /= np.linalg.norm(strain)
    time_only = _symphony(shifts, strain, ours[:2])
    turned = _symphony_over_phase(
        shifts,
        strain,
        ours[2:][np.tile([mode in other.summed for mode in modes], 2)],
        lambda turn: harmonic_weights(
            other.summed, binary["inclination"], binary["coa_phase"] + turn
        ),
        peaks[2, 2],
    )
    return {"symphony": min(turned, time_only), "symphony_time_only": time_only} | figures


def antenna_pattern(binary: Binary) -> np.ndarray:
    """(F+, F×) at the `binary`'s place in the sky."""
    return np.array(overhead_antenna_pattern(binary["ra"], binary["dec"], binary["polarization"]))


class _Shifts:
    """Overlaps of whitened spectra as functions of a shift in time, counted in samples."""

    def __init__(self, bins: int) -> None:
        self.omega = np.linspace(0, np.pi, bins)
        self.powers = np.vander(self.omega, len(ORDERS), increasing=True)

    def sampled(self, strain: np.ndarray, template: np.ndarray) -> np.ndarray:
        """The overlap at each whole sample."""
        pair = (FrequencySeries(each, delta_f=1.0, copy=False) for each in (template, strain))
        return matched_filter_core(*pair, h_norm=1.0)[0].numpy()

    def near(
        self, strain: np.ndarray, templates: np.ndarray, sample: int
    ) -> Callable[[float], np.ndarray]:
        """The overlaps as a function of the shift from one `sample`."""
        product = templates.conj() * (strain * np.exp(1j * self.omega * sample))
        moments = product.real @ self.powers + 1j * (product.imag @ self.powers)
        moments *= 1j**ORDERS / factorial(ORDERS)
        return lambda shift: moments @ np.clip(shift, -2, 2) ** ORDERS


def _least(function: Callable[[float], float]) -> tuple[float, float]:
    """The least value within a sample, and where it is."""
    start = min(np.linspace(-1, 1, 9), key=function)
    found = minimize_scalar(
        lambda x: function(start + x),
        bounds=(-0.25, 0.25),
        method="bounded",
        options={"xatol": 1e-7},
    )
    return max(float(found.fun), 0.0), start + found.x


def _mode_mismatch(
    shifts: _Shifts, a: np.ndarray, b: np.ndarray
) -> tuple[float, tuple[float, float]]:
    """Eq. 16, with the shifts in time and phase that give it."""
    sample = int(np.abs(shifts.sampled(a, b)).argmax())
    overlap = shifts.near(a, b, sample)
    mismatch, shift = _least(lambda shift: 1 - float(np.abs(overlap(shift))))
    return mismatch, (sample + shift, float(np.angle(overlap(shift))))


def beyond_plane(overlaps: np.ndarray, gram: np.ndarray) -> float:
    """One minus Eq. 18: the share of the strain that no mix of h+ and h× holds."""
    return float(
        1 - overlaps @ np.linalg.solve(gram + 1e-14 * np.trace(gram) * np.eye(2), overlaps)
    )


def _symphony(shifts: _Shifts, strain: np.ndarray, polarizations: np.ndarray) -> float:
    # Edge-on, h× vanishes.
    units = polarizations / (np.linalg.norm(polarizations, axis=1, keepdims=True) + 1e-300)
    gram = (units @ units.conj().T).real
    plus, cross = (shifts.sampled(strain, unit) for unit in units)
    statistic = compute_max_snr_over_sky_loc_stat_no_phase(plus, cross, gram[0, 1], 1.0, 1.0)
    overlaps = shifts.near(strain, units, int(np.nanargmax(statistic.numpy())))
    return _least(lambda shift: beyond_plane(overlaps(shift).real, gram))[0]


def _symphony_over_phase(
    shifts: _Shifts,
    strain: np.ndarray,
    parts: np.ndarray,
    weights: Callable[[float], np.ndarray],
    dominant_peak: tuple[float, float],
) -> float:
    """From each mode's real and minus imaginary `parts`, starting where the 22 mode fits best."""
    sample, angle = round(dominant_peak[0]), dominant_peak[1]
    overlaps, gram = shifts.near(strain, parts, sample), (parts @ parts.conj().T).real

    def mismatch(shift_and_turn: np.ndarray) -> float:
        complex_weights = weights(shift_and_turn[1])
        mix = np.hstack([complex_weights.real, complex_weights.imag])
        return beyond_plane(mix @ overlaps(shift_and_turn[0]).real, mix @ gram @ mix.T)

    guesses = [np.array([dominant_peak[0] - sample, angle / 2 + half]) for half in (0, np.pi)]
    start = min(guesses, key=mismatch)
    options = {"initial_simplex": start + 0.02 * np.eye(3, 2), "xatol": 1e-3, "fatol": 1e-11}
    return max(float(minimize(mismatch, start, method="Nelder-Mead", options=options).fun), 0.0)
