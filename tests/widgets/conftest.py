import json
import re
from html import unescape

import pytest

from ensemble_widgets import Workbench
from ensemble_widgets.draw.markup import Html


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def open_bench():
    opened = []

    def open_one(*arguments, **settings):
        opened.append(Workbench(*arguments, **settings))
        return opened[-1]

    yield open_one
    for bench in opened:
        bench.close()


@pytest.fixture
def bench(open_bench):
    return open_bench(
        data="iris", pool="bagging", methods=["bagging", "knora-u"], n_members=5
    ).wait()


def html_in(widget):
    if isinstance(widget, Html):
        return [widget]
    return [one for child in getattr(widget, "children", ()) for one in html_in(child)]


def text_of(bench):
    """All the HTML on the screen, but for timings."""
    html = "".join(one.value for one in html_in(bench.wait()))
    untimed = lambda board: re.sub(r"<td class='number'>\d+</td></tr>", "", board[0])  # noqa: E731
    return re.sub("ew-board.*?</table>", untimed, html)


def settled(bench):
    """When its work is done, whether or not that failed."""
    bench._worker.wait()
    bench._worker.wait()  # a task may have started another job
    return bench


def choose(dropdown, label):
    dropdown.label = label


def click(widget, word):
    """Click the first thing inside whose message has this word."""
    for one in html_in(widget):
        for message in map(unescape, re.findall(r"data-send='([^']*)'", one.value)):
            if word in message:
                return one.on_click(json.loads(message))
    pytest.fail(f"Nothing to click has {word!r}.")
