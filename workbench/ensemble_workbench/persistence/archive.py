"""Nested lists, dicts and arrays as a zip archive, which is read without running any code from it.

`values.json` holds the lists and dicts, and describes the arrays, whose bytes follow one another in
`arrays.zst`. Any other object goes into a list that skops stores in the same archive. Few models
have one, and skops takes longer to import than most take to load and run.

An archive without `values.json`, such as a model of format 1, was written by skops alone.
"""

import json
from io import BytesIO
from itertools import accumulate, pairwise
from math import prod
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pyarrow as pa

from ..typing import Array
from ..utils.limits import require_memory

VALUES, ARRAYS, SKOPS = "values.json", "arrays.zst", "schema.json"
JSON_TYPES = {str, int, float, bool, type(None)}
ARRAY_KINDS = "biufUmM"  # of the dtypes whose bytes are all that there is to an array
IF_TOO_LARGE = "If the model is not that large, the file is damaged."


class NamelessError(Exception):
    """An object, such as a lambda, has no name in a module, so it could not be loaded again."""


def dumps(value: Any, entries: dict[str, str] | None = None) -> bytes:
    """The archive, with any further `entries` of text."""
    arrays: list[Array] = []
    others: list[Any] = []
    seen: dict[int, dict[str, int]] = {}  # so that what was one object comes back as one

    def as_json(value: Any) -> Any:
        if type(value) in JSON_TYPES:
            return value
        if type(value) is list:
            return list(map(as_json, value))
        if type(value) is dict and all(type(key) is str and key[:1] != "@" for key in value):
            return {key: as_json(item) for key, item in value.items()}
        if id(value) not in seen:
            if _is_plain_array(value):
                seen[id(value)] = {"@scalar" if np.isscalar(value) else "@array": len(arrays)}
                arrays.append(np.asarray(value))
            else:
                seen[id(value)] = {"@other": len(others)}
                others.append(value)
        return seen[id(value)]

    values = {"value": as_json(value), "arrays": list(map(_described, arrays))}
    cells = b"".join(array.tobytes("A") for array in arrays if array.dtype != object)
    buffer = _skops_archive(others) if others else BytesIO()
    with ZipFile(buffer, "a", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(VALUES, json.dumps(values))
        archive.writestr(ARRAYS, pa.compress(cells, "zstd", asbytes=True), ZIP_STORED)
        for name, text in (entries or {}).items():
            archive.writestr(name, text)
    return buffer.getvalue()


def unpacked(data: bytes) -> bytes:
    """The archive without compression, if it has entries of skops, which reads each twice."""
    return _repacked(data, ZIP_STORED).getvalue() if _has(data, SKOPS) else data


def unknown_types(data: bytes) -> list[str]:
    """The names in the archive that skops does not know to be safe."""
    return _skops().get_untrusted_types(data=data) if _has(data, SKOPS) else []


def loads(data: bytes, trusted: list[str]) -> Any:
    """The stored value. `trusted` must list all of its `unknown_types`."""
    others = _skops().loads(data, trusted=trusted) if _has(data, SKOPS) else []
    if not _has(data, VALUES):
        return others
    with ZipFile(BytesIO(data)) as archive:
        values = json.loads(archive.read(VALUES))
        arrays = _arrays(values["arrays"], archive.read(ARRAYS))

    def from_json(value: Any) -> Any:
        match value:
            case list():
                return list(map(from_json, value))
            case {"@array": at}:
                return arrays[at]
            case {"@scalar": at}:
                return arrays[at][()]
            case {"@other": at}:
                return others[at]
            case dict():
                return {key: from_json(item) for key, item in value.items()}
        return value

    return from_json(values["value"])


def _is_plain_array(value: Any) -> bool:
    if type(value) is np.ndarray and value.dtype == object:  # such as the labels of the classes
        return value.ndim == 1 and set(map(type, value)) <= JSON_TYPES
    is_array = type(value) is np.ndarray or isinstance(value, np.generic)
    return is_array and value.dtype.kind in ARRAY_KINDS


def _described(array: Array) -> dict[str, Any]:
    if array.dtype == object:
        return {"items": array.tolist()}
    order = "F" if np.isfortran(array) else "C"
    return {"dtype": array.dtype.str, "shape": array.shape, "order": order}


def _arrays(described: list[dict[str, Any]], compressed: bytes) -> list[Array]:
    sizes = [
        0 if "items" in one else np.dtype(one["dtype"]).itemsize * prod(map(int, one["shape"]))
        for one in described
    ]
    if min(sizes, default=0) < 0:
        raise ValueError("an array has a negative size")
    require_memory(2 * sum(sizes), "Loading the model", IF_TOO_LARGE)
    cells = memoryview(pa.decompress(compressed, sum(sizes), "zstd"))
    return [
        np.fromiter(one["items"], object)
        if "items" in one
        else np.frombuffer(cells[start:stop], one["dtype"])
        .reshape(one["shape"], order=one["order"])
        .copy("K")  # which is aligned, and frees the rest
        for one, (start, stop) in zip(described, pairwise([0, *accumulate(sizes)]), strict=True)
    ]


def _skops_archive(objects: list[Any]) -> BytesIO:
    data = _skops().dumps(objects)
    if nameless := [name for name in unknown_types(data) if "<" in name]:
        raise NamelessError(nameless[0])
    return _repacked(data, ZIP_DEFLATED)


def _repacked(data: bytes, compression: int) -> BytesIO:
    buffer = BytesIO()
    with ZipFile(BytesIO(data)) as old, ZipFile(buffer, "w", compression, compresslevel=1) as new:
        for name in dict.fromkeys(old.namelist()):
            new.writestr(name, old.read(name))
    return buffer


def _has(data: bytes, entry: str) -> bool:
    with ZipFile(BytesIO(data)) as archive:
        return entry in archive.namelist()


def _skops() -> Any:
    from skops import io

    return io
