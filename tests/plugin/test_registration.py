import pickle

import pytest
from pycbc.waveform import fd_approximants
from support import every_model, model, python

from pycbc_mlgw import plugin
from pycbc_mlgw.approximants import APPROXIMANTS


def test_importing_pycbc_loads_nothing_heavy():
    loaded = python("import sys, pycbc.waveform; print(*sys.modules)").split()
    assert "pycbc_mlgw.plugin" in loaded
    assert not {"numba", "tensorflow", "pycbc_mlgw.surrogate"} & set(loaded)


@pytest.mark.parametrize("first", ["pycbc.waveform", "pycbc_mlgw.plugin.series", "bilby_mlgw"])
def test_any_import_order_runs_our_time_domain(first):
    python(f"""
import {first}
import numpy, pycbc.waveform, pycbc_mlgw
binary = dict(mass1=36, mass2=12, f_lower=20, delta_t=1 / 4096)
for name in {list(APPROXIMANTS)}:
    plus = pycbc.waveform.get_td_waveform(approximant=name, **binary)[0]
    assert numpy.array_equal(plus.numpy(), pycbc_mlgw.Surrogate.load(name).time_series(**binary)[1])
""")


def test_the_core_and_the_bilby_model_load_no_host():
    loaded = python(
        "import sys, bilby_mlgw, pycbc_mlgw; pycbc_mlgw.Surrogate.load(); print(*sys.modules)"
    ).split()
    assert not {"pycbc", "lal", "bilby", "tensorflow"} & set(loaded)


def test_no_interpolated_approximant_is_offered():
    assert [name for name in fd_approximants() if name.startswith("mlgw")] == list(APPROXIMANTS)


@every_model
def test_hooks_can_be_pickled():
    assert pickle.loads(pickle.dumps(hook := plugin.hooks(model.name).td_waveform)) is hook
