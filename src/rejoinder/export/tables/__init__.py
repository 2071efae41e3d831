"""Threads as rows. `catalogue` lists the tables, and CSV, Parquet, data frames and corpus folders all go by it."""
