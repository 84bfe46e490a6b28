"""Compiled code against plain numpy, and formulas against LAL."""

import lal
import lalsimulation
import numba
import numpy as np
import pytest
from scipy.interpolate import BPoly
from support import BINARY, STORED, assert_close

from pycbc_mlgw import Surrogate
from pycbc_mlgw.surrogate import pieces
from pycbc_mlgw.surrogate.binary import parameters
from pycbc_mlgw.surrogate.binary.domain import BINARY as RECORD
from pycbc_mlgw.surrogate.compiled import cos_sin, padded, times_matrix
from pycbc_mlgw.surrogate.knots import knots_in
from pycbc_mlgw.surrogate.model import inspiral
from pycbc_mlgw.surrogate.model.floors import describe_mode, signed_peak
from pycbc_mlgw.surrogate.model.network import hidden_values
from pycbc_mlgw.surrogate.model.regression import Regression, Workspace, pack, predict
from pycbc_mlgw.surrogate.model.seobnrv4hm_floors import FLOORS
from pycbc_mlgw.surrogate.request import Polarizations
from pycbc_mlgw.surrogate.waveform.projection import TERM, polarization_weights
from pycbc_mlgw.surrogate.waveform.time_domain import TimeGrid, sum_in_time
from pycbc_mlgw.training.features import Regressors
from pycbc_mlgw.validation.signals import harmonic_weights

rng = np.random.default_rng(0)


def test_constants_are_lals():
    assert parameters.SOLAR_MASS_SECONDS == lal.MTSUN_SI
    assert parameters.SOLAR_MASS_METRES == lal.MRSUN_SI
    assert parameters.PARSEC_METRES == lal.PC_SI


def test_cos_sin():
    angles = rng.uniform(-1e4, 1e4, 1000)
    assert_close((np.cos(angles), np.sin(angles)), cos_sin(angles), 1e-9)


def test_times_matrix():
    matrix, vector, out = rng.normal(size=(7, 120)), rng.normal(size=7), np.zeros(102)
    numba.njit(times_matrix)(vector, 7, padded(matrix), 3, 120, out, 101)
    assert_close(np.append(vector @ matrix[:, 3:104], 0), out, 1e-14)


@pytest.mark.parametrize(
    ("sigmoid", "activation"),
    [(False, lambda x: x * (1 + x / np.hypot(2, x)) / 2), (True, lambda x: 1 / (1 + np.exp(-x)))],
)
def test_the_forward_pass(sigmoid, activation):
    layers, values = (rng.normal(size=(4, 50)), rng.normal(size=(51, 50))), rng.normal(size=(9, 3))
    found = hidden_values(layers, values, sigmoid)
    for layer in layers:
        values = activation(values @ layer[:-1] + layer[-1])
    assert_close(values, found, 1e-13)


def test_a_packed_regression_gives_what_training_fitted():
    shapes = (11, 5), (6, 5), (9, 2, 3), (3, 4)
    *layers, readout, basis = (rng.normal(size=shape).astype(np.float32) for shape in shapes)
    regression, model = (
        Regression(tuple(layers), readout, basis),
        Surrogate.load(STORED / "coorbital-1.h5").model,
    )
    regressors = Regressors(model.encoding.geometry, model.domain, describe_mode(3))
    theta, found = np.array([[3, 0.4, -0.3]]), np.empty(4)
    weights, packed = pack([regression, regression])
    work = Workspace(weights, *(each[0] for each in regressors.of(theta, 4)), *np.zeros((3, 64)))
    numba.njit(predict)(packed[1], work, found)
    assert_close(regressors.predict(theta, regression)[0], found, 1e-12)


@pytest.mark.parametrize("mode", FLOORS)
def test_a_floors_polynomial_is_its_formula(mode):
    at = rng.uniform((0, -1, -1), 1, (200, 3)).T
    found = signed_peak(describe_mode(mode[1], FLOORS[mode])[()], *at)
    assert_close(FLOORS[mode].signed_peak(*at), found, 1e-13)


@pytest.mark.parametrize("mode", [(2, 2), (2, 1), (3, 3), (3, 2), (4, 4), (4, 3), (5, 5), (8, 7)])
def test_harmonics_are_lals(mode):
    binary, terms = np.ones(1, RECORD), np.array([(*mode, (-1) ** mode[0])], TERM)
    binary[["inclination", "coa_phase", "long_asc_nodes"]] = 1.1, 0.4, 0.0
    found = polarization_weights(binary, terms, np.array([0]))[0, 0]
    assert_close(harmonic_weights([mode], 1.1, 0.4), found, 1e-12)


def test_post_newtonian_terms_are_half_of_taylorf2():
    found = np.empty(inspiral.KNOWN_TERMS)
    inspiral.post_newtonian(0.5, 0.7, -0.4, found)
    series = lalsimulation.SimInspiralTaylorF2AlignedPhasing(3.0, 1.0, 0.7, -0.4, lal.CreateDict())
    assert found == pytest.approx(
        3 / 16 / 2 * np.append(series.v[[0, 2, 3, 4]], series.vlogv[[5, 6]])
    )


def test_cubics_pass_through_their_four_knots():
    x, y = np.sort(rng.random(9)), rng.normal(size=(1, 9))
    found = [pieces.cubic_at(pieces.cubics(x, y), 0, 4, knot - x[4]) for knot in x[3:7]]
    assert_close(y[0, 3:7], found)


@pytest.mark.parametrize("pairs", [1, 2])
def test_the_time_pass_sums_any_terms_with_any_weights(pairs):
    """As a twisted model has them: with no mirror symmetry, and several terms to a mode."""
    request = Polarizations(Surrogate.load().model, parameters.DEFAULTS | BINARY)
    rows, harmonics = request.decode(request.binaries, 0.005)[0], request.modes.harmonics
    knots, times = knots_in(rows[0]), np.sort(rng.uniform(-3000, 60, 500))
    phase = BPoly.from_derivatives(knots.time, np.transpose(knots[1:4]))(times)
    amplitudes = []
    for time in times:
        near = slice(k := np.searchsorted(knots.time, time) - 2, k + 4)
        amplitudes.append(np.polyfit(knots.time[near] - time, knots.amplitudes[:, near].T, 3)[-1])
    terms = np.array(amplitudes).view(complex).T * np.exp(-1j * np.outer(harmonics, phase))
    weights, found = rng.normal(size=(1, pairs, 2, 10)).view(complex), np.empty((pairs, 2, 1, 500))
    weights[:, 1:, :, ::2] = 0
    grid = TimeGrid(times * request.least_seconds, 0.0, 0.0, 500)
    assert sum_in_time(rows, request.binaries, harmonics, weights, grid, found, 0)
    assert_close((weights[0] @ terms).real, found[:, :, 0], 1e-8)
