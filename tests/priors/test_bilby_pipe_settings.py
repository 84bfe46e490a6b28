"""A bilby_pipe ini file's likelihood, waveform settings and prior."""

import re
import sys

import pytest
from support import ROOT, STORED

from pycbc_mlgw import Surrogate

PRIOR = {
    "chirp_mass": "Uniform(minimum=25, maximum=40)",
    "mass_ratio": "Uniform(minimum=0.25, maximum=1)",
    **dict.fromkeys(["chi_1", "chi_2", "theta_jn", "phase"], 0.5),
    "luminosity_distance": 1000,
}
WAVEFORM = """frequency-domain-source-model = bilby_mlgw.binary_black_hole
waveform_approximant = SEOBNRv4HM
"""
BINNED = "likelihood-type = RelativeBinningGravitationalWaveTransient\nduration = 16\n"
BANDED = "likelihood-type = MBGravitationalWaveTransient\n"


def ini(settings="", **changes):
    priors = "".join(f"  {name}: {each},\n" for name, each in (PRIOR | changes).items() if each)
    return f"{WAVEFORM}{settings}\nprior-dict = {{\n{priors}}}\n"


@pytest.mark.parametrize(
    "settings",
    [
        "[a heading]\nlabel = run\noutdir = out\ndetectors = [H1, L1]",
        "minimum-frequency = {H1: 20, L1: 30}\n# phase-marginalization = True",
        "phase-marginalization = True\nmode-array = [[2, 2]]",
        "phase-marginalization = True\nwaveform-arguments-dict = {mode_array: [[2, 2], [2, -2]]}",
        BINNED,
        f"{BANDED}extra-likelihood-kwargs = {{highest-mode: 5}}",
        f"{BANDED}extra-likelihood-kwargs = {{highest_mode: 3}}\nmode-array = [[2, 2], [3, 3]]",
        "injection = True",
    ],
)
def test_settings_that_are_right(check, settings):
    assert "suits" in check(ini(settings), 0)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("phase_marginalization: true", "over phase is wrong"),
        (f"{BINNED}epsilon = 0.03\nextra-likelihood-kwargs = {{epsilon: 0.02}}", "epsilon = 0.03"),
        (BINNED.replace("16", "4"), "(duration = 4)"),
        (f"{BANDED}# extra-likelihood-kwargs = {{highest_mode: 5}}", "highest_mode: 5"),
        ("likelihood-type = bilby.gw.likelihood.MBGravitationalWaveTransient", "highest_mode: 5"),
        ("likelihood-type = ROQGravitationalWaveTransient\nroq-folder = absent", "Cannot tell"),
        ("likelihood-type = mine.GravitationalWaveTransient", "Cannot tell"),
        ("waveform-generator = bilby.gw.waveform_generator.GWSignalWaveformGenerator", "Cannot"),
        ("mlgw-model = mine.h5", "no setting mlgw-model"),
        ("injection = True\ninjection-waveform-approximant = IMRPhenomXHM", "cannot inject"),
        (
            "injection = True\ninjection-waveform-approximant = mlgw-SEOBNRv4HM\n"
            "injection-frequency-domain-source-model = lal_binary_black_hole",
            "would not inject the surrogate",
        ),
    ],
)
def test_settings_that_are_wrong_or_unknown(check, settings, words):
    _, problem = check(ini(settings), 1).splitlines()
    assert words in problem


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ini("mode-array = [[2, 2], [3, 2]]"), r"3, ?2|32"),
        (ini("reference-frequency = -1"), "reference_frequency = -1"),
        (ini("waveform-arguments-dict = {mode_aray: [[2, 2]]}"), "mode_array"),
        (ini().replace("waveform_approximant = SEOBNRv4HM", ""), "IMRPhenomPv2"),
        (ini(theta_jn=None), "does not give theta_jn"),
    ],
    ids=range(5),
)
def test_the_error_of_the_waveform_call(check, text, cause):
    assert re.search(f"waveform fails with these settings: .*({cause})", check(text, 1))


def test_the_approximant_alone_does_not_reach_the_surrogate(check):
    text = ini().replace(WAVEFORM, "waveform-approximant = mlgw-SEOBNRv4HM")
    assert "lal_binary_black_hole would run" in check(text, 1)


def test_the_model_among_the_waveform_arguments_sets_the_domain(check):
    path = STORED / "coorbital-1.h5"
    limit = Surrogate.load(path).model.domain.max_mass_ratio
    wide = {"mass_ratio": f"Uniform(minimum={0.9 / limit}, maximum=1)"}
    assert "suits" in check(ini(**wide), 0)
    output = check(ini(f"waveform-arguments-dict = {{mlgw_model: {path}}}", **wide), 1)
    assert re.search(rf"mass ratio above {limit:g}: change line \d+ \(mass_ratio", output)


def test_a_prior_file(check):
    assert "suits" in check(f"{WAVEFORM}prior-file = {ROOT / 'examples/gw150914.prior'}", 0)


def test_a_named_prior_is_read_and_found_to_precess(check):
    _, *problems = check(f"{WAVEFORM}prior-file = 4s", 1).splitlines()
    assert len(problems) == 2
    assert re.match(r"In a copy of .*4s.prior: 100% .* tilted.*\(tilt_1 = Sine", problems[0])


@pytest.mark.parametrize(
    ("settings", "prior", "cause"),
    [
        ("", "", "gives no prior"),
        ("prior-file = absent.prior", "", "absent.prior"),
        ("prior-file = mine.prior", "", "no priors"),
        ("prior-file = mine.prior", '{"mass_1": 30}', "cannot be JSON"),
        ("duration = long", "", "duration"),
    ],
)
def test_settings_that_bilby_pipe_cannot_use(check, tmp_path, settings, prior, cause):
    (tmp_path / "mine.prior").write_text(prior)
    assert cause in check(WAVEFORM + settings, 1)


def test_without_bilby_pipe(check, monkeypatch):
    monkeypatch.setitem(sys.modules, "bilby_pipe", None)
    assert "pip install bilby_pipe" in check(ini(), 1)


def test_orbits_that_end_below_the_reference(check, blamed):
    heavy = ini("reference-frequency = 5", chirp_mass="Uniform(minimum=25, maximum=200)")
    heavy = heavy.replace("v4HM", "v5HM")
    assert "suits" in check(heavy, 0)
    assert blamed(heavy.replace("frequency = 5", "frequency = 30")) == "reference-frequency = 30"
