"""Plain numbers and ISO 8601 dates, which Arrow parses to the same values as `Cells` does.

Arrow checks each cell as it parses it, which is much faster than matching a pattern. It accepts a
little more than we do, such as 007, 0x1F and NAN, so those are looked for apart.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from ...typing import Array
from . import Cells
from .dates import ISO_DATE
from .numbers import LARGE_SAMPLE, MAX_DIGITS, NUMBER, PLAIN, SAMPLE
from .texts import TEXT, Texts, as_bytes, as_texts, matches, to_numpy

WHOLE, DECIMAL = pa.int64(), pa.float64()
LOCAL_TIME, ZONED_TIME = pa.timestamp("us"), pa.timestamp("us", "UTC")
PLAIN_WHOLE = rf"-?(?:0|[1-9]\d{{0,{MAX_DIGITS - 1}}})"
# For each type, a cell that shows the same kind and conventions as any column of that type.
EXAMPLES = {
    TEXT: Cells(as_texts(["word"])),
    WHOLE: Cells(as_texts(["1"])),
    DECIMAL: Cells(as_texts(["0.5"])),
    **dict.fromkeys([LOCAL_TIME, ZONED_TIME], Cells(as_texts(["2000-01-01"]))),
}


def parse_plain(texts: Texts) -> Any:
    """The texts in the type that fits them all, or else as they are. Missing cells are null."""
    present = texts.drop_null()
    candidates = []
    if matches(present[SAMPLE], PLAIN).all():
        candidates = [DECIMAL if _shows_decimal_point(present) else WHOLE]
    elif matches(present[SAMPLE], ISO_DATE).all():
        candidates = [LOCAL_TIME, ZONED_TIME]
    parsed = (parse_as(texts, wanted) for wanted in candidates)
    return next((one for one in parsed if one is not None), texts)


def parse_as(texts: Texts, wanted: Any) -> Any:
    """The texts as an Arrow array of this type, or None if one is not of it, or may be a code."""
    if wanted == WHOLE:
        data, bounds = as_bytes(texts)
        starts = bounds[:-1][np.diff(bounds) > 1]
        if (data.take(starts) == ord("0")).any():
            return None
    try:
        if len(texts) > 10 * LARGE_SAMPLE.stop:  # Arrow is slow to refuse many texts.
            texts[LARGE_SAMPLE].cast(wanted)
        return texts.cast(wanted)
    except pa.ArrowInvalid:
        return None


def plain_values(parsed: Any) -> Array | None:
    """What Arrow parsed, with NaN or NaT for null; or None if `Cells` may read it otherwise."""
    values = np.require(to_numpy(parsed), requirements="W")
    n_present = len(parsed) - parsed.null_count
    if parsed.type == DECIMAL and np.count_nonzero(np.isfinite(values)) < n_present:
        return None
    if parsed.type == WHOLE and n_present:
        largest = max(-float(np.fmin.reduce(values)), np.fmax.reduce(values))
        return values if largest < 10**MAX_DIGITS else None
    return values


def _shows_decimal_point(texts: Texts) -> bool:
    """Whether any of these plain numbers cannot be read with a decimal comma, as 1.234 can."""
    data, bounds = as_bytes(texts)
    return any(
        (data[bounds[0] : bounds[len(texts[part])]] == ord(".")).any()
        and not matches(texts[part], NUMBER[","]).all()
        for part in (SAMPLE, LARGE_SAMPLE, slice(None))
    )
