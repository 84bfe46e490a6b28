"""Passes over a data set that keep what the regressions learn of each run."""

from collections.abc import Iterable

import numpy as np

from ..surrogate.regression import Regression
from . import representation
from .features import Features
from .linear import condensed, least_squares
from .recipe import LATEST_LONG_START, CoorbitalRecipe
from .representation import Inspiral
from .runs import Run
from .sources import Mode
from .table import Table

# A run that starts later than this has too little inspiral to place the join.
LATEST_MERGER_START = 0.276
# The polynomial terms of an inspiral's amplitude, before it is fitted to each run.
AMPLITUDE_TERMS = 30


def reduce_inspirals(runs: Iterable[Run], modes: list[Mode]) -> Table:
    """The series for the phase and for each amplitude, from the long runs."""

    def reduce(run: Run) -> dict[str, object]:
        part = Inspiral.of(run)
        v = part.v[part.v < representation.V_JOIN]
        amplitude = [representation.amplitude_series(run, v, *each) for each in enumerate(modes)]
        return _basics(run) | {"series": part.series(), "amplitude": amplitude}

    long = (run for run in runs if run.v_start <= LATEST_LONG_START)
    return Table(map(reduce, long), f"starts by v = {LATEST_LONG_START}")


def reduce_mergers(
    runs: Iterable[Run], recipe: CoorbitalRecipe, long: Table, series: Regression
) -> Table:
    """Each run's merger, joined to the inspiral that the `long` runs and the `series` predict."""
    modes = recipe.modes

    def design(theta: np.ndarray, m: int) -> np.ndarray:
        return Features(recipe.domain, m).design(theta, AMPLITUDE_TERMS)

    readouts = [
        least_squares(*condensed((design(b["theta"], m), b["amplitude"][:, column]) for b in long))
        for column, (_, m) in enumerate(modes)
    ]

    def reduce(run: Run) -> dict[str, object]:
        theta, part = np.array([[run.q, run.chi1, run.chi2]]), Inspiral.of(run)
        join = part.join(Features(recipe.domain).predict(theta, series)[0])
        phase = representation.merger_phase(run, join)
        v = part.v[part.v < 1.02 * representation.V_JOIN]
        amplitudes, mergers = [], []
        for column, (mode, readout) in enumerate(zip(modes, readouts, strict=True)):
            expected = (design(theta, mode[1]) @ readout)[0]
            amplitudes.append(representation.inspiral_amplitude(run, v, column, mode, expected))
            mergers.append(representation.merger_amplitude(run, column, phase[0]))
        ringdown = representation.ringdown_frequency(run, -1, modes[-1][1])
        return _basics(run) | {
            "phase": phase,
            "amplitude": np.array(amplitudes),
            "merger": np.array(mergers, dtype=np.complex64),
            "landmarks": (run.anchor, run.end, ringdown),
        }

    early = (run for run in runs if run.v_start <= LATEST_MERGER_START)
    return Table(map(reduce, early), f"starts by v = {LATEST_MERGER_START}")


def _basics(run: Run) -> dict[str, object]:
    return {"theta": (run.q, run.chi1, run.chi2), "eta": run.eta, "v_start": run.v_start}
