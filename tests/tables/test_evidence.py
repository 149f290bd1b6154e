"""A guess changes a value, or drops or joins rows, only on evidence. Other doubts are asked."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg import LinregError, read_table
from linreg.tables import Reading, parse_number, suggest_roles, to_csv
from tests.tables.test_text import cells, read, said


def asked(text, **options):
    """The table, once each answer has settled its question, and the first has changed nothing."""
    table = read(text, **options)
    for question in table.questions:
        for place, answer in enumerate(question.answers):
            again = answered(text, answer, **options)
            assert question.text not in [other.text for other in again.questions]
            if not place:
                pd.testing.assert_frame_equal(again.frame, table.frame)
    return table


def answered(text, answer, **options):
    return read_table(text.encode(), **Reading(**options).merged(answer.options).keywords())


def column(written, separator=","):
    rows = (f"{cell}{separator}{i % 5}.5\n" for i, cell in enumerate(written.split("|")))
    return f"v{separator}y\n" + "".join(rows)


# The file, a column, and its values for each answer to the only question.
DOUBTS = [
    (column("20:30|7:15"), "v", [["20:30", "7:15"], [20.5, 7.25]]),
    (column("(1)|(2)"), "v", [["(1)", "(2)"], [-1, -2]]),
    (column("77K|4.2K|295"), "v", [["77K", "4.2K", "295"], [77_000, 4200, 295]]),
    (column("12B|3K"), "v", [["12B", "3K"], [12e9, 3000]]),
    (column("3.1|1e20|4|4.4"), "v", [[3.1, 1e20, 4, 4.4], [3.1, None, 4, 4.4]]),
    ("0 = missing\nv\n1\n0\n2\n3", "v", [[1, 0, 2, 3], [1, None, 2, 3]]),
    ("dose,v\n1,2\n2,4\n5,7\nmax,12", "v", [[2, 4, 7, 12], [2, 4, 7]]),
    ("g,v,kcal\na,25,130\nb,50,260\nc,75,390\nd,150,780", "v", [[25, 50, 75, 150], [25, 50, 75]]),
    (
        "day\tviability\n0\t100\n1\t81.205\n2\t62.340\n3\t49.125",
        "viability",
        [[100, 81.205, 62.34, 49.125], [100, 81205, 62340, 49125]],
    ),
    ("x;v\n1;21,450\n2;100\n", "v", [[21.45, 100], [21450, 100]]),
    (column("1|2|2-|3|3-"), "v", [["1", "2", "2-", "3", "3-"], [1, 2, -2, 3, -3]]),
    (column("1.5K|300K"), "v", [["1.5K", "300K"], [1500, 300_000]]),
    ("t\tv\n0\t100\n1\t81,205\n", "v", [[100, 81.205], [100, 81205]]),
    ("t\tv\n0\t850\n1\t1,200\n", "v", [[850, 1200], [850, 1.2]]),
    ("Site A\nx\tv\n1\t2\n2\t4\nSite B\nx\tv\n3\t6\n4\t8", "v", [[2, 4, 6, 8], [2, 4], [6, 8]]),
    (
        column("yok|1|2|yok|3"),
        "v",
        [[None, 1, 2, None, 3], [0, 1, 2, 0, 3], ["yok", "1", "2", "yok", "3"]],
    ),
    ("2023\nv,y\n1,2\n2,4\n\n2024\nv,y\n3,6\n4,8", "v", [[1, 2, 3, 4], [1, 2], [3, 4]]),
    ("A\nt,v\n1,1\n2,2\n3,3\n\nB\nt,v\n2022,8\n2023,9", "v", [[1, 2, 3], [8, 9], [1, 2, 3, 8, 9]]),
    ("g,v\nA,1\nB,2\nC,4\n\nSummary\nn,v\n3,7\n", "v", [[1, 2, 4], [7]]),
    (column("0|1|2|3+|1"), "v", [["0", "1", "2", "3+", "1"], [0, 1, 2, 3, 1]]),
    (
        'picks,hours,score\n1,2.5,10\n"1,3",3.5,12\n2,1.5,9\n"2,3",4.5,15\n3,2.0,11',
        "picks",
        [["1", "1,3", "2", "2,3", "3"], [1, 1.3, 2, 2.3, 3]],
    ),
    (
        "kids,y\nNone,1\n1,2\n2,3\nNone,1.5\n3,4",
        "kids",
        [[None, 1, 2, None, 3], [0, 1, 2, 0, 3]],
    ),
    (column("keine|1|keine|keine|2"), "v", [[None, 1, None, None, 2], [0, 1, 0, 0, 2]]),
    ("x,y\n1,2\n2,4\n3,-99.99\n4,8\n5,10", "y", [[2, 4, -99.99, 8, 10], [2, 4, None, 8, 10]]),
    ("n,age\n1,99\n2,98\n3,97\n99,96\n5,95", "n", [[1, 2, 3, 99, 5], [1, 2, 3, None, 5]]),
    ("n,age\n1,99\n2,98\n3,97\n99,96\n5,95", "age", [[99, 98, 97, 96, 95]] * 2),
    (
        ",mkt,fund\n202301,1,2\n202302,2,4\n202303,-1,-2\n202304,3,6\n\n"
        "Yearly figures\n,mkt,fund\n2022,20,10\n2023,30,12",
        "mkt",
        [[1, 2, -1, 3], [20, 30], [1, 2, -1, 3, 20, 30]],
    ),
    (
        "Monate\nZeit;v\n2023-01;1\n2023-02;2\n2023-03;4\n\nJahre\nZeit;v\n2022;20\n2023;30",
        "v",
        [[1, 2, 4], [20, 30], [1, 2, 4, 20, 30]],
    ),
    (
        "North site,\nx,y\n1,2\n2,4\n3,6\n,\nSouth site,\nx,y\n4,8\n5,10\n6,12",
        "x",
        [[1, 2, 3, 4, 5, 6], [1, 2, 3], [4, 5, 6]],
    ),
    ("a,v\n1,2\n3,4\n\nv,b,c\n5,6,1\n7,8,1\n9,9,2\n", "v", [[5, 7, 9], [2, 4]]),
    ("g,v\nA,51\nB,64\nC,70\nTotal,120", "v", [[51, 64, 70, 120], [51, 64, 70]]),
    ("g,v\nA,5\nB,7\nC,8\nD,4\nE,9\nRazem,33", "v", [[5, 7, 8, 4, 9, 33], [5, 7, 8, 4, 9]]),
    (
        "v,y\n01/01/2023,1\n02/01/2023,2\n03/01/2023,4",
        "v",
        [list(pd.date_range("2023", periods=3, freq=step)) for step in ("D", "MS")],
    ),
]


@pytest.mark.parametrize(("text", "name", "readings"), DOUBTS)
def test_a_doubt_is_asked_and_each_answer_gives_its_reading(text, name, readings):
    [question] = asked(text).questions
    assert [cells(answered(text, answer))[name] for answer in question.answers] == readings
    assert set(question.options) <= {field.name for field in fields(Reading)}
    assert question.text in repr(read(text))


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        ("# Readings, hourly, raw\n1,5,3\n2,6,4", [("column 1", 2), ("Readings", 2)]),
        ("10,20,30,40\n1,2,3,4\n2,3,4,5", [("10", 2), ("column 1", 3)]),
        ("姓名,语文,数学\n李明,缺考,免修\n王芳,82,73\n张伟,94,85", [("姓名 李明", 2), ("姓名", 3)]),
        (
            "dose,v\nBlank,1\nOil,fail\n1,2\n2,3\n4,6\n8,7",
            [("Oil", 4), ("dose", 6)],
        ),
    ],
)
def test_a_doubtful_row_of_names_is_asked_about(text, tables):
    [question] = asked(text).questions
    frames = [answered(text, answer).frame for answer in question.answers]
    assert [(frame.columns[0], len(frame)) for frame in frames] == tables


def test_dates_that_may_start_with_a_short_year_are_asked_about():
    text = column("23-01-05|23-01-06|23-01-07")
    [question] = asked(text).questions
    assert cells(answered(text, question.answers[-1]))["v"][0] == pd.Timestamp("2023-01-05")


def test_codes_at_both_ends_do_not_hide_each_other():
    assert len(asked(column("2|9999|4|-9999|7")).questions) == 2


SHOPS = "shop;staff;sales\nA;3;431\nB;5;612\nC;4;557\nD;8;903\nE;6;748\nF;7;811\n"
SALES = [431, 612, 557, 903, 748, 811]
CODED = "x,y\n1,2\n2,4\n3,{}\n4,8\n5,10\n"


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        (column("1.20|2.50|85 p|1.10"), "v", [1.2, 2.5, None, 1.1]),
        ("Missing data are indicated by -99.99.\n\n" + CODED.format(-99.99), "y", None),
        ("# Fehlwerte: -999\n" + CODED.format("-999.0"), "y", None),
        (CODED.format(9999) + "\n缺测值为 9999\n", "y", None),
        (
            "site,x,y\nB,2,5\n\nAll sites\nsite name,x,y\nA,1,3\nB,2,5\nC,3,7\nD,4,9\n"
            "E,5,11\nF,6,13",
            "x",
            [1, 2, 3, 4, 5, 6],
        ),
        (SHOPS + "Totalt;5,5;4062", "sales", SALES),
        ("g,a,b,c\nA,3,431,1\nB,5,612,2\nC,4,557,2\nOgółem,12,1600,9", "a", [3, 5, 4]),
        (
            "g,a,b\nA,-3.2,431\nB,5.1,-612\nC,4.4,557\nD,-8.7,90\nSaldo,-2.4,466",
            "b",
            [431, -612, 557, 90],
        ),
        ('a,b\n"12,5","3,4"\n"13,1","4,5"\n14,"5,2"', "b", [3.4, 4.5, 5.2]),
        ("Missing = -888.8\n" + CODED.format(-888.8), "y", None),
        ("Nothing is missing. Range -5 to 10\n" + CODED.format(-5), "y", [2, 4, -5, 8, 10]),
        (SHOPS + "Yhteensä;33;4062\nKeskiarvo;5,5;677", "sales", SALES),
        (SHOPS + "Średnia;5,5;677,0", "sales", SALES),
        (
            SHOPS + "Sør;33;4062\nG;2;115\nH;3;230\nI;9;412\nNord;14;757\nI alt;47;4819",
            "sales",
            [*SALES, 115, 230, 412],
        ),
        ("id,x,y\nA,pending,pending\nB,1,2\nC,2,3\nD,3,5\nE,4,5", "x", [None, 1, 2, 3, 4]),
        ("id,x,y\nS1,lost,late\nS2,1,2\nS3,2,3\nS4,3,5", "x", [None, 1, 2, 3]),
        ("x,y,who\noffen,offen,Ann\n1,2,Bo\n2,3,Cy\n3,5,Di", "x", [None, 1, 2, 3]),
        (
            "# Readings taken hourly\n# Contact the lab for details\n#\n"
            "1 10.5 3.1\n2 11.5 3.9\n3 12.0 5.2\n4 13.5 5.8",
            "column 2",
            [10.5, 11.5, 12, 13.5],
        ),
        ("# Readings taken hourly\n1 10.5 3.1\n2 11.5 3.9\n", "column 2", [10.5, 11.5]),
        ("# Taken by the lab\n# t v w\n#\n1 10.5 3.1\n2 11.5 3.9\n", "v", [10.5, 11.5]),
        ("x,y\nNorth,\n1,2\n2,4\nSouth,\n3,6\n", "x", [1, 2, 3]),
        (column("500|700|900|800|1.5K|2.5K"), "v", [500, 700, 900, 800, 1500, 2500]),
        (column("850k|1.1m|2m"), "v", [850e3, 1.1e6, 2e6]),
        (column("$45K|$1.1K"), "v", [45000, 1100]),
        (column("8000|1.2万|3亿"), "v", [8000, 12000, 3e8]),
        (column("1.20|12.50|85 p|45.10"), "v", [1.2, 12.5, None, 45.1]),
        ("Eksik veriler -9999 ile gösterilir\n" + CODED.format(-9999), "y", None),
        ("name,x,y\nAnna,absent,ill\nBert,1,2\nCarl,2,3\nDora,3,5", "x", [None, 1, 2, 3]),
        ("Gain,2.5\nOffset,0.1\nRuns,3\nRate,100\n\nt,v\n1,2\n2,3\n", "v", [2, 3]),
        ("Selected\ng,v\nB,2\n\nAll\ng,v\nA,1\nB,2\nC,3\n", "v", [1, 2, 3]),
        ("% Readings taken hourly\n% Ask the lab for details\n1 5 3\n2 6 4\n", "column 2", [5, 6]),
        (column("00:30:00|00:45:00|25:30:00|00:20:30"), "v", [1800, 2700, 91800, 1230]),
        (column("59:30|1:00:10.5"), "v", [3570, 3610.5]),
        (column("20:30|07:15"), "v", [20.5, 7.25]),
        ("Missing values are coded 99\n" + CODED.format(99), "y", None),
        ("Note: 0 = missing\nbp\n120\n0\n135\n128", "bp", [120, None, 135, 128]),
        ("Missing values: 0\nbp\n120\n0\n135\n128", "bp", [120, 0, 135, 128]),
        ("Messung 3\n\nMasse\n4,1\n3,9\n5,2", "Masse", [4.1, 3.9, 5.2]),
        ("land,1990,2005,2020\nA,3.5,4,5\nB,4.1,5,6", "2005", [4, 5]),
        ("name,age,1,2,3\nAnn,34,4,5,3\nBo,51,2,1,4", "age", [34, 51]),
        ("From -99 to 40\nlow\n-99\n-80\n-50\n40", "low", [-99, -80, -50, 40]),
        ("None missing from -5 to 10\n" + CODED.format(-5), "y", [2, 4, -5, 8, 10]),
        ("sales to date\n25000\n31000\n45000", "sales to date", [25000, 31000, 45000]),
        (column("23/12/30|23/12/31|24/01/01"), "v", list(pd.date_range("2023-12-30", periods=3))),
        (column("29/12/23|30/12/23|31/12/23"), "v", list(pd.date_range("2023-12-29", periods=3))),
        (column("5/13/55|1/30/71"), "v", list(pd.to_datetime(["1955-05-13", "1971-01-30"]))),
        (
            "c,v\nFrance,2\nSpain,1\nItaly,no data\nPeru,4\nG7,45\nEU27,17",
            "v",
            [2, 1, None, 4, 45, 17],
        ),
        ("g,v\nS1,5\nS2,26\nS3,36\nS4,39\nS5,66\nS6,6\nS7,178", "v", [5, 26, 36, 39, 66, 6, 178]),
        ("id,v\n1,2\n2,4\nN,3\n3,5\n4,9", "v", [2, 4, 3, 5, 9]),
        ("smoker,v\nY,2\nY,14\nN,3\nN,5\nN,9", "v", [2, 14, 3, 5, 9]),
        ("1,2,3,err\n2,3,4,5\n3,4,5,6\n4,5,6,8", "column 1", [1, 2, 3, 4]),
        ("2,5,ill\n1,2,3,4,5,6,7\n4,1,7,2,2,9,3\n3,3,1,8,2,4,6", "column 1", [1, 4, 3]),
        ("# Rooms,Sale price\n1,200\n3,450", "Sale price", [200, 450]),
        ("rent;area\n1.200,- €;80\n950,- €;61\n1.480,- €;97", "rent", [1200, 950, 1480]),
        (column("Fr. 1'200.–|Fr. 95.50", ";"), "v", [1200, 95.5]),
        (
            "YYYYMMDD,t\n20231230,1\n20231231,2\n20240101,3\n20240102,4",
            "YYYYMMDD",
            list(pd.date_range("2023-12-30", periods=4)),
        ),
        (column("20000000|20500000|19990101"), "v", [20000000, 20500000, 19990101]),
        (
            "date,y\n11/01/2022,1\n12/01/2022,2\n01/01/2023,3\n02/01/2023,4",
            "date",
            list(pd.date_range("2022-11", periods=4, freq="MS")),
        ),
    ],
)
def test_evidence_in_the_file_settles_the_reading(text, name, values):
    table = read(text)
    assert cells(table)[name] == (values or [2, 4, None, 8, 10])
    assert not table.questions


def test_a_whole_number_does_not_turn_decimals_into_thousands():
    table = asked("temp\thumidity\n21.450\t55.312\n-999\t54.871\n22.103\t56.204")
    assert cells(table) == {"temp": [21.45, -999, 22.103], "humidity": [55.312, 54.871, 56.204]}
    assert [q.options for q in table.questions] == [("decimal",), ("not_missing", "missing")]


def test_joined_blocks_and_the_unit_of_durations_are_stated():
    assert "Joined 2 blocks" in said(read("North,\nx,y\n1,2\n2,4\n,\nSouth,\nx,y\n4,8\n5,10\n"))
    table = read("time,kcal\n00:30:00,300\n00:45:00,450\n")
    assert table.units == {"time": "s"}
    assert "seconds" in said(table)


def test_guesses_that_have_evidence_can_be_overridden_too():
    months = "v,y\n11/01/2022,1\n12/01/2022,2\n01/01/2023,3"
    assert cells(read(months, date_order="day first"))["v"][0] == pd.Timestamp("2022-01-11")
    assert cells(read(column("ab|Ab|ab"), keep_spellings=True))["v"] == ["ab", "Ab", "ab"]
    assert cells(read(column("ab|NA"), not_missing=["NA"]))["v"] == ["ab", "NA"]
    assert len(read(SHOPS + "Totalt;5,5;4062", last_row="data").frame) == 7
    declared = "-999 is missing\n" + CODED.format(-999)
    assert cells(read(declared, not_missing=[-999]))["y"][2] == -999
    assert cells(read(column("20231230|20231231|20240101"), numbers="v"))["v"][0] == 20231230


def test_verbatim_columns_come_back_as_written():
    written = ["4006381333931", "+4917612345678", "1.10", "1.1", "12E3", "aB1", "Ab1", "NA"]
    table = read(column("|".join(written)), verbatim=["v"])
    assert cells(table)["v"] == written
    lines = to_csv(table.frame).decode().splitlines()[1:]
    assert [line.split(",")[0].strip('"') for line in lines] == written


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1.250,5", ",", 1250.5),
        ("1.250", ",", 1250),
        ("1.250", ".", 1.25),
        (" −2.5 ", ",", -2.5),
        *((cell, ".", None) for cell in ("", "abc", "inf", "nan", "1,2,3")),
    ],
)
def test_one_typed_cell(cell, decimal, value):
    assert parse_number(cell, decimal) == value


def test_options_merge_hash_and_are_checked():
    reading = Reading(missing=[-200], header=2).merged({"missing": ["x", "-200"], "header": 0})
    assert reading.keywords() == {"header": 0, "missing": ["-200", "x"]}
    assert {reading, Reading(**reading.keywords())} == {reading}
    with pytest.raises(LinregError, match="date_order must be 'day first' or 'month first'"):
        Reading(date_order="dmy")


@pytest.mark.parametrize("name", ["y", "Y", "消费支出 Y"])
def test_a_column_named_y_is_the_target_wherever_it_stands(name):
    rows = "2001,5,1,3\n2002,8,2,1\n2003,9,3,4\n2004,13,4,2\n2005,14,5,7\n2006,18,6,3"
    assert suggest_roles(read(f"year,{name},x1,x2\n{rows}").frame)[name].kind == "target"


@given(st.integers(0, 10**6), st.sampled_from(["\t.", ";.", "|.", ",.", " .", ";,"]))
def test_a_logger_file_never_changes_a_value(seed, dialect):
    random = np.random.default_rng(seed)
    values = random.uniform(1, 900, (random.integers(3, 60), random.integers(2, 5))).round(3)
    values[random.integers(len(values)), 0] = random.choice([0, 25, 100, -999])
    lines = ["abcd"[: values.shape[1]]]
    lines += [[f"{v:.3f}".removesuffix(".000").replace(".", dialect[1]) for v in r] for r in values]
    table = read_table("\n".join(map(dialect[0].join, lines)).encode())
    np.testing.assert_array_equal(table.frame, values)


@given(st.integers(0, 10**6), st.sampled_from(["Totalt", "Σύνολο", "합계", ""]), st.booleans())
def test_a_closing_row_is_left_out_only_if_it_sums_up(seed, label, summed):
    random = np.random.default_rng(seed)
    values = random.integers(100, 9000, (random.integers(5, 40), random.integers(1, 5)))
    rows = [*values, values.sum(axis=0) if summed else random.integers(100, 9000, values.shape[1])]
    labels = [*(f"shop {i}" for i in range(len(values))), label]
    table = read_table(
        pd.DataFrame(rows, pd.Index(labels, name="g")).add_prefix("v").to_csv().encode()
    )
    assert len(table.frame) == len(values) + (not summed)
    assert not table.questions


def test_many_titled_blocks_are_one_table():
    text = "".join(f"Site {i}\nx,y\n1,{i}\n2,3\n\n" for i in range(130))
    assert cells(read_table(text.encode()))["x"] == [1, 2] * 130


def test_the_total_of_a_long_table_is_found():
    amounts = np.random.default_rng(0).integers(1, 500, 3000)
    text = "g,v\n" + "".join(f"a,{v}\n" for v in amounts) + f"Yhteensä,{amounts.sum()}\n"
    assert cells(read(text))["v"] == list(amounts)
