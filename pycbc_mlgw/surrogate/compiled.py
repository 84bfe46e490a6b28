"""How the core is compiled, and the arithmetic that its kernels share."""

import math
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable

# Fused multiply-adds only: the rest of fastmath would assume away NaN and reorder sums.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy"}
_DIGEST = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py")))))


class _Cache(FunctionCache):
    """numba's cache, but where a file is cut short or cannot be written, it compiles again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file may raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # saving reads the index first
            super().save_overload(sig, data)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    # numba's cache notices a change to the kernel's own file only, not to its helpers'. And
    # variants of a closure that share a name can overwrite each other when compiled at once.
    enclosed = repr([cell.cell_contents for cell in function.__closure__ or ()])
    function.__qualname__ += f"_{zlib.crc32(enclosed.encode(), _DIGEST):08x}"
    compiled: Any = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # nowhere to keep a cache: each process compiles for itself
        compiled._cache = _Cache(function)  # as cache=True does
    return compiled


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that kernels call. Called from Python, it runs as plain Python."""
    return register_jitable(**_OPTIONS)(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that is copied into its callers' loops."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def _on_stack(context: Any, rows: types.IntegerLiteral, columns: types.IntegerLiteral) -> Any:
    """An empty array of doubles with a constant shape, which must not outlive its function.

    The compiler knows that it overlaps no other array, and so need not check before each loop.
    """
    kind, shape = types.Array(types.float64, 2, "C"), (rows.literal_value, columns.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(types.float64), math.prod(shape))
        room.align = 64
        array = context.make_array(kind)(context, builder)
        sizes, strides = (
            [context.get_constant(types.intp, n) for n in each]
            for each in (shape, (8 * shape[1], 8))
        )
        context.populate_array(
            array, data=room, shape=sizes, strides=strides, itemsize=8, meminfo=None
        )
        return array._getvalue()

    return kind(rows, columns), generate


on_stack: Any = (
    (lambda *shape: np.zeros(shape))
    if numba.config.DISABLE_JIT  # type: ignore[attr-defined]
    else intrinsic(prefer_literal=True)(_on_stack)
)


@inlined
def span(start: int, stop: int) -> range:
    """`range` with unsigned indices. Allowing for negative ones keeps a loop from vectorising."""
    return range(np.uint64(start), np.uint64(stop))


def _power_series(function: Callable[[np.ndarray], np.ndarray], degree: int) -> np.ndarray:
    fit = np.polynomial.Chebyshev.interpolate(function, degree, domain=(-0.5, 0.5))
    return fit.convert(kind=np.polynomial.Polynomial).coef


# sin(πx) and cos(πx) for |x| ≤ 1/2, to 3e-11.
_SIN = tuple(_power_series(lambda x: np.sin(np.pi * x), 11)[1::2])
_COS = tuple(_power_series(lambda x: np.cos(np.pi * x), 12)[0::2])


@inlined
def cos_sin(angle: float) -> tuple[float, float]:
    """Cosine and sine as polynomials, which vectorise where the C library's do not."""
    turns = angle * (0.5 / np.pi)
    x = turns - np.rint(turns)
    y = x * x
    s, c = _SIN, _COS
    sin_half = x * (s[0] + y * (s[1] + y * (s[2] + y * (s[3] + y * (s[4] + y * s[5])))))
    cos_half = c[0] + y * (c[1] + y * (c[2] + y * (c[3] + y * (c[4] + y * (c[5] + y * c[6])))))
    return 1.0 - 2.0 * sin_half * sin_half, 2.0 * sin_half * cos_half


@helper
def smoothstep(x: float) -> float:
    """0 below 0, 1 above 1, and level at both."""
    x = min(max(x, 0.0), 1.0)
    return x * x * (3.0 - 2.0 * x)


# A product is summed this many columns at a time, which stay in the CPU's registers.
TILE = 48


def padded(*matrices: np.ndarray, dtype: type = float) -> np.ndarray:
    """The `flat` that `times_matrix` takes, which reads up to a TILE past a matrix's end."""
    return np.concatenate([*matrices, np.zeros(TILE)], axis=None, dtype=dtype)


@helper
def times_matrix(
    vector: np.ndarray,
    rows: int,
    flat: np.ndarray,
    offset: int,
    stride: int,
    out: np.ndarray,
    columns: int,
) -> None:
    """out[:columns] = vector[:rows] @ matrix, whose rows begin `stride` apart from `offset`."""
    sums = on_stack(1, TILE)[0]
    for first in range(0, columns, TILE):
        for j in range(TILE):
            sums[j] = 0.0
        for i in range(rows):
            row = np.uint64(offset + first + i * stride)
            for j in span(0, TILE):
                sums[j] += vector[i] * flat[row + j]
        for j in span(0, min(TILE, columns - first)):
            out[np.uint64(first) + j] = sums[j]
