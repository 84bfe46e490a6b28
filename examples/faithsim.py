"""The drop-in comparison: pycbc_faithsim, with the surrogate against LAL's SEOBNRv4HM."""

import numpy as np
from common import options, run, write_xml

from pycbc_mlgw import APPROXIMANT
from pycbc_mlgw.plotting import OURS, figure

# The 55 mode starts at 2.5 times the starting frequency, so the band lies above that.
START, BAND_FROM = 10, 30

chosen = options("faithsim", __doc__)
rng, count = np.random.default_rng(0), 4 if chosen.quick else 200
mass, q = rng.uniform(40, 120, count), rng.uniform(1, 10, count)
columns = {"mass1": mass * q / (1 + q), "mass2": mass / (1 + q)}
columns |= {name: rng.uniform(-0.9, 0.9, count) for name in ("spin1z", "spin2z")}
columns |= {
    "inclination": np.arccos(rng.uniform(-1, 1, count)),
    "coa_phase": rng.uniform(0, 2 * np.pi, count),
}
write_xml(columns, chosen.out / "binaries.xml")

run(
    "pycbc_faithsim", chosen.out, "--param-file", "binaries.xml", "--match-file", "matches.txt",
    "--waveform1-approximant", APPROXIMANT, "--waveform1-start-frequency", START,
    "--waveform2-approximant", "SEOBNRv4HM", "--waveform2-start-frequency", START,
    "--waveform2-taper-template", "start", "--psd-model", "aLIGOZeroDetHighPower",
    "--filter-low-frequency-cutoff", BAND_FROM, "--filter-sample-rate", 16384,
    "--filter-waveform-length", 64,
)  # fmt: skip

matches = np.loadtxt(chosen.out / "matches.txt")[:, 0]
print(f"{len(matches)} binaries: median match {np.median(matches):.5f}, worst {matches.min():.5f}")
page = figure(6, 3.2)
page.add_subplot(xlabel="q", ylabel="match", title="pycbc_faithsim").plot(
    q, matches, ".", color=OURS
)
page.savefig(chosen.out / "matches.png")
