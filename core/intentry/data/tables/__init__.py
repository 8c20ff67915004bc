"""Rows and columns in any container: CSV, plain text, JSON records, Excel and Parquet."""
