"""Reading one call in a formula, such as `poly(log(x), 3)`, as a factor or as the left side.

Python's parser gives the shape of the call, with a placeholder for every name, number and string.
Nothing is compiled or run: each node is turned into an `Expression`, or refused.
"""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from linreg.design.dates import CALENDAR
from linreg.design.expressions import FUNCTIONS, Expression
from linreg.design.formula import Factor
from linreg.design.response import MOST_POWER, TRANSFORMS, Response
from linreg.design.terms import MAX_DEGREE
from linreg.errors import LinregError
from linreg.support.wording import quoted

# Function -> its arguments after the first.
_ARGUMENTS = {
    "poly": ("degree", "raw"),
    "ns": ("df",),
    "C": ("ref",),
    "factor": ("ref",),
    "boxcox": ("power",),
}
CALLABLE = (*FUNCTIONS, *CALENDAR, *_ARGUMENTS)
MAX_SPLINE_DF = 50
_MOST_TOKENS = 200
_ONE = Expression("number", (1.0,))
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
TRUTHS = {"TRUE": True, "True": True, "FALSE": False, "False": False}


class Token(NamedTuple):
    kind: str  # "name", "function", "keyword", "truth", "string", "number" or "symbol"
    value: str
    written: str


class Call:
    """A column's name, or a function with all that is inside its brackets."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens, self.written = tokens, "".join(token.written for token in tokens).strip()
        if len(tokens) > _MOST_TOKENS:
            raise self._refusal(f"it has more than {_MOST_TOKENS} parts")

    def factor(self) -> Factor:
        if len(self._tokens) == 1:
            return Factor.of(self._tokens[0].value)
        node = self._tree()
        name, first, given = self._arguments(node)
        if name == "boxcox":
            raise self._refusal("boxcox is for the left side")
        if name in ("C", "factor"):
            level = given.get("ref")
            if level is None:
                return Factor(self._source(first), "C")
            text = self._value(level, "string")
            reference = self._number(level, "ref, unless in quotes,") if text is None else text
            return Factor(self._source(first), "C", reference=reference)
        if name not in ("poly", "ns"):
            return Factor(self._source(node))
        what, most = ("degree", MAX_DEGREE) if name == "poly" else ("df", MAX_SPLINE_DF)
        size = self._number(given.get(what), what)
        if size not in range(1, most + 1):
            raise self._refusal(f"{what} must be a whole number from 1 to {most}")
        raw = self._value(given["raw"], "truth") if "raw" in given else "FALSE"
        if raw is None:
            raise self._refusal("raw must be TRUE or FALSE")
        return Factor(self._source(first, labels=False), name, int(size), TRUTHS[raw])

    def response(self) -> Response:
        if len(self._tokens) == 1:
            return Response(self._tokens[0].value)
        name, first, given = self._arguments(self._tree())
        column = self._value(first, "name")
        added = isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add)
        if name == "log" and added and (inner := self._expression(first)).operands[1] == _ONE:
            name, column = "log1p", inner.operands[0].column
        if column is None or name not in (*TRANSFORMS, "boxcox"):
            raise left_side_refusal(self.written)
        if name != "boxcox":
            return Response(column, name)
        if abs(power := self._number(given.get("power"), "power")) > MOST_POWER:
            raise self._refusal(f"power must be from −{MOST_POWER} to {MOST_POWER}")
        return Response(column, name, power)

    def _tree(self) -> ast.expr:
        words = (t.value if t.kind == "symbol" else f"_{i}" for i, t in enumerate(self._tokens))
        try:
            return ast.parse(" ".join(words).replace("^", "**"), mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            raise self._refusal("it is not well formed") from None

    def _token(self, placeholder: str) -> Token:
        return self._tokens[int(placeholder[1:])]

    def _value(self, node: ast.expr | None, kind: str) -> str | None:
        token = self._token(node.id) if isinstance(node, ast.Name) else None
        return token.value if token and token.kind == kind else None

    def _number(self, node: ast.expr | None, what: str) -> float:
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -self._number(node.operand, what)
        if (digits := self._value(node, "number")) is None:
            raise self._refusal(f"{what} must be given as a number")
        return float(digits)

    def _arguments(self, node: ast.expr) -> tuple[str, ast.expr, dict[str, ast.expr]]:
        """The function's name, its first argument, and the others by name."""
        if not isinstance(node, ast.Call) or not (name := self._value(node.func, "function")):
            raise self._refusal("only columns, numbers, + - * / ^ and functions may be in a call")
        known = _ARGUMENTS.get(name, ())
        if not 1 <= len(node.args) <= 1 + len(known):
            raise self._refusal(f"{name} takes {', '.join(['one variable', *known])}")
        given = dict(zip(known, node.args[1:], strict=False))
        for keyword in node.keywords:
            word = self._token(keyword.arg).value if keyword.arg else "**"
            if word not in known or word in given:
                raise self._refusal(f"{name} does not take {quoted(word)} here")
            given[word] = keyword.value
        return name, node.args[0], given

    def _source(self, node: ast.expr, labels: bool = True) -> Expression:
        source = self._expression(node, labels)
        if not source.features:
            raise self._refusal("it uses no column")
        return Expression("I", (source,)) if source.is_arithmetic else source

    def _expression(self, node: ast.expr, labels: bool = False) -> Expression:
        if (column := self._value(node, "name")) is not None:
            return Expression.of(column)
        if (digits := self._value(node, "number")) is not None:
            return Expression("number", (float(digits),))
        if isinstance(node, ast.BinOp) and (operator := _ARITHMETIC.get(type(node.op))):
            return Expression(operator, (self._expression(node.left), self._expression(node.right)))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return Expression("negative", (self._expression(node.operand),))
        name, first, _ = self._arguments(node)
        if name not in FUNCTIONS and not (labels and name in CALENDAR):
            raise self._refusal(f"{name} does not give one number a row")
        inner = self._expression(first)
        if name in ("trend", *CALENDAR) and inner.column is None:
            raise self._refusal(f"{name} takes a column of dates")
        return Expression(name, (inner,))

    def _refusal(self, why: str) -> LinregError:
        return LinregError(f"The formula cannot use {quoted(self.written)}: {why}.")


def left_side_refusal(written: str) -> LinregError:
    return LinregError(
        f"The left side of a formula is a column, or its {', '.join(TRANSFORMS)} or "
        f"boxcox(column, power), not {quoted(written)}."
    )
