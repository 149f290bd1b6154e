"""The scenes of the Bias and variance page: their controls, and the words under them."""

from collections.abc import Callable

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linreg.design.terms import MAX_DEGREE
from linreg.figures.charts.views import Frames
from linreg.figures.engine.scene import Scene
from linreg.figures.teaching import resampling, sparsity, tradeoff
from linreg.methods.registry import METHODS
from linreg.support.arrays import Floats
from linreg.support.settings import Link, Number, OneOf
from linreg.teaching import simulation, sparse_truth
from linreg.teaching.bootstrap import Fan, bootstrap_fan
from linreg.teaching.simulation import Decomposition, Experiment, bias_variance
from linreg.teaching.sparse_truth import SparseExperiment
from linreg.ui.controls import live
from linreg.ui.controls.models import (
    choose_drawing,
    choose_method,
    choose_method_for,
    choose_model,
)
from linreg.ui.controls.sidebar import choose_data
from linreg.ui.controls.widgets import control, toolbar
from linreg.ui.hosting import cache
from linreg.ui.hosting.run import Waiting
from linreg.ui.state import settings
from linreg.ui.views.sweep import show_sweep
from linreg.workflow import links
from linreg.workflow.ranges import stops

SCENE = OneOf(
    "scene",
    "Scene",
    "curve",
    {"curve": "A known curve", "sparse": "Many features", "data": "Your data"},
)
_TRUTH = OneOf(
    "truth",
    "True curve",
    Experiment.truth,
    {"peak": "A peak", "ex0": "ex0's formula", "line": "A line", "step": "A step"},
)
_DEGREE = Number(
    "terms",
    "Polynomial degree",
    Experiment.degree,
    1,
    MAX_DEGREE,
    help="Ridge and LASSO shrink the coefficients of a polynomial of this degree.",
)
_SEED = Number("sample_seed", "Seed of the samples", 0, 0, 10**6)
_EX0_NOISE = 0.06  # its wave is a tenth as tall as the other curves


def short_names(link: Link) -> dict[str, str]:
    method = METHODS.get(settings.text(links.METHOD, link))
    if settings.text(SCENE, link) == "data" or not (method and method.parameter):
        return {}
    return {method.parameter.name: tradeoff.setting(method.name)}


def known_curve(bar: DeltaGenerator) -> None:
    with bar:
        method, seed = choose_method("ols"), _seed()
    with st.sidebar:
        truth = control(_TRUTH, then=lambda: settings.forget("noise"), linked=True)
        noise = _noise("noise", _EX0_NOISE if truth == "ex0" else Experiment.noise)
        n = _rows("n", Experiment.n, then=_fit_degree_to_rows)
        penalized = method.linear and method.parameter
        degree = control(_DEGREE, linked=True) if penalized else Experiment.degree
        experiment = Experiment(truth, noise, n, degree, seed)
    results = cache.shared("curve", method.name, experiment)

    def decompose(values: Floats) -> Decomposition:
        return results(values.tobytes()).get(lambda: bias_variance(method.name, values, experiment))

    def build(*typed: float) -> Scene:
        whole = decompose(stops(experiment.default_values(method.name), 2))
        return tradeoff.scene(experiment, whole, decompose(np.array(typed)) if typed else whole)

    # The slider opens at the best value and then stays, so that one thing changes at a time.
    settings.put(tradeoff.setting(method.name), live.show("curve", results, build, build)[0])
    _explain(
        r"\begin{aligned} \mathbb{E}\,(y - \hat f)^2 &= (\mathbb{E}\hat f - f)^2 && \text{bias}^2"
        r"\\ &+ \mathbb{E}\,(\hat f - \mathbb{E}\hat f)^2 && \text{variance}"
        r"\\ &+ \sigma^2 && \text{noise} \end{aligned}",
        "Imagine running the study many times. Each run measures the true curve $f$ at the same "
        r"evenly spaced $x$, with fresh noise, and gives its own fit $\hat f$. A stiff method is "
        "wrong in the same way each time: that is **bias**. A supple one is wrong in a new way "
        "each time: that is **variance**. No method can predict the **noise** in a new $y$. "
        "Each figure is averaged along the curve.\n\n**Try it.** Slide from end to end and watch "
        "the grey gap and the fan. Then add noise, or rows, in the sidebar: where does the best "
        "value go?",
    )


def many_features(bar: DeltaGenerator) -> None:
    usual = SparseExperiment()
    with bar:
        seed = _seed()
    with st.sidebar:
        widest = sparse_truth.FEWEST_FEATURES, sparse_truth.MOST_FEATURES
        p = control(Number("p", "Features, p", usual.p, *widest, 5), linked=True)
        n, label = _rows("sparse_n", usual.n), "Correlation of neighbouring features"
        correlation = control(Number("rho", label, usual.correlation, 0.0, 0.99, 0.1), linked=True)
        experiment = SparseExperiment(n, p, correlation, _noise("sparse_noise", usual.noise), seed)
    live.show("sparse", cache.shared("sparse", experiment), lambda: sparsity.scene(experiment))
    _explain(
        r"\begin{aligned} \text{LASSO:}\ & \mathrm{RSS} + \lambda \textstyle\sum_j |w_j|"
        r"\\ \text{Ridge:}\ & \mathrm{RSS} + \lambda \textstyle\sum_j w_j^2 \end{aligned}",
        "The signal keeps a variance of 1; the slider shares it among more features. LASSO bets "
        "that most coefficients are 0, and ridge that all are small. The better bet depends on the "
        "truth. Here each method gets the λ with the least true test error; with real data, "
        "cross-validation has to estimate it.",
    )


def own_data(bar: DeltaGenerator) -> None:
    workspace = choose_data()
    with bar:
        method, drawing = choose_method_for(workspace), choose_drawing(workspace)
    if drawing is None:
        raise Waiting("The fan is drawn along a feature. Add one whose values vary.")
    picture = st.container()
    with toolbar():
        results, seed = choose_model(workspace, method), _seed()

    def fan(values: Floats) -> Fan:
        return results.cache("fan", drawing, seed, values.tobytes()).get(
            lambda: bootstrap_fan(results.model, values, drawing, seed), "Refitting to resamples"
        )

    def build(whole: Frames, at: Frames) -> Scene:
        pairs = ((frames.summary, fan(frames.summary.values)) for frames in (whole, at))
        return resampling.scene(results.model, *pairs)

    with picture:
        show_sweep(results, "bootstrap", drawing, build, seed)
    _explain(
        r"\text{spread}^2 = \frac{1}{B - 1} \sum_{b=1}^{B} \left(\hat f_b - \bar f\right)^2",
        "With real data the truth is unknown, and there is only one training set. The bootstrap "
        "makes $B$ more, by drawing its rows with replacement. How far the refits differ estimates "
        "the **variance**. **Bias** is distance from the truth, so no resampling can show it.",
    )


def _noise(name: str, default: float) -> float:
    label = "Noise, as a standard deviation"
    return control(Number(name, label, default, 0.01, 5.0, default / 5), linked=True)


def _rows(name: str, default: int, then: Callable[[], None] | None = None) -> int:
    limits = simulation.FEWEST_ROWS, simulation.MOST_ROWS
    setting = Number(name, "Rows in a training set, n", default, *limits, 10)
    return control(setting, then=then, linked=True)


def _fit_degree_to_rows() -> None:
    """n rows fix no polynomial above degree n − 1."""
    highest = int(settings.text("n")) - 1
    if settings.get(Number(tradeoff.DEGREE_SETTING, "", 1.0, 1.0, MAX_DEGREE)) > highest:
        settings.put(tradeoff.DEGREE_SETTING, highest)


def _seed() -> int:
    """The button and the seed. Meant for a horizontal container."""
    following = (settings.get(_SEED) + 1) % _SEED.high
    st.button("Draw new samples", on_click=settings.put, args=(_SEED, following))
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        st.caption("Seed", width="content")
        return control(_SEED, labelled=False, linked=True, width=80)


def _explain(formula: str, words: str) -> None:
    left, right = st.columns([2, 3], vertical_alignment="center")
    left.latex(formula)
    right.markdown(words)
