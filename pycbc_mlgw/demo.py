"""`mlgw demo`: our waveform beside LAL's, and GW150914 found with both."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from pycbc import noise, psd
from pycbc.filter import highpass, matched_filter, sigma
from pycbc.types import FrequencySeries, TimeSeries
from pycbc.waveform import get_td_waveform, get_td_waveform_modes

from . import APPROXIMANT
from .benchmark.timing import Case, time_case
from .benchmark.waveform_cases import through
from .plotting import FAINT, OURS, THEIRS, figure, save_figure
from .surrogate.generator import Surrogate
from .validation.signals import Frame, plain_between, signal_of
from .validation.strain import DETECTORS, GW150914, read_strain

LAL, RATE, F_LOWER = "SEOBNRv4HM", 4096, 20.0
SHOWN = {
    "mass1": 48.0,
    "mass2": 12.0,
    "spin1z": 0.4,
    "spin2z": -0.2,
    "inclination": 1.1,
    "coa_phase": 0.7,
}
# Near GW150914's most likely parameters, in the detector frame.
TEMPLATE = {"mass1": 39.0, "mass2": 32.0, "spin1z": 0.0, "spin2z": 0.0, "inclination": 2.7}
INJECTED_SNR = 18


def run_demo(data: Path | None, out: Path, say: Callable[[str], None]) -> None:
    """Draw in `out`, and `say` what was found. Without `data`, the event is an injection."""
    strains = {name: read_strain(data, name) if data else _injection(name) for name in DETECTORS}
    page = figure(11, 7.5)
    panels = page.subplot_mosaic(
        [["both", "modes"], ["residual", "modes"], list(DETECTORS)], height_ratios=(2, 1, 2.2)
    )
    say("The first waveform is compiled for this machine, which takes a few seconds.")
    _compare(panels, say)
    event = "GW150914" if data else "An injection in simulated noise"
    say(
        f"{event}, peak SNR with one template:"
        if data
        else f"{event} (MLGW_DATA names no strain), peak SNR:"
    )
    for name, strain in strains.items():
        theirs, ours = _search(strain, LAL, None), _search(strain, APPROXIMANT, panels[name])
        say(f"  {name}: ours {ours:.3f}, LAL's {theirs:.3f}")
        panels[name].set_title(
            f"{event}, {name}: SNR {ours:.2f} (LAL: {theirs:.2f})", fontsize="medium"
        )
    save_figure(page, out)
    say(f"Wrote {out}")


def _compare(panels: dict[str, Axes], say: Callable[[str], None]) -> None:
    binary: dict[str, Any] = SHOWN | {"f_lower": F_LOWER, "distance": 500.0}
    theirs, ours = signal_of(LAL, **binary), signal_of(APPROXIMANT, **binary)
    calls = through(get_td_waveform, APPROXIMANT, [LAL], delta_t=1 / RATE)
    (timed,) = time_case(
        Case("", lambda rng: binary, calls), np.random.default_rng(0), 0.5, rounds=3
    )
    mismatch, ratio = plain_between(theirs, ours), timed["ratio"]
    say(f"48 + 12 M☉ from 20 Hz: mismatch {mismatch:.1e}, with nothing maximised")
    say(
        f"  ours {timed['ours_us']:.0f} µs, LAL's {timed['peer_us'] / 1e3:.0f} ms: "
        f"{ratio:,.0f} times faster"
    )

    both, residual, modes = panels["both"], panels["residual"], panels["modes"]
    both.plot(theirs.times, theirs.plus, color=THEIRS, lw=2.5, label=f"LAL's {LAL}")
    both.plot(ours.times, ours.plus, color=OURS, lw=1, label=APPROXIMANT)
    both.set(
        xlim=(-0.3, 0.03), ylabel="h₊", title=f"Mismatch {mismatch:.0e}, {ratio:,.0f} times faster"
    )
    both.legend(loc="upper left", ncols=2, fontsize="small")
    residual.plot(
        theirs.times,
        Surrogate.load().td_polarizations(theirs.times, **binary)[0] - theirs.plus,
        color=FAINT,
    )
    residual.set(xlim=both.get_xlim(), xlabel="time (s)", ylabel="residual")
    for (l, m), (real, imag) in get_td_waveform_modes(
        approximant=APPROXIMANT, delta_t=1 / RATE, **binary
    ).items():
        if m > 0:
            modes.semilogy(ours.times, np.hypot(real.numpy(), imag.numpy()), label=f"({l}, {m})")
    modes.set(xlim=both.get_xlim(), ylim=(1e-24, 1e-20), xlabel="time (s)", title="|hₗₘ|")
    modes.legend(loc="upper left", ncols=5, fontsize="small", columnspacing=1)


def _template(approximant: str, like: TimeSeries) -> FrequencySeries:
    """h+ with its merger at t = 0, faded in below the band."""
    signal = signal_of(approximant, **TEMPLATE, f_lower=10, delta_t=like.delta_t)
    frame = Frame(-4.0, -2.0, like.duration, len(like) // 2 + 1)
    return FrequencySeries(frame.transform(signal, signal.plus), like.delta_f, like.start_time)


def _injection(detector: str) -> TimeSeries:
    density = psd.aLIGOEarlyHighSensitivityP1200087(32 * RATE // 2 + 1, 1 / 32, 10)
    strain = noise.noise_from_psd(32 * RATE, 1 / RATE, density, seed=DETECTORS.index(detector))
    strain.start_time = int(GW150914) - 16
    spectrum = _template(LAL, strain)
    spectrum *= INJECTED_SNR / sigma(spectrum, density, F_LOWER)
    return strain + np.roll(
        spectrum.to_timeseries().numpy(), round((GW150914 - float(strain.start_time)) * RATE)
    )


def _search(strain: TimeSeries, approximant: str, axes: Axes | None) -> float:
    """The peak SNR near the event. The whitened data and the best fit are drawn on `axes`."""
    strain = highpass(strain, 15).crop(2, 2)
    density = psd.interpolate(strain.psd(4), strain.delta_f)
    density = psd.inverse_spectrum_truncation(
        density, round(4 / strain.delta_t), low_frequency_cutoff=15, trunc_method="hann"
    )
    template, times = _template(approximant, strain), strain.sample_times.numpy() - GW150914
    snr = matched_filter(template, strain, density, F_LOWER).numpy()
    peak = int(np.argmax(np.abs(snr) * (np.abs(times) < 1)))
    if axes is not None:
        f_hz = template.sample_frequencies.numpy()
        band = np.interp(f_hz, (25, 35, 300, 400), (0, 1, 1, 0)) / np.sqrt(density.numpy())
        fit = template.numpy() * snr[peak] / sigma(template, density, F_LOWER)
        data = np.fft.irfft(band * strain.to_frequencyseries().numpy())
        scale = data[np.abs(times) < 5].std()
        axes.plot(times, data / scale, color=FAINT, label="whitened data")
        axes.plot(
            times, np.roll(np.fft.irfft(band * fit), peak) / scale, color=OURS, label="our template"
        )
        axes.set(xlim=(-0.2, 0.06), ylim=(-8, 8), xlabel="time (s)", ylabel="σ")
        axes.legend(loc="upper left", fontsize="small")
    return float(abs(snr[peak]))
