"""Least squares and PCA, over rows that come a block at a time."""

from collections.abc import Iterable

import numpy as np
import scipy.linalg

#: Two matrices that have their rows in common.
Rows = tuple[np.ndarray, np.ndarray]

# Directions that the data pin down less than this are left at zero, so that weights stay small
# enough for single precision.
RIDGE = 1e-7


def condensed(blocks: Iterable[Rows]) -> Rows:
    """A few rows whose columns have the same inner products as those of all `blocks` stacked.

    So they have the same least-squares solutions and principal axes. They are the triangle of a
    QR decomposition, which keeps the precision that the inner products themselves would lose.
    """
    so_far: list[np.ndarray] = []
    for left, right in blocks:
        rows = np.vstack([*so_far, np.hstack([left, right])])
        so_far = [triangle := scipy.linalg.qr(rows, mode="raw")[1]]
    return triangle[:, : left.shape[1]], triangle[:, left.shape[1] :]


def least_squares(design: np.ndarray, targets: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
    """Minimise |design @ x − targets|² + (ridge · |design| · |x|)²."""
    left, singular, right = scipy.linalg.svd(design, full_matrices=False)
    gain = singular / (singular**2 + (ridge * singular[0]) ** 2)
    return (right.conj().T * gain) @ (left.conj().T @ targets)


def principal_components(measured: np.ndarray, values: np.ndarray, count: int) -> Rows:
    """Axes (measured, count) and a basis (count, values): measured @ axes @ basis ≈ values.

    `measured` is a linear map of `values` in which distance is what matters to a mismatch. The
    mean is not taken out, since an odd mode must vanish with its gates.
    """
    axes = scipy.linalg.svd(measured, full_matrices=False)[2][:count].T
    return axes, scipy.linalg.lstsq(measured @ axes, values)[0]
