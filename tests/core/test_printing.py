"""Results print whatever the output's encoding."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import linreg
from tests.app.driver import ROOT

SCRIPT = """
import linreg

table = linreg.read_table(sys.argv[1])
data = linreg.prepare(table.frame, "y", ["Δt"], test=0.25)
fit = linreg.ridge(data.X_train, data.y_train, 1)
for result in table, fit, fit.term_table(), linreg.compare(data), linreg.summarize(table.frame):
    print(result)
"""


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    path = tmp_path_factory.mktemp("printing") / "table.csv"
    path.write_text("Δt,y\n" + "".join(f"{i},{i * i % 17}\n" for i in range(40)), encoding="utf-8")

    def printed(encoding):
        command = [sys.executable, "-c", f"import sys{SCRIPT}", path]
        env = os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.check_output(command, env=env, cwd=ROOT)

    return printed


def test_cp1252_output_escapes_only_the_letters_that_it_lacks(printed):
    text = printed("utf-8").decode()
    assert all(letter in text for letter in "λΔ²")
    # Windows gives redirected output this error handler.
    assert printed("cp1252:surrogateescape") == text.encode("cp1252", "backslashreplace")


def test_a_p_value_too_small_for_a_float_is_a_bound():
    x = np.linspace(0, 1, 2000)
    fit = linreg.ols(pd.DataFrame({"p": x}), x + 0.01 * np.sin(1000 * x))
    assert fit.pvalues["p"] == fit.model_table()["p of F"] == 1e-300
    assert repr(fit).count("< 1e-300") == fit._repr_html_().count("&lt; 1e-300") == 1
