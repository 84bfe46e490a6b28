"""Signals to compare: a source's, a surrogate's, and their transforms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import lal
import numpy as np
import scipy.fft
from pycbc.waveform import get_td_waveform

from ..sources.interface import Modes
from ..sources.reference import Point, Reference
from ..surrogate.binary.modes import Mode
from ..surrogate.generator import Surrogate
from .binaries import ORIENTATION, REQUIRED

Binary = Mapping[str, Any]


@dataclass(frozen=True)
class Signal:
    """Evenly sampled polarizations and m > 0 modes, in units of M / distance."""

    epoch: float  #: in seconds
    delta_t: float
    plus: np.ndarray
    cross: np.ndarray
    modes: Modes
    summed: Sequence[Mode] = ()  #: those of the modes that the polarizations hold

    @property
    def times(self) -> np.ndarray:
        """Those of the samples, in seconds."""
        return self.epoch + self.delta_t * np.arange(len(self.plus))

    @classmethod
    def of_source(cls, binary: Binary, reference: Reference, summed: Sequence[Mode]) -> Self:
        """From an evenly sampled `reference` at the binary's `point`."""
        times, modes = reference.times * seconds(binary), as_ordered(reference.modes, binary)
        weights = harmonic_weights(summed, binary["inclination"], binary["coa_phase"])
        plus, cross = (weights @ np.array([modes[mode] for mode in summed])).real
        return cls(times[0], _step_of(times), plus, cross, modes, summed)

    @classmethod
    def of_surrogate(cls, surrogate: Surrogate, binary: Binary, times: np.ndarray) -> Self:
        """The surrogate's default signal at even `times`, with all of its modes."""
        plus, cross = surrogate.td_polarizations(times, **surrogate_keywords(binary))
        modes = surrogate_modes(surrogate, binary, times)
        return cls(times[0], _step_of(times), plus, cross, modes, surrogate.model.default_modes)


def _step_of(times: np.ndarray) -> float:
    return (times[-1] - times[0]) / (len(times) - 1)


def as_ordered(modes: Modes, binary: Binary) -> Modes:
    """A source's `modes`, which have the heavier body first, for the `binary`'s own order."""
    sign = 1 if binary["mass1"] >= binary["mass2"] else -1
    return {(l, m): sign**m * mode.astype(complex) for (l, m), mode in modes.items()}


def surrogate_modes(surrogate: Surrogate, binary: Binary, times: np.ndarray) -> Modes:
    """All that it has with m > 0, at `times` in seconds."""
    every = surrogate.model.modes
    found = surrogate.td_modes(times, **surrogate_keywords(binary), mode_array=every)
    return {mode: found[mode] for mode in every}


def seconds(binary: Binary) -> float:
    """The total mass as a time."""
    return (binary["mass1"] + binary["mass2"]) * lal.MTSUN_SI


def surrogate_keywords(binary: Binary) -> dict[str, Any]:
    """With the distance at which strain is in units of M / distance."""
    distance = seconds(binary) * lal.C_SI / (1e6 * lal.PC_SI)
    return {name: binary[name] for name in (*REQUIRED, *ORIENTATION)} | {"distance": distance}


def point(binary: Binary) -> Point:
    """What the source is run with, for this `binary`."""
    heavy, light = "12" if binary["mass1"] >= binary["mass2"] else "21"
    ratio, omega = binary[f"mass{heavy}"] / binary[f"mass{light}"], np.pi * binary["f_lower"]
    spins = float(binary[f"spin{heavy}z"]), float(binary[f"spin{light}z"])
    return float(ratio), *spins, float(omega * seconds(binary))


def harmonic_weights(modes: Sequence[Mode], inclination: float, coa_phase: float) -> np.ndarray:
    """The (2, modes) w with (h+, h×) = Re(w @ h_lm), from LAL's harmonics and not from ours."""
    direct, mirror = (
        np.array(
            [
                sign**l
                * lal.SpinWeightedSphericalHarmonic(
                    inclination, np.pi / 2 - coa_phase, -2, l, sign * m
                )
                for l, m in modes
            ]
        )
        for sign in (1, -1)
    )
    return np.array([direct + mirror.conj(), 1j * (direct - mirror.conj())])


@dataclass(frozen=True)
class Frame:
    """One window in absolute time and one grid of frequencies, for all signals of a comparison."""

    start: float
    faded_in: float
    duration: float
    bins: int

    @classmethod
    def around(cls, *signals: Signal) -> Self:
        """Fades in over the first tenth. The steps must be multiples of the finest."""
        start, end = max(each.epoch for each in signals), max(each.times[-1] for each in signals)
        step = max(each.delta_t for each in signals)
        needed = (end - min(each.epoch for each in signals)) / step + 256
        half = scipy.fft.next_fast_len(int(needed / 2) + 1, real=True)
        return cls(start, start + (end - start) / 10, 2 * half * step, half + 1)

    @property
    def frequencies(self) -> np.ndarray:
        """Those of the bins, in Hz."""
        return np.arange(self.bins) / self.duration

    def transform(self, signal: Signal, series: np.ndarray) -> np.ndarray:
        """The spectra of real series sampled like `signal`, with t = 0 as their origin."""
        fade = np.sin(np.pi / 2 * np.interp(signal.times, (self.start, self.faded_in), (0, 1))) ** 2
        spectra = scipy.fft.rfft(series * fade, round(self.duration / signal.delta_t))[
            ..., : self.bins
        ]
        spectra *= signal.delta_t * np.exp(-2j * np.pi * signal.epoch * self.frequencies)
        return spectra


def plain_mismatch(reference: np.ndarray, other: np.ndarray) -> float:
    """½‖a − b‖² / ‖a‖², over all of the arrays."""
    return float(0.5 * (np.linalg.norm(reference - other) / np.linalg.norm(reference)) ** 2)


def plain_between(reference: Signal, other: Signal) -> float:
    """The plain mismatch of two signals' polarizations, whatever their grids."""
    frame = Frame.around(reference, other)
    return plain_mismatch(
        *(frame.transform(s, np.array([s.plus, s.cross])) for s in (reference, other))
    )


def signal_of(approximant: str, delta_t: float = 1 / 4096, **binary: Any) -> Signal:
    """The polarizations that `get_td_waveform` gives, in its own units."""
    plus, cross = get_td_waveform(approximant=approximant, delta_t=delta_t, **binary)
    return Signal(float(plus.start_time), plus.delta_t, plus.numpy(), cross.numpy(), {})
