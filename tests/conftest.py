import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from pycbc_mlgw.approximants import APPROXIMANTS
from pycbc_mlgw.sources import find_source

os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--store-references", action="store_true", help="Run pyseobnr, and store it.")


@pytest.fixture(params=APPROXIMANTS)
def each_model(request, monkeypatch):
    """Runs a test for each shipped model, which is then `support.model`."""
    monkeypatch.setattr("support.model.name", request.param)
    monkeypatch.setattr("source_signals.storing", request.config.option.store_references)


@pytest.fixture
def installed_source(each_model):
    from support import model

    if not find_source(model.source).version:
        pytest.skip(f"this runs {model.source}: use the environment that `make v5` installs")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """LAL is run anew in every session, and the user's cache is left alone."""
    os.environ["MLGW_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def strain_folder():
    if not os.environ.get("MLGW_DATA"):
        pytest.skip("set MLGW_DATA to a folder with GW150914's 32 s HDF5 files from gwosc.org")
    return Path(os.environ["MLGW_DATA"]).resolve()
