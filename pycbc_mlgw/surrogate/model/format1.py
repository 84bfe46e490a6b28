"""The migration from format 1, whose files left their geometry and their floors unsaid."""

from typing import Any

import numpy as np

from .floors import MODE, describe_mode
from .seobnrv4hm_floors import FLOORS

GEOMETRY = {
    "join_omega": 0.025,
    "series_end": 0.32,
    "series_powers": (1, 2, 4, 6, 9, 14, 22, 34),
    "inspiral_knots": 312,
    "inspiral_spacing": 0.0525,
    "merger_knots": (56, 41),
    "merger_scale": 20.0,
    "merger_rate": 0.075,
    "widening_power": 4,
    "start_powers": (0, 2, 4, 7, 12, 20),
    "start_series_end": 0.0317,
    "degree_costs": (23, 20, 50),
    "exchange_symmetric": True,
    "inputs": (
        *("delta", "spin", "delta_difference", "difference_squared", "log_eta", "log_spin_gap"),
        *("mass_share", "mixed_share", "signed_spin_share", "floor_ratio"),
    ),
    "fft_samples": 1024,
    "fft_step": 2.0,
    "fft_after_zero": 126,
    "fft_faded_in": -400.0,
    "blend_knot": 33,
}


def to_format_2(
    header: dict[str, Any], arrays: dict[str, np.ndarray]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The `header` and the `arrays` of a file of format 1, as format 2 has them."""
    header = header | {"default_modes": header["modes"], "geometry": GEOMETRY}
    if header["encoding"] != "coorbital":
        return header, arrays
    arrays = {name.replace("turn", "rotation"): array for name, array in arrays.items()}
    by_m = {m: floor for (_, m), floor in FLOORS.items()}
    modes = np.array(
        [
            describe_mode(m, by_m[m]._replace(level=level) if level else None)
            for m, level in zip(arrays["harmonics"].tolist(), arrays["floors"], strict=True)
        ]
    )
    _, _, latest_start = arrays["limits"]
    arrays |= {f"modes.{field}": modes[field] for field in MODE.names or ()}
    arrays["latest_start"] = np.array([latest_start])
    arrays["landmarks.basis"] = arrays["landmarks.basis"][:, [0, 1, 2, 2]]
    return header, arrays
