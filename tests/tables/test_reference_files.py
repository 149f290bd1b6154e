"""Public tables, as people saved them, read with no options."""

from pathlib import Path

import numpy as np
import pytest

from linreg import read_table


@pytest.mark.parametrize(
    ("name", "shape", "place", "mean"),
    [
        ("AirQualityUCI.csv", (9357, 15), "T", 9.778305),
        ("SeoulBikeData.csv", (8760, 14), "Temperature(°C)", 12.882922),
        ("auto-mpg.data", (398, 9), 3, 104.469388),
        ("china_income_gbk.csv", (31, 3), 1, 28166.080645),
        ("mba_blank_rows.xlsx", (30, 5), "GMAT", 624.266667),
        ("real_estate_valuation.xlsx", (414, 8), 7, 37.980193),
    ],
)
def test_messy_files(reference, name, shape, place, mean):
    table = read_table(reference / "messy" / name)
    column = table.frame[place] if isinstance(place, str) else table.frame.iloc[:, place]
    assert table.frame.shape == shape
    assert column.mean() == pytest.approx(mean, abs=1e-6)
    assert table.stray_cells.empty


def test_declared_missing_code(reference):
    frame = read_table(reference / "messy" / "AirQualityUCI.csv", missing=["−200"]).frame
    assert frame["T"].mean() == pytest.approx(18.317829, abs=1e-6)


@pytest.mark.parametrize("name", ["ex0.txt", "abalone.txt"])
def test_headerless_numbers_match_numpy(reference, name):
    np.testing.assert_array_equal(read_table(reference / name).frame, np.loadtxt(reference / name))


def test_clean_files_raise_no_question(reference):
    shipped = Path(__file__).parents[2].glob("data/*.csv")
    paths = [*reference.glob("**/*.csv"), *reference.glob("*.txt"), *shipped]
    clean = [path for path in paths if path.name != "AirQualityUCI.csv"]
    assert len(clean) > 20
    assert [(path.name, doubt) for path in clean for doubt in read_table(path).questions] == []


def test_an_undeclared_missing_code_is_asked_about(reference):
    [question] = read_table(reference / "messy" / "AirQualityUCI.csv").questions
    assert question.answers[1].options == {"missing": ["-200"]}
