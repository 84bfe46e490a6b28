"""Tables of binaries and noise curves, as people save them."""

import numpy as np
import pandas as pd
import pytest
from support import STORED, InProcess

from pycbc_mlgw.surrogate.binary.domain import Domain
from pycbc_mlgw.validation.binaries import draw
from pycbc_mlgw.validation.noise import Noise
from pycbc_mlgw.validation.report import write_report
from pycbc_mlgw.validation.suite import validate
from pycbc_mlgw.validation.tables import read_table

TABLE = "mass1,mass2,spin1z,spin2z,f_lower\n40,20,0.1,-0.2,25\n30,10,0,0.5,20\n"
NAMED = "name,mass1,mass2,spin1z,spin2z,f_lower\na,40,20,0.1,-0.2,25\nb,30,10,0,0.5,20\n"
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
        (NAMED + "Total,70,30,0.1,0.3,45\n", "binary 3: the row 'Total'"),
        (NAMED + "mean:,35,15,0.05,0.15,22.5\n", "binary 3: the row 'mean:'"),
        (NAMED + "GRAND TOTAL (2),70,30,,,\n", "binary 3: the row 'GRAND TOTAL"),
        (NAMED.replace("b,", "Subtotal,40,20,0.1,-0.2,25\nb,"), "binary 2: the row 'Subtotal'"),
        (NAMED.removeprefix("name") + "Max,40,20,0.1,0.5,25\n", "binary 3: the row 'Max'"),
        (TABLE + "Sum,30,0.1,0.3,45\n", "binary 3: the row 'Sum'"),
        (NAMED + "Gesamt,70,30,0.1,0.3,45\n", "binary 3: this row is the total"),
        (TABLE + "70,30,0.1,0.3,45\n", "binary 3: this row is the total"),
        (NAMED.replace("name", "Inclination (deg)"), "name it inclination"),
        (NAMED.replace("name", "coa-phase"), "name it coa_phase"),
    ],
)
def test_a_bad_table_is_named(tmp_path, text, words):
    with pytest.raises(ValueError, match=f"saved.txt.*{words}"):
        read_table(saved(tmp_path, text))


@pytest.mark.parametrize(
    "names", [("median", "max"), ("light", "max spin"), ("a", "total mass 40")]
)
def test_a_binary_may_be_named_after_a_statistic(tmp_path, names):
    text = NAMED.replace("a,", f"{names[0]},").replace("b,", f"{names[1]},")
    assert tuple(read_table(saved(tmp_path, text))["name"]) == names


def test_extra_columns_come_back_as_written_and_never_as_formulas(tmp_path):
    kept = ["-0.17", "+3", "-1.5E-3", "-inf", "007", "1126259462.423456789", "-", "NA", "a-b"]
    formulas = ["=1+1", "-1+1", "+A1", "@SUM(A1)", "-1e3*A1", "-info"]
    header = ",".join(f"extra{index}" for index in range(len(kept + formulas)))
    text = f"mass1,mass2,spin1z,spin2z,f_lower,{header}\n40,20,0,0,25,{','.join(kept + formulas)}"
    found = validate(saved(tmp_path, text), STORED / "coorbital-1.h5", runner=InProcess())
    write_report(found, tmp_path / "out.csv", tmp_path / "out.html")
    written = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert list(written.filter(like="extra").iloc[0]) == kept + [f"'{each}" for each in formulas]


def test_physics_that_the_model_lacks_is_refused_in_capitals_too(tmp_path):
    text = "MASS1,MASS2,SPIN1Z,SPIN2Z,F_LOWER,SPIN1X\n40,20,0,0,25,0.3"
    with pytest.raises(ValueError, match=r"binary 1: spin1x = 0\.3"):
        validate(saved(tmp_path, text), runner=InProcess())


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


def test_a_set_is_drawn_within_a_domain():
    table = draw("outer", Domain(50, 0.998))
    q, spin = table.mass1 / table.mass2, table[["spin1z", "spin2z"]].abs().max(axis=1)
    assert ((q > 20) | (spin >= 0.99)).all()
    assert (q.max(), spin.max()) == pytest.approx((50, 0.998))
    assert 0.3 < (q < 20).mean() < 0.5
    with pytest.raises(ValueError, match="spins above"):
        draw("outer", Domain(20, 0.99))
