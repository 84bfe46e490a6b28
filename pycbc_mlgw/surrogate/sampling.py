"""From a caller's parameters to samples: at given times or frequencies, or on an even grid.

Each function takes the `kind` of request, which decides whether it gives polarizations or modes.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .binary.domain import NO_REFERENCE, DomainError
from .binary.parameters import LARGEST, as_floats, as_number
from .binary.points import sort_points, unsort
from .knots import Landmarks, knots_in
from .model.trained import Model
from .request import Request
from .waveform import bandlimit
from .waveform.frequency_domain import FrequencyGrid, sum_in_frequency
from .waveform.time_domain import TimeGrid, sum_in_time

Keywords = Mapping[str, Any]

NO_POINTS = np.empty(0)
# A frequency that misses the edge of a band by rounding alone is inside it.
EDGE = 1e-12
QUICKLY_SORTED = 2**17


def time_series[Result](
    kind: type[Request[Result]], model: Model, binary: Keywords, delta_t: Any
) -> tuple[float, Result]:
    """The first sample's time in seconds, and one band-limited signal from `f_lower`."""
    f_lower = as_number("f_lower", binary["f_lower"])
    request = kind(model, binary)
    request.require_single()
    seconds, harmonics = request.least_seconds, request.modes.harmonics
    omega, step = math.pi * seconds * f_lower, as_number("delta_t", delta_t) / seconds
    if 2 * omega * step > math.pi * (1 + EDGE):
        raise ValueError(
            f"delta_t = {delta_t} s has a Nyquist frequency of {0.5 / (step * seconds):.4g} Hz, "
            f"below f_lower = {f_lower:.9g}: for 4096 samples a second, set delta_t = 1 / 4096"
        )
    lowest = model.encoding.geometry.omega_before(omega, 2 * bandlimit.REACH * step)
    knots, landmarks = request.decode(request.binaries, lowest)
    marks = Landmarks._make(landmarks.item())
    if omega > marks.highest_lower:
        raise DomainError(
            f"f_lower = {f_lower:.9g} is above the limit of "
            f"{f_lower * marks.highest_lower / omega:.4g} Hz that this binary's ringdown sets"
        )
    start, count = _even_grid(marks, step)
    levels = bandlimit.plan(knots[0], harmonics[-1], marks.ringdown, start, step, count)
    cause = "f_lower = {:.9g} with delta_t = {}"
    for level in levels:
        request.require_room(level.samples, cause, f_lower, delta_t)
        if level.start < marks.earliest:
            raise DomainError(
                f"{cause.format(f_lower, delta_t)} reaches back before the first knot"
            )

    def sample(level: bandlimit.Level) -> np.ndarray:
        out = request.allocate(level.samples, float)
        grid = TimeGrid(NO_POINTS, level.start * seconds, level.step * seconds, level.unfiltered)
        sum_in_time(knots, request.binaries, harmonics, request.weights, grid, out, 0)
        return out

    return start * seconds, request.result(bandlimit.render(levels, sample), (count,))


def _even_grid(marks: Landmarks, step: float) -> tuple[float, int]:
    """The time of the source's first sample, and how many samples follow it, itself included."""
    start, end = marks.start + math.ceil((marks.cut - marks.start) / step) * step, marks.end
    if step * marks.ringdown > math.pi:
        end = max(end, bandlimit.REACH * step)  # the filter rings on
    return start, max(round((end - start) / step), 0) + 1


def at_times[Result](
    kind: type[Request[Result]], model: Model, binary: Keywords, times: Any, threads: int
) -> Result:
    """The endless signal at any times, in seconds."""
    points, order, shape = _points(kind, model, binary, "times", times, -LARGEST)
    request = kind(model, binary, len(points), "times")
    out, grid = request.allocate(len(points), float), TimeGrid(points, 0.0, 0.0, len(points))
    first_time = min(points[0], 0.0) if len(points) else 0.0
    lowest = model.encoding.geometry.omega_before(math.inf, -first_time / request.least_seconds)

    def work(first_row: int, binaries: np.ndarray, weights: np.ndarray) -> None:
        knots, landmarks = request.decode(binaries, lowest)
        if not sum_in_time(knots, binaries, request.modes.harmonics, weights, grid, out, first_row):
            limit = (landmarks["earliest"] * binaries["seconds"]).max()
            raise DomainError(f"times has {first_time:.9g}, before the limit of {limit:.3g} s")

    request.in_chunks(work, threads)
    return request.result(unsort(out, order), shape)


def frequency_series[Result](
    kind: type[Request[Result]],
    model: Model,
    binary: Keywords,
    delta_f: float,
    f_final: float,
    length: int,
) -> Result:
    """One spectrum at `length` multiples of `delta_f`, zero outside `f_lower` to `f_final`."""
    f_lower = as_number("f_lower", binary["f_lower"])
    request = kind(model, binary)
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
    out = _spectra(request, FrequencyGrid(NO_POINTS, delta_f, low, high), length, f_lower, 1)
    return request.result(out, (length,))


def require_band(f_lower: float, f_final: float) -> None:
    """Refuse an empty band. Where `f_final` follows the masses, a sampler can reach one."""
    if f_final <= f_lower:
        raise DomainError(f"f_final = {f_final:.9g} is not above f_lower = {f_lower:.9g}")


def at_frequencies[Result](
    kind: type[Request[Result]],
    model: Model,
    binary: Keywords,
    frequencies: Any,
    f_final: float = math.inf,
    threads: int | None = None,
) -> Result:
    """The spectrum at any frequencies in Hz, zero outside `f_lower` to `f_final`.

    Without `threads` to share it, a batch is refused.
    """
    points, order, shape = _points(kind, model, binary, "frequencies", frequencies, 0.0)
    f_lower = as_number("f_lower", binary["f_lower"], 0.0)
    low, high = points.searchsorted((f_lower * (1 - EDGE), f_final * (1 + EDGE)), "right").tolist()
    if f_lower == 0:
        if not as_floats("f_ref", binary["f_ref"]).all():
            raise ValueError(NO_REFERENCE)
        f_lower = points.item(low) if low < len(points) else LARGEST
        binary = {**binary, "f_lower": f_lower}
    request = kind(model, binary, len(points), "frequencies")
    if threads is None:
        request.require_single()
    grid = FrequencyGrid(points, 0.0, low, max(low, high))
    out = _spectra(request, grid, len(points), f_lower, 1 if threads is None else threads)
    return request.result(unsort(out, order), shape)


def _spectra(
    request: Request, grid: FrequencyGrid, length: int, f_lower: float, threads: int
) -> np.ndarray:
    geometry, harmonics = request.model.encoding.geometry, request.modes.harmonic_array
    out, transform = request.allocate(length, complex), geometry.transform
    # The highest mode comes in band at this frequency of the orbit.
    in_band = 2 * math.pi * request.least_seconds * f_lower / request.modes.harmonics[-1]
    lowest = min(in_band, geometry.omega_before_window)

    def work(first_row: int, binaries: np.ndarray, weights: np.ndarray) -> None:
        knots, _ = request.decode(binaries, lowest)
        if not sum_in_frequency(
            knots, binaries, harmonics, weights, transform, grid, out, first_row
        ):
            raise DomainError(
                f"f_lower or the lowest frequency needs the orbit from MΩ = {in_band:.3g}, "
                f"below the model's limit of {max(knots_in(each).omega[1] for each in knots):.3g}"
            )

    request.in_chunks(work, threads)
    return out


def _points(
    kind: type[Request], model: Model, binary: Keywords, name: str, values: Any, lowest: float
) -> tuple[np.ndarray, np.ndarray | None, tuple[int, ...]]:
    """`sort_points`, but a request that is too large is refused before the work of sorting."""
    if (size := getattr(values, "size", 0)) > QUICKLY_SORTED:
        kind(model, {**binary, "f_lower": LARGEST}, size, name)
    return sort_points(name, values, lowest)
