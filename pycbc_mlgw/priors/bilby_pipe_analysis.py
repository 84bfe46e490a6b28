"""What bilby_pipe makes of its settings, and the waveform call that its likelihood will make."""

from argparse import Namespace
from copy import copy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from bilby.gw import conversion
from bilby_pipe.input import Input

from .draws import Draws

PLAIN = "GravitationalWaveTransient"
BINNED, BANDED = f"RelativeBinning{PLAIN}", f"MB{PLAIN}"
# Where each fast likelihood puts its frequencies among the waveform's arguments.
FREQUENCIES = {BINNED: "frequency_bin_edges", BANDED: "frequencies"}
# Those that bear on the waveform, in the order in which bilby_pipe's analysis sets them.
SETTINGS = (
    *("duration", "sampling_frequency", "minimum_frequency", "maximum_frequency"),
    *("reference_frequency", "waveform_approximant", "catch_waveform_errors"),
    *("pn_spin_order", "pn_tidal_order", "pn_phase_order", "pn_amplitude_order"),
    *("mode_array", "waveform_arguments_dict"),
    *("frequency_domain_source_model", "conversion_function", "likelihood_type"),
    *("extra_likelihood_kwargs", "prior_dict"),
)


class Analysis(Input):
    """bilby_pipe's own reading of its settings, without the parts that fetch data or write."""

    # These hide the properties that would load detectors and their data.
    detectors = ()
    interferometers: Any = None

    def __init__(self, args: Namespace) -> None:
        super().__init__(None, None, print_msg=False)
        self.args = args
        for name in SETTINGS:
            setattr(self, name, getattr(args, name))
        self.waveform_generator_class_ctor_args = args.waveform_generator_constructor_dict
        self.interferometers = SimpleNamespace(
            sampling_frequency=self.sampling_frequency, duration=self.duration, start_time=0.0
        )

    @property
    def parameter_conversion(self) -> Any:
        """The conversion that the waveform generator will use."""
        return (
            super().parameter_conversion or conversion.convert_to_lal_binary_black_hole_parameters
        )

    @property
    def likelihood_name(self) -> str:
        """The likelihood's class, without its module if it is one of bilby's own."""
        name = self.likelihood_type
        if name.startswith("bilby.gw."):
            return name.rpartition(".")[2]
        return PLAIN if name == "zero" else name

    def call_waveform(self, draws: Draws, model: Path | None) -> None:
        """Make one waveform, with the generator and the arguments that the likelihood will use."""
        trial = copy(self)
        if self.likelihood_name not in FREQUENCIES:
            trial.likelihood_type = PLAIN  # which needs no ROQ basis
        trial.waveform_generator_class = self.args.waveform_generator
        generator = trial.waveform_generator
        if name := FREQUENCIES.get(self.likelihood_name):
            band = np.linspace(self.minimum_frequency, self.maximum_frequency)
            generator.waveform_arguments[name] = band
        generator.waveform_arguments["catch_waveform_errors"] = False
        if model:
            generator.waveform_arguments["mlgw_model"] = model
        drawn = {name: float(values[0]) for name, values in draws.sampled.items()}
        binary = generator.parameter_conversion(drawn)[0]
        if missing := sorted(generator.source_parameter_keys - binary.keys()):
            raise ValueError(f"the prior does not give {', '.join(missing)}")
        binary |= {"mass_1": draws.trial_mass, "mass_2": draws.trial_mass, "a_1": 0.0, "a_2": 0.0}
        generator.parameter_conversion = conversion.identity_map_conversion
        generator.frequency_domain_strain(binary)
