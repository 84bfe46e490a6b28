"""The floors of LAL's SEOBNRv4HM. Its source gives them, and files of format 1 assume them."""

from functools import partial

from .features import symmetric_ratio
from .floors import Floor


def _signed_peak(m: int, delta: float, chi_s: float, chi_a: float) -> float:
    """The merger amplitude / η of the 21 or the 55 mode (arXiv:1803.10701, Eqs. B7 and B10)."""
    eta = symmetric_ratio(delta)
    if m == 5:
        chi = chi_s * delta + chi_a
        return delta * (0.128621 - 0.474201 * eta + 1.0833 * eta**2) + chi * (
            0.0322784 - 0.134511 * eta + 0.0990202 * eta**2
        )
    chi = chi_s * delta / (1 - 1.3 * eta) + chi_a
    return (
        delta * (0.42817941710649793 - 0.11378918021042442 * eta + 0.7736772957051212 * eta**2)
        - chi * (0.29256703361640224 - 0.19710255145276584 * eta - 0.010195081244587765 * delta)
        - chi**2 * delta * (0.047004057952214004 - 0.09326128322462478 * eta)
        - chi**3 * delta * 0.016876911550777807
    )


FLOORS = {
    (2, 1): Floor(3e-2, partial(_signed_peak, 1)),
    (5, 5): Floor(1e-4, partial(_signed_peak, 5)),
}
