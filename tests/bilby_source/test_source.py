import inspect
import logging

import bilby
import lal
import numpy as np
import pytest
from support import (
    FREQUENCIES,
    STORED,
    as_array,
    assert_close,
    bilby_keywords,
    bilby_source,
    call,
    every_model,
    only_v4,
)

from bilby_mlgw import arguments, binary_black_hole
from pycbc_mlgw import DomainError

pytestmark = every_model


def test_the_signature_is_lals():
    names = (
        list(inspect.signature(f).parameters)
        for f in (binary_black_hole, bilby.gw.source.lal_binary_black_hole)
    )
    assert next(names) == next(names)


@only_v4
def test_it_is_close_to_lals_model_through_bilby():
    """bilby starts LAL early and at another phase, so only the dominant mode's size compares."""
    keywords = bilby_keywords(mode_array=[(2, 2)], waveform_approximant="SEOBNRv4HM")
    grid = np.arange(8193) / 4
    theirs, ours = (
        as_array(f(grid, **keywords))[:, 120:1200]
        for f in (bilby.gw.source.lal_binary_black_hole, binary_black_hole)
    )
    assert_close(np.abs(theirs), np.abs(ours), 0.01)


def test_with_no_name_it_is_the_first_model():
    keywords = bilby_keywords()
    source = keywords.pop("waveform_approximant")
    unnamed = as_array(binary_black_hole(FREQUENCIES, **keywords))
    assert np.array_equal(unnamed, call("bilby")) == (source == "SEOBNRv4HM")


def test_the_band():
    plus = bilby_source(f_lower=30, maximum_frequency=200)["plus"]
    assert np.array_equal(plus != 0, (FREQUENCIES >= 30) & (FREQUENCIES <= 200))


def test_an_empty_band_is_named():
    with pytest.raises(DomainError, match=r"maximum_frequency = 15 .* minimum_frequency = 20"):
        bilby_source(maximum_frequency=15)
    with pytest.raises(ValueError, match=r"ends at 16 Hz, below minimum_frequency = 20"):
        binary_black_hole(np.arange(17.0), **bilby_keywords())


@pytest.mark.parametrize("tilt", [np.pi / 2, np.nan])
def test_no_spin_may_have_any_tilt(tilt):
    found = call("bilby", a_1=0, tilt_1=tilt, phi_12=np.nan, phi_jl=np.nan)
    assert np.array_equal(found, call("bilby", spin1z=0))
    with pytest.raises(ValueError, match="tilt_1"):
        call("bilby", a_1=0.1, tilt_1=tilt)


@pytest.mark.parametrize(("duration", "start"), [(4, 0), (64, 0), (4, 1126259460)])
def test_as_a_time_domain_model_it_is_refused(duration, start):
    generator = bilby.gw.WaveformGenerator(
        duration, 1024, start, time_domain_source_model=binary_black_hole
    )
    for method in generator.time_domain_strain, generator.frequency_domain_strain:
        with pytest.raises(ValueError, match="give it as frequency_domain_source_model"):
            method(bilby_keywords())


@only_v4
@pytest.mark.parametrize(
    ("model", "source"), [(None, "SEOBNRv4HM"), (STORED / "coorbital-1.h5", "IMRPhenomTHM")]
)
def test_waveform_approximant_must_name_the_model(model, source):
    for name in source, f"mlgw-{source}":
        assert np.array_equal(
            call("bilby", mlgw_model=model, waveform_approximant=name),
            call("bilby", mlgw_model=model),
        )
    for name in {"IMRPhenomPv2", "SEOBNRv4HM", "SEOBNRv4HM_ROM"} - {source}:
        with pytest.raises(ValueError, match=f"{name},.*waveform-approximant = {source}"):
            bilby_source(mlgw_model=model, waveform_approximant=name, catch_waveform_errors=True)


@pytest.mark.parametrize(
    ("slip", "name"),
    [
        ("f_ref", "reference_frequency"),
        ("reference_frequncy", "reference_frequency"),
        ("fmin", "minimum_frequency"),
        ("ModeArray", "mode_array"),
        ("waveform-approximant", "waveform_approximant"),
    ],
)
def test_a_near_miss_is_named(slip, name):
    with pytest.raises(ValueError, match=f"{slip} .* write {name}"):
        binary_black_hole(FREQUENCIES, **bilby_keywords(), **{slip: 30})


def test_lals_defaults_and_other_models_flags_are_accepted():
    defaults = {"PNTidalOrder": -1, "PNEccentricityOrder": -1, "FrameAxis": 2, "ModesChoice": -1}
    others = {"TidalLambda1": 0, "PhenomXPrecVersion": 102, "numerical_relativity_file": None}
    assert np.array_equal(call("bilby", **defaults, **others), call("bilby"))


@pytest.mark.parametrize(
    "changes",
    [
        {"tilt_1": 0.5},
        {"lambda_1": 100},
        {"eccentricity": 0.1},
        {"NonGRDChi2": 0.1},
        {"FrameAxis": 1},
        {"lal_waveform_dictionary": lal.CreateDict()},
    ],
)
def test_physics_that_we_lack_is_refused_even_when_errors_are_caught(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        bilby_source(**changes, catch_waveform_errors=True)


def test_caught_errors_give_none_and_one_warning(monkeypatch):
    messages = []
    monkeypatch.setattr(arguments, "_warned", set())
    monkeypatch.setattr(
        logging.getLogger("bilby"), "warning", lambda _, text: messages.append(text)
    )
    assert [bilby_source(mass2=mass, catch_waveform_errors=True) for mass in (0.2, 0.3)] == [
        None,
        None,
    ]
    assert ["mass_2 = 0.2 " in message for message in messages] == [True]


def test_bilby_pipes_settings():
    orders = {f"pn_{kind}_order": -1 for kind in ("spin", "tidal", "phase", "amplitude")}
    settings = orders | {
        "catch_waveform_errors": True,
        "mode_array": None,
    }
    assert np.array_equal(call("bilby", **settings, maximum_frequency=1024.0), call("bilby"))
