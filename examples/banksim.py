"""Fitting factors from pycbc_banksim, with the surrogate for both signals and templates."""

import h5py
import numpy as np
from common import options, run, write_xml
from pycbc import conversions

from pycbc_mlgw import APPROXIMANT
from pycbc_mlgw.plotting import OURS, figure

F_LOWER = 20.0


def binaries(mchirp: np.ndarray, q: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "mass1": conversions.mass1_from_mchirp_q(mchirp, q),
        "mass2": conversions.mass2_from_mchirp_q(mchirp, q),
        "spin1z": np.zeros(len(q)),
        "spin2z": np.zeros(len(q)),
    }


chosen = options("banksim", __doc__)
chirp_masses, ratios = np.geomspace(20, 30, 4 if chosen.quick else 40), np.linspace(1, 6, 11)
templates = binaries(*(grid.ravel() for grid in np.meshgrid(chirp_masses, ratios)))
# A bank with an `approximant` column would overrule --template-approximant.
with h5py.File(chosen.out / "bank.hdf", "w") as bank:
    bank.update(templates, f_lower=np.full(len(templates["mass1"]), F_LOWER))
    bank.attrs["parameters"] = list(bank)

rng, count = np.random.default_rng(0), 4 if chosen.quick else 100
mchirp, q, cosine = rng.uniform((20, 1, -1), (30, 6, 1), (count, 3)).T
# Templates are face on. So is the first signal, which is one of them and must be matched fully.
mchirp[0], q[0], cosine[0] = chirp_masses[1], ratios[4], 1
columns = binaries(mchirp, q) | {"inclination": np.arccos(cosine)}
# XML is safe here: pycbc_banksim takes the model's name from its command line, not from the file.
write_xml(columns, chosen.out / "signals.xml")

run(
    "pycbc_banksim", chosen.out, "--match-file", "matches.txt",
    "--signal-file", "signals.xml", "--signal-approximant", APPROXIMANT,
    "--template-file", "bank.hdf", "--template-approximant", APPROXIMANT,
    "--signal-start-frequency", F_LOWER, "--template-start-frequency", F_LOWER,
    "--filter-low-frequency-cutoff", F_LOWER, "--psd-model", "aLIGOZeroDetHighPower",
    "--filter-sample-rate", 4096, "--filter-signal-length", 32, "--mchirp-window", 0.1,
)  # fmt: skip

factors = np.loadtxt(chosen.out / "matches.txt", usecols=0)
print(
    f"{count} signals, {len(templates['mass1'])} templates: best fitting factor "
    f"{factors.max():.5f}, median {np.median(factors):.5f}, worst {factors.min():.5f}"
)
page = figure(6, 3.2)
axes = page.add_subplot(xlabel="inclination", ylabel="fitting factor", title="pycbc_banksim")
axes.plot(columns["inclination"], factors, ".", color=OURS)
page.savefig(chosen.out / "fitting_factors.png")
