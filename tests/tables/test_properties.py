"""Generated files: any bytes are read or refused, and any table survives any dialect."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg import LinregError, read_table

PIECES = [*",;\t| \n\n\r\"-#%$(.'=é²１\x00", "1", "2.5", "1,200", "NA", "Total", "x", "1/2/2020"]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=40).map(lambda parts: "".join(parts).encode())
NAMES = ["x", "net sales", "größe", "a,b", "p;q", 'say "hi"', "收入", "T (°C)", "y|z"]
LABELS = ["north", "New York", "Smith, J", "a;b", 'the "one"', "Zürich", "two\nlines"]
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**7), 10**7).map(
    lambda cents: cents / 100
)


@settings(max_examples=300)
@given(st.binary(max_size=200) | SCRAPS)
def test_any_bytes_give_a_table_or_a_refusal(data):
    with suppress(LinregError):
        frame = read_table(data).frame
        assert frame.index.equals(pd.RangeIndex(max(len(frame), 1)))
        assert frame.columns.is_unique
        assert all(name.strip() for name in frame)
        assert {str(dtype) for dtype in frame.dtypes} <= {"float64", "category", "datetime64[us]"}


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    rows = draw(st.integers(2, 8))
    kinds = [draw(st.sampled_from([NUMBERS, st.sampled_from(LABELS)])) for _ in names[1:]]
    return {
        name: draw(st.lists(kind, min_size=rows, max_size=rows))
        for name, kind in zip(names, [*kinds, NUMBERS], strict=True)
    }


@settings(max_examples=200)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    grouped=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from([[], [["SweepSummary results"], []], [["# exported today"]]]),
)
def test_tables_survive_every_dialect(
    table, separator, decimal, grouped, quoting, newline, encoding, title
):
    def written(cell):
        if isinstance(cell, str):
            return cell
        cents = grouped and abs(cell) < 1e9 and round(cell, 2) == cell
        text = f"{cell:,.2f}" if cents else f"{cell:.17e}"
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text

    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=newline)
    rows = [map(written, row) for row in zip(*table.values(), strict=True)]
    writer.writerows([*title, list(table), *rows])
    assert read_table(file.getvalue().encode(encoding)).frame.to_dict("list") == table


@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=4), max_size=30))
def test_short_rows_keep_their_places(rows):
    rows = [[1, 2, 3, 4], *rows]
    text = "a,b,c,d\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    expected = [row + [np.nan] * (4 - len(row)) for row in rows]
    np.testing.assert_array_equal(read_table(text.encode()).frame, expected)
