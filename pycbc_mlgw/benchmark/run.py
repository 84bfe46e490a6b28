"""`mlgw bench`: run the cases, and write the table and the plots."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from pycbc.waveform import get_td_waveform
from tqdm import tqdm

from ..approximants import Approximant
from ..files import write_bytes
from ..plotting import figure, save_figure
from ..surrogate.generator import Surrogate
from ..validation.binaries import ORIENTATION, REQUIRED, draw
from . import host_cases, waveform_cases
from .limits import measure_limits
from .start import measure_start
from .timing import OURS, Case, time_case

CASES = {
    "td": waveform_cases.time_domain,
    "fd": waveform_cases.frequency_domain,
    "sequence": waveform_cases.sequence,
    "modes": waveform_cases.modes,
    "bilby": host_cases.bilby_source,
    "likelihood": host_cases.likelihoods,
    "batch": waveform_cases.batch,
    "long": waveform_cases.long,
}
# These give figures that are not ratios.
MEASURES = {"start": measure_start, "limits": measure_limits}
GROUPS = (*CASES, *MEASURES, "paper")
NEED_BILBY = {"bilby", "likelihood"}
# The paper's binaries weigh 20 M☉, for which LAL needs this rate.
PAPER_RATE = 8192


def run_benchmark(
    model: Approximant,
    seed: int,
    seconds: float,
    only: tuple[str, ...],
    table_path: Path,
    plot_path: Path,
) -> str:
    """Time the groups in `only`, or all. Returns the table as text."""
    if unknown := set(only) - set(GROUPS):
        raise ValueError(f"--only {min(unknown)} is not one of {', '.join(GROUPS)}")
    groups, notes, rng = set(only or GROUPS), [], np.random.default_rng(seed)
    if groups & NEED_BILBY and not find_spec("bilby"):
        groups -= NEED_BILBY
        notes.append("bilby is not installed, so its cases and the likelihoods were left out.")
    cases = [(group, case) for group in CASES if group in groups for case in CASES[group](model)]
    rows = [
        {"group": group} | row
        for group, case in tqdm(cases, "cases")
        for row in time_case(case, rng, seconds)
    ]
    if "paper" in groups:
        rows += [{"group": "paper"} | row for row in _paper_set(model, seed, seconds, rng)]
    for group in (group for group in MEASURES if group in groups):
        rows += [{"group": group, "case": k, "value": v} for k, v in MEASURES[group](model).items()]

    table = pd.DataFrame(
        rows, columns=["group", "case", "samples", "ours_us", "peer", "peer_us", "ratio", "value"]
    )
    write_bytes(table_path, table.to_csv(index=False).encode())
    _plot(table, model.source, plot_path)
    timed = table[table["group"].isin(CASES)][["case", "ours_us", "peer", "peer_us", "ratio"]]
    lines = [timed.to_string(index=False, float_format=_rounded)] if len(timed) else []
    for case, ratios in table[table["group"] == "paper"].groupby("case")["ratio"]:
        lines.append(
            f"{case}: median {_rounded(ratios.median())}× {model.source}, {len(ratios)} binaries"
        )
    lines += [f"{row.case}: {row.value}" for row in table.dropna(subset="value").itertuples()]
    return "\n".join([*lines, *notes, f"Wrote {table_path} and {plot_path}"])


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _paper_set(
    model: Approximant, seed: int, seconds: float, rng: np.random.Generator
) -> list[dict]:
    """One binary after another, alone and in a batch on its own times."""
    surrogate, rows = Surrogate.load(model.name), []
    source = waveform_cases.installed(model.source)
    table = draw("paper", surrogate.model.domain, max(round(15 * seconds), 2), seed)
    for binary in tqdm(table[[*REQUIRED, *ORIENTATION]].to_dict("records"), "the paper's set"):
        times = surrogate.time_series(1 / PAPER_RATE, **binary)[0]
        calls = waveform_cases.through(get_td_waveform, model.name, source, delta_t=1 / PAPER_RATE)
        calls["batch"] = waveform_cases.batched(model, times, waveform_cases.BATCH)
        same = partial(lambda fixed, rng: fixed, binary)
        jobs = {"batch": waveform_cases.BATCH}
        case = Case("the paper's set, one at a time", same, calls, len(times), jobs)
        *single, batch = time_case(case, rng, seconds / 30, rounds=1)
        for row in single:
            in_batch = {"ours_us": batch["peer_us"], "ratio": row["peer_us"] / batch["peer_us"]}
            rows += [
                row,
                row | in_batch | {"case": f"the paper's set, {waveform_cases.BATCH} at a time"},
            ]
    return rows


def _plot(table: pd.DataFrame, source: str, path: Path) -> None:
    """The paper's Figure 5, and time against length."""
    page = figure(11, 3.8)
    speed_up, by_length = page.subplots(1, 2)
    for case, ratios in table[table["group"] == "paper"].groupby("case")["ratio"]:
        speed_up.hist(ratios, np.geomspace(100, 1e5, 46), alpha=0.6, label=case)
    speed_up.set(xscale="log", xlim=(100, 1e5), xlabel=f"speed-up over {source}", ylabel="binaries")
    series = table[table["group"].isin(["td", "long"])]
    if len(series):
        by_length.loglog(
            series.groupby("samples")["ours_us"].first() / 1e3, "o-", lw=2.5, label=OURS
        )
    for peer, rows in series.groupby("peer"):
        by_length.loglog(rows["samples"], rows["peer_us"] / 1e3, ".--", label=peer)
    by_length.set(xlabel="samples", ylabel="get_td_waveform (ms)")
    for axes in speed_up, by_length:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    save_figure(page, path)
