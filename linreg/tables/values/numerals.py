"""Numbers as people write them: 1.234,5  1,234.5  $ (12)  −3  45 %."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Bools, Floats, Ints
from linreg.support.wording import quoted
from linreg.tables.values.cells import CURRENCY, FLAG, UNIT, cast_all, mask, matches, spread

MARKS = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_DRESSED = (
    rf"^(?P<lead>[-+(]?) *(?P<before>{CURRENCY})? *(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eEdD][-+]\d+|[eE]\d+)?)"
    rf"(?P<close>\)?) *(?P<after>{CURRENCY}|{UNIT})?(?P<trail>[-+)]?)(?P<flag>{FLAG})?$"
)
_SIGNS = pa.array(["", "+", "-", "()"])
_EITHER_WAY = r"^[1-9]\d{0,2}[.,]\d{3}$"
_SAMPLE_CELLS = 100_000


class Numbers(NamedTuple):
    values: Floats  # NaN where a cell is no number
    remarks: dict[str, str]  # each with an example
    symbol: str = ""  # the unit, currency or % that was dropped


def _written_with(decimal: str) -> str:
    """The pattern of unsigned numbers with this decimal mark, in Western or Indian groups."""
    other = _OTHER[decimal]
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return rf"^(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$"


def guess_decimal(columns: list[pa.Array], separator: str | None) -> str:
    """The mark that most cells leave no doubt about, or else the likelier one."""
    per_column = int(np.clip(_SAMPLE_CELLS // len(columns), 10, 1000))
    sample = pa.concat_arrays([cells.take(spread(len(cells), per_column)) for cells in columns])
    digits = _undress(sample)["digits"]
    valid = {mark: matches(digits, _written_with(mark)) for mark in MARKS}

    def in_column(flags: Bools) -> Ints:
        return flags.reshape(len(columns), -1).sum(axis=1).repeat(len(flags) // len(columns))

    # A label such as 1.5 among words says nothing about the numbers.
    numeric = 4 * in_column(valid["."] | valid[","]) >= in_column(mask(sample.is_valid()))
    points, commas = (int((valid[m] & ~valid[_OTHER[m]] & numeric).sum()) for m in ".,")
    if points or commas:
        return "," if commas > points else "."
    if separator == ",":
        return "."
    # Beside 850, the zero that ends 1.200 would not have been written if it were a decimal.
    whole = in_column(matches(digits, r"^[1-9]\d\d?$")) > 0
    for mark in MARKS:
        if (whole & matches(digits, rf"^\d+[{mark}]\d\d0$")).any():
            return _OTHER[mark]
    return "," if separator == ";" and matches(digits, ",").any() else "."


def read_numbers(cells: pa.Array, decimal: str) -> Numbers:
    """Read each cell. `decimal` settles 1,200 and 1.200, unless the column's other cells do."""
    if (values := plain_numbers(cells, decimal)) is not None:
        return Numbers(values, {})
    # Only cells with more to them than digits, a sign and the decimal mark take the long way.
    plain = matches(
        cells,
        rf"^-?(?:\d+|(?:0|\d{{4,}})[{decimal}]\d+|\d+[{decimal}](?:\d\d?|\d{{4,}})){_EXPONENT}$",
    )
    values = np.full(len(cells), np.nan)
    simple = cells.filter(plain)
    values[plain] = _floats(simple)
    rest = ~plain & mask(cells.is_valid())
    if not rest.any():
        return Numbers(values, {})
    sure = int(mask(pc.match_substring(simple, decimal)).sum())
    (values[rest], remarks, symbol), with_symbol = _dressed_numbers(
        cells.filter(rest), decimal, sure
    )
    if symbol == "%":
        # Beside 5%, a bare 0.05 may be the same or a hundredth of it: blank the rarer form.
        marked, bare = np.flatnonzero(rest)[with_symbol], np.abs(values) > 0
        bare[marked] = False
        values[bare if bare.sum() <= len(marked) else marked] = np.nan
    return Numbers(values, remarks, symbol)


def plain_numbers(cells: pa.Array, decimal: str) -> Floats | None:
    """The values, if every cell is a number with no thousands separator or symbol."""
    if decimal == ",":
        if mask(pc.match_substring(cells, ".")).any():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    return cast_all(cells, pa.float64())


def _floats(cells: pa.Array) -> Floats:
    """Cells that are known to be numbers, with either decimal mark."""
    return np.asarray(pc.replace_substring(cells, ",", ".").cast(pa.float64()))


def _undress(cells: pa.Array) -> dict[str, pa.Array]:
    """The signs, digits and symbol of each cell; null where it is not shaped like a number."""
    if not mask(pc.string_is_ascii(cells.drop_null())).all():
        cells = pc.replace_substring_regex(cells, "[−–‐‑]", "-")
        # Normalising makes digits and spaces plain, but would turn 10² into 102.
        exact = matches(cells, r"\d[²³¹⁰-⁹₀-₉¼-¾⅐-⅞]|[①-⑳]")
        cells = pc.if_else(exact, cells, pc.utf8_normalize(cells, "NFKC"))
        cells = pc.replace_substring(cells, "’", "'")
    found = pc.extract_regex(cells, _DRESSED)
    part = dict(zip(found.type.names, found.flatten(), strict=True))
    signs = [part[name] for name in ("lead", "sign", "close", "trail")]
    return part | {
        "signs": pc.binary_join_element_wise(*signs, ""),
        "digits": pc.replace_substring(pc.ascii_lower(part["digits"]), "d", "e"),
        "symbol": pc.binary_join_element_wise(part["before"], part["after"], ""),
    }


def _dressed_numbers(cells: pa.Array, decimal: str, sure: int) -> tuple[Numbers, Bools]:
    """The numbers, and which of them had the symbol. `sure` other cells use `decimal`."""
    part = _undress(cells)
    digits, other = part["digits"], _OTHER[decimal]
    usable = mask(pc.is_in(part["signs"], _SIGNS))
    symbols = Counter({s["values"]: s["counts"] for s in part["symbol"].value_counts().to_pylist()})
    symbol = max(filter(None, symbols), key=symbols.__getitem__, default="")
    # Dollars among euros, or grams among kilograms, are not on the column's scale.
    usable &= mask(pc.is_in(part["symbol"], pa.array(["", symbol])))
    flagged = matches(part["flag"], ".")
    usable &= ~(flagged & bool(symbol))  # beside £1, the p of 50 p is a unit
    # A bank writes 3.00+ for a credit, but 3+ is three or more.
    usable &= ~matches(part["trail"], r"\+") | matches(digits, r"[.,]\d\d$")
    valid = {mark: usable & matches(digits, _written_with(mark)) for mark in MARKS}
    only = {mark: valid[mark] & ~valid[_OTHER[mark]] for mark in MARKS}
    usual = other if only[other].sum() > only[decimal].sum() + sure else decimal
    values = np.full(len(cells), np.nan)
    for mark, where in ((usual, valid[usual]), (_OTHER[usual], only[_OTHER[usual]])):
        bare = digits.filter(where)
        for grouping in (_OTHER[mark], " ", "'"):
            bare = pc.replace_substring(bare, grouping, "")
        # Indian groups hold commas whatever the decimal mark, and then the cell is no number.
        sound = mask(pc.less(pc.count_substring(bare, ","), 2))
        values[np.flatnonzero(where)[sound]] = _floats(bare.filter(sound))
    values[matches(part["signs"], r"[-(]")] *= -1

    read = ~np.isnan(values)
    marked = read & mask(pc.equal(part["symbol"], symbol)) & bool(symbol)
    grouped = valid[usual] & mask(pc.match_substring(digits, _OTHER[usual]))
    happened = {
        f"the {MARKS[_OTHER[usual]]} was read as a thousands separator": read & grouped,
        f"the {MARKS[other]} was read as a decimal mark": read & only[other],
        "numbers in parentheses were read as negative": read & matches(part["signs"], r"\("),
        f"the symbol {quoted(symbol)} was dropped": marked,
        "flags after numbers were dropped": read & flagged,
    }
    remarks = {}
    for remark, where in happened.items():
        if where.any():
            i = int(where.argmax())
            remarks[remark] = f"{quoted(cells[i].as_py())} is {values[i]:.15g}"
    return Numbers(values, remarks, symbol if marked.any() else ""), marked


def doubtful_example(cells: pa.Array, decimal: str) -> str | None:
    """A cell such as 1.200, if no cell near the top shows that its mark is a decimal one."""
    top = pc.utf8_ltrim(cells[:200], "-")
    marked = top.filter(mask(pc.match_substring(top, decimal)))
    if len(marked) and matches(marked, _EITHER_WAY).all():
        return str(marked[0].as_py())
    return None
