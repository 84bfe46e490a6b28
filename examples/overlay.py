"""Draw any binary in both models, with nothing shifted: overlay.py mass1=30 mass2=10 spin1z=0.5"""

import argparse

from pycbc_mlgw import APPROXIMANT
from pycbc_mlgw.plotting import OURS, THEIRS, figure
from pycbc_mlgw.validation.signals import plain_between, signal_of

DEFAULTS = {"mass1": 36, "mass2": 12, "inclination": 1, "f_lower": 20, "delta_t": 1 / 16384}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parameters", nargs="*", metavar="NAME=NUMBER", help=f"added to {DEFAULTS}")
parser.add_argument("--out", default="mlgw-overlay.png")
chosen = parser.parse_args()
try:
    binary = DEFAULTS | {
        name: float(value) for name, _, value in (p.partition("=") for p in chosen.parameters)
    }
    ours, theirs = signal_of(APPROXIMANT, **binary), signal_of("SEOBNRv4HM", **binary)
except (ValueError, RuntimeError) as error:
    parser.error(str(error))

print(result := f"Mismatch with nothing maximised: {plain_between(theirs, ours):.1e}")
page = figure(11, 3.2)
whole, merger = page.subplots(1, 2, sharey=True, width_ratios=(2, 1))
for axes in whole, merger:
    axes.plot(theirs.times, theirs.plus, color=THEIRS, lw=2.5, label="SEOBNRv4HM")
    axes.plot(ours.times, ours.plus, color=OURS, lw=1, label=APPROXIMANT)
    axes.set_xlabel("time (s)")
whole.set(ylabel="h₊", title=result)
whole.legend(loc="upper left")
merger.set_xlim(
    -1e-3 * (binary["mass1"] + binary["mass2"]), 3e-4 * (binary["mass1"] + binary["mass2"])
)
page.savefig(chosen.out)
print(f"Wrote {chosen.out}")
