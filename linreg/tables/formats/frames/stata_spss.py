"""Stata and SPSS files, through pyreadstat, which makes declared missing values missing."""

import io
import re

import pyarrow as pa
import pyarrow.compute as pc

from linreg.errors import LinregError
from linreg.support.limits import limits
from linreg.tables.formats.frames.columns import DAY, LazyTable, Tables, dates, durations, labelled
from linreg.tables.formats.source import check_shape
from linreg.tables.notes import Notes

# Display formats of dates -> the seconds in one unit, and the day that counting starts from.
_DATE_FORMATS = {
    r"%-?t?d": (DAY, "1960-01-01"),
    r"%-?t[cC]": (0.001, "1960-01-01"),
    r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)\d": (1, "1582-10-14"),
}
_DURATION_FORMAT = r"[DM]?TIME\d"


def labelled_tables(kind: str, data: bytes, encoding: str | None, notes: Notes) -> Tables:
    import pyreadstat

    read = pyreadstat.read_dta if kind == "stata" else pyreadstat.read_sav
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, encoding=encoding)
        width = about.number_columns or 1
        check_shape(about.number_rows or 0, width)
        frame, about = read(
            io.BytesIO(data),
            encoding=encoding,
            # Its own conversion knows few formats, and wraps durations round at 24 hours.
            disable_datetime_conversion=True,
            # An SPSS file need not say how many rows it has.
            row_limit=limits().cells // width + 1,
        )
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        if re.search("encoding|character set|codec", str(error)):
            raise LinregError("The file's text is damaged or in another encoding.") from error
        raise
    check_shape(*frame.shape)

    def column(name: str) -> pa.Array:
        cells = pa.chunked_array([pa.array(frame[name], from_pandas=True)]).combine_chunks()
        if pa.types.is_null(cells.type) or pa.types.is_integer(cells.type):
            cells = cells.cast(pa.float64())
        shown_as = about.original_variable_types.get(name) or ""
        for pattern, (seconds_each, epoch) in _DATE_FORMATS.items():
            if re.match(pattern, shown_as):
                return dates(cells, seconds_each, epoch)
        if re.match(_DURATION_FORMAT, shown_as):
            return durations(cells)
        if pa.types.is_large_string(cells.type) or pa.types.is_string(cells.type):
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        return labelled(cells, about.variable_value_labels.get(name, {}), name, notes)

    return {"": LazyTable(frame.size, lambda: [(name, column(name)) for name in frame])}
