"""One row's way through a fitted ensemble, as the stages of a diagram.

Every number is read from the fitted parts. Members are drawn one by one while they are few, and
else in groups by their vote. A method's `diagram` attribute says which view it gets.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ensemble_workbench.core.outputs import Outputs
from ensemble_workbench.core.parts import check_choice
from ensemble_workbench.core.roles import DynamicSelector
from ensemble_workbench.data.messages import counted
from ensemble_workbench.typing import Array

from ..draw.colours import GREY, class_colours
from ..draw.diagram import Link, Node, Stage
from ..draw.plot import shortened
from ..model.scene import Scene
from .common import abstains, deciding_neighbours, fold_threshold

MAX_NODES, MAX_CLASSES, MAX_PAIRED = 7, 6, 4
FAINT = 0.02  # the weight of a line that only shows a connection


@dataclass(frozen=True)
class Box:
    """A node, with the names of the members or combiners that it stands for."""

    node: Node
    names: Sequence[str]


def flow(scene: Scene) -> list[Stage]:
    return Flow(scene).stages()


class Flow:
    def __init__(self, scene: Scene) -> None:
        inspection, self.scene = scene.inspection, scene
        self.row = inspection.rows.take(np.array([scene.row]))
        self.proba = inspection.proba[scene.row]
        self.model, self.members, self.part = inspection.model, inspection.members, "combiner"
        self.lines = scene.explanation
        alone = not (scene.spec.selector or scene.spec.layers or scene.spec.combiner)
        if alone and len(self.members) == 1 and hasattr(found := self.members[0], "ensemble_"):
            # `auto` is one model to the workbench, but the ensemble that it found is what to see.
            self.model, self.members, self.part = found.ensemble_, found.ensemble_.members_, "pool"
            self.lines = self.model.explain(inspection.X.iloc[[scene.row]]).droplevel("row")
        self.classes = self.model.classes_
        self.colours = class_colours(self.classes, scene.data.classes)

    def stages(self) -> list[Stage]:
        boxes = self._members(self.members.outputs(self.row))
        stages = [
            Stage("Members", counted(len(self.members), "model"), [box.node for box in boxes])
        ]
        if self.model.diagram == "clusters":
            return self._clusters(stages[0])
        if self.model.selector_ is not None:
            stage, boxes = self._selector(boxes)
            stages.append(stage)
            if k := deciding_neighbours(self.scene):
                return [*stages, *self._neighbours(k)]
        combiner, outputs = self.model.combiner_, self.model.members_.outputs(self.row)
        if combiner.diagram == "layers":
            for n, produced in enumerate(combiner.layer_outputs(outputs)[:-1]):
                stage, boxes = self._layer(n, combiner.layers_[n], boxes, outputs, produced)
                stages, outputs = [*stages, stage], produced
            (combiner,) = combiner.layers_[-1].values()
        return stages + self._combiner(combiner, boxes, combiner.needed_outputs(outputs))

    def _members(self, outputs: Outputs) -> list[Box]:
        names, votes, proba = np.array(outputs.names), outputs.votes[0], outputs.proba[0]
        if len(names) <= MAX_NODES:
            return [
                Box(self._node(name, own, "pool", vote), [name])
                for name, vote, own in zip(outputs.names, votes, proba, strict=True)
            ]
        named = pd.Series(votes).value_counts().index.to_numpy()
        boxes = []
        for c in np.sort(named[:MAX_CLASSES]):
            node = self._node(
                counted((votes == c).sum(), "member"), proba[votes == c].mean(0), "pool", c
            )
            boxes.append(
                Box(replace(node, value=f"for {self.classes[c]}"), names[votes == c].tolist())
            )
        if (rest := np.isin(votes, named[MAX_CLASSES:])).any():
            node = Node(counted(rest.sum(), "member"), "for other classes", "pool")
            boxes.append(Box(node, names[rest].tolist()))
        return boxes

    def _selector(self, boxes: list[Box]) -> tuple[Stage, list[Box]]:
        selector, weight = self.model.selector_, self.lines["weight"]
        dynamic = isinstance(selector, DynamicSelector)
        kept = set(weight.index[weight != 0] if dynamic else self.model.members_.names)
        chosen, links = [], []
        for at, box in enumerate(boxes):
            own = [name for name in box.names if name in kept]
            title = "kept" if own else "dropped"
            title = f"{len(own)} of {len(box.names)} kept" if len(box.names) > 1 else title
            value = f"weight {weight[own].sum():.2f}" if dynamic and own else box.node.value
            chosen.append(Box(Node(title, value, "selector", box.node.colour, muted=not own), own))
            links.append(Link(at, at, len(own), box.node.colour, len(box.names)))
        about = f"{len(kept)} of {len(self.members)}, for {'this row' if dynamic else 'all rows'}"
        return Stage(self._title(selector), about, [box.node for box in chosen], links), chosen

    def _neighbours(self, k: int) -> list[Stage]:
        node = self._node(f"The {k} nearest rows", self.proba, "selector")
        stage = Stage("Neighbours", "an easy row: their labels decide", [node])
        return [stage, self._answer([Link(0, 0, 1, node.colour)])]

    def _layer(
        self, n: int, layer: dict[str, Any], boxes: list[Box], given: Outputs, produced: Outputs
    ) -> tuple[Stage, list[Box]]:
        made, links = [], []
        for at, one in enumerate(layer.values()):
            title = self.scene.menu.title(self.scene.spec.layers[n][at].id)
            node = self._node(title, produced.proba[0, at], f"layer {n} {at}")
            made.append(Box(node, [produced.names[at]]))
            links += self._by_credit(one, boxes, given, at)
        if passed := produced.names[len(layer) :]:
            links += [
                Link(at, len(made), 0, GREY, FAINT) for at, box in enumerate(boxes) if box.names
            ]
            made.append(Box(Node("The inputs", "passed on", f"layer {n} 0"), passed))
        return Stage(f"Layer {n + 1}", "", [box.node for box in made], links), made

    def _combiner(self, combiner: Any, boxes: list[Box], outputs: Outputs) -> list[Stage]:
        views = {
            "votes": self._fixed_rule,
            "probabilities": self._fixed_rule,
            "terms": self._terms,
            "pairs": self._pairs,
            "learnt": self._one_box,
            "layers": self._one_box,  # a stack that is itself the top of another
        }
        check_choice(f"{type(combiner).__name__}.diagram", combiner.diagram, views)
        return views[combiner.diagram](combiner, boxes, outputs)

    def _terms(self, combiner: Any, boxes: list[Box], outputs: Outputs) -> list[Stage]:
        terms, sums = combiner.member_terms(outputs)[0], combiner.respond(outputs)[0]
        stage = Stage(self._title(combiner), "a weighted sum for each class", [])
        texts = [f"sum {total:z.2f}" for total in sums]
        return self._by_class(stage, boxes, outputs, terms, combiner.class_weights(), texts)

    def _one_box(self, combiner: Any, boxes: list[Box], outputs: Outputs) -> list[Stage]:
        node = self._node(self._title(combiner), self.proba, self.part)
        stage = Stage("Combiner", "learnt", [node], self._by_credit(combiner, boxes, outputs, 0))
        return [stage, self._answer([Link(0, 0, 1, node.colour)])]

    def _fixed_rule(self, combiner: Any, boxes: list[Box], outputs: Outputs) -> list[Stage]:
        by_vote = combiner.diagram == "votes"
        inputs = outputs.one_hot()[0] if by_vote else outputs.proba[0]
        # On top of layers, its inputs are the last layer's outputs and not the members'.
        lines = self.lines if combiner is self.model.combiner_ else combiner.explain(outputs)
        terms = inputs * lines["weight"].to_numpy()[:, None]
        about = "the votes for each class" if by_vote else "a score for each class"
        texts = [f"{p:.0%}" for p in self.proba]
        stage = Stage(self._title(combiner), about, [])
        return self._by_class(stage, boxes, outputs, terms, None, texts)

    def _by_class(
        self,
        stage: Stage,
        boxes: list[Box],
        outputs: Outputs,
        terms: Array,
        weights: Any,
        texts: Any,
    ) -> list[Stage]:
        """`terms` and `weights` are members by classes."""
        shown, links = self._likeliest(MAX_CLASSES), []
        for source, box in enumerate(boxes):
            own = np.isin(outputs.names, box.names)
            for target, c in enumerate(shown):
                term, weight = terms[own, c].sum(), 0 if weights is None else weights[own, c].sum()
                help = f"{box.node.title} to {self.classes[c]}: adds {term:z.2f}"
                help += f", at a weight of {weight:z.2f}" * (weights is not None)
                links.append(Link(source, target, term, self.colours[c], weight, help))
        nodes = [self._class_node(c, texts[c], self.proba[c]) for c in shown]
        onward = [Link(at, 0, self.proba[c], self.colours[c]) for at, c in enumerate(shown)]
        about = stage.about + self._left_off(shown)
        return [replace(stage, about=about, nodes=nodes, links=links), self._answer(onward)]

    def _pairs(self, troika: Any, boxes: list[Box], outputs: Outputs) -> list[Stage]:
        scores, shown = troika.pair_scores(outputs), self._likeliest(MAX_PAIRED)
        chance = dict(zip(combinations(range(len(self.classes)), 2), scores[0], strict=True))
        specialists, fed, voted = [], [], []
        for at, (a, b) in enumerate(combinations(shown.tolist(), 2)):
            own = np.zeros(len(self.classes))
            own[[a, b]] = chance[a, b], 1 - chance[a, b]
            title = " or ".join(shortened(self.classes[c], 23) for c in (a, b))
            specialists.append(self._node(title, own, self.part))
            for c in (a, b):
                voted.append(Link(at, int(shown.searchsorted(c)), own[c] / 2, self.colours[c]))
            for source, box in enumerate(boxes):
                produced = outputs.proba[0, np.isin(outputs.names, box.names)].sum(axis=0)[[a, b]]
                colour = self.colours[(a, b)[produced.argmax()]]
                fed.append(Link(source, at, produced.max() / len(outputs.names), colour))
        meta = troika.class_scores(scores)[0]
        metas = [self._class_node(c, f"{meta[c]:.0%}", meta[c]) for c in shown]
        top = self._node("All classes", self.proba, self.part)
        upward = [Link(at, 0, meta[c], self.colours[c]) for at, c in enumerate(shown)]
        return [
            Stage("Specialists", f"one for each pair{self._left_off(shown)}", specialists, fed),
            Stage("Meta-classifiers", "each class against the rest", metas, voted),
            Stage("Super-classifier", "", [top], upward),
            self._answer([Link(0, 0, 1, top.colour)]),
        ]

    def _clusters(self, members: Stage) -> list[Stage]:
        fitted, table = self.model.model_, self.model.clusters_
        point = fitted.scale.apply(self.row.matrix)[:, fitted.measured]
        (near,), (distances,) = fitted.index.nearest(point, min(MAX_CLASSES, len(table)))
        nodes: list[Node] = []
        for cluster, distance in zip(near, distances, strict=True):
            title = f"{table.index[cluster].capitalize()}, {distance:.2f} away"
            node = self._node(title, fitted.proba[cluster], self.part)
            help = f"It holds {counted(table['rows'].iloc[cluster], 'training row')}."
            nodes.append(replace(node, muted=bool(nodes), help=help))
        links = [
            Link(a, b, 0, GREY, FAINT) for a in range(len(members.nodes)) for b in range(len(near))
        ]
        unasked = [replace(node, muted=True) for node in members.nodes]
        return [
            Stage("Members", "not asked: they only formed the clusters", unasked),
            Stage("Clusters", f"the nearest of {len(table)} centroids answers", nodes, links),
            self._answer([Link(0, 0, 1, nodes[0].colour)]),
        ]

    def _answer(self, links: list[Link]) -> Stage:
        """Under a goal, the answer has the calibrated probabilities and the rule's decision."""
        scene, classes = self.scene, self.scene.data.classes
        record, colours = scene.inspected_fold, class_colours(classes, classes)
        proba, top = record.proba[scene.row], record.predicted[scene.row]
        shares = list(zip(colours, proba.tolist(), strict=True))
        node = Node(str(classes[top]), f"{proba[top]:.0%}", "answer", colours[top], shares)
        if abstains(scene):
            node = replace(node, title="No answer", colour=GREY)
        about = ["calibrated"] * scene.objective.learns_rule
        if (threshold := fold_threshold(scene)) is not None:
            about.append(f"{shortened(scene.objective.label, 12)} from {threshold:.1%}")
        about += [f"abstains under {scene.spec.threshold:g}"] * scene.spec.abstain
        return Stage("Answer", "; ".join(about), [node], links)

    def _by_credit(
        self, combiner: Any, boxes: list[Box], given: Outputs, target: int
    ) -> list[Link]:
        """Each box's weight in the combiner's decision, as `explain` gives it."""
        credit = combiner.explain(given)["weight"].droplevel("row")
        sums = [credit[credit.index.isin(box.names)].sum() for box in boxes]
        return [
            Link(at, target, own, box.node.colour, help=f"{box.node.title}: weight {own:z.2f}")
            for at, (box, own) in enumerate(zip(boxes, sums, strict=True))
        ]

    def _node(self, title: str, proba: Array, part: str, vote: Any = None) -> Node:
        c = proba.argmax() if vote is None else vote
        shares = list(zip(self.colours, proba.tolist(), strict=True))
        return Node(title, f"{proba[c]:.0%} {self.classes[c]}", part, self.colours[c], shares)

    def _class_node(self, c: int, text: str, share: float) -> Node:
        shares = [(self.colours[c], share), ("transparent", 1 - share)]
        return Node(str(self.classes[c]), text, self.part, self.colours[c], shares)

    def _likeliest(self, most: int) -> Array:
        return np.sort(np.argsort(-self.proba, kind="stable")[:most])

    def _left_off(self, shown: Array) -> str:
        return f"; the likeliest {len(shown)} classes" * (len(shown) < len(self.classes))

    def _title(self, part: Any) -> str:
        step = getattr(self.scene.spec, "selector" if part is self.model.selector_ else "combiner")
        return self.scene.menu.title(step.id) if step else self.scene.menu.title_of(part)
