"""Take the ensemble away, or come back to an earlier one."""

from collections.abc import Iterator

from markupsafe import Markup

from ..controls.fields import Field, action, heading, html
from ..draw.canvas import Block
from ..draw.tables import Card, paragraphs
from ..model.exports import EXPORTS
from ..model.scene import Scene
from ..model.script import script
from .common import TABLE_FILES, nearby_files

TITLE = "Export"
HINT = "Files go to your browser's downloads."
PICK = "pick or type, then Enter"


def fields(scene: Scene) -> Iterator[Field]:
    yield heading("Download")
    for what, export in EXPORTS.items():
        yield action(export.label, ["export", what], export.file)
        yield html(paragraphs([export.about], "quiet"), what)
    yield heading("Predict new rows", "From the fitted model, for a file with the same columns.")
    files = nearby_files(TABLE_FILES)
    yield Field("path", "New rows", "", lambda _, path: ["predict", path.strip()], files, hint=PICK)
    yield heading("Open an experiment")
    saved = nearby_files({".json"})
    yield Field("path", "Saved file", "", lambda _, path: ["open", path.strip()], saved, hint=PICK)


def blocks(scene: Scene) -> list[Block]:
    code = Markup("<pre class='ew-code'>{}</pre>").format(script(scene))
    return [Card("This ensemble in Python", code, "It prints the same score as above.", wide=True)]
