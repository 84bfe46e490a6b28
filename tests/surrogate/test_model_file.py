import shutil

import h5py
import lal
import numpy as np
import pytest
from support import RAW, STORED, assert_close, call, plain_mismatch

from pycbc_mlgw import APPROXIMANT, Surrogate
from pycbc_mlgw.approximants import model_file
from pycbc_mlgw.surrogate.model.file import read_model, write_model

SHIPPED = model_file(None)


def edited(change):
    def damage(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return damage


def replaced(name, change):
    def replace(file):
        file["arrays"][name] = change(file["arrays"].pop(name)[()])

    return edited(replace)


def flip_a_byte(path):
    with h5py.File(path) as file:
        offset = file["arrays/merger.basis"].id.get_chunk_info(0).byte_offset
    content = bytearray(path.read_bytes())
    content[offset + 40] ^= 1
    path.write_bytes(content)


DAMAGES = {
    "no such file": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:200_000]),
    "not HDF5": lambda path: path.write_text("cos\nsystem\n(S'true'\ntR."),
    "damaged": flip_a_byte,
    "another kind": edited(lambda file: file.attrs.clear()),
    "newer": edited(lambda file: file.attrs.update(version=3)),
    "lacks": edited(lambda file: file.pop("arrays/merger.readout")),
    "shapes of a network": replaced("merger.layer1", lambda layer: layer[1:]),
    "shapes of its arrays": replaced("mode2.basis", lambda basis: basis[:, 1:]),
    "not finite": replaced("latest_start", lambda omega: omega * np.nan),
    "modes": replaced("modes.m", lambda m: m + 1),
    "blend_knot = 99": edited(lambda file: file["geometry"].attrs.update(blend_knot=99)),
    "shapes of its": edited(lambda file: file["geometry"].attrs.update(inspiral_knots=300)),
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_a_bad_file_is_named_with_the_cause(tmp_path, cause):
    DAMAGES[cause](path := shutil.copy(SHIPPED, tmp_path / "bad.h5"))
    for interface in RAW:
        with pytest.raises(ValueError, match=f"bad.h5.*{cause}"):
            call(interface, mlgw_model=path)


@pytest.mark.parametrize("interface", RAW)
def test_mlgw_model_picks_the_model(interface):
    assert np.array_equal(call(interface, mlgw_model=str(SHIPPED)), call(interface))
    assert not np.array_equal(
        call(interface, mlgw_model=STORED / "coorbital-1.h5"), call(interface)
    )


def test_a_file_that_is_replaced_is_read_again(tmp_path):
    assert (
        Surrogate.load(shutil.copy(SHIPPED, tmp_path / "model.h5")).model.approximant
        == "SEOBNRv4HM"
    )
    assert (
        Surrogate.load(
            shutil.copy(STORED / "coorbital-1.h5", tmp_path / "model.h5")
        ).model.approximant
        == "IMRPhenomTHM"
    )


def test_the_papers_encoding_takes_its_phase_no_later_than_the_source_starts(tmp_path):
    path = shutil.copy(STORED / "paper-1.h5", tmp_path / "limited.h5")
    edited(lambda file: file["arrays"].update(highest_start=[0.03]))(path)
    binary = {"mass1": 40, "mass2": 20, "f_lower": 40}
    at_limit = 0.03 / (np.pi * 60 * lal.MTSUN_SI)
    assert_close(
        call("td", **binary, mlgw_model=STORED / "paper-1.h5", f_ref=at_limit),
        call("td", **binary, mlgw_model=path),
    )


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.h5")), ids=lambda path: path.stem)
def test_stored_models_give_what_they_gave_and_can_be_stored_again(tmp_path, stored):
    times, plus = np.loadtxt(stored.with_suffix(".txt"), unpack=True)
    write_model(read_model(stored), again := tmp_path / "again.h5")
    for path in stored, again:
        found = Surrogate.load(path).td_polarizations(
            times, mass1=40, mass2=20, spin1z=0.3, inclination=1, f_ref=30
        )
        assert_close(plus, found[0], 1e-9)


def test_the_files_geometry_is_the_one_that_is_used(tmp_path):
    path = shutil.copy(SHIPPED, tmp_path / "other.h5")
    edited(lambda file: file["geometry"].attrs.update(fft_samples=2048))(path)
    assert np.array_equal(call("td"), call("td", mlgw_model=path))
    assert 0 < plain_mismatch(call("fd"), call("fd", mlgw_model=path)) < 1e-6


def test_a_shipped_model_is_loaded_by_name():
    assert Surrogate.load(APPROXIMANT) is Surrogate.load()
    with pytest.raises(ValueError, match=f"SEOBNRv9.*no such file.*{APPROXIMANT}"):
        Surrogate.load("mlgw-SEOBNRv9")
