"""Numbers that stand for a missing value: those that a file declares, and those that may."""

import re

import numpy as np

from linreg.support.arrays import Floats
from linreg.tables.reading import number_text

_CODE = re.compile(r"-?9{2,}([.,]9+)?|-9([.,]9+)?|-[1-9]00+|-7{2,}|-8{2,}")
_NUMBER = re.compile(r"(?<![\w.,/-])-?\d+(?:[.,]\d+)?(?![.,]?\d|[-/%])")
_MISSING = re.compile(
    r"(?i)missing|no.?data|not available|fill.?value|fehl|manqu|falta|ausente|perdido|mancant"
    r"|ontbre|sakna|mangle|puuttu|brak|chyb|пропу|отсутств|[缺欠][失测測损損]|결측"
    r"|(?<![\w.])-99+([.,]9+)?(?![.,]?\d)"  # in any language, this is mentioned for one reason
)
_FEW_VALUES = 3


def for_column(codes: tuple[str, ...], name: str) -> list[str]:
    """The codes as they apply to a column: age=99 is 99 there, and matches nothing elsewhere."""
    return [code.removeprefix(f"{name}=") for code in codes]


def declared_codes(remarks: list[str]) -> list[str]:
    """The codes that the text around a table names in a line about missing values."""
    lines = [line.replace("−", "-") for line in remarks if _MISSING.search(line.replace("−", "-"))]
    numbers = [n.replace(",", ".") for line in lines for n in _NUMBER.findall(line)]
    codes = [number_text(number) for number in dict.fromkeys(numbers)]
    # A bare 99 in such a line may be a count of rows.
    return [code for code in codes if (_CODE.fullmatch(code) and code != "99") or code == "-1"]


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
