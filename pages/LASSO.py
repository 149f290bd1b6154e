from linreg.methods.registry import METHODS
from linreg.ui.views.page import page
from linreg.ui.views.penalized import penalized_view

with page("LASSO", "A penalty on absolute coefficients sets some to zero, and so picks features."):
    penalized_view(METHODS["lasso"])
