"""bilby's parameters in, bilby's dictionary of polarizations out."""

import math
import re
import sys
from typing import Any

import numpy as np

from pycbc_mlgw.surrogate.binary.domain import DomainError
from pycbc_mlgw.surrogate.binary.modes import chosen_modes
from pycbc_mlgw.surrogate.binary.parameters import ROUNDING, as_number
from pycbc_mlgw.surrogate.request import Polarizations
from pycbc_mlgw.surrogate.sampling import at_frequencies, require_band

from .arguments import chosen_model, warn_once
from .callers import wanted_points

_BILBY_NAMES = {
    "mass1": "mass_1",
    "mass2": "mass_2",
    "spin1z": "a_1 cos(tilt_1)",
    "spin2z": "a_2 cos(tilt_2)",
    "distance": "luminosity_distance",
    "inclination": "theta_jn",
    "coa_phase": "phase",
    "f_lower": "minimum_frequency",
    "f_final": "maximum_frequency",
    "f_ref": "reference_frequency",
}


def binary_black_hole(
    frequency_array: np.ndarray,
    mass_1: float,
    mass_2: float,
    luminosity_distance: float,
    a_1: float,
    tilt_1: float,
    phi_12: float,
    a_2: float,
    tilt_2: float,
    phi_jl: float,
    theta_jn: float,
    phase: float,
    **kwargs: Any,
) -> dict[str, Any] | None:
    """A drop-in for `bilby.gw.source.lal_binary_black_hole`, for spins that are aligned.

    It also stands in for that function's relative-binning, multiband and ROQ versions. Masses are
    in M☉ in the detector frame, the distance in Mpc, and angles in radians. `kwargs`, which
    are a generator's `waveform_arguments`, may hold (defaults in brackets):

    reference_frequency (50), minimum_frequency (20), maximum_frequency (none) : in Hz
    waveform_approximant (SEOBNRv4HM) : picks the model by its source, with or without "mlgw-"
    mode_array (the model's default) : the modes to include, each with both signs of m
    mlgw_model (the shipped one) : the path of a model that `mlgw train` wrote
    catch_waveform_errors (False) : outside the model's domain, warn once and return None
    """
    surrogate = chosen_model(kwargs)
    points = wanted_points(sys._getframe(1), frequency_array, kwargs)
    lowest = kwargs.get("minimum_frequency", 20.0)
    binary = {
        "mass1": mass_1,
        "mass2": mass_2,
        "spin1z": _aligned(1, a_1, tilt_1),
        "spin2z": _aligned(2, a_2, tilt_2),
        "distance": luminosity_distance,
        "inclination": theta_jn,
        "coa_phase": phase,
        "long_asc_nodes": 0.0,
        "f_lower": 0.0,
        # The same phase at chosen frequencies as on the grid, even without a reference.
        "f_ref": as_number("reference_frequency", kwargs.get("reference_frequency", 50), 0)
        or lowest,
        "mode_array": chosen_modes(kwargs, surrogate.model.default_modes),
    }

    def at(frequencies: np.ndarray, highest: float = math.inf) -> dict[str, np.ndarray]:
        plus, cross = at_frequencies(Polarizations, surrogate.model, binary, frequencies, highest)
        return {"plus": plus, "cross": cross}

    try:
        if points == "nodes":
            nodes, linear, quadratic = _roq_nodes(kwargs)
            both = at(nodes)
            return {
                name: {polarization: values[indices] for polarization, values in both.items()}
                for name, indices in (("linear", linear), ("quadratic", quadratic))
            }
        if points != "grid":
            return at(kwargs["frequencies" if points == "bands" else "frequency_bin_edges"])
        binary["f_lower"] = lowest
        return at(frequency_array, _top_of_band(frequency_array, lowest, kwargs))
    except ValueError as error:
        message = re.sub(r"\w+", lambda word: _BILBY_NAMES.get(word[0], word[0]), str(error))
        if not (isinstance(error, DomainError) and kwargs.get("catch_waveform_errors")):
            raise type(error)(message) from None
        warn_once("domain", f"{message}. The likelihood is −∞ here and at all such points.")
        return None


def _aligned(body: int, magnitude: Any, tilt: Any) -> float:
    magnitude = as_number(f"a_{body}", magnitude, -1e9)
    if abs(magnitude) <= ROUNDING and tilt != tilt:  # bilby finds NaN for no spin's direction
        return 0.0
    tilt = as_number(f"tilt_{body}", tilt, -1e9)
    if abs(magnitude * math.sin(tilt)) > ROUNDING:
        raise ValueError(
            f"tilt_{body} = {tilt:.9g} with a_{body} = {magnitude:.9g}, but it must be 0 or π: "
            "the model's spins are aligned with the orbit"
        )
    return magnitude * math.cos(tilt)


def _top_of_band(grid: np.ndarray, lowest: Any, kwargs: dict[str, Any]) -> float:
    """The highest frequency wanted of a `grid`, which must have some in the band."""
    lowest, highest = as_number("f_lower", lowest, 0.0), kwargs.get("maximum_frequency")
    if len(grid) and grid[-1] < lowest and np.max(grid) < lowest:
        raise ValueError(
            f"frequency_array ends at {np.max(grid):.9g} Hz, below f_lower = {lowest:.9g}: "
            "raise the sampling_frequency, or if these are times, use a frequency-domain model"
        )
    if highest is None or highest == math.inf:
        return math.inf
    require_band(lowest, highest := as_number("f_final", highest))
    return highest


def _roq_nodes(kwargs: dict[str, Any]) -> tuple[np.ndarray, Any, Any]:
    """All the nodes, and where the linear and the quadratic ones are among them."""
    if "frequency_nodes" in kwargs:
        return kwargs["frequency_nodes"], kwargs["linear_indices"], kwargs["quadratic_indices"]
    linear, quadratic = kwargs["frequency_nodes_linear"], kwargs["frequency_nodes_quadratic"]
    return np.concatenate([linear, quadratic]), slice(len(linear)), slice(len(linear), None)
