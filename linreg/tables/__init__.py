"""Files to tables, with every guess stated, and tables to files that are safe to open."""

from linreg.tables.export import to_csv
from linreg.tables.notes import Answer, Question
from linreg.tables.reader import read_table
from linreg.tables.reading import Reading
from linreg.tables.roles import Role, roles_for_target, suggest_roles
from linreg.tables.summary import summarize
from linreg.tables.table import Options, Table
from linreg.tables.values.numerals import parse_number

__all__ = [
    "Answer",
    "Options",
    "Question",
    "Reading",
    "Role",
    "Table",
    "parse_number",
    "read_table",
    "roles_for_target",
    "suggest_roles",
    "summarize",
    "to_csv",
]
