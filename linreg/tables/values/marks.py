"""The decimal mark of a file, from the cells that only one mark explains."""

import numpy as np
import pyarrow as pa

from linreg.support.wording import quoted
from linreg.tables.notes import Notes
from linreg.tables.reading import WHITESPACE
from linreg.tables.values.cells import mask, matches, spread
from linreg.tables.values.numerals import OTHER_MARK, explained, undress

_SAMPLE_CELLS = 100_000


def guess_decimal(columns: dict[str, pa.Array], separator: str | None, notes: Notes) -> str:
    """The mark that most columns leave no doubt about, or else the plainer one, with a question."""
    if not columns:
        return "."
    size = int(np.clip(_SAMPLE_CELLS // len(columns), 10, 1000))
    samples = [cells.take(spread(len(cells), size)) for cells in columns.values()]
    sample, shape = pa.concat_arrays(samples), (len(samples), len(samples[0]))
    digits = undress(sample)["digits"]
    point, comma = (explained(digits, mark).reshape(shape) for mark in ".,")
    # A label such as 1.5 among words says nothing about the numbers.
    numeric = 4 * (point | comma).sum(axis=1) >= mask(sample.is_valid()).reshape(shape).sum(axis=1)
    votes = np.sign((comma & ~point).sum(axis=1) - (point & ~comma).sum(axis=1)) * numeric
    sure = [votes[j] < 0 or not are_lists(samples[j], strict=True) for j in np.flatnonzero(votes)]
    if any(sure):
        lead = votes[votes != 0][sure].sum()
        return "," if lead > 0 or (lead == 0 and separator == ";") else "."
    if sure and separator != ",":
        return ","

    # Nothing is left but cells such as 1.200. Between commas or spaces, a point is no doubt.
    marks = "," if separator in (",", WHITESPACE) else ".,"
    doubtful = (point & comma & numeric[:, None]).ravel() & matches(sample, rf"^[^$£¥]*\d[{marks}]")
    if not doubtful.any():
        return "."
    commas = doubtful & matches(digits, ",")
    # Counts that pass 1,000 have some in the hundreds; a logger writes 0, 100 or -999 bare.
    bare = digits.filter(commas.reshape(shape).any(axis=1).repeat(shape[1]) & ~doubtful).drop_null()
    logged = separator != "," and len(bare) and matches(bare, r"^(\d\d?|100|9+)$").all()
    usual = "," if commas.any() and (separator == ";" or logged) else "."
    cell = digits[int((commas if usual == "," else doubtful).argmax())].as_py()
    whole = cell[:-4]
    labels = {mark: f"About {whole}" + " thousand" * (mark not in cell) for mark in ".,"}
    answers = {labels[mark]: {"decimal": mark} for mark in (usual, OTHER_MARK[usual])}
    notes.ask(f"Is {quoted(cell)} about {whole}, or about {whole} thousand?", answers)
    return usual


def are_lists(cells: pa.Array, strict: bool = False) -> bool:
    """Whether cells such as 1,3 could be the ticked options of a question, and not decimals.

    `strict` is for a file with no decimal point, where each later item must also come first.
    """
    top = cells[:1000].drop_null()
    if not matches(top, r"^[1-9]\d?(, ?[1-9]\d?)*$").all():
        return False
    lists = [[int(item) for item in cell.split(",")] for cell in top.unique().to_pylist()]
    firsts, lengths = {items[0] for items in lists}, {len(items) for items in lists}
    recurring = [item in firsts for items in lists for item in items[1:]]
    shaped = all(recurring) or max(lengths) > 2 if strict else any(recurring) or len(lengths) > 1
    return shaped and all(len(items) == len({*items}) for items in lists)
