"""LAL's SEOBNRv4HM, with its start, its phase and its floors."""

import lal
import lalsimulation
import numpy as np

from ..surrogate.model.seobnrv4hm_floors import FLOORS
from .interface import Evolution, Source
from .lal_modes import METRES, SECONDS, VERSION, masses_si, unpack


def _evolve(q: float, chi1: float, chi2: float, omega: float, step: float) -> Evolution:
    version, no_tides = 41, (0.0,) * 8 + (1.0, 1.0)
    series, _, _ = lalsimulation.SimIMRSpinAlignedEOBModes(
        step * SECONDS, *masses_si(q), omega / (np.pi * SECONDS), METRES, chi1, chi2,
        version, *no_tides, lal.CreateREAL8Vector(10), 0, lal.CreateDict(), lal.CreateDict(),
    )  # fmt: skip
    return unpack(series, step, -1.0)._replace(anchor=_attachment(q, chi1, chi2))


def _attachment(q: float, chi1: float, chi2: float) -> float:
    """When the ringdown is attached: SEOBNRv4's calibrated Δt_22 before the orbit's peak."""
    eta = q / (1 + q) ** 2
    chi = (q**2 * chi1 + chi2) / (q**2 + 1)
    by_power_of_eta_and_chi = [
        [2.50499, 13.0064, 11.5435, 0.0],
        [45.8838, -40.3183, 0.0, -19.0538],
        [13.0879, 0.0, 0.0, 0.192775],
        [-716.044, 0.0, 0.0, 0.0],
    ]
    return -float(np.polynomial.polynomial.polyval2d(eta, chi, by_power_of_eta_and_chi))


SOURCE = Source(
    "SEOBNRv4HM", _evolve, VERSION, __name__, start="run", latest_start=10**-1.5, floors=FLOORS
)
