from linreg.methods import METHODS
from linreg.ui.page import page
from linreg.ui.penalized import penalized_view

with page("Ridge", "A penalty on squared coefficients shrinks them all, and steadies the fit."):
    penalized_view(METHODS["ridge"])
