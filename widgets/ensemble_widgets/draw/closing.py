from collections.abc import Iterator
from typing import Any

import ipywidgets as w


def close_all(widget: w.Widget, spare: tuple[type, ...] = ()) -> None:
    """Close a widget and all that it holds. ipywidgets keeps an unclosed one alive for ever."""
    if widget.comm is None or isinstance(widget, spare):
        return
    inside = [one for key in widget.keys for one in _widgets(getattr(widget, key))]
    w.Widget.close(widget)
    for one in inside:
        close_all(one, spare)


def _widgets(value: Any) -> Iterator[w.Widget]:
    if isinstance(value, w.Widget):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _widgets(item)
