"""Numbers as people write them: 1.234,5  1,234.5  $ (12)  −3  45 %  1.5K  950,- €."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.arrays import Bools, Floats
from linreg.support.wording import quoted
from linreg.tables.reading import Reading
from linreg.tables.values import cells as text
from linreg.tables.values.cells import CURRENCY, SCALES, cast_all, mask, matches, parts

OTHER_MARK = {".": ",", ",": "."}
_MARKS = {".": "point", ",": "comma"}
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_DRESSED = (
    rf"^(?P<lead>[-+(]?) *(?P<before>{CURRENCY})? *(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eEdD][-+]\d+|[eE]\d+)?)"
    rf"(?P<close>\)?) *(?P<scale>{text.SCALE})?? *(?P<after>{CURRENCY}|{text.UNIT})?"
    rf"(?P<trail>[-+)]?)(?P<flag>{text.FLAG})?$"
)
_SIGNS = pa.array(["", "+", "-", "()"])


class Numbers(NamedTuple):
    values: Floats  # NaN where a cell is no number
    remarks: dict[str, str]  # each with an example
    symbol: str = ""  # the unit, currency or % that was dropped


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """One typed cell as a number, or None. `decimal` settles what 1.250 or 1,250 is."""
    Reading().merged({"decimal": decimal})  # refuses any other mark
    cells = pa.array([cell.encode(errors="replace").decode().strip()])
    value = read_numbers(cells, decimal, forced=True).values[0]
    return float(value) if np.isfinite(value) else None


def explained(digits: pa.Array, decimal: str) -> Bools:
    """Which cells are unsigned numbers with this decimal mark, in Western or Indian groups."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}' ]\d{{3}})+"
    grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}" * (decimal == ".")
    return matches(digits, rf"^(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$")


def plain_numbers(cells: pa.Array, decimal: str) -> Floats | None:
    """The values, if every cell is a number with no thousands separator or symbol."""
    if decimal == ",":
        if mask(pc.match_substring(cells, ".")).any():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    return cast_all(cells, pa.float64())


def read_numbers(cells: pa.Array, decimal: str, forced: bool = False) -> Numbers:
    """Read each cell. `decimal` settles 1,200 and 1.200, unless the column's other cells do.

    `forced` says that the cells are numbers, so that a mark such as the minus of 2- needs no proof.
    """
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
    part = undress(cells.filter(rest))
    sure = int(mask(pc.match_substring(simple, decimal)).sum())
    found, happened = _signed(part, decimal, sure, forced)
    symbol = _dressed(part, found, values[plain], happened, forced)
    values[rest] = found
    if symbol == "%":
        # Beside 5%, a bare 0.05 may be the same or a hundredth of it: blank the rarer form.
        marked, bare = np.flatnonzero(rest)[matches(part["symbol"], "%")], np.abs(values) > 0
        bare[marked] = False
        values[bare if bare.sum() <= len(marked) else marked] = np.nan
    remarks = {}
    for remark, where in happened.items():
        for i in np.flatnonzero(rest)[where & ~np.isnan(values[rest])][:1]:
            remarks[remark] = f"{quoted(cells[i].as_py())} is {values[i]:.15g}"
    return Numbers(values, remarks, symbol)


def _floats(cells: pa.Array) -> Floats:
    """Cells that are known to be numbers, with either decimal mark."""
    return np.asarray(pc.replace_substring(cells, ",", ".").cast(pa.float64()))


def undress(cells: pa.Array) -> dict[str, pa.Array]:
    """The signs, digits and symbol of each cell; null where it is not shaped like a number."""
    if not mask(pc.string_is_ascii(cells.drop_null())).all():
        cells = pc.replace_substring_regex(cells, "[−–—‐‑]", "-")
        # Normalising makes digits and spaces plain, but would turn 10² into 102.
        exact = matches(cells, r"\d[²³¹⁰-⁹₀-₉¼-¾⅐-⅞]|[①-⑳]")
        cells = pc.if_else(exact, cells, pc.utf8_normalize(cells, "NFKC"))
        cells = pc.replace_substring(cells, "’", "'")
    # A dash stands for no cents: 950,- and 950:-.
    cells = pc.replace_substring_regex(cells, r"(\d[.,])--?($|\D)", r"\10\2")
    cells = pc.replace_substring_regex(cells, r"(\d):-$", r"\1")
    if matches(cells, rf"\dk$|^{CURRENCY}.*m$").any():  # there, m is no metre
        cells = pc.replace_substring_regex(cells, r"(\d ?)m$", r"\1M")
    part = parts(cells, _DRESSED)
    signs = [part[name] for name in ("lead", "sign", "close", "trail")]
    return part | {
        "signs": pc.binary_join_element_wise(*signs, ""),
        "digits": pc.replace_substring(pc.ascii_lower(part["digits"]), "d", "e"),
        "symbol": pc.binary_join_element_wise(part["before"], part["after"], ""),
    }


def _signed(
    part: dict[str, pa.Array], decimal: str, sure: int, forced: bool
) -> tuple[Floats, dict[str, Bools]]:
    """The digits with their signs, and where what was done. `sure` other cells use `decimal`."""
    digits, other = part["digits"], OTHER_MARK[decimal]
    usable = mask(pc.is_in(part["signs"], _SIGNS))
    # A ledger writes its sign after the cents, 3.00-; but 2- is a grade and 3+ is three or more.
    usable &= ~matches(part["trail"], "[-+]") | matches(digits, r"[.,]\d\d") | forced
    valid = {mark: usable & explained(digits, mark) for mark in _MARKS}
    only = {mark: valid[mark] & ~valid[OTHER_MARK[mark]] for mark in _MARKS}
    usual = other if only[other].sum() > only[decimal].sum() + sure else decimal
    values, unusual = np.full(len(digits), np.nan), OTHER_MARK[usual]
    for mark, where in ((usual, valid[usual]), (unusual, only[unusual])):
        bare = digits.filter(where)
        for grouping in (OTHER_MARK[mark], " ", "'"):
            bare = pc.replace_substring(bare, grouping, "")
        values[where] = _floats(bare)
    values[matches(part["signs"], r"[-(]")] *= -1
    grouped = valid[usual] & mask(pc.match_substring(digits, unusual))
    return values, {
        f"the {_MARKS[unusual]} was read as a thousands separator": grouped,
        f"the {_MARKS[other]} was read as a decimal mark": only[other],
        "numbers in parentheses were read as negative": matches(part["signs"], r"\("),
        "a minus after a number was read as its sign": matches(part["trail"], "-"),
    }


def _dressed(
    part: dict[str, pa.Array], values: Floats, plain: Floats, done: dict[str, Bools], forced: bool
) -> str:
    """Apply scales, blank the values whose letters nothing explains, and give the column's unit."""
    scaled, lettered = matches(part["scale"], "."), matches(part["flag"], "^ [a-z]")
    bare = np.abs(np.append(plain, values[~scaled & ~lettered]))
    bare, symbols = bare[bare >= 0], part["symbol"]
    if scaled.any():
        scales = pc.index_in(part["scale"].filter(scaled), pa.array(list(SCALES)))
        factors = 10.0 ** np.array(list(SCALES.values()))[scales.to_numpy()]
        large = np.round(values[scaled] * factors, 6)
        # K is a thousand beside M, after $, or where 1.5K follows 900. Else it may be kelvin.
        proven = (
            forced
            or not matches(part["scale"], "^[KMB]$").any()
            or (1e6 in factors and np.ptp(factors))
            or matches(symbols.filter(scaled), f"^{CURRENCY}$").all()
            or (np.abs(large) / 10 < bare.max(initial=0)).any()
        )
        values[scaled] = large if proven else np.nan
        done["abbreviated numbers were written out"] = scaled
    counts = symbols.filter(matches(symbols, ".") & ~np.isnan(values)).value_counts()
    symbol = counts[int(np.argmax(counts.field(1)))][0].as_py() if len(counts) else ""
    # Dollars among euros, or grams among kilograms, are not on the column's scale.
    values[~mask(pc.is_in(symbols, pa.array(["", symbol])))] = np.nan
    if len(bare):  # a letter is a flag on a value like the others; among pounds, 85 p is pence
        alike = (np.abs(values) / 3 <= bare.max()) & (np.abs(values) >= bare.min() / 3)
        if (bare != bare.round()).mean() > 0.9:
            alike &= matches(part["digits"], "[.,]") | ~matches(part["flag"], "p")
        values[lettered & (~alike | bool(symbol))] = np.nan
    done[f"the symbol {quoted(symbol)} was dropped"] = matches(symbols, ".")
    done["flags after numbers were dropped"] = matches(part["flag"], ".")
    return symbol
