"""One row's prediction, explained by its members and by its columns."""

from markupsafe import Markup

from ..draw.canvas import Block
from ..draw.diagram import Diagram
from ..draw.plot import shortened
from ..draw.tables import Card, table
from ..model.scene import Scene
from .by_column import contributions_view
from .common import member_table, row_summary, rows_table
from .flow import flow


def row_views(scene: Scene, selected: str = "", reveal: bool = False) -> list[Block]:
    """`selected` is the part to highlight. With `reveal`, each new row scrolls into view."""
    inspection = scene.inspection
    row = inspection.unseen[[scene.row]]
    values = Markup("<div class='ew-values'>{}</div>").format(
        rows_table(scene.data, row, scene.data.X.iloc[row])
    )
    note = (
        "A line is as thick as what flows along it for this row. Pale lines are weights, and "
        f"dashed ones are negative. {inspection.note}"
    )
    name, truth = scene.data.name_of(row[0]), shortened(inspection.truth[scene.row])
    diagram = Diagram(flow(scene), f"{name}, of class {truth}, through the ensemble", note)
    body = row_summary(scene) + values + diagram.html(selected)
    if reveal:
        body += Markup("<div data-reveal='{}'></div>").format(row[0])
    members = table(member_table(scene).rename(columns=str.capitalize), style="tight")
    support = "Support is the member's probability for the ensemble's most probable class."
    return [
        Card("One row through the ensemble", body, note, wide=True, still=diagram, scrolls=False),
        contributions_view(scene),
        Card("Each member on this row", members, support),
    ]
