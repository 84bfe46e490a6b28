"""No command writes over one of its inputs, and each finds that out before any work."""

import shutil
from pathlib import Path

import pytest
from support import STORED, mlgw

from pycbc_mlgw.parallel import Runner
from pycbc_mlgw.training.dataset import plan_shards
from pycbc_mlgw.training.recipe import load_recipe

CONTENTS = {
    "table": b"mass1,mass2,spin1z,spin2z,f_lower\n40,20,0,0,25\n",
    "psd": b"10,4e-46\n100,1e-46\n",
    "asd": b"10,2e-23\n100,1e-23\n",
    "model": (STORED / "coorbital-1.h5").read_bytes(),
    "recipe": (STORED / "recipe-1.toml").read_bytes(),
}
# Each command with {} for an input, the kind of that input, and what it appends to --out.
COMMANDS = [
    ("validate {}", "table", (".csv", ".html")),
    ("validate --psd {}", "psd", (".csv", ".html")),
    ("validate --asd {}", "asd", (".csv", ".html")),
    ("validate --model {}", "model", (".csv", ".html")),
    (
        "train {} --force",
        "recipe",
        ("", ".md", ".losses.png", ".validation.csv", ".validation.html"),
    ),
    ("tune {} --force", "recipe", ("", ".csv", ".png")),
]


@pytest.fixture(autouse=True)
def no_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Runner, "map", lambda *arguments: pytest.fail("work began"))


def assert_refused(command, path):
    before = Path(path).read_bytes()
    (line,) = mlgw(*command.split(), status=1).splitlines()
    assert "would overwrite the input" in line
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "kind", "suffix"),
    [(command, kind, suffix) for command, kind, suffixes in COMMANDS for suffix in suffixes],
)
def test_no_output_lands_on_an_input(command, kind, suffix):
    (path := Path(f"mine{suffix}")).write_bytes(CONTENTS[kind])
    assert_refused(f"{command.format(path)} --out mine", path)


@pytest.mark.parametrize(
    ("psd", "out"),
    [
        ("mine.csv", "{here}/mine"),
        ("./mine.csv", "new/../mine"),
        ("mine.csv", "folder/mine"),
        ("soft.csv", "mine"),
        ("mine.csv", "soft"),
        ("mine.csv", "hard"),
    ],
)
def test_nor_under_another_name(tmp_path, psd, out):
    Path("mine.csv").write_bytes(CONTENTS["psd"])
    Path("soft.csv").symlink_to("mine.csv")
    Path("hard.csv").hardlink_to("mine.csv")
    Path("folder").symlink_to(tmp_path)
    assert_refused(f"validate --psd {psd} --out {out.format(here=tmp_path)}", "mine.csv")


@pytest.mark.parametrize("command", ["train", "tune"])
def test_nor_on_a_shard_or_the_source(tmp_path, monkeypatch, command):
    shard = next(shutil.copytree(STORED / "dataset-1", Path("runs")).glob("*.h5"))
    assert_refused(f"{command} smoke --from-data runs --force --out {shard}", shard)

    shard = shutil.copy(shard, next(iter(plan_shards(load_recipe("smoke"), Path("runs")))))
    assert_refused(f"{command} smoke --data runs --force --out {shard}", shard)

    monkeypatch.syspath_prepend(tmp_path)
    (source := Path(f"source_to_{command}.py")).write_text("def modes(): ...")
    Path("mine.toml").write_text(f'approximant = "{source.stem}.modes"')
    assert_refused(f"{command} mine.toml --force --out {source}", source)


def test_nor_on_the_strain():
    Path("H-H1_GWOSC.hdf5").write_text("strain")
    assert_refused("demo --data . --out H-H1_GWOSC.hdf5", "H-H1_GWOSC.hdf5")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("validate --out taken", "taken.csv"),
        ("bench --out taken", "taken.csv"),
        ("tune smoke --out taken", "taken.csv"),
        ("train smoke --out file/model.h5", "file/model.h5"),
        ("demo --out file/demo.png", "file/demo.png"),
    ],
)
def test_an_output_that_cannot_be_written_is_named_before_any_work(command, name):
    Path("taken.csv").mkdir()
    Path("file").touch()
    assert f"{name} cannot be written" in mlgw(*command.split(), status=1)
