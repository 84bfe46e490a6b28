"""Tables of binaries and noise curves, as people save them."""

import numpy as np
import pandas as pd
import pytest

from pycbc_mlgw.surrogate.parameters import Domain
from pycbc_mlgw.validation.binaries import draw
from pycbc_mlgw.validation.noise import Noise
from pycbc_mlgw.validation.tables import read_table

TABLE = "mass1,mass2,spin1z,spin2z,f_lower\n40,20,0.1,-0.2,25\n30,10,0,0.5,20\n"
CURVE = "10,4e-46\n100,1e-46\n1000,9e-46\n"
SAVED = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned": lambda text: "  " + text.replace(",", "   "),
    "spaced": lambda text: text.replace(",", " , "),
    "quoted": lambda text: "".join(
        '"' + line.replace(",", '","') + '"\n' for line in text.splitlines()
    ),
    "comments": lambda text: "# mine\n\n" + text + ",,\n",
    "capitals": str.upper,
    "empty column": lambda text: text.replace("\n", ",\n"),
}


def saved(tmp_path, text):
    (path := tmp_path / "saved.txt").write_bytes(text.encode() if isinstance(text, str) else text)
    return path


@pytest.mark.parametrize("way", SAVED)
def test_any_way_of_saving_reads_the_same(tmp_path, way):
    pd.testing.assert_frame_equal(
        read_table(saved(tmp_path, TABLE)), read_table(saved(tmp_path, SAVED[way](TABLE)))
    )
    whitening = Noise.find(str(saved(tmp_path, SAVED[way](CURVE)))).whitening(
        np.array([5, 10, 100, 1000, 2000])
    )
    assert whitening == pytest.approx([0, 1 / 2, 1, 1 / 3, 0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TABLE.replace("f_lower", "fmin"), "no column f_lower"),
        (TABLE.replace(",", ";").replace(".", ","), "binary 1: spin1z = '0,1'"),
        (TABLE.replace("0.5", ""), "binary 2: spin2z"),
        (TABLE.replace("spin2z", "spin1z"), "more than one column spin1z"),
        (TABLE + "1,2,3,4,5,6\n", "not a table"),
        (TABLE.encode("utf-16"), "UTF-8"),
        (TABLE.replace("30", "#REF!"), "binary 2: mass1"),
        (TABLE.replace("30", "#30"), "binary 2: mass1"),
        ("", "header"),
    ],
)
def test_a_bad_table_is_named(tmp_path, text, words):
    with pytest.raises(ValueError, match=f"saved.txt.*{words}"):
        read_table(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CURVE.replace("46", "23"), "--asd"),
        ("10;1,5e-46\n20;2,5e-46", "decimal points"),
        ("1 nan\n2 1e-46", "NaN"),
        ("", "positive"),
        (CURVE.replace("100,", "#DIV/0!,"), "line 2"),
        ("4e-46 10\n1e-46 100", "first column"),
    ],
)
def test_a_bad_curve_is_named(tmp_path, text, words):
    with pytest.raises(ValueError, match=f"saved.txt.*{words}"):
        Noise.find(str(saved(tmp_path, text)))


def test_an_amplitude_is_squared(tmp_path):
    noise = Noise.find(str(saved(tmp_path, "f asd\n10 2e-23\n100 1e-23")), is_amplitude=True)
    assert noise.table[1] / 1e-46 == pytest.approx([4, 1])


def test_the_wide_set_has_the_corners_and_faces():
    table = draw("wide", Domain(20, 0.99))
    points = np.column_stack(
        [table["mass1"] / table["mass2"], table["spin1z"], table["spin2z"]]
    ).round(9)
    assert set(map(tuple, points[:8])) == {
        (q, a, b) for q in (1, 20) for a in (-0.99, 0.99) for b in (-0.99, 0.99)
    }
    assert 40 < np.count_nonzero(np.abs(points[8:, 1]) == 0.99) < 120
