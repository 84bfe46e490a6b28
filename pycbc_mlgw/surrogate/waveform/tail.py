"""A mode's spectrum above its ringdown, where the merger's FFT holds mostly aliases.

The source's has a tail there, from the kink where its ringdown is attached. So each mode is
continued as G = c exp(−iω t_kink) / (ω − ω_ringdown)^2.5, with c read from the FFT just above the
ringdown. The power, 3 for a kink alone, is the one that follows LAL's envelope best.
"""

import numpy as np

from ..compiled import cos_sin, helper, inlined, smoothstep, span
from .merger_spectrum import Bins

# The FFT gives way to the tail over this span of Mω. It begins this far above the ringdown, for
# m up to 2, for m up to 4, and beyond: the knots resolve a faster mode's kink less well.
SPAN, OFFSETS = 0.15, (0.75, 0.5, 0.55)
# Above m = 4 they do not resolve it at all. The tail is this share of what the FFT shows.
UNRESOLVED = 0.2


@inlined
def _shape(omega: float, ringdown: float, kink: float) -> complex:
    above = omega - ringdown
    cos, sin = cos_sin(omega * kink)
    size = 1.0 / (above * above * np.sqrt(above))
    return complex(size * cos, -size * sin)


@helper
def with_tail(
    spectrum: np.ndarray, bins: Bins, m: int, final_omega: float, kink: float, out: np.ndarray
) -> None:
    """Fill `out` with a mode's first bins. The orbit ends at `final_omega`, after its `kink`."""
    width = bins.width
    # The faster a remnant rings, the narrower its line, and the sooner that noise shows.
    offset = OFFSETS[0] if m <= 2 else OFFSETS[1] if m <= 4 else OFFSETS[2] * (1 - final_omega)
    begin = min(max(m, 2) * final_omega + offset, bins.positive * width - SPAN)
    ringdown = begin - offset
    first, last = int(begin / width) + 1, int((begin + SPAN) / width) + 1
    for j in span(0, min(first, len(out))):
        out[j] = spectrum[j]
    if first >= len(out):
        return
    # The weights vanish at both ends, so that c is smooth in the parameters.
    total, weights = 0j, 0.0
    for j in range(first, last):
        x = (j * width - begin) / SPAN
        total += (x * (1 - x)) ** 2 * spectrum[j] / _shape(j * width, ringdown, kink)
        weights += (x * (1 - x)) ** 2
    c = total / weights * (UNRESOLVED if m > 4 else 1.0)
    for j in span(first, len(out)):
        out[j] = c * _shape(j * width, ringdown, kink)
    for j in range(first, min(last, len(out))):
        out[j] += (1 - smoothstep((j * width - begin) / SPAN)) * (spectrum[j] - out[j])
