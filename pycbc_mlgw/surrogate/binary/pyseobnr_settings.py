"""The settings that pyseobnr's users bring along, besides `lmax`, which the hosts honour."""

from typing import Any

from .parameters import refuse_physics

#: These tune its numerics, or act on precession alone. They leave our signal as it is.
WITHOUT_EFFECT = (
    *(
        "lmax_nyquist",
        "conditioning",
        "postadiabatic",
        "postadiabatic_type",
        "rtol_ode",
        "atol_ode",
    ),
    *("initial_conditions", "initial_conditions_postadiabatic_type", "tol_PA"),
    *("enable_antisymmetric_modes", "antisymmetric_modes", "antisymmetric_modes_hm"),
)
#: These would change the signal: its two other conventions, and deviations from general relativity.
REFUSED = (
    "convention_coprecessing_phase22_set_to_0_at_reference_frequency",
    "convention_t0_set_to_0_at_coprecessing_amplitude22_peak",
    *("dA_dict", "dw_dict", "domega_dict", "dtau_dict", "dTpeak", "da6", "ddSO"),
)


def refuse_setting(name: str, value: Any) -> None:
    """Raise unless one of the REFUSED settings is unset, or at pyseobnr's default."""
    if not name.startswith("convention"):
        refuse_physics(name, list(value.values()) if isinstance(value, dict) else value)
    elif value:
        raise ValueError(
            f"{name} = {value}, but it must be False: the model has its source's default alone"
        )
