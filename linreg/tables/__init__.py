"""Files to tables, with every guess stated, and tables to files that are safe to open."""

from linreg.tables.export import to_csv
from linreg.tables.reader import read_table
from linreg.tables.roles import Role, suggest_roles
from linreg.tables.summary import summarize
from linreg.tables.table import Options, Table

__all__ = ["Options", "Role", "Table", "read_table", "suggest_roles", "summarize", "to_csv"]
