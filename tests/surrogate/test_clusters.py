"""The same bits, with no hang, however processes and threads are started."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import RAW, ROOT, assert_close, call, python

BITS = """
import hashlib
def bits(_=None):
    from pycbc_mlgw import Surrogate
    plus = Surrogate.load().time_series(1 / 4096, mass1=36, mass2=12, inclination=1, f_lower=20)[1]
    return hashlib.sha256(plus.tobytes()).hexdigest()
"""


@pytest.fixture(scope="module")
def expected():
    return python(BITS + "print(bits())")


def test_fork_spawn_and_threads(tmp_path, expected):
    (tmp_path / "work.py").write_text(BITS)
    code = """
import multiprocessing, threading
from concurrent.futures import ThreadPoolExecutor
from work import bits
found = {bits()}
assert threading.active_count() == 1
for method in "fork", "forkserver", "spawn":
    with multiprocessing.get_context(method).Pool(2) as pool:
        found.update(pool.map(bits, range(4)))
with ThreadPoolExecutor(8) as pool:
    found.update(pool.map(bits, range(200)))
print(*found)
"""
    assert python(code, cwd=tmp_path) == expected


def test_sixteen_first_calls_at_once_leave_a_sound_cache(tmp_path, expected):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", BITS + "print(bits())"]
    processes = [
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        for _ in range(16)
    ]
    assert {process.communicate(timeout=900)[0].strip() for process in processes} == {expected}
    log = python(command[-1], env=environment | {"NUMBA_DEBUG_CACHE": "1"})
    assert log.endswith(expected)
    assert "data loaded" in log
    assert "data saved" not in log


def test_a_cache_that_is_damaged_or_full_is_compiled_again(tmp_path):
    code = "import pycbc_mlgw.surrogate.binary.points as p; print(p.sort_points('', [2, 1], 0)[0])"
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); "
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    assert python(full_disk + code, env=environment).endswith("[1. 2.]")
    python(code, env=environment)
    for suffix, kept in ("nbi", 0), ("nbi", 100), ("nbc", 0), ("nbc", 1000):
        (path,) = tmp_path.rglob(f"*.{suffix}")
        os.truncate(path, kept)
        assert python(full_disk + code, env=environment).endswith("[1. 2.]")
        assert "data saved" in python(code, env=environment)
    assert "data loaded" in python(code, env=environment)


def test_every_interface_runs_with_compiling_turned_off(tmp_path):
    code = "import numpy, support as s; numpy.savez('found', **{k: s.call(k) for k in s.RAW})"
    environment = {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT / "tests")}
    python(code, cwd=tmp_path, env=os.environ | environment)
    for interface in RAW:
        assert_close(call(interface), np.load(tmp_path / "found.npz")[interface])


def test_nowhere_to_write(tmp_path, expected):
    """Files stand where the caches' folders would go, which stops even root from writing."""
    package = shutil.copytree(
        ROOT / "pycbc_mlgw", tmp_path / "pycbc_mlgw", ignore=shutil.ignore_patterns("__pycache__")
    )
    folders = [path.parent for path in (package / "surrogate").rglob("__init__.py")]
    for blocked in *(folder / "__pycache__" for folder in folders), tmp_path / "home":
        blocked.touch()
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    code = BITS + "import pycbc_mlgw; print(bits(), pycbc_mlgw.__file__)"
    found = python(code, cwd=tmp_path, env=environment | {"HOME": str(tmp_path / "home")})
    assert found == f"{expected} {package / '__init__.py'}"
