import numpy as np
import pandas as pd
import pytest
from pycbc.filter import optimized_match
from pycbc.types import FrequencySeries
from support import BINARY, STORED, InProcess, mlgw

from pycbc_mlgw import APPROXIMANT, Surrogate
from pycbc_mlgw.surrogate.model.file import write_model
from pycbc_mlgw.surrogate.model.network import hidden_values
from pycbc_mlgw.training import pipeline
from pycbc_mlgw.training.dataset import generate
from pycbc_mlgw.training.recipe import Network, load_recipe
from pycbc_mlgw.validation.signals import Frame, signal_of
from pycbc_mlgw.validation.suite import validate

SMOKE_22 = 8e-8
TINY_PAPER = """
approximant = "IMRPhenomTHM"
representation = "paper"
modes = [[2, 2], [3, 3]]
domain = { max_mass_ratio = 3, max_spin = 0.3 }
runs.grid = { size = 256, duration = 4000, spread = "paper" }
[networks]
amplitude = { units = 8, steps = 500 }
phase01 = { units = 8, steps = 3000, features = ["eta", "chi_eff"], learning_rate = 0.02 }
phase2345 = { units = 8, steps = 500, learning_rate = 0.02 }
residual = { units = 8, steps = 1000, learning_rate = 0.02 }
"""


def test_smoke_from_nothing(tmp_path):
    mlgw("train", "smoke", "--out", model := tmp_path / "smoke.h5")
    assert {path.name.removeprefix("smoke.h5") for path in tmp_path.iterdir()} == {
        "",
        ".md",
        ".losses.png",
        ".validation.csv",
        ".validation.html",
    }
    assert "IMRPhenomTHM" in mlgw("info", model)
    mismatches = []
    for mass1, spin1z in np.random.default_rng(1).uniform((12, -0.6), (60, 0.6), (9, 2)):
        binary = BINARY | {"mass1": mass1, "spin1z": spin1z, "mode_array": [(2, 2), (2, -2)]}
        pair = (
            signal_of("IMRPhenomTHM", **binary),
            signal_of(APPROXIMANT, mlgw_model=model, **binary),
        )
        frame = Frame.around(*pair)
        mismatches.append(
            1
            - optimized_match(
                *(FrequencySeries(frame.transform(s, s.plus), 1 / frame.duration) for s in pair)
            )[0]
        )
    print("median 22 mismatch", np.median(mismatches))
    assert np.median(mismatches) < SMOKE_22
    # It keeps the source's t = 0 and phase.
    assert pd.read_csv(tmp_path / "smoke.h5.validation.csv")["plain"].median() < 1e-2

    before = model.read_bytes()
    assert "--force" in mlgw("train", "smoke", "--out", model, status=1)
    assert model.read_bytes() == before


@pytest.mark.parametrize("sigmoid", [False, True])
def test_keras_and_the_core_agree_on_a_network(sigmoid):
    from pycbc_mlgw.training import networks

    inputs = np.random.default_rng(0).normal(3, 2, (400, 2))
    targets, activation = np.sin(inputs), "sigmoid" if sigmoid else networks.smooth_ramp
    settings = Network(layers=2, units=8, steps=500)
    trained = networks.train(
        inputs, targets, np.ones((400, 1)), np.ones(2), settings, 0, activation
    )
    *hidden, last = trained.layers
    errors = hidden_values(tuple(hidden), inputs, sigmoid) @ last[:-1] + last[-1] - targets
    by_keras = trained.losses[-1, 1:] @ (1 - networks.HELD_OUT, networks.HELD_OUT)
    assert (errors**2).sum(axis=1).mean() == pytest.approx(by_keras, rel=1e-3)


def test_a_users_function_and_resuming(tmp_path):
    recipe = load_recipe(STORED / "recipe-1.toml").model_copy(
        update={"approximant": "toy_source.turned"}
    )
    data = generate(recipe, tmp_path, InProcess())
    model, losses = pipeline.train(recipe, data, InProcess())
    write_model(model, tmp_path / "first.model")
    assert losses["merger"][-1, 1] < losses["merger"][0, 1]
    assert (
        validate("stellar", tmp_path / "first.model", 6, runner=InProcess()).misses(
            {"symphony.worst": 8e-5}
        )
        == []
    )

    class Idle:
        def map(self, function, jobs, title):
            assert not jobs
            return []

    again = pipeline.train(recipe, generate(recipe, tmp_path, Idle()), Idle())[
        0
    ].encoding.to_arrays()
    assert all(
        np.array_equal(again[name], array) for name, array in model.encoding.to_arrays().items()
    )


def test_the_papers_method(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_PAPER)
    recipe = load_recipe(tmp_path / "tiny.toml")
    write_model(
        pipeline.train(recipe, generate(recipe, tmp_path, InProcess()), InProcess())[0],
        model := tmp_path / "paper.model",
    )
    assert (
        validate("short", model, 6, runner=InProcess()).misses(
            {"mode_22.median": 1.5e-4, "symphony.median": 5e-4}
        )
        == []
    )
    with pytest.raises(ValueError, match=r"f_lower.*grid"):
        Surrogate.load(model).time_series(1 / 4096, **BINARY | {"f_lower": 10})


@pytest.mark.parametrize(
    "text",
    [
        TINY_PAPER.replace("3000", "500").replace("1000", "500"),
        (STORED / "recipe-1.toml").read_text(),
    ],
    ids=["paper", "coorbital"],
)
def test_tuning_resumes_and_writes_the_best_recipe(tmp_path, text):
    (recipe := tmp_path / "tiny.toml").write_text(text)
    tables = []
    for trials in 2, 3:
        mlgw(
            "tune",
            recipe,
            "--trials",
            trials,
            "--out",
            best := tmp_path / f"best{trials}.toml",
            "--workers",
            1,
        )
        table = pd.read_csv(f"{best}.csv")
        tables.append(table[table["network"] == (name := table["network"][0])])
    pd.testing.assert_frame_equal(tables[0], tables[1][:2])
    assert len(tables[1]) == 3
    assert (
        getattr(load_recipe(best).networks, name).units
        == tables[1].sort_values("score")["units"].iloc[0]
    )
    assert (tmp_path / "best3.toml.png").exists()
