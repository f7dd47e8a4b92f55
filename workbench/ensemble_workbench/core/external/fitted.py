"""Estimators that were fitted elsewhere: what their labels mean, and which columns they read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.pipeline import Pipeline

from ...data.encoding.labels import as_labels, number_labels
from ...data.encoding.schema import Schema
from ...typing import Array
from ..dataset import Dataset
from ..front import ForestLeaves, Front, LeafShares
from .adapter import Adapter, Cast, Form
from .boosters import family, fitted_casts
from .member import ExternalMember, class_positions
from .nesting import fitted_inside, last_step, steps, transformers
from .plan import are_codes

# These fit their members on class numbers and on bare arrays, whatever the user passed.
RECODING = (
    ensemble.BaggingClassifier,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
)


@dataclass(frozen=True, eq=False)
class PrefitMember:
    """An estimator that is fitted already, and joins an ensemble without being fitted again."""

    estimator: Any
    labels: Array  # The label that each of its `classes_` stands for.
    parent: Any = None  # The ensemble that it was taken from, or the pipeline around that.
    features: Array | None = None  # The columns of that ensemble which it reads.
    explained: bool = False  # Whether the user said what its class codes mean.
    front: Front | None = None

    @classmethod
    def of(cls, estimator: Any, labels: Sequence[Any] | None = None) -> "PrefitMember":
        """`labels` says what 0, 1, 2... stand for, should the estimator answer in such codes."""
        if not hasattr(estimator, "classes_"):
            raise ValueError(
                f"{type(estimator).__name__} has no classes_, so it is not a classifier."
            )
        known = estimator.classes_
        multilabel = isinstance(known, list) and np.ndim(known[0])
        known = np.arange(2) if multilabel else np.asarray(known)
        if labels is not None and _are_codes(known):
            if len(known) > len(labels):
                raise ValueError(f"A member knows {len(known)} classes, but labels has fewer.")
            known = np.asarray(labels)[: len(known)]
        return cls(estimator, known, explained=labels is not None)

    def unpack(self) -> list["PrefitMember"]:
        """The members of a fitted ensemble, which may end a pipeline or have won a search."""
        whole = outer = self.estimator
        before: list[Any] = []
        while (inner := getattr(whole, "best_estimator_", last_step(whole))) is not whole:
            whole, before = inner, before + transformers(whole)
        if hasattr(whole, "members_"):
            front = Front(tuple(before), as_array=False) if before else None
            members = [PrefitMember.of(member) for member in whole.members_]
            return [replace(one, parent=outer, front=front) if front else one for one in members]
        if not isinstance(
            whole, (*RECODING, ensemble.AdaBoostClassifier, ensemble.VotingClassifier)
        ):
            raise TypeError(f"Cannot take the members of {type(whole).__name__}. Pass a list.")

        estimators = whole.estimators_
        features = getattr(whole, "estimators_features_", [None] * len(estimators))
        if getattr(whole, "is_categorical_", None) is not None:
            before.append(ForestLeaves(whole))
            estimators = [LeafShares(tree.tree_.value[:, 0]) for tree in estimators]
            features = np.arange(len(estimators))[:, None]
        as_array = not isinstance(whole, ensemble.VotingClassifier)
        front = Front(tuple(before), as_array) if before else None
        parent = outer if as_array or front else None
        members = []
        for member, columns in zip(estimators, features, strict=True):
            codes = member.classes_
            if isinstance(whole, ensemble.AdaBoostClassifier):
                codes = np.searchsorted(whole.classes_, codes)
            labels = self.labels[codes.astype(int)]
            members.append(PrefitMember(member, labels, parent, columns, self.explained, front))
        return members

    def join(self, dataset: Dataset, name: str) -> ExternalMember:
        """The estimator as a member for this dataset's columns and classes."""
        schema, known = dataset.rows.schema, np.asarray(self.estimator.classes_)
        form, columns = _columns(
            self.estimator if self.parent is None else self.parent, schema, name
        )
        adapter = Adapter(schema, dataset.scale, form, columns, new_levels="given")
        if self.parent is None:
            adapter = _for_booster(self.estimator, adapter)
        elif self.front is None:
            if self.features is not None:
                columns = self.features if columns is None else columns[self.features]
            adapter = replace(adapter, form="array", columns=columns)
        places = class_positions(self.labels, dataset.classes, name)
        features = None if self.front is None else self.features
        return ExternalMember(
            self.estimator, adapter, dataset.classes, known, places, front=self.front,
            features=features,
        )  # fmt: skip


def all_classes(classes: Array, members: Iterable[tuple[str, PrefitMember]]) -> Array:
    """The union of the data's and the members' classes. Unexplained class codes are refused."""
    seen, extra = set(classes.tolist()), set()
    for name, member in members:
        known = set(member.labels.tolist())
        if known <= seen:
            continue
        text = {isinstance(label, str) for label in known | seen}
        # Labels that start at 1 are often recoded from 0, so a 0 that y lacks suggests codes.
        coded = _are_codes(member.labels) and not (seen <= known and 0 in seen)
        if len(text) > 1 or not known & seen or (coded and not member.explained):
            raise ValueError(
                f"Member {name!r} was fitted on the labels {member.labels.tolist()}, but y holds "
                f"{classes.tolist()}. Its labels may be codes. Say what they stand for with "
                "Prefit(members, labels=[...]). If it comes from a scikit-learn ensemble, "
                "pass that ensemble itself to Prefit."
            )
        extra |= known
    return number_labels(as_labels([*(seen | extra)]))[0] if extra else classes


def _are_codes(labels: Array) -> bool:
    """False and True equal 0 and 1, but a member that answers in them means them as labels."""
    return labels.dtype != bool and are_codes(labels)


def _for_booster(estimator: Any, adapter: Adapter) -> Adapter:
    """The adapter with the casts to the column types that a booster was fitted with."""
    booster, schema = fitted_inside(estimator), adapter.schema
    if family(booster) is None or adapter.form != "table" or schema.names is None:
        return adapter
    casts: dict[int, Cast] = {
        at: "keep" for at, column in enumerate(schema.columns) if column.kind != "number"
    }
    columns = range(len(schema.columns)) if adapter.columns is None else adapter.columns.tolist()
    return replace(adapter, form="columns", casts=casts | fitted_casts(booster, list(columns)))


def _fitted_names(estimator: Any) -> list[Any]:
    """The names of the columns that it was fitted on; none if that was an array."""
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    # A wrapper has that attribute only if the estimator inside it does.
    first = fitted_inside(estimator)
    if isinstance(first, Pipeline):
        return _fitted_names(steps(first)[0][1])
    if family(first) == "catboost":
        names = list(first.feature_names_ or ())
        return [] if names == [str(at) for at in range(len(names))] else names
    return list(getattr(first, "feature_names_in_", ()))


def _columns(estimator: Any, schema: Schema, name: str) -> tuple[Form, Array | None]:
    """How to show the table to an estimator, matching its columns by name where both have names."""
    wanted = _fitted_names(estimator)
    # LightGBM calls the first column of an array "Column_0".
    if not wanted or schema.names is None or wanted[0] == "Column_0":
        n_columns = getattr(estimator, "n_features_in_", None)
        if n_columns not in (None, len(schema.columns)):
            raise ValueError(
                f"Member {name!r} was fitted on {n_columns} columns, but X has "
                f"{len(schema.columns)}."
            )
        return "table" if n_columns is None else "array", None
    # LightGBM records its columns with underscores for spaces.
    place = {str(column).replace(" ", "_"): i for i, column in enumerate(schema.names)}
    place |= {str(column): i for i, column in enumerate(schema.names)}
    if absent := [column for column in wanted if column not in place]:
        raise ValueError(f"X lacks columns that member {name!r} was fitted on: {absent}.")
    columns = [place[column] for column in wanted]
    return "table", None if columns == list(range(len(schema.names))) else np.array(columns)
