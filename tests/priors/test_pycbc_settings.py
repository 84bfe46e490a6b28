"""A `pycbc_inference` configuration's likelihood and waveform settings."""

import re

import pytest
from pycbc.inference import models
from support import ROOT

from pycbc_mlgw.priors import pycbc_ini, pycbc_likelihoods

STATIC = "approximant = mlgw-SEOBNRv4HM\nf_lower = 20\nf_ref = 20\n"
INI = f"""[model]
name = gaussian_noise
low-frequency-cutoff = H1:20 L1:30
[data]
sample-rate = 2048
[static_params]
{STATIC}mass2 = 9
[variable_params]
mass1 =
[prior-mass1]
name = uniform
min-mass1 = 30
max-mass1 = 40
"""
BINNED = "marginalize_phase = False\nepsilon = 0.02\nmass1_ref = 36"
RELATIVE = INI.replace("gaussian_noise", f"relative\n{BINNED}")
BRUTE = "brute_parallel_gaussian_marginalize\nmarginalize_phase = 100\nbase_model = "
TWO_EVENTS = f"""[model]
name = hierarchical
submodels = one two
[one__model]
name = gaussian_noise
[two__model]
name = marginalized_time
[static_params]
{STATIC}one__mass2 = 9
two__mass2 = 9
[variable_params]
one__mass1 =
two__mass1 =
[prior-one__mass1]
name = uniform
min-one__mass1 = 30
max-one__mass1 = 40
[prior-two__mass1]
name = uniform
min-two__mass1 = 30
max-two__mass1 = 50
"""


def using(likelihood, static=""):
    return INI.replace("gaussian_noise", likelihood).replace("mass2 =", f"{static}\nmass2 =")


def test_every_likelihood_that_we_name_is_pycbcs():
    named = {*pycbc_likelihoods.KNOWN, pycbc_likelihoods.BRUTE_FORCE, *pycbc_ini.HIERARCHICAL}
    assert named <= set(models.available_models())


@pytest.mark.parametrize(
    "likelihood",
    [
        *("gaussian_noise", "marginalized_time", "marginalized_polarization"),
        *("marginalized_hmpolphase", "gated_gaussian_noise", "gated_gaussian_margpol"),
        *(f"relative\n{BINNED}", f"relative_time\n{BINNED}", f"{BRUTE}gaussian_noise"),
    ],
)
def test_likelihoods_that_are_right(check, likelihood):
    assert "suits" in check(using(likelihood), 0)


@pytest.mark.parametrize(
    ("likelihood", "line"),
    [
        ("marginalized_phase", "name = marginalized_phase"),
        ("single_template", "name = single_template"),
        (f"relative_time_dom\n{BINNED}", "name = relative_time_dom"),
        ("relative\nepsilon = 0.02\nmass1_ref = 36", "name = relative"),
        ("relative\nmarginalize_phase = no\nmass1_ref = 36\n; epsilon = 0.02", "name = relative"),
        (f"relative\n{BINNED}".replace("0.02", "0.1"), "epsilon = 0.1"),
        ("marginalized_time\nmarginalize_phase = True", "marginalize_phase = True"),
        (f"{BRUTE}marginalized_phase", "base_model = marginalized_phase"),
    ],
)
def test_likelihoods_that_are_right_for_the_dominant_mode_alone(check, blamed, likelihood, line):
    assert blamed(using(likelihood)) == line
    assert "suits" in check(using(likelihood, "mode_array = 22"), 0)


@pytest.mark.parametrize(
    ("likelihood", "verdict"),
    [
        ("gated_gaussian_margphase", "is wrong"),
        ("my_plugin", "Cannot tell"),
        ("joint_primary_marginalized", "Cannot tell"),
    ],
)
def test_likelihoods_that_are_never_approved(check, likelihood, verdict):
    assert verdict in check(using(likelihood, "mode_array = 22"), 1)


def test_a_prior_alone_is_checked_but_not_approved(check):
    output = check(INI[INI.index("[static_params]") :].replace("= 40", "= 400"), 1)
    assert "Cannot tell which likelihood" in output
    assert "mass ratio above" in output


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (using("gaussian_noise", "mode_array = 22 32"), r"3, ?2|32"),
        (using("gaussian_noise", "mode_array = 2,2,3"), "mode"),
        (using("gaussian_noise", "mlgw-model = mine.h5"), "mlgw_model"),
        (using("gaussian_noise\ndet-frame-waveform ="), "not available"),
        (INI.replace("f_ref = 20", "f_ref = -1"), "f_ref = -1"),
        (INI.replace("f_lower = 20", ""), "f_lower"),
        (RELATIVE.replace("f_ref = 20", ""), "f_ref"),
        (RELATIVE.replace("mass1_ref = 36", "mass1_ref = 360"), "mass ratio of 40"),
    ],
    ids=range(8),
)
def test_the_error_of_the_likelihoods_own_waveform_call(check, text, cause):
    assert re.search(f"waveform .*fails with these settings: .*({cause})", check(text, 1))


def test_what_one_kind_of_call_needs_another_does_not(check):
    assert "suits" in check(INI.replace("f_ref = 20", ""), 0)
    assert "suits" in check(RELATIVE.replace("f_lower = 20", ""), 0)
    assert "suits" in check(using("gaussian_noise", "preferred_domain = td"), 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("approximant = mlgw-SEOBNRv4HM", "approximant = SEOBNRv4HM"),
        ("sample-rate = 2048", "injection-file = signal.xml"),
    ],
)
def test_routes_that_reach_lal(blamed, old, new):
    assert blamed(INI.replace(old, new)) == new


def test_the_model_that_the_file_names_or_the_one_given(check):
    text = using("gaussian_noise", "mlgw_model = absent.h5")
    assert "absent.h5" in check(text, 1)
    assert "suits" in check(text, 0, "--model", ROOT / "models/SEOBNRv4HM.h5")


@pytest.mark.parametrize("kind", ["hierarchical", "multi_signal"])
def test_each_submodel_is_checked_by_itself(check, kind):
    text = TWO_EVENTS.replace("hierarchical", kind)
    assert "suits" in check(text, 0)
    for old, new, words in [
        ("marginalized_time", "marginalized_phase", "line 7 (name = marginalized_phase) is wrong"),
        ("= 50", "= 500", "(two__mass2 = 9)"),
        ("f_ref = 20", "one__f_ref = 20\ntwo__f_ref = -1", "f_ref = -1"),
    ]:
        _, problem = check(text.replace(old, new), 1).splitlines()
        assert problem.startswith("In two: ")
        assert words in problem


def test_a_file_to_resolve_is_not_fetched(check):
    text = INI.replace("sample-rate", "psd-file = ${resolve:absent/psd.txt}\nsample-rate")
    assert "suits" in check(text, 0)
