"""Writing files so that a failure loses nothing, and so that text stays text."""

import os
import re
import shutil
from os import PathLike
from pathlib import Path
from uuid import uuid4

import pandas as pd

# A spreadsheet runs a cell that starts like this, unless it is only a number or a lone sign.
FORMULA = re.compile(r"(?![+-][\d.]*$)[=+\-@\t\r]")


def write_atomically(path: str | PathLike[str], data: bytes) -> None:
    """Write a file so that a crash leaves either the old content or all of the new."""
    path = Path(path).expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(path.parent)!r} to write in.")
    if path.exists() and not path.is_file():
        raise ValueError(f"{str(path)!r} is not a regular file, so it cannot be replaced.")
    temporary = path.with_name(f".{uuid4().hex}.part")
    try:
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists() and os.name == "posix":  # Windows could not delete a read-only copy
            shutil.copymode(path, temporary)
        temporary.replace(path)
    except PermissionError as error:
        raise PermissionError(
            f"{path.name} cannot be written. Close it if another program has it open, and check "
            "that you may write in its folder."
        ) from error
    finally:
        temporary.unlink(missing_ok=True)


def to_csv(table: pd.DataFrame) -> str:
    """CSV without the index. Text that a spreadsheet would run gets an apostrophe before it."""

    def escape(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    safe = table.apply(
        lambda column: column if column.dtype.kind in "biufM" else column.map(escape)
    )
    return safe.rename(columns=escape).to_csv(index=False, lineterminator="\n")
