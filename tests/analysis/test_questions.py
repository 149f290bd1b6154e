"""What a file leaves in doubt is asked on every page, and an answer is a reading option."""

import io

import pandas as pd
import pytest

import linreg
from linreg.tables import to_csv
from linreg.workflow.second_file import read_new_rows
from tests.analysis.screen import numbers, select, table, upload
from tests.analysis.test_pages import PLAIN, by_column, words
from tests.app.driver import problems, run

KIDS = b"kids,age,y\nNone,20,1\n1,31,2\n2,35,3\nNone,28,1.5\n3,44,4\n1,25,2.5\n"


def answer(app, question, which):
    return app.button(key=f"answer_loaded_{question}_{which}").click().run()


@pytest.mark.parametrize("page", ["", "Data", "Ridge", "Compare", "Predict"])
def test_only_a_doubtful_file_is_asked_about(page):
    assert "is “None” a missing value, or 0?" in words(run(page, KIDS))
    assert not [button for button in run(page, PLAIN).button if "answer" in (button.key or "")]


def test_an_answer_reaches_the_link_the_script_and_a_second_file():
    app = answer(run("Predict", KIDS, method="ols", features="kids", rows="file"), 0, 1)
    assert "missing value, or 0" not in words(app)
    assert (app.query_params["zero"], app.query_params["features"]) == ("kids=None", "kids")
    upload(app, "new", b"kids\nNone\n2\n")
    line = linreg.ols([0, 1, 2, 0, 3, 1], [1, 2, 3, 1.5, 4, 2.5])
    assert numbers(table(app, "prediction").prediction) == pytest.approx(line.predict([0, 2]), 1e-5)
    assert app.code[0].value.count("zero=['kids=None']") == 2


def test_the_order_of_dates_and_the_merging_of_labels_can_be_set():
    app = run(
        "Data", b"day,lot,x,y\n01/02/2024,aB1,1.5,2\n03/02/2024,Ab1,2,1\n09/04/2024,Ab1,4,7\n"
    )
    select(app, "Dates such as 01/02/2024").set_value("month first").run()
    app.toggle(key="reading_loaded_keep_spellings").set_value(True).run()
    assert table(app, "lot").lot.tolist() == ["aB1", "Ab1", "Ab1"]
    assert table(app, "lot").day.iloc[0].startswith("2024-01-02")


def test_a_correction_outlasts_a_change_of_sheet_while_its_column_exists():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for name in ("one", "two"):
            columns = {name: [1, 2, 2, 1], "floor": [1, 2, 1, 2], "y": [3, 1, 2, 7]}
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
    app = run("Data", file.getvalue(), categories=["one", "floor"])
    select(app, "Sheet").set_value("two").run()
    assert by_column(app, "Role") == {"two": "number", "floor": "category", "y": "target"}


def test_a_correction_outlasts_a_change_of_encoding():
    data = "piętro,y\n1,2\n2,1\n1,4\n2,9\n".encode("cp1250")
    app = run("Data", data, encoding="cp1252", categories="piêtro")
    select(app, "Encoding").set_value("cp1250").run()
    assert by_column(app, "Role") == {"piętro": "category", "y": "target"}


def second_file(text):
    frame = pd.DataFrame({"x": [1, 2, 3, 5], "z": [2, 1, 4, 4], "y": [1, 3, 2, 6]})
    data = linreg.prepare(frame, "y", ["x", "z"])
    new, _ = read_new_rows(text.encode(), data)
    return linreg.predict_rows(data, linreg.ols(data.X_train, data.y_train), new)


def test_unused_columns_of_a_second_file_come_back_as_written():
    columns = {
        "ean": ["4006381333931", "4006381333948"],
        "phone": ["+4917612345678", "+4917612345679"],
        "version": ["1.10", "1.1"],
        "well": ["12E3", "12E4"],
        "lot": ["aB1", "Ab1"],
    }
    predictions = second_file(
        pd.DataFrame({"x": [1, 2], "z": [3, 4]} | columns).to_csv(index=False)
    )
    saved = pd.read_csv(io.BytesIO(to_csv(predictions)), dtype=str)
    assert saved[list(columns)].to_dict("list") == columns


def test_one_new_row_with_a_blank_feature_is_a_row():
    assert second_file("x,z\n2,\n").note.tolist() == ["Not predicted: z is missing."]


@pytest.mark.parametrize(("typed", "value"), [("1.250,5", 1250.5), ("1.250", 1250), ("2,5", 2.5)])
def test_typed_numbers_follow_the_files_decimal_mark(typed, value):
    app = run("Predict", b"x;y\n1,5;3\n2,5;5\n4,25;8,5\n7;14\n", method="ols")
    assert numbers(table(app, "prediction").prediction) == pytest.approx([2 * 3.375])
    app.session_state["typed_last"] = ("x", "y"), {"x": [typed]}
    app.switch_page("pages/Data.py").run().switch_page("pages/Predict.py").run()
    assert problems(app) == []
    assert numbers(table(app, "prediction").prediction) == pytest.approx([2 * value])
