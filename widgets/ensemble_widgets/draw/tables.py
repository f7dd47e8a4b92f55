"""Tables and notes as HTML. Whatever is not `Markup` is escaped, so users' text stays text."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from .colours import colour, css, shades
from .plot import Plot, shortened

if TYPE_CHECKING:
    from .diagram import Diagram

MAX_ROWS, MAX_COLUMNS = 200, 60


@dataclass(frozen=True)
class Card:
    """A block of HTML among the charts."""

    title: str
    body: Markup | str
    note: str = ""
    wide: bool = False
    still: "Plot | Diagram | None" = None  # what stands for it in a picture
    scrolls: bool = True  # past a certain height

    def html(self) -> Markup:
        body = "body" if self.scrolls else "whole"
        parts = ("title", self.title), (body, self.body), ("note", self.note)
        return Markup().join(Markup("<div class='ew-{}'>{}</div>").format(*one) for one in parts)


class HtmlCell:
    """HTML that can stand in a DataFrame, which would turn `Markup` into plain text."""

    def __init__(self, html: Markup) -> None:
        self.html = html

    def __html__(self) -> Markup:
        return self.html


def button(content: Any, message: Any, style: str = "", help: str = "") -> Markup:
    """A click sends `message` to the workbench."""
    return Markup("<button type='button' class='{}' title='{}' data-send='{}'>{}</button>").format(
        style, help, json.dumps(message), content
    )


def checkbox(label: Any, on: bool, message: Any, help: str = "") -> HtmlCell:
    form = "<label class='ew-tick' title='{}'><input type='checkbox' data-send='{}'{}>{}</label>"
    return HtmlCell(Markup(form).format(help, json.dumps(message), " checked" * on, label))


def paragraphs(texts: Iterable[Any], style: str = "") -> Markup:
    return Markup().join(Markup("<p class='{}'>{}</p>").format(style, text) for text in texts)


def class_chip(label: Any, classes: Any) -> HtmlCell:
    shade = colour(classes.tolist().index(label))
    form = Markup("<span class='ew-class'><i style='--c:{}'></i>{}</span>")
    return HtmlCell(form.format(shade, shortened(label)))


def table(
    frame: pd.DataFrame,
    shaded: bool = False,
    form: str | Mapping[str, str] = ".3g",
    on_cell: Callable[[int, int], Any] | None = None,
    picked: tuple[int, ...] = (),
    style: str = "",
) -> Markup:
    """`form` is one number format, or one for each column. `on_cell` gives a click's message."""
    cut = frame.iloc[:MAX_ROWS, :MAX_COLUMNS]
    numeric = [dtype.kind in "iuf" for dtype in cut.dtypes]
    forms = [form if isinstance(form, str) else form.get(name, ".3g") for name in cut.columns]
    fill = _fills(cut) if shaded else None
    corner = " / ".join(_name(n) for n in (*cut.index.names, cut.columns.name) if n is not None)
    head = [_cell("th", corner, "quiet")]
    head += [_cell("th", _name(n), "number" * k) for n, k in zip(cut.columns, numeric, strict=True)]
    lines = []
    for i, (name, *values) in enumerate(cut.itertuples(name=None)):
        cells = [_cell("th", _name(name))]
        for j, value in enumerate(values):
            content = cell_text(value, forms[j])
            if on_cell:
                content = button(content, on_cell(i, j), "picked" * (picked == (i, j)))
            cells.append(_cell("td", content, "number" * numeric[j], fill[i][j] if fill else ""))
        lines.append(Markup("<tr>{}</tr>").format(Markup().join(cells)))
    html = Markup("<table class='ew-table {}'><thead><tr>{}</tr></thead><tbody>{}</tbody></table>")
    html = html.format(style, Markup().join(head), Markup().join(lines))
    if cut.shape != frame.shape:
        left_off = "The first {} of {:,} rows and {} of {:,} columns."
        html += paragraphs(
            [left_off.format(len(cut), len(frame), cut.shape[1], frame.shape[1])], "quiet"
        )
    return html


def _fills(frame: pd.DataFrame) -> list[list[str]]:
    values = frame.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    known = values[np.isfinite(values)]
    if not len(known):
        return []
    return [[css(one, 0.6) for one in line] for line in shades(values, known.min(), known.max())]


def _cell(tag: str, content: Any, style: str = "", fill: str = "") -> Markup:
    """Only `content` can be the user's. `Markup.format` is too slow for thousands of cells."""
    look = f" style='background:{fill}'" if fill else ""
    return Markup(f"<{tag} class='{style}'{look}>{escape(content)}</{tag}>")


def _name(name: Any) -> Any:
    if isinstance(name, HtmlCell):
        return name
    return shortened(", ".join(map(str, name)) if isinstance(name, tuple) else name, 60)


def cell_text(value: Any, form: str) -> Any:
    if isinstance(value, HtmlCell):
        return value
    if (
        value is None
        or value is pd.NA
        or value is pd.NaT
        or (isinstance(value, Real) and value != value)
    ):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, Integral):
        return str(value)
    return format(value, f"z{form}") if isinstance(value, Real) else shortened(value, 200)
