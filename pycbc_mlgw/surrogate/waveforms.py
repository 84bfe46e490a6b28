"""From a request to its samples: at given times or frequencies, or on an even grid."""

import math
from typing import Any

import numpy as np

from . import bandlimit, frequency_domain, merger_spectrum
from .inspiral import omega_before
from .knots import OMEGA, OMEGA_LOWER, SECONDS, TIME
from .model_file import Model
from .parameters import LARGEST, NO_REFERENCE, DomainError, as_floats, as_number
from .points import sort_points, unsort
from .request import Request
from .time_domain import sum_in_time

NO_POINTS = np.empty(0)
# A frequency that misses the edge of a band by rounding alone is inside it.
EDGE = 1e-12
QUICKLY_SORTED = 2**17


def time_series(
    model: Model, binary: dict[str, Any], delta_t: Any, apart: bool
) -> tuple[float, Any]:
    """The first sample's time in seconds, and one band-limited signal from `f_lower`."""
    f_lower = as_number("f_lower", binary["f_lower"])
    request = Request(model, binary, apart)
    request.require_single()
    seconds = request.lightest
    omega, step = math.pi * seconds * f_lower, as_number("delta_t", delta_t) / seconds
    if 2 * omega * step > math.pi * (1 + EDGE):
        raise ValueError(
            f"delta_t = {delta_t} s has a Nyquist frequency of {0.5 / (step * seconds):.4g} Hz, "
            f"below f_lower = {f_lower:.9g}: for 4096 samples a second, set delta_t = 1 / 4096"
        )
    earliest = omega_before(omega, 2 * bandlimit.REACH * step)
    knots, landmarks = model.encoding.decode(request.binaries, earliest)
    origin, cut, end, ringdown, highest = landmarks[0].tolist()
    if omega > highest:
        raise DomainError(
            f"f_lower = {f_lower:.9g} is above the limit of {f_lower * highest / omega:.4g} Hz "
            "that this binary's ringdown sets"
        )
    start = origin + math.ceil((cut - origin) / step) * step
    if step * ringdown > math.pi:
        end = max(end, bandlimit.REACH * step)  # the filter rings on
    count = max(round((end - start) / step), 0) + 1
    levels = bandlimit.plan(knots[0], model.harmonics[-1], ringdown, start, step, count)
    cause = "f_lower = {:.9g} with delta_t = {}"
    for start_over_m, _, samples, _ in levels:
        request.require_room(samples, cause, f_lower, delta_t)
        if start_over_m < knots[0, TIME, 1]:
            raise DomainError(
                f"{cause.format(f_lower, delta_t)} reaches back before the first knot"
            )

    def sample(start: float, step: float, count: int, filled: int) -> np.ndarray:
        out = request.allocate(count, float)
        grid = (NO_POINTS, start * seconds, step * seconds, filled)
        sum_in_time(knots, request.binaries, model.harmonics, request.weights, grid, out, 0)
        return out

    return start * seconds, request.unpack(bandlimit.render(levels, sample))


def at_times(model: Model, binary: dict[str, Any], times: Any, apart: bool, threads: int) -> Any:
    """The endless signal at any times, in seconds."""
    points, order, shape = _points(model, binary, apart, "times", times, -LARGEST)
    request = Request(model, binary, apart, len(points), "times")
    out = request.allocate(len(points), float)
    first_time = min(points[0], 0.0) if len(points) else 0.0
    earliest = omega_before(math.inf, -first_time / request.lightest)

    def work(first_row: int, binaries: np.ndarray, weights: np.ndarray) -> None:
        knots, _ = model.encoding.decode(binaries, earliest)
        grid = (points, 0.0, 0.0, len(points))
        if not sum_in_time(knots, binaries, model.harmonics, weights, grid, out, first_row):
            limit = (knots[:, TIME, 1] * binaries[:, SECONDS]).max()
            raise DomainError(f"times has {first_time:.9g}, before the limit of {limit:.3g} s")

    request.in_chunks(work, threads)
    return request.unpack(unsort(out, order), shape)


def frequency_series(
    model: Model, binary: dict[str, Any], delta_f: float, f_final: float, length: int, apart: bool
) -> Any:
    """One spectrum at `length` multiples of `delta_f`, zero outside `f_lower` to `f_final`."""
    f_lower = as_number("f_lower", binary["f_lower"])
    request = Request(model, binary, apart)
    request.require_single()
    request.require_room(length, "f_final = {:.9g} with delta_f = {:.9g}", f_final, delta_f)
    high = min(math.floor(f_final / delta_f * (1 + EDGE)) + 1, length)
    low = math.ceil(f_lower / delta_f * (1 - EDGE))
    require_band(f_lower, f_final)
    if low >= high:
        raise DomainError(
            f"delta_f = {delta_f:.9g} has no multiple between f_lower = {f_lower:.9g} "
            f"and f_final = {f_final:.9g}"
        )
    return request.unpack(_spectra(request, NO_POINTS, delta_f, length, (low, high), 1))


def require_band(f_lower: float, f_final: float) -> None:
    """Refuse an empty band. Where `f_final` follows the masses, a sampler can reach one."""
    if f_final <= f_lower:
        raise DomainError(f"f_final = {f_final:.9g} is not above f_lower = {f_lower:.9g}")


def at_frequencies(
    model: Model,
    binary: dict[str, Any],
    frequencies: Any,
    apart: bool,
    threads: int = 1,
    f_final: float = math.inf,
    single: bool = False,
) -> Any:
    """The spectrum at any frequencies in Hz, zero outside `f_lower` to `f_final`."""
    points, order, shape = _points(model, binary, apart, "frequencies", frequencies, 0.0)
    f_lower = as_number("f_lower", binary["f_lower"], 0.0)
    low, high = points.searchsorted((f_lower * (1 - EDGE), f_final * (1 + EDGE)), "right").tolist()
    if f_lower == 0:
        if not as_floats("f_ref", binary["f_ref"]).all():
            raise ValueError(NO_REFERENCE)
        binary = {**binary, "f_lower": points[low] if low < len(points) else LARGEST}
    request = Request(model, binary, apart, len(points), "frequencies")
    if single:
        request.require_single()
    out = _spectra(request, points, 0.0, len(points), (low, max(low, high)), threads)
    return request.unpack(unsort(out, order), shape)


def _spectra(
    request: Request,
    points: np.ndarray,
    step: float,
    length: int,
    band: tuple[int, int],
    threads: int,
) -> np.ndarray:
    model, out = request.model, request.allocate(length, complex)
    window = omega_before(math.inf, merger_spectrum.DURATION / 2)

    def work(first_row: int, binaries: np.ndarray, weights: np.ndarray) -> None:
        lowest = binaries[0, OMEGA_LOWER] if len(binaries) == 1 else binaries[:, OMEGA_LOWER].min()
        earliest = 2 * lowest / model.harmonics[-1]  # when the highest mode comes in band
        knots, _ = model.encoding.decode(binaries, min(earliest, window))
        if not frequency_domain.sum_in_frequency(
            knots, binaries, model.encoding.harmonics, weights, points, step, out, first_row, band
        ):
            raise DomainError(
                f"f_lower or the lowest frequency needs the orbit from MΩ = {earliest:.3g}, "
                f"below the model's limit of {knots[:, OMEGA, 1].max():.3g}"
            )

    request.in_chunks(work, threads)
    return out


def _points(
    model: Model, binary: dict[str, Any], apart: bool, name: str, values: Any, lowest: float
) -> tuple[np.ndarray, np.ndarray | None, tuple[int, ...]]:
    """`sort_points`, but a request that is too large is refused before the work of sorting."""
    if (size := getattr(values, "size", 0)) > QUICKLY_SORTED:
        Request(model, binary | {"f_lower": LARGEST}, apart, size, name)
    return sort_points(name, values, lowest)
