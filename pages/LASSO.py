from linreg.methods import METHODS
from linreg.ui.page import page
from linreg.ui.penalized import penalized_view

with page("LASSO", "A penalty on absolute coefficients sets some to zero, and so picks features."):
    penalized_view(METHODS["lasso"])
