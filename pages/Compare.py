from linreg.ui.controls.models import (
    choose_drawing,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import toolbar
from linreg.ui.views import compare as parts
from linreg.ui.views.page import page
from linreg.workflow.comparison import compare

with page("Compare", "Every method, tuned and scored on the same rows."):
    chosen = choose_data()
    workspace = parts.with_test_rows(chosen)
    with toolbar():
        options = parts.choose_options()
        drawing = choose_drawing(workspace)
    cache = workspace.cache("comparison", repr(options))
    comparison = cache.get(
        lambda: compare(workspace.problem, **workspace.folding, **options), "Comparing"
    )
    parts.verdict(comparison, own_split=workspace is not chosen)
    parts.scores(comparison, cache)
    parts.fits(comparison, drawing, cache)
    parts.take_away(comparison, workspace, options)
