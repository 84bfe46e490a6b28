"""Polynomial pieces between knots, and how sorted points are dealt out among them."""

from typing import Any

import numpy as np

from .compiled import helper, inlined, span

# Points are worked on in blocks that fit the first-level cache.
BLOCK, LANES = 256, 8
ROW = BLOCK + LANES
# Pieces are counted without a sign, for the reason that `span` gives.
FIRST_PIECE: Any = np.uint64(0)


@helper
def _quintic(
    width: float, rise: float, slopes: tuple[float, float], curvatures: tuple[float, float]
) -> tuple[float, float, float]:
    """The three highest coefficients of the quintic that meets both ends to second order."""
    inverse = 1.0 / width
    value = ((rise * inverse - slopes[0]) * inverse - 0.5 * curvatures[0]) * inverse
    slope = ((slopes[1] - slopes[0]) * inverse - curvatures[0]) * inverse
    curvature = 0.5 * (curvatures[1] - curvatures[0]) * inverse
    return (
        10 * value - 4 * slope + curvature,
        (7 * slope - 15 * value - 2 * curvature) * inverse,
        (6 * value - 3 * slope + curvature) * inverse * inverse,
    )


@helper
def quintics(x: np.ndarray, y: np.ndarray, slope: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Hermite's quintics, as (6, knots) coefficients of powers of the distance from each knot."""
    out = np.zeros((6, len(x)))
    for k in range(len(x) - 1):
        out[0, k], out[1, k], out[2, k] = y[k], slope[k], 0.5 * curvature[k]
        out[3, k], out[4, k], out[5, k] = _quintic(
            x[k + 1] - x[k],
            y[k + 1] - y[k],
            (slope[k], slope[k + 1]),
            (curvature[k], curvature[k + 1]),
        )
    return out


@helper
def cubics(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each row, the cubics through the four nearest knots: (rows, 4, knots) coefficients.

    They are local, so a value does not depend on how many knots were decoded. The first and
    the last two are zero.
    """
    count = len(x)
    out = np.empty((len(rows), 4, count))
    inverse = np.empty((3, count))
    for gap in range(3):
        later = x[gap + 1 :]
        for k in range(len(later)):
            inverse[gap, k] = 1.0 / (later[k] - x[k])
    for row in range(len(rows)):
        y = rows[row]
        for power in range(4):
            out[row, power, 0] = out[row, power, -2] = out[row, power, -1] = 0.0
        for k in range(count - 3):  # Newton's divided differences over knots k to k + 3
            before = (y[k + 1] - y[k]) * inverse[0, k]
            first = (y[k + 2] - y[k + 1]) * inverse[0, k + 1]
            after = (y[k + 3] - y[k + 2]) * inverse[0, k + 2]
            second = (first - before) * inverse[1, k]
            third = ((after - first) * inverse[1, k + 1] - second) * inverse[2, k]
            behind, width = x[k + 1] - x[k], x[k + 2] - x[k + 1]
            out[row, 0, k + 1] = y[k + 1]
            out[row, 1, k + 1] = first - width * (second + third * behind)
            out[row, 2, k + 1] = second + third * (behind - width)
            out[row, 3, k + 1] = third
    return out


@inlined
def quintic_at(c: np.ndarray, k: int, d: float) -> float:
    """The k-th of the `quintics`, a distance d past its knot."""
    return c[0, k] + d * (c[1, k] + d * (c[2, k] + d * (c[3, k] + d * (c[4, k] + d * c[5, k]))))


@inlined
def cubic_at(c: np.ndarray, row: int, k: int, d: float) -> float:
    """The k-th of a row's `cubics`, a distance d past its knot."""
    return c[row, 0, k] + d * (c[row, 1, k] + d * (c[row, 2, k] + d * c[row, 3, k]))


@inlined
def fill_points(
    given: np.ndarray,
    start: float,
    step: float,
    first: int,
    count: int,
    scale: float,
    out: np.ndarray,
) -> None:
    """`scale` × `count` of a grid's points from `first`: `given` ones, or else evenly spaced."""
    if len(given):
        for i in span(0, count):
            out[i] = scale * given[np.uint64(first) + i]
    else:
        for i in range(count):
            out[i] = scale * (start + step * (first + i))


@inlined
def next_piece(
    x: np.ndarray, knot: int, points: np.ndarray, start: int, count: int
) -> tuple[int, int, int]:
    """The piece from `knot` on that holds points[start], and where its points stop.

    The stop is also given rounded up to whole vectors, which are quicker than a remainder. So
    arrays need LANES spare places, and the next piece overwrites the excess.
    """
    k, last, stop = np.int64(knot), len(x) - 2, count
    while k < last and x[k + 1] <= points[start]:
        k += 1
    if k < last and points[count - 1] >= x[k + 1]:
        stop = start + 1
        while stop + LANES < count and points[stop + LANES] < x[k + 1]:
            stop += LANES
        while points[stop] < x[k + 1]:
            stop += 1
    return np.uint64(k), stop, start + (stop - start + LANES - 1) // LANES * LANES  # type: ignore[return-value]
