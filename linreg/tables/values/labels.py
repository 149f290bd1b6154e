"""Columns of labels, with spellings that differ only in case or spaces merged."""

import unicodedata
from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.support.wording import listing, quoted
from linreg.tables.notes import Notes
from linreg.tables.reading import Reading
from linreg.tables.values.cells import MISSING, among, blanked, mask, matches
from linreg.tables.values.formulas import unguard
from linreg.tables.values.missing import for_column

_GENOTYPE = f"(?i)^({'|'.join(2 * letter for letter in ascii_lowercase)})+$"  # AA, Aa, aaBb
# Units that differ only in case: milli and mega, bits and bytes, millimetres and millimolar.
_PREFIXED = "(?:Wh?|e?V|Ah?|Hz|Pa|J|N|Ω)"
_CASED_UNITS = (f"m{_PREFIXED}|[kKMGT]b(?:ps)?|[mnµμ]m", f"M{_PREFIXED}|[kKMGT]B(?:ps)?|[mnµμ]M")
_SPACES = "[\\s\xa0\u2000-\u200b\u202f\u3000]+"


def as_written(cells: pa.Array) -> pd.Categorical:
    return pd.Categorical(unguard(cells).to_pandas())


def read_labels(cells: pa.Array, name: str, reading: Reading, notes: Notes) -> pd.Categorical:
    encoded = cells.dictionary_encode()
    written, codes = encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()
    absent = _missing_labels(written, name, reading, notes)
    labels = blanked(unguard(written), absent)
    if not mask(pc.string_is_ascii(written)).all():  # macOS stores accents apart from letters
        labels = pa.array(labels.to_pandas().str.normalize("NFC"), pa.string())
    keys = (labels if reading.keep_spellings else _keys(labels)).dictionary_encode()
    group = keys.indices.fill_null(-1).to_numpy()

    # Each group goes by its most frequent spelling.
    counts = np.bincount(codes[codes >= 0], minlength=len(written))
    ranked = np.lexsort((-counts, group))
    leaders = ranked[np.diff(group[ranked], prepend=-1) > 0]
    kept = labels.take(leaders)
    merged = ~absent
    merged[leaders] = False
    if merged.any():
        i = int(merged.argmax())
        example = f"{quoted(labels[i].as_py())} is {quoted(kept[group[i]].as_py())}"
        notes.about(name, "labels that differ only in case or spaces were merged", example)

    numeric = matches(kept, r"^-?\d+(\.\d+)?$").all()
    order = pc.sort_indices(kept.cast(pa.float64()) if numeric else kept).to_numpy()
    rank = np.full(len(kept) + 1, -1)
    rank[order] = np.arange(len(kept))
    categories = pd.Index(kept.take(order).to_pandas(), dtype="str")
    return pd.Categorical.from_codes(np.append(rank[group], -1)[codes], categories)


def in_order(labels: pd.Categorical, levels: list[str]) -> pd.Categorical:
    """With the levels in the order that a file stores. Any that it does not name come last."""
    place = {level: i for i, level in enumerate(levels)}
    return labels.reorder_categories(sorted(labels.categories, key=lambda c: place.get(c, np.inf)))


def spelling_keys(labels: Iterable[object]) -> list[str]:
    """Equal for two of these labels where a column of them would be merged."""
    texts = [unicodedata.normalize("NFKC", str(label)) for label in labels]
    keys: list[str] = _keys(pa.array(texts, pa.string())).to_pylist()
    return keys


def _keys(labels: pa.Array) -> pa.Array:
    """The labels without spaces, and in lower case except where case tells two things apart."""
    bare = pc.replace_substring_regex(labels, _SPACES, "")
    if matches(labels.drop_null(), _GENOTYPE).all():
        return bare
    lower = pc.utf8_lower(bare)
    small, large = (
        pc.is_in(lower, lower.filter(matches(labels, rf"(?:^|\PL)(?:{units})(?:$|\PL)")))
        for units in _CASED_UNITS
    )
    return pc.if_else(pc.and_(small, large), bare, lower)


def _missing_labels(written: pa.Array, name: str, reading: Reading, notes: Notes) -> np.ndarray:
    absent = among(written, MISSING - {*for_column(reading.not_missing, name)})
    if not absent.any():
        return absent
    others = written.filter(~absent)
    # NA is North America beside EU, and a minus is a result beside a plus.
    if len(others) and matches(others, "^[A-Z]{2,5}$").all() and matches(others, "^..$").any():
        kept = among(written, ["NA"])
        absent &= ~kept
        if kept.any():
            notes.about(name, "“NA” was kept as a label, since the others are codes like it")
    if among(others, ["+", "'+"]).any():
        absent &= ~among(written, ["-", "--"])
    if absent.any():
        notes.about(name, f"{listing(sorted(written.filter(absent).to_pylist()))} meant missing")
    return absent
