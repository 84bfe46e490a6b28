"""PyCBC's keywords in, PyCBC's series out."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from pycbc.types import Array, FrequencySeries, TimeSeries
from pycbc.waveform.waveform import FailedWaveformError, default_args

from ..surrogate import sampling
from ..surrogate.binary.domain import DomainError
from ..surrogate.binary.modes import Mode, chosen_modes
from ..surrogate.binary.parameters import NAMES, as_number, refuse_option, refuse_physics
from ..surrogate.binary.pyseobnr_settings import REFUSED, refuse_setting
from ..surrogate.binary.spelling import misspelled, near_miss
from ..surrogate.generator import Surrogate
from ..surrogate.request import Modes, Pair, Polarizations, Request

Keywords = dict[str, Any]

LACKING = (
    *("spin1x", "spin1y", "spin2x", "spin2y", "eccentricity"),
    *(
        name
        for name in default_args
        if name.startswith(("lambda", "dquad", "quadf", "octuf", "dchi", "dalpha", "dbeta"))
    ),
)
# LAL's options that change its signal, and the values that leave it as ours is. 0 means unset.
OPTIONS = {"frame_axis": (0, 2), "modes_choice": (0,)}
_UNUSUAL = (*LACKING, *OPTIONS)
_MEANINGFUL = (*NAMES, *_UNUSUAL, "mode_array", "ell_max", "lmax", "f_final", "mlgw_model")
_KNOWN = frozenset({*default_args, *_MEANINGFUL, "sample_points"})
# A sharp edge in frequency spreads the signal's start in time.
LENGTH_MARGIN = 1.1
# Above these multiples of the highest ringdown and of f_lower lies under 1e-5 of the power.
END_OVER_RINGDOWN, END_OVER_LOWER = 1.5, 10.0


class OutOfDomain(DomainError, FailedWaveformError):
    """What `pycbc_inference` skips under `ignore-failed-waveforms`, and otherwise stops for."""


def checked[Result](
    function: Callable[[Surrogate, Keywords], Result], approximant: str
) -> Callable[[Keywords], Result]:
    """One of the functions below for an `approximant`, behind the checks that all of them share."""
    shipped = cache(partial(Surrogate.load, approximant))

    def call(keywords: Keywords) -> Result:
        if not _KNOWN.issuperset(keywords):
            _check_unknown(keywords)
        if _may_have_other_physics(keywords):
            _refuse_other_physics(keywords)
        own = keywords.get("mlgw_model")
        surrogate = shipped() if own is None else Surrogate.load(own)
        if "ell_max" in keywords or "lmax" in keywords:
            keywords["mode_array"] = chosen_modes(keywords, surrogate.model.default_modes)
        try:
            return function(surrogate, keywords)
        except DomainError as error:
            raise OutOfDomain(*error.args) from None

    return call


def _check_unknown(keywords: Keywords) -> None:
    for keyword in keywords.keys() - _KNOWN:
        if keyword in REFUSED:
            refuse_setting(keyword, keywords[keyword])
        name = near_miss(keyword, _MEANINGFUL)
        # Beside the name itself, it is a sampler's own parameter that was transformed into it.
        if name and keywords.get(name) is default_args.get(name):
            raise misspelled(keyword, name)


def _may_have_other_physics(keywords: Keywords) -> bool:
    try:
        return any(map(keywords.get, _UNUSUAL))
    except ValueError:  # an array
        return True


def _refuse_other_physics(keywords: Keywords) -> None:
    for name in LACKING:
        refuse_physics(name, keywords.get(name))
    for name, allowed in OPTIONS.items():
        refuse_option(name, keywords.get(name), allowed)


def td_waveform(surrogate: Surrogate, keywords: Keywords) -> tuple[TimeSeries, TimeSeries]:
    """`get_td_waveform`."""
    epoch, pair = sampling.time_series(
        Polarizations, surrogate.model, keywords, keywords["delta_t"]
    )
    return _as_series(TimeSeries, pair, float(keywords["delta_t"]), epoch)


def td_modes(surrogate: Surrogate, keywords: Keywords) -> dict[Mode, tuple[TimeSeries, TimeSeries]]:
    """`get_td_waveform_modes`."""
    epoch, modes = sampling.time_series(Modes, surrogate.model, keywords, keywords["delta_t"])
    delta_t = float(keywords["delta_t"])
    return {mode: _as_series(TimeSeries, pair, delta_t, epoch) for mode, pair in modes.items()}


def fd_waveform(
    surrogate: Surrogate, keywords: Keywords
) -> tuple[FrequencySeries, FrequencySeries]:
    """`get_fd_waveform`."""
    delta_f, pair = _spectra(Polarizations, surrogate, keywords)
    return _as_series(FrequencySeries, pair, delta_f, -1 / delta_f)


def fd_modes(
    surrogate: Surrogate, keywords: Keywords
) -> dict[Mode, tuple[FrequencySeries, FrequencySeries]]:
    """`get_fd_waveform_modes`."""
    delta_f, modes = _spectra(Modes, surrogate, keywords)
    return {
        mode: _as_series(FrequencySeries, pair, delta_f, -1 / delta_f)
        for mode, pair in modes.items()
    }


def fd_sequence(surrogate: Surrogate, keywords: Keywords) -> tuple[Array, Array]:
    """`get_fd_waveform_sequence`."""
    keywords["f_lower"] = 0.0  # PyCBC sets it to −1
    if not as_number("f_ref", keywords["f_ref"], 0.0):
        raise ValueError(
            "f_ref is not set, and PyCBC hides f_lower from a sequence of frequencies: set f_ref "
            "to the frequency in Hz at which coa_phase is defined, such as f_ref = 20 "
            "(in an ini file, under [static_params])"
        )
    frequencies = keywords["sample_points"].numpy()
    plus, cross = sampling.at_frequencies(Polarizations, surrogate.model, keywords, frequencies)
    return Array(plus, copy=False), Array(cross, copy=False)


def filter_length(surrogate: Surrogate, keywords: Keywords) -> float:
    """`get_waveform_filter_length_in_time`, in seconds."""
    return LENGTH_MARGIN * surrogate.duration(**_binary(keywords))


def end_frequency(surrogate: Surrogate, keywords: Keywords) -> float:
    """`get_waveform_end_frequency`, in Hz."""
    ringdown = surrogate.ringdown_frequency(**_binary(keywords))
    f_lower = as_number("f_lower", keywords["f_lower"] or 0.0, 0.0)
    return max(END_OVER_RINGDOWN * ringdown, END_OVER_LOWER * f_lower)


def _binary(keywords: Keywords) -> Keywords:
    return {name: keywords[name] for name in (*NAMES, "mode_array")}


def _spectra[Result](
    kind: type[Request[Result]], surrogate: Surrogate, keywords: Keywords
) -> tuple[float, Result]:
    delta_f, f_final = as_number("delta_f", keywords["delta_f"]), keywords["f_final"]
    f_final = 0.0 if f_final is None else as_number("f_final", f_final, 0.0)
    f_final = f_final or end_frequency(surrogate, keywords)
    # As LAL does, pad to the Nyquist frequency of a sample rate that suits an FFT.
    length = 2 ** max(math.ceil(math.log2(f_final / delta_f) - 1e-12), 0) + 1
    return delta_f, sampling.frequency_series(
        kind, surrogate.model, keywords, delta_f, f_final, length
    )


def _as_series(kind: type, pair: Pair, step: float, epoch: float) -> tuple[Any, Any]:
    start = np.float64(epoch)
    return kind(pair[0], step, start, copy=False), kind(pair[1], step, start, copy=False)
