"""A bilby_pipe ini file, through bilby_pipe's parser and with its defaults."""

from pathlib import Path
from typing import NoReturn

import bilby
from bilby_pipe.parser import create_parser
from bilby_pipe.utils import get_function_from_string_path, resolve_filename_with_transfer_fallback
from bilby_pipe.utils import logger as bilby_pipe_logger

from ..approximants import imitating
from ..files import read_text
from ..surrogate.generator import Surrogate
from .bilby_likelihoods import injection_problems, likelihood_problems, source_problems
from .bilby_pipe_analysis import Analysis
from .bilby_prior import draw, is_json
from .domain import domain_problems, reference_problems
from .draws import Draws
from .settings import call_problems
from .text import cite, reading


def check_bilby_pipe(path: Path, model: Path | None) -> list[str]:
    """What is wrong with the settings in a bilby_pipe ini file, and with the prior they give."""
    bilby.core.utils.logger.setLevel("ERROR")
    bilby_pipe_logger.setLevel("ERROR")
    text, parser = read_text(path), create_parser()
    parser.error = _refuse  # in place of printing its usage and exiting
    with reading("bilby_pipe", path) as copy:
        args, unknown = parser.parse_known_args([copy])
        analysis = Analysis(args)
        arguments = analysis.get_default_waveform_arguments()
    shipped = imitating(str(arguments.get("waveform_approximant")))
    surrogate = Surrogate.load(model or arguments.get("mlgw_model") or (shipped and shipped.name))
    draws, in_prior = _check_prior(analysis, path, surrogate)
    ignored = [word[2:].partition("=")[0] for word in unknown if word.startswith("--")]
    f_ref = arguments["reference_frequency"] or arguments["minimum_frequency"]
    line = cite(text, "reference_frequency", "minimum_frequency", "waveform_approximant")
    return [
        *(f"bilby_pipe has no setting {name}, and would ignore it." for name in ignored),
        *(
            source_problems(args, text)
            or call_problems("The waveform", lambda: analysis.call_waveform(draws, model))
            or reference_problems(draws, surrogate, f_ref, line)
        ),
        *injection_problems(args, text),
        *likelihood_problems(analysis, surrogate, draws, text),
        *in_prior,
    ]


def _refuse(message: str) -> NoReturn:
    raise ValueError(message)


def _check_prior(analysis: Analysis, path: Path, surrogate: Surrogate) -> tuple[Draws, list[str]]:
    """Draws from the prior that the settings at `path` give, and where it leaves the domain."""
    name, source, where = analysis.args.prior_file, path, ""
    if name is not None:
        # bilby_pipe's own look-up of a named prior would copy a table into the outdir.
        own = resolve_filename_with_transfer_fallback(name) or path.parent / name
        shipped = None if Path(own).is_file() else analysis.default_prior_files.get(name)
        source = Path(shipped or own)
        where = f"In a copy of {source}: " if shipped else f"In {source}: "
    elif analysis.prior_dict is None:
        raise ValueError(f"{path} gives no prior: set prior-file or prior-dict")
    text = read_text(source)
    with reading("bilby_pipe", source) as copy:
        if is_json(text):
            raise ValueError("a prior-file cannot be JSON: write one with PriorDict.to_file")
        kind, bilbys = analysis.args.default_prior, analysis.combined_default_prior_dicts
        build = bilbys.get(kind) or get_function_from_string_path(kind)
        priors = build(dictionary=analysis.prior_dict) if name is None else build(filename=copy)
        draws = draw(priors, analysis.parameter_conversion)
    return draws, [where + each for each in domain_problems(draws, surrogate.model.domain, text)]
