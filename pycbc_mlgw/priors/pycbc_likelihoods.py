"""Which of PyCBC's likelihoods are known to be right with the surrogate, and how each calls it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pycbc import waveform
from pycbc.inference.models.tools import str_to_bool

from ..approximants import APPROXIMANTS, DEFAULT, imitating
from ..plugin.series import LACKING
from ..surrogate.generator import Surrogate
from .domain import domain_problems, reference_problems
from .draws import Draws, Samples
from .settings import binning_problems, call_problems, modes_in_use
from .text import cite

RIGHT = (
    *("gaussian_noise", "marginalized_time", "marginalized_polarization"),
    *("marginalized_hmpolphase", "gated_gaussian_noise", "gated_gaussian_margpol"),
)
# These ask for the waveform at their bins' edges, and marginalize over phase unless told not to.
RELATIVE = ("relative", "relative_time", "relative_time_dom")
# These take the phase or the inclination out of the waveform as one overall factor.
ONLY_FOR_22 = ("marginalized_phase", "single_template", "relative_time_dom")
# This takes the signal to vary as cos φ and sin φ, while even the 22 mode varies with 2φ.
WRONG = ("gated_gaussian_margphase",)
KNOWN = (*RIGHT, *RELATIVE, *ONLY_FOR_22, *WRONG)
BRUTE_FORCE = "brute_parallel_gaussian_marginalize"
DEFAULT_EPSILON = 0.5
ADVICE = "use marginalized_time, marginalized_polarization or gaussian_noise"


@dataclass(frozen=True)
class Likelihood:
    """One of PyCBC's models, with the part of the configuration that it sees."""

    sections: dict[str, dict[str, str]]
    static: dict[str, Any]
    sampled: Samples  #: in the file's own parameters
    physical: Samples  #: after the waveform transforms
    text: str

    @property
    def options(self) -> dict[str, str]:
        """The [model] section, or that of the base model which it wraps."""
        options = dict(self.sections.get("model", {}))
        if options.get("name") == BRUTE_FORCE:
            options["name"] = options.get("base_model", BRUTE_FORCE)
            options.pop("marginalize_phase", None)  # a count of real waveforms, which is right
        return options


def likelihood_problems(likelihood: Likelihood, model: Path | None) -> list[str]:
    """What is wrong with one likelihood's settings, its waveform call and its prior."""
    static, text = likelihood.static, likelihood.text
    if likelihood.options.get("name") not in KNOWN and "mass1" not in likelihood.physical:
        return _choice_problems(likelihood.options, True, text)  # its binaries cannot be found
    if (name := str(static.get("approximant"))) not in APPROXIMANTS:
        ours = imitating(name) or APPROXIMANTS[DEFAULT]
        return [
            f"The surrogate would not run: in {cite(text, 'approximant')}, "
            f"set approximant = {ours.name}."
        ]
    draws = Draws(likelihood.sampled, likelihood.physical)
    surrogate = Surrogate.load(model or static.get("mlgw_model") or name)
    higher_modes = modes_in_use(surrogate, static.get("mode_array")) != {(2, 2)}
    problems = _choice_problems(likelihood.options, higher_modes, text)
    if ".xml" in likelihood.sections.get("data", {}).get("injection-file", ""):
        problems.append(
            f"For the XML file in {cite(text, 'injection_file')}, LAL reads {name} "
            "as a model of its own: use an HDF injection file."
        )
    fixed = static | ({"mlgw_model": model} if model else {})
    # A draw with no spins, at equal masses: the prior's faults are counted apart.
    trial = {name: float(values[0]) for name, values in draws.physical.items()}
    trial |= {name: 0.0 for name in (*LACKING, "spin1z", "spin2z") if name in trial}
    trial |= {"mass1": draws.trial_mass, "mass2": draws.trial_mass}
    failures = call_problems("The waveform", lambda: _call(likelihood, fixed | trial))
    if likelihood.options.get("name") in RELATIVE and not failures:
        failures = call_problems(
            "The fiducial waveform (from mass1_ref and the like)",
            lambda: _call(likelihood, fixed | _fiducial(likelihood.options)),
        )
    f_ref = static.get("f_ref") or static.get("f_lower")
    if f_ref and not failures:
        failures = reference_problems(draws, surrogate, f_ref, cite(text, "f_ref", "f_lower"))
    return problems + failures + domain_problems(draws, surrogate.model.domain, text)


def _choice_problems(options: dict[str, str], higher_modes: bool, text: str) -> list[str]:
    if not (name := options.get("name")):
        return ["Cannot tell which likelihood will run: add the [model] section to this file."]
    named = rf"(name|base_model)\W+{re.escape(name.replace('-', '_'))}\b"
    if name in WRONG or (name in ONLY_FOR_22 and higher_modes):
        fault = "for a binary's phase" if name in WRONG else "with higher modes"
        return [f"The likelihood in {cite(text, named)} is wrong {fault}: {ADVICE}."]
    if name not in KNOWN:
        return [f"Cannot tell whether the likelihood in {cite(text, named)} is right: {ADVICE}."]
    problems = []
    if higher_modes and str_to_bool(options.get("marginalize_phase", name in RELATIVE)):
        problems.append(
            "Marginalizing over phase is wrong with higher modes: "
            f"set marginalize_phase = False, at {cite(text, 'marginalize_phase', named)}."
        )
    if higher_modes and name in RELATIVE:
        epsilon = float(options.get("epsilon", DEFAULT_EPSILON))
        problems += binning_problems(epsilon, cite(text, "epsilon", named))
    return problems


def _fiducial(options: dict[str, str]) -> dict[str, float]:
    return {
        name.removesuffix("_ref"): float(value)
        for name, value in options.items()
        if name.endswith("_ref")
    }


def _call(likelihood: Likelihood, parameters: dict[str, Any]) -> object:
    """The waveform, by the function that the likelihood will call."""
    options, name = likelihood.options, likelihood.options.get("name")
    rate = _least(likelihood.sections.get("data", {}).get("sample-rate", "4096"))
    if name in RELATIVE:
        band = np.linspace(_least(options["low-frequency-cutoff"]), rate / 2)
        return waveform.get_fd_waveform_sequence(sample_points=band, **parameters)
    # The length of the data decides only how finely the waveform is sampled.
    grid = {"delta_f": 0.25, "delta_t": 1 / rate}
    in_time = parameters.get("preferred_domain") == "td"
    if "det-frame-waveform" in options:
        return waveform.get_fd_det_waveform(**grid, **parameters)
    if name == "marginalized_hmpolphase":
        function = waveform.get_td_waveform_modes if in_time else waveform.get_fd_waveform_modes
    else:
        function = waveform.get_td_waveform if in_time else waveform.get_fd_waveform
    return function(**grid, **parameters)


def _least(option: str) -> float:
    """The least value in an option such as "20" or "H1:20 L1:30"."""
    return min(float(word.rpartition(":")[2]) for word in option.split())
