from dataclasses import replace

import pytest
from support import ROOT, STORED

from pycbc_mlgw import Surrogate
from pycbc_mlgw.approximants import APPROXIMANTS
from pycbc_mlgw.training.recipe import load_recipe, recipe_text

SHORT = 'approximant = "IMRPhenomTHM"\n'


def load(tmp_path, text):
    (path := tmp_path / "mine.toml").write_bytes(text.encode())
    return load_recipe(path)


@pytest.mark.parametrize(
    "name",
    ["default", "smoke", "paper", STORED / "recipe-1.toml", ROOT / "examples/IMRPhenomTHM.toml"],
)
def test_a_recipe_survives_being_written(tmp_path, name):
    assert load(tmp_path, text := recipe_text(load_recipe(name))) == load_recipe(name)
    assert recipe_text(load(tmp_path, "\ufeff" + text.replace("\n", "\r\n"))) == text


@pytest.mark.parametrize("name", APPROXIMANTS)
def test_a_shipped_model_came_from_its_recipe(tmp_path, name):
    recipe = load(tmp_path, Surrogate.load(name).model.provenance["recipe"])
    assert recipe == load_recipe(APPROXIMANTS[name].recipe)


def test_a_partial_recipe_of_format_1_keeps_its_meaning():
    """The full one was written by the release, which knew neither a geometry nor a start."""
    recipe, full = (load_recipe(STORED / f"partial-1{kind}.toml") for kind in ("", ".full"))
    assert recipe_text(recipe) == recipe_text(full)
    assert (recipe.networks.rotation.units, recipe.networks.start.layers) == (16, 0)
    assert recipe.geometry == Surrogate.load(STORED / "coorbital-1.h5").model.encoding.geometry


def test_a_recipe_may_name_its_base(tmp_path):
    recipe, base = load(tmp_path, 'base = "smoke"\ngeometry.blend_knot = 30'), load_recipe("smoke")
    assert recipe.geometry == replace(base.geometry, blend_knot=30)
    assert recipe.model_copy(update={"geometry": base.geometry}) == base


def test_what_is_left_out_is_the_bases(tmp_path):
    recipe, default = (
        load(tmp_path, SHORT + "[networks.mode]\nunits = 7\nper_mode.55.layers = 1"),
        load_recipe("base"),
    )
    assert (recipe.domain, recipe.networks.merger) == (default.domain, default.networks.merger)
    assert [
        (recipe.networks.mode.of(mode).units, recipe.networks.mode.of(mode).layers)
        for mode in ((2, 2), (5, 5))
    ] == [(7, 3), (7, 1)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed = 1", "names no approximant"),
        ('approximant = "SEOBNRv9"', "SEOBNRv9"),
        ('approximant = "no_such.function"', "cannot be imported"),
        (SHORT + "sede = 1", "sede is not a known key"),
        (SHORT + "seed = \n", "line 2"),
        (SHORT + "modes = [[3, 3]]", r"modes.*\[2, 2\]"),
        (SHORT + 'representation = "wavelets"', "representation"),
        (SHORT + "domain = {max_mass_ratio = 4, max_spin = 1.5}", "domain.max_spin = 1.5"),
        (SHORT + "domain = {max_mass_ratio = 4}", "domain.max_spin"),
        (SHORT + "runs.a = {size = 9}", "runs.a: give either"),
        (SHORT + "runs.a = {size = 9, duration = 5000}", "needs a group"),
        (SHORT + "runs.a = {size = 9, v_start = [0.2, 0.2], q = [1, 30]}", "runs.a.q"),
        (SHORT + "runs.a = {size = 9, v_start = [0.2, 0.2]}", "networks.inspiral.terms"),
        (SHORT + "networks.merger.units = true", "networks.merger.units"),
        (SHORT + "networks.mode.per_mode.32.units = 8", "per_mode.32"),
        (SHORT + 'base = "nothing"', "base = 'nothing' is not one of"),
        (SHORT + "geometry.fft_step = 3", "geometry.fft_step = 3"),
        (SHORT + "geometry.knots = 3", "geometry.knots is not a known key"),
        (SHORT + 'geometry.inputs = ["mass"]', "geometry.inputs"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    with pytest.raises(ValueError, match=f"mine.toml.*{words}"):
        load(tmp_path, text)
