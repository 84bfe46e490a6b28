"""Where the source starts a series, and which phase it calls zero.

Both follow the orbit's frequency, which is not quite half the 22 mode's, and a source's initial
conditions may put it a few M off the track of a longer run. Those offsets, in time and in phase
over Ω, are each a short series in v.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import helper, smoothstep
from ..knots import NEARLY_FINAL, Knots, at_frequency, first_crossing
from .features import symmetric_ratio
from .inspiral import Series, time_and_phase
from .plunge import Plunge, phase_from_anchor

# This long (in M) after the anchor, the frequency has reached all that it will.
SETTLED = 90.0


class StartRule(NamedTuple):
    """How a source starts."""

    powers: np.ndarray  #: of v / v_scale in the offsets, which also have its logarithm
    v_scale: float
    series_end: float  #: the highest MΩ at which the offsets apply
    latest: float  #: the source starts no later than this MΩ
    #: If so, its reference may lie anywhere on the orbit. If not, a later one means the latest
    #: start, and it cuts from its series what is not wanted.
    follows_orbit: bool


class Orbit(NamedTuple):
    """What has been predicted for one binary, besides its knots."""

    coefficients: np.ndarray  #: of the inspiral's series
    offsets: np.ndarray  #: the coefficients of the offset in time, then of that in phase
    join_time: float
    anchor: float
    plunge: Plunge  #: it has no coefficients unless the reference lies there


@helper
def start_term(rule: StartRule, j: int, v: float) -> float:
    """Term j of an offset. The last is a logarithm, for the 22 mode's tail."""
    x = v / rule.v_scale
    return x ** rule.powers[j] if j < len(rule.powers) else np.log(x)


@helper
def place_start(
    rule: StartRule, series: Series, orbit: Orbit, binary: np.void, knots: Knots, marks: np.void
) -> None:
    """Mark the `binary`'s start, and count the phase of its `knots` from its reference."""
    lower, reference = binary["omega_lower"], binary["omega_ref"]
    start, zero = _started_at(rule, series, orbit, knots, min(lower, rule.latest))
    if len(orbit.plunge.coefficients):
        zero = _late_zero(rule, series, orbit, binary, knots)
    elif reference != lower:
        _, zero = _started_at(rule, series, orbit, knots, min(reference, rule.latest))
    marks["start"] = marks["cut"] = start
    marks["highest_reference"] = orbit.plunge.highest_omega
    marks["highest_lower"] = NEARLY_FINAL * knots.omega[-1]
    if rule.latest < marks["highest_lower"]:  # a source that starts early if it must
        marks["highest_lower"] = max(marks["ringdown"] / 2, knots.omega[-1])
        if lower > rule.latest and not rule.follows_orbit:
            cut = max(first_crossing(knots, lower)[0], start + 1e-6)
            marks["cut"] = cut if cut < orbit.anchor + SETTLED else start
    phase = knots.phase
    for k in range(len(phase)):
        phase[k] -= zero


@helper
def _late_zero(
    rule: StartRule, series: Series, orbit: Orbit, binary: np.void, knots: Knots
) -> float:
    """The phase at a reference after the join, where the series gives way to the plunge."""
    reference, join = binary["omega_ref"], series.omegas[-1]
    _, early = _started_at(rule, series, orbit, knots, min(reference, rule.series_end))
    late = phase_from_anchor(orbit.plunge, reference / join) / symmetric_ratio(binary["delta"])
    for k in range(len(knots.time)):
        if knots.time[k] == orbit.anchor:
            late += knots.phase[k]
    return early + (late - early) * smoothstep((reference - join) / (rule.series_end - join))


@helper
def _started_at(
    rule: StartRule, series: Series, orbit: Orbit, knots: Knots, omega: float
) -> tuple[float, float]:
    """The time at which the source begins if started at `omega`, and the phase it calls zero."""
    if omega > rule.series_end:
        return at_frequency(knots, omega)
    time, phase = time_and_phase(series, orbit.coefficients, omega)
    v, count = np.cbrt(omega), len(rule.powers) + 1
    for j in range(count):
        term = start_term(rule, j, v)
        time += orbit.offsets[j] * term
        phase += orbit.offsets[count + j] * term * omega
    return orbit.join_time + time, phase
