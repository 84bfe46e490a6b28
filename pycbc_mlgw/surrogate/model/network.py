"""A network's hidden layers: the one forward pass, for every encoding and for training."""

from itertools import pairwise

import numpy as np

from ..compiled import helper, inlined, kernel, padded, times_matrix

#: Each is (inputs + 1, width), with the bias last. All have one width, and there may be none.
Layers = tuple[np.ndarray, ...]

MAX_WIDTH = 2048


def stored_layers(arrays: dict[str, np.ndarray], prefix: str) -> Layers:
    """The `arrays` named prefix + "layer0", prefix + "layer1" and so on."""
    depth = sum(key.startswith(f"{prefix}layer") for key in arrays)
    return tuple(arrays[f"{prefix}layer{each}"] for each in range(depth))


def width_of(layers: Layers, inputs: int) -> int:
    """The width of the `layers`, or an error if they do not fit so many `inputs` or each other."""
    width = layers[0].shape[-1] if layers else 0
    sizes = [inputs] + [width] * len(layers)
    # Compiled code checks no bounds, so a shape that does not fit must never reach it.
    if [layer.shape for layer in layers] != [(a + 1, b) for a, b in pairwise(sizes)]:
        raise ValueError("the shapes of a network's arrays do not fit together")
    return width


def hidden_values(layers: Layers, inputs: np.ndarray, sigmoid: bool = False) -> np.ndarray:
    """The last of the `layers` for each row of `inputs`: (rows, width)."""
    width, inputs = width_of(layers, inputs.shape[1]), np.ascontiguousarray(inputs, float)
    return _hidden_values(padded(*layers), len(layers), width, sigmoid, inputs)


@kernel
def _hidden_values(
    weights: np.ndarray, depth: int, width: int, sigmoid: bool, inputs: np.ndarray
) -> np.ndarray:
    out, room = np.empty((len(inputs), width)), max(width, inputs.shape[1]) + 1
    vector, product = np.empty(room), np.empty(room)
    for row in range(len(inputs)):
        forward(weights, 0, depth, width, sigmoid, inputs[row], vector, product)
        for i in range(width):
            out[row, i] = vector[i]
    return out


@inlined
def smooth_ramp(x: float) -> float:
    """Like SiLU, but with a square root, which vectorises, in place of the exponential."""
    return x * (0.5 + 0.5 * x / np.sqrt(4.0 + x * x))


@helper
def forward(
    weights: np.ndarray,
    offset: int,
    depth: int,
    width: int,
    sigmoid: bool,
    inputs: np.ndarray,
    vector: np.ndarray,
    product: np.ndarray,
) -> int:
    """Leave in `vector` the last of the layers that begin at `offset`, and return where they end.

    The activation is `smooth_ramp`, or the paper's `sigmoid`. `product` is scratch space.
    """
    size = len(inputs)
    for i in range(size):
        vector[i] = inputs[i]
    for _ in range(depth):
        vector[size] = 1.0
        times_matrix(vector, size + 1, weights, offset, width, product, width)
        offset, size = offset + (size + 1) * width, width
        if sigmoid:
            for i in range(width):
                vector[i] = 0.5 + 0.5 * np.tanh(0.5 * product[i])
        else:
            for i in range(width):
                vector[i] = smooth_ramp(product[i])
    return offset
