"""A column as its file holds it."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from ...typing import Array
from ..cells.plain import parse_plain
from ..cells.texts import Texts, as_texts, with_nulls
from ..description import Kind


@dataclass(frozen=True, eq=False)
class Source:
    """A column as text, or already typed, or both."""

    texts: Texts | None = None
    typed: pd.Series | None = None
    stored: Array | None = None  # The rows in which a workbook stores a number.
    declared: Kind | None = None

    @property
    def written(self) -> Texts:
        if self.texts is not None:
            return self.texts
        assert self.typed is not None
        values = self.typed
        if values.dtype.kind == "f" and (values.dropna().abs() < 2**53).all():
            values = values.convert_dtypes()  # Missing values made these whole numbers floats.
        return as_texts(values.astype("str").str.strip().fillna("").to_numpy(object))

    def parsed(self, markers: Set[str], as_text: bool) -> Any:
        """A chunked array with null for the markers. Plain values are parsed, unless `as_text`."""
        texts = with_nulls(self.written, markers)
        return pa.chunked_array([texts if as_text else parse_plain(texts)])
