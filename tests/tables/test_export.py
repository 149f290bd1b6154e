import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg import read_table
from linreg.tables import to_csv

AWKWARD = ["=1+1", "+a", "-a", "@SUM(A1)", "'=quoted", "a;=1", 'a,"b"', "<b>b</b>", "＝1", "收入"]


def parsed(frame, delimiter=","):
    text = to_csv(frame).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_text_starts_like_a_formula(dtype, delimiter):
    texts = [*AWKWARD, " =1", "\t=1", "\r=1", "-1+2"]
    frame = pd.DataFrame(dict.fromkeys(texts, texts)).astype(dtype)
    cells = [cell for row in parsed(frame, delimiter) for cell in row]
    assert len(cells) > len(texts)
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]


def test_numbers_stay_numbers_and_the_index_is_left_out():
    frame = pd.DataFrame(
        {
            "x": [-1.5, np.nan],
            "mixed": [-2, "-a"],
            "limit": [-np.inf, -3.0],
            "day": pd.to_datetime(["2024-03-01", None]),
        },
        index=["p", "q"],
    )
    assert to_csv(frame).startswith(b"\xef\xbb\xbf")
    assert parsed(frame)[1:] == [["-1.5", "-2", "'-inf", "2024-03-01"], ["", "'-a", "-3.0", ""]]


def test_names_and_labels_come_back():
    frame = pd.DataFrame({"g": AWKWARD} | dict.fromkeys(AWKWARD, np.arange(len(AWKWARD)) - 4.5))
    assert read_table(to_csv(frame)).frame.to_dict("list") == frame.to_dict("list")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_come_back_exactly(values):
    assert list(read_table(to_csv(pd.DataFrame({"x": values}))).frame["x"]) == values
