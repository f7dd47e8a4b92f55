"""Bring a file of format 1 up to date. All names here are those in the files, not in the code."""

import json
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from ..data.description import Description
from ..data.remembered import find_schema
from .layouts import layout_named, layout_of, layouts
from .old_boosting import upgrade_boosting
from .soundness import reachable_objects

PACKAGE = "ensemble_workbench."

# Attributes that an old file may lack, with the defaults that keep its predictions the same.
ADDED: dict[str, dict[str, Any]] = {
    "Column": {
        "rare": None, "normalised": False, "frequent": None, "parts": (), "zone": None,
        "order": None,
    },
    "Guest": {"trained_on": None, "changes": (), "recast": False, "front": None, "features": None},
    "Partitioned": {"power": 1.0},
    "Scale": {"tails": None},
    "Schema": {
        "description": None, "summary": None, "scores": (), "encoders": None, "background": None,
    },
    "combiners.ClassWeightedVote": {"scoring": "accuracy"},
    "combiners.GAWeights": {"scoring": "accuracy"},
    "combiners.VoteBasedSelection": {"scoring": "accuracy"},
    "auto.Auto": {
        "candidates": None, "progress": None, "scoring": None, "positive": None, "costs": None,
    },
    "combiners.Stacking": {"passthrough": False},
    "combiners.Troika": {"base_binarization": None},
    "learners.GradientBoosting": {
        "max_depth": None, "subsample": 1.0, "max_features": None, "splitter": "best",
        "max_bins": 255, "early_stopping": "auto", "validation_fraction": 0.1, "patience": 10,
    },
    "learners.Neighbours": {"standardise": True},
    "learners.Network": {"standardise": True},
    "learners.SVM": {"standardise": True},
    "learners.Tree": {"criterion": "gini"},
    "pools.KMeansPartition": {"power": 1.0},
    "selectors.OLA": {"margin": 0.0},
    "selectors.Region": {
        "metric": "euclidean", "space": None, "balanced": False, "frienemy": False,
        "hardness": None, "hardness_k": None,
    },
    "selectors.SingleBest": {"scoring": "accuracy"},
}  # fmt: skip
ADDED |= {
    f"pools.{pool}": {"class_weight": None}
    for pool in (
        "AdaBoost", "Bagging", "CeBag", "ConfusingRemoval", "DoubleBagging", "ExtraTrees",
        "NiceBagging", "PAdaBoost", "RandomForest", "RandomSubspace", "RotationForest", "SBCB",
        "Subsampling", "Wagging",
    )
}  # fmt: skip
COUNTING_RULES = {f"combiners.{rule}Rule" for rule in ("Max", "Median", "Min", "Product", "Sum")}


def relocate_classes(data: bytes) -> bytes:
    """The archive, with each class of ours named by the module that it is in today.

    Inside another library's estimator or a user's subclass, format 1 names ours by their module.
    """
    classes = {name.rpartition(".")[2]: layout.cls for name, layout in layouts().items()}

    def relocate(node: dict[str, Any]) -> dict[str, Any]:
        if str(node.get("__module__")).startswith(PACKAGE) and node["__class__"] in classes:
            cls = classes[node["__class__"]]
            node.update(__module__=cls.__module__, __class__=cls.__name__)
        return node

    buffer = BytesIO()
    with ZipFile(BytesIO(data)) as old, ZipFile(buffer, "w") as new:
        if PACKAGE not in (schema := old.read("schema.json").decode()):
            return data
        new.writestr("schema.json", json.dumps(json.loads(schema, object_hook=relocate)))
        for name in set(old.namelist()) - {"schema.json"}:
            new.writestr(name, old.read(name))
    return buffer.getvalue()


def upgrade_state(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """The state of one object of the class with this name, as format 2 has it."""
    state = ADDED.get(name, {}) | state
    if name == "Guest":
        moved = {key: state.pop(key) for key in ("schema", "scale", "form", "columns")}
        added = {"imputes": False, "casts": None, "names": None, "new_levels": "missing"}
        state["adapter"] = layout_named("Adapter").build(moved | added)
    elif name == "Schema" and state["names"] and state["summary"] is None:
        state["description"] = Description(legacy=True).to_json()
    elif name == "selectors.Region" and "index_" in state:
        # The earliest regions kept neither the columns nor the labels of their rows.
        state = {"space_": "features", "schema_": None, "y_": None} | state
    elif name == "learners.GradientBoosting" and "model_" in state:
        state = upgrade_boosting(state)
    elif name == "auto.Auto" and "ensemble_" in state:
        state["decision_"] = None
    elif name == "combiners.EBoost" and "member_names_" in state:
        state = {"says_": None} | state
    elif name in COUNTING_RULES and "member_names_" in state:
        state["skips_negative_"] = False  # members of negative weight were counted
    return state


def upgrade_embedded(records: list[Any]) -> None:
    """Upgrade, in place, the objects of ours that were stored by skops and not as records."""
    outermost = {id(record["estimator"]) for record in records if "estimator" in record}
    for instance in list(reachable_objects(records)):
        if (layout := layout_of(type(instance))) is None:
            continue
        state = upgrade_state(layout.name, vars(instance))
        if type(instance) is layout.cls:
            if not hasattr(instance, "get_params"):  # leave out the cached properties
                state = {name: state[name] for name in layout.fields}
            state = vars(layout.build(state))
        elif id(instance) not in outermost:  # `from_plain` renames the attributes of those
            state = layout.from_stored(state)
        vars(instance).clear()
        vars(instance).update(state)


def upgrade_file_options(model: Any) -> None:
    """The command line stored the options of `read_table`, and no description of the file."""
    if not (stored := getattr(model, "__dict__", {}).pop("file_options_", None)):
        return
    options = {name: value for name, value in stored.items() if value is not None}
    description = Description(legacy=True, options=options).to_json()
    if (schema := find_schema(model)) is None:
        model.file_description_ = description
    else:
        vars(schema)["description"] = description


def upgrade_estimator(estimator: Any, class_weights: dict[str, Any]) -> None:
    """Class weights were stored beside their estimator, as skops confuses True and False."""
    if class_weights:
        estimator.set_params(**class_weights)
