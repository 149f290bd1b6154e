import io

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from linreg.ui.controls import roles
from linreg.ui.hosting import cache
from linreg.ui.state import settings
from tests.analysis.screen import click, numbers, select, table, upload
from tests.app.driver import problems, run
from tests.app.test_awkward_input import TABLES, WIDE

PLAIN = b"x,y\n1.5,2\n2,1\n3,4\n4,3\n5,5\n"
MIXED = b"""id,size,floor,town,price
1,50.5,1,a,9
2,61,2,b,12
3,-200,1,a,11
4,80,3,b,17
5,72,2,a,13
6,66,3,b,14
"""


def words(app):
    shown = (*app.markdown, *app.caption, *app.info, *app.warning, *app.error)
    return " ".join(text.value for text in shown).replace("\\", "").replace("\u2060", "")


def by_column(app, what):
    return table(app, "Role").set_index("Column")[what].to_dict()


@pytest.mark.parametrize("page", ["Data", "Compare", "Predict"])
@pytest.mark.parametrize("name", TABLES)
def test_small_and_odd_tables_get_a_view(name, page):
    app = run(page, TABLES[name].encode())
    assert problems(app) == []
    assert len(table(app, {"Data": "Role", "Compare": "test RMSE", "Predict": "prediction"}[page]))


def test_a_missing_code_is_offered_and_its_rows_are_listed():
    app = run("Data", MIXED)
    assert by_column(app, "Left out by default")["id"] == "It looks like an ID"
    click(app, r"\-200 is missing")
    assert numbers(by_column(app, "Mean")["size"]) == pytest.approx(65.9)
    assert "1 of 6 rows" in words(app)
    assert app.dataframe[-1].value.index.tolist() == [3]
    assert app.query_params["missing"] == "-200"


def test_the_encoding_is_named_beside_its_override():
    app = run("Data", "długość,łuk\n1.5,2\n2,1\n3,4\n".encode("cp1250"))
    assert select(app, "Encoding").options[0].startswith(("cp1252", "gb18030"))
    select(app, "Encoding").set_value("cp1250").run()
    assert by_column(app, "Role") == {"długość": "number", "łuk": "target"}


def test_a_refused_file_leaves_the_data_and_can_be_tried_again():
    app = upload(run("Data", PLAIN), "sidebar", b"a~b\n1.5~2\n2~7\n4~3\n", "odd.txt")
    assert "odd.txt was not loaded" in words(app)
    assert list(by_column(app, "Role")) == ["x", "y"]
    retry = app.selectbox(key="reading_refused_separator")
    retry.options.append("~")
    retry.set_value("~").run()
    assert list(by_column(app, "Role")) == ["a", "b"]
    assert not app.warning


def test_an_override_that_fails_keeps_the_others():
    app = run("Data", MIXED, missing="-200", target="size")
    select(app, "Names are in").set_value(40).run()
    assert "past the end" in words(app)
    click(app, "Keep the data as it is")
    assert by_column(app, "Missing")["size"] == 1
    assert by_column(app, "Role")["size"] == "target"


def test_sheets_can_be_picked():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for name in ("one", "two"):
            frame = pd.DataFrame({f"x {name}": [1.5, 2, 4], "y": [3, 1, 2]})
            frame.to_excel(book, sheet_name=name, index=False)
    app = run("Data", file.getvalue(), features="x one")
    select(app, "Sheet").set_value("two").run()
    assert by_column(app, "Role") == {"x two": "number", "y": "target"}
    assert not app.warning


def test_pasted_cells():
    app = run("Data")
    app.text_area(key="pasted").set_value("net\tcost\n1,5\t2\n2,5\t7\n")
    assert by_column(click(app, "Use these cells"), "Mean") == {"net": "2", "cost": "4.5"}


def test_a_table_with_no_target_can_still_be_seen():
    app = run("Data", PLAIN, categories=["x", "y"])
    assert "nothing to predict" in words(app)
    assert table(app, "x").x.tolist() == ["1.5", "2", "3", "4", "5"]


@pytest.mark.parametrize(
    ("edits", "target", "features", "categories"),
    [
        ([("floor", "category")], "price", ["size", "floor", "town"], ["floor"]),
        ([("floor", "category"), ("floor", "target")], "floor", ["size", "town", "price"], []),
        ([("id", "number"), ("town", "ignored")], "price", ["id", "size", "floor"], []),
        ([("price", "ignored")], "floor", ["size", "town"], []),
    ],
)
def test_roles_reach_the_sidebar(monkeypatch, edits, target, features, categories):
    app, waiting = run("Data", MIXED, ridge_value="5"), list(edits)

    def edit(source, names):
        """In place of the grid, which only a browser can click."""
        assert roles.assign_role(source, *waiting.pop(0)) is None
        assert "ridge_value" not in settings.chosen()
        st.stop()

    with monkeypatch.context() as patch:
        patch.setattr(roles, "role_table", edit)
        for _ in edits:
            app.run()
    app.run()
    assert problems(app) == [] and not waiting
    assert (select(app, "Target").value, app.multiselect(key="widget_features").value) == (
        target,
        features,
    )
    shown = by_column(app, "Role")
    assert [name for name in shown if shown[name] == "category" and name != "town"] == categories
    assert shown[edits[-1][0]] == edits[-1][1]


def test_cells_sent_to_the_browser_are_bounded():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1200, 50)).round(2)).add_prefix("c")
    frame.iloc[50:, 0] = np.nan
    app = run("Data", frame.assign(c1="word " * 200).to_csv(index=False).encode(), features="c0")
    assert problems(app) == []
    assert max(element.value.size for element in app.dataframe) == 30_000
    assert table(app, "c1").c1.str.len().max() == 300


def test_compare_sets_rows_aside_only_if_the_visitor_has_not():
    assert "40 test rows, a random 20%" in words(run("Compare"))
    assert "scored on 60 test rows." in words(run("Compare", split="last", test="30"))


def test_compare_goes_on_without_the_methods_that_refuse():
    app = run("Compare", WIDE)
    assert table(app, "test RMSE").index.tolist() == ["Ridge", "LASSO", "Predict the mean"]
    assert "Least squares is left out" in words(app)


def test_new_rows_stay_out_of_the_shared_cache_and_the_address():
    app = upload(run("Predict", rows="file"), "new", b"x\n0.25\n0.5\n")
    before, address = set(cache.shared.store._entries), dict(app.query_params)
    upload(app, "new", b"x\n0.75\n7\n")
    assert table(app, "note").note[2].startswith("Outside the training range")
    assert set(cache.shared.store._entries) == before
    assert dict(app.query_params) == address


def test_a_long_job_waits_for_a_click_and_an_endless_one_is_refused(monkeypatch):
    monkeypatch.setattr("linreg.workflow.budgets._PREDICTED_AT_ONCE", (1, 50))
    rows = b"size,floor,town\n" + b"60,2,a\n70,1,b\n" * 40
    app = upload(run("Predict", MIXED, rows="file", method="lwlr"), "new", rows)
    assert len(table(app, "prediction")) == 50
    with monkeypatch.context() as patch:
        patch.setattr("linreg.workflow.budgets._PREDICTED_AT_ALL", (360, 50))
        assert "at most 60 rows" in words(app.run())
        assert not [button for button in app.button if button.label.startswith("Predict all")]
    assert len(table(click(app.run(), "Predict all 80 rows"), "prediction")) == 80
