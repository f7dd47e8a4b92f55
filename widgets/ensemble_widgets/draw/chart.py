"""A `Plot` as a live bqplot figure."""

from contextlib import ExitStack
from functools import partial
from io import BytesIO
from typing import Any

import bqplot as bq
import ipywidgets as w
import numpy as np
from markupsafe import Markup
from PIL import Image

from ..style import stylesheet
from .closing import close_all
from .colours import INK, css, shades
from .markup import Html
from .picture import picture
from .plot import Marks, Plot, Scale

LETTER = 6.6  # pixels, at the size of the ticks
TEXT = "var(--jp-ui-font-color1, #222)"


class Chart(w.VBox):
    """`draw` shows another plot in the same widgets. `figure` is the bqplot figure."""

    def __init__(self, plot: Plot, styled: bool = True) -> None:
        self._scales = {name: bq.LinearScale(allow_padding=False) for name in "xy"}
        look = {
            "grid_color": "var(--jp-border-color3, #eee)",
            "tick_style": {"font-size": "11px"},
            "label_color": TEXT,
        }
        self.figure = bq.Figure(
            axes=[
                bq.Axis(scale=self._scales["x"], side="bottom", **look),
                bq.Axis(scale=self._scales["y"], side="left", **look),
            ],
            background_style={"fill": "transparent"},
            padding_y=0,
            display_toolbar=False,
            layout={"width": "auto", "min_width": "0", "min_height": "0"},
        )
        self._head, self._foot, self._image = Html(), Html(), None
        self._marks: list[Any] = []
        super().__init__([*([stylesheet()] if styled else []), self._head, self.figure, self._foot])
        self.add_class("ew-chart")
        if styled:
            self.layout.max_width = "760px"
        self.draw(plot)

    def draw(self, plot: Plot) -> None:
        self.plot = plot
        self._head.show(_heading(plot))
        self._foot.show(Markup("<div class='ew-note'>{}</div>").format(plot.note))
        across, up = plot.scales()
        tilted = sum(map(len, across.texts)) * LETTER > (520 if plot.wide else 260)
        left = 12 + LETTER * max(map(len, up.texts), default=0)
        bottom = 14 + (0.7 * LETTER * max(map(len, across.texts)) if tilted else 6)
        margin = {
            "top": 8,
            "right": 20,
            "left": round(max(left + 22 * bool(up.label), 24)),
            "bottom": round(bottom + 6 + 18 * bool(across.label)),
        }
        with ExitStack() as held:
            for widget in (self.figure, *self.figure.axes, *self._scales.values()):
                held.enter_context(widget.hold_sync())
            for axis, scale, room in zip(
                self.figure.axes, (across, up), (bottom + 14, left + 2), strict=True
            ):
                _set_axis(axis, scale, room, plot.image is None)
            self.figure.axes[0].tick_rotate = -40 * tilted
            self.figure.axes[0].tick_style = {
                "font-size": "11px",
                "text-anchor": "end" if tilted else "middle",
            }
            self.figure.fig_margin = margin
            self.figure.layout.height = f"{plot.height + margin['bottom'] - 36}px"
            unused = self._draw_marks(plot)
            self.figure.marks = [*self._draw_image(plot, across, up), *self._marks]
        for mark in unused:
            close_all(mark, spare=(bq.LinearScale,))

    def _draw_marks(self, plot: Plot) -> list[Any]:
        spare, self._marks = self._marks, []
        for at, marks in enumerate(plot.marks):
            kind = bq.Lines if marks.is_line else bq.Scatter
            if at < len(spare) and type(spare[at]) is kind:
                mark, spare[at] = spare[at], None
                with mark.hold_sync():
                    for name, value in _traits(marks).items():
                        setattr(mark, name, value)
            else:
                mark = kind(scales=self._scales, **_traits(marks))
                if kind is bq.Scatter:
                    mark.on_element_click(partial(self._clicked, at))
                    mark.on_drag_end(partial(self._dragged, at))
            self._marks.append(mark)
        return [mark for mark in spare if mark is not None]

    def _draw_image(self, plot: Plot, across: Scale, up: Scale) -> list[Any]:
        if plot.image is None:
            return []
        Image.fromarray(plot.image).save(buffer := BytesIO(), "png", compress_level=1)
        image = self._image = self._image or bq.Image(scales=self._scales, image=w.Image())
        image.image.value = buffer.getvalue()
        with image.hold_sync():
            image.x, image.y = [across.low, across.high], [up.low, up.high]
            image.pixelated = not plot.smooth
        return [image]

    def _clicked(self, at: int, _: Any, event: Any) -> None:
        if at < len(self.plot.marks) and (answer := self.plot.marks[at].on_click):
            answer(event["data"]["index"])

    def _dragged(self, at: int, _: Any, event: Any) -> None:
        if at < len(self.plot.marks) and (answer := self.plot.marks[at].on_drag):
            answer(event["point"]["x"])

    def close(self) -> None:
        for widget in filter(None, [self, self._image]):
            close_all(widget)

    def __repr__(self) -> str:
        return f"Chart({self.plot.title or self.plot.x.label!r})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return super()._repr_mimebundle_(**options) | picture([self.plot])


def _set_axis(axis: Any, scale: Scale, room: float, grid: bool) -> None:
    axis.scale.min, axis.scale.max = sorted([scale.low, scale.high])
    axis.scale.reverse = scale.low > scale.high
    axis.label, axis.label_offset = scale.label, f"{room:.0f}px"
    ticks = scale.ticks.round(12).tolist()
    axis.tick_values = ticks
    # The keys become text on the way, and the browser writes whole numbers with no point.
    keys = [int(tick) if tick == int(tick) else tick for tick in ticks]
    axis.tick_labels = dict(zip(keys, scale.texts, strict=True))
    axis.grid_lines = "solid" if grid else "none"


def _traits(marks: Marks) -> dict[str, Any]:
    x, y = np.asarray(marks.x, np.float64), np.asarray(marks.y, np.float64)
    if marks.is_line:  # bqplot puts a label at a line's last point, and fails if that is a gap
        end = np.flatnonzero(np.isfinite(x + y)).max(initial=-1) + 1
        x, y = x[:end], y[:end]
    traits = {
        "x": x,
        "y": y,
        "colors": [TEXT if colour == INK else colour for colour in marks.colours] or [TEXT],
        "opacities": [marks.opacity],
        "enable_hover": bool(marks.on_click or marks.on_drag),
    }
    if marks.is_line:
        style = "dashed" if marks.kind == "dashes" else "solid"
        return traits | {"line_style": style, "stroke_width": marks.weight}
    return traits | {
        "default_size": round(marks.weight),
        "fill": marks.kind == "dots",
        "enable_move": bool(marks.on_drag),
        "restrict_x": bool(marks.on_drag),
        "hovered_style": {"cursor": "ew-resize" if marks.on_drag else "pointer"},
    }


def _heading(plot: Plot) -> Markup:
    items = [
        Markup("<span><i class='{}' style='--c:{}'></i>{}</span>").format(
            kind, TEXT if colour == INK else colour, label
        )
        for label, colour, kind in plot.legend()
    ]
    if plot.ramp:
        label, low, high = plot.ramp
        stops = ",".join(map(css, shades(np.linspace(low, high, 9), low, high)))
        fill = f"background:linear-gradient(90deg,{stops})"
        bar = Markup("<i class='ramp' style='{}'></i>").format(fill)
        items.append(Markup("<span>{} {:.2g}{}{:.2g}</span>").format(label, low, bar, high))
    return Markup("<div class='ew-title'>{}</div><div class='ew-legend'>{}</div>").format(
        plot.title, Markup().join(items)
    )
