from linreg.ui.views.penalized import penalized_page

penalized_page("ridge", "A penalty on squared coefficients shrinks them all, and steadies the fit.")
