"""Numbers that stand for a missing value: those that a file declares, and those that may."""

import re

import numpy as np

from linreg.support.arrays import Floats
from linreg.tables.reading import number_text

_CODE = re.compile(r"-?9{2,}([.,]9+)?|-9([.,]9+)?|-[1-9]00+|-(77+|88+)(\.[78]+)?")
_NUMBER = re.compile(r"(?<![\w.,/-])-?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?(?![.,]?\d|[-/%])")
_MISSING = re.compile(
    r"(?i)missing|no.?data|not available|fill.?value|fehl|manqu|falta|ausente|perdido|mancant"
    r"|ontbre|sakna|mangle|puuttu|brak|chyb|пропу|отсутств|[缺欠][失测測损損]|결측"
)
_FEW_VALUES = 3


def for_column(codes: tuple[str, ...], name: str) -> list[str]:
    """The codes as they apply to a column: age=99 is 99 there, and matches nothing elsewhere."""
    return [code.removeprefix(f"{name}=") for code in codes]


def declared_codes(remarks: list[str]) -> list[str]:
    """The codes that the text around a table names in a sentence about missing values."""
    codes = []
    for sentence in re.split(r"\n|[.;] ", "\n".join(remarks).replace("−", "-")):
        for written in _NUMBER.findall(sentence):
            code = number_text(written.replace(",", "."))
            # A small number there may be a count of rows. A -999 has one meaning in any language.
            odd = code.startswith(("-", "999")) or "e" in code
            if (odd and _MISSING.search(sentence)) or re.fullmatch(r"-99+(\.9+0?)?", code):
                codes.append(code)
    return codes


def suspected_codes(values: Floats) -> list[float]:
    """A column's extremes, if they are written like a code and stand apart from the rest."""
    found = []
    for end in dict.fromkeys([np.fmin.reduce(values), np.fmax.reduce(values)]):
        if _CODE.fullmatch(f"{end:.10g}") and len(rest := values[np.abs(values - end) > 0]):
            low, high = rest.min(), rest.max()
            apart = min(abs(end - low), abs(end - high)) > high - low or end < 0 <= low
            # Among a few values, 99 or −100 stands apart by chance, as −999 does not.
            if apart and (
                f"{end:g}".startswith(("-99", "999"))
                or end % 1
                or len(np.unique(rest)) > _FEW_VALUES
            ):
                found.append(float(end))
    return found
