"""Which of bilby_pipe's source models and likelihoods are known to be right with the surrogate."""

from argparse import Namespace

import numpy as np

from ..approximants import imitating
from ..surrogate.binary.modes import Mode
from ..surrogate.generator import Surrogate
from .bilby_pipe_analysis import BANDED, BINNED, PLAIN, Analysis
from .draws import Draws
from .settings import binning_problems, modes_in_use
from .text import cite

SOURCES = ("bilby_mlgw.binary_black_hole", "bilby_mlgw.source.binary_black_hole")
# Others, such as GWSignalWaveformGenerator, need not call the source model.
GENERATORS = ("WaveformGenerator", "LALCBCWaveformGenerator")
# Relative binning needs the modes up to this m to fit in the segment. Higher ones are too faint.
HIGHEST_M_IN_SEGMENT = 4


def source_problems(args: Namespace, text: str) -> list[str]:
    """Whether the settings reach the surrogate at all."""
    if args.frequency_domain_source_model not in SOURCES:
        line = cite(text, "frequency_domain_source_model", "waveform_approximant")
        return [
            f"{args.frequency_domain_source_model} would run in place of the surrogate: "
            f"at {line}, set frequency-domain-source-model = {SOURCES[0]}."
        ]
    module, _, generator = args.waveform_generator.rpartition(".")
    if generator not in GENERATORS or module.split(".")[0] not in ("", "bilby"):
        return [
            f"Cannot tell whether the generator in {cite(text, 'waveform_generator[ =:]')} "
            "calls the surrogate: use bilby.gw.waveform_generator.WaveformGenerator."
        ]
    return []


def injection_problems(args: Namespace, text: str) -> list[str]:
    """Whether an injection's source model is the one that its approximant names."""
    if not (args.injection or args.injection_file or args.injection_dict):
        return []
    source = args.injection_frequency_domain_source_model or args.frequency_domain_source_model
    name = args.injection_waveform_approximant or args.waveform_approximant
    same = name.removeprefix("mlgw-") == args.waveform_approximant.removeprefix("mlgw-")
    if source in SOURCES and not (same or imitating(name)):
        line = cite(text, "injection_waveform_approximant")
        return [
            f"The surrogate cannot inject {name}, in {line}: "
            "set injection-frequency-domain-source-model = lal_binary_black_hole."
        ]
    if source not in SOURCES and name.startswith("mlgw-"):
        return [
            f"{source} would not inject the surrogate, though the approximant is {name}: "
            f"set injection-frequency-domain-source-model = {SOURCES[0]}."
        ]
    return []


def likelihood_problems(
    analysis: Analysis, surrogate: Surrogate, draws: Draws, text: str
) -> list[str]:
    """Why the likelihood is wrong, or not known to be right, with the modes in use."""
    modes = modes_in_use(surrogate, analysis.get_default_waveform_arguments()["mode_array"])
    name, line, problems = analysis.likelihood_name, cite(text, "likelihood_type"), []
    if name not in (PLAIN, BINNED, BANDED):
        doubt = "has a basis that spans" if name == f"ROQ{PLAIN}" else "is right with"
        problems.append(
            f"Cannot tell whether the likelihood in {line} {doubt} the model's modes: "
            f"{PLAIN}, {BINNED} and {BANDED} can be checked."
        )
    if modes == {(2, 2)}:
        return problems
    if analysis.args.phase_marginalization:
        problems.append(
            "Marginalizing over phase is wrong with higher modes: "
            f"change {cite(text, 'phase_marginalization')}."
        )
    if name == BINNED:
        # bilby_pipe takes epsilon from this setting alone, never from extra-likelihood-kwargs.
        problems += binning_problems(
            analysis.args.epsilon, cite(text, r"epsilon\s*=", "likelihood_type")
        )
        problems += _segment_problems(analysis, surrogate, modes, draws, text)
    highest = max(m for _, m in modes)
    given = analysis.extra_likelihood_kwargs.get("highest_mode", 2)
    if name == BANDED and not (isinstance(given, int | float) and given >= highest):
        problems.append(
            f"Multibanding in {line} would drop higher modes: "
            f"put highest_mode: {highest} in extra-likelihood-kwargs."
        )
    return problems


def _segment_problems(
    analysis: Analysis, surrogate: Surrogate, modes: set[Mode], draws: Draws, text: str
) -> list[str]:
    """Whether the segment holds the prior's longest signal, judged without its spins."""
    loud = sorted(
        mode for mode in modes & set(surrogate.model.modes) if mode[1] <= HIGHEST_M_IN_SEGMENT
    )
    mass1, mass2 = draws.physical["mass1"], draws.physical["mass2"]
    # The inspiral's length is set by the chirp mass, which two equal masses can stand in for.
    mass = 2**0.2 * np.nanmin((mass1 * mass2) ** 0.6 / (mass1 + mass2) ** 0.2)
    try:
        seconds = surrogate.duration(
            mass1=mass, mass2=mass, f_lower=analysis.minimum_frequency, mode_array=loud
        )
    except ValueError as error:
        return [f"Cannot tell whether the segment holds the prior's lightest binary: {error}."]
    seconds += analysis.args.post_trigger_duration
    if seconds <= analysis.duration:
        return []
    return [
        f"Relative binning needs a segment of {seconds:.3g} s, to hold the higher modes of the "
        f"prior's lightest binary: raise duration, at {cite(text, 'duration', 'likelihood_type')}."
    ]
