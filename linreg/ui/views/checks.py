"""Under a linear fit: what its residuals show, each with its evidence and its cures."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from linreg.figures.charts.findings import describe, overall, picture
from linreg.figures.charts.residuals import ResidualPlots
from linreg.figures.engine.chart import Chart
from linreg.figures.engine.text import shorten
from linreg.methods import ols
from linreg.support.settings import OneOf
from linreg.ui.controls import live
from linreg.ui.controls.weights import standard_errors
from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.hosting.run import current, plain
from linreg.ui.state import columns, settings
from linreg.ui.state.workspace import Results
from linreg.ui.views.page import PAGES, section
from linreg.workflow import links
from linreg.workflow.analysis import Fitting
from linreg.workflow.checks.cure import Cure
from linreg.workflow.checks.findings import Finding, check, why_unchecked
from linreg.workflow.checks.subject import Subject

_KINDS = "spread", "influence", "bend", "correlation", "collinearity"
_EVIDENCE = OneOf("evidence", "The finding whose picture is open", "", {k: k for k in _KINDS})
_PLOT = OneOf(
    "plot",
    "Another plot of the residuals",
    "none",
    {
        "none": "More plots…",
        "scale": "Scale–location",
        "order": "Row order",
        "added": "Added variable",
    },
)
_ADDED = OneOf("added", "The term that is added", "", {})


def show_checks(results: Results) -> None:
    """Call it after the page's charts, which then never wait for it."""
    model = results.model
    if not model.method.linear:
        return
    st.header("What the residuals show")
    if reason := why_unchecked(len(model.problem.y_train), len(model.design.terms)):
        st.caption(reason)
        return
    with section():
        _show(results, _least_squares(results))


def _least_squares(results: Results) -> Results:
    """Of the same terms. A penalty's own residuals would change at each step of its slider."""
    own = {option.keyword for option in ols.METHOD.options}
    options = tuple(pair for pair in results.fitting.settings if pair[0] in own)
    fitting = Fitting(ols.METHOD.name, options, errors=standard_errors(results.workspace.data))
    return results if fitting == results.fitting else Results(results.workspace, fitting)


def _show(results: Results, checked: Results) -> None:
    problem, parameter, fit = results.model.problem, results.model.method.parameter, checked.fit(0)
    assert isinstance(fit, ols.LeastSquaresFit)
    penalised = bool(parameter and parameter.label == "penalty")
    checks = checked.cache("checks", penalised).get(
        lambda: check(problem, fit, penalised=penalised), "Checking the residuals"
    )

    def draw(make: Callable[[ResidualPlots], Chart], name: str, term: str = "") -> None:
        plots = ResidualPlots(Subject.of(problem, fit))
        live.charts(f"checks_{name}", checked.cache(term), lambda: [make(plots)], columns=1)

    if parameter:
        st.caption("These checks are of least squares with the same terms, as its page shows it.")
    for finding in checks.findings:
        kind = type(finding).__name__.lower()
        with st.container(key=f"finding_{kind}"):
            if _show_finding(checked, finding, kind):
                draw(lambda plots, finding=finding: picture(finding, plots), kind)  # type: ignore[misc]
    if words := overall(checks):
        st.caption(words)
    if checks.skipped:
        return
    with toolbar():
        plot = control(_PLOT, labelled=False, width=190)
        terms = {term: term for term in fit.stderr.dropna().index} if plot == "added" else {}
        setting = replace(_ADDED, choices=terms, default=next(iter(terms), ""))
        term = control(setting, labelled=False, width=240) if terms else ""
    if term:
        draw(lambda plots: plots.added_variable(term), plot, term)
    elif plot in ("scale", "order"):
        draw(ResidualPlots.row_order if plot == "order" else ResidualPlots.scale_location, plot)


def _show_finding(checked: Results, finding: Finding, kind: str) -> bool:
    """Returns whether its picture is open."""
    words, is_open = (
        describe(finding, checked.model.problem.target),
        settings.get(_EVIDENCE) == kind,
    )
    icon = (
        ":green[:material/check_circle:]" if finding.allowed_for else ":orange[:material/warning:]"
    )
    st.markdown(f"{icon} **{plain(words.headline)}.** {plain(words.meaning)}")
    with toolbar():
        for number, cure in enumerate(finding.cures):
            label, key = plain(shorten(cure.label, 70)), f"cure_{kind}_{number}"
            pressed = st.button(label, key, on_click=_apply, args=(checked, cure))
            if pressed and cure.method and current.get().title != "Explore":
                st.switch_page(PAGES["Explore"], query_params=settings.chosen())
        st.button(
            "Hide the picture" if is_open else "Show the picture",
            f"evidence_{kind}",
            on_click=_open,
            args=("" if is_open else kind,),
            type="tertiary",
            icon=":material/scatter_plot:",
        )
        st.caption(plain(words.statistic), width="content")
    return is_open


def _open(kind: str) -> None:
    if kind:
        settings.put(_EVIDENCE, kind)
    else:
        settings.forget(_EVIDENCE)


def _apply(checked: Results, cure: Cure) -> None:
    before = checked.analysis()
    old, new = links.to_link(before), links.to_link(replace(cure, formula=None).applied(before))
    settings.forget(_ADDED, *(old.keys() - new.keys()))
    for name, texts in new.items():
        if texts != old.get(name):
            settings.put(name, texts)
    if cure.formula:
        columns.put_model(checked.workspace.data, cure.formula)
    if cure.formula or cure.weight_power:
        settings.forget_fit()
