"""Each kind of mess in a text file gives the clean result, or a message that names the cause."""

import io
from dataclasses import asdict

import pandas as pd
import pytest

from linreg import LinregError, read_table


def read(text, **options):
    table = read_table(text.encode(), **options)
    again = read_table(text.encode(), **(options | asdict(table.options)))
    pd.testing.assert_frame_equal(again.frame, table.frame)
    return table


def cells(table):
    frame = table.frame.astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


def said(table):
    return " ".join([*table.notes, *(question.text for question in table.questions)])


XY = {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,y\r1,2\r3,4", ""),
        ("\ufeffx,y\r\n1,2\n3,4\r\n\r\n", ""),
        ('"x" , "y"\n 1, "2"\n3 ,4\n', ""),
        ("x;y\n1;2\n3;4\n", "semicolons"),
        ("x\ty\n1\t2\n3\t4", "tabs"),
        ("  x   y\n  1\t 2 \n  3   4\n", "spaces"),
        ("SweepSummary results\n\nx\ty\n1\t2\n3\t4\n", "tabs"),
        ("x y\n1\t2\n3\t4\n", "spaces"),
        ("sep=^\nx^y\n1^2\n3^4\n", "names the separator"),
        ("| x | y |\n|---|--:|\n| 1 | 2 |\n| 3 | 4 |\n", "drawn line"),
        ("```csv\nx,y\n1,2\n3,4\n```\n", "drawn line"),
        ("Results\n\nx,y\n1,2\n3,4\n\nSource: survey, 2020\n", "under the table"),
        ("Sales, 2024\nx,y\n1,2\n3,4\n", "above the table"),
        ("Exported:,2024-01-01\nRows:,2\n\nx,y\n1,2\n3,4\n", "rows 1 and 2"),
        ("A long title here\nx y\n1 2\n3 4\n", "above the table"),
        ("# one, two, three\nx,y\n1,2\n# 5,6\n3,4\n", "a comment"),
        ("# x y\n1 2\n3 4\n", ""),
        ("x,y\nm,kg\n1,2\n3,4\n", "units"),
        ("x,y\n-,-\n1,2\n3,4\n", "units"),
        ("x,y\n[furlong],[stone]\n1,2\n3,4\n", "units"),
        (",,,\n,x,,y,\n,1,,2,\n,,,,\n,3,,4,\n", "1 empty row"),
        ("x;y;,,\n1;2;\n3;4;,\n;;,,\n", "1 empty column"),
        ("x,y\n1,2,\n3,4,\n", "1 empty column"),
        ("x,y\n1,2\nx,y\n3,4\n", "names again"),
        ("x,y\n1,2\n3,4\nTotal,6\nMean,3\nMax,4\n", "rows 4, 5 and 6"),
        ("x,y\n1,2\n3,4\n\na,b\n5,6\n7,8\n", "set the header row to 5"),
    ],
)
def test_what_surrounds_the_data_is_left_out_and_stated(text, note):
    table = read(text)
    assert cells(table) == XY
    assert note in said(table)


DETAILS = (
    '"Title","Output"\n"CDID","ZZ9Q"\n"Source dataset ID","WID"\n"PreUnit",""\n"Unit","%"\n'
    '"Release date","15-10-2024"\n"Next release","19 November 2024"\n"Important notes",{}\n'
)


@pytest.mark.parametrize("remark", ["", '"Revised in May"'])
@pytest.mark.parametrize("periods", [[2021, 2022, 2023], ["2023", "2023 Q1", "2023 JAN"]])
def test_details_between_the_title_of_a_series_and_its_values(periods, remark):
    rows = "".join(f'"{period}","{i}.5"\n' for i, period in enumerate(periods))
    table = read(DETAILS.format(remark) + rows)
    assert cells(table) == {"Title": periods, "Output": [0.5, 1.5, 2.5]}
    assert "details above the data" in said(table)


def test_numbers_among_the_details_are_not_data():
    table = read(",y\nUnit,000\nType,Trend\nMonths,2\nID,A84L\nJan-2024,5\nFeb-2024,6\n")
    assert cells(table)["y"] == [5, 6]
    table = read("Model,T2\nLength,25\nStep,4\nScale,0.5\n\n0,1\n4,2\n8,3\n12,4\n")
    assert table.frame.to_numpy().tolist() == [[0, 1], [4, 2], [8, 3], [12, 4]]


def test_controls_above_numbered_samples_are_data():
    table = read("s,y\nBlank,1\nControl,2\nVehicle,NA\nS1,4\nS2,5\nS3,6\n")
    assert cells(table)["y"] == [1, 2, None, 4, 5, 6]


@pytest.mark.parametrize(
    "top",
    [
        't,n,x,y\nTime,Count,Your age?,Your pay?\n{"id":1},{"id":2},{"id":3},{"id":4}\n',
        "TOA5,Hill,CR1000,12,v3,Hourly\nt,n,x,y\nTS,RN,Volts,Deg C\n,,Smp,Smp\n",
    ],
)
def test_rows_about_the_columns_are_neither_names_nor_data(top):
    assert cells(read(top + "5,7,1,2\n6,8,3,4\n")) == {"t": [5, 6], "n": [7, 8]} | XY


def test_pandas_names_its_index_in_a_row_of_its_own():
    table = read(",a,b\n,sd,sd\ng,,\np,1,2\nq,3,4\n")
    assert cells(table) == {"g": ["p", "q"], "a sd": [1, 3], "b sd": [2, 4]}


def test_a_weather_station_with_flags_and_remarks():
    table = read(
        "Northwick\nLocation 2241E 2521N, Lat 52.139 Lon -4.570, 133 metres amsl\n"
        "Estimates are marked with a *, and automatic readings with a #.\n"
        "   yyyy  mm   tmax     sun\n"
        "              degC   hours\n"
        "   2023  10   14.1     ---\n"
        "   2023  11   10.2*   61.0   Moved to 2 Hill Road\n"
        "   2023  12    9.3    30.5#\n"
        "   2024   1    7.4    55.1#  Provisional\n"
    )
    assert cells(table) == {
        "yyyy": [2023, 2023, 2023, 2024],
        "mm": [10, 11, 12, 1],
        "tmax": [14.1, 10.2, 9.3, 7.4],
        "sun": [None, 61, 30.5, 55.1],
    }
    assert "“Provisional”" in said(table)


def test_a_date_and_its_time_under_one_name():
    table = read("timestamp y\n2024-01-15 10:00:00 4.5\n2024-01-15 11:00:00 4.9\n")
    times = [pd.Timestamp("2024-01-15 10:00"), pd.Timestamp("2024-01-15 11:00")]
    assert cells(table) == {"timestamp": times, "y": [4.5, 4.9]}


def test_a_clean_file_needs_no_note():
    assert read("site,x,y\nA,1.234,2\nB,3.456,4\n").notes == ()


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n", ["column 1", "column 2"], 2),
        ("A,2000\nB,3500\nC,1200\n", ["column 1", "column 2"], 3),
        ("2001,2003\n2002,2005\n2004,2009\n", ["column 1", "column 2"], 3),
        ("# no names in here\n1 2\n3 4\n", ["column 1", "column 2"], 2),
        ("country,2019,2020\nA,1,2\nB,3,4\n", ["country", "2019", "2020"], 2),
        ("dose,10,20\n1,1,2\n2,3,4\n", ["dose", "10", "20"], 2),
        ("0,1,2\n1.5,2.5,1.1\n2.5,3.1,4\n", ["0", "1", "2"], 2),
        ("0,1\n0.1,1.105\n0.2,1.221\n", ["column 1", "column 2"], 3),
        ("dish,10 min,20 min\nA,1,2\nB,3,4\n", ["dish", "10 min", "20 min"], 2),
        pytest.param("# remark\n" * 300 + "x,y\n1,2\n3,4\n", ["x", "y"], 2, id="long comment"),
        ("m,s\n1,2\n3,4\n", ["m", "s"], 2),
        ("#,# of rooms\n1,2\n3,4\n", ["#", "# of rooms"], 2),
        ("name,y\nA,oops\nB,1\nC,2\n", ["name", "y"], 3),
        ("x,y\nNA,NA\n1,2\n", ["x", "y"], 2),
        ("a,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "column 3", "a (2)"], 1),
        (",2019,,2020,\ns,a,b,a,b\nA,1,2,3,4\n", ["s", "2019 a", "2019 b", "2020 a", "2020 b"], 1),
        ("Device,A7\nSamples,2\n\nx,y,z\n1,2,3\n4,5,6\n", ["x", "y", "z"], 2),
        ('"x","y"\n"1947",5,2\n"1962",7,3\n', ["column 1", "x", "y"], 2),
        ("           x y\nMazda RX4 21 6\nValiant   18 4\n", ["column 1", "x", "y"], 2),
        ("  g         y\n  <fct> <int>\n1 ab        5\n2 cd        7\n", ["column 1", "g", "y"], 2),
        (
            "site name  heat\n           degC\nNew York   12.5\nRome       14\n",
            ["site name", "heat"],
            2,
        ),
        ("Title,Growth\nAuthor,Ann\nday,height\n1,2\n2,4\n", ["day", "height"], 2),
        ("Title,Growth\nAuthor,Ann\nplant,height\nP1,2\nP2,4\n", ["plant", "height"], 2),
        ("Author,Ann\nSite,Kew\nname,year\nA,1\nB,2\n", ["name", "year"], 2),
        ("g,age\n-,year\nA,1\nB,2\n", ["g", "age"], 2),
        (
            "dose,a,b\nBlank,1,1\nSham,1,2\nOil,NA,NA\n1,2,3\n2,3,4\n4,4,6\n8,5,7\n",
            ["dose", "a", "b"],
            7,
        ),
        (",0,1\n0,15,3\n1,25,1\n", ["column 1", "0", "1"], 2),
        ("land,2018,2019,2020\nA,1,2,\nB,3,4,\n", ["land", "2018", "2019"], 2),
        ("s,400,410,420\nA,0.1,0.2,0.3\nB,0.2,0.3,0.5\n", ["s", "400", "410", "420"], 2),
        ("s,a,b\nS1,BDL,<LOD\nS2,1,2\nS3,3,5\n", ["s", "a", "b"], 3),
        ("s,a,b,c\nS1,lost,lost,7\nS2,1,2,3\nS3,3,5,3\n", ["s", "a", "b", "c"], 3),
        ("1,more\n2,2\n3,4\n4,4\n5,more\n", ["column 1", "column 2"], 5),
        ("5.1,2.3,err\n2,3,4\n4,5,6\n", ["column 1", "column 2", "column 3"], 3),
        ("q,a,b\nRent,1,2\nFood,3,5\nOther:,4,4\n", ["q", "a", "b"], 3),
        ('"x" "y"\n"1" 5 2\n"2" 7 3\n', ["column 1", "x", "y"], 2),
    ],
)
def test_header(text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        ("x;y\n0,435;1,286\n0,118;2,059", [1.286, 2.059], "decimal mark is a comma"),
        ('x,y\nA," 1,200 "\nB," 2,500 "', [1200, 2500], "thousands separator"),
        ("x\ty\n5,5\t1,200\n6\t2,345\n", [1.2, 2.345], "mark is a comma"),
        ("x;y\n5;1.234\n6;2.345\n", [1.234, 2.345], "or about 1 thousand?"),
        ("x;y\n5;1.200\n6;850\n", [1.2, 850], "or about 1 thousand?"),
        ("x;y\n5,5;1.234\n6;2.345\n", [1234, 2345], "thousands separator"),
        ("x;y\n5,5;1.234\n6,5;2.5\n", [1.234, 2.5], "point was read as a decimal"),
        ("x;y\n1;1.234,5\n2;1\xa0234,5\n3;1'234,5\n", [1234.5] * 3, "comma"),
        ('x,y\n1,"1,23,456.5"\n2,"1,234,567"\n', [123456.5, 1234567], "thousands"),
        ("y\n1,5\n2,5\n", [1.5, 2.5], "comma"),
        ("x,y\n1,(1.5)\n2,−2\n3,3.00-\n4,１２\n5,1D+02\n", [-1.5, -2, -3, 12, 100], "parentheses"),
        ("x,y\n1,$1\n2,-$2.50\n3,($3)\n4,$ -\n5,€7\n", [1, -2.5, -3, None, None], "“€7”"),
        ("x,y\n1,5%\n2,12.5 %\n3,0\n4,0.07\n", [5, 12.5, 0, None], "“0.07”"),
        ("x,y\n1,1 kg\n2,2 kg\n3,300 g\n", [1, 2, None], "“300 g”"),
        ("x\ty\n1\t11.0 p\n2\t: c\n3\t7.7*\n4\t8[1]\n", [11, None, 7.7, 8], "flags"),
        ("x,y\n1,3.6(P)\n2,[x]\n3,***\n4,[c]\n5,5 f\n", [3.6, None, None, None, 5], "flags"),
        ("x,y\n1,£1\n2,£2\n3,50 p\n", [1, 2, None], "“50 p”"),
        ("x;y\n1;8,00-\n2;2.500,00+\n", [-8, 2500], "as its sign"),
        ("x\ty\n1\t1.250\n2\t2\n", [1.25, 2], "or about 1 thousand?"),
        ("x,y\n1,10²\n2,3\n", [None, 3], "“10²”"),
        ("x,y\n1,inf\n2,1e999\n3,NaN\n4,4\n", [None, None, None, 4], "2 stray cells"),
        ("x,y\n1,NA\n2,?\n3,-\n4,#N/A\n5,None\n6,6\n", [None] * 5 + [6], "meant missing"),
        ("x,y\n1,2\n3\n5,6\n", [2, None, 6], "row 3"),
        ("x    y    z\n1    2    3\n4         6\n7    8    9\n", [2, None, 8], "spaces"),
        ("city       y\nNew York   8.4\nParis      2.1\n", [8.4, 2.1], "spaces"),
    ],
)
def test_numbers(text, values, note):
    table = read(text)
    assert table.frame["y"].dtype == float
    assert cells(table)["y"] == values
    assert note in said(table)


def test_one_column_without_a_name_is_not_split_at_its_commas():
    assert cells(read("1,5\n3\n4,75\n")) == {"column 1": [1.5, 3, 4.75]}
    assert cells(read("1,200\n850\n2,400\n")) == {"column 1": [1200, 850, 2400]}


def test_a_stray_cell_is_reported_and_leaves_numbers_numbers():
    table = read("a,a,y\n1,2,3\n2,<0.05,5\n3,1,7")
    assert cells(table)["a (2)"] == [2, None, 1]
    assert table.stray_cells.to_dict("records") == [{"row": 2, "column": "a (2)", "text": "<0.05"}]


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["NA", "EU", "AS"], None),
        (["None", "Mild", "Severe"], None),
        (["+", "-", "+"], None),
        (["AA", "Aa", "aa"], None),
        (["mW", "MW", "kW", "KW", "kW"], ["mW", "MW", "kW", "kW", "kW"]),
        (["5 mW laser", "5 MW laser", "8 Mb/s", "8 MB/s", "1 mM", "1 mm"], None),
        (["mV", "mv", "mV", "mL", "ML", "mL"], ["mV"] * 3 + ["mL"] * 3),
        (["#1", "#2", "top"], None),
        (["02134", "10001"], None),
        (["12345678901234567890", "12345678901234567891"], None),
        (["2", "4", "more", "2", "4", "more"], None),
        (["1.2.10", "1.3.11"], None),
        (['5" pipe', "rod"], None),
        (["red", "NA", "?"], ["red", None, None]),
        (["new york", "New York", "New  York ", "New York"], ["New York"] * 4),
        (["Zu\u0308rich", "Zürich"], ["Zürich"] * 2),
    ],
)
def test_labels(written, labels):
    table = read("g,y\n" + "".join(f"{label},{y}\n" for y, label in enumerate(written)))
    assert table.frame["g"].dtype == "category"
    assert cells(table)["g"] == (labels or written)


@pytest.mark.parametrize(
    ("written", "dates", "note"),
    [
        (["2024-01-31", "2024-02-01 10:30"], ["2024-01-31", "2024-02-01 10:30"], ""),
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"], "day first."),
        (["1/31/24 1:05 PM", "2/1/24"], ["2024-01-31 13:05", "2024-02-01"], "month first."),
        (["01/02/2024", "03/02/2024"], ["2024-02-01", "2024-02-03"], "or the month?"),
        (["31 Jan 2024", "February 3, 2024"], ["2024-01-31", "2024-02-03"], ""),
        (["2024-01-05T10:00:00+05:30"], ["2024-01-05 04:30"], "UTC"),
        (["2024/03/11 9:01:00 AM GMT+1"], ["2024-03-11 08:01"], "UTC"),
        (["28.02.2023", "30.02.2023", "01.03.2023"], ["2023-02-28", None, "2023-03-01"], "stray"),
        (["45306", "45342.5"], ["2024-01-15", "2024-02-20 12:00"], "spreadsheet"),
        (["20240115", "20240220"], ["2024-01-15", "2024-02-20"], "year, month and day"),
    ],
)
def test_dates(written, dates, note):
    table = read("date;y\n" + "".join(f"{date};1\n" for date in written))
    assert cells(table)["date"] == [date and pd.Timestamp(date) for date in dates]
    assert note in said(table)


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("a,1\nb,3\nTotal,4", "a b"),
        ("Total,4\na,1\nb,3", "a b"),
        ("a,1\nb,3\nc,5\n,9", "a b c"),
        ("a,1\nb,3\nAverage,2\nMax,3", "a b"),
        ("a,1\nb,2\nN total,3\nc,4\nd,5\nS total,9\nGrand Total,12", "a b c d"),
        ("a,1\nb,2\nN total,3\nc,4\nS total,4\nGrand Total,7", "a b c"),
        ("N total,3\na,1\nb,2\nS total,9\nc,4\nd,5", "a b c d"),
        ("a,1\nTotal-X,7\nb,2\nTotal-Y,8\nTotal,3", "a Total-X b Total-Y"),
        ("BP,2\nTotal,2\nShell,3", "BP Total Shell"),
        ("a,9\nTotal,3\nb,1\nc,2", "a Total b c"),
        ("a,1\nb,2\nTotal,3\nTotal,7\nc,5\nTotal,6", "a b Total Total c Total"),
        ("Good,3\nAverage,2\nPoor,1\nAverage,2", "Good Average Poor Average"),
        ("BP,1\nShell,3\nTotal,2", "BP Shell Total"),
        ("BP,1\nTotal,9\nShell,3", "BP Total Shell"),
        ("E,1\nW,3\nS,4\n\nN,3\nSE,2", "E W S N SE"),
        ("Ann,1\nBob,3\nMax,3", "Ann Bob Max"),
    ],
)
def test_a_total_is_told_from_a_label_by_its_numbers(rows, kept):
    assert cells(read(f"g,y\n{rows}\n"))["g"] == kept.split()


PARTS = "g,a,b\nN,51,3.1\nS,64,2.5\nE,70,4.4\nW,22,3.8\nC,30,2.9\n"


@pytest.mark.parametrize(
    "last",
    [
        "Total,239,17",  # rounded
        "All areas,237,3.3",
        "England,237,16.7",
        "Total,237,3.3\nMax,70,4.4",
    ],
)
def test_a_last_row_that_sums_up_is_left_out(last):
    table = read(f"{PARTS}{last}\n")
    assert cells(table)["a"] == [51, 64, 70, 22, 30]
    assert "summary of the rows" in said(table)


@pytest.mark.parametrize(
    "last",
    [
        "Total Recall,650,261",
        "Total cholesterol,48,3.3",
        "Total Care,,",
        "Total,,",
        "Total,66,2.6",
        "TOTAL:,120,9",  # parts that overlap
        "Total (all areas),900,60",
        "Total,49,3.3",  # rates
        "Weighted average,52,3.4",
        "Total,300,3.3\nMax,70,4.4",
        "\nSlope,0.2,\nStd. error,0.1,",
    ],
)
def test_a_last_row_that_is_only_named_like_a_total_stays_until_the_user_says(last):
    table = read(f"{PARTS}{last}\n")
    assert cells(table)["g"][5] == last.strip().split(",")[0]
    assert [question.options for question in table.questions] == [("last_row",)]
    assert cells(read(f"{PARTS}{last}\n", last_row="total"))["g"] == list("NSEWC")


def test_a_total_with_a_country_of_its_own_is_a_company():
    assert len(read("g,c,y\nBP,UK,1\nEni,IT,2\nOMV,AT,3\nTotal,FR,9\n").frame) == 4


def test_total_as_a_value_of_a_later_column_stays():
    assert len(read("y,x,loss\n10,1,Part\n14,3,Part\n12,2,None\n12.5,2,Total\n").frame) == 4


def test_the_whole_above_its_parts_is_left_out():
    table = read(PARTS.replace("\n", "\nEngland,237,16.7\n", 1))
    assert cells(table)["g"] == list("NSEWC")


def test_a_fit_worked_out_under_the_data_is_left_out():
    assert cells(read("x,y\n1,2\n3,4\n\nslope,1\nintercept,1\n")) == XY


def test_one_column_of_two_at_its_mean_makes_no_row_of_averages():
    assert len(read("q,a,b\nGood,30,3\nPoor,10,1\nAverage,17,2\n").frame) == 3


@pytest.mark.parametrize("code", [-200, -200.0, "-200", "−200", " -200,0 "])
def test_extra_missing_codes_match_by_value(code):
    table = read("g;y\n-200;-200,0\nb;-200\nc;1,5\nd;void\n", missing=[code, "void"])
    assert cells(table) == {"g": [None, "b", "c", "d"], "y": [None, None, 1.5, None]}
    assert table.stray_cells.empty


def test_each_guess_can_be_overridden():
    assert cells(read("x;y\n1.234;5\n", decimal=","))["x"] == [1234]
    assert cells(read("x;y\n1,234;5\n", decimal="."))["x"] == [1234]
    assert cells(read("x:y\n1:2\n3:4\n", separator=":")) == XY
    assert cells(read("7,8\n1,2\n", header=1)) == {"7": [1], "8": [2]}
    assert len(read("2019,2020\n1,2\n3,4\n", header=0).frame) == 3
    assert cells(read("x,y\n1,2\n\na,b\n5,6\n", header=4)) == {"a": [5], "b": [6]}
    assert list(read_table("рост,y\n1,2\n".encode("cp1251"), encoding="cp1251").frame) == [
        "рост",
        "y",
    ]
    frame = read("zip,n\n02134,10\n10001,9\n", numbers=["zip"], categories=["n"]).frame
    assert list(frame["zip"]) == [2134, 10001]
    assert list(frame["n"].cat.categories) == ["9", "10"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("λ 收入", code) for code in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        *((name, "cp1252") for name in ("Temperature(°C)", "µg/m³", "prix (€)", "año", "Höhe")),
        *((name, "gbk") for name in ("收入", "身高体重", "学费/美元")),
        *((name, "utf-8") for name in ("é", "~{ab~}", "ID3", "PAR1", "plain text")),
    ],
)
def test_encodings(name, encoding):
    table = read_table(f"{name},y\n1,2\n3,4\n".encode(encoding))
    assert list(table.frame) == [name, "y"]
    assert ("not Unicode" in said(table)) == (not encoding.startswith("utf"))


def test_an_accent_far_down_the_file_counts():
    data = ("g,y\n" + "a,1\n" * 100_000 + "Zürich,2\n").encode("cp1252")
    assert read_table(data).frame["g"].iloc[-1] == "Zürich"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b",,\n \n", "empty"),
        (b"x,y\n", "no rows"),
        (b"a,b\nred,green\nblue,black\n", "no column of numbers"),
        (bytes(range(256)) * 4, "binary"),
        (b"%PDF-1.7 ...", "PDF"),
        (b"<html><table>", "HTML"),
        (b"a,b,c\n1,2,3\n4,5,6\n7,8", "cut off: its last row, 4"),
        (b'a,b\n1,2\n"x,1\n"y",2\n', "quote opens on line 3"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", "Row 2 has 4 cells"),
        (b"name,pay\nAnn,1,200\nBob,2,500\n", "Row 2 has 3 cells"),
        (b"x,y\n1,2,5\n2,3,5\n", "Row 2 has 3 cells"),
        (b"a b c\n1 2 3\n40 6\n7 8 9\n", "Row 3 has 2 of 3"),
        (b"a b\n1 2\n30 4 million\n5 6\n", "Row 3 has 3 cells"),
        (b"a b\n1 2\n30 4 5\n5 6\n", "Row 3 has 3 cells"),
        (b"x, y\n1, 2.5\n2, 3,5\n3, 4.5\n", "Row 3 has 3 cells"),
        (b"net sales cost\n1 2\n3 4\n", "more names"),
    ],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(LinregError, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "klingon"),
        ({"separator": ";;"}, "separator"),
        ({"decimal": "x"}, "decimal"),
        ({"header": -1}, "header"),
        ({"header": 9}, "past the end"),
        ({"numbers": ["z"]}, "no column “z”"),
        ({"numbers": ["x"], "categories": ["x"]}, "both"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(LinregError, match=cause):
        read_table(b"x,y\n1,2\n", **options)


def test_sources(tmp_path):
    path = tmp_path / "named like a workbook.xlsx"
    path.write_bytes(b"x,y\n1,2\n3,4\n")
    for source in (path, str(path), io.BytesIO(path.read_bytes())):
        assert cells(read_table(source)) == XY
    for source in (tmp_path, tmp_path / "absent.csv", io.StringIO("x\n1"), 7):
        with pytest.raises(LinregError, match=r"Cannot open|binary file"):
            read_table(source)


def test_limits(monkeypatch):
    monkeypatch.setenv("LINREG_MAX_MB", "1")
    for data, limit in [
        (io.BytesIO(b"1\n" * 2**20), "1 MB"),
        (b"1," * 10_000 + b"1\n", "10,000"),
        (b"1,2\n" * 130_000, "250,000 cells"),
        (b"1,2\n" * 1000 + b"," * 5000 + b"\n", "250,000 cells"),
    ]:
        with pytest.raises(LinregError, match=limit):
            read_table(data)


def test_a_table_prints_its_notes_as_text():
    table = read("<b>x</b>,y\n1,2\n<i>,4\n")
    assert "2 × 2" in repr(table)
    assert table.notes[0] in repr(table)
    assert not any(tag in table._repr_html_() for tag in ("<b>", "<i>"))


def test_the_last_of_a_doubling_series_is_no_total():
    text = "run,items,bytes\n" + "".join(f"r{i},{2**i},{8 * 2**i}\n" for i in range(17))
    assert len(read(text).frame) == 17
