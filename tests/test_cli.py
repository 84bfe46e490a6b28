import re

import pandas as pd
import pytest
from support import mlgw

from pycbc_mlgw.cli import main


@pytest.mark.parametrize("command", main.commands)
def test_help(command):
    assert f"Usage: main {command}" in mlgw(command, "--help")


def test_info():
    assert re.search(r"SEOBNRv4HM.*\(5, 5\).*q ≤ 20.*lalsuite", mlgw("info"), re.DOTALL)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("info nothing.h5", "nothing.h5"),
        ("validate papre", "neither a file nor one of the sets"),
        ("validate --psd aligo", "PSD aligo"),
        ("validate --psd a --asd b", "only one"),
        ("validate --limit median=1", "FIGURE.STATISTIC"),
        ("dataset nothing", "SEOBNRv5HM, base, default, paper, smoke"),
        ("dataset smoke --scheduler nowhere", "tcp://HOST:PORT"),
        ("bench --only everything", "td, fd"),
        ("demo --data .", "gwosc.org"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    (line,) = mlgw(*arguments.split(), status=1).splitlines()
    assert words in line


def demo_snrs(tmp_path, *arguments):
    output = mlgw("demo", "--out", tmp_path / "demo.png", *arguments)
    assert float(re.search(r"mismatch (\S+),", output)[1]) < 1e-3
    assert (tmp_path / "demo.png").stat().st_size > 50_000
    snrs = [
        tuple(map(float, pair)) for pair in re.findall(r"ours ([\d.]+), LAL's ([\d.]+)\n", output)
    ]
    assert max(abs(ours - theirs) for ours, theirs in snrs) < 0.02
    return output, [ours for ours, _ in snrs]


def test_the_demo_finds_gw150914(tmp_path, strain_folder):
    assert demo_snrs(tmp_path, "--data", strain_folder)[1] == pytest.approx([19.5, 13.5], abs=1)


def test_the_demo_without_strain_says_so(tmp_path, monkeypatch):
    monkeypatch.delenv("MLGW_DATA", raising=False)
    output, snrs = demo_snrs(tmp_path)
    assert "simulated noise" in output
    assert snrs == pytest.approx([18, 18], abs=3)


def test_the_benchmark_writes_a_ratio_for_each_peer(tmp_path):
    groups = [
        f"--only={group}" for group in ("fd", "sequence", "modes", "bilby", "likelihood", "paper")
    ]
    mlgw("bench", "--seconds", 0, "--out", tmp_path / "bench", *groups)
    table = pd.read_csv(tmp_path / "bench.csv")
    assert set(table["peer"]) == {
        "IMRPhenomXHM",
        "SEOBNRv4HM",
        "our polarizations",
        "the host alone",
    }
    assert table["ratio"].notna().all()
    assert (tmp_path / "bench.png").exists()
