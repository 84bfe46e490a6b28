import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import STORED, InProcess, mlgw

from pycbc_mlgw.sources import find_source
from pycbc_mlgw.surrogate.binary.domain import Domain
from pycbc_mlgw.training.dataset import DataSet, generate
from pycbc_mlgw.training.recipe import Group, load_recipe, recipe_text
from pycbc_mlgw.training.runs import make_run
from pycbc_mlgw.training.shards import read_failures

BIN = Path(sys.executable).parent


def recipe(approximant="IMRPhenomTHM", size=64, **group):
    runs = {"long": Group(size=size, v_start=(0.2, 0.2), **group)}
    return load_recipe("smoke").model_copy(update={"approximant": approximant, "runs": runs})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*.h5")}


def wait_for_shards(folder, count, process):
    while len(contents(folder)) < count:
        assert process.poll() is None
        time.sleep(0.02)


def test_killing_the_driver_or_a_worker_changes_no_bit(tmp_path):
    settings = recipe(size=640)
    generate(settings, tmp_path / "local", InProcess())
    (tmp_path / "recipe.toml").write_text(recipe_text(settings))
    options = {"stderr": subprocess.PIPE, "text": True}
    scheduler = subprocess.Popen(
        [
            BIN / "dask",
            "scheduler",
            "--host",
            "127.0.0.1",
            "--port",
            "0",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ],
        **options,
    )
    started = [scheduler]
    try:
        address = next(
            found[1]
            for line in scheduler.stderr
            if (found := re.search(r"Scheduler at: +(\S+)", line))
        )
        for name in "ab":  # each in a folder of its own, where the driver's paths lead nowhere
            (tmp_path / name).mkdir()
            worker = [
                BIN / "dask",
                "worker",
                address,
                "--nthreads",
                "1",
                "--no-nanny",
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            started.append(subprocess.Popen(worker, cwd=tmp_path / name, stderr=subprocess.DEVNULL))
        command = [
            BIN / "mlgw",
            "dataset",
            "recipe.toml",
            "--data",
            "remote",
            "--scheduler",
            address,
        ]
        started.append(driver := subprocess.Popen(command, cwd=tmp_path))
        wait_for_shards(tmp_path / "remote", 3, driver)
        os.kill(driver.pid, signal.SIGKILL)
        started.append(driver := subprocess.Popen(command, cwd=tmp_path))
        wait_for_shards(tmp_path / "remote", len(contents(tmp_path / "remote")) + 2, driver)
        os.kill(started[1].pid, signal.SIGKILL)
        assert driver.wait(timeout=300) == 0
    finally:
        for process in started:
            process.kill()
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_a_full_disk_stops_the_command_with_the_cause_and_it_resumes(tmp_path):
    (tmp_path / "recipe.toml").write_text(recipe_text(recipe(size=256)))
    generate(recipe(size=224), tmp_path / "runs", InProcess())
    before = contents(tmp_path / "runs")
    done = subprocess.run(
        [BIN / "mlgw", "dataset", "recipe.toml", "--data", "runs", "--workers", "1"],
        cwd=tmp_path, capture_output=True, text=True, timeout=300,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )  # fmt: skip
    assert done.returncode == 1
    assert re.search(
        r"Error: runs/long-00007-\w+.h5 cannot be written: File too large", done.stderr
    )
    assert "Traceback" not in done.stderr
    assert {path.name for path in (tmp_path / "runs").iterdir()} == set(before)
    assert len(list(generate(recipe(size=256), tmp_path / "runs", InProcess()))) == 256


@pytest.mark.parametrize("damage", ["empty", "cut", "zeroed"])
def test_a_damaged_shard_is_made_again(tmp_path, damage):
    damaged, whole = generate(recipe(size=36), tmp_path, InProcess()).shards
    before, inode = contents(tmp_path), whole.stat().st_ino
    content = before[damaged.name]
    zeroed = content[:50_000] + bytes(100) + content[50_100:]
    damaged.write_bytes({"empty": b"", "cut": content[:9000], "zeroed": zeroed}[damage])
    generate(recipe(size=36), tmp_path, InProcess())
    assert contents(tmp_path) == before
    assert whole.stat().st_ino == inode


def test_a_shard_of_a_newer_release_is_not_replaced(tmp_path):
    (path,) = generate(recipe(size=2), tmp_path, InProcess()).shards
    with h5py.File(path, "r+") as file:
        file.attrs["version"] = 2
    with pytest.raises(ValueError, match="upgrade"):
        generate(recipe(size=2), tmp_path, InProcess())


def test_a_larger_data_set_reuses_the_smaller_and_another_recipe_does_not(tmp_path):
    small, large = (generate(recipe(size=size), tmp_path, InProcess()) for size in (64, 70))
    assert large.shards[:2] == small.shards
    assert len(list(large)) == 70
    assert not set(generate(recipe(q=(1, 2)), tmp_path, InProcess()).shards) & set(large.shards)


def test_a_few_failures_are_recorded_and_skipped(tmp_path):
    data = generate(recipe("toy_source.fragile", chi1=(-0.6, 0.21)), tmp_path, InProcess())
    failures = [failure for path in data.shards for failure in read_failures(path)]
    assert {failure["reason"] for failure in failures} == {"RuntimeError: too much spin"}
    assert len(list(data)) == 64 - len(failures)


def test_a_shard_in_which_every_run_fails_is_kept_and_skipped(tmp_path):
    good = recipe(size=96, chi1=(-0.6, 0.0)).runs["long"]
    bad = recipe(size=1, chi1=(0.5, 0.6)).runs["long"]
    settings = recipe("toy_source.fragile")
    for runs in {"good": good}, {"good": good, "bad": bad}:
        data = generate(settings.model_copy(update={"runs": runs}), tmp_path, InProcess())
    assert sum(len(read_failures(path)) for path in data.shards) == 1
    assert len(list(data)) == len(data) == 96


def test_runs_outside_the_domain_and_repeats_are_left_out(tmp_path):
    points = [
        (run.q, run.chi1, run.chi2) for run in generate(recipe(size=40), tmp_path, InProcess())
    ]
    generate(recipe(size=36), tmp_path, InProcess())
    narrow = recipe().model_copy(update={"domain": Domain(max_mass_ratio=3, max_spin=0.5)})
    data = DataSet.in_folder(narrow, tmp_path)
    inside = [(q, a, b) for q, a, b in points if q <= 3 and max(abs(a), abs(b)) <= 0.5]
    assert sorted((run.q, run.chi1, run.chi2) for run in data) == sorted(inside)
    assert 0 < len(data) == len(inside) < 40


def test_a_lal_model_without_modes_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"IMRPhenomD.*SimInspiralChooseTDModes lacks this model"):
        generate(recipe("IMRPhenomD"), tmp_path, InProcess())


def test_a_users_module_that_breaks_is_named(tmp_path, monkeypatch):
    (tmp_path / "half_written.py").write_text("def modes(q:")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match=r"half_written.modes.*SyntaxError.*line 1"):
        find_source("half_written.modes")


def test_many_failures_stop_with_the_reason(tmp_path):
    with pytest.raises(ValueError, match=r"runs of toy_source.fragile failed.*too much spin"):
        generate(recipe("toy_source.fragile"), tmp_path, InProcess())


@pytest.mark.parametrize(
    "point", [(3.0, 0.3, 0.1), (3.02, 0.3, 0.1), (1.0, 0.5, -0.2), (1.0, -0.2, 0.5)]
)
def test_a_sources_starting_phase_does_not_matter(point):
    plain, turned = (
        make_run(find_source(name), recipe().modes, 1.0, np.array([*point, 0.22]))
        for name in ("IMRPhenomTHM", "toy_source.turned")
    )
    assert np.abs(plain.amplitudes - turned.amplitudes).max() < 1e-6


def test_a_stored_data_set_opens_whole():
    runs = list(DataSet.in_folder(recipe(), STORED / "dataset-1"))
    again = make_run(
        find_source("IMRPhenomTHM"),
        recipe().modes,
        1.278,
        np.array([runs[1].q, runs[1].chi1, runs[1].chi2, 0.2]),
    )
    assert len(runs) == 2
    assert np.allclose(runs[1].amplitudes, again.amplitudes, atol=1e-5)


@pytest.mark.parametrize("cause", ["cut short", "newer", "shapes", "recipe needs"])
def test_a_bad_shard_is_named(tmp_path, cause):
    path = Path(shutil.copy(next((STORED / "dataset-1").glob("*.h5")), tmp_path / "bad.h5"))
    with h5py.File(path, "r+") as file:
        file.attrs["version"] = 1 + (cause == "newer")
        file.attrs["approximant"] = "other" if cause == "recipe needs" else "IMRPhenomTHM"
        file["lengths"][0] += cause == "shapes"
    if cause == "cut short":
        path.write_bytes(path.read_bytes()[:9000])
    output = mlgw(
        "train", "smoke", "--from-data", tmp_path, "--out", tmp_path / "out" / "model.h5", status=1
    )
    assert re.search(f"bad.h5.*{cause}", output)
