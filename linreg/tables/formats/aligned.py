"""Text whose columns are set apart by spaces, rewritten with one tab between cells."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.tables.formats.grid import end_of_quotes, joined
from linreg.tables.values.cells import VALUES, look, matches
from linreg.tables.values.units import are_units

_SAMPLE_LINES, _SAMPLE_BYTES = 5000, 2**18
_LONGEST_FIXED = 2000
_TAB, _SPACE = b"\t "
_WORD = r'"(?:[^"]|"")*"|[^ \t]+'
_SPACED_WORD = rf"({_WORD})[ \t]*"
_TWO_NUMBERS = re.compile(r" *[-\d.,]+ +[-\d.,][-\d., ]*")
_BEFORE_TIME = re.compile(r"(\d[-/.]\d\d?[-/.]\d+) (?=\d\d?:\d\d)")
_WIDE_GAP = r"[ \t]{2,}|\t"


def aligned_to_tabs(data: bytes) -> bytes:
    """Split at every gap, at wide gaps only, or at fixed places: the first that gives a table."""
    top = data[:_SAMPLE_BYTES].decode(errors="ignore").split("\n")
    sample = _table_lines(top[: min(_SAMPLE_LINES, len(top) - (len(data) > _SAMPLE_BYTES))])
    by_word = [len(re.findall(_WORD, line)) for line in sample]
    by_gap = [len(re.split(_WIDE_GAP, line.strip())) for line in sample]
    if len(set(by_word)) > 1:
        if {len(re.findall(_WORD, _BEFORE_TIME.sub("", line))) for line in sample} == {by_word[0]}:
            data = _BEFORE_TIME.sub(r"\1T", data.decode()).encode()  # one name for date and time
        elif len(set(by_gap)) == 1 and by_gap[0] > 1:
            lines = pc.ascii_trim_whitespace(_lines(data))
            return joined(pc.replace_substring_regex(lines, _WIDE_GAP, "\t"), "\n")
        elif cuts := _fixed_cuts(sample, by_word, by_gap):
            return joined(_split_at(_lines(data), cuts), "\n")
    if b"#" in data or b"% " in data:  # the mark of a comment is not a cell of its own
        data = re.sub(rb"(?m)^ *[#%][ \t]+", "#\xa0".encode(), data)
    end = end_of_quotes(data)
    lines = pc.ascii_trim_whitespace(_lines(data[:end]))
    quoted = pc.utf8_rtrim(pc.replace_substring_regex(lines, _SPACED_WORD, "\\1\t"), "\t")
    return joined(quoted, "\n") + _split_plain_words(data[end:])


def _lines(data: bytes) -> pa.Array:
    return pc.split_pattern(pa.array([data], pa.string()), "\n").flatten()


def _table_lines(lines: list[str]) -> list[str]:
    """The lines from the names above the first values to the last values."""
    lines = [line for line in lines if re.search(r"\w", line) and not line.startswith(("#", "% "))]
    valued = [
        i
        for i, line in enumerate(lines)
        if 3 * sum(look(word) in VALUES for word in line.split()) >= min(len(line.split()), 3)
    ]
    if not valued:
        return lines
    names = valued[0] - 1 - are_units(lines[valued[0] - 1].split())
    return lines[max(names, 0) : valued[-1] + 1]


def _split_plain_words(data: bytes) -> bytes:
    text = np.frombuffer(data.replace(b" ", b"\t"), np.uint8)
    # Tab and line end are the only bytes below the space. Keep the tabs before a word, then
    # those after one.
    text = text[(text != _TAB) | np.append(text[1:] > _SPACE, False)]
    return text[(text != _TAB) | np.append(False, text[:-1] > _SPACE)].tobytes()


def _fixed_cuts(sample: list[str], by_word: list[int], by_gap: list[int]) -> list[int]:
    """The places that are blank in every line, if they give as many columns as a row has cells."""
    if any("\t" in line or '"' in line or len(line) > _LONGEST_FIXED for line in sample):
        return []
    used = np.zeros(max(map(len, sample)), bool)
    for line in sample:
        used[: len(line)] |= np.array(list(line)) != " "
    cuts = np.flatnonzero(used[:-1] & ~used[1:]) + 1
    cuts = cuts[cuts <= np.flatnonzero(used)[-1]]
    spans = list(pairwise([0, *cuts, None]))
    if any(_TWO_NUMBERS.fullmatch(line[a:b]) for line in sample for a, b in spans):
        return []
    likely = {Counter(by_word).most_common(1)[0][0], by_word[0], max(by_gap)}
    # R and pandas print lines of one length, with no name above the row names.
    if sample[0].startswith(" ") and len(set(map(len, sample))) == 1:
        likely.add(by_word[0] + 1)
    return cuts.tolist() if len(cuts) + 1 in likely and len(cuts) + 1 >= max(by_gap) else []


def _split_at(lines: pa.Array, cuts: list[int]) -> pa.Array:
    edges = pairwise([0, *cuts, 2**30])
    cells = [pc.utf8_slice_codeunits(lines, start, stop) for start, stop in edges]
    crossing = np.zeros(len(lines), bool)
    for cell in cells[1:]:
        crossing |= matches(cell, "^[^ ]")
    # A line that runs across a cut stays whole: it is a title, or it gets refused as too short.
    return pc.if_else(crossing, lines, pc.binary_join_element_wise(*cells, "\t"))
