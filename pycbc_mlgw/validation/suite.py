"""`validate`: a model against its source, on a table of binaries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..parallel import Runner
from ..plugin.series import LACKING
from ..sources import find_source
from ..sources.reference import Reference, is_thinned
from ..surrogate import sampling
from ..surrogate.binary.domain import Domain
from ..surrogate.binary.parameters import DEFAULTS, as_number, refuse_physics
from ..surrogate.generator import Surrogate
from ..surrogate.request import Polarizations
from .binaries import BAND, SETS, draw
from .matches import compare
from .noise import Noise
from .references import References
from .signals import Binary, Frame, Signal, plain_mismatch, point, seconds, surrogate_keywords
from .tables import read_table
from .thinned import compare_thinned

STATISTICS = {"median": 0.5, "p90": 0.9, "p99": 0.99, "worst": 1.0}
MEANINGS = {
    "symphony": "Eq. 18, maximised over time and coa_phase",
    "symphony_time_only": "Eq. 18 as printed, maximised over time",
    "plain": "½‖a − b‖²/‖a‖², nothing maximised",
    "mode": "Eq. 16 for this mode",
    "size": "relative error in this mode's norm",
    "phase_22": "largest error in the 22 mode's phase before the merger, in radians",
    "start_over_m": "error in the first sample's time, in M",
    "end_over_m": "error in the last sample's time, in M",
    "fd_plain": "frequency domain against the source's transform",
    "fd_own_transform": "frequency domain against our own time domain's transform",
    "fd_sequence": "chosen frequencies against the grid",
}
#: The column that says who refuses a binary whose orbit ends near its `f_lower`.
REFUSED = "refused_by"
FD_UPPER = 1024.0
# The source's waveform takes 40 bytes a sample, and the comparison twenty times that.
MOST_SAMPLES = 2**24
# An MΩ that every orbit passes, and every model covers.
EARLY_OMEGA = 0.04


@dataclass(frozen=True)
class Validation:
    """What `validate` found. `table` has a row a binary: its parameters, then its `figures`."""

    surrogate: Surrogate
    name: str
    noise: Noise
    table: pd.DataFrame
    figures: list[str]
    references: References = field(repr=False)

    def summary(self) -> pd.DataFrame:
        """A row for each figure, and a column for each of the STATISTICS."""
        quantiles = self.table[self.figures].quantile(list(STATISTICS.values()))
        return quantiles.set_axis(list(STATISTICS)).T

    def described(self) -> str:
        """The summary and the refusals, as text."""
        summary = self.summary().to_string(float_format="{:.1e}".format)
        return f"{summary}\n{self.refusals()}".rstrip()

    def refusals(self) -> str:
        """A sentence on the binaries that have no figures, or nothing if all have."""
        counts = self.table[REFUSED].value_counts() if REFUSED in self.table else {}
        listed = ", ".join(f"{count} by {who}" for who, count in counts.items())
        return listed and f"Refused, since the orbit ends below f_lower: {listed}."

    def misses(self, limits: dict[str, float]) -> list[str]:
        """Which of such `limits` as {"symphony.median": 1e-6} are passed."""
        summary = self.summary()
        values = {
            name: summary[name.partition(".")[2]].get(name.partition(".")[0], np.nan)
            for name in limits
        }
        return [
            f"{name} = {values[name]:.2e} is not within {limit:.2e}"
            for name, limit in limits.items()
            if not values[name] <= limit
        ]

    def delta_t(self, binary: Binary) -> float:
        """The step in seconds with which a `binary` was compared."""
        return float(self.references.step * seconds(binary))

    def signals(self, row: int) -> tuple[Signal, Signal]:
        """The source's and the surrogate's, for one binary."""
        binary = self.table.iloc[row].to_dict()
        even = self.references.read(binary).even_end()
        reference = Signal.of_source(binary, even, self.surrogate.model.default_modes)
        return reference, Signal.of_surrogate(self.surrogate, binary, reference.times)


def parse_limits(texts: Iterable[str], surrogate: Surrogate) -> dict[str, float]:
    """What `Validation.misses` takes, from such `texts` as "symphony.median=1e-6"."""
    per_mode = [f"{kind}_{l}{m}" for kind in ("mode", "size") for l, m in surrogate.model.modes]
    figures, limits = [*(name for name in MEANINGS if name not in ("mode", "size")), *per_mode], {}
    for text in texts:
        name, _, limit = (part.strip() for part in text.partition("="))
        figure, _, statistic = name.partition(".")
        if figure not in figures or statistic not in STATISTICS:
            raise ValueError(
                f"the limit {text} is not FIGURE.STATISTIC=VALUE, with a figure among "
                f"{', '.join(figures)} and a statistic among {', '.join(STATISTICS)}"
            )
        limits[name] = as_number(name, limit, 0.0)
    return limits


def validate(
    binaries: str | Path = "paper",
    model: Surrogate | str | Path | None = None,
    size: int | None = None,
    seed: int = 0,
    noise: Noise | None = None,
    runner: Runner | None = None,
    within: Domain | None = None,
) -> Validation:
    """Compare a `model`, by name or file, with its source, on a test set or a file's table.

    A set is drawn `within` a domain, which is the model's own by default.
    """
    surrogate = model if isinstance(model, Surrogate) else Surrogate.load(model)
    noise, runner = noise or Noise(), runner or Runner()
    if binaries in SETS:
        table = draw(str(binaries), within or surrogate.model.domain, size, seed)
    elif within:
        raise ValueError(f"only a set is drawn within a domain, and {binaries} is none")
    elif Path(binaries).is_file():
        table = read_table(Path(binaries), seed).iloc[:size]
    else:
        raise ValueError(f"{binaries} is neither a file nor one of the sets {', '.join(SETS)}")
    references, rows = References(surrogate.model), table.to_dict("records")
    for index, binary in enumerate(rows):
        try:
            _check(surrogate, binary, references.step)
        except ValueError as error:
            raise ValueError(f"{binaries}, binary {index + 1}: {error}") from error
    references.fill(rows, runner)
    jobs = ((index, binary, references.read(binary)) for index, binary in enumerate(rows))
    done = runner.map(partial(_measure, surrogate, noise), jobs, "matches", len(rows))
    found = pd.DataFrame.from_dict({job[0]: row for job, row in done}, orient="index").sort_index()
    table = table.drop(columns=found.columns, errors="ignore").join(found)
    validation = Validation(
        surrogate, Path(binaries).name, noise, table, [n for n in found if n != REFUSED], references
    )
    if not validation.figures:
        raise ValueError(f"{binaries} has no binary to compare. {validation.refusals()}")
    return validation


def _check(surrogate: Surrogate, binary: Binary, step: float) -> None:
    cells = {name.lower(): cell for name, cell in binary.items()}
    for name in LACKING:
        refuse_physics(name, cells.get(name) or None)
    for name in ("f_ref", "long_asc_nodes"):
        if as_number(name, cells.get(name) or 0.0, -np.inf):
            raise ValueError(f"{name} = {cells[name]}, but it must be 0: the source has none")
    keywords = surrogate_keywords(binary) | {"distance": 1.0}
    samples = surrogate.duration(**keywords, mode_array=[(2, 2)]) / (step * seconds(binary))
    source = find_source(surrogate.model.approximant)
    if samples > MOST_SAMPLES and not is_thinned(source, point(binary)):
        raise ValueError(f"f_lower = {binary['f_lower']} needs {samples:.2g} samples, above 2^24")
    if samples < 1000:  # it may start after the ringdown
        early = EARLY_OMEGA / (np.pi * seconds(binary))
        surrogate.time_series(step * seconds(binary), **keywords, f_ref=early)


def _measure(
    surrogate: Surrogate, noise: Noise, job: tuple[int, Binary, Reference]
) -> dict[str, float] | dict[str, str]:
    (_, binary, stored), model = job, surrogate.model
    if not surrogate.contains(**surrogate_keywords(binary)):
        return {REFUSED: "the model alone" if len(stored.times) else "both"}
    if not len(stored.times):
        return {REFUSED: "the source alone"}
    if is_thinned(find_source(model.approximant), point(binary)):
        return compare_thinned(stored, surrogate, binary, noise)
    reference = Signal.of_source(binary, stored, model.default_modes)
    figures = compare(
        reference, Signal.of_surrogate(surrogate, binary, reference.times), binary, noise
    )
    times = surrogate.time_series(reference.delta_t, **surrogate_keywords(binary))[0]
    figures["start_over_m"] = abs(times[0] - reference.epoch) / seconds(binary)
    figures["end_over_m"] = abs(times[-1] - reference.times[-1]) / seconds(binary)
    if BAND in binary:
        figures |= _measure_spectra(surrogate, noise, binary, reference)
    return figures


def _measure_spectra(
    surrogate: Surrogate, noise: Noise, binary: Binary, reference: Signal
) -> dict[str, float]:
    """Plain mismatches of the frequency domain, from the binary's BAND to FD_UPPER."""
    to_silence = reference.epoch + reference.delta_t * np.arange(len(reference.plus) + 200)
    own = Signal.of_surrogate(surrogate, binary, to_silence)
    frame = Frame.around(reference, own)
    frequencies = frame.frequencies
    band = (frequencies >= binary[BAND]) & (frequencies <= FD_UPPER)
    keywords = surrogate_keywords(binary) | {"f_ref": binary["f_lower"], "f_lower": binary[BAND]}
    on_grid = sampling.frequency_series(
        Polarizations, surrogate.model, DEFAULTS | keywords, frequencies[1], FD_UPPER, frame.bins
    )
    others = {
        "fd_plain": frame.transform(reference, np.array([reference.plus, reference.cross])),
        "fd_own_transform": frame.transform(own, np.array([own.plus, own.cross])),
        "fd_sequence": np.array(surrogate.fd_polarizations(frequencies, **keywords)),
    }
    whitening = band * noise.whitening(frequencies)
    return {
        name: plain_mismatch(whitening * other, whitening * np.array(on_grid))
        for name, other in others.items()
    }
