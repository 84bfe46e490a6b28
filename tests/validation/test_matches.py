"""The instrument itself."""

from dataclasses import replace

import numpy as np
import pytest
from pycbc.filter import optimized_match
from pycbc.types import FrequencySeries
from support import BINARY

from pycbc_mlgw import Surrogate
from pycbc_mlgw.sources.reference import Reference, run_source
from pycbc_mlgw.validation.matches import compare
from pycbc_mlgw.validation.noise import Noise
from pycbc_mlgw.validation.signals import (
    Frame,
    Signal,
    plain_between,
    point,
    seconds,
    signal_of,
    surrogate_keywords,
)
from pycbc_mlgw.validation.thinned import compare_thinned

MODES = [(2, 1), (2, 2), (3, 3), (4, 4), (5, 5)]
SEEN = BINARY | {"coa_phase": 0.7, "ra": 1.0, "dec": 0.5, "polarization": 0.3}


def source(approximant="SEOBNRv4HM", step=0.64, binary=SEEN):
    return Signal.of_source(binary, run_source(approximant, MODES, step, point(binary)), MODES)


@pytest.fixture(scope="module")
def reference():
    return source()


def changed(signal, factor):
    modes = {(l, m): factor(m) * mode for (l, m), mode in signal.modes.items()}
    return Signal.of_source(SEEN, Reference(signal.times / seconds(SEEN), modes), MODES)


@pytest.mark.parametrize("masses", [{}, {"mass1": 12.0, "mass2": 36.0}])
def test_the_reference_is_what_pycbc_gets_from_lal(masses):
    ours = source(binary=SEEN | masses)
    theirs = signal_of("SEOBNRv4HM", **surrogate_keywords(SEEN | masses), delta_t=ours.delta_t)
    assert ours.epoch == pytest.approx(theirs.epoch, abs=0.1 * ours.delta_t)
    assert plain_between(theirs, ours) < 1e-6


def test_lal_against_itself_at_another_rate(reference):
    found = compare(reference, source(step=1.278), SEEN, Noise())
    assert 0 < found["symphony"] < 1e-6
    assert 0 < found["mode_22"] < 1e-6


def test_an_error_in_amplitude(reference):
    found = compare(reference, changed(reference, lambda m: 1.01), SEEN, Noise())
    assert found["plain"] == pytest.approx(0.5e-4)
    assert found["size_33"] == pytest.approx(0.01)
    assert max(found["symphony"], found["mode_33"]) < 1e-12


def test_an_error_in_phase(reference):
    dominant = changed(reference, lambda m: m == 2)
    found = compare(dominant, changed(dominant, lambda m: np.exp(0.1j)), SEEN, Noise())
    assert found["plain"] == pytest.approx(1 - np.cos(0.1), rel=1e-3)
    assert found["mode_22"] < 1e-7


def test_a_shift_in_time_and_coa_phase_is_maximised_away(reference):
    turned = changed(reference, lambda m: np.exp(2.2j * m))
    found = compare(
        reference, replace(turned, epoch=turned.epoch + 3.4 * turned.delta_t), SEEN, Noise()
    )
    assert found["symphony"] < 1e-6
    assert found["symphony_time_only"] > 1e-3


def test_a_ripple_in_phase_gives_half_its_variance(reference):
    ripple = 1e-3 * np.sin(2 * np.pi * 9 * reference.times)
    found = compare(reference, changed(reference, lambda m: np.exp(1j * ripple)), SEEN, Noise())
    fade = np.interp(np.linspace(0, 10, len(ripple)), (0, 1), (0, np.pi / 2))
    variance = np.cov(ripple, aweights=np.abs(reference.modes[2, 2]) ** 2 * np.sin(fade) ** 4)
    assert found["mode_22"] == pytest.approx(variance / 2, rel=0.05)
    assert found["symphony"] == pytest.approx(variance, rel=0.08)


def test_another_model_fails_by_what_pycbc_finds(reference):
    other, noise = source("IMRPhenomTHM"), Noise.find("aLIGOZeroDetHighPower")
    found, frame = compare(reference, other, SEEN, noise), Frame.around(reference, other)
    assert min(found["symphony"], found["plain"]) > 1e-4
    whitening = noise.whitening(frame.frequencies)
    pair = (
        FrequencySeries(whitening * frame.transform(s, s.modes[3, 3].real), 1 / frame.duration)
        for s in (reference, other)
    )
    assert found["mode_33"] == pytest.approx(1 - optimized_match(*pair)[0], rel=1e-3)


@pytest.mark.parametrize("psd", ["flat", "aLIGOZeroDetHighPower"])
def test_a_thinned_signal_has_the_figures_of_the_whole(psd):
    binary, noise = SEEN | {"f_lower": 12.0}, Noise.find(psd)
    times, modes = run_source("SEOBNRv4HM", MODES, 1.278, point(binary))
    drift = 0.05 * (times / times[0]) ** 2 + 0.01
    modes = {(l, m): mode * np.exp(1j * m * drift) for (l, m), mode in modes.items()}
    whole = Signal.of_source(binary, Reference(times, modes), MODES)
    ours = Signal.of_surrogate(Surrogate.load(), binary, whole.times)
    kept = (times > -500) | (np.arange(len(times)) % 100 == 0)
    thinned = Reference(times[kept], {lm: mode[kept] for lm, mode in modes.items()})
    found = compare_thinned(thinned, Surrogate.load(), binary, noise)
    for name, value in compare(whole, ours, binary, noise).items():
        if name in ("symphony", "symphony_time_only", "plain"):
            assert found[name] == pytest.approx(value, rel=0.05)
    assert found["phase_22"] == pytest.approx(0.12, rel=0.1)
