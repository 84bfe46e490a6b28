"""A generator's `waveform_arguments`: which are used, which are refused, and which do nothing."""

import logging
import re
from typing import Any

from pycbc_mlgw.approximants import APPROXIMANTS, imitating
from pycbc_mlgw.surrogate.binary.parameters import refuse_option, refuse_physics
from pycbc_mlgw.surrogate.binary.pyseobnr_settings import REFUSED, WITHOUT_EFFECT, refuse_setting
from pycbc_mlgw.surrogate.binary.spelling import misspelled, near_miss
from pycbc_mlgw.surrogate.generator import Surrogate

Arguments = dict[str, Any]

_SETTINGS = (
    *("reference_frequency", "minimum_frequency", "maximum_frequency", "waveform_approximant"),
    *("mode_array", "ell_max", "lmax", "mlgw_model", "catch_waveform_errors"),
)
_FROM_LIKELIHOODS = (
    *("fiducial", "frequency_bin_edges", "frequencies", "linear_indices", "quadratic_indices"),
    *("frequency_nodes", "frequency_nodes_linear", "frequency_nodes_quadratic"),
)
# bilby_pipe always sets the orders. LAL's SEOBNRv4HM has no use for them either.
_ORDERS = [
    spelling
    for kind in ("Spin", "Tidal", "Phase", "Amplitude", "Eccentricity")
    for spelling in (f"pn_{kind.lower()}_order", f"PN{kind}Order")
]
_KNOWN = frozenset({*_SETTINGS, *_FROM_LIKELIHOODS, *_ORDERS, *WITHOUT_EFFECT})
_OTHER_PHYSICS = re.compile("nongr|tidal|lambda|dquad|eccentricity|domega|dtau", re.IGNORECASE)
# LAL's options that change its signal, with its defaults.
_OPTIONS = {"FrameAxis": (2,), "ModesChoice": (-1,), "frame_axis": (0, 2), "modes_choice": (0,)}
# The same settings as PyCBC and LAL name them.
_SYNONYMS = {
    "f_ref": "reference_frequency",
    "f22_ref": "reference_frequency",
    "f_lower": "minimum_frequency",
    "f_min": "minimum_frequency",
    "f_final": "maximum_frequency",
    "f_max": "maximum_frequency",
    "approximant": "waveform_approximant",
}
_SPELLINGS = (*_SETTINGS, *_SYNONYMS)


def chosen_model(arguments: Arguments) -> Surrogate:
    """The model that the `arguments` ask for, once all of their names are checked."""
    for name in arguments.keys() - _KNOWN:
        _check_unknown(name, arguments[name])
    own, named = arguments.get("mlgw_model"), arguments.get("waveform_approximant")
    if own is None and named is not None and (shipped := imitating(str(named))):
        return Surrogate.load(shipped.name)
    surrogate = Surrogate.load(own)
    source = surrogate.model.approximant
    if named is not None and str(named).removeprefix("mlgw-") != source:
        sources = [row.source for row in APPROXIMANTS.values()] if own is None else [source]
        raise ValueError(
            f"waveform_approximant = {named}, but the model is a surrogate of "
            f"{' or '.join(sources)}, and later tools draw whichever is named: write "
            f'waveform_approximant="{source}", or in bilby_pipe\'s ini file the line: '
            f"waveform-approximant = {source}"
        )
    return surrogate


def _check_unknown(name: str, value: Any) -> None:
    if value is None:
        return
    if meant := near_miss(name, _SPELLINGS):
        raise misspelled(name, _SYNONYMS.get(meant, meant))
    if name == "lal_waveform_dictionary":
        raise ValueError(f"{name} is given, but must not be: the model cannot honour its content")
    if name in REFUSED:
        refuse_setting(name, value)
    elif name in _OPTIONS:
        refuse_option(name, value, _OPTIONS[name])
    elif _OTHER_PHYSICS.search(name):
        refuse_physics(name, value)
    else:
        warn_once(name, f"{name} is among the waveform_arguments, but has no effect.")


_warned: set[str] = set()


def warn_once(topic: str, message: str) -> None:
    """Warn through bilby's logger, the first time that this process meets the `topic`."""
    if topic not in _warned:
        _warned.add(topic)
        logging.getLogger("bilby").warning("bilby_mlgw: %s", message)
