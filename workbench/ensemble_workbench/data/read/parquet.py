"""Parquet, whose columns come with their types."""

import pandas as pd
import pyarrow as pa

from ...utils.limits import check_shape, require_memory
from ..messages import ReadingError


def read_parquet(data: memoryview, name: str) -> pd.DataFrame:
    from pyarrow import parquet  # It is slow to import, and rarely needed.

    try:
        metadata = parquet.read_metadata(pa.BufferReader(data))
        check_shape(metadata.num_rows, metadata.num_columns)
        require_memory(
            16 * metadata.num_rows * metadata.num_columns, f"Reading {name}", "Save a sample."
        )
        table = pd.read_parquet(pa.BufferReader(data))
    except (pa.ArrowException, OSError) as error:
        raise ReadingError(f"{name} is not readable Parquet: {error}") from error
    if not len(table):
        raise ReadingError("The file has a header but no rows under it.")
    return table.reset_index(drop=table.index.names == [None])
