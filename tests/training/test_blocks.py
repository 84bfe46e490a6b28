"""Working a block at a time gives what the whole matrices would, in far less memory."""

import tracemalloc

import numpy as np
import pytest
from support import assert_close

from pycbc_mlgw.training.features import Regressors
from pycbc_mlgw.training.linear import condensed, least_squares, principal_components
from pycbc_mlgw.training.recipe import Fit, load_recipe
from pycbc_mlgw.training.regression import RegressionProblem, Targets
from pycbc_mlgw.training.table import Table

rng = np.random.default_rng(0)


def in_blocks(left, right):
    return condensed(zip(np.array_split(left, 70), np.array_split(right, 70), strict=True))


@pytest.mark.parametrize("unit", [1, 1 + 2j])
def test_least_squares_keeps_its_precision(unit):
    design, solution = np.vander(rng.random(500), 12), rng.normal(size=(12, 3)) * unit
    assert np.linalg.cond(design) > 1e7
    assert_close(solution, least_squares(*in_blocks(design, design @ solution), 0), 1e-6)


def test_principal_components_are_those_of_the_whole():
    values = rng.normal(size=(500, 9)) * np.geomspace(1, 1e-3, 9)
    axes, basis = principal_components(*in_blocks(values, values), 4)
    left, singular, right = np.linalg.svd(values, full_matrices=False)
    assert_close(left[:, :4] * singular[:4] @ right[:4], values @ axes @ basis)


def test_a_table_gives_back_its_rows_and_a_fair_sample():
    table = Table(({"theta": (i, i % 2, 0)} for i in range(9000)), "")
    assert table.column("theta")[:, 0].tolist() == list(range(table.size)) == list(range(9000))
    assert len(table.sample["theta"]) == pytest.approx(2048, rel=0.1)
    assert table.sample["theta"].mean(axis=0) == pytest.approx([4500, 0.5, 0], rel=0.1)
    with pytest.raises(ValueError, match=r"no run.*is blue"):
        Table([], "is blue")


def test_a_fit_holds_only_a_few_numbers_of_each_run():
    features, shapes = Regressors.of_orbit(load_recipe("smoke")), rng.normal(size=(2, 200))

    def peak_bytes(runs):
        points = rng.uniform((1, -0.6, -0.6), (5, 0.6, 0.6), (runs, 3))
        weights = features.design(points, 2)
        rows = ({"theta": a, "values": b @ shapes} for a, b in zip(points, weights, strict=True))
        tracemalloc.start()
        problem = RegressionProblem.of(
            Table(rows, ""),
            lambda block: Targets(block["values"], block["values"], block["theta"][:, :1]),
            features,
            Fit(components=2, terms=40, layers=0),
            0,
        )
        solved, peak = problem.solve(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert_close(shapes, solved["readout"][:2, 0] @ solved["basis"], 1e-5)
        return peak

    assert peak_bytes(22_000) - peak_bytes(2000) < 20_000 * 200  # of 1600 bytes a run
