"""Time to read a file, beside pandas and Arrow: python -m benchmarks.reading

The peers are told the dialect, and check nothing about titles, totals or formats.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pyarrow import csv

import ensemble_workbench as ew

from .timing import banner, processor_seconds, report

TABLES = ["sonar", "german", "hypothyroid", "spambase", "magic", "letter"]


def main() -> None:
    banner("pandas", "pyarrow")
    lines = {}
    with TemporaryDirectory() as folder:
        text, book = Path(folder, "table.csv"), Path(folder, "table.xlsx")
        for name in TABLES:
            X, y = ew.load_dataset(name)
            table = X.assign(target=y)
            table.to_csv(text, index=False)
            table[:3000].to_excel(book, index=False)
            ours = processor_seconds(ew.read_table, text)
            arrow = partial(csv.read_csv, read_options=csv.ReadOptions(use_threads=False))
            excel = partial(pd.read_excel, engine="calamine")
            lines[name] = {
                "ms": 1000 * ours,
                "x pandas": processor_seconds(pd.read_csv, text) / ours,
                "x Arrow": processor_seconds(arrow, text) / ours,
                "x pandas, workbook": processor_seconds(excel, book)
                / processor_seconds(ew.read_table, book),
            }
    report("Reading a table", lines)


if __name__ == "__main__":
    main()
