"""The apostrophe that keeps a spreadsheet from running text as a formula, put on and taken off."""

import pyarrow as pa
import pyarrow.compute as pc

from linreg.tables.values.cells import matches

# Where the list separator is a semicolon, quotes do not hold a cell together past one or a newline.
# Text that already has apostrophes gains one too, so that taking one off always restores it.
_START, _FORMULA = r"(^|[;\r\n])", r"""('*[ \t"]*[-=+@－＝＋＠])"""
_GUARDED = f"{_START}'{_FORMULA}"
_SIGNED_NUMBER = r"^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def guard(texts: pa.Array) -> pa.Array:
    guarded = pc.replace_substring_regex(texts, _START + _FORMULA, r"\1'\2")
    guarded = pc.replace_substring_regex(guarded, r"^([\t\r])", r"'\1")
    return pc.if_else(matches(texts, _SIGNED_NUMBER), texts, guarded)


def unguard(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, _GUARDED, r"\1\2")
