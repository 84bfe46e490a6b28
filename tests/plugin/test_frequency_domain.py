from itertools import pairwise

import lal
import numpy as np
import pytest
from pycbc import waveform
from support import (
    BINARY,
    FREQUENCIES,
    OWN_TRANSFORM,
    as_array,
    assert_close,
    batch,
    bilby_source,
    every_model,
    fd,
    fd_modes,
    model,
    only_v4,
    plain_mismatch,
    pycbc,
    sequence,
    td,
    td_modes,
    transform,
)

pytestmark = every_model
filter_length = pycbc(waveform.get_waveform_filter_length_in_time)
end_frequency = pycbc(waveform.get_waveform_end_frequency)


@pytest.mark.parametrize(
    "changes",
    [{}, {"mass1": 57, "mass2": 3, "spin1z": 0.9}, {"mass1": 200, "mass2": 100, "f_ref": 2}],
)
def test_it_is_the_transform_of_the_time_domain(changes):
    changes = {"f_ref": 6} | changes
    long = td(**changes, f_lower=changes["f_ref"], delta_t=1 / 8192)
    assert plain_mismatch(transform(long), as_array(fd(**changes))[:, 20:]) < OWN_TRANSFORM


def test_modes_are_the_transforms_of_both_parts():
    spectra = fd_modes(f_ref=6)
    for mode, pair in td_modes(f_lower=6, delta_t=1 / 16384).items():
        assert plain_mismatch(transform(pair), as_array(spectra[mode])[:, 20:]) < 1e-4


@pytest.mark.parametrize(
    ("delta_f", "f_final", "length"),
    [
        (1, 60, 65),
        (1, 100.3, 129),
        (1, 1e5, 2**17 + 1),
        (1 / 16, 1024, 16385),
        (4, 1024, 257),
        (1, 0, None),
        (1, None, None),
    ],
)
def test_the_same_values_on_every_grid(delta_f, f_final, length):
    pair = fd(delta_f=delta_f, f_final=f_final)
    frequencies, values = pair[0].sample_frequencies.numpy(), as_array(pair)
    band = (frequencies >= 20) & (frequencies <= (f_final or end_frequency()))
    assert len(frequencies) == (length or 2 ** np.ceil(np.log2(end_frequency())) + 1)
    assert np.array_equal(values[0] != 0, band)
    assert_close(as_array(sequence(sample_points=frequencies[band])), values[:, band], 1e-10)


@pytest.mark.parametrize(
    "points",
    [
        [300.0, 25, 90],
        [50.0, 50, 50],
        [77.0],
        [0.0, 30],
        FREQUENCIES[30:900:7],
        FREQUENCIES[30:].astype(np.float32),
        [30, 40],
    ],
)
def test_sequences_have_the_values_of_the_grid(points):
    expected = as_array(fd())[:, np.array(points, dtype=int)]
    for found in (
        sequence(sample_points=points, f_ref=20),
        bilby_source(frequencies=points, f_ref=20),
        bilby_source(frequency_bin_edges=points, f_ref=20),
        batch("fd_polarizations", points)(),
    ):
        assert_close(expected, as_array(found), 1e-10)


def test_chosen_frequencies_need_a_reference():
    with pytest.raises(ValueError, match=r"set f_ref.*static_params"):
        sequence(f_ref=0)
    for method in "fd_polarizations", "fd_modes":
        with pytest.raises(ValueError, match="set f_ref"):
            batch(method, [25.0, 90])(f_lower=0, f_ref=[20, 0])


@pytest.mark.parametrize(
    "changes", [{"f_final": 15}, {"f_final": 20}, {"f_final": 100, "delta_f": 128}]
)
def test_an_empty_band_is_an_error_that_samplers_may_skip(changes):
    for function in fd, fd_modes:
        with pytest.raises(waveform.FailedWaveformError, match=r"f_(final|lower).*f_(final|lower)"):
            function(**changes)


def test_bilby_gives_what_pycbc_does():
    assert (
        plain_mismatch(
            as_array(fd(coa_phase=2, f_ref=30)), as_array(bilby_source(coa_phase=2, f_ref=30))
        )
        < 1e-20
    )


def test_above_the_ringdown_the_spectrum_is_small_and_true():
    late, whole = as_array(fd(f_lower=900, f_ref=20)), as_array(fd())
    assert_close(whole[:, 900:], late[:, 900:])
    assert np.abs(late).max() < 1e-3 * np.abs(whole).max()


@only_v4
@pytest.mark.parametrize(
    "changes",
    [{}, {"mass2": 300, "spin1z": 0, "spin2z": 0}, {"mass2": 20, "spin1z": 0.95}, {"spin1z": -0.9}],
)
def test_far_above_the_ringdown_the_spectrum_follows_lals_envelope(changes):
    binary = BINARY | {"mass1": 300, "mass2": 100, "f_lower": 4} | changes
    theirs = transform(
        waveform.get_td_waveform(approximant="SEOBNRv4HM", delta_t=1 / 4096, **binary)
    )
    ours = as_array(fd(**binary))[:, 20:]
    omega = 2 * np.pi * FREQUENCIES[20:] * (binary["mass1"] + binary["mass2"]) * lal.MTSUN_SI
    for low, high in pairwise([1.7, 2.1, 2.5, 3.2, 4.5]):
        band = (low < omega) & (omega < high)
        assert 0.5 < np.linalg.norm(ours[:, band]) / np.linalg.norm(theirs[:, band]) < 2


def test_the_merger_is_at_the_same_time_in_both_domains():
    def peak(series):
        return series.sample_times[int(np.abs(series.numpy()).argmax())]

    shift = 0.5  # the ringdown would otherwise wrap around
    spectrum = fd(delta_f=1 / 16, f_final=2048, f_lower=10, f_ref=20)[0]
    assert peak(spectrum.cyclic_time_shift(-shift).to_timeseries()) == pytest.approx(
        peak(td()[0]), abs=1 / 4096
    )
    converted = waveform.td_waveform_to_fd_waveform(td()[0]).to_timeseries()
    at_merger = int(np.abs(converted.numpy()).argmax()) * converted.delta_t
    assert (at_merger + 0.5) % converted.duration - 0.5 == pytest.approx(
        peak(td()[0]), abs=2 / 4096
    )


@pytest.mark.parametrize(("modes", "m"), [(None, None), ("22", 2), ("21 33", 3), ("22 55", 5)])
def test_estimators(modes, m):
    binary = {"mass1": 45, "mass2": 3, "spin1z": 0.9, "mode_array": modes}
    lasts = -float(td(**binary, f_lower=20 * 2 / (m or model.modes[-1][1]))[0].start_time)
    assert lasts < filter_length(**binary) < 1.5 * lasts
    power = (np.abs(as_array(fd(**binary, f_final=16384))) ** 2).sum(axis=0)
    assert power[int(end_frequency(**binary)) :].sum() < 1e-5 * power.sum()


def test_a_search_filter():
    out = waveform.waveform.zeros(1025, dtype=np.complex64)
    found = waveform.get_waveform_filter(
        out, approximant=model.name, **BINARY, delta_f=1.0, f_final=1024, distance=1.69e-21
    )
    assert_close(fd()[0].numpy() / 1.69e-21, found.numpy(), 1e-6)
    assert found.chirp_length == filter_length()
