"""Every Python snippet in the manual runs, every recipe loads, and every link leads somewhere."""

import re
import shutil

import pytest
from support import ROOT, STORED, mlgw, python

from pycbc_mlgw.cli import main
from pycbc_mlgw.training.recipe import load_recipe

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("models/*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@having("python")
def test_snippets_run(tmp_path, page):
    shutil.copy(STORED / "coorbital-1.h5", tmp_path / "mine.h5")
    python("\n".join(blocks(page, "python")), cwd=tmp_path)


@having("toml")
def test_recipes_load(tmp_path, page):
    for text in blocks(page, "toml"):
        (tmp_path / "recipe.toml").write_text(text)
        assert load_recipe(tmp_path / "recipe.toml").approximant


@having("sh")
def test_commands_have_the_options_shown(page):
    for name, rest in re.findall(
        r"^mlgw (\S+)([^#\n]*)", "".join(blocks(page, "sh")), re.MULTILINE
    ):
        assert name in main.commands
        assert set(re.findall(r"--[\w-]+", rest)) <= set(
            re.findall(r"--[\w-]+", mlgw(name, "--help"))
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
