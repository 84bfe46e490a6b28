"""`Model`: all that training produces, and which of its modes a caller selects."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..binary.domain import Domain
from ..binary.modes import Mode, parse_modes
from ..waveform.projection import MAX_L, TERM
from .coorbital import Coorbital
from .paper import AmplitudePhase


class Selection(NamedTuple):
    """The modes that are decoded for a call, and those of them that it asks for."""

    terms: np.ndarray  #: a `projection.TERM` record each
    harmonics: tuple[int, ...]  #: their m
    harmonic_array: np.ndarray  #: the same
    selected: np.ndarray  #: indices among them, in rising order


@dataclass(frozen=True)
class Model:
    """A trained model, as its file holds it."""

    approximant: str  #: the source that it imitates
    modes: tuple[Mode, ...]  #: (l, m) with m > 0, in order of m
    default_modes: tuple[Mode, ...]  #: the first of them, or all: the rest come only on request
    domain: Domain
    encoding: Coorbital | AmplitudePhase
    provenance: dict[str, str]  #: the recipe, and the versions of the software used

    def __post_init__(self) -> None:
        harmonics = [m for _, m in self.modes]
        if (
            not all(2 <= l <= MAX_L and 0 < m <= l for l, m in self.modes)
            or harmonics != sorted(harmonics)
            or harmonics != self.encoding.harmonics.tolist()
            or self.default_modes != self.modes[: len(self.default_modes) or 1]
        ):
            raise ValueError(f"its modes {self.modes} do not fit its arrays")
        if "recipe" not in self.provenance:
            raise ValueError("it lacks its recipe")

    def select(self, mode_array: Any) -> Selection:
        """The modes in a `mode_array`. An empty list means the default, as in PyCBC's ini files."""
        if mode_array is None or not (wanted := {(l, abs(m)) for l, m in parse_modes(mode_array)}):
            return self._default
        if unknown := wanted.difference(self.modes):
            raise ValueError(
                f"mode_array has {min(unknown)}, but the model's modes are "
                f"{', '.join(map(str, self.modes))}"
            )
        # Only two sets are ever decoded, since each set has its own compiled pass.
        decoded = self._default if wanted.issubset(self.default_modes) else self._all
        return decoded._replace(selected=np.array(sorted(map(self.modes.index, wanted))))

    @cached_property
    def _default(self) -> Selection:
        return _whole(self.default_modes)

    @cached_property
    def _all(self) -> Selection:
        return _whole(self.modes)


def _whole(modes: tuple[Mode, ...]) -> Selection:
    # With aligned spins, the orbit's plane is a mirror: h_l,−m = (−1)^l conj(h_lm).
    terms = np.array([(l, m, (-1) ** l) for l, m in modes], TERM)
    return Selection(terms, tuple(m for _, m in modes), terms["m"].copy(), np.arange(len(modes)))
