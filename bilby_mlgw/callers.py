"""Who asks for a waveform, and so at which frequencies it is wanted.

bilby has a source model for each likelihood, and we have one for all. Its arguments cannot say
which likelihood asks, since each writes its frequencies into a dictionary that generators may
share. Nor can they say whether an array holds times. The call stack says both.
"""

from collections.abc import Mapping
from functools import cache
from types import FrameType
from typing import Any, Literal

import numpy as np

Points = Literal["grid", "bin edges", "bands", "nodes"]

_KEYS: dict[str, Points] = {
    "frequency_nodes": "nodes",
    "frequency_nodes_linear": "nodes",
    "frequencies": "bands",
    "frequency_bin_edges": "bin edges",
}
# By the class that turns polarizations into an inner product or an injection.
_USERS: dict[str, Points] = {
    "ROQGravitationalWaveTransient": "nodes",
    "MBGravitationalWaveTransient": "bands",
    "RelativeBinningGravitationalWaveTransient": "bin edges",
    "GravitationalWaveTransient": "grid",
    "BasicGravitationalWaveTransient": "grid",
    "Interferometer": "grid",
    "InterferometerList": "grid",
}


def wanted_points(caller: FrameType, array: np.ndarray, arguments: Mapping[str, Any]) -> Points:
    """Where the source model's `caller` needs the waveform. `array` is what it passed first."""
    generator: Any = caller.f_locals.get("self")
    if getattr(generator, "time_domain_source_model", None) and array is generator.time_array:
        raise ValueError(
            "bilby_mlgw.binary_black_hole is given as time_domain_source_model, but it returns "
            "spectra: give it as frequency_domain_source_model, which serves both domains"
        )
    if not (offered := [points for key, points in _KEYS.items() if key in arguments]):
        return "grid"
    points = (hasattr(generator, "waveform_arguments") and _asked_by(caller)) or offered[0]
    return "grid" if points == "bin edges" and arguments.get("fiducial") else points


def _asked_by(frame: FrameType) -> Points | None:
    """What the code that called a generator works on, if it is code that we know."""
    while frame.f_back and frame.f_globals.get("__name__") == "bilby.gw.waveform_generator":
        if frame.f_code.co_name == "time_domain_strain":
            return "grid"
        frame = frame.f_back
    if not frame.f_globals.get("__name__", "").startswith("bilby."):
        return None
    # bilby's functions that work out SNRs after sampling take the likelihood as an argument.
    names = frame.f_locals
    kind: type = type(names.get("self", names.get("likelihood")))
    return _works_on(kind)


@cache
def _works_on(kind: type) -> Points | None:
    method = getattr(kind, "calculate_snrs", None)  # which a user's subclass may have replaced
    return _USERS.get(method.__qualname__.split(".")[0] if method else kind.__name__)
