"""The one reader of researchers' tables: CSV, TSV, XLSX, a folder of them, uploaded bytes or a DataFrame."""

from app.reading.files import read_table
from app.reading.header import column_key
from app.reading.table import Table

__all__ = ["Table", "column_key", "read_table"]
