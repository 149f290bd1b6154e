"""Bias and variance: why a fit can be too stiff or too supple."""

from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.views import lab
from linreg.ui.views.page import page

SUMMARY = "Too stiff a fit misses the truth; too supple a fit chases noise."

with page("Bias and variance", SUMMARY, lab.short_names):
    with (bar := toolbar()):
        scene = control(lab.SCENE, buttons=True, linked=True)
    if scene == "curve":
        lab.known_curve(bar)
    elif scene == "sparse":
        lab.many_features(bar)
    else:
        lab.own_data(bar)
