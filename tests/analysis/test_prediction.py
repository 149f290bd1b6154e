import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg.workflow.new_rows import match_rows
from linreg.workflow.prediction import INTERVALS
from linreg.workflow.second_file import read_new_rows

random = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "Floor area": random.uniform(1, 9, 60).round(2),
        "zone": random.choice(["North", "South end", "007"], 60),
    }
).assign(price=lambda t: 2 * t["Floor area"] + (t.zone == "North") + random.normal(size=60))
DATA = linreg.prepare(FRAME, "price", ["Floor area", "zone"])
OLS = linreg.ols(DATA.X_train, DATA.y_train)
LWLR = linreg.lwlr(DATA.X_train, DATA.y_train, 0.8)


def from_file(text, like=None, **options):
    table, keywords = read_new_rows(text.encode(), DATA, like, **options)
    assert linreg.read_table(text.encode(), **keywords).frame.equals(table.frame)
    return linreg.predict_rows(DATA, OLS, table)


def at(area, zone):
    return OLS.predict({"Floor area": area, "zone": zone})


def test_least_squares_intervals_are_statsmodels():
    new = pd.DataFrame({"zone": ["007", "North"], "Floor area": [2.5, 30]})
    peer = smf.ols("price ~ Q('Floor area') + zone", FRAME).fit().get_prediction(new)
    expected = peer.summary_frame(alpha=0.1).drop(columns="mean_se").to_numpy()
    table = linreg.predict_rows(DATA, OLS, new, level=0.9)
    assert table[["prediction", *INTERVALS]].to_numpy() == pytest.approx(expected)
    assert table.outside_range.tolist() == [False, True]
    assert f"Floor area is above {FRAME['Floor area'].max()}" in table.note[2]


def test_lwlr_prediction_intervals_cover_new_values():
    x = random.uniform(0, 1, 4000)
    frame = pd.DataFrame({"x": x, "y": np.sin(6 * x) + random.normal(0, 0.3, len(x))})
    data = linreg.prepare(frame, "y", ["x"], test=0.5)
    fit = linreg.lwlr(data.X_train, data.y_train, 0.03)
    table = linreg.predict_rows(data, fit, frame.iloc[data.y_test.index - 1])
    covered = table.y.between(table.prediction_low, table.prediction_high)
    assert covered.mean() == pytest.approx(0.95, abs=0.02)


def test_a_gap_inside_the_range_is_marked_for_lwlr():
    data = linreg.prepare(pd.DataFrame({"x": [0, 0.1, 0.2, 0.3, 10], "y": range(5)}), "y", ["x"])
    fit = linreg.lwlr(data.X_train, data.y_train, 0.2)
    table = linreg.predict_rows(data, fit, {"x": [0.15, 8]})
    assert table.unsupported.tolist() == [False, True]
    assert not table.outside_range.any()
    assert table.note.tolist() == ["", "Too few training rows are near."]


def test_a_standardised_target_and_powers_give_original_units():
    new, tables = {"Floor area": [3, 1e200, 5], "zone": ["North"] * 3}, []
    for scaled in (False, True):
        recipe = {"powers": ("Floor area", 3), "standardize_target": scaled}
        data = linreg.prepare(FRAME, "price", DATA.features, **recipe)
        fit = linreg.ols(data.X_train, data.y_train)
        tables.append(linreg.predict_rows(data, fit, new))
    pd.testing.assert_frame_equal(*tables)
    assert tables[0].prediction.isna().tolist() == [False, True, False]


def test_rows_that_cannot_be_predicted_keep_their_place_and_every_cell():
    table = from_file(
        "id,ZONE,floor_area,note\n11,north,2,a\n12,East,3,b\n13,North,,c\nX14,southend,<0.5,d\n15,7,4,e\n"
    )
    assert table.prediction.dropna().to_numpy() == pytest.approx(at([2, 4], ["North", "007"]))
    assert table.note.tolist() == [
        "",
        "Not predicted: no training row has zone “East”.",
        "Not predicted: Floor area is missing.",
        "Not predicted: Floor area “<0.5” is not a plain number.",
        "",
    ]
    assert table.id.tolist() == ["11", "12", "13", "X14", "15"]
    assert table["note (given)"].tolist() == list("abcde")


def test_a_category_that_the_second_file_holds_only_as_numbers():
    assert from_file("zone,Floor area\n7,2\n7,3\n").prediction.to_numpy() == pytest.approx(
        at([2, 3], ["007"] * 2)
    )


def test_a_second_file_of_labels_alone():
    data = linreg.prepare(FRAME, "price", ["zone"])
    table, _ = read_new_rows(b"zone\nNorth\nSouth end\n", data)
    predicted = linreg.predict_rows(data, linreg.ols(data.X_train, data.y_train), table).prediction
    assert predicted.tolist() == pytest.approx(FRAME.groupby("zone").price.mean().iloc[1:].tolist())


@pytest.mark.parametrize(
    ("text", "trained_on", "area"),
    [
        ("zone\tFloor area\nNorth\t1,250\n", (";", ","), 1.25),
        ("zone\tFloor area\nNorth\t1,250\n", ("\t", "."), 1250),
        ("zone,Floor area\nNorth,1.250\n", (";", ","), 1.25),
        ("zone;Floor area;other\nNorth;1.250;0.5\n", (";", ","), 1.25),
        ("zone;Floor area\nNorth;1,250\n", (",", "."), 1.25),
    ],
)
def test_the_training_file_settles_only_a_doubtful_decimal_mark(text, trained_on, area):
    separator, decimal = trained_on
    like = linreg.read_table(FRAME.to_csv(sep=separator, decimal=decimal, index=False).encode())
    assert from_file(text, like)["Floor area"][1] == area


def trained_and_read(first, second):
    like = linreg.read_table(first.encode())
    data = linreg.prepare(like.frame, like.frame.columns[-1], like.frame.columns[:-1])
    return match_rows(data, read_new_rows(second.encode(), data, like)[0])


def test_a_second_file_of_one_column_takes_the_first_ones_decimal_mark():
    first = "area;price\n1.200;3,5\n2.500;4,1\n900;2,2"
    assert trained_and_read(first, "area\n1.250\n2.500").X.area.tolist() == [1250, 2500]


@pytest.mark.parametrize(
    ("trained", "new", "cause"),
    [
        (("12 kg", "30 kg"), "20 lb", "in “lb” in the new rows"),
        (("$12", "$30"), "20 €", "in “€” in the new rows"),
        (("12%", "30%"), "0.27", "in percent in the training rows"),
        (("0.12", "0.3"), "27%", "in percent in the new rows"),
    ],
)
def test_a_second_file_on_another_scale_is_refused(trained, new, cause):
    with pytest.raises(linreg.LinregError, match=cause):
        trained_and_read("x,y\n{},1\n{},3".format(*trained), f"x\n{new}")


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (("12 kg", "30 kg"), "27"),
        (("$12", "$30"), "27 USD"),
        (("12%", "30%"), "27"),
        ((12, 30), "27%"),
    ],
)
def test_a_second_file_on_the_same_scale_may_write_it_otherwise(trained, new):
    assert trained_and_read("x,y\n{},1\n{},3".format(*trained), f"x\n{new}").X.x.tolist() == [27]


@pytest.mark.parametrize(
    ("second", "usable"),
    [
        ("case,x,z\nLow,1,1\nHigh,3,3\nAverage,2,2", [True, True, True]),
        ("order,x,z\n#1001,1,2\n#1002,2,1\n1003,3,3", [True, True, True]),
        ("id,x,z\nA,tbd,tbd\nB,3,1\nC,2,2", [False, True, True]),
        ("id,x,z\nA,soon,later\nB,3,1\nC,2,2", [False, True, True]),
    ],
)
def test_every_row_of_a_second_file_keeps_its_place(second, usable):
    assert trained_and_read("x,z,y\n1,2,3\n2,1,5\n3,3,4", second).usable.tolist() == usable


def test_one_row_may_be_a_series_or_a_dict_of_values():
    for row in (FRAME.iloc[0], dict(FRAME.iloc[0])):
        assert linreg.predict_rows(DATA, OLS, row).prediction[1] == pytest.approx(OLS.fitted[0])


def test_a_second_file_whose_only_number_is_missing():
    assert from_file("zone,Floor area\nNorth,NA\n").note[1].endswith("Floor area is missing.")


def test_missing_codes_apply():
    table = from_file("zone,Floor area\nNorth,-200\nNorth,2\n", missing=["-200"])
    assert table.note.tolist() == ["Not predicted: Floor area is missing.", ""]


def test_exact_names_and_labels_win_and_doubt_is_never_guessed():
    frame = pd.DataFrame({"a b": [1, 2, 4, 3], "g": ["Ab", "aB", "Ab", "aB"], "y": [1, 3, 2, 5]})
    data = linreg.prepare(frame, "y", ["a b", "g"])
    rows = match_rows(data, {"AB": [9, 9], "a b": [2, 2], "g": ["aB", "ab"]})
    assert rows.X["a b"].tolist() == [2, 2]
    assert rows.usable.tolist() == [True, False]
    with pytest.raises(linreg.LinregError, match="not clear how 'AB', 'a_b'"):
        match_rows(data, {"AB": [9], "a_b": [2], "g": ["aB"]})
    with pytest.raises(linreg.LinregError, match="no values for 'g'"):
        match_rows(data, {"a b": [2]})


def test_unnamed_columns_are_not_shifted_by_a_target_left_out():
    frame = linreg.read_table(b"5,1,2,0\n7,2,1,1\n6,4,4,0\n9,3,7,1\n").frame
    data = linreg.prepare(frame, "column 1", ["column 2", "column 3"])
    assert match_rows(data, read_new_rows(b"0,1,2,0\n0,3,3,1\n", data)[0]).X.iloc[0].tolist() == [
        1,
        2,
    ]
    with pytest.raises(linreg.LinregError, match="no names"):
        read_new_rows(b"1,2,0\n3,3,1\n", data)


cells = st.one_of(st.none(), st.floats(), st.floats(0, 10), st.sampled_from(["North", "x", "7"]))


@given(st.lists(st.tuples(cells, cells), max_size=8), st.sampled_from([OLS, LWLR]))
def test_every_row_gets_a_number_or_a_reason_whatever_its_neighbours(rows, fit):
    new = pd.DataFrame([*rows, (4.0, "North")], columns=DATA.features)
    table = linreg.predict_rows(DATA, fit, new)
    assert len(table) == len(new)
    assert (np.isfinite(table.prediction) != table.note.str.startswith("Not predicted")).all()
    alone = fit.predict({"Floor area": [4], "zone": ["North"]})[0]
    assert table.prediction.iloc[-1] == pytest.approx(alone)


def test_a_new_label_is_forgiven_only_what_the_reader_would_merge():
    frame = pd.DataFrame({"unit": ["MW", "kW", "MW", "kW"], "y": [1, 3, 2, 5]})
    rows = match_rows(linreg.prepare(frame, "y", ["unit"]), {"unit": ["KW", "mW"]})
    assert rows.usable.tolist() == [True, False]
