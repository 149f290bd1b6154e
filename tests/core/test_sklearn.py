import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import linreg
from linreg.sklearn import LWLR, Lasso, LeastSquares, Ridge
from tests.core.cases import case


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [LeastSquares, Ridge, Lasso, LWLR])
def test_estimator_checks(estimator):
    results = check_estimator(estimator())
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(("estimator", "name"), [(Ridge, "lam"), (Lasso, "lam"), (LWLR, "k")])
def test_grid_search_agrees_with_cross_validate(estimator, name):
    X, y = case("plain", 0, 50, 3)
    values = [1, 3, 10]
    search = GridSearchCV(estimator(), {name: values}, scoring="neg_mean_squared_error").fit(X, y)
    ours = linreg.cross_validate(estimator.__name__.lower(), X, y, values, 5, shuffle=False)
    assert_allclose(-search.cv_results_["mean_test_score"], ours.mse)
    assert search.best_params_[name] == ours.best


def test_a_pipeline_reproduces_the_abalone_fit():
    data = linreg.load_dataset("abalone")
    X, y = data.iloc[:, :-1], data.iloc[:, -1]
    coder = make_column_transformer((OneHotEncoder(drop="first"), ["sex"]), remainder="passthrough")
    assert make_pipeline(coder, LeastSquares()).fit(X, y).score(X, y) == pytest.approx(0.537884403)


def test_coefficients_and_column_names_are_exposed():
    model = LeastSquares().fit(pd.DataFrame({"dose": np.arange(1, 6)}), [2, 1, 4, 3, 5])
    assert_allclose([model.intercept_, *model.coef_], [0.6, 0.8])
    assert model.result_.pvalues["dose"] == pytest.approx(0.104088, abs=1e-6)
