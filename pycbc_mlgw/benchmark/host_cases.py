"""Cases for bilby's source model, generator and likelihoods, and for PyCBC's likelihood."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lalsimulation
import numpy as np

from ..approximants import Approximant
from ..validation.binaries import in_bilby_terms
from .timing import OURS, Binary, Call, Case
from .waveform_cases import F_FINAL, F_LOWER, RATE, frequency_peers, in_segment, installed

HOST = "the host alone"
SECONDS, MERGER = 4, 1126259462.0
DETECTORS = ["H1", "L1"]
EVENT = {
    "mass1": 36.5,
    "mass2": 9.2,
    "spin1z": 0.33,
    "spin2z": 0.05,
    "inclination": 0.7,
    "coa_phase": 1.0,
}
SKY = {"ra": 2.2, "dec": -1.2}


def _generator(source: Callable[..., Any], seconds: float, **arguments: Any) -> Any:
    import bilby

    bilby.core.utils.logger.setLevel("ERROR")
    arguments |= {"minimum_frequency": F_LOWER, "reference_frequency": F_LOWER}
    return bilby.gw.WaveformGenerator(
        seconds, RATE, MERGER + 2 - seconds, source, waveform_arguments=arguments
    )


def bilby_source(model: Approximant) -> Iterator[Case]:
    """The source model, called directly and through a generator."""
    from bilby.gw.source import lal_binary_black_hole

    from bilby_mlgw import binary_black_hole

    sources = {OURS: binary_black_hole} | dict.fromkeys(frequency_peers(), lal_binary_black_hole)
    names = {name: name for name in sources} | {OURS: model.name}

    def direct(name: str, grid: np.ndarray, binary: Binary) -> Any:
        return sources[name](grid, **in_bilby_terms(binary), waveform_approximant=names[name])

    def generated(generator: Any, binary: Binary) -> Any:
        return generator.frequency_domain_strain(in_bilby_terms(binary))

    for seconds in 4, 16, 64, 128:
        grid = np.arange(seconds * F_FINAL + 1) / seconds
        calls: dict[str, Call] = {name: partial(direct, name, grid) for name in sources}
        yield Case(f"bilby's source model, {seconds} s", in_segment(seconds), calls)
    settings = {"maximum_frequency": F_FINAL}
    calls = {
        name: partial(
            generated, _generator(source, SECONDS, waveform_approximant=names[name], **settings)
        )
        for name, source in sources.items()
    }
    yield Case(f"bilby's WaveformGenerator, {SECONDS} s", in_segment(SECONDS), calls)


def likelihoods(model: Approximant) -> Iterator[Case]:
    """Both hosts' likelihoods, beside what each costs with no waveform to make."""
    yield from _bilby_likelihoods(model)
    peers = [HOST, *installed(model.source), "IMRPhenomXHM"]
    calls = {name: _pycbc_likelihood(model, name) for name in (OURS, *peers)}
    yield Case("PyCBC's GaussianNoise", lambda rng: EVENT, calls)


def _bilby_likelihoods(model: Approximant) -> Iterator[Case]:
    import bilby
    from bilby.gw import likelihood, source

    from bilby_mlgw import binary_black_hole

    def complete(binary: Binary) -> dict[str, Any]:
        return in_bilby_terms(binary) | SKY | {"psi": 0.4, "geocent_time": MERGER}

    generator = _generator(binary_black_hole, SECONDS, waveform_approximant=model.name)
    detectors = bilby.gw.detector.InterferometerList(DETECTORS)
    detectors.set_strain_data_from_zero_noise(RATE, SECONDS, MERGER + 2 - SECONDS)
    for detector in detectors:
        detector.maximum_frequency = F_FINAL
    detectors.inject_signal(complete(EVENT), waveform_generator=generator, raise_error=False)
    kinds: dict[Any, tuple[Any, dict[str, Any]]] = {
        likelihood.GravitationalWaveTransient: (source.lal_binary_black_hole, {}),
        likelihood.RelativeBinningGravitationalWaveTransient: (
            source.lal_binary_black_hole_relative_binning,
            {"fiducial_parameters": complete(EVENT), "epsilon": 0.01},
        ),
        likelihood.MBGravitationalWaveTransient: (
            source.binary_black_hole_frequency_sequence,
            {"reference_chirp_mass": 14, "highest_mode": 5, "time_offset": 2.12, "delta_f_end": 53},
        ),
    }

    def evaluate(made: Any, binary: Binary) -> float:
        return made.log_likelihood_ratio(complete(binary))

    for kind, (lal_source, settings) in kinds.items():
        sources = {
            OURS: binary_black_hole,
            HOST: _remembering(binary_black_hole),
            "IMRPhenomXHM": lal_source,
        }
        if not settings and hasattr(lalsimulation, model.source):  # it has no frequency sequences
            sources[model.source] = lal_source
        names = {name: name for name in sources} | dict.fromkeys((OURS, HOST), model.name)
        made = {
            name: kind(
                detectors, _generator(each, SECONDS, waveform_approximant=names[name]), **settings
            )
            for name, each in sources.items()
        }
        calls: dict[str, Call] = {name: partial(evaluate, each) for name, each in made.items()}
        yield Case(f"bilby's {kind.__name__}", lambda rng: EVENT, calls)


def _remembering(source: Callable[..., Any]) -> Callable[..., Any]:
    """A source model that costs nothing after its first call on each grid."""
    results: dict[object, Any] = {}

    def remembered(frequency_array: np.ndarray, mass_1: float, **kwargs: Any) -> Any:
        if (grid := kwargs.get("fiducial")) not in results:
            results[grid] = source(frequency_array, **in_bilby_terms(EVENT), **kwargs)
        return results[grid]

    return remembered


def _pycbc_likelihood(ours: Approximant, approximant: str) -> Call:
    from pycbc import psd, waveform
    from pycbc.inference.models import GaussianNoise

    grid = {"delta_f": 1 / SECONDS, "f_lower": F_LOWER, "f_final": F_FINAL, "distance": 740}
    plus, cross = waveform.get_fd_waveform(approximant=ours.name, **EVENT, **grid)
    if approximant == HOST:
        waveform.add_custom_waveform(
            HOST, lambda **_: (plus.copy(), cross.copy()), "frequency", force=True
        )
    data = {name: plus.copy() for name in DETECTORS}
    for series in data.values():
        series.resize(RATE * SECONDS // 2 + 1)
        series.start_time = MERGER + 2 - SECONDS
    model = GaussianNoise(
        list(EVENT),
        data,
        dict.fromkeys(data, F_LOWER),
        {name: psd.aLIGOZeroDetHighPower(len(data[name]), 1 / SECONDS, 10) for name in data},
        dict.fromkeys(data, F_FINAL),
        static_params=SKY
        | {
            "approximant": ours.name if approximant == OURS else approximant,
            "taper": "start",
            "f_lower": F_LOWER,
            "f_final": F_FINAL,
            "tc": MERGER,
            "polarization": 0.4,
        },
    )

    def call(binary: Binary) -> float:
        model.update(**binary)
        return model.loglr

    return call
