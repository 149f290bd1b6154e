"""Whether a row of words holds units, such as kg and (m/s), and not names."""

import re

from linreg.tables.values.cells import CURRENCY, UNIT

_UNIT = re.compile(
    rf"[(\[<{{].*[)\]>}}]|(?:in )?(?:{UNIT}|{CURRENCY}|[KVAN]|t|in|d|deg ?[CF]?|units?|pcs"
    r"|percent|text|string|number|numeric|integer|float|(?i:yyyy.mm.dd))"
    r"|[^\W\d]{1,4}/[^\W\d]{1,4}\d?"
)
MORE_OFTEN_NAMES = ("hour", "day", "week", "month", "year")


def are_units(words: list[str]) -> bool:
    telling = [word for word in words if word not in MORE_OFTEN_NAMES or len(words) == 1]
    units = sum(bool(_UNIT.fullmatch(word)) for word in telling)
    return 2 * units >= max(len(words), 1)
