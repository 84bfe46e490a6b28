"""A bilby prior, through bilby's reader."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bilby
import numpy as np
from bilby.gw.conversion import convert_to_lal_binary_black_hole_parameters

from ..files import read_text
from ..surrogate.generator import Surrogate
from .domain import domain_problems
from .draws import NO_MASSES, SAMPLES, Draws, Samples, with_edges
from .text import reading


def check_bilby_prior(path: Path, model: Path | None) -> list[str]:
    """Where a prior file, or the JSON that bilby saves a prior as, leaves the model's domain."""
    bilby.core.utils.logger.setLevel("ERROR")
    text, kind = read_text(path), bilby.gw.prior.BBHPriorDict
    with reading("bilby", path) as copy:
        priors = kind(dict(kind.from_json(copy))) if is_json(text) else kind(filename=copy)
        draws = draw(priors, convert_to_lal_binary_black_hole_parameters)
    return domain_problems(draws, Surrogate.load(model).model.domain, text)


def is_json(text: str) -> bool:
    """Whether a prior is written as JSON, and not as one parameter a line."""
    return text.lstrip().startswith("{")


def draw(priors: Any, conversion: Callable[..., Any]) -> Draws:
    """Draws from a `PriorDict`, whose parameters `conversion` turns into a source model's."""
    for name, prior in priors.items():
        # bilby keeps a line that it does not understand as text, and a line of spaces too.
        if name.strip() and not isinstance(prior, bilby.core.prior.Prior):
            raise ValueError(f"{name.strip()!r} is given {prior!r}, which is not a prior")
    if not priors:
        raise ValueError("it holds no priors")
    if "mass_2" not in conversion(priors.sample_subset(list(priors), 2))[0]:
        raise ValueError(NO_MASSES)  # before bilby's constraints fail on it
    for_constraints = priors.conversion_function
    priors.conversion_function = lambda samples: for_constraints(_with_redshift(samples))
    bilby.core.utils.random.seed(0)
    fair = {name: np.asarray(values, float) for name, values in priors.sample(SAMPLES).items()}
    bounds = {name: (priors[name].minimum, priors[name].maximum) for name in fair}
    sampled = with_edges(fair, bounds, priors.evaluate_constraints)
    known = conversion(_with_redshift(sampled))[0]
    physical = {f"mass{body}": known[f"mass_{body}"] for body in "12" if f"mass_{body}" in known}
    for body in "12":
        size, tilt = (known.get(f"{name}_{body}", 0.0) for name in ("a", "tilt"))
        physical |= {f"spin{body}z": size * np.cos(tilt), f"spin{body}x": size * np.sin(tilt)}
    for name in sampled:  # bilby would drop these without a word
        if re.search("lambda|eccentricity", name):
            physical[name] = sampled[name]
    return Draws(sampled, physical)


def _with_redshift(samples: Samples) -> Samples:
    """A copy with the redshift that source-frame masses need. bilby's own search is slow."""
    if "luminosity_distance" not in samples or not any(
        name.endswith("_source") for name in samples
    ):
        return dict(samples)
    redshifts = np.geomspace(1e-6, 1e3, 2000)
    distances = bilby.gw.conversion.redshift_to_luminosity_distance(redshifts)
    return {"redshift": np.interp(samples["luminosity_distance"], distances, redshifts), **samples}
