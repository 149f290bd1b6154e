"""Numbers that stand for a missing value: those that a file declares, and those that may."""

import re

import numpy as np

from linreg.support.arrays import Floats
from linreg.tables.reading import number_text

_CODE = re.compile(r"-?9{2,}([.,]9+)?|-9([.,]9+)?|-[1-9]00+|-(77+|88+)(\.[78]+)?|-?1e\+[23]\d")
_SURE_CODE = re.compile(r"-99(9+|9*\.9+0?)")  # such as -999, which has one meaning in any language
_NUMBER = re.compile(r"(?<![\w.,/-])-?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?(?![.,]?\d|[-/%])")
_MISSING = (
    r"missing|no.?data|not available|fill.?value|fehl|manqu|falta|ausente|perdido|mancant"
    r"|ontbre|sakna|mangle|puuttu|brak|chyb|пропу|отсутств|[缺欠][失测測损損]|결측"
)
_NONE_MISSING = re.compile(rf"(?i):\W*0\W*$|\b0 (?:values |rows )?(?:are )?(?:{_MISSING})")
_FEW_VALUES = 3


def for_column(codes: tuple[str, ...], name: str) -> list[str]:
    """The codes as they apply to a column: age=99 is 99 there, and matches nothing elsewhere."""
    return [code.removeprefix(f"{name}=") for code in codes]


def declared_codes(remarks: list[str]) -> list[float]:
    """The numbers that the text around a table names in a sentence about missing values."""
    codes = []
    for sentence in re.split(r"\n|[.;] ", "\n".join(remarks).replace("−", "-")):
        numbers = [number_text(found.replace(",", ".")) for found in _NUMBER.findall(sentence)]
        declares = re.search(_MISSING, sentence, re.I) and not _NONE_MISSING.search(sentence)
        for number in numbers:
            # Any other number there may be a count of rows, or the end of a range.
            alone = len(numbers) == 1 and re.match(r"-|[0789]+$|.*e", number)
            if (declares and (alone or _CODE.fullmatch(number))) or _SURE_CODE.fullmatch(number):
                codes.append(float(number))
    return codes


def is_missing_in(values: Floats, declared: float) -> bool:
    """Whether a declared code holds in this column. A 0 or 99 may be a value in some of them."""
    if not 0 <= declared < 999:
        return True
    rest = values[np.abs(values - declared) > 0]
    return len(np.unique(rest)) >= _FEW_VALUES and _stands_apart(declared, rest)


def suspected_codes(values: Floats) -> list[float]:
    """A column's extremes, if they are written like a code and stand apart from the rest."""
    ends = {float(np.fmin.reduce(values)), float(np.fmax.reduce(values))}
    if not (codes := [end for end in ends if _CODE.fullmatch(f"{end:.10g}")]):
        return []
    rest = values[np.isfinite(values) & ~np.isin(values, codes)]
    # Among a few values, 99 or −100 stands apart by chance, as −999 and 9.99 do not.
    rare = {code for code in codes if code % 1 or abs(code) >= 999 or code == -99}
    varied = len(np.unique(rest)) > _FEW_VALUES
    return [c for c in codes if len(rest) and (varied or c in rare) and _stands_apart(c, rest)]


def _stands_apart(code: float, rest: Floats) -> bool:
    low, high = rest.min(), rest.max()
    return bool(min(abs(code - low), abs(code - high)) > high - low or code < 0 <= low)
