"""What the text of a cell looks like. The patterns suit both Python's `re` and Arrow's RE2."""

import re
from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Bools

_SHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #NV #WERT!"
# Missing in any column.
MISSING = frozenset(
    ["", *f"NA N/A n/a <NA> NaN nan NaT NULL null \\N ? - -- – — . {_SHEET_ERRORS}".split()]
)
# Missing among numbers and dates, in any case, but possible labels among text.
_MISSING_WORDS = (
    "none nil missing unknown n.a. n.a n/d nd n.d. k.a. -nan .. ... --- − $- : * ** *** "
    "[c] [u] [x] [z] (d) (na) (x)"
)
MISSING_VALUES = frozenset(code.lower() for code in [*MISSING, *_MISSING_WORDS.split(), "$ -"])
# Among numbers, these may mean 0 as well as missing.
_NOTHING = (
    "none nil no zero never kein keine keins aucun aucune ninguno ninguna nada nenhum nenhuma "
    "nessuno nessuna geen ingen inga brak нет 无 無 なし"
)
NOTHING = frozenset(_NOTHING.split())

CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫₱]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN"
    r"|S?Fr\.?|kr\.?|zł|Kč|Rs\.?|[万亿美]?元)"
)
UNIT = (
    r"(?:%|‰|°[CF]?|(?:[kmµμnc]?(?:g|m|s|l|L|mol|Pa|W|Wh|J|Hz)|hPa|mV|mA|dB|ha|ft|lbs?|oz|mi|mph"
    r"|mpg|hp|rpm|psi|bar|pp[mb]|k?cal|min|sec|h|hrs?|hours?|days?|weeks?|months?|years?|yrs?)"
    r"[23²³]?(?:/[a-zA-Z]{1,3}[23²³]?)?)"
)
SCALES = {"k": 3, "K": 3, "Tsd.": 3, "万": 4, "M": 6, "mn": 6, "Mio": 6, "Mio.": 6, "million": 6}
SCALES |= {"亿": 8, "B": 9, "bn": 9, "Mrd": 9, "Mrd.": 9, "billion": 9}  # as powers of ten
SCALE = "|".join(map(re.escape, SCALES))
DURATION = (
    r"^(?P<sign>-?)(?:(?P<days>\d+) days?,? )?(?P<first>\d+):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?$"
)
# A footnote's mark, or a statistical office's letter for provisional, estimated and so on.
FLAG = r"(?: [bdefpu]{1,3}| ?\*+|#| ?\[\w\]| ?\([PRpr]\))"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
DATE = (
    rf"(?i)^(?P<first>\d{{4}}|\d\d?|{_MONTH})(?P<mark>[-/.年]|\.? )(?P<second>\d\d?|{_MONTH})"
    r"(?:[-/.月]|[.,]? )(?P<third>\d{4}|\d\d?)日?"
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d(?:\.\d+)?))? ?"
    r"(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?P<zone>[+-]\d\d?):?(?P<zone_minutes>\d\d)?)?)?$"
)

_DIGITS = r"(?:\d+|\d{1,3}(?:[,. '’\xa0\u202f\u2009]\d{2,3})*[,. '’\xa0\u202f\u2009]\d{3})"
_NUMBER = re.compile(
    rf"[-+−–(]?(?:{CURRENCY}\s*)?[-+−–(]?(?:{_DIGITS}(?:[.,]\d*|[.,:][-–—]+)?|[.,]\d+)(?:[eEdD][-+−]?\d+)?"
    rf"\)?(?:\s*(?:{SCALE}))?(?:\s*(?:{CURRENCY}|{UNIT}))?[-)]?{FLAG}?|{DURATION}"
)
_NEAR_NUMBER = re.compile(
    r"(?i)[<>≤≥~≈]=?\s*[-+]?[\d.,]+|[-+]?inf(?:inity)?|bdl|< ?lo[dq]|: [a-z]{1,2}"
)
_DATE = re.compile(DATE)


class Look(Enum):
    BLANK = "blank"
    MISSING = "missing"  # or a value that cannot be used, such as <0.05
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


VALUES = (Look.NUMBER, Look.DATE)


def look(cell: str) -> Look:
    """A quick judgement of one cell, for finding the separator and the header."""
    if not cell:
        return Look.BLANK
    if len(cell) > 60:
        return Look.TEXT
    if cell.replace(".", "", 1).isdecimal() or _NUMBER.fullmatch(cell):
        return Look.NUMBER
    if cell.lower() in MISSING_VALUES or _NEAR_NUMBER.fullmatch(cell):
        return Look.MISSING
    return Look.DATE if _DATE.match(cell) else Look.TEXT


def mask(flags: Any) -> Bools:
    """Arrow's booleans as NumPy's, with null as false."""
    return np.asarray(flags.fill_null(False) if flags.null_count else flags, dtype=bool)


def matches(cells: pa.Array, pattern: str) -> Bools:
    return mask(pc.match_substring_regex(cells, pattern))


def parts(cells: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """What each named group matched; null where a cell does not match."""
    found = pc.extract_regex(cells, pattern)
    return dict(zip(found.type.names, found.flatten(), strict=True))


def among(cells: pa.Array, texts: Iterable[str]) -> Bools:
    return mask(pc.is_in(cells, pa.array(list(texts), pa.string())))


def blanked(cells: pa.Array, where: Bools) -> pa.Array:
    return pc.if_else(where, pa.scalar(None, cells.type), cells) if where.any() else cells


def cast_all(cells: pa.Array, kind: pa.DataType) -> Any:
    """The values, or None unless Arrow can read every cell as that kind."""
    try:
        cells[:20].cast(kind)  # a failing cast is slow, so text should fail early
        return cells.cast(kind).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        return None


def spread(count: int, most: int) -> np.ndarray:
    """At most `most` positions, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
