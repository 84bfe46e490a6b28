"""The paper's Figures 2, 3 and 4, and one binary's residual."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from scipy.stats import binned_statistic_2d

from ..plotting import FAINT, OURS, THEIRS, figure
from .signals import Signal

FLOOR = 1e-11
PAPER_MEDIAN = 4e-4
LABELS = {"f_lower": "f_lower (Hz)", "spin1z": "χ₁", "spin2z": "χ₂"}


def _modes(table: pd.DataFrame) -> list[str]:
    return [name for name in table.select_dtypes("number") if name.startswith("mode_")]


def overview(table: pd.DataFrame) -> dict[str, Figure]:
    """The paper's figures of a validation's `table`, by their titles."""
    figures = {
        "Mismatches (Figure 2)": _histograms(table),
        "Where the symphony mismatch lies (Figure 3)": _maps(
            table, [("symphony", axis) for axis in LABELS]
        ),
    }
    if panels := [(name, "spin1z") for name in _modes(table)]:  # thinned signals have none
        figures["Where each mode's mismatch lies (Figure 4)"] = _maps(table, panels)
    return figures


def _histograms(table: pd.DataFrame) -> Figure:
    page, bins = figure(9, 6), np.geomspace(FLOOR, 1, 56)
    whole, by_mode = page.subplots(2, sharex=True)
    for axes, names in (
        (whole, ["symphony", "symphony_time_only", "plain"]),
        (by_mode, _modes(table)),
    ):
        for name in names:
            axes.hist(
                table[name].dropna().clip(FLOOR, 1), bins, histtype="step", lw=1.5, label=name
            )
        axes.set(xscale="log", ylabel="binaries")
    whole.axvline(PAPER_MEDIAN, color=FAINT, ls="--", label="the paper's median")
    whole.legend()
    by_mode.legend(_modes(table))
    by_mode.set_xlabel("mismatch")
    return page


def _maps(table: pd.DataFrame, panels: list[tuple[str, str]]) -> Figure:
    """Each (figure, parameter)'s mean in bins of q and that parameter, on one colour scale."""
    page, norm = figure(11, 3.2), LogNorm()
    q = np.maximum(table["mass1"] / table["mass2"], table["mass2"] / table["mass1"])
    bins = int(np.clip(np.sqrt(len(table) / 6), 2, 16))
    cells = [
        binned_statistic_2d(q, table[axis], table[name].fillna(0).clip(lower=FLOOR), bins=bins)
        for name, axis in panels
    ]
    norm.autoscale(np.ma.masked_invalid([each.statistic for each in cells]).ravel())
    row = page.subplots(1, len(panels), squeeze=False)[0]
    for axes, (name, axis), each in zip(row, panels, cells, strict=True):
        mesh = axes.pcolormesh(each.x_edge, each.y_edge, each.statistic.T, norm=norm)
        axes.set(title=name, xlabel="q", ylabel=LABELS[axis])
    page.colorbar(mesh, ax=row, label="mean mismatch")
    return page


def residual(reference: Signal, ours: Signal) -> Figure:
    """h+ near the merger, and its error there and over the whole signal, with nothing shifted."""
    page, peak = figure(11, 2.3), np.abs(reference.plus).max()
    near, whole = page.subplots(1, 2)
    times, late = reference.times, slice(-500, None)
    near.plot(times[late], reference.plus[late] / peak, color=THEIRS, label="source")
    near.plot(times[late], ours.plus[late] / peak, color=OURS, ls="--", label="surrogate")
    near.set(xlabel="time (s)", ylabel="h₊ / peak")
    near.legend(loc="lower left", ncols=2)
    whole.plot(times, (ours.plus - reference.plus) / peak, color=FAINT, lw=0.6)
    whole.set(xlabel="time (s)", ylabel="residual / peak")
    return page
