from linreg.ui.controls.models import (
    choose_drawing,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import toolbar
from linreg.ui.views import compare as parts
from linreg.ui.views import pinned
from linreg.ui.views.page import page
from linreg.workflow.comparison import compare

with page("Compare", "Every method, tuned and scored on the same rows."):
    chosen = choose_data()
    workspace = parts.with_test_rows(chosen)
    own_split = workspace is not chosen
    with toolbar():
        options = parts.choose_options()
        drawing = choose_drawing(workspace)
    workspace, analyses = pinned.on_shared_rows(workspace)
    cache = workspace.cache("comparison", repr(options))
    comparison = cache.get(
        lambda: compare(workspace.problem, **workspace.folding, **options), "Comparing"
    )
    if models := pinned.candidates(analyses):
        cache, methods = cache(repr(models)), comparison
        comparison = cache.get(lambda: methods.joined(workspace.data.frame, models), "Comparing")
    parts.verdict(comparison, own_split)
    parts.scores(comparison, cache)
    parts.fits(comparison, drawing, cache)
    parts.take_away(comparison, workspace, options, analyses)
