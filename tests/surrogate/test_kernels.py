"""Compiled code against plain numpy, and formulas against LAL."""

import lal
import lalsimulation
import numba
import numpy as np
import pytest
from pycbc_mlgw.surrogate.regression import Regression, pack, predict
from scipy.interpolate import BPoly
from support import BINARY, MODES, assert_close

from pycbc_mlgw import Surrogate
from pycbc_mlgw.surrogate import inspiral, parameters, pieces
from pycbc_mlgw.surrogate.binary.modes import polarization_weights
from pycbc_mlgw.surrogate.compiled import cos_sin, padded, times_matrix
from pycbc_mlgw.surrogate.knots import AMPLITUDES, CHIRP, OMEGA, PHASE, TIME
from pycbc_mlgw.surrogate.request import Request
from pycbc_mlgw.training.features import Features
from pycbc_mlgw.training.recipe import Domain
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


def test_packed_regression():
    shapes = (11, 5), (6, 5), (9, 2, 3), (3, 4)
    *layers, readout, basis = (rng.normal(size=shape).astype(np.float32) for shape in shapes)
    regression, work = Regression(tuple(layers), readout, basis), np.zeros((3, 64))
    features, theta = (
        Features(Domain(max_mass_ratio=5, max_spin=0.9), 3),
        np.array([[3, 0.4, -0.7]]),
    )
    terms, inputs, gates = features.of(theta, 4)
    weights, layout = pack([regression, regression])
    offset = numba.njit(predict)(weights, layout[1], terms[0], inputs[0], gates[0], work)
    found = work[0, :3] @ weights[offset : offset + 12].reshape(3, 4)
    assert_close(features.predict(theta, regression)[0], found, 1e-12)


@pytest.mark.parametrize("mode", [*MODES, (3, 2), (8, 7)])
def test_harmonics_are_lals(mode):
    assert_close(
        harmonic_weights([mode], 1.1, 0.4)[:, 0], polarization_weights(*mode, 1.1, 0.4, 0.0), 1e-12
    )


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


def test_time_pass_is_the_sum_over_modes():
    surrogate = Surrogate.load()
    request = Request(surrogate.model, parameters.DEFAULTS | BINARY)
    knots = surrogate.model.encoding.decode(request.binaries, 0.005)[0][0]
    times = np.sort(rng.uniform(-3000, 60, 500))
    phase = BPoly.from_derivatives(knots[TIME], knots[[PHASE, OMEGA, CHIRP]].T)(times)
    amplitudes = []
    for time in times:
        near = slice(k := np.searchsorted(knots[TIME], time) - 2, k + 4)
        amplitudes.append(np.polyfit(knots[TIME, near] - time, knots[AMPLITUDES:, near].T, 3)[-1])
    modes = np.array(amplitudes).view(complex).T * np.exp(
        -1j * np.outer(surrogate.model.harmonics, phase)
    )
    found = surrogate.td_polarizations(times * request.lightest, **BINARY)
    assert_close((request.weights[0, 0] @ modes).real, found, 1e-8)
