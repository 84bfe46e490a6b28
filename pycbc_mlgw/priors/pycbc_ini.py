"""A `pycbc_inference` configuration, through PyCBC's reader."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pycbc import distributions, transforms
from pycbc.inference.models.gaussian_noise import get_values_from_injection
from pycbc.inference.models.hierarchical import hpiter
from pycbc.io import FieldArray
from pycbc.workflow import WorkflowConfigParser

from ..files import read_text
from .draws import SAMPLES, Samples, with_edges
from .pycbc_likelihoods import Likelihood, likelihood_problems
from .text import reading

# These add up the likelihoods of their sub-models.
HIERARCHICAL = ("hierarchical", "multi_signal")


class _OfflineParser(WorkflowConfigParser):
    def resolve_file_url(self, test_string: str) -> str:
        """Leave ${resolve:URL} as URL, where PyCBC would fetch it into the working folder."""
        return re.sub(r"^\$\{resolve:(.*)\}$", r"\1", test_string.strip())


def check_pycbc(path: Path, model: Path | None) -> list[str]:
    """What is wrong with each likelihood in a `pycbc_inference` configuration, and its prior."""
    text = read_text(path)
    with reading("PyCBC", path) as copy:
        config = _OfflineParser([copy])
        get_values_from_injection(config, config.get("data", "injection-file", fallback=None))
        sections = {name: dict(config.items(name)) for name in config.sections()}
        whole = Likelihood(sections, *_read_prior(config), text)
        return [
            label + problem
            for label, likelihood in _submodels(whole)
            for problem in likelihood_problems(likelihood, model)
        ]


def _read_prior(config: Any) -> tuple[dict[str, Any], Samples, Samples]:
    """The static parameters, draws of the variable ones, and all that transforms make of both."""
    variable, static = distributions.read_params_from_config(config)
    if not variable:
        raise ValueError("its [variable_params] section is empty")
    parts = distributions.read_distributions_from_config(config, "prior")
    to_waveform = transforms.read_transforms_from_config(config, "waveform_transforms")
    constraints = distributions.read_constraints_from_config(
        config, static_args=static, transforms=to_waveform
    )
    np.random.seed(0)  # noqa: NPY002 - PyCBC draws from the global generator
    prior = distributions.JointDistribution(
        variable, *parts, constraints=constraints, n_test=SAMPLES
    )
    drawn = prior.rvs(SAMPLES)
    bounds = {
        name: (float(b.min), float(b.max))
        for part in parts
        for name, b in getattr(part, "bounds", {}).items()
    }

    def allowed(samples: Samples) -> np.ndarray:
        fields = FieldArray.from_kwargs(**samples)
        return np.all([constraint(fields) for constraint in constraints], axis=0)

    sampled = with_edges({name: drawn[name] for name in variable}, bounds, allowed)
    count = len(sampled[variable[0]])
    numbers = {
        name: np.full(count, value) for name, value in static.items() if isinstance(value, float)
    }
    physical = transforms.apply_transforms(FieldArray.from_kwargs(**numbers | sampled), to_waveform)
    return static, sampled, {name: physical[name] for name in physical.fieldnames}


def _submodels(whole: Likelihood, prefix: str = "") -> Iterator[tuple[str, Likelihood]]:
    """Each likelihood that makes a waveform, after the words that say which one it is."""
    if whole.options.get("name") not in HIERARCHICAL:
        yield prefix, whole
        return
    labels = shlex.split(whole.options["submodels"])
    for label in labels:
        labelled = {
            name: each for name, each in whole.sections.items() if "__" in name.split("-")[0]
        }
        part = replace(
            whole,
            sections=_own(labelled, label, labels),
            static=_own(whole.static, label, labels),
            physical=_own(whole.physical, label, labels),
            text=_own_lines(whole.text, label),
        )
        yield from _submodels(part, f"{prefix}In {label}: ")


def _own(named: dict[str, Any], label: str, labels: list[str]) -> dict[str, Any]:
    """The entries that are shared or have this `label`, without it."""
    return {name.subname: named[name] for name in hpiter(named, labels) if label in name.models}


def _own_lines(text: str, label: str) -> str:
    """`text` with other sub-models' sections and options blanked, so that they are not blamed."""

    def others(line: str) -> bool:
        labelled = re.match(r"\s*\[?(?:\w+-)?(\w+?)__", line)
        return labelled is not None and label not in labelled[1].split("_")

    lines, section = [], ""
    for line in text.splitlines():
        section = line if line.startswith("[") else section
        lines.append("" if others(section) or others(line) else line)
    return "\n".join(lines)
