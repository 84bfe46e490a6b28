"""A validation's table, its self-contained HTML page, and a model's card."""

import base64
import io
import re
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..approximants import APPROXIMANTS, DEFAULT, imitating
from ..files import write_bytes
from . import plots
from .binaries import ORIENTATION, REQUIRED
from .suite import MEANINGS, Validation

WORST = 10
# What a spreadsheet would run. A signed number is no formula, nor is a dash that stands for a gap.
FORMULA = re.compile(r"\s*(?![+-]([\d.,]+(e[+-]?\d+)?%?|inf|nan)?\s*\Z)[=+@-]", re.IGNORECASE)
# What the text of arXiv:2402.06587, section III.2, gives for its own test set.
PUBLISHED = {
    "symphony": "median 4e-4; almost none above 1e-2",
    "mode_22": "none above 2e-3",
    **dict.fromkeys(("mode_21", "mode_33", "mode_55"), "a few of order 1, near q = 1"),
}


def write_report(
    validation: Validation, table_path: Path, page_path: Path, model: Path | None = None
) -> None:
    """Write the CSV table and the HTML page. `model` is the name or file validated."""
    table = validation.table
    text = table.rename(columns=_as_text).map(_as_text).to_csv(index=False)
    write_bytes(table_path, text.encode())
    worst = [
        {
            "row": row + 1,
            "binary": table.iloc[row],
            "notes": {k: v for k, v in table.iloc[row].items() if isinstance(v, str) and v},
            "call": _call(validation, table.iloc[row], model),
            "plot": _embedded(plots.residual(*validation.signals(row))),
        }
        for row in table["symphony"].dropna().nlargest(WORST).index
    ]
    figures = [
        (title, _embedded(plot))
        for title, plot in plots.overview(table.dropna(subset="symphony")).items()
    ]
    page = _render("report.html.jinja", validation, worst=worst, figures=figures)
    write_bytes(page_path, page.encode())


def write_card(validation: Validation, path: Path) -> None:
    """Write the model card, in Markdown."""
    write_bytes(path, _render("card.md.jinja", validation).encode())


def indistinguishable_snr(mismatch: float) -> float:
    """Below this SNR the residual's own SNR is under 1. Eq. 18 is a squared match."""
    return 1 / np.sqrt(max(mismatch, 1e-16))


def _render(template: str, validation: Validation, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["short"] = lambda value: "none" if np.isnan(value) else f"{value:.1e}"
    summary = validation.summary()
    return environment.get_template(template).render(
        validation=validation,
        model=validation.surrogate.model,
        summary=summary,
        snr=summary.loc["symphony"].map(indistinguishable_snr),
        meanings={name: MEANINGS.get(name) or MEANINGS[name[:4]] for name in summary.index},
        published=PUBLISHED,
        **context,
    )


def _as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _embedded(plot: Figure) -> str:
    plot.savefig(image := io.BytesIO(), format="png")
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"


def _call(validation: Validation, binary: pd.Series, model: Path | None) -> str:
    shipped = imitating(validation.surrogate.model.approximant)
    keywords = {"approximant": shipped.name if shipped else DEFAULT}
    if model and str(model) not in APPROXIMANTS:
        keywords["mlgw_model"] = str(model)
    numbers = {name: float(binary[name]) for name in (*REQUIRED, *ORIENTATION)}
    arguments = keywords | numbers | {"delta_t": validation.delta_t(binary.to_dict())}
    return f"get_td_waveform({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
