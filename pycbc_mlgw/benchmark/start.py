"""What only a new process shows: the time to start."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..approximants import Approximant


def measure_start(model: Approximant) -> dict[str, str]:
    """Each figure, by its name."""
    with tempfile.TemporaryDirectory() as empty:
        cold, warm = (_in_new_process(model.name, empty) for _ in range(2))
    return {
        "our share of import pycbc.waveform": f"{1e3 * warm['import']:.1f} ms",
        "first waveform, nothing compiled": f"{cold['first']:.1f} s",
        "first waveform, compiled before": f"{warm['first']:.2f} s",
    }


def _in_new_process(approximant: str, cache: str) -> dict[str, float]:
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    # By path, so that nothing of ours is imported before the clock starts.
    command = [sys.executable, "-P", __file__, approximant]
    return json.loads(subprocess.check_output(command, env=environment))


def _measure(approximant: str) -> dict[str, float]:
    import numpy  # noqa: F401 - PyCBC has loaded this, and all that it needs, before us

    start = time.perf_counter()
    import pycbc_mlgw.plugin.registration  # noqa: F401

    found = {"import": time.perf_counter() - start}
    from pycbc.waveform import get_td_waveform

    binary = {"approximant": approximant, "mass1": 30, "mass2": 20, "delta_t": 1 / 4096}
    start = time.perf_counter()
    get_td_waveform(f_lower=20, **binary)
    return found | {"first": time.perf_counter() - start}


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1])))
