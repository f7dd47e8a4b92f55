"""Unfitted estimators, scorers and splitters as bytes that can be read without running code."""

from collections.abc import Sequence
from typing import Any

from . import archive
from .new_parameters import fill_new_parameters
from .plain import from_plain, to_plain
from .soundness import check_trees
from .trust import is_trusted


def to_bytes(value: Any) -> bytes:
    """Serialise the value. Raise ValueError if it could not be loaded again."""
    try:
        is_estimator = hasattr(value, "get_params")
        return archive.dumps({"records": to_plain(value)} if is_estimator else {"value": value})
    except archive.NamelessError as error:
        raise ValueError(f"it uses {error}, which has no name in a module") from None
    except Exception as error:  # a user's object can fail in any way
        raise ValueError(f"it cannot be stored as data ({error})") from error


def from_bytes(data: bytes, format: int, trusted: Sequence[str | type]) -> Any:
    """Load a value of this model `format`. Raise ValueError if it is untrusted or damaged."""
    unknown = archive.unknown_types(data)
    if refused := [name for name in unknown if not is_trusted(name, trusted)]:
        raise ValueError(
            f"it holds types that are not known to be safe: {refused}. If you trust where it came "
            "from, list them or their package in trusted= (--trust on the command line)"
        )
    try:
        stored = archive.loads(data, unknown)
        value = from_plain(stored["records"], format) if "records" in stored else stored["value"]
        fill_new_parameters(value)
        check_trees(value)  # it may hold members that are fitted already
    except Exception as error:
        raise ValueError(f"it cannot be built here ({error})") from error
    return value
