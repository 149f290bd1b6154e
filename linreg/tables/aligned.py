"""Text whose columns are set apart by spaces, rewritten with one tab between cells."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.tables.cells import VALUES, look, mask

_SAMPLE_LINES = 1000
_WORD = r'"(?:[^"]|"")*"|[^ \t]+'
_WIDE_GAP = r"[ \t]{2,}|\t"


def aligned_to_tabs(data: bytes) -> bytes:
    """Split at every gap, at wide gaps only, or at fixed places: the first that gives a table."""
    lines = pc.split_pattern(pa.array([data], pa.large_binary()).cast(pa.large_string()), "\n")
    lines = lines.flatten().cast(pa.string())
    sample = _table_lines([line[:2000] for line in lines[:_SAMPLE_LINES].to_pylist()])
    by_word = [len(re.findall(_WORD, line)) for line in sample]
    by_gap = [len(re.split(_WIDE_GAP, line.strip())) for line in sample]
    trimmed = pc.ascii_trim_whitespace(lines)
    cut_short = any(len(line) == 2000 for line in sample)
    if cut_short or len(set(by_word)) <= 1:
        tabbed = _split_words(trimmed, b'"' in data)
    elif len(set(by_gap)) == 1 and by_gap[0] > 1:
        tabbed = pc.replace_substring_regex(trimmed, _WIDE_GAP, "\t")
    elif cuts := _fixed_cuts(sample, by_word, by_gap):
        tabbed = _split_at(lines, cuts)
    else:
        tabbed = _split_words(trimmed, b'"' in data)
    whole = pa.ListArray.from_arrays([0, len(tabbed)], tabbed)
    return pc.binary_join(whole, "\n")[0].as_buffer().to_pybytes()


def _table_lines(lines: list[str]) -> list[str]:
    """The lines from the one above the first values to the last values."""
    lines = [line for line in lines if re.search(r"\w", line) and not line.startswith("#")]
    valued = [
        i
        for i, line in enumerate(lines)
        if 3 * sum(look(word) in VALUES for word in line.split()) >= min(len(line.split()), 3)
    ]
    return lines[max(valued[0] - 1, 0) : valued[-1] + 1] if valued else lines


def _split_words(lines: pa.Array, quotes: bool) -> pa.Array:
    # The # before a commented header is not a cell of its own.
    lines = pc.replace_substring_regex(lines, r"^#[ \t]+", "#\xa0")
    if quotes:
        return pc.utf8_rtrim(pc.replace_substring_regex(lines, rf"({_WORD})[ \t]*", "\\1\t"), "\t")
    return pc.binary_join(pc.ascii_split_whitespace(lines), "\t")


def _fixed_cuts(sample: list[str], by_word: list[int], by_gap: list[int]) -> list[int]:
    """The places that are blank in every line, if they give as many columns as a row has cells."""
    if any("\t" in line or '"' in line for line in sample):
        return []
    used = np.zeros(max(map(len, sample)), bool)
    for line in sample:
        used[: len(line)] |= np.array(list(line)) != " "
    cuts = np.flatnonzero(used[:-1] & ~used[1:]) + 1
    cuts = cuts[cuts <= np.flatnonzero(used)[-1]]
    likely = {Counter(by_word).most_common(1)[0][0], by_word[0], max(by_gap)}
    return cuts.tolist() if len(cuts) + 1 in likely and len(cuts) + 1 >= max(by_gap) else []


def _split_at(lines: pa.Array, cuts: list[int]) -> pa.Array:
    edges = pairwise([0, *cuts, 2**30])
    cells = [pc.utf8_slice_codeunits(lines, start, stop) for start, stop in edges]
    crossing = np.zeros(len(lines), bool)
    for cell in cells[1:]:
        crossing |= mask(pc.match_substring_regex(cell, "^[^ ]"))
    # A line that runs across a cut stays whole: it is a title, or it gets refused as too short.
    return pc.if_else(crossing, lines, pc.binary_join_element_wise(*cells, "\t"))
