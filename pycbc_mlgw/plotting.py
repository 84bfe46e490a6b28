"""One look for every plot, with no display and no global state."""

from pathlib import Path

from matplotlib.figure import Figure

from .files import writing

OURS, THEIRS, FAINT = "#d55e00", "#0072b2", "#999999"


def figure(width: float, height: float) -> Figure:
    """A figure of that size in inches."""
    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def save_figure(page: Figure, path: Path) -> None:
    """Write a figure in the format that the suffix of `path` names, or as PNG if it has none."""
    with writing(path) as file:
        page.savefig(file, format=path.suffix[1:] or "png")
