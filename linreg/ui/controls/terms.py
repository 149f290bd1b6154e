"""The model's terms: by pointing at a feature, or as a formula. Both edit the one setting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from linreg.design.expressions import Expression, numeral
from linreg.design.factors import MAX_SPLINE_DF
from linreg.design.formula import Factor, Formula
from linreg.design.response import MOST_POWER, Response
from linreg.design.terms import MAX_DEGREE, Dummies, level_name
from linreg.errors import LinregError
from linreg.figures.engine.text import shorten
from linreg.ui.hosting.run import plain
from linreg.ui.state import columns, settings
from linreg.ui.state.files import Loaded
from linreg.workflow import term_edits

_SCALES = {"": "As is", "log": "Log", "sqrt": "Root"}
_TARGET_SCALES = _SCALES | {"boxcox": "Box–Cox"}
_CURVES = {"": "Line", "poly": "Powers", "ns": "Spline"}
_SHAPES = _CURVES | {"C": "Category"}
_DATE_PARTS = {"trend": "Trend", "month": "Month", "weekday": "Weekday"}
# A curve -> the label of its size, the size that it starts at, and the largest.
_SIZES = {"poly": ("Up to degree", 2, MAX_DEGREE), "ns": ("Spline's df", 4, MAX_SPLINE_DF)}
_MOST_BUTTONS, _MOST_TERMS_LISTED, _MOST_LEVELS_LISTED = 24, 60, 1000
_FORMULA_HELP = (
    "As in R: `+ - : * . 0`, `log(x)`, `sqrt(x)`, `I(x^2)`, `poly(x, 3)`, `ns(x, 4)`, "
    '`C(g, ref="a")`, `month(day)`. Put backticks round a name with spaces.'
)


def choose_terms(data: Loaded) -> None:
    """Meant for the sidebar."""
    editor = _Editor(data, columns.model(data))
    editor.feature()
    editor.target()
    editor.text()


def terms_in_use(formula: Formula) -> str:
    """Markdown that names every term; of a long formula, those that the features do not show."""
    terms = formula.terms
    if len(terms) > _MOST_TERMS_LISTED:
        terms = tuple(term for term in terms if term != (Factor.of(term[0].features[0]),))
    names = [" × ".join(factor.written(str) for factor in term) for term in terms]
    if others := len(formula.terms) - len(terms):
        names.append(f"{others:,} features as they are")
    assert formula.response
    listed = "; ".join([*names, *["no intercept"] * (not formula.intercept)])
    return plain(f"{formula.response.label} is fitted to {listed}.")


@dataclass(frozen=True)
class _Editor:
    data: Loaded
    formula: Formula

    def feature(self) -> None:
        names = self.formula.features
        picked = st.session_state.get("term_feature")
        st.session_state["term_feature"] = name = picked if picked in names else names[0]
        if len(names) > _MOST_BUTTONS:
            st.selectbox("Feature to change", names, key="term_feature")
        else:
            label = "Click a feature to change it"
            st.pills(label, names, format_func=_short, required=True, key="term_feature")
        with st.container(key="term_editor"):
            if self.data.frame[name].dtype.kind == "M" or name in self.formula.dates:
                self._date(name)
            elif name in columns.numbers(self.data):
                self._number(name)
            else:
                self._reference(name)
            if len(names) > 1:
                self._with_others(name)

    def target(self) -> None:
        left = self.formula.response
        assert left

        def change(formula: Formula, **how: Any) -> Formula:
            return replace(formula, response=Response(left.column, **how))

        self._buttons(
            "Scale of the target", _TARGET_SCALES, left.function, lambda f, v: change(f, function=v)
        )
        if left.function == "boxcox":
            self._bound(
                st.number_input,
                "Box–Cox power",
                left.power,
                lambda formula, power: change(formula, function="boxcox", power=round(power, 12)),
                min_value=-float(MOST_POWER),
                max_value=float(MOST_POWER),
                step=0.05,
                format="%.15g",
                help="Explore and Least squares have its slider.",
            )

    def text(self) -> None:
        """A formula that is refused stays in the box, to be mended."""
        shown = columns.formula_text(self.data)

        def store() -> None:
            typed = st.session_state["term_formula"]
            try:
                columns.put_typed_formula(self.data, typed)
                st.session_state.pop("refused_formula", None)
                settings.forget_fit()
            except LinregError as refusal:
                st.session_state["refused_formula"] = shown, typed, str(refusal)

        beside, typed, why = st.session_state.get("refused_formula", (None, "", ""))
        if beside != shown:
            st.session_state.pop("refused_formula", None)
        st.session_state["term_formula"] = typed if beside == shown else shown
        st.text_area(
            "Formula", key="term_formula", on_change=store, height="content", help=_FORMULA_HELP
        )
        if beside == shown:
            st.warning(plain(f"{why} The model stays as it was."))

    def _number(self, name: str) -> None:
        factor = term_edits.main_factor(self.formula, name) or Factor.of(name)
        if factor.basis != "C":

            def rescale(formula: Formula, scale: str) -> Formula:
                return _changed(formula, name, source=Expression.of(name, *filter(None, [scale])))

            scale = "" if factor.source.column is not None else factor.source.operator
            self._buttons("Scale", _SCALES, scale, rescale)
        self._shape(name, factor, _SHAPES)
        if factor.basis == "C":
            self._reference(name)

    def _date(self, name: str) -> None:
        def factors(formula: Formula) -> dict[str, Factor | None]:
            found = {factor.source: factor for factor in reversed(formula.factors)}
            parts = {part: found.get(Expression.of(name, part)) for part in _DATE_PARTS}
            return parts | {"trend": term_edits.main_factor(formula, name)}

        def change(formula: Formula, wanted: list[str]) -> Formula:
            stored_as_dates = self.data.frame[name].dtype.kind == "M"
            for part, old in factors(formula).items() if wanted else ():
                new = (
                    Factor.of(name)
                    if part == "trend" and stored_as_dates
                    else Factor.of(name, part)
                )
                if (old is None) == (part in wanted):
                    formula = term_edits.with_factor(formula, old, None if old else new)
            return formula

        present = factors(self.formula)
        self._bound(
            st.pills,
            "Parts of the date",
            [part for part, factor in present.items() if factor],
            change,
            options=list(_DATE_PARTS),
            format_func=_DATE_PARTS.__getitem__,
            selection_mode="multi",
        )
        if trend := present["trend"]:
            self._shape(name, trend, _CURVES)

    def _shape(self, name: str, factor: Factor, shapes: Mapping[str, str]) -> None:
        def reshape(formula: Formula, basis: str) -> Formula:
            size = _SIZES[basis][1] if basis in _SIZES else 0
            source = Expression.of(name) if basis == "C" else factor.source
            fresh = {"raw": False, "reference": None}
            return _changed(formula, name, source=source, basis=basis, size=size, **fresh)

        curves = "Powers and splines are for least squares, ridge and LASSO. LWLR bends by itself."
        self._buttons("Shape", shapes, factor.basis, reshape, help=curves)
        if factor.is_curve:
            label, _, most = _SIZES[factor.basis]
            self._bound(
                st.number_input,
                label,
                factor.size,
                lambda formula, size: _changed(formula, name, size=size),
                min_value=1,
                max_value=most,
            )
        if factor.basis == "poly":
            self._bound(
                st.toggle,
                "Raw powers",
                factor.raw,
                lambda formula, raw: _changed(formula, name, raw=raw),
                help="Coefficients of x, x², x³, as textbooks print them. Otherwise the powers "
                "are about a round number near the middle, which keeps a high degree accurate.",
            )

    def _reference(self, name: str) -> None:
        column = self.data.frame[name]
        levels = self.data.cache("levels", name).get(
            lambda: [*map(level_name, Dummies.learn(name, column).levels)] if column.count() else []
        )
        if not 0 < len(levels) <= _MOST_LEVELS_LISTED:
            return

        def change(formula: Formula, level: str) -> Formula:
            reference = None if level == levels[0] else level
            needed = reference is not None or name in columns.numbers(self.data)
            return _changed(formula, name, basis="C" * needed, reference=reference)

        asked = (term_edits.main_factor(self.formula, name) or Factor.of(name)).reference
        level = levels[0] if asked is None else asked if isinstance(asked, str) else numeral(asked)
        options = list(dict.fromkeys([*levels, level]))
        self._bound(st.selectbox, "Reference level", level, change, options=options)

    def _with_others(self, name: str) -> None:
        self._bound(
            st.multiselect,
            "Cross with",
            term_edits.crossed_with(self.formula, name),
            lambda formula, others: term_edits.with_crossings(formula, name, others),
            options=columns.all_but(self.formula.features, [name]),
            placeholder="No other feature",
            help="Adds their product, so that each one's effect may change with the other.",
        )

        def keep_alone() -> None:
            self._edit(lambda formula: formula.over([name]))
            settings.forget_fit()

        st.button("Use this feature alone", on_click=keep_alone)

    def _buttons(
        self,
        label: str,
        choices: Mapping[str, str],
        value: str,
        change: Callable[[Formula, Any], Formula],
        **style: Any,
    ) -> None:
        """None is lit if the formula has something else, such as log10."""
        names = {shown: name for name, shown in choices.items()}
        self._bound(
            st.segmented_control,
            label,
            choices.get(value),
            lambda formula, shown: change(formula, names[shown]),
            options=list(names),
            required=True,
            width="stretch",
            **style,
        )

    def _bound(
        self,
        widget: Callable[..., Any],
        label: str,
        value: str | float | Sequence[str] | None,
        change: Callable[[Formula, Any], Formula],
        **style: Any,
    ) -> None:
        """A control that shows the formula's `value`, and makes a `change` to the formula."""
        st.session_state[key := f"term_{label}"] = value

        def store() -> None:
            if (entered := st.session_state[key]) is not None:
                self._edit(lambda formula: change(formula, entered))

        widget(label, key=key, on_change=store, **style)

    def _edit(self, change: Callable[[Formula], Formula]) -> None:
        # As it is now: two quick clicks may arrive together.
        columns.put_model(self.data, change(columns.model(self.data)))
        settings.forget_values()


def _changed(formula: Formula, feature: str, **how: Any) -> Formula:
    old = term_edits.main_factor(formula, feature)
    return term_edits.with_factor(formula, old, replace(old or Factor.of(feature), **how))


def _short(name: str) -> str:
    return plain(shorten(name, 24))
