from linreg.methods.registry import METHODS
from linreg.ui.views.page import page
from linreg.ui.views.penalized import penalized_view

with page("Ridge", "A penalty on squared coefficients shrinks them all, and steadies the fit."):
    penalized_view(METHODS["ridge"])
