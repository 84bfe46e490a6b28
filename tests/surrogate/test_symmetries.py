import re

import lal
import numpy as np
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from support import FREQUENCIES, PYCBC, RAW, TIMES, as_array, assert_close, every_model, model

from pycbc_mlgw.surrogate.binary.parameters import NAMES

pytestmark = every_model
angles, spins = st.floats(0, 2 * np.pi), st.floats(-0.99, 0.99)
binaries = st.fixed_dictionaries(
    {
        "mass1": st.floats(5, 100),
        "mass2": st.floats(5, 100),
        "spin1z": spins,
        "spin2z": spins,
        "inclination": st.floats(0, np.pi),
        "coa_phase": angles,
        "f_lower": st.just(20.0),
        "f_ref": st.floats(5, 25),
    }
)


def in_time(binary, scale=1.0, **changes):
    return as_array(model.surrogate.td_polarizations(TIMES * scale, **binary | changes))


def in_frequency(binary, scale=1.0, **changes):
    return (
        as_array(model.surrogate.fd_polarizations(FREQUENCIES / scale, **binary | changes)) / scale
    )


IDENTICAL = {"mass1": 5, "mass2": 5, "spin1z": 0, "inclination": 1, "coa_phase": 0, "f_ref": 20}
domains = st.sampled_from([in_time, in_frequency])


@given(domains, binaries, st.floats(-3, 6), st.floats(-21, 6))
def test_mass_and_distance_only_scale(signal, binary, log_mass, log_distance):
    scale, distance = 10**log_mass, 10**log_distance
    scaled = {name: binary[name] * scale for name in ("mass1", "mass2")}
    scaled |= {name: binary[name] / scale for name in ("f_lower", "f_ref")}
    assert_close(
        signal(binary), signal(binary, scale, **scaled, distance=distance) * distance / scale, 1e-7
    )


@example(in_time, IDENTICAL | {"spin2z": 1e-36})
@given(domains, binaries)
def test_exchanging_the_bodies_turns_the_orbit_by_pi(signal, binary):
    assume(
        binary["mass1"] != binary["mass2"]
        or model.surrogate.model.encoding.geometry.exchange_symmetric
    )
    swapped = {
        f"{name}{a}{z}": binary[f"{name}{b}{z}"]
        for name, z in (("mass", ""), ("spin", "z"))
        for a, b in ("12", "21")
    }
    assert_close(signal(binary, coa_phase=binary["coa_phase"] + np.pi), signal(binary, **swapped))


@given(domains, binaries)
def test_the_view_from_below_flips_the_cross_polarization(signal, binary):
    assert_close(
        signal(binary) * [[1], [-1]], signal(binary, inclination=np.pi - binary["inclination"])
    )


@given(binaries, angles)
def test_polarizations_are_the_modes_summed_with_lals_harmonics(binary, nodes):
    total = sum(
        mode
        * lal.SpinWeightedSphericalHarmonic(
            binary["inclination"], np.pi / 2 - binary["coa_phase"], -2, *lm
        )
        for lm, mode in model.surrogate.td_modes(TIMES, **binary).items()
    ) * np.exp(2j * nodes)
    assert_close((total.real, -total.imag), in_time(binary, long_asc_nodes=nodes))


@given(domains, binaries)
def test_a_whole_turn_of_coa_phase_changes_nothing(signal, binary):
    assert_close(signal(binary), signal(binary, coa_phase=binary["coa_phase"] - 2 * np.pi))


@given(domains, binaries)
def test_single_modes_sum_to_the_whole(signal, binary):
    assert_close(signal(binary), sum(signal(binary, mode_array=[mode]) for mode in model.modes))


@given(binaries, st.lists(st.integers(0, 1024), min_size=1, max_size=20))
def test_one_signal_on_any_grid(binary, rows):
    for function, grid in (
        (model.surrogate.td_polarizations, TIMES),
        (model.surrogate.fd_polarizations, FREQUENCIES),
    ):
        whole, some = as_array(function(grid, **binary)), as_array(function(grid[rows], **binary))
        assert np.abs(whole[:, rows] - some).max() <= 1e-12 * np.abs(whole).max()


anything = st.one_of(
    st.floats(),
    st.integers(),
    st.builds(lambda power: 10.0**power, st.integers(-70, 70)),
    st.sampled_from(
        [
            None,
            "",
            "3",
            "x",
            b"22",
            True,
            1j,
            [],
            [1.0],
            [[2, 2]],
            {},
            np.ones(2),
            np.float32(2),
            10**400,
        ]
    ),
)
SHARED = [name for name in NAMES if not name.startswith("spin")] + ["mode_array", "mlgw_model"]
PYCBC_ONLY = ["spin1z", "spin2z", "spin1x", "lambda1", "delta_t", "delta_f", "f_final"]
NAMED = "(?i)mass|spin|lambda|distance|incl|theta|phase|nodes|f_|delta_|freq|times|model|shape"


def with_any_keywords(interfaces, names):
    changes = st.dictionaries(st.sampled_from(names), anything, min_size=1, max_size=2)
    return st.tuples(st.sampled_from(list(interfaces)), changes)


@settings(max_examples=2500)
@given(with_any_keywords(RAW, SHARED) | with_any_keywords(PYCBC, SHARED + PYCBC_ONLY))
def test_any_keywords_give_a_finite_waveform_or_name_the_cause(case):
    interface, changes = case
    assume("inf" not in repr(changes.get("mode_array")))  # PyCBC's own parser overflows on it
    try:
        result = as_array(RAW[interface](**changes))
    except ValueError as error:
        # PyCBC's own parser of mode_array speaks first.
        assert "mode_array" in changes or re.search(NAMED, str(error))
    else:
        assert np.isfinite(result).all()
