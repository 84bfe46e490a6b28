"""Inputs that break waveform models, through every interface."""

import re

import numpy as np
import pytest
from igwn_ligolw import lsctables
from pycbc import conversions
from pycbc.waveform import FailedWaveformError, get_td_waveform, parameters
from pycbc.waveform.waveform import default_args
from support import (
    AWKWARD,
    BILBY_NAMES,
    BINARY,
    FREQUENCIES,
    OWN_TRANSFORM,
    POLARIZATIONS,
    PYCBC,
    RAW,
    as_array,
    assert_close,
    batch,
    bilby_keywords,
    call,
    every_model,
    fd,
    fd_modes,
    model,
    only_v4,
    only_v5,
    plain_mismatch,
    sequence,
    summed,
    td,
    td_modes,
    transform,
)

from bilby_mlgw import binary_black_hole
from pycbc_mlgw import DomainError

pytestmark = every_model
everywhere = pytest.mark.parametrize("interface", RAW)
HOSTS = [*PYCBC, "bilby"]


def spelled(interface, name):
    return BILBY_NAMES.get(name, name) if interface == "bilby" else name


REFERENCES = {f"f_ref = {f_ref}": {"f_ref": f_ref} for f_ref in (5, 25, 150)}


@pytest.mark.parametrize("case", AWKWARD | REFERENCES)
def test_every_interface_gives_the_signal_that_is_compared_with_the_source(case):
    changes = (AWKWARD | REFERENCES)[case].copy()
    changes.pop("delta_t", None)
    binary = BINARY | {"f_ref": 20} | changes | {"f_lower": 20}
    early = binary | {"f_lower": min(6, 400 / (binary["mass1"] + binary["mass2"]))}

    pair = td(**binary, delta_t=1 / 16384)
    assert_close(as_array(pair), summed(td_modes(**binary, delta_t=1 / 16384), binary))
    times = model.surrogate.time_series(1 / 16384, **binary)[0]
    assert_close(as_array(pair), batch("td_polarizations", times)(**binary))

    spectra = as_array(fd(**binary))
    assert plain_mismatch(transform(td(**early, delta_t=1 / 8192)), spectra[:, 20:]) < OWN_TRANSFORM
    assert_close(spectra, summed(fd_modes(**binary), binary))
    assert_close(spectra[:, 20:], call("sequence", **binary))
    assert_close(spectra, call("fd_batch", **binary))
    if "long_asc_nodes" not in binary:  # bilby has none
        assert_close(spectra, call("bilby", **binary))


def test_a_million_solar_masses_in_every_interface():
    scale = 1e6 / 48
    heavy = {"mass1": 36 * scale, "mass2": 12 * scale, "f_lower": 20 / scale, "distance": scale}
    for function in td, td_modes:
        assert_close(
            as_array(function(delta_t=10 / scale)), as_array(function(**heavy, delta_t=10.0)), 1e-7
        )
    grid, spectra = {"delta_f": 1 / scale, "f_final": 1024 / scale}, scale * call("fd")
    assert_close(scale * call("fd_modes"), call("fd_modes", **heavy, **grid), 1e-7)
    for found in (
        fd(**heavy, **grid),
        sequence(**heavy, f_ref=20 / scale, sample_points=FREQUENCIES[20:] / scale),
        binary_black_hole(FREQUENCIES / scale, **bilby_keywords(**heavy)),
        batch("fd_polarizations", FREQUENCIES / scale)(**heavy),
    ):
        assert_close(spectra[:, 20:], as_array(found)[:, -1005:], 1e-7)


@pytest.mark.parametrize("interface", ["fd", "fd_modes", "bilby", "fd_batch"])
def test_a_spectrum_may_start_at_any_frequency(interface):
    light = {"mass1": 3, "mass2": 3, "f_ref": 20}
    endless = call(interface, **light, f_lower=1e-3)
    assert_close(call(interface, **light)[..., 20:], endless[..., 20:])
    assert np.isfinite(endless).all()
    assert_close(call(interface)[..., 900:], call(interface, f_lower=900, f_ref=20)[..., 900:])


@everywhere
def test_every_spelling_of_a_mode_list_means_the_same(interface):
    expected = call(interface, mode_array=[(2, 2), (3, 3)])
    for spelling in (
        [[3, 3], [2, 2]], ((2, 2), (3, 3)), np.array([[2, 2], [3, 3]]), "22 33", b"22 33", [22, 33],
        np.array([[2.0, 2.0], [3.0, 3.0]]), ["22", "33"], [(2, 2), (2, -2), (3, -3), (2, 2)],
    ):  # fmt: skip
        assert np.array_equal(call(interface, mode_array=spelling), expected)
    for everything in None, [], "", model.modes:
        assert np.array_equal(call(interface, mode_array=everything), call(interface))


@pytest.mark.parametrize("interface", POLARIZATIONS)
def test_single_modes_sum_to_the_whole(interface):
    assert_close(call(interface), sum(call(interface, mode_array=[mode]) for mode in model.modes))


@everywhere
@pytest.mark.parametrize("mode", [(3, 1), (2, 0)])
def test_an_unknown_mode_lists_ours(interface, mode):
    with pytest.raises(ValueError, match=re.escape(str(model.all_modes)[1:-1])):
        call(interface, mode_array=[mode])


@pytest.mark.parametrize("interface", POLARIZATIONS)
def test_lighter_body_first(interface):
    assert_close(
        call(interface, coa_phase=np.pi),
        call(interface, mass1=12, mass2=36, spin1z=-0.2, spin2z=0.3),
    )


@everywhere
def test_identical_bodies_have_no_odd_modes(interface):
    odd = [(l, m) for l, m in model.all_modes if m % 2]
    assert not call(interface, mass1=30, mass2=30, spin1z=0.3, spin2z=0.3, mode_array=odd).any()


@only_v4
@everywhere
def test_odd_modes_are_continuous_across_equal_masses(interface):
    odd = {"mass1": 30, "mass2": 30, "mode_array": "21 33 55"}
    for mass2 in 30 - 1e-6, 30 + 1e-6:
        assert_close(call(interface, **odd), call(interface, **odd | {"mass2": mass2}), 1e-4)


@everywhere
def test_edges_are_inside(interface):
    q, limit = model.domain.max_mass_ratio, model.domain.max_spin
    eta, mchirp = q / (1 + q) ** 2, 9.7
    masses = {
        "mass1": conversions.mass1_from_mchirp_eta(mchirp, eta),
        "mass2": conversions.mass2_from_mchirp_eta(mchirp, eta),
    }
    for spin, inclination in (np.float32(limit), 0), (-np.nextafter(limit, 1), np.pi):
        result = call(interface, **masses, spin1z=spin, spin2z=-spin, inclination=inclination)
        assert 0 < np.abs(result).max() < np.inf


@everywhere
def test_outside_the_domain(interface):
    q, limit = model.domain.max_mass_ratio, model.domain.max_spin
    mass, spin = round(35.8 / q, 4), round(limit + 0.001, 4)
    for changes, words in (
        ({"mass2": mass}, f"mass.?2 = {mass}.*{q:g}"),
        ({"spin1z": spin}, f"(spin1z|a_1).* = {spin}.*{limit}"),
    ):
        with pytest.raises(DomainError, match=words) as caught:
            call(interface, **changes)
        assert isinstance(caught.value, FailedWaveformError) == (interface in PYCBC)


@only_v5
@everywhere
def test_a_reference_that_the_orbit_never_reaches_is_named(interface):
    for changes in {"f_ref": 350}, {"f_ref": 0, "f_lower": 350}:
        if interface != "sequence" or changes["f_ref"]:
            words = rf"{spelled(interface, 'f_ref')}.* is 350 Hz, above the limit of 3[0-3]\d"
            with pytest.raises(DomainError, match=words) as caught:
                call(interface, **changes)
            assert isinstance(caught.value, FailedWaveformError) == (interface in PYCBC)


@only_v5
@pytest.mark.parametrize("interface", POLARIZATIONS)
def test_the_55_mode_comes_on_request_and_moves_nothing(interface):
    everything, alone = (call(interface, mode_array=each) for each in (model.all_modes, "55"))
    assert_close(call(interface) + alone, everything)
    assert np.abs(alone).max() > 1e-4 * np.abs(everything).max()


@pytest.mark.parametrize("interface", HOSTS)
def test_pyseobnrs_settings_are_honoured_ignored_or_refused(interface):
    assert np.array_equal(call(interface, lmax=2), call(interface, mode_array="21 22"))
    harmless = {"lmax_nyquist": 2, "postadiabatic": False, "dA_dict": {"2,2": 0.0}, "dTpeak": 0}
    assert np.array_equal(call(interface, **harmless), call(interface))
    other_zero = "convention_t0_set_to_0_at_coprecessing_amplitude22_peak"
    for name, value in ("dw_dict", {"2,2": 0.1}), ("da6", 1), (other_zero, True):
        with pytest.raises(ValueError, match=name):
            call(interface, **{name: value})


@everywhere
@pytest.mark.parametrize("distance", [1e-21, 1e6])
def test_other_distances(interface, distance):
    assert_close(call(interface), call(interface, distance=distance) * distance)


@everywhere
@pytest.mark.parametrize("kind", [int, np.int32, np.float32, np.array, str])
def test_number_types(interface, kind):
    changes = {name: kind(BINARY[name]) for name in ("mass1", "mass2", "inclination", "f_lower")}
    assert np.array_equal(call(interface, **changes), call(interface))


@everywhere
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(
            (name, value)
            for name in ("mass1", "mass2", "distance")
            for value in (np.nan, np.inf, 0, -1, None, "x")
        ),
        *(
            (name, value)
            for name in ("inclination", "coa_phase", "f_ref")
            for value in (np.nan, np.inf)
        ),
        ("f_ref", -1),
    ],
)
def test_nonsense_is_named(interface, name, value):
    with pytest.raises(ValueError, match=spelled(interface, name)) as caught:
        call(interface, **{name: value})
    assert not isinstance(caught.value, DomainError)


@pytest.mark.parametrize("value", [np.nan, np.inf, 0, -1, None])
@pytest.mark.parametrize(
    ("function", "name"), [(td, "delta_t"), (td, "f_lower"), (fd, "delta_f"), (fd, "f_lower")]
)
def test_nonsense_grids_are_named(function, name, value):
    with pytest.raises(ValueError, match=name):
        function(**{name: value})


@pytest.mark.parametrize("interface", [name for name in RAW if name != "bilby"])
@pytest.mark.parametrize(
    "name", ["spin1x", "spin2y", "lambda1", "eccentricity", "dchi2", "dquad_mon2", "dalpha1"]
)
def test_physics_that_we_lack_is_refused_and_never_skipped(interface, name):
    with pytest.raises(ValueError, match=name) as caught:
        call(interface, **{name: 0.1})
    assert not isinstance(caught.value, FailedWaveformError)


@pytest.mark.parametrize("interface", PYCBC)
def test_rounding_and_names_that_are_not_physics_are_let_through(interface):
    assert np.array_equal(
        call(interface, spin1x=np.sin(np.pi), lambda1=0, tc=5, ra=1, frame_axis=2), call(interface)
    )


@pytest.mark.parametrize("interface", HOSTS)
@pytest.mark.parametrize(
    ("slip", "name"),
    [
        ("mlgw-model", "mlgw_model"),
        ("MLGW_MODEL", "mlgw_model"),
        ("mlgw_file", "mlgw_model"),
        ("mode_aray", "mode_array"),
        ("modes_array", "mode_array"),
        ("ellmax", "ell_max"),
    ],
)
def test_a_near_miss_is_named_with_the_right_spelling(interface, slip, name):
    with pytest.raises(ValueError, match=f"{slip} .* write {name}"):
        call(interface, **{slip: "22"})


@pytest.mark.parametrize("slip", ["spin_2x", "fref", "coa-phase", "inclinaton", "Distance"])
def test_a_near_miss_of_a_parameter_is_named(slip):
    with pytest.raises(ValueError, match=slip):
        get_td_waveform(
            approximant=model.name, mass1=9, mass2=9, f_lower=30, delta_t=1e-3, **{slip: 1}
        )


def test_pycbcs_own_names_are_no_near_misses():
    names = {*lsctables.SimInspiralTable.validcolumns, *lsctables.SnglInspiralTable.validcolumns}
    names |= {each for each in vars(parameters).values() if isinstance(each, parameters.Parameter)}
    names |= {"logdistance", "spin1_a", "srcmass1", "f_final_func", "template_duration", "taper"}
    extra = dict.fromkeys(names - default_args.keys(), 0)
    assert np.array_equal(call("fd", **extra, spin1_z=0.3), call("fd"))


@pytest.mark.parametrize("interface", HOSTS)
def test_ell_max_is_honoured_and_frame_axis_refused(interface):
    assert np.array_equal(call(interface, ell_max=2), call(interface, mode_array="21 22"))
    assert np.array_equal(call(interface, ell_max=8.0), call(interface))
    assert np.array_equal(
        call(interface, ell_max=3, mode_array="33 44"), call(interface, mode_array="33")
    )
    for name, value in ("ell_max", 1), ("ell_max", 2.5), ("frame_axis", 1), ("modes_choice", 2):
        with pytest.raises(ValueError, match=name):
            call(interface, **{name: value})


def test_a_nyquist_frequency_below_f_lower_is_named():
    for function in td, td_modes, lambda delta_t: model.surrogate.time_series(delta_t, **BINARY):
        with pytest.raises(ValueError, match=r"delta_t = 1 .*Nyquist.*f_lower = 20"):
            function(delta_t=1)


@pytest.mark.parametrize(
    "interface", ["fd", "sequence", "fd_modes", "bilby", "td_batch", "fd_batch"]
)
@pytest.mark.parametrize("name", ["mass1", "spin1z"])
def test_differences_give_the_same_derivative_at_any_step(interface, name):
    def derivative(step):
        above, below = (call(interface, **{name: BINARY[name] * (1 + s)}) for s in (step, -step))
        return (above - below) / step

    for step in 1e-6, 1e-7, 1e-8:
        assert plain_mismatch(derivative(1e-5), derivative(step)) < 1e-6


@everywhere
def test_results_are_the_callers_to_change(interface):
    before, result = call(interface), RAW[interface]()
    parts = result.values() if isinstance(result, dict) else result
    arrays = [
        np.asarray(getattr(each, "_data", each))
        for part in parts
        for each in (part if isinstance(part, tuple) else [part])
    ]
    for index, array in enumerate(arrays):
        assert array.flags.c_contiguous
        array[:] = index
    assert [array[0] for array in arrays] == list(range(len(arrays)))
    assert np.array_equal(call(interface), before)
