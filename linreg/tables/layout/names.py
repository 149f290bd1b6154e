"""Column names: joined from two rows, tidied, and made distinct."""

import unicodedata
from collections import Counter

import pyarrow as pa

from linreg.support.wording import listing
from linreg.tables.notes import Notes
from linreg.tables.values.formulas import unguard


def join_rows(upper: list[str], lower: list[str]) -> list[str]:
    """Two rows as one. A group's name, written once as in a merged cell, covers those after it."""
    names, group = [], ""
    for high, low in zip(upper, lower, strict=True):
        group = high or (group if low else "")
        names.append(low if group == low else f"{group} {low}".strip())
    return names


def distinct_names(written: list[str], notes: Notes) -> list[str]:
    plain = unguard(pa.array(written, pa.string())).to_pylist()
    tidy = [unicodedata.normalize("NFC", " ".join(name.split())) for name in plain]
    taken, repeats, names = set(tidy), Counter[str](), []
    for place, name in enumerate(tidy, 1):
        base = new = name or f"column {place}"
        while new in taken and (repeats[base] or not name):
            repeats[base] = max(repeats[base], 1) + 1
            new = f"{base} ({repeats[base]})"
        repeats[base] = max(repeats[base], 1)
        taken.add(new)
        names.append(new)
    blank = [new for new, name in zip(names, tidy, strict=True) if not name]
    renamed = [new for new, name in zip(names, tidy, strict=True) if name not in ("", new)]
    if blank and any(tidy):
        notes.add(f"Columns without a name are called {listing(blank)}.")
    if renamed:
        notes.add(f"Repeated names were made distinct: {listing(renamed)}.")
    return names
