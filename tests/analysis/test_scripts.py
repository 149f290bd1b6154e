"""Each page's "Show the code" runs as it stands, and gives the numbers on the screen."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.analysis.screen import numbers, table, upload
from tests.app.driver import ROOT, problems, run, table_with

NAMES = ['it\'s "x"', "back\\slash\\n\\", "two\nlines", "{g} '''\"\"\"", "größe %s"]
random = np.random.default_rng(0)
FRAME = pd.DataFrame(random.normal(size=(60, 5)).round(4), columns=NAMES)
FRAME[NAMES[2]] = random.integers(1, 4, 60)
FRAME[NAMES[3]] = random.choice(["a'\n\"b", "c\\"], 60)
FRAME[NAMES[4]] += FRAME[NAMES[0]] ** 2 + FRAME[NAMES[1]]
FRAME.iloc[::11, 0] = -200
OPTIONS = {"missing": "-200", "encoding": "cp1250", "categories": "two lines", "seed": "3"}


def saved(frame):
    return frame.to_csv(sep=";", decimal=",", index=False).encode("cp1250")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "table.csv").write_bytes(saved(FRAME))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def open_page(page, **address):
    app = run(page, saved(FRAME), **OPTIONS, **address)
    assert problems(app) == [] and not any("default" in w.value for w in app.warning)
    return app


def execute(app):
    variables = {}
    exec(app.code[0].value, variables)
    return variables


def close(shown, computed, digits):
    expected = np.asarray(computed, dtype=float)
    np.testing.assert_allclose(numbers(shown), expected, rtol=5.01 * 10.0**-digits)


@pytest.mark.parametrize("method", ["ols", "lwlr", "ridge", "lasso"])
def test_explore(method, capsys):
    app = open_page("", method=method, split="random", degree="2", kernel="exponential", folds="5")
    execute(app)
    printed, shown = capsys.readouterr().out, table_with(app, "RMSE").loc["RMSE"]
    found = re.findall(r"(?:rmse=|RMSE: )([-\d.e]+)", printed)
    assert list(map(float, found)) == pytest.approx(shown.tolist(), rel=1e-9)


def test_data():
    app = open_page("Data")
    made, shown = execute(app), table(app, "Role")
    summary = made["linreg"].summarize(made["frame"])
    assert shown.Column.tolist() == [" ".join(name.split()) for name in NAMES]
    assert shown.Missing.tolist() == summary.missing.tolist() == [6, 0, 0, 0, 0]
    close(shown[["Mean", "SD", "Median"]], summary[["mean", "sd", "median"]], 8)
    assert made["r"].shape == (3, 3)


def test_compare_in_a_fresh_process():
    app = open_page("Compare", kernel="exponential", fold_order="file")
    command = [
        sys.executable,
        "-X",
        "utf8",
        "-c",
        f"import sys; sys.path[0] = {str(ROOT)!r}\n{app.code[0].value}",
    ]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    verdict, *lines = printed.splitlines()
    assert f"**{verdict}**" in [text.value.replace("\\", "") for text in app.markdown]
    for label, row in table(app, "test RMSE").iterrows():
        figures = next(line for line in lines if line.startswith(label)).split()[-9:]
        row = pd.concat([row.iloc[1:], row.iloc[:1]])  # the page leads with the last column
        close(row, figures, 3)
        close(row.iloc[1:5], figures[1:5], 4.9)
    close(table(app, "Ridge"), execute(app)["comparison"].coefficients(), 6)


@pytest.mark.parametrize(("method", "value"), [("lwlr", {"k": "1.234"}), ("lasso", {"lam": "2.5"})])
def test_predict_typed_rows(method, value):
    app = open_page("Predict", method=method, degree="3", **value)
    made = execute(app)
    close(table(app, "prediction").prediction, made["predictions"].prediction, 6)
    assert "={}".format(*value.values()) in app.code[0].value


def test_predict_a_second_file(folder):
    new, name = saved(FRAME.head(13).iloc[:, 3::-1].rename(columns=str.upper)), "it's new.csv"
    (folder / name).write_bytes(new)
    app = upload(open_page("Predict", method="ols", rows="file", level="90"), "new", new, name)
    made, shown = execute(app)["predictions"], table(app, "prediction")
    assert made.prediction.isna().sum() == 2
    ends = [f"{kind}_{end}" for kind in ("prediction", "confidence") for end in ("low", "high")]
    close(shown.iloc[:, :5], made[["prediction", *ends]], 6)


def test_the_manuals_example(capsys):
    manual = (ROOT / "docs" / "analysis.md").read_text(encoding="utf-8")
    made = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], made)
    assert made["comparison"].verdict in capsys.readouterr().out
    predictions = made["linreg"].predict_rows(made["data"], made["fit"], made["new"]).prediction
    assert predictions.isna().tolist() == [False, True]
