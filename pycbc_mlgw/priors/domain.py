"""Which share of a prior leaves the model's domain, and which line is to blame."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import rankdata

from ..plugin.series import LACKING
from ..surrogate.binary.domain import Domain
from ..surrogate.binary.parameters import ROUNDING
from ..surrogate.generator import Surrogate
from .draws import SAMPLES, Draws, Samples
from .text import cite


def domain_problems(draws: Draws, domain: Domain, text: str) -> list[str]:
    """A sentence for each way in which the prior that `text` states leaves the `domain`."""
    return [
        f"{_share(outside[:SAMPLES])} of the prior has {fault}: "
        f"change {_blame(draws.sampled, outside, text, names)}."
        for fault, outside, names in _faults(draws.physical, domain)
        if outside.any()
    ]


def reference_problems(draws: Draws, surrogate: Surrogate, f_ref: float, line: str) -> list[str]:
    """Whether some of the prior's orbits end below `f_ref`, which is set at `line`."""
    names = draws.physical.keys() & {"mass1", "mass2", "spin1z", "spin2z"}
    bodies: Any = {name: draws.physical[name] for name in names}
    ended = surrogate.contains(**bodies) & ~surrogate.contains(**bodies, f_ref=f_ref)
    if not ended.any():
        return []
    return [
        f"{_share(ended[:SAMPLES])} of the prior has an orbit that does not pass the reference "
        f"frequency of {f_ref:g} Hz: set a lower one, at {line}."
    ]


def _faults(values: Samples, domain: Domain) -> Iterator[tuple[str, np.ndarray, list[str]]]:
    """Each fault, the samples that have it, and patterns for the parameters that may cause it."""
    ratio = np.maximum(values["mass1"] / values["mass2"], values["mass2"] / values["mass1"])
    names = ["q", "mass_ratio", "eta", "symmetric_mass_ratio", r"\w*mass_?2\w*", r"\w*mass_?1\w*"]
    yield (
        f"a mass ratio above {domain.max_mass_ratio:g}",
        ~(ratio <= domain.max_mass_ratio * (1 + ROUNDING)),
        names,
    )
    for body in "12":
        spin = np.broadcast_to(np.abs(values.get(f"spin{body}z", 0.0)), ratio.shape)
        names = [f"spin{body}z", f"chi_{body}", f"a_{body}", f"spin{body}_a", "chi_eff", "chi_a"]
        yield (
            f"|χ{body}| above {domain.max_spin:g}",
            ~(spin <= domain.max_spin * (1 + ROUNDING)),
            names,
        )
    for name in values:
        if name in LACKING or "lambda" in name:
            outside = np.broadcast_to(np.abs(values[name]) > ROUNDING, ratio.shape)
            if in_plane := re.fullmatch(r"spin(\d)[xy]", name):
                body = in_plane[1]
                yield (
                    f"spin {body} tilted ({name})",
                    outside,
                    [name, f"(cos_)?tilt_{body}", f"spin{body}_polar", f"chi_{body}_in_plane"],
                )
            else:
                yield f"{name}, which the model lacks", outside, [name]


def _share(outside: np.ndarray) -> str:
    return (
        f"{100 * outside.mean():.3g}%"
        if outside.any()
        else f"A corner, under {300 / len(outside):.2g}%,"
    )


def _blame(sampled: Samples, outside: np.ndarray, text: str, names: list[str]) -> str:
    """The first of the `names` that the file has, and the bound that the faulty samples lean to."""
    patterns = []
    for name in names:
        for parameter, values in sampled.items():
            if re.fullmatch(rf"(\w+__)?{name}", parameter):
                bound = "max" if rankdata(values)[outside].mean() > len(values) / 2 else "min"
                patterns += [rf"{bound}_{parameter}\b", rf"\[prior_(.*\+)?{parameter}\b"]
        patterns.append(rf"['\"]?{name}['\"]?\s*[=:]\s*\S")
    return cite(text, *patterns, "prior_dict")
