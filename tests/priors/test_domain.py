"""Reading a prior, and the share of it that leaves the model's domain."""

import re

import bilby
import pytest
from support import ROOT

INI, PRIOR = ((ROOT / "examples" / name).read_text() for name in ("gw150914.ini", "gw150914.prior"))
FLAT_Q = INI.replace("q_from_uniform_mass1_mass2", "uniform")


@pytest.mark.parametrize("text", [INI, PRIOR], ids=["pycbc", "bilby"])
def test_the_examples_suit_the_model_however_they_are_saved(check, text):
    assert "suits" in check("\ufeff" + text.replace("\n", "\r\n") + "  \r\n", 0)


@pytest.mark.parametrize(
    ("text", "share", "line"),
    [
        (FLAT_Q.replace("max-q = 4", "max-q = 26"), 24, "max-q"),
        (INI.replace("min-spin2z = -0.9", "min-spin2z = -1"), 0.53, "min-spin2z"),
        (INI.replace("f_ref = 7", "lambda1 = 100"), 100, "lambda1"),
        (
            PRIOR.replace(
                "chi_1 = Uniform(minimum=-0.9, maximum=0.9)",
                "chi_1 = Uniform(minimum=-1, maximum=1)",
            ),
            1,
            "chi_1",
        ),
        (
            PRIOR.replace(
                "chi_2 = Uniform(minimum=-0.9, maximum=0.9)", "a_2 = 0.5\ntilt_2 = Sine(name='t')"
            ),
            100,
            "tilt_2",
        ),
        (PRIOR + "lambda_2 = Uniform(minimum=0, maximum=5000)\n", 100, "lambda_2"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_share_outside_and_the_line_to_change(check, text, share, line):
    _, problem = check(text, 1).splitlines()
    found, number = re.match(r"([\d.]+)% of the prior.* line (\d+)", problem).groups()
    assert float(found) == pytest.approx(share, rel=0.1)
    assert text.splitlines()[int(number) - 1].startswith(line)


def test_a_corner_that_random_draws_would_miss(check):
    text = "mass_1 = Uniform(minimum=10, maximum=80)\nmass_2 = Uniform(minimum=3.999, maximum=80)\n"
    assert re.search(r"corner.*line 2 \(mass_2", check(text, 1))
    assert "suits" in check(text + "mass_ratio = Constraint(minimum=0.1, maximum=1)\n", 0)


def test_masses_in_the_source_frame(check):
    text = """mass_1_source = 40
mass_2 = Uniform(minimum=2, maximum=6)
luminosity_distance = 6791
"""
    # At this distance the redshift is 1, so the ratio passes 20 where mass_2 is under 4.
    assert float(re.search(r"([\d.]+)% of", check(text, 1))[1]) == pytest.approx(50, abs=0.5)


@pytest.mark.parametrize(("spin", "status", "words"), [(0.9, 0, "suits"), (1, 1, "|χ1| above")])
def test_a_prior_that_bilby_saved_as_json(check, tmp_path, spin, status, words):
    priors = bilby.gw.prior.BBHPriorDict(str(ROOT / "examples/gw150914.prior"))
    priors["chi_1"] = bilby.core.prior.Uniform(-spin, spin)
    priors.to_json(tmp_path, "saved")
    assert words in check((tmp_path / "saved_prior.json").read_text(), status)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[model]\nname = x", "variable_params"),
        ("[variable_params]", "is empty"),
        ("chirp_mass = Unifrom(1, 2)", "Unifrom"),
        ("chirp_mass = thirty", "'thirty', which is not a prior"),
        ("chirp_mass = 30", "both masses"),
        ("", "is empty"),
        ("# to do", "no priors"),
        ("{}", "no priors"),
        ('{"mass_1": ', "Expecting value"),
    ],
)
def test_a_file_that_the_host_cannot_read(check, tmp_path, text, cause):
    output = check(text, 1)
    assert str(tmp_path / "prior") in output
    assert cause in output


def test_each_model_has_its_own_domain(check):
    wide = FLAT_Q.replace("max-q = 4", "max-q = 90")
    assert "max-q" in check(wide, 1)
    assert "suits" in check(wide.replace("v4HM", "v5HM"), 0)


def test_orbits_that_end_below_the_reference(check, blamed):
    heavy = INI.replace("v4HM", "v5HM").replace("max-mchirp = 42", "max-mchirp = 200")
    assert "suits" in check(heavy, 0)
    assert blamed(heavy.replace("f_ref = 7", "f_ref = 30")) == "f_ref = 30"
