"""HTML that can be clicked, and that can hand the browser a file or an event."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from markupsafe import Markup, escape


class Html(anywidget.AnyWidget):
    """Unlike ipywidgets' own, it does not typeset what stands between dollar signs.

    A click on an element with `data-send` passes that JSON to `on_click`.
    """

    _esm = Path(__file__).with_name("markup.js").read_text("utf-8")
    value = traitlets.Unicode().tag(sync=True)

    def __init__(self, on_click: Callable[[Any], None] | None = None, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_click = on_click
        self.on_msg(self._clicked)

    def show(self, content: Markup | str) -> None:
        """Anything but `Markup` is shown as text."""
        self.value = str(escape(content))

    def download(self, name: str, data: bytes) -> None:
        self.send({"download": name}, [data])

    def announce(self, event: str, detail: str = "") -> None:
        """Raise a DOM event, for the JupyterLab tab that the workbench stands in."""
        self.send({"event": event, "detail": detail})

    def _clicked(self, _: Any, message: Any, buffers: Any) -> None:
        if self.on_click:
            self.on_click(message)
