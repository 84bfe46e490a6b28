"""Inside each of bilby's likelihoods, and PyCBC's relative binning."""

import pickle

import bilby
import numpy as np
import pytest
from bilby.gw import likelihood
from support import every_model, model

from bilby_mlgw import binary_black_hole

pytestmark = every_model
TIME, NEAR_PEAK, MEDIAN_ERROR = 1126259462.0, 10, 0.1
SOURCE = {
    "chirp_mass": 15.0,
    "mass_ratio": 0.25,
    "chi_1": 0.3,
    "chi_2": 0.0,
    "theta_jn": 0.9,
    "phase": 1.0,
}
SOURCE |= {"luminosity_distance": 1000.0, "ra": 2.2, "dec": -1.2, "psi": 0.4, "geocent_time": TIME}
# The settings that docs/bilby.md gives
BINNING = {"epsilon": 0.01}
BANDS = {"reference_chirp_mass": 14, "highest_mode": 5, "time_offset": 2.12, "delta_f_end": 53}


def generator(detectors, arguments=None):
    arguments = arguments or {"reference_frequency": 20, "minimum_frequency": 20}
    arguments["waveform_approximant"] = model.source
    return bilby.gw.WaveformGenerator(
        detectors.duration,
        2048,
        frequency_domain_source_model=binary_black_hole,
        waveform_arguments=arguments,
    )


def inject(source, duration, snr=20):
    """Detectors with the signal in zero noise, and the source at the distance that it took."""
    for _ in range(2):
        detectors = bilby.gw.detector.InterferometerList(["H1", "L1"])
        detectors.set_strain_data_from_zero_noise(2048, duration, TIME + 2 - duration)
        detectors.inject_signal(source, waveform_generator=generator(detectors))
        found = np.linalg.norm([each.meta_data["optimal_SNR"] for each in detectors])
        source = source | {"luminosity_distance": source["luminosity_distance"] * found / snr}
    return detectors, source


def points_near_the_peak(plain, source, count=200):
    """Steps of a random walk that adapts its stride and stays within NEAR_PEAK of the peak."""
    rng, names = np.random.default_rng(0), list(source)
    scales = np.array([0.01, 0.003, 0.003, 0.02, 0.05, 0.05, 50, 0.01, 0.01, 0.05, 1e-4])
    lowest, walk = plain.log_likelihood_ratio(source) - NEAR_PEAK, [np.array(list(source.values()))]
    while len(walk) < 10 * count:
        first, second = (walk[i] for i in rng.integers(len(walk), size=2))
        step = walk[-1] + 0.3 * (first - second) + 0.3 * scales * rng.normal(size=len(names))
        point = dict(zip(names, step, strict=True))
        allowed = (
            0.1 < point["mass_ratio"] <= 1 and max(abs(point["chi_1"]), abs(point["chi_2"])) < 0.9
        )
        if (
            allowed
            and point["luminosity_distance"] > 0
            and plain.log_likelihood_ratio(point) > lowest
        ):
            walk.append(step)
    return [dict(zip(names, step, strict=True)) for step in walk[::10]]


@pytest.fixture
def event(each_model):
    detectors, source = inject(SOURCE, 16)
    plain = likelihood.GravitationalWaveTransient(detectors, generator(detectors))
    return detectors, source, plain


def test_the_peak_is_half_the_squared_snr_also_once_pickled(event):
    _, source, plain = event
    assert plain.log_likelihood_ratio(source) == pytest.approx(200, rel=1e-6)
    moved = source | {"phase": 2.0}
    assert pickle.loads(pickle.dumps(plain)).log_likelihood_ratio(
        moved
    ) == plain.log_likelihood_ratio(moved)


def test_relative_binning_and_multibanding(event):
    detectors, source, plain = event
    points = points_near_the_peak(plain, source)
    exact = np.array([plain.log_likelihood_ratio(point) for point in points])
    for fast in (
        likelihood.RelativeBinningGravitationalWaveTransient(
            detectors, generator(detectors), fiducial_parameters=source, **BINNING
        ),
        likelihood.MBGravitationalWaveTransient(detectors, generator(detectors), **BANDS),
    ):
        error = np.median(np.abs([fast.log_likelihood_ratio(point) for point in points] - exact))
        print(type(fast).__name__, error)
        assert error < MEDIAN_ERROR


def test_likelihoods_may_share_their_waveform_arguments(event):
    detectors, source, _ = event

    def likelihoods(arguments):
        return [
            likelihood.GravitationalWaveTransient(detectors, generator(detectors, arguments)),
            likelihood.MBGravitationalWaveTransient(
                detectors, generator(detectors, arguments), **BANDS
            ),
            likelihood.RelativeBinningGravitationalWaveTransient(
                detectors, generator(detectors, arguments), fiducial_parameters=source, **BINNING
            ),
        ]

    shared = {"reference_frequency": 20, "minimum_frequency": 20}
    for together, alone in zip(likelihoods(shared), likelihoods(None), strict=True):
        moved = source | {"phase": 1.1}
        assert together.log_likelihood_ratio(moved) == alone.log_likelihood_ratio(moved)
        samples = [source | {"phase": 1.2} for _ in range(2)]
        for sample, each in zip(samples, (together, alone), strict=True):
            bilby.gw.conversion.compute_snrs(sample, each)
        assert samples[0]["H1_optimal_snr"] == samples[1]["H1_optimal_snr"]
    assert len(generator(detectors, shared).time_domain_strain(source)["plus"]) == 16 * 2048
    again = bilby.gw.detector.InterferometerList(["H1"])
    again.set_strain_data_from_zero_noise(2048, 16, TIME - 14)
    again.inject_signal(source, waveform_generator=generator(detectors, shared))
    assert again[0].meta_data["optimal_SNR"] == pytest.approx(detectors[0].meta_data["optimal_SNR"])


def test_relative_binning_far_above_a_heavy_ringdown():
    detectors, source = inject(SOURCE | {"chirp_mass": 84.9, "mass_ratio": 2 / 3}, 4)
    plain = likelihood.GravitationalWaveTransient(detectors, generator(detectors))
    binned = likelihood.RelativeBinningGravitationalWaveTransient(
        detectors, generator(detectors), fiducial_parameters=source, **BINNING
    )
    moved = source | {"chirp_mass": 86.0, "phase": 1.1}
    assert binned.log_likelihood_ratio(moved) == pytest.approx(
        plain.log_likelihood_ratio(moved), abs=MEDIAN_ERROR
    )


@pytest.mark.parametrize(
    ("mass1", "mass2", "cutoff", "moved"),
    [(120.0, 80.0, 20.0, 121.0), (36.0, 9.0, 30.0, 36.02)],
    ids=["far above a heavy ringdown", "a cutoff for each detector"],
)
def test_pycbcs_relative_binning(mass1, mass2, cutoff, moved):
    from pycbc import psd
    from pycbc.inference import models
    from pycbc.waveform import generator as generators

    static = {
        "approximant": model.name,
        "f_lower": 20.0,
        "f_ref": 20.0,
        "f_final": 1024.0,
        "mass2": mass2,
    }
    static |= {
        "inclination": 1.0,
        "distance": 50 * mass2,
        "tc": TIME,
        "ra": 2.2,
        "dec": -1.2,
        "polarization": 0.4,
    }
    data = generators.FDomainDetFrameGenerator(
        generators.FDomainCBCGenerator, TIME - 2, ["H1", "L1"], ["mass1"], delta_f=0.25, **static
    ).generate(mass1=mass1)
    shared = {
        "low_frequency_cutoff": {"H1": 20.0, "L1": cutoff},
        "psds": dict.fromkeys(data, psd.aLIGOZeroDetHighPower(4097, 0.25, 10)),
        "static_params": static,
    }
    binned = models.Relative(
        ["mass1"],
        data,
        fiducial_params={"mass1": mass1},
        epsilon=0.02,
        marginalize_phase=False,
        **shared,
    )
    plain = models.GaussianNoise(["mass1"], data, **shared)
    for each in binned, plain:
        each.update(mass1=moved)
    assert plain.loglr > 50
    assert binned.loglr == pytest.approx(plain.loglr, abs=MEDIAN_ERROR)
    del static["f_ref"]
    with pytest.raises(ValueError, match="set f_ref"):
        models.Relative(["mass1"], data, fiducial_params={"mass1": mass1}, **shared)


def test_reduced_order_quadrature():
    detectors, source = inject(SOURCE | {"chirp_mass": 30.0}, 4)
    masses, band = np.linspace(29.8, 30.2, 40), detectors.frequency_array >= 20
    training = np.array(
        [
            polarization[band]
            for mass in masses
            for polarization in generator(detectors)
            .frequency_domain_strain(source | {"chirp_mass": mass})
            .values()
        ]
    )
    plus, cross = training[0::2], training[1::2]
    products = np.vstack([np.abs(training) ** 2, (plus * cross.conj()).real])
    (linear, linear_nodes), (quadratic, quadratic_nodes) = (
        _interpolant(training),
        _interpolant(products),
    )
    made = generator(detectors)
    made.waveform_arguments["frequency_nodes_linear"] = detectors.frequency_array[band][
        linear_nodes
    ]
    made.waveform_arguments["frequency_nodes_quadratic"] = detectors.frequency_array[band][
        quadratic_nodes
    ]
    priors = bilby.gw.prior.BBHPriorDict(
        {"geocent_time": bilby.core.prior.Uniform(TIME - 0.01, TIME + 0.01)}
    )
    roq = likelihood.ROQGravitationalWaveTransient(
        detectors, made, priors, linear_matrix=linear, quadratic_matrix=quadratic
    )
    plain, moved = (
        likelihood.GravitationalWaveTransient(detectors, generator(detectors)),
        source | {"chirp_mass": 30.053},
    )
    assert roq.log_likelihood_ratio(moved) == pytest.approx(
        plain.log_likelihood_ratio(moved), abs=MEDIAN_ERROR
    )


def _interpolant(rows, size=24):
    """A (frequencies, nodes) matrix that rebuilds such rows from their values at its nodes."""
    from scipy.linalg import qr

    basis = np.linalg.svd(rows / np.abs(rows).max(), full_matrices=False)[2][:size]
    nodes = np.sort(qr(basis, pivoting=True, mode="r")[1][:size])
    return np.linalg.solve(basis[:, nodes], basis).T.astype(complex), nodes
