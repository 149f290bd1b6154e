"""Bias and variance: why a fit can be too stiff or too supple."""

from linreg.ui.controls import widgets
from linreg.ui.controls.models import toolbar
from linreg.ui.state import settings
from linreg.ui.views import lab
from linreg.ui.views.page import page

with page("Bias and variance", "Too stiff a fit misses the truth; too supple a fit chases noise."):
    with (bar := toolbar()):
        scene = widgets.segments(
            "scene", "Scene", lab.SCENES, "curve", label_visibility="collapsed"
        )
    settings.show_in_address("scene", scene)
    if scene == "curve":
        lab.known_curve(bar)
    elif scene == "sparse":
        lab.many_features(bar)
    else:
        lab.own_data(bar)
