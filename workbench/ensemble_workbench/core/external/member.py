"""A user's own classifier as a member. Its classes are aligned here and nowhere else."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ...data.encoding.labels import positions
from ...data.encoding.rows import Rows
from ...data.encoding.schema import Schema, take
from ...data.unfamiliar import unchecked
from ...kernels.trees.forest import Forest, from_scikit_learn
from ...typing import Array
from ..classifier import Classifier
from ..dataset import Dataset
from ..front import Front
from ..leave_out import other_rows
from ..voting import vote_totals
from .adapter import Adapter, has_missing
from .nesting import last_step, transformers


@dataclass(frozen=True, eq=False)
class ExternalMember:
    """A fitted estimator of the user's, with the conversions of its inputs and its labels.

    Attributes
    ----------
    estimator : classifier
        The fitted estimator.
    adapter : Adapter
        Converts rows to the estimator's input.
    classes : ndarray
        The classes of the ensemble.
    known : ndarray
        The labels that the estimator predicts.
    places : ndarray
        The position of each of those labels in `classes`.
    trained_on : ndarray of shape (2, n_samples) or None
        For a nearest-neighbour classifier, the unit and the class of each training row.
    changes : tuple of str
        How its training data differed from the user's table and labels, and why.
    recast : bool
        Whether the types of some columns were changed for it.
    front : Front or None
        The earlier steps, if it was taken from an ensemble at the end of a pipeline.
    features : ndarray or None
        The columns that it reads among those that `front` gives, if not all.
    """

    estimator: Any
    adapter: Adapter
    classes: Array
    known: Array
    places: Array
    trained_on: Array | None = None
    changes: tuple[str, ...] = ()
    recast: bool = False
    front: Front | None = None
    features: Array | None = None

    @property
    def as_given(self) -> bool:
        """Whether the estimator itself takes the user's table and answers in their labels."""
        adapter = self.adapter
        same_labels = self.known.tolist() == self.classes[self.places].tolist()
        same_columns = adapter.form not in ("matrix", "filled") and adapter.columns is None
        return same_labels and same_columns and not (adapter.imputes or self.recast or self.front)

    @property
    def classes_(self) -> Array:
        return self.classes

    @property
    def schema_(self) -> Schema:
        return self.adapter.schema

    def predict(self, X: Any) -> Array:
        return self.classes.take(self.votes_of(Rows.of(X, self.adapter.schema)))

    def predict_proba(self, X: Any) -> Array:
        return self.proba_of(Rows.of(X, self.adapter.schema))

    def proba_of(self, rows: Rows) -> Array:
        proba = np.zeros((len(rows), len(self.classes)))
        if hasattr(self.estimator, "predict_proba"):
            proba[:, self.places] = self.call("predict_proba", rows)
        else:
            proba[np.arange(len(rows)), self.votes_of(rows)] = 1
        if not np.isfinite(proba).all():
            raise ValueError(f"{type(self.estimator).__name__} gave NaN as a probability.")
        return proba

    def votes_of(self, rows: Rows) -> Array:
        labels = np.asarray(self.call("predict", rows)).ravel()
        own = positions(labels, self.known)
        if (own < 0).any():
            raise ValueError(
                f"{type(self.estimator).__name__} predicted {labels.tolist()[own.argmin()]!r}, "
                "which is not among its classes. A member must be a classifier."
            )
        return self.places.take(own)

    def training_votes(self, dataset: Dataset) -> Array:
        """Predictions for its training rows. A row does not count as its own neighbour."""
        rule = last_step(self.estimator)
        if self.trained_on is None or rule.n_samples_fit_ != self.trained_on.shape[1]:
            return self.votes_of(dataset.rows)
        X = self.adapter(dataset.rows)
        for step in transformers(self.estimator):
            X = step.transform(X)
        (units, y), weigh = self.trained_on, rule.weights
        near, distance, counted = other_rows(
            lambda rows, k: rule.kneighbors(take(X, rows), k)[::-1],
            rule.n_neighbors,
            units,
            dataset.units,
        )
        if weigh == "distance":
            counted = counted / (distance + 1e-150)
        elif callable(weigh):
            counted = counted * weigh(np.where(counted, distance, 1))
        totals = vote_totals(y[near].astype(np.int32), len(self.classes), counted * 1.0)
        return totals.argmax(axis=1)

    @unchecked()  # The ensemble has checked the rows, so a model inside need not warn again.
    def call(self, method: str, rows: Rows) -> Any:
        answer = getattr(self.estimator, method)
        try:
            return answer(self._inputs(rows, impute=False))
        except ValueError:
            # It may refuse missing values that its training rows lacked, so they are imputed.
            if not has_missing(rows):
                raise
            return answer(self._inputs(rows, impute=True))

    def as_forest(self) -> Forest | None:
        adapter, schema = self.adapter, self.adapter.schema
        if self.front is not None:
            return None
        if type(self.estimator) in (DecisionTreeClassifier, ExtraTreeClassifier):
            reads_matrix = adapter.form == "matrix" or (schema.plain and adapter.form != "filled")
            # Our flat trees cannot hold a split on a set of categories.
            by_thresholds = getattr(self.estimator, "is_categorical_", None) is None
            reads_matrix &= schema.trees_read_matrix
            if reads_matrix and by_thresholds and not (adapter.imputes or adapter.casts):
                every = np.arange(len(schema.origin))
                columns = every if adapter.columns is None else adapter.columns
                tree = self.estimator.tree_
                return from_scikit_learn(tree, columns, self.places, len(self.classes))
        elif isinstance(self.estimator, Classifier) and self.estimator.schema_ == schema:
            whole = self.as_given and len(self.known) == len(self.classes)
            # It has encoders of its own, so its thresholds do not apply to the ensemble's view.
            return self.estimator.as_forest() if whole and not schema.uses_labels else None
        return None

    def _inputs(self, rows: Rows, impute: bool) -> Any:
        if self.front is None:
            return self.adapter(rows, impute)
        X = self.front.transform(rows, impute, lambda: self.adapter(rows, impute))
        return X.copy() if self.features is None else X[:, self.features]


def class_positions(labels: Array, classes: Array, name: str) -> Array:
    """The position of each of a member's labels among the ensemble's classes."""
    places = positions(labels, classes)
    if (places < 0).any():
        raise ValueError(
            f"Member {name!r} answers in {labels.tolist()}, but the classes are {classes.tolist()}."
        )
    return places
