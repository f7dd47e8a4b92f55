"""Where the ensemble, and one of its members, name which class."""

from collections.abc import Iterator

from ..controls.fields import Field, heading, setting
from ..draw.canvas import Block
from ..draw.tables import Card
from ..model.scene import Scene
from .common import has_plane, plane_fields, plane_of

TITLE = "Regions"
HINT = "The background is the answer, paler where it is less sure. Dots are rows it has not seen."


def fields(scene: Scene) -> Iterator[Field]:
    yield heading("Beside the ensemble")
    size = max(scene.model.used_pool().size(), 1)
    yield setting(
        scene.spec.changed(member=min(scene.spec.member, size)),
        "member",
        "slider",
        "Member",
        (1, size, 1),
    )
    yield from plane_fields(scene)


def blocks(scene: Scene) -> list[Block]:
    if not has_plane(scene):
        return [Card("No map", "A map needs two numeric columns, and this table has fewer.")]
    seen, plane, classes = scene.inspection, plane_of(scene), scene.data.classes
    t = min(scene.spec.member, len(seen.members)) - 1
    models = {
        "The ensemble": seen.model,
        f"One member: {seen.members.names[t]}": seen.members.fitted[t],
    }
    return [
        plane.decided(plane.plot(title, seen.X, seen.truth, classes), model, classes)
        for title, model in models.items()
    ]
