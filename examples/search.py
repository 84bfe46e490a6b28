"""A small search: pycbc_inspiral, with a bank of our templates, finds an HDF injection."""

import h5py
import numpy as np
from common import options, run
from pycbc import conversions
from pycbc.inject import InjectionSet
from pycbc.io import FieldArray

from pycbc_mlgw import APPROXIMANT
from pycbc_mlgw.plotting import FAINT, OURS, figure

START, F_LOWER = 1126259000, 20.0
INJECTION = {
    "mass1": 36.0,
    "mass2": 12.0,
    "inclination": 0.8,
    "distance": 1200.0,
    "tc": START + 70.0,
}
INJECTION |= {"ra": 0.6, "dec": 0.8, "polarization": 0.0, "coa_phase": 1.0}

chosen = options("search", __doc__)
# An XML file would not do: LAL reads our name in it as its own SEOBNRv4HM.
InjectionSet.write(
    str(chosen.out / "injection.hdf"),
    FieldArray.from_kwargs(**{name: [value] for name, value in INJECTION.items()}),
    static_args={"approximant": APPROXIMANT, "f_lower": 15.0, "taper": "start"},
)
chirp_masses, ratios = (
    ((17.6, 19), (3,)) if chosen.quick else (np.geomspace(14, 22, 16), (1.5, 3, 5))
)
mchirp, q = (grid.ravel() for grid in np.meshgrid(chirp_masses, ratios))
with h5py.File(chosen.out / "bank.hdf", "w") as bank:
    bank["mass1"], bank["mass2"] = (
        conversions.mass1_from_mchirp_q(mchirp, q),
        conversions.mass2_from_mchirp_q(mchirp, q),
    )
    bank["spin1z"] = bank["spin2z"] = np.zeros(len(q))
    bank["f_lower"] = np.full(len(q), F_LOWER)
    bank.attrs["parameters"] = list(bank)

run(
    "pycbc_inspiral", chosen.out, "--bank-file", "bank.hdf", "--approximant", APPROXIMANT,
    "--injection-file", "injection.hdf", "--output", "triggers.hdf", "--channel-name", "H1:STRAIN",
    "--fake-strain", "aLIGOZeroDetHighPower", "--fake-strain-seed", 1, "--fake-strain-flow", 10,
    "--fake-strain-sample-rate", 2048, "--sample-rate", 2048, "--strain-high-pass", 15,
    "--gps-start-time", START, "--gps-end-time", START + 256, "--pad-data", 8,
    "--segment-length", 256, "--segment-start-pad", 32, "--segment-end-pad", 8,
    "--psd-estimation", "median", "--psd-segment-length", 4, "--psd-segment-stride", 2,
    "--psd-inverse-length", 4, "--low-frequency-cutoff", F_LOWER, "--snr-threshold", 4.5,
    "--chisq-bins", 16, "--cluster-window", 1, "--cluster-function", "symmetric",
)  # fmt: skip

with h5py.File(chosen.out / "triggers.hdf") as file:
    times, snr = file["H1/end_time"][()] - INJECTION["tc"], file["H1/snr"][()]
loudest = snr.argmax()
print(
    f"{len(q)} templates. Loudest trigger: SNR {snr[loudest]:.1f}, "
    f"{times[loudest]:.3f} s from the injection"
)
page = figure(6, 3.2)
axes = page.add_subplot(xlabel="time from the injection (s)", ylabel="SNR", title="pycbc_inspiral")
axes.scatter(times, snr, s=10, color=np.where(np.abs(times) < 0.1, OURS, FAINT))
page.savefig(chosen.out / "triggers.png")
