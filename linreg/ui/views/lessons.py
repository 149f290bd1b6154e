"""The lessons of the Foundations page: each one's words, formula and picture."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from linreg.figures.engine.scene import Scene
from linreg.figures.teaching import (
    by_hand,
    collinearity,
    covariance,
    downhill,
    flattery,
    likelihood,
    outlier,
    zeros,
)
from linreg.support.settings import Link, OneOf
from linreg.ui.controls import live
from linreg.ui.controls.widgets import control
from linreg.ui.hosting import cache
from linreg.ui.state import settings


@dataclass(frozen=True)
class Lesson:
    tab: str
    title: str
    formula: tuple[str, ...]  # lines of LaTeX
    words: str  # Markdown
    task: str
    draw: Callable[[], object]
    short_names: dict[str, str] = field(default_factory=dict)  # of its sliders, in a link


def _show(name: str, build: Callable[..., Scene], *, typed: bool = False) -> None:
    live.show(name, cache.shared("lesson"), build, build if typed else None)


def _collinearity() -> None:
    cure = control(OneOf("cure", "Cure", "none", collinearity.CURES), buttons=True)
    _show(f"singular-{cure}", partial(collinearity.scene, cure), typed=True)


LESSONS = {
    "1": Lesson(
        "1 By hand",
        "Fit a line by hand",
        (r"\mathrm{RSS} = \sum_i (y_i - b - w x_i)^2",),
        "A line misses each point by a **residual**. Square the residuals and add them up: that "
        "is the residual sum of squares, RSS.\n\n**Least squares** is the line with the smallest.",
        "Shrink the squares with both sliders, until your RSS is the least.",
        partial(_show, "by-hand", by_hand.scene),
    ),
    "2": Lesson(
        "2 Descent",
        "The loss is a bowl",
        (
            r"\theta \leftarrow \theta - \eta\, \nabla (\mathrm{RSS}/n)",
            r"\hat\theta = (X^\top X)^{-1} X^\top y",
        ),
        "Each spot on these maps is one choice θ of intercept and slope. A ring joins choices of "
        "equal RSS. The loss is **convex**: one bowl, one bottom.\n\n**Gradient descent** steps "
        "downhill. The **closed form** jumps to the bottom.",
        "Raise η until the left track flies off. Then find the η at which the right one needs a "
        "single step.",
        partial(_show, "descent", downhill.scene),
    ),
    "3": Lesson(
        "3a Likelihood",
        "Why squares?",
        (
            r"y_i \sim \mathcal{N}(b + w x_i,\ \sigma^2)",
            r"\log L = \text{constant} - \frac{\mathrm{RSS}}{2\sigma^2}",
        ),
        "Suppose that each point is the line plus Gaussian noise. The **likelihood** $L$ "
        "multiplies the heights of the bells at the points.\n\nThe log of a bell is minus a "
        "square, so the likeliest line is the least-squares line.",
        "Tilt the line to make the product of the bars as large as you can.",
        partial(_show, "likelihood", likelihood.scene),
    ),
    "3b": Lesson(
        "3b Outlier",
        "Why not another power?",
        (r"\min_{b,\,w} \sum_i \lvert y_i - b - w x_i \rvert^p",),
        "The higher the power $p$, the more the largest residual counts. Under power 1 a point "
        "pulls no harder for being far away.\n\nOdd powers need the absolute value. Without it, "
        "misses above and below would cancel, and the sum would have no minimum.",
        "Start at 0 and raise the point. Which line ignores it?",
        partial(_show, "outlier", outlier.scene),
    ),
    "4": Lesson(
        "4a Covariance",
        "Covariance and correlation",
        (
            r"\mathrm{cov} = \frac{1}{n} \sum_i (x_i - \bar x)(y_i - \bar y)",
            r"r = \frac{\mathrm{cov}}{s_x\, s_y}",
        ),
        "A point on the same side of both means counts as positive, and one on opposite sides as "
        "negative. **Covariance** is the mean of those areas.\n\nDividing by the two standard "
        "deviations removes the units, and leaves the **correlation**, from −1 to 1.",
        "Slide to 0. The rectangles are still there: where did the covariance go?",
        partial(_show, "covariance", covariance.scene),
    ),
    "4b": Lesson(
        "4b Held out",
        "A high correlation proves little",
        (
            r"r = \mathrm{corr}(y,\ \hat y)",
            r"\mathrm{RMSE}^2 = \frac{1}{n} \sum_i (y_i - \hat y_{-i})^2",
        ),
        "Locally weighted regression (LWLR) fits a line to the points within about $k$ of each "
        "$x$. With a small $k$ it chases each of them, noise and all.\n\nThe fair test is "
        r"$\hat y_{-i}$: a row's prediction from all the **other** rows.",
        "Slide left until the correlation is at its best. Would you trust that curve?",
        partial(_show, "held-out", flattery.scene, typed=True),
        {"k": flattery.SETTING},
    ),
    "5": Lesson(
        "5 Singular",
        "When XᵀX is singular",
        (r"\hat w = (X^\top X + \lambda I)^{-1} X^\top y",),
        "Here $y = x_1 + x_2$ plus noise. As the features become alike, the data fix the sum of "
        r"the coefficients but not their shares, and an eigenvalue of $X^\top X$ falls to 0."
        "\n\nLeast squares ($\\lambda = 0$) divides by it. **Ridge** adds λ to it first.",
        "Slide to 1 and watch the dots fly apart. Then try each cure.",
        _collinearity,
        {"lam": collinearity.SETTING},
    ),
    "6": Lesson(
        "6 Zeros",
        "Why LASSO gives zeros",
        (r"\min_w \mathrm{RSS} \quad \text{with} \quad \lVert w \rVert \le t",),
        "A penalty acts as a budget: the coefficients must stay in the shaded shape. The answer "
        "is where the smallest ring of equal RSS touches it.\n\nA ring often meets a **corner** "
        "first, and there a coefficient is exactly 0. The dotted line is the answer for every $t$.",
        "Loosen the budget. At which t does LASSO first use w₁?",
        partial(_show, "zeros", zeros.scene),
    ),
}
LESSON = OneOf("lesson", "Lesson", "1", {name: lesson.tab for name, lesson in LESSONS.items()})


def short_names(link: Link) -> dict[str, str]:
    lesson = LESSONS.get(settings.text(LESSON, link))
    return lesson.short_names if lesson else {}


def explain(lesson: Lesson) -> None:
    st.header(lesson.title, anchor=False)
    st.latex(r"\begin{gathered}" + r"\\[0.4em]".join(lesson.formula) + r"\end{gathered}")
    st.markdown(f"{lesson.words}\n\n**Try it.** {lesson.task}")


def turn_page(name: str) -> None:
    names = list(LESSONS)
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, step in (("Previous", -1), ("Next", 1)):
            place = names.index(name) + step
            if 0 <= place < len(names):
                st.button(
                    label,
                    key=f"lesson_{label}",
                    type="primary" if step > 0 else "secondary",
                    on_click=settings.put,
                    args=(LESSON, names[place]),
                )
        if name == names[-1]:
            onward = "Next: bias and variance"
            st.page_link("pages/Bias_and_variance.py", label=onward, query_params=settings.chosen())
