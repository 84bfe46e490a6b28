"""The time domain against LAL's, with nothing maximised."""

import lal
import numpy as np
import pytest
from pycbc.waveform import FailedWaveformError, get_td_waveform
from support import (
    AWKWARD,
    BINARY,
    EQUALS_LAL,
    against_lal,
    as_array,
    assert_close,
    plain_mismatch,
    summed,
    td,
    td_modes,
)

from pycbc_mlgw import APPROXIMANT, Surrogate
from pycbc_mlgw.validation.signals import Frame, plain_between, signal_of


@pytest.mark.parametrize("case", AWKWARD)
def test_equals_lal(case):
    binary = BINARY | {"delta_t": 1 / 4096} | AWKWARD[case]
    mismatch, *time_errors = against_lal(**binary)
    mass = (binary["mass1"] + binary["mass2"]) * lal.MTSUN_SI
    start, end = (np.array(time_errors) - 2 * binary["delta_t"]) / mass
    assert mismatch < EQUALS_LAL
    assert end < 2
    # LAL's eccentricity moves its cut there: see "Late starts" in the model card.
    assert start < (6 if case == "late and spinning" else 2)


def test_f_ref_gives_the_phase_of_lal_started_there():
    theirs = signal_of("SEOBNRv4HM", **BINARY | {"f_lower": 15})
    assert (
        plain_between(theirs, signal_of(APPROXIMANT, **BINARY | {"f_lower": 10, "f_ref": 15}))
        < EQUALS_LAL
    )


@pytest.mark.parametrize("f_ref", [5, 25, 5000])
def test_with_f_ref_the_signal_does_not_depend_on_f_lower(f_ref):
    for f_lower in 10, 20:
        binary = BINARY | {"f_ref": f_ref}
        times = Surrogate.load().time_series(1 / 4096, **binary | {"f_lower": f_lower})[0]
        endless = Surrogate.load().td_polarizations(times, **binary)
        assert_close(endless, as_array(td(f_lower=f_lower, f_ref=f_ref)))


def test_an_f_ref_past_the_merger_means_the_latest_start():
    latest = 10**-1.5 / (np.pi * 48 * lal.MTSUN_SI)
    assert_close(as_array(td(f_ref=latest)), as_array(td(f_ref=5000)))


@pytest.mark.parametrize(("mass1", "mass2", "rate"), [(15, 10, 2048), (5, 5, 1024), (36, 12, 128)])
def test_a_coarse_step_gives_the_band_limited_signal(mass1, mass2, rate):
    binary = BINARY | {"mass1": mass1, "mass2": mass2}
    grid = {"delta_t": 1 / rate}
    assert_close(as_array(td(**binary, **grid)), summed(td_modes(**binary, **grid), binary))
    fine, coarse = (signal_of(APPROXIMANT, **binary, delta_t=1 / each) for each in (32768, rate))
    frame = Frame.around(fine, coarse)
    below = frame.frequencies < 0.4 * rate
    assert (
        plain_mismatch(
            *(frame.transform(s, np.array([s.plus, s.cross]))[:, below] for s in (fine, coarse))
        )
        < 1e-5
    )


def test_f_lower_above_the_ringdown_is_named():
    for function in td, td_modes:
        with pytest.raises(FailedWaveformError, match="f_lower = 1000"):
            function(f_lower=1000)


@pytest.mark.parametrize(("mass1", "mass2"), [(450, 400), (900, 600)])
def test_binaries_that_ring_down_near_or_below_f_lower_equal_lal(mass1, mass2):
    mismatch, *time_errors = against_lal(mass1=mass1, mass2=mass2, spin1z=0, spin2z=0)
    assert mismatch < EQUALS_LAL
    assert max(time_errors) < 2 * (mass1 + mass2) * lal.MTSUN_SI


def test_a_22_mode_that_never_reaches_f_lower_is_not_cut():
    """Noise in the tail of LAL's ringdown trips its cut for this binary."""
    heavy = {"mass1": 600, "mass2": 500, "spin1z": 0, "spin2z": 0}
    latest = 10**-1.5 / (np.pi * 1100 * lal.MTSUN_SI)
    assert_close(as_array(td(**heavy, f_lower=latest * (1 - 1e-12))), as_array(td(**heavy)), 1e-6)


def test_a_template_object_serves_as_keywords():
    row = np.rec.fromrecords([tuple(BINARY.values())], names=list(BINARY))[0]
    assert np.array_equal(
        as_array(get_td_waveform(row, approximant=APPROXIMANT, delta_t=1 / 4096)), as_array(td())
    )
