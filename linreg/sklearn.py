"""The four methods as scikit-learn estimators. Needs the optional extra `sklearn`."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from linreg.methods.fit import LinearFit
from linreg.methods.lasso import lasso
from linreg.methods.lwlr import lwlr
from linreg.methods.ols import ols
from linreg.methods.ridge import ridge
from linreg.support.arrays import Floats
from linreg.support.weights import weights_of

__all__ = ["LWLR", "Lasso", "LeastSquares", "Ridge"]


class _Estimator(RegressorMixin, BaseEstimator):
    """After `fit`, `result_` is linreg's own fit; linear ones add `coef_` and `intercept_`."""

    _function: ClassVar[Any]
    _least_rows: ClassVar[int] = 1

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to numeric features. In a pipeline, encode categories in an earlier step."""
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=self._least_rows)
        weights, options = weights_of(sample_weight, len(y)), self.get_params()
        wide = X.shape[1] > (len(y) if weights is None else np.count_nonzero(weights))
        if hasattr(self, "feature_names_in_"):
            X = dict(zip(self.feature_names_in_, X.T, strict=True))
        if wide and not isinstance(self, _Penalized):
            # scikit-learn requires a fit, and its own is the least-norm one. That passes through
            # every row, so it is every local line too.
            self.result_ = ridge(X, y, 0, weights=weights, intercept=options["intercept"])
        else:
            self.result_ = self._function(X, y, weights=weights, **options)
        if isinstance(self.result_, LinearFit):
            self.coef_ = self.result_.coef.to_numpy(copy=True)
            self.intercept_ = self.result_.intercept
        return self

    def predict(self, X: Any) -> Floats:
        """Predictions for new rows."""
        check_is_fitted(self)
        return self.result_.predict(validate_data(self, X, reset=False))


class LeastSquares(_Estimator):
    """`linreg.ols` as an estimator."""

    _function = staticmethod(ols)

    def __init__(self, *, intercept: bool = True) -> None:
        self.intercept = intercept


class _Penalized(_Estimator):
    def __init__(
        self, lam: float = 1.0, *, standardize: bool = True, intercept: bool = True
    ) -> None:
        self.lam = lam
        self.standardize = standardize
        self.intercept = intercept


class Ridge(_Penalized):
    """`linreg.ridge` as an estimator."""

    _function = staticmethod(ridge)


class Lasso(_Penalized):
    """`linreg.lasso` as an estimator. `lam` is 2n times scikit-learn's `alpha`."""

    _function = staticmethod(lasso)


class LWLR(_Estimator):
    """`linreg.lwlr` as an estimator."""

    _function = staticmethod(lwlr)
    _least_rows = 2

    def __init__(
        self,
        k: float = 1.0,
        *,
        kernel: str = "gaussian",
        standardize: bool | None = None,
        intercept: bool = True,
    ) -> None:
        self.k = k
        self.kernel = kernel
        self.standardize = standardize
        self.intercept = intercept
