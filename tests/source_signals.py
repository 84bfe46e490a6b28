"""A source's own signal through PyCBC: live, or for pyseobnr stored by `make references`."""

from pathlib import Path

import lal
import lalsimulation
import numpy as np

from pycbc_mlgw.files import digest
from pycbc_mlgw.sources.interface import Orbit
from pycbc_mlgw.validation.signals import Signal, seconds, signal_of

REFERENCES = Path(__file__).parent / "references"
#: Set by `--store-references`.
storing = False


def source_signal(source, **binary):
    if hasattr(lalsimulation, source):
        return signal_of(source, **binary)
    key = digest(
        sorted((name, np.array(value, float).round(9).tolist()) for name, value in binary.items())
    )
    path = REFERENCES / f"{source}-{key}.npz"
    if storing:
        epoch, delta_t, pair = _long_run(source, **binary)
        REFERENCES.mkdir(exist_ok=True)
        np.savez(path, epoch=epoch, delta_t=delta_t, pair=pair.astype(np.float32))
    with np.load(path) as file:
        return Signal(float(file["epoch"]), float(file["delta_t"]), *file["pair"].astype(float), {})


def _long_run(source, delta_t=1 / 4096, long_asc_nodes=0, mode_array=None, **binary):
    """Begun early and finely sampled, as docs/accuracy.md says, then cut to where we start."""
    hertz = 1 / (np.pi * seconds(binary))
    start, finer = min(binary["f_lower"], 10**-1.5 * hertz), int(2 * delta_t / seconds(binary)) + 1
    binary |= {"f_ref": binary.get("f_ref", binary["f_lower"]), "delta_t": delta_t / finer}
    binary["f_lower"] = min(0.012 * hertz, 0.9 * start, 0.9 * binary["f_ref"])
    whole = signal_of(source, **binary)
    # The source would move t = 0 with the modes, and has no long_asc_nodes.
    strain = _strain_of(source, binary, mode_array) if mode_array else whole.plus - 1j * whole.cross
    strain *= np.exp(2j * long_asc_nodes)
    # It ends on ten samples of silence, and ours lasts as they do with the step that we learn from.
    strain = np.pad(strain, (0, round(10 * (0.5 * seconds(binary) / binary["delta_t"] - 1))))
    kept = slice(np.searchsorted(whole.times, _passes(start, whole, binary)), None, finer)
    return whole.times[kept][0], delta_t, np.array([strain.real, -strain.imag])[:, kept]


def _strain_of(source, binary, modes):
    """h+ − i h× of these modes. The source cannot leave the 22 mode out, so that is taken away."""

    def strain(modes):
        signal = signal_of(source, **binary, mode_array=modes)
        return signal.plus - 1j * signal.cross

    return strain(modes) if (2, 2) in modes else strain([(2, 2), *modes]) - strain([(2, 2)])


def _passes(frequency, signal, binary):
    """When the orbit of that run has half this frequency."""
    from pyseobnr.generate_waveform import generate_modes_opt

    heavy, light = sorted("12", key=lambda body: -binary[f"mass{body}"])
    model = generate_modes_opt(
        binary[f"mass{heavy}"] / binary[f"mass{light}"],
        *(binary[f"spin{body}z"] for body in (heavy, light)),
        np.pi * seconds(binary) * binary["f_lower"],
        settings={"M": seconds(binary) / lal.MTSUN_SI, "dt": binary["delta_t"]},
        debug=True,
    )[2]
    orbit = Orbit(*model.dynamics.T[[0, 2, -2]])
    since_start = orbit.time_at(np.pi * seconds(binary) * frequency) - orbit.times[0]
    return signal.epoch + since_start * seconds(binary)
