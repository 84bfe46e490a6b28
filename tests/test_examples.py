"""Each example at its quick setting, through the hosts' own programs."""

import re
import subprocess
import sys

import pandas as pd
import pytest
from support import ROOT


def example(name, folder, *arguments):
    command = [sys.executable, ROOT / "examples" / f"{name}.py", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def number(output, before):
    return float(re.search(before + r" *(-?[\d.e-]+\d)", output)[1])


def test_gw150914_in_both_hosts(tmp_path, strain_folder):
    for host in "pycbc", "bilby":
        example(f"gw150914_{host}", tmp_path, "--quick", "--processes", 1, "--data", strain_folder)
        posterior = tmp_path / "mlgw-examples" / f"gw150914_{host}" / "posterior.csv"
        assert (pd.read_csv(posterior)[["mass1", "mass2"]].sum(axis=1)).median() == pytest.approx(
            71, abs=10
        )
    output = example("reweight", tmp_path, posterior, "--samples", 4)
    assert number(output, "differs by") < 0.2
    assert number(output, "Largest ln L:") > 250
    assert "medians differ" in example("compare_hosts", tmp_path)


def test_higher_modes(tmp_path):
    example("higher_modes", tmp_path, "--quick", "--processes", 1, "--out", ".", "--data", ".")
    for name in "posterior.csv", "posterior_22.csv":
        assert pd.read_csv(tmp_path / name)["chirp_mass"].median() == pytest.approx(15.26, abs=0.5)
    assert (tmp_path / "corner.png").exists()


def test_faithsim(tmp_path):
    assert number(example("faithsim", tmp_path, "--quick"), "worst") >= 0.999


def test_banksim(tmp_path):
    assert number(example("banksim", tmp_path, "--quick"), "best fitting factor") >= 0.9999


def test_overlay(tmp_path):
    assert number(example("overlay", tmp_path, "mass1=50", "spin2z=0.5"), "maximised:") < 1e-3


def test_search(tmp_path):
    output = example("search", tmp_path, "--quick")
    assert number(output, "SNR") > 10
    assert abs(number(output, r"SNR [\d.]+,")) < 0.03
