"""Full disks, files that were cut short, and files that someone else has open."""

import os
import re
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
import pytest
from support import STORED, InProcess, mlgw

from pycbc_mlgw import Surrogate
from pycbc_mlgw.approximants import model_file
from pycbc_mlgw.files import PARTIAL, write_bytes
from pycbc_mlgw.plotting import figure, save_figure
from pycbc_mlgw.surrogate.model.file import as_stored, read_model, write_model
from pycbc_mlgw.training.fitting import Solver
from pycbc_mlgw.training.table import Table
from pycbc_mlgw.validation import report
from pycbc_mlgw.validation.strain import GW150914, read_strain
from pycbc_mlgw.validation.suite import validate

SMALL_MODEL = STORED / "coorbital-1.h5"
DAMAGES = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: content[:400] + bytes(200) + content[600:],
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch, capsys):
    """`capsys` keeps what is printed in memory, out of the reach of `full_disk`."""
    monkeypatch.setenv("MLGW_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@contextmanager
def full_disk(room=100):
    """No file may grow beyond `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@dataclass
class Network:
    has_network: bool = True

    def solve(self):
        return {"weights": np.arange(1.0, 500)}


def solved():
    return Solver(InProcess()).solve({"one": Network()})["one"]["weights"]


def validated(seed=0):
    return validate("stellar", SMALL_MODEL, 2, seed, runner=InProcess())


def test_a_failed_write_is_named_and_leaves_the_old_file(tmp_path):
    found, other = validated(), tmp_path / "cache" / "other"
    writers = {
        "model.h5": lambda path: write_model(found.surrogate.model, path),
        "plot.png": lambda path: save_figure(figure(2, 2), path),
        "table.csv": lambda path: report.write_report(found, path, other),
        "card.md": lambda path: report.write_card(found, path),
    }
    for name, write in writers.items():
        (tmp_path / name).write_text("old")
        with pytest.raises(OSError, match=f"{name} cannot be written: File too large"), full_disk():
            write(tmp_path / name)
        assert (tmp_path / name).read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"cache", *writers}


@pytest.mark.parametrize(
    ("work", "name"),
    [
        (solved, r"networks/.*\.npz"),
        (validated, r"references/.*\.npz"),
        (lambda: Table([{"theta": np.zeros(50)}], "exists"), "a scratch file in .*cache"),
    ],
    ids=["network", "reference", "scratch"],
)
def test_a_full_cache_is_named(cache, work, name):
    with pytest.raises(OSError, match=f"{name} cannot be written: File too large"), full_disk():
        work()
    assert [path for path in cache.rglob("*") if path.is_file()] == []


def test_a_benchmark_that_cannot_be_written_is_named(tmp_path):
    arguments = "bench", "--seconds", 0, "--only", "sequence", "--out", tmp_path / "bench"
    mlgw(*arguments)
    with full_disk(5000):
        output = mlgw(*arguments, status=1)
    assert "bench.png cannot be written: File too large" in output


def test_tuning_goes_on_after_a_full_disk(cache):
    from pycbc_mlgw.training.recipe import load_recipe
    from pycbc_mlgw.training.tuning import _search

    @dataclass
    class Problem:
        settings: object
        seed: int = 0

        def solve(self):
            return {"losses": np.full((1, 3), self.settings.units)}

    problem = Problem(load_recipe("smoke").networks.merger)
    whole = _search("whole", problem, 2)
    with pytest.raises(OSError, match=r"tuning.* cannot be written: .*File too large"), full_disk():
        _search("cut", problem, 2)
    pd.testing.assert_frame_equal(_search("cut", problem, 2), whole)
    next(cache.glob("tuning/cut-*/oracle.json")).write_text("{")
    pd.testing.assert_frame_equal(_search("cut", problem, 2), whole)


def test_what_a_killed_process_left_is_removed_once_it_is_old(tmp_path):
    for name in f"{PARTIAL}old", f"{PARTIAL}new", ".partial-of-the-user":
        (tmp_path / name).touch()
        if not name.endswith("new"):
            os.utime(tmp_path / name, (0, 0))
    write_bytes(tmp_path / "result", b"")
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {f"{PARTIAL}new", ".partial-of-the-user", "result"}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("work", [solved, lambda: validated().table], ids=["network", "reference"])
def test_a_damaged_result_in_the_cache_is_made_again(cache, work, damage):
    first = work()
    for path in (paths := list(cache.rglob("*.npz"))):
        path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert paths
    assert np.array_equal(work(), first)


@contextmanager
def open_in_another_process(path, mode):
    code = "import h5py, sys; file = h5py.File(*sys.argv[1:]); print('open', flush=True); input()"
    command = [sys.executable, "-c", code, path, mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"open\n"
        yield
        process.communicate(b"\n")


@pytest.mark.parametrize("mode", ["r", "r+"])
@pytest.mark.parametrize("opened", [h5py.File, open_in_another_process])
def test_a_file_that_h5py_has_open_is_read(tmp_path, opened, mode):
    with opened(path := shutil.copyfile(model_file(None), tmp_path / "model.h5"), mode):
        assert Surrogate.load(path).model.approximant == "SEOBNRv4HM"
    with h5py.File(path := tmp_path / "H-H1_GWOSC.hdf5", "w", libver="latest") as file:
        file["strain/Strain"] = np.ones(32)
        file["strain/Strain"].attrs.update(Xstart=int(GW150914) - 16, Xspacing=1)
    with opened(path, mode):
        assert len(read_strain(tmp_path, "H1")) == 32


def test_a_model_is_validated_as_its_file_will_hold_it(tmp_path):
    model = read_model(SMALL_MODEL)
    write_model(model, tmp_path / "model.h5")
    in_memory, on_disk = (
        each.encoding.to_arrays() for each in (as_stored(model), read_model(tmp_path / "model.h5"))
    )
    np.testing.assert_equal(in_memory, on_disk)


@pytest.mark.parametrize(("name", "start"), [("plot", rb"\x89PNG"), ("plot.PDF", b"%PDF")])
def test_a_plot_gets_the_very_name_asked_for(tmp_path, name, start):
    save_figure(figure(1, 1), tmp_path / name)
    assert re.match(start, (tmp_path / name).read_bytes())
