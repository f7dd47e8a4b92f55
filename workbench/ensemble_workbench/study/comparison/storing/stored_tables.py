"""A table as Arrow bytes, from which it comes back with the same types, names and index."""

import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from ....data.encoding.schema import Table


def pack_table(table: Table) -> tuple[dict[str, Any], bytes]:
    """What can be written as JSON, and the cells."""
    frame = pd.DataFrame(table, dtype=object if getattr(table, "dtype", None) == "O" else None)
    levels = frame.index.to_frame(index=False)
    parts = [column.reset_index(drop=True) for one in (levels, frame) for _, column in one.items()]
    # Arrow would refuse a column of objects of several types, and retype one of a single type.
    as_json = [i for i, column in enumerate(parts) if column.dtype == object]
    encode = json.JSONEncoder(default=plain).encode
    for i in as_json:
        parts[i] = pd.Series(list(map(encode, parts[i].to_numpy())), dtype="str")
    sink = pa.BufferOutputStream()
    feather.write_feather(pd.DataFrame({str(i): one for i, one in enumerate(parts)}), sink, "zstd")
    facts = {
        "array_type": table.dtype.str if isinstance(table, np.ndarray) else None,
        "index": list(frame.index.names),
        "columns": list(frame.columns),
        "as_json": as_json,
    }
    return facts, sink.getvalue().to_pybytes()


def unpack_table(facts: dict[str, Any], cells: bytes) -> Table:
    stored: pd.DataFrame = feather.read_feather(pa.BufferReader(cells))
    for i in facts["as_json"]:
        as_one_list = f"[{','.join(stored[str(i)].to_numpy(object))}]"
        stored[str(i)] = pd.Series(json.loads(as_one_list), dtype=object)
    frame = stored.set_index(list(stored.columns[: len(facts["index"])]))
    if facts["array_type"]:
        return np.ascontiguousarray(frame.to_numpy(), facts["array_type"])
    names = [tuple(name) if isinstance(name, list) else name for name in facts["columns"]]
    return frame.set_axis(names, axis=1).rename_axis(index=facts["index"])


def plain(value: Any) -> Any:
    """What JSON writes for a value that it does not know."""
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return None if value is pd.NA or value is pd.NaT else str(value)
