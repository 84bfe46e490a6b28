"""One binary, and every interface as a function from PyCBC's keywords to one array."""

import subprocess
import sys
from pathlib import Path

import lal
import numpy as np
import pytest
from click.testing import CliRunner
from pycbc import waveform
from source_signals import source_signal

from bilby_mlgw import binary_black_hole
from pycbc_mlgw import APPROXIMANT, Surrogate
from pycbc_mlgw.cli import main
from pycbc_mlgw.validation.signals import (
    Frame,
    Signal,
    plain_between,
    plain_mismatch,  # noqa: F401
    signal_of,
)

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
BINARY = {
    "mass1": 36.0,
    "mass2": 12.0,
    "spin1z": 0.3,
    "spin2z": -0.2,
    "inclination": 1.0,
    "f_lower": 20.0,
}
OWN_TRANSFORM = 1e-6
FREQUENCIES = np.arange(1025.0)
TIMES = np.linspace(-0.5, 0.05, 1200)
BILBY_NAMES = {
    "mass1": "mass_1",
    "mass2": "mass_2",
    "distance": "luminosity_distance",
    "inclination": "theta_jn",
    "coa_phase": "phase",
    "f_lower": "minimum_frequency",
    "f_ref": "reference_frequency",
}
EQUAL = {"mass1": 30, "mass2": 30}
AWKWARD = {
    "plain": {},
    "lighter first": {"mass1": 12, "mass2": 36, "spin1z": -0.2, "spin2z": 0.3},
    "equal spins": EQUAL | {"spin1z": 0.4, "spin2z": 0.4},
    "opposite spins": EQUAL | {"spin1z": -0.6, "spin2z": 0.6},
    "no spins": EQUAL | {"spin1z": 0, "spin2z": 0},
    "nearly equal": EQUAL | {"mass2": 30.000001, "spin1z": 0, "spin2z": 0},
    "angles": {"coa_phase": 4.1, "inclination": 2.4, "long_asc_nodes": 0.7},
    "face on": {"inclination": 0},
    "face off": {"inclination": np.pi},
    "two modes": {"mode_array": [(2, 2), (3, 3)], "coa_phase": 1},
    "cut": {"mass1": 90, "mass2": 40},
    "late and retrograde": {"mass1": 98, "mass2": 12, "spin1z": -0.9, "spin2z": -0.9},
    "late and spinning": {"mass1": 75, "mass2": 75, "spin1z": 0.99, "spin2z": 0.99},
    "very short": {"mass1": 200, "mass2": 150},
    "edge": {
        "mass1": 60,
        "mass2": 3,
        "spin1z": 0.99,
        "spin2z": -0.99,
        "f_lower": 25,
        "delta_t": 1 / 8192,
    },
}


class ModelUnderTest:
    """The shipped model that every call below reaches. The fixture `each_model` changes it."""

    name = APPROXIMANT
    surrogate = property(lambda self: Surrogate.load(self.name))
    source = property(lambda self: self.surrogate.model.approximant)
    domain = property(lambda self: self.surrogate.model.domain)
    modes = property(lambda self: list(self.surrogate.model.default_modes))
    all_modes = property(lambda self: list(self.surrogate.model.modes))


model = ModelUnderTest()
with_source = pytest.mark.usefixtures("installed_source")
every_model = pytest.mark.usefixtures("each_model")
only_v4, only_v5 = (
    pytest.mark.parametrize("each_model", [f"mlgw-SEOBNRv{n}HM"], indirect=True) for n in (4, 5)
)


def pycbc(function, **grid):
    return lambda **changes: function(approximant=model.name, **BINARY | grid | changes)


td = pycbc(waveform.get_td_waveform, delta_t=1 / 4096)
fd = pycbc(waveform.get_fd_waveform, delta_f=1.0, f_final=1024)
sequence = pycbc(waveform.get_fd_waveform_sequence, sample_points=FREQUENCIES[20:], f_ref=20)
td_modes = pycbc(waveform.get_td_waveform_modes, delta_t=1 / 4096)
fd_modes = pycbc(waveform.get_fd_waveform_modes, delta_f=1.0, f_final=1024)


def bilby_keywords(**changes):
    given = (
        {"distance": 1.0, "coa_phase": 0.0, "f_ref": 0.0, "phi_12": 0.0, "phi_jl": 0.0}
        | BINARY
        | changes
    )
    if "mlgw_model" not in given:
        given = {"waveform_approximant": model.source} | given
    for body in "12":
        spin = float(given.pop(f"spin{body}z"))
        given = {f"a_{body}": abs(spin), f"tilt_{body}": np.pi * (spin < 0)} | given
    return {BILBY_NAMES.get(name, name): value for name, value in given.items()}


def bilby_source(**changes):
    return binary_black_hole(FREQUENCIES, **bilby_keywords(**changes))


def batch(method, grid):
    def call(mlgw_model=None, **changes):
        binary = BINARY | {"coa_phase": 0.0} | changes
        binary["coa_phase"] = [0.5, binary["coa_phase"]]
        surrogate = model.surrogate if mlgw_model is None else Surrogate.load(mlgw_model)
        return tuple(each[-1] for each in getattr(surrogate, method)(grid, **binary))

    return call


def as_array(result):
    if isinstance(result, dict | tuple):
        return np.array(
            [as_array(part) for part in (result.values() if isinstance(result, dict) else result)]
        )
    return np.array(result.numpy() if hasattr(result, "numpy") else result)


PYCBC = {"td": td, "fd": fd, "sequence": sequence, "td_modes": td_modes, "fd_modes": fd_modes}
RAW = PYCBC | {
    "bilby": bilby_source,
    "td_batch": batch("td_polarizations", TIMES),
    "fd_batch": batch("fd_polarizations", FREQUENCIES),
}
POLARIZATIONS = [name for name in RAW if "modes" not in name]


def call(interface, **changes):
    return as_array(RAW[interface](**changes))


def assert_close(a, b, tolerance=1e-9):
    assert np.shape(a) == np.shape(b)
    assert np.abs(a).max() > 0
    assert np.abs(np.subtract(a, b)).max() <= tolerance * np.abs(a).max()


def transform(pair):
    """Of two long time series, at multiples of 1 Hz from 20 Hz."""
    signal = Signal(float(pair[0].start_time), pair[0].delta_t, *as_array(pair), {})
    seconds = int(pair[0].duration) + 1
    frame = Frame(signal.epoch, 0.9 * signal.epoch, seconds, seconds * 1024 + 1)
    return frame.transform(signal, as_array(pair))[:, 20 * seconds :: seconds]


def summed(modes, binary):
    """(h+, h×) from PyCBC's modes in either domain, with LAL's harmonics."""
    azimuth, total = np.pi / 2 - binary.get("coa_phase", 0), 0
    for (l, m), parts in modes.items():
        y = lal.SpinWeightedSphericalHarmonic(binary["inclination"], azimuth, -2, l, m)
        y *= np.exp(2j * binary.get("long_asc_nodes", 0))
        total = total + np.array([[y.real, -y.imag], [-y.imag, -y.real]]) @ as_array(parts)
    return total


def against_source(**changes):
    """The plain mismatch, and the errors of the first and the last sample's time in seconds."""
    theirs = source_signal(model.source, **BINARY | changes)
    ours = signal_of(model.name, **BINARY | changes)
    return plain_between(theirs, ours), *np.abs(ours.times[[0, -1]] - theirs.times[[0, -1]])


def python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def mlgw(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


class InProcess:
    """Stands in for `Runner`, where starting a cluster would only cost time."""

    def map(self, function, jobs, title, count=0):
        return ((job, function(job)) for job in jobs)
