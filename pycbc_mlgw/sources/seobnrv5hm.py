"""pyseobnr's SEOBNRv5HM (arXiv:2303.18039), as a long run of it gives a signal.

A run that starts late differs from a longer one, and so does the first stretch of any run, where
the source's splines have a free end. So each run starts early, and its beginning is dropped.
"""

from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from ..surrogate.binary.domain import DomainError
from ..surrogate.model.features import symmetric_ratio
from ..surrogate.model.floors import Floor
from .interface import Evolution, Orbit, Source, newtonian_duration
from .lal_modes import SECONDS, TOTAL_MASS

DEFAULT_MODES, ON_REQUEST = ((2, 2), (2, 1), (3, 3), (3, 2), (4, 4), (4, 3)), ((5, 5),)
LATEST_START = 10**-1.5
# A run starts at this MΩ, or at this share of the frequency from which it is wanted if lower.
LONG_START, LEAD = 0.012, 0.9
# A thinned evolution is evenly sampled from the first MΩ, or from the second above this mass ratio,
# where a late start leaves too little eccentricity to matter.
EVEN_FROM, UNEQUAL_RATIO = (0.0138, 0.02), 11
# The source gives a mode the positive sign until the fit of its amplitude falls to minus this.
SIGN_MARGIN = 1e-4


def _evolve(
    q: float, chi1: float, chi2: float, omega: float, step: float, long_start: float = LONG_START
) -> Evolution:
    start = min(omega, LATEST_START)
    model = _run(q, chi1, chi2, min(long_start, LEAD * start), omega, step)
    modes = {(l, m): -model.waveform_modes[f"{l},{m}"] for l, m in DEFAULT_MODES + ON_REQUEST}
    # The source would let the 55 mode move t = 0.
    times = model.t - model.t[0]
    zero = _peak(times, np.sqrt(sum(np.abs(modes[mode]) ** 2 for mode in DEFAULT_MODES)))
    orbit = _orbit(model, -zero)
    first = np.searchsorted(times - zero, orbit.time_at(start))
    kept = {mode: series[first:] for mode, series in modes.items()}
    return Evolution(times[first:] - zero, kept, model.t_attach - zero, orbit)


def _evolve_thinly(q: float, chi1: float, chi2: float, omega: float, step: float) -> Evolution:
    """An evolution from EVEN_FROM, continued back with the modes at a longer run's own steps."""
    from pyseobnr.eob.waveform.compute_hlms import apply_nqc_corrections
    from pyseobnr.eob.waveform.waveform import compute_hlms

    even_from = EVEN_FROM[q > UNEQUAL_RATIO]
    late = _evolve(q, chi1, chi2, max(omega, even_from), step, LEAD * even_from)
    if omega >= even_from:
        return late
    assert late.orbit
    unused_samples = 1000
    model = _run(q, chi1, chi2, omega, omega, newtonian_duration(q, omega) / unused_samples)
    whole = _orbit(model, late.anchor - model.t_attach)
    rows = model.dynamics[whole.times < late.times[0]]
    modes = compute_hlms(rows[:, 1:], model.eob_pars)
    apply_nqc_corrections(modes, model.nqc_coeffs, [rows[:, 1], rows[:, 3], rows[:, -2]])
    after = late.orbit.times >= late.times[0]
    junction = np.argmax(after)
    ahead = CubicSpline(whole.times, whole.phase)(late.orbit.times[junction])
    ahead -= late.orbit.phase[junction]
    late_orbit = late.orbit._replace(phase=late.orbit.phase + ahead)
    return Evolution(
        np.append(whole.times[: len(rows)], late.times),
        {
            (l, m): np.append(np.negative(modes[l, m]), series * np.exp(-1j * m * ahead))
            for (l, m), series in late.modes.items()
        },
        late.anchor,
        Orbit(
            *(np.append(a[: len(rows)], b[after]) for a, b in zip(whole, late_orbit, strict=True))
        ),
    )


def _run(q: float, chi1: float, chi2: float, start: float, reference: float, step: float) -> Any:
    """pyseobnr's model once it has run, with the settings that its `GenerateWaveform` has."""
    from pyseobnr.generate_waveform import generate_modes_opt

    settings = {
        "M": TOTAL_MASS,
        "dt": step * SECONDS,
        "f_ref": reference / (np.pi * SECONDS),
        "postadiabatic": True,
        "return_modes": [*DEFAULT_MODES, *ON_REQUEST],
        "lmax_nyquist": 1,
        # This only spares it the search for a peak, since we place t = 0 ourselves.
        "convention_t0_set_to_0_at_coprecessing_amplitude22_peak": True,
    }
    try:
        return generate_modes_opt(q, chi1, chi2, start, settings=settings, debug=True)[2]
    except ValueError as error:
        raise (DomainError(str(error)) if "f_ref" in str(error) else error) from None


def _orbit(model: Any, shift: float) -> Orbit:
    times, _, phase, *_, omega, _ = model.dynamics.T
    return Orbit(times + shift, phase, omega)


def _peak(times: np.ndarray, size: np.ndarray) -> float:
    """When a spline through the samples is largest."""
    at = size.argmax()
    fine = np.linspace(times[at - 1], times[at + 1], 2001)
    return fine[CubicSpline(times[at - 16 : at + 17], size[at - 16 : at + 17])(fine).argmax()]


# The fits of the amplitudes / η at the attachment (arXiv:2303.18039, appendix C).
def _peak_21(delta: float, chi_s: float, chi_a: float) -> float:
    eta = symmetric_ratio(delta)
    chi = chi_s * delta / (1 - 1.3 * eta) + chi_a
    return SIGN_MARGIN + (
        delta * (0.431426242186 - 0.189346414835 * eta + 1.067920670871 * eta**2)
        - chi * (0.285596629557 - 0.168667850189 * eta - 0.012705592101 * delta)
        - chi**2 * delta * (0.049896513255 - 0.086355697478 * eta)
        - chi**3 * delta * 0.033174719602
    )


def _peak_43(delta: float, chi_s: float, chi_a: float) -> float:
    eta, chi = symmetric_ratio(delta), chi_s * delta + chi_a
    return SIGN_MARGIN + (
        delta * (0.074420052135 - 0.273364378083 * eta + 0.809615346293 * eta**2)
        - chi * (0.020080831152 - 0.436575858695 * eta + 1.738078630829 * eta**2)
        + chi**2 * delta * (0.021931530607 - 0.071553971536 * eta)
    )


def _peak_55(delta: float, chi_s: float, chi_a: float) -> float:
    eta, chi = symmetric_ratio(delta), chi_s * delta + chi_a
    in_spin = 0.062757282389 - 0.762776205340 * eta + 3.965851967106 * eta**2
    return SIGN_MARGIN + (
        delta * (0.125467787377 - 0.462141653830 * eta + 1.093811677100 * eta**2)
        + chi * (in_spin - 7.402839191484 * eta**3)
    )


SOURCE = Source(
    "SEOBNRv5HM",
    _evolve,
    f"pyseobnr {version('pyseobnr')}" if find_spec("pyseobnr") else "",
    __name__,
    start="orbit",
    latest_start=LATEST_START,
    # The source's floors vary a little with the binary, and the networks learn that.
    floors={
        (2, 1): Floor(5e-3, _peak_21),
        (4, 3): Floor(3e-2, _peak_43),
        (5, 5): Floor(7.5e-4, _peak_55),
    },
    on_request=ON_REQUEST,
    evolve_thinly=_evolve_thinly,
    extra="v5",
)
