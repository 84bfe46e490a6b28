"""Imports point one way, and a new model is added without touching the core."""

import ast
import os
import shutil
from graphlib import TopologicalSorter

import pytest
from support import ROOT, STORED, python

# Each part imports only from earlier rows, and from itself.
LAYERS = [
    ["approximants", "files"],
    ["code_version", "outputs", "parallel", "plotting"],
    ["surrogate.compiled"],
    ["surrogate.pieces"],
    ["surrogate.knots"],
    ["surrogate.binary", "surrogate.waveform"],
    ["surrogate.model"],
    ["surrogate"],
    ["plugin", "bilby_mlgw", "sources"],
    ["training", "validation", "priors"],
    ["benchmark"],
    ["demo"],
    ["cli"],
]
RANKS = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}


def module_name(path):
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
    return name.removesuffix(".__init__")


MODULES = {module_name(path): path for path in ROOT.glob("*_mlgw/**/*.py")}


def imports(name):
    """Our modules that one imports, even inside a function. The root only forwards two names."""
    package, found = MODULES[name].parent.relative_to(ROOT).parts, set()
    for node in ast.walk(ast.parse(MODULES[name].read_text())):
        if isinstance(node, ast.ImportFrom):
            parents = package[: len(package) + 1 - node.level] if node.level else ()
            base = ".".join([*parents, *filter(None, [node.module])])
            for alias in node.names:
                found.add(whole if (whole := f"{base}.{alias.name}") in MODULES else base)
    return (found & MODULES.keys()) - {"pycbc_mlgw"}


GRAPH = {name: imports(name) for name in MODULES if name != "pycbc_mlgw"}


def part_of(name):
    name = name.removeprefix("pycbc_mlgw.") + "."
    return max((part for part in RANKS if name.startswith(f"{part}.")), key=len)


def test_imports_point_toward_the_core():
    edges = {(part_of(name), part_of(each)) for name in GRAPH for each in GRAPH[name]}
    assert ("plugin", "surrogate.binary") in edges
    assert {(a, b) for a, b in edges if a != b and RANKS[a] <= RANKS[b]} == set()


def test_no_imports_form_a_cycle():
    assert set(TopologicalSorter(GRAPH).static_order()) == set(GRAPH)


@pytest.fixture
def copy(tmp_path):
    """Runs code on a copy of the package, which a test may edit. It shares what is compiled."""
    package = shutil.copytree(ROOT / "pycbc_mlgw", tmp_path / "pycbc_mlgw")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT / 'tests'}"}
    return package, lambda code: python(code, cwd=tmp_path, env=environment)


TOY_SOURCE = """
from dataclasses import replace
from .lal_modes import lal_source
SOURCE = replace(lal_source("IMRPhenomTHM"), name="Toy", module=__name__)
"""


def test_a_new_model_is_a_source_a_recipe_and_a_row(copy):
    package, run = copy
    (package / "sources" / "toy.py").write_text(TOY_SOURCE)
    recipe = (STORED / "recipe-1.toml").read_text().replace("IMRPhenomTHM", "Toy")
    (package / "models" / "toy.toml").write_text(recipe.replace("layers = 1", "layers = 0"))
    table = package / "approximants.py"
    row = 'Approximant("mlgw-Toy", "Toy", MODELS / "Toy.h5", "toy"),'
    table.write_text(table.read_text().replace("for row in [", f"for row in [{row}"))
    run("""
import numpy as np
from pycbc import waveform
from support import BINARY, InProcess, as_array, call, mlgw
from pycbc_mlgw import Surrogate
from pycbc_mlgw.approximants import model_file
from pycbc_mlgw.surrogate.model.file import write_model
from pycbc_mlgw.training import dataset, pipeline, recipe
from pycbc_mlgw.validation.suite import validate

toy = recipe.load_recipe("toy")
data = dataset.generate(toy, dataset.default_folder(toy), InProcess())
write_model(pipeline.train(toy, data, InProcess())[0], model_file("mlgw-Toy"))
assert not validate("stellar", "mlgw-Toy", 3, runner=InProcess()).misses({"symphony.worst": 1e-3})
assert "Toy" in mlgw("info", "mlgw-Toy") and "mlgw-Toy" in mlgw("bench", "--help")

grid = {"delta_f": 1, "f_final": 1024}
spectra = as_array(waveform.get_fd_waveform(approximant="mlgw-Toy", **BINARY, **grid))
assert np.array_equal(spectra, call("bilby", waveform_approximant="Toy"))
assert np.array_equal(spectra, Surrogate.load("mlgw-Toy").fd_polarizations(range(1025), **BINARY))
assert len(waveform.get_td_waveform_modes(approximant="mlgw-Toy", delta_t=1e-3, **BINARY)) == 6
assert 100 < waveform.get_waveform_end_frequency(approximant="mlgw-Toy", **BINARY) < 2000
""")


def test_the_caches_keys_follow_the_code_but_not_its_comments(copy):
    package, run = copy

    def keys():
        return run("""
from pycbc_mlgw import Surrogate
from pycbc_mlgw.training import dataset, fitting, recipe, regression
from pycbc_mlgw.validation.references import References
print(dataset.default_folder(recipe.load_recipe("default")))
print(References(Surrogate.load().model)._folder)
print(fitting.solution_key(regression.RegressionProblem(*range(7))))
""").split()

    def changes_after(edits):
        nonlocal before
        for name, line in edits.items():
            with (package / name).open("a") as file:
                file.write(f"\n{line}\n")
        earlier, before = before, keys()
        return [a != b for a, b in zip(earlier, before, strict=True)]

    before = keys()
    remarks = {"training/runs.py": "# A remark.", "sources/lal_modes.py": "# Another."}
    assert changes_after(remarks | {"training/networks.py": "ROUND = 9"}) == [False, False, True]
    assert changes_after({"training/newtonian.py": "UNUSED = 1"})[:2] == [True, False]
    assert changes_after({"sources/seobnrv4hm.py": "UNUSED = 1"})[:2] == [True, True]
