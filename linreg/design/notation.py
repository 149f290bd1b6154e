"""Wilkinson's notation, read as data.

formulaic parses the operators. It is given a placeholder for each factor, because it would read a
call as Python; and its tree is expanded here, because each product must be counted first.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from math import isfinite
from typing import Any

from linreg.design.expressions import PLAIN_NAME
from linreg.design.factors import CALLABLE, TRUTHS, Call, Token, left_side_refusal
from linreg.design.formula import Factor, Formula
from linreg.design.response import Response
from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.support.wording import quoted

_MOST_CHARACTERS, _MOST_TOKENS, _DEEPEST, _MOST_STEPS = 2**20, 100_000, 20, 500_000
_TOKEN = re.compile(
    r"""\s*(?:
      (?P<backticked>`(?:[^`\\]|\\.)*+`)
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<name>NAME)(?:(?=\s*\()(?P<function>)|(?=\s*=)(?P<keyword>))?
    | (?P<symbol>\*\*|[-+*/:^~(),=.])
    | (?P<other>\S)
    )""".replace("NAME", PLAIN_NAME.pattern),
    re.VERBOSE | re.DOTALL,
)
_DOT = "dot"

# Terms in order, each under the set of its factors' numbers. The intercept is the empty term.
_Terms = dict[frozenset[int], tuple[int, ...]]


def parse(text: str, columns: Sequence[str], beside: Sequence[str] = ()) -> Formula:
    """The model of a table with these columns. Any other name is refused.

    `.` stands for them all, but for the target and those `beside` the model.
    """
    formula = _parse(text, tuple(columns), tuple(beside))
    if formula.response is None:
        raise LinregError("A formula needs a target on its left side, as in 'y ~ x'.")
    if formula.response.column in formula.features:
        raise LinregError(f"{formula.response.column!r} cannot be both the target and a feature.")
    return formula


def reread(text: str) -> Formula:
    """From a formula's own `text`."""
    return _parse(text, None, ())


@lru_cache(maxsize=32)
def _parse(text: str, columns: tuple[str, ...] | None, beside: tuple[str, ...]) -> Formula:
    if len(text) > _MOST_CHARACTERS:
        raise LinregError(f"The formula is longer than {_MOST_CHARACTERS:,} characters.")
    pieces = list(_pieces(_tokens(text, None if columns is None else set(columns))))
    if pieces.count("~") != 1:
        raise LinregError(f"A formula has one ~, as in 'y ~ x', and {quoted(text)} does not.")
    left, right = pieces[: pieces.index("~")], pieces[pieces.index("~") + 1 :]
    response = _left_side(left)
    numbers: dict[Factor, int] = {}

    def number(factor: Factor) -> int:
        return numbers.setdefault(factor, len(numbers))

    words = [f"f{number(p.factor())}" if isinstance(p, Call) else p for p in right]
    others = [name for name in columns or () if name not in (response and response.column, *beside)]
    dot = [number(Factor.of(name)) for name in others] if _DOT in words else []
    terms, factors = _Expansion(dot).terms(_tree(words, text)), list(numbers)
    intercept = terms.pop(frozenset(), None) is not None
    return Formula.of(response, (tuple(factors[i] for i in t) for t in terms.values()), intercept)


def _left_side(pieces: list[Call | str]) -> Response | None:
    if len(pieces) == 1 and isinstance(pieces[0], Call):
        return pieces[0].response()
    if pieces:
        raise left_side_refusal(" ".join(p if isinstance(p, str) else p.written for p in pieces))
    return None


def _tokens(text: str, columns: Collection[str] | None) -> Iterator[Token]:
    """Every name is checked here, before anything is made of it."""
    depth, previous = 0, ""
    for count, match in enumerate(_TOKEN.finditer(text.rstrip())):
        kind, value = match.lastgroup or "", match[0].lstrip()
        if kind in ("backticked", "string"):
            value = re.sub(r"\\([\\`'\"])", r"\1", value[1:-1])
        elif kind == "name" and previous == "=" and value in TRUTHS:
            kind = "truth"
        elif kind == "symbol":
            depth += (value == "(") - (value == ")")
        kind, previous = "name" if kind == "backticked" else kind, match[0].lstrip()
        if kind == "function" and value not in CALLABLE:
            known = ", ".join(CALLABLE)
            raise LinregError(f"A formula cannot call {quoted(value)}. It may call {known}.")
        if kind == "name" and columns is not None and value not in columns:
            awkward = any(value in name and not PLAIN_NAME.fullmatch(name) for name in columns)
            hint = " Put `backticks` round a name that has spaces or signs." * awkward
            raise LinregError(f"The formula names {quoted(value)}, which is not a column.{hint}")
        if kind == "other":
            fault = "is never closed" if value in "`'\"" else "has no meaning there"
            raise LinregError(f"The formula has a {quoted(value)} that {fault}.")
        if kind == "number" and not isfinite(float(value)):
            raise LinregError(f"The formula's number {quoted(value)} is too large.")
        if depth > _DEEPEST:
            raise LinregError(f"The formula's brackets are nested more than {_DEEPEST} deep.")
        if count > _MOST_TOKENS:
            raise LinregError(f"The formula has more than {_MOST_TOKENS:,} parts.")
        if depth < 0:
            break
        yield Token(kind, value, match[0])
    if depth:
        raise LinregError("The formula's brackets do not pair up.")


def _pieces(tokens: Iterator[Token]) -> Iterator[Call | str]:
    """Factors, and the operators and numbers between them."""
    for token in tokens:
        if token.kind == "name":
            yield Call([token])
        elif token.kind == "function":
            call, depth = [token], 0
            for inner in tokens:
                call.append(inner)
                depth += (inner[:2] == ("symbol", "(")) - (inner[:2] == ("symbol", ")"))
                if not depth:
                    break
            yield Call(call)
        elif token.kind in ("symbol", "number") and token.value not in ",=":
            yield _DOT if token.value == "." else token.value
        else:
            raise LinregError(f"The formula has {quoted(token.written)} where a term should be.")


def _tree(words: list[str], text: str) -> Any:
    # Imported here, so that a fit to plain X and y never waits for it.
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    if not words:
        raise LinregError("The formula has nothing on its right side.")
    try:
        return DefaultFormulaParser().get_ast(" ".join(words))
    except FormulaicError:
        raise _malformed(text) from None


def _malformed(text: str = "") -> LinregError:
    return LinregError(
        f"The formula {quoted(text) + ' ' if text else ''}is not well formed: each of + - : * "
        "needs a term on both sides, and two terms need one of those between them."
    )


class _Expansion:
    """Each operator is refused before it is applied, if that would take too many steps."""

    def __init__(self, dot: list[int]) -> None:
        self._dot, self._steps = dot, 0

    def terms(self, node: Any) -> _Terms:
        # A long sum leans to the left, so that side is walked in a loop.
        pending = []
        while hasattr(node, "operator"):
            if len(node.args) != 2:
                raise _malformed()
            pending.append(node)
            node = node.args[0]
        terms = self._leaf(node.token)
        for step in reversed(pending):
            terms = self._apply(step.operator.symbol, terms, step.args[1])
            if len(terms) > limits().columns + 1:
                raise self._too_large()
        return terms

    def _leaf(self, word: str) -> _Terms:
        if word == "1":
            return {frozenset(): ()}
        if word != _DOT and not word.startswith("f"):
            raise LinregError(
                f"The formula has the number {quoted(word)} as a term. Put arithmetic inside I()."
            )
        numbers = self._dot if word == _DOT else [int(word[1:])]
        self._spend(len(numbers))
        return {frozenset([i]): (i,) for i in numbers}

    def _apply(self, symbol: str, left: _Terms, node: Any) -> _Terms:
        if symbol in ("^", "**"):
            return self._power(left, getattr(node, "token", ""))
        right = self.terms(node)
        if symbol == ":":
            return self._product(left, right)
        if symbol == "-":
            for key in right:
                left.pop(key, None)
            return left
        if symbol == "*":
            right = _added(right, self._product(left, right))
        elif symbol == "/":
            whole = tuple(dict.fromkeys(i for term in left.values() for i in term))
            right = self._product({frozenset(whole): whole}, right)
        return _added(left, right)

    def _power(self, base: _Terms, order: str) -> _Terms:
        if not (order.isdecimal() and len(order) < 3 and int(order)):
            raise LinregError(
                "In a formula, ^ crosses terms up to an order from 1 to 99, as in (a + b + c)^2. "
                "For a power, write I(x^2) or poly(x, 2)."
            )
        if len(base) == 1 and int(order) > 1:
            raise LinregError("In a formula, x^2 would be just x. Write I(x^2) or poly(x, 2).")
        terms = dict(base)
        for _ in range(min(int(order), len(base)) - 1):
            terms = _added(terms, self._product(terms, base))
        return terms

    def _product(self, left: _Terms, right: _Terms) -> _Terms:
        self._spend(len(left) * sum(map(len, right)) + len(right) * sum(map(len, left)) // 4)
        terms: _Terms = {}
        most = limits().columns + 1
        for first, a in left.items():
            for second, b in right.items():
                if (key := first | second) not in terms:
                    terms[key] = (*a, *(i for i in b if i not in first))
            if len(terms) > most:
                raise self._too_large()
        return terms

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise self._too_large()

    def _too_large(self) -> LinregError:
        return LinregError(f"The formula expands past the limit of {limits().columns:,} terms.")


def _added(terms: _Terms, more: _Terms) -> _Terms:
    for key, term in more.items():
        terms.setdefault(key, term)
    return terms
