"""Keras networks, trained with Nadam. The only module that imports TensorFlow."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from .recipe import Network

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import tensorflow as tf

REPORTS = 25
ROUND = 50  # steps
HELD_OUT = 0.05
JUDGED = 2**14  # the most rows that a reported loss is taken over


@dataclass(frozen=True)
class Trained:
    """A network, and how its loss fell."""

    layers: list[np.ndarray]  #: each (inputs + 1, outputs) with the bias last, on the raw inputs
    losses: np.ndarray  #: (about REPORTS, 3): the step, the training loss and the held-out loss


def smooth_ramp(x: tf.Tensor) -> tf.Tensor:
    """`surrogate.model.network.smooth_ramp`, for tensors."""
    return x * (0.5 + 0.5 * x * tf.math.rsqrt(4.0 + x * x))


class _RotatedNadam:
    """Nadam along the principal axes of each weight matrix's gradients (arXiv:2409.11321).

    On smooth targets it ends several times closer. Until `rotate` is called, it is plain Nadam.
    """

    def __init__(self, weights: list[keras.Variable], schedule: object) -> None:
        self.weights = weights
        shapes = [(1, *each.shape)[-2:] for each in weights]
        self.steps = [keras.Variable(np.zeros(shape, np.float32)) for shape in shapes]
        self.axes = [[tf.Variable(tf.eye(size)) for size in shape] for shape in shapes]
        self.spreads = [[tf.Variable(tf.zeros((size, size))) for size in shape] for shape in shapes]
        self.nadam = keras.optimizers.Nadam(schedule, beta_1=0.95, beta_2=0.99, epsilon=1e-9)
        self.nadam.build(self.steps)
        self.rotate = tf.function(self._rotate)

    def apply(self, gradients: list[tf.Tensor]) -> None:
        """Take one step."""
        rotated = []
        for gradient, step, (left, right), (rows, columns) in zip(
            gradients, self.steps, self.axes, self.spreads, strict=True
        ):
            matrix = tf.reshape(gradient, step.shape)
            rows.assign(0.99 * rows + tf.matmul(matrix, matrix, transpose_b=True))
            columns.assign(0.99 * columns + tf.matmul(matrix, matrix, transpose_a=True))
            rotated.append(tf.matmul(left, matrix, transpose_a=True) @ right)
            step.assign(tf.zeros(step.shape))
        self.nadam.apply(rotated, self.steps)
        for weight, step, (left, right) in zip(self.weights, self.steps, self.axes, strict=True):
            change = tf.matmul(left @ step.value, right, transpose_b=True)
            weight.assign_add(tf.reshape(change, weight.shape))

    def _rotate(self) -> None:
        """One power iteration, so that the axes move smoothly and Nadam's moments stay of use."""
        for axes, spread in zip(chain(*self.axes), chain(*self.spreads), strict=True):
            scaled = spread / (tf.linalg.trace(spread) + 1e-30)
            rotated, triangle = tf.linalg.qr(scaled @ axes + 1e-7 * axes)
            axes.assign(rotated * tf.where(tf.linalg.diag_part(triangle) < 0, -1.0, 1.0))


def train(
    inputs: np.ndarray,
    targets: np.ndarray,
    gates: np.ndarray,
    scales: np.ndarray,
    settings: Network,
    seed: int,
    activation: str | Callable = smooth_ramp,
    linear: np.ndarray | None = None,
) -> Trained:
    """Minimise the mean of |Σ_g gates[:, g] · network(inputs)[:, g] · scales − targets|².

    If the `settings` are robust, it is not squared.
    Shapes are inputs (n, i), targets (n, k), gates (n, g) and scales (k,). Any multiple of the
    columns of `linear` (n, p) may be added for free: the network learns only what they cannot.
    """
    keras.utils.set_random_seed(seed)
    centre, spread = inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0), inputs.std(axis=0), 1)
    shape = (gates.shape[1], targets.shape[1])
    hidden = [
        keras.layers.Dense(settings.units, activation, kernel_initializer=_initializer(activation))
        for _ in range(settings.layers)
    ]
    last = keras.layers.Dense(shape[0] * shape[1], kernel_initializer="zeros")
    network = keras.Sequential([keras.Input(inputs.shape[1:]), *hidden, last])
    linear = np.zeros((len(inputs), 1)) if linear is None else linear
    free = keras.Variable(np.zeros((linear.shape[1], shape[1]), np.float32))
    variables = [*network.trainable_variables, free]
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, settings.steps, 1e-3, warmup_target=settings.learning_rate, warmup_steps=200
    )
    optimizer = _RotatedNadam(variables, schedule)
    data = [
        tf.constant(a, tf.float32) for a in ((inputs - centre) / spread, gates, linear, targets)
    ]

    def loss(rows: tf.Tensor) -> tf.Tensor:
        x, gate, terms, y = (tf.gather(array, rows) for array in data)
        outputs = tf.reshape(network(x), (-1, *shape)) * gate[:, :, None]
        error = (tf.reduce_sum(outputs, axis=1) + terms @ free) * scales.astype(np.float32) - y
        squares = tf.reduce_sum(error * error, axis=1)
        return tf.reduce_mean(tf.sqrt(squares + 1e-12) if settings.robust else squares)

    @tf.function(jit_compile=True)  # a Python loop over such small steps would be 20 times slower
    def run(batches: tf.Tensor) -> None:
        for rows in batches:
            with tf.GradientTape() as tape:
                value = loss(rows)
            optimizer.apply(tape.gradient(value, variables))

    rng = np.random.default_rng(seed)
    held_out, used = np.split(rng.permutation(len(inputs)), [max(int(HELD_OUT * len(inputs)), 1)])
    rounds, losses = settings.steps // ROUND, []
    for done in range(1, rounds + 1):
        run(tf.constant(rng.choice(used, (ROUND, settings.batch_size)), tf.int32))
        if settings.precondition:
            optimizer.rotate()
        if (rounds - done) % max(rounds // REPORTS, 1) == 0:
            losses.append(
                (done * ROUND, *(float(loss(rows[:JUDGED])) for rows in (used, held_out)))
            )

    layers = [np.vstack(layer.get_weights()).astype(float) for layer in (*hidden, last)]
    layers[0][-1] -= (centre / spread) @ layers[0][:-1]
    layers[0][:-1] /= spread[:, None]
    layers[-1] *= np.tile(scales, shape[0])
    return Trained(layers, np.array(losses))


def _initializer(activation: str | Callable) -> str:
    return "he_normal" if activation is smooth_ramp else "glorot_uniform"
