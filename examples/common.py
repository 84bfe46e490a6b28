"""What the examples share: options, running PyCBC's programs, data on disk, and corner plots."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # samplers use processes, not threads

import lal
import numpy as np
import pandas as pd
from igwn_ligolw import ligolw, lsctables, utils
from pycbc import conversions
from pycbc.waveform import get_td_waveform

from pycbc_mlgw import Surrogate
from pycbc_mlgw.plotting import OURS, THEIRS
from pycbc_mlgw.validation.signals import Frame, Signal

HERE = Path(__file__).resolve().parent
# Started here, in Hz, LAL has all five modes from 20 Hz up.
LAL_START = 7.4
LABELS = {
    "mchirp": "chirp mass (M☉)",
    "q": "m₁ / m₂",
    "chi_eff": "χ_eff",
    "distance": "distance (Mpc)",
}


def options(name: str, description: str | None, strain: bool = False) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("--out", type=Path, default=Path("mlgw-examples") / name)
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    if strain:
        hint = "a folder of GWOSC's files (default: $MLGW_DATA, or else download them)"
        parser.add_argument(
            "--data", type=Path, default=os.environ.get("MLGW_DATA") or None, help=hint
        )
    chosen = parser.parse_args()
    chosen.out.mkdir(parents=True, exist_ok=True)
    return chosen


def write_xml(columns: dict[str, np.ndarray], path: Path) -> None:
    """Binaries as the table that pycbc_faithsim and pycbc_banksim read."""
    table = lsctables.SimInspiralTable.new(list(columns))
    for values in zip(*columns.values(), strict=True):
        table.appendRow(**dict(zip(columns, values, strict=True)))
    document = ligolw.Document()
    document.appendChild(ligolw.LIGO_LW()).appendChild(table)
    utils.write_filename(document, str(path))


def run(program: str, folder: Path, *arguments: object) -> None:
    """One of PyCBC's programs, from the environment that this script runs in."""
    path = Path(sys.executable).parent / program
    subprocess.run([path, *map(str, arguments)], cwd=folder, check=True)


def lal_spectra(frequencies: np.ndarray, f_start: float, **binary: object) -> np.ndarray:
    """(h+, h×) of LAL's SEOBNRv4HM started at `f_start`, at frequencies evenly spaced from 0."""
    mass = (binary["mass1"] + binary["mass2"]) * lal.MTSUN_SI
    delta_t = 2.0 ** np.floor(np.log2(1.4 * mass))  # LAL must resolve the 55 ringdown
    plus, cross = get_td_waveform(
        approximant="SEOBNRv4HM", delta_t=delta_t, f_lower=f_start, **binary
    )
    signal = Signal(float(plus.start_time), delta_t, plus.numpy(), cross.numpy(), {})
    segments = int(plus.duration * frequencies[1]) + 1
    frame = Frame(
        signal.epoch, 0.9 * signal.epoch, segments / frequencies[1], segments * len(frequencies)
    )
    return frame.transform(signal, np.array([signal.plus, signal.cross]))[:, ::segments]


def moved_phase(binary: dict, f_ref: float, new_f_ref: float) -> float:
    """The `coa_phase` that gives the same signal with another reference frequency."""
    bodies = {name: binary[name] for name in ("mass1", "mass2", "spin1z", "spin2z")}
    old, new = (Surrogate.load().td_modes(-0.1, f_ref=f, **bodies) for f in (f_ref, new_f_ref))
    return binary["coa_phase"] + np.angle(new[3, 3] / old[3, 3] * old[2, 2] / new[2, 2])


def save_data(folder: Path, start: float, frequencies: np.ndarray, detectors: dict) -> None:
    """`detectors` has (spectrum, PSD) by name. The PSD is infinite outside the band."""
    np.savez(
        folder / "data.npz",
        start=start,
        frequencies=frequencies,
        names=list(detectors),
        series=list(detectors.values()),
    )


def load_data(folder: Path) -> tuple[float, np.ndarray, dict]:
    with np.load(folder / "data.npz") as file:
        series = [(spectrum, density.real) for spectrum, density in file["series"]]
        return (
            float(file["start"]),
            file["frequencies"],
            dict(zip(file["names"].tolist(), series, strict=True)),
        )


def with_derived(posterior: pd.DataFrame) -> pd.DataFrame:
    masses, spins = (
        (posterior["mass1"], posterior["mass2"]),
        (posterior["spin1z"], posterior["spin2z"]),
    )
    return posterior.assign(
        mchirp=conversions.mchirp_from_mass1_mass2(*masses),
        q=masses[0] / masses[1],
        chi_eff=conversions.chi_eff(*(column.to_numpy() for column in (*masses, *spins))),
    )


def summarize(posteriors: dict[str, pd.DataFrame], path: Path, truth: dict | None = None) -> None:
    """Print each posterior's medians and 90% intervals, and draw them over one another."""
    import corner

    tables = {name: with_derived(table)[list(LABELS)] for name, table in posteriors.items()}
    truths = with_derived(pd.DataFrame([truth]))[list(LABELS)].iloc[0] if truth else None
    limits = pd.concat(tables.values()).quantile([0.001, 0.999]).T.to_numpy()
    page = None
    for row, ((name, table), colour) in enumerate(
        zip(tables.items(), (OURS, THEIRS), strict=False)
    ):
        print(f"{name}, {len(table)} samples:\n{table.quantile([0.05, 0.5, 0.95]).round(3)}")
        page = corner.corner(
            table.to_numpy(), fig=page, color=colour, range=limits, labels=list(LABELS.values()),
            truths=None if truths is None else truths.to_numpy(), truth_color="black",
            levels=(0.5, 0.9), smooth=1, plot_datapoints=False, plot_density=False,
            hist_kwargs={"density": True}, quiet=True,
        )  # fmt: skip
        page.text(0.62, 0.85 - 0.04 * row, name, color=colour, size=16)
    if truths is not None:
        print(f"injected: {truths.round(3).to_dict()}")
    page.savefig(path, dpi=70)
    print(f"Wrote {path}")
