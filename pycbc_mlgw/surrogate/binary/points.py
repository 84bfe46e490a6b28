"""A caller's times or frequencies. The kernels want them sorted, and the caller may not."""

from typing import Any

import numpy as np

from ..compiled import kernel
from .parameters import LARGEST, as_floats, as_number


def sort_points(
    name: str, values: Any, lowest: float
) -> tuple[np.ndarray, np.ndarray | None, tuple[int, ...]]:
    """Checked points in order, the order if they were not in it, and their shape."""
    given = as_floats(name, values)
    points, order = given.ravel(), None
    if not points.flags.writeable:
        points = points.copy()  # numba would compile everything again for a read-only array
    if not _is_sorted_within(points, lowest, LARGEST):
        order = np.argsort(points)
        points = points[order]
        for extreme in points[0], points[-1]:
            as_number(f"one of the {name}", extreme, lowest)
    return points, order, given.shape


def unsort(out: np.ndarray, order: np.ndarray | None) -> np.ndarray:
    """Put the results for sorted points back in the caller's order."""
    if order is not None:
        for row in out.reshape(-1, len(order)):
            row[order] = row.copy()
    return out


@kernel
def _is_sorted_within(points: np.ndarray, lowest: float, highest: float) -> bool:
    in_order = len(points) == 0 or (lowest <= points[0] and points[-1] <= highest)
    for i in range(len(points) - 1):
        in_order &= points[i] <= points[i + 1]
    return in_order
