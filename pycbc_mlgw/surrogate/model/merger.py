"""The knots from the join to the end of the ringdown.

They lie at times τ from the source's anchor, which is a time near the peak at which mergers line
up smoothly. The early ones are moved wider apart, until the first falls on the join.
"""

import numpy as np

from ..compiled import helper
from ..knots import Knots

#: A knot's τ / M before any widening, and its share in the widening. Each comes with its first
#: and second derivative in the knot's index.
KNOT = np.dtype(
    [(f"{name}{order}", float) for name in ("tau", "share") for order in ("", "_1", "_2")]
)


def make_grid(before: int, after: int, scale: float, rate: float, power: int) -> np.ndarray:
    """A KNOT record for each index from −`before` to `after`."""
    index = np.arange(-before, after + 1, dtype=float)
    grid, early = np.empty(len(index), KNOT), np.maximum(-index / before, 0.0)
    grid["tau"] = scale * np.sinh(rate * index)
    grid["tau_1"] = scale * (rate * np.cosh(rate * index))
    grid["tau_2"] = scale * (rate**2 * np.sinh(rate * index))
    grid["share"] = early**power
    grid["share_1"] = -power * early ** (power - 1) / before
    grid["share_2"] = power * (power - 1) * early ** (power - 2) / before**2
    return grid


@helper
def log_widening(grid: np.ndarray, duration: float) -> float:
    """The log of the factor that puts the first knot `duration` (in M) before the anchor."""
    return np.log(duration / -grid[0]["tau"])


@helper
def widened(knot: np.ndarray, widening: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """τ / M of a `knot`, or of a whole grid, with its first and second derivative in the index."""
    tau, slope, curvature = knot["tau"], knot["tau_1"], knot["tau_2"]
    factor, rate = np.exp(widening * knot["share"]), widening * knot["share_1"]
    return (
        factor * tau,
        factor * (slope + rate * tau),
        factor * (curvature + 2 * rate * slope + (rate * rate + widening * knot["share_2"]) * tau),
    )


@helper
def fill_knots(
    grid: np.ndarray, gains: np.ndarray, eta: float, anchor: float, knots: Knots
) -> None:
    """Continue the inspiral's `knots` from the join.

    `gains` holds η × the phase gained on the join's frequency at each knot, and then its first
    and its second derivative in the index.
    """
    count = len(grid)
    first = len(knots.time) - count
    join, join_omega = knots.time[first], knots.omega[first]
    widening = log_widening(grid, anchor - join)
    for k in range(1, count):
        tau, rate, acceleration = widened(grid[k], widening)
        gain, gain_rate = gains[k] / eta, gains[count + k] / (eta * rate)
        knots.time[first + k] = anchor + tau
        knots.phase[first + k] = join_omega * (anchor + tau - join) + gain
        knots.omega[first + k] = join_omega + gain_rate
        knots.chirp[first + k] = (gains[2 * count + k] / eta - gain_rate * acceleration) / rate**2
