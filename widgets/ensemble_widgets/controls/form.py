"""The widgets of a list of fields."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w

from ..draw.closing import close_all
from ..draw.markup import Html
from .fields import Field, Send
from .picker import FilePicker, Picker

NOTHING = object()  # a Dropdown takes None to mean that no line is chosen


class Form(w.VBox):
    """Shows a list of fields. A widget stays for as long as its field does."""

    def __init__(self, on_change: Callable[[Send, Any], None]) -> None:
        super().__init__()
        self._on_change = on_change
        self._shown: dict[Any, tuple[Field, Any]] = {}

    def __getitem__(self, name: str) -> Any:
        """The widget with this label or key."""
        found = [one for field, one in self._shown.values() if name in (field.label, field.key)]
        if not found:
            raise KeyError(f"No control is called {name!r}.")
        return found[0]

    def show(self, fields: Iterable[Field]) -> None:
        before, shown = dict(self._shown), {}
        for field in fields:
            key = field.kind, field.label, field.key, field.kind == "pick" or field.options
            widget = before.pop(key)[1] if key in before else self._make(field, key)
            shown[key] = field, widget
        self._shown = shown
        for field, widget in shown.values():
            _fill(widget, field)
        self.children = [widget for _, widget in shown.values()]
        for _, widget in before.values():
            close_all(widget)

    def _make(self, field: Field, key: Any) -> Any:
        if field.kind == "html":
            return Html(partial(self._on_change, lambda _, message: message))
        widget = _widget(field)
        _fill(widget, field)
        if field.inner:
            widget.add_class("ew-inner")
        if field.long_label:
            widget.add_class("ew-long")
        if field.kind == "button":
            widget.on_click(lambda _: self._changed(key, True))
        else:
            widget.observe(lambda change: self._changed(key, change.new), "value")
        return widget

    def _changed(self, key: Any, value: Any) -> None:
        if key not in self._shown:
            return
        field, widget = self._shown[key]
        value = None if value is NOTHING else value
        if isinstance(widget, w.FloatSlider):  # the browser's steps add up with rounding errors
            value = field.value if abs(value - field.value) < 1e-9 else round(value, 9)
        # A value that `show` has just put there is no change.
        if field.send is not None and value != field.value:
            if field.kind != "button":  # it may be set back before the next `show`
                self._shown[key] = replace(field, value=value), widget
            self._on_change(field.send, value)


def _held(value: Any) -> Any:
    return NOTHING if value is None else value


def _widget(field: Field) -> Any:
    label = {"description": field.label}
    later = {"continuous_update": False, **label}
    if field.kind == "check":
        return w.Checkbox(indent=False, **label)
    if field.kind == "choice":
        return w.Dropdown(options=[(text, _held(value)) for text, value in field.options], **label)
    if field.kind == "slider":
        low, high, step = field.options
        if all(isinstance(number, int) for number in field.options):
            return w.IntSlider(min=low, max=high, step=step, **later)
        return w.FloatSlider(min=low, max=high, step=step, **later)
    if field.kind == "pick":
        return Picker(options=field.options, placeholder=field.hint, value=field.value, **label)
    if field.kind == "file":
        return FilePicker(field.options, placeholder=field.hint, value=field.value, **label)
    return w.Text(placeholder=field.hint, **later) if field.kind == "text" else w.Button(**label)


def _fill(widget: Any, field: Field) -> None:
    if field.kind == "html":
        widget.show(field.value)
        return
    widget.tooltip = field.help or None
    if field.kind == "slider":  # Python may set what lies beyond the range, or between its steps
        with widget.hold_trait_notifications():
            widget.min = min(field.options[0], field.value)
            widget.max = max(field.options[1], field.value)
            widget.value = field.value
        if isinstance(widget, w.FloatSlider):
            widget.readout_format = field.hint or f".{2 + (round(field.value, 2) != field.value)}f"
    elif field.kind == "pick":
        with widget.hold_sync():
            widget.options, widget.placeholder = field.options, field.hint
            widget.value = field.value
    elif field.kind == "text":
        widget.placeholder, widget.value = field.hint, field.value
    elif field.kind != "button":
        widget.value = _held(field.value) if field.kind == "choice" else field.value
