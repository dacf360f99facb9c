"""The one reader of researchers' tables: CSV, TSV, XLSX, a folder of them, uploaded bytes or a DataFrame."""

from app.tabular.files import read_table
from app.tabular.header import column_key
from app.tabular.table import Table

__all__ = ["Table", "column_key", "read_table"]
