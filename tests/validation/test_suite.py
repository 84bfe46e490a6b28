"""The shipped model's accuracy on fixed subsets of the model card's sets, and `mlgw validate`."""

import html
import re

import pandas as pd
import pytest
from pycbc.waveform import get_td_waveform
from support import InProcess, mlgw

from pycbc_mlgw.validation.suite import validate

# Each is within ten times what is measured, unless that is rounding.
GUARDS = {
    ("paper", 24): {
        "symphony.median": 3e-7,
        "symphony.worst": 5e-6,
        "plain.median": 3e-6,
        "plain.worst": 5e-5,
        "mode_22.median": 1e-7,
        "mode_21.median": 2e-6,
        "mode_33.median": 1e-6,
        "mode_44.median": 2e-6,
        "mode_55.median": 1e-5,
        "size_22.worst": 1e-3,
        "size_55.median": 3e-3,
    },
    ("wide", 24): {
        "symphony.median": 1e-6,
        "symphony.worst": 1.5e-4,
        "plain.median": 3e-6,
        "plain.worst": 1e-3,
    },
    ("symmetric", 8): {"mode_21.median": 2e-5, "mode_33.median": 1e-5, "mode_55.median": 1e-4},
    ("heavy", 24): {"plain.median": 3e-5, "plain.worst": 1e-3, "start_over_m.worst": 10},
    ("long", 1): {"symphony.worst": 1e-7, "plain.worst": 2e-5},
    ("frequency", 5): {
        "fd_plain.median": 5e-6,
        "fd_plain.worst": 1e-4,
        "fd_own_transform.worst": 1e-6,
        "fd_sequence.worst": 1e-20,
    },
}


@pytest.mark.parametrize(("name", "size"), GUARDS)
def test_accuracy_against_live_lal(name, size):
    assert validate(name, size=size, runner=InProcess()).misses(GUARDS[name, size]) == []


def test_the_command_on_a_users_table(tmp_path):
    table, out = tmp_path / "mine.csv", tmp_path / "found"
    table.write_text(
        "name,mass1,mass2,spin1z,spin2z,f_lower\n<script>x</script>,40,20,0.1,0,25\n=1+1,20,41,0,0.5,25\n"
    )
    limits = ["--limit", "symphony.worst=1e-3", "--limit", "plain.median=1e-30"]
    output = mlgw(
        "validate", table, "--out", out, "--psd", "aLIGOZeroDetHighPower", *limits, status=1
    )
    assert "plain.median" in output.splitlines()[-1]
    assert "symphony.worst" not in output

    assert list(pd.read_csv(f"{out}.csv")["name"]) == ["<script>x</script>", "'=1+1"]
    page = (tmp_path / "found.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;x" in page
    assert len(re.findall('src="data:image/png', page)) == page.count("src=") == 5
    call = html.unescape(re.search("<pre>(.*)</pre>", page)[1])
    assert len(eval(call, {"get_td_waveform": get_td_waveform})[0]) > 1000


def test_the_source_is_run_once():
    class Counting(InProcess):
        runs = 0

        def map(self, function, jobs, title, count=0):
            self.runs += len(jobs) if title == "SEOBNRv4HM" else 0
            return super().map(function, jobs, title)

    runner = Counting()
    first, second = (validate("stellar", size=size, seed=5, runner=runner).table for size in (2, 3))
    assert runner.runs == 3
    pd.testing.assert_frame_equal(first, second[:2])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("40,1,0,0,25,0", "binary 1: .*mass ratio"),
        ("40,20,0,0,25,0.3", "spin1x"),
        ("1,1,0,0,1,0", "f_lower"),
        ("40,20,0,0,1000,0", "f_lower"),
    ],
)
def test_a_bad_binary_is_named_before_any_work(tmp_path, row, words):
    (tmp_path / "bad.csv").write_text(f"mass1,mass2,spin1z,spin2z,f_lower,spin1x\n{row}\n")
    with pytest.raises(ValueError, match=words):
        validate(tmp_path / "bad.csv", runner=object())
