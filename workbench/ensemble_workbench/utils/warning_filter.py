"""Ignore an expected warning, in code that may run on several threads."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


@contextmanager
def ignoring(message: str = "", category: type[Warning] = Warning) -> Iterator[None]:
    """Ignore the warnings of this category whose text starts with a match of `message`.

    It adds and removes only its own filter. `warnings.catch_warnings` restores all filters, so of
    two blocks that overlap, the first to end would lift the other's.
    """
    filters: Any = warnings.filters
    filters.insert(0, own := ("ignore", re.compile(message), category, None, 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # the user has reset the filters
            filters.remove(own)
