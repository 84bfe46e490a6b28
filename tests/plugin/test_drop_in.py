"""The time domain against the source's, with nothing maximised."""

import lal
import numpy as np
import pytest
from pycbc.waveform import FailedWaveformError, get_td_waveform
from support import (
    AWKWARD,
    BINARY,
    against_source,
    as_array,
    assert_close,
    every_model,
    model,
    only_v4,
    only_v5,
    plain_mismatch,
    summed,
    td,
    td_modes,
)

from pycbc_mlgw.validation.signals import Frame, plain_between, signal_of

pytestmark = every_model
EQUALS_SOURCE, WITH_HIGH_SPIN = 3e-5, 1e-3
BEYOND_V4 = {
    "f_ref below f_lower": {"f_ref": 15},
    "f_ref at the join": {"f_ref": 37},
    "f_ref in the plunge": {"f_ref": 150},
    "ringing below f_lower": {"mass1": 450, "mass2": 400, "f_ref": 5},
    "55 on request": {"mode_array": [(5, 5)], "f_lower": 30},
    "32 and 43": {"mode_array": [(3, 2), (4, 3)], "f_lower": 30},
    "body 1 just heavier": {"mass1": 30.00001, "mass2": 30, "spin1z": 0.9, "spin2z": 0},
    "body 2 just heavier": {"mass1": 30, "mass2": 30.00001, "spin1z": 0.9, "spin2z": 0},
    "q = 100, against the orbit": {"mass1": 200, "mass2": 2, "spin1z": -0.998, "delta_t": 1 / 1024},
    "q = 40, with the orbit": {"mass1": 200, "mass2": 5, "spin1z": 0.998, "delta_t": 1 / 1024},
}


def allowed(case):
    return WITH_HIGH_SPIN if abs(case.get("spin1z", 0)) >= 0.9 else EQUALS_SOURCE


@pytest.mark.parametrize("case", AWKWARD)
def test_equals_the_source(case):
    binary = BINARY | {"delta_t": 1 / 4096} | AWKWARD[case]
    mismatch, *time_errors = against_source(**binary)
    mass = (binary["mass1"] + binary["mass2"]) * lal.MTSUN_SI
    start, end = (np.array(time_errors) - 2 * binary["delta_t"]) / mass
    assert mismatch < allowed(binary)
    assert end < 2
    # LAL's eccentricity moves its cut there: see "Late starts" in the model card.
    assert start < (6 if (case, model.source) == ("late and spinning", "SEOBNRv4HM") else 2)


@only_v4
def test_f_ref_gives_the_phase_of_lal_started_there():
    theirs = signal_of("SEOBNRv4HM", **BINARY | {"f_lower": 15})
    assert (
        plain_between(theirs, signal_of(model.name, **BINARY | {"f_lower": 10, "f_ref": 15}))
        < EQUALS_SOURCE
    )


@pytest.mark.parametrize("f_ref", [5, 25, 150])
def test_with_f_ref_the_signal_does_not_depend_on_f_lower(f_ref):
    for f_lower in 10, 20:
        binary = BINARY | {"f_ref": f_ref}
        times = model.surrogate.time_series(1 / 4096, **binary | {"f_lower": f_lower})[0]
        endless = model.surrogate.td_polarizations(times, **binary)
        assert_close(endless, as_array(td(f_lower=f_lower, f_ref=f_ref)))


@only_v4
def test_an_f_ref_past_the_merger_means_the_latest_start():
    latest = 10**-1.5 / (np.pi * 48 * lal.MTSUN_SI)
    assert_close(as_array(td(f_ref=latest)), as_array(td(f_ref=5000)))


@pytest.mark.parametrize(("mass1", "mass2", "rate"), [(15, 10, 2048), (5, 5, 1024), (36, 12, 128)])
def test_a_coarse_step_gives_the_band_limited_signal(mass1, mass2, rate):
    binary = BINARY | {"mass1": mass1, "mass2": mass2}
    grid = {"delta_t": 1 / rate}
    assert_close(as_array(td(**binary, **grid)), summed(td_modes(**binary, **grid), binary))
    fine, coarse = (signal_of(model.name, **binary, delta_t=1 / each) for each in (32768, rate))
    frame = Frame.around(fine, coarse)
    below = frame.frequencies < 0.4 * rate
    assert (
        plain_mismatch(
            *(frame.transform(s, np.array([s.plus, s.cross]))[:, below] for s in (fine, coarse))
        )
        < 1e-5
    )


@only_v5
@pytest.mark.parametrize("case", BEYOND_V4)
def test_equals_the_source_where_v4_differs(case):
    mismatch, *_ = against_source(**BEYOND_V4[case])
    assert mismatch < allowed(BEYOND_V4[case])


@only_v5
def test_it_jumps_across_equal_masses_as_the_source_does():
    sides = [BINARY | AWKWARD["equal spins"] | BEYOND_V4[f"body {n} just heavier"] for n in "12"]
    assert plain_between(*(signal_of(model.name, **side) for side in sides)) > 1e-3


@only_v5
def test_the_phase_is_continuous_in_f_ref():
    f_refs = np.linspace(30, 200, 4001)
    h22 = model.surrogate.td_modes([0.0], **BINARY, f_ref=f_refs)[2, 2][:, 0]
    assert np.abs(np.diff(np.unwrap(np.angle(h22))[:3000], 3)).max() < 1e-4


def test_f_lower_above_the_ringdown_is_named():
    for function in td, td_modes:
        with pytest.raises(FailedWaveformError, match="f_lower = 1000"):
            function(f_lower=1000, f_ref=20)


@only_v4
@pytest.mark.parametrize(("mass1", "mass2"), [(450, 400), (900, 600)])
def test_binaries_that_ring_down_near_or_below_f_lower_equal_lal(mass1, mass2):
    mismatch, *time_errors = against_source(mass1=mass1, mass2=mass2, spin1z=0, spin2z=0)
    assert mismatch < EQUALS_SOURCE
    assert max(time_errors) < 2 * (mass1 + mass2) * lal.MTSUN_SI


@only_v4
def test_a_22_mode_that_never_reaches_f_lower_is_not_cut():
    """Noise in the tail of LAL's ringdown trips its cut for this binary."""
    heavy = {"mass1": 600, "mass2": 500, "spin1z": 0, "spin2z": 0}
    latest = 10**-1.5 / (np.pi * 1100 * lal.MTSUN_SI)
    assert_close(as_array(td(**heavy, f_lower=latest * (1 - 1e-12))), as_array(td(**heavy)), 1e-6)


def test_a_template_object_serves_as_keywords():
    row = np.rec.fromrecords([tuple(BINARY.values())], names=list(BINARY))[0]
    assert np.array_equal(
        as_array(get_td_waveform(row, approximant=model.name, delta_t=1 / 4096)), as_array(td())
    )
