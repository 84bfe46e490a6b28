"""A regression: features -> network and polynomial baseline -> PCA components -> values."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..compiled import helper, padded, span, times_matrix
from .features import MAX_GATES, Features
from .network import MAX_WIDTH, Layers, forward, stored_layers, width_of

#: Where a packed regression's weights begin, and its sizes.
SHAPE = np.dtype(
    [(name, np.int64) for name in ("offset", "depth", "width", "terms", "gates", "rank", "values")]
)


@dataclass(frozen=True)
class Regression:
    """values = Σ_g gate_g · [polynomial terms, last hidden layer] @ readout[:, g] @ basis."""

    layers: Layers
    readout: np.ndarray  #: (terms + width, gates, components)
    basis: np.ndarray  #: (components, values): the principal components

    @property
    def width(self) -> int:
        """That of its hidden layers, or 0 if it has none."""
        return self.layers[0].shape[-1] if self.layers else 0

    @property
    def terms(self) -> int:
        """How many polynomial terms it uses."""
        return len(self.readout) - self.width

    def check(self, features: Features, values: int) -> None:
        """Raise unless it takes these `features` to so many `values`."""
        # Compiled code checks no bounds, so a shape that does not fit must never reach it.
        width = width_of(self.layers, len(features.inputs))
        if (
            self.readout.ndim != 3
            or self.basis.shape != (self.readout.shape[2], values)
            or not 0 < self.terms <= len(features.degrees)
            or not 0 < self.readout.shape[1] <= MAX_GATES
            or max(width, len(features.inputs), self.readout[0].size) > MAX_WIDTH
        ):
            raise ValueError("the shapes of its arrays do not fit its modes and knots")

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Its arrays in single precision, under names that begin with `prefix`."""
        arrays = {f"layer{depth}": layer for depth, layer in enumerate(self.layers)}
        arrays |= {"readout": self.readout, "basis": self.basis}
        return {prefix + name: array.astype(np.float32) for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], prefix: str = "") -> Self:
        """The inverse of `to_arrays`."""
        layers = stored_layers(arrays, prefix)
        return cls(layers, arrays[f"{prefix}readout"], arrays[f"{prefix}basis"])


class Workspace(NamedTuple):
    """One binary's features, and room to work out regressions on them."""

    weights: np.ndarray  #: from `pack`
    terms: np.ndarray
    inputs: np.ndarray
    gates: np.ndarray
    components: np.ndarray
    product: np.ndarray
    baseline: np.ndarray


def pack(regressions: list[Regression]) -> tuple[np.ndarray, np.ndarray]:
    """All weights in one array, and each regression's SHAPE.

    Weights are single precision, so that they stay in the CPU's cache. Arithmetic is double.
    """
    arrays: list[np.ndarray] = []
    shapes = []
    for each in regressions:
        sizes = len(each.layers), each.width, each.terms, each.readout.shape[1], *each.basis.shape
        shapes.append((sum(array.size for array in arrays), *sizes))
        arrays += [*each.layers, each.readout, each.basis]
    return padded(*arrays, dtype=np.float32), np.array(shapes, SHAPE)


@helper
def make_workspace(weights: np.ndarray, shapes: np.ndarray, features: Features) -> Workspace:
    """Room for packed regressions of these `shapes`."""
    most_terms = 0
    for shape in shapes:
        most_terms = max(most_terms, shape["terms"])
    terms, inputs, gates = np.empty(most_terms), np.empty(len(features.inputs)), np.empty(MAX_GATES)
    rows = np.empty((3, MAX_WIDTH + 8))
    return Workspace(weights, terms, inputs, gates, rows[0], rows[1], rows[2])


@helper
def predict_components(shape: np.void, work: Workspace) -> int:
    """Put a packed regression's PCA components in the workspace. Returns its basis's offset."""
    weights, terms, inputs, gates, vector, product, baseline = work
    width, count, rank = shape["width"], shape["terms"], shape["rank"]
    offset = forward(
        weights, shape["offset"], shape["depth"], width, False, inputs, vector, product
    )
    columns = shape["gates"] * rank
    times_matrix(terms, count, weights, offset, columns, baseline, columns)
    times_matrix(vector, width, weights, offset + count * columns, columns, product, columns)
    for k in range(rank):
        vector[k] = 0.0
    for g in range(shape["gates"]):
        for k in span(0, rank):
            at = np.uint64(g * rank) + k
            vector[k] += gates[g] * (baseline[at] + product[at])
    return offset + (count + width) * columns


@helper
def predict(shape: np.void, work: Workspace, out: np.ndarray) -> None:
    """Fill `out` with all of a packed regression's values."""
    basis, size = predict_components(shape, work), shape["values"]
    times_matrix(work.components, shape["rank"], work.weights, basis, size, out, size)
