from linreg.ui.views.penalized import penalized_page

penalized_page(
    "lasso", "A penalty on absolute coefficients sets some to zero, and so picks features."
)
