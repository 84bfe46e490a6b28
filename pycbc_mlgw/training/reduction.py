"""Passes over a data set that keep what the regressions learn of each run."""

from collections.abc import Iterable

import numpy as np

from ..surrogate.model.floors import describe_mode
from ..surrogate.model.regression import Regression
from . import representation
from .features import Regressors
from .linear import condensed, least_squares
from .recipe import LATEST_LONG_START, CoorbitalRecipe
from .representation import Inspiral
from .runs import Run
from .table import Table

# A run that starts later than this has too little inspiral to place the join.
LATEST_MERGER_START = 0.276
# The polynomial terms of an inspiral's amplitude, before it is fitted to each run.
AMPLITUDE_TERMS = 30


def reduce_inspirals(runs: Iterable[Run], recipe: CoorbitalRecipe) -> Table:
    """The series for the phase and for each amplitude, from the long runs."""
    modes, v_join = list(enumerate(recipe.modes)), recipe.geometry.v_join

    def reduce(run: Run) -> dict[str, object]:
        part = Inspiral.of(run, recipe.geometry)
        v = part.v[part.v < v_join]
        amplitude = [representation.amplitude_series(run, v, v_join, *each) for each in modes]
        return basics(run) | {"series": part.series(), "amplitude": amplitude}

    long = (run for run in runs if run.v_start <= LATEST_LONG_START)
    return Table(map(reduce, long), f"starts by v = {LATEST_LONG_START}")


def reduce_mergers(
    runs: Iterable[Run], recipe: CoorbitalRecipe, long: Table, series: Regression
) -> Table:
    """Each run's merger, joined to the inspiral that the `long` runs and the `series` predict."""
    modes, geometry = recipe.modes, recipe.geometry
    highest = len(recipe.default_modes) - 1, len(modes) - 1

    def design(theta: np.ndarray, m: int) -> np.ndarray:
        return Regressors(geometry, recipe.domain, describe_mode(m)).design(theta, AMPLITUDE_TERMS)

    readouts = [
        least_squares(*condensed((design(b["theta"], m), b["amplitude"][:, column]) for b in long))
        for column, (_, m) in enumerate(modes)
    ]

    def reduce(run: Run) -> dict[str, object]:
        theta, part = np.array([[run.q, run.chi1, run.chi2]]), Inspiral.of(run, geometry)
        join = part.join(Regressors.of_orbit(recipe).predict(theta, series)[0])
        phase = representation.merger_phase(run, geometry, join)
        taus = representation.merger_times(geometry, phase[0])
        v = part.v[part.v < 1.02 * geometry.v_join]
        amplitudes, mergers = [], []
        for column, (mode, readout) in enumerate(zip(modes, readouts, strict=True)):
            expected = (design(theta, mode[1]) @ readout)[0]
            amplitudes.append(
                representation.inspiral_amplitude(run, v, geometry.v_join, column, mode, expected)
            )
            mergers.append(representation.merger_amplitude(run, column, taus))
        ringdowns = [representation.ringdown_frequency(run, j, modes[j][1]) for j in highest]
        return basics(run) | {
            "phase": phase,
            "amplitude": np.array(amplitudes),
            "merger": np.array(mergers, dtype=np.complex64),
            "landmarks": (run.anchor, run.end, *ringdowns),
        }

    early = (run for run in runs if run.v_start <= LATEST_MERGER_START)
    return Table(map(reduce, early), f"starts by v = {LATEST_MERGER_START}")


def basics(run: Run) -> dict[str, object]:
    """What every table has of a `run`."""
    return {"theta": (run.q, run.chi1, run.chi2), "eta": run.eta, "v_start": run.v_start}
