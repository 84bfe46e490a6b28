"""All that gives a model's numbers their meaning. A recipe sets it, and its file keeps it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..binary.domain import Domain
from ..waveform.frequency_domain import Transform
from ..waveform.merger_spectrum import make_window
from ..waveform.stationary_phase import BLEND_KNOTS
from . import inspiral, merger
from .features import Features, Inputs, polynomial_degrees


@dataclass(frozen=True)
class Geometry:
    """Where the knots lie, what the regressions see, and how a spectrum is made.

    Times and frequencies are in units of the total mass M, and v = (MΩ)^(1/3).
    """

    join_omega: float  #: Ω at which the inspiral's series ends and the merger's knots begin
    series_end: float  #: the v up to which the series is fitted, past the join
    series_powers: tuple[int, ...]  #: the learned powers of v in the inspiral's phase
    inspiral_knots: int
    inspiral_spacing: float  #: their step in ln Ω
    merger_knots: tuple[int, int]  #: how many lie before the anchor, and how many after
    merger_scale: float  #: knot k lies at merger_scale × sinh(merger_rate × k) from the anchor,
    merger_rate: float
    widening_power: (
        int  #: but early ones lie wider apart, by a factor whose log has this power of k
    )
    start_powers: tuple[int, ...]  #: the powers of v in the offsets of the source's start
    start_series_end: float  #: the highest Ω at which those offsets apply
    degree_costs: tuple[int, int, int]  #: polynomial terms in (δ, S, D) come in order of this cost
    exchange_symmetric: bool  #: whether the source is continuous across m1 = m2
    inputs: tuple[str, ...]  #: which of `features.Inputs` the networks see
    fft_samples: int  #: in the merger's FFT
    fft_step: float  #: a coarser one than 2 would lose a 55 mode's ringdown
    fft_after_zero: int  #: so many of the samples have t ≥ 0
    fft_faded_in: float  #: the time from which the FFT takes the signal in full
    blend_knot: int  #: this many knots before the anchor, the spectrum is the FFT's alone

    def __post_init__(self) -> None:
        # Compiled code checks no bounds, so a size that does not fit must never reach it.
        before, after = self.merger_knots
        fits = {
            "join_omega": 1e-3 <= self.join_omega < self.start_series_end,
            "series_end": self.start_series_end <= self.series_end**3 < 0.1,
            "series_powers": _are_powers(self.series_powers)
            and {0, 3}.isdisjoint(self.series_powers),  # these only shift the phase and the time
            "inspiral_knots": 16 <= self.inspiral_knots <= 4096,
            "inspiral_spacing": 1e-3 <= self.inspiral_spacing <= min(0.2, 40 / self.inspiral_knots),
            "merger_knots": 16 <= before <= 512 and 16 <= after <= 512,
            "merger_scale": 1 <= self.merger_scale <= 100,
            "merger_rate": 0 < self.merger_rate * max(before, after) <= 10,
            "widening_power": 3 <= self.widening_power <= 8,
            "start_powers": _are_powers(self.start_powers),
            "degree_costs": len(self.degree_costs) == 3 and min(self.degree_costs) > 0,
            "inputs": bool(self.inputs) and set(self.inputs) <= set(Inputs._fields),
            "fft_samples": 256 <= self.fft_samples <= 2**16,
            "fft_step": 0.25 <= self.fft_step <= 2,
            "fft_after_zero": 0 < self.fft_after_zero < self.fft_samples / 2,
            "fft_faded_in": -self._fft_lead < self.fft_faded_in < 0,
            "blend_knot": 0 <= self.blend_knot <= before - BLEND_KNOTS,
        }
        if unfit := [name for name, fit in fits.items() if not fit]:
            raise ValueError(
                f"{unfit[0]} = {getattr(self, unfit[0])} is out of range, or does not fit the "
                "rest of the geometry"
            )

    @property
    def v_join(self) -> float:
        """v at the join."""
        return self.join_omega ** (1 / 3)

    @cached_property
    def series(self) -> inspiral.Series:
        """The inspiral's terms and knots."""
        steps = np.arange(1 - self.inspiral_knots, 1)
        omegas = self.join_omega * np.exp(self.inspiral_spacing * steps)
        return inspiral.make_series(self.series_powers, omegas, self.inspiral_spacing)

    @cached_property
    def grid(self) -> np.ndarray:
        """The merger's knots, of which the first is also the inspiral's last."""
        before, after = self.merger_knots
        return merger.make_grid(
            before, after, self.merger_scale, self.merger_rate, self.widening_power
        )

    @cached_property
    def degrees(self) -> np.ndarray:
        """Those of the polynomial terms, in their order."""
        return polynomial_degrees(self.degree_costs)

    def features(self, domain: Domain) -> Features:
        """What the regressions see of a binary in this `domain`."""
        inputs = np.array([Inputs._fields.index(name) for name in self.inputs])
        limits = float(domain.max_delta), float(domain.max_spin)
        return Features(self.degrees, inputs, self.exchange_symmetric, *limits)

    @cached_property
    def transform(self) -> Transform:
        """What `frequency_domain` needs."""
        window = make_window(
            self.fft_samples, self.fft_step, self.fft_after_zero, self.fft_faded_in
        )
        anchor = 1 + self.merger_knots[1]
        return Transform(window, anchor + self.blend_knot, anchor)

    @cached_property
    def omega_before_window(self) -> float:
        """A frequency that any binary is still below when the FFT's window opens."""
        return self.omega_before(np.inf, self._fft_lead / 2)

    def omega_before(self, omega: float, duration: float) -> float:
        """A frequency that any binary is still below, `duration` before it reaches `omega`."""
        fastest = 4 * 256 / 5 * 0.25  # four times the Newtonian chirp at equal masses
        return (min(omega, self.join_omega) ** (-8 / 3) + fastest * duration) ** (-3 / 8)

    @property
    def _fft_lead(self) -> float:
        return self.fft_step * (self.fft_samples - self.fft_after_zero)


def _are_powers(powers: tuple[int, ...]) -> bool:
    return 0 < len(powers) <= 32 and 0 <= min(powers) <= max(powers) <= 64
