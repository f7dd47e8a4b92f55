"""A user's own classifier as a member. Its classes are aligned here and nowhere else."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import get_tags

from ..data.labels import positions
from ..data.rows import Rows
from ..data.scale import Scale
from ..data.schema import Schema, take
from ..kernels.forest import Forest, from_scikit_learn
from ..kernels.jit import Array
from .classifier import Classifier
from .leave_out import other_rows
from .outputs import vote_totals
from .routing import fit_params, label_params, last_step, nested, split_params, weight_params
from .run import Run
from .sample import Sample

Form: TypeAlias = Literal["table", "array", "matrix", "filled"]


@dataclass(frozen=True, eq=False)
class Guest:
    """A fitted estimator, and what it takes to talk to it."""

    estimator: Any
    schema: Schema
    scale: Scale  # its means fill the gaps that the estimator refuses
    classes: Array  # the ensemble's
    known: Array  # the labels that the estimator answers in
    places: Array  # where each of those stands in `classes`
    form: Form = "table"
    columns: Array | None = None  # the table's columns that it reads, if not all in their order
    trained_on: Array | None = None  # of a nearest-neighbour rule: units over their classes

    @classmethod
    def fit(cls, learner: Any, sample: Sample, name: str, run: Run) -> "Guest":
        """Fit on the table and labels as given, and on plainer ones only if those are refused."""
        sample = sample.used()
        if sample.is_weighted and not weight_params(learner):
            sample = _resampled(sample, run)
        params = fit_params(learner, sample, name)
        present, codes = np.unique(sample.y, return_inverse=True)
        by_label = label_params(learner, sample.classes, present)
        splits = split_params(learner, sample, run.seed)
        # Settings that name labels would hit the wrong class after coding.
        codings = [False] if by_label else [False, True]

        refusals: list[Exception] = []
        for form, coded in product(_forms(learner, sample.rows), codings):
            estimator = clone(learner)
            if by_label or splits:
                estimator.set_params(**by_label, **splits)
            X, y = _in_form(sample.rows, form, sample.scale), codes if coded else sample.labels
            try:
                with config_context(enable_metadata_routing=False):
                    estimator.fit(X.copy(), y, **params)
            except (MemoryError, Warning):
                raise
            except Exception as refusal:  # each library has its own kind
                refusals.append(refusal)
                continue
            known = np.asarray(getattr(estimator, "classes_", np.unique(y)))
            places = present[known.astype(int)] if coded else find(known, sample.classes, name)
            remembers = isinstance(last_step(estimator), KNeighborsClassifier)
            return cls(
                estimator, sample.rows.schema, sample.scale, sample.classes, known, places, form,
                trained_on=np.array([sample.units, sample.y]) if remembers else None,
            )  # fmt: skip
        reasons = dict.fromkeys(str(e).strip().split("\n")[0] for e in (refusals[0], refusals[-1]))
        message = (
            f"Member {name!r} could not be fitted: {'; then, on plain numbers: '.join(reasons)}"
        )
        raise ValueError(message) from refusals[0]

    @property
    def as_given(self) -> bool:
        """Whether the estimator itself takes the user's table and answers in their labels."""
        same_labels = self.known.tolist() == self.classes[self.places].tolist()
        return same_labels and self.form in ("table", "array") and self.columns is None

    @property
    def classes_(self) -> Array:
        return self.classes

    def predict(self, X: Any) -> Array:
        return self.classes.take(self.votes_of(Rows.of(X, self.schema)))

    def predict_proba(self, X: Any) -> Array:
        return self.proba_of(Rows.of(X, self.schema))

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

    def training_votes(self, sample: Sample) -> Array:
        """Votes on the rows it was fitted to. Among neighbours, a row itself does not count."""
        rule = last_step(self.estimator)
        # A pipeline that resamples leaves no way to tell which stored point is which row.
        if self.trained_on is None or rule.n_samples_fit_ != self.trained_on.shape[1]:
            return self.votes_of(sample.rows)
        X = self._view(_in_form(sample.rows, self.form, self.scale))
        if rule is not self.estimator and len(self.estimator) > 1:
            X = self.estimator[:-1].transform(X)
        (units, y), weigh = self.trained_on, rule.weights
        near, distance, counted = other_rows(
            lambda rows, k: rule.kneighbors(take(X, rows), k)[::-1],
            rule.n_neighbors,
            units,
            sample.units,
        )
        if weigh == "distance":
            counted = counted / (distance + 1e-150)
        elif callable(weigh):
            counted = counted * weigh(np.where(counted, distance, 1))
        return vote_totals(y[near].astype(np.int32), len(self.classes), counted * 1.0).argmax(
            axis=1
        )

    def call(self, method: str, rows: Rows) -> Any:
        answer = getattr(self.estimator, method)
        try:
            return answer(self._view(_in_form(rows, self.form, self.scale)))
        except ValueError:
            # Its training rows may have had no gaps. Filling changes only the rows that have some.
            if not np.isnan(rows.matrix).any():
                raise
            return answer(self._view(self._filled(rows)))

    def _filled(self, rows: Rows) -> Any:
        matrix = self.scale.fill(rows.matrix)
        if self.schema.plain or self.form == "matrix":
            return matrix
        table = pd.DataFrame(rows.table).copy()
        for at, source in enumerate(self.schema.origin):
            if self.schema.columns[source].kind == "number":
                table.isetitem(source, matrix[:, at])
        return table

    def as_forest(self) -> Forest | None:
        if type(self.estimator) in (DecisionTreeClassifier, ExtraTreeClassifier):
            if self.form != "filled" and (self.schema.plain or self.form == "matrix"):
                columns = np.arange(len(self.scale.mean)) if self.columns is None else self.columns
                tree = self.estimator.tree_
                return from_scikit_learn(tree, columns, self.places, len(self.classes))
        elif isinstance(self.estimator, Classifier) and self.estimator.schema_ == self.schema:
            whole = self.as_given and len(self.known) == len(self.classes)
            return self.estimator.as_forest() if whole else None
        return None

    def _view(self, X: Any) -> Any:
        """A copy, in case the estimator works in place, with the names and columns it knows."""
        names = self.schema.names if self.form == "table" else None
        if names is None:
            X = np.array(X)
            return X if self.columns is None else X[:, self.columns]
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=list(names)).infer_objects()
        X = self.schema.restore(X)
        return X if self.columns is None else X.iloc[:, self.columns]


def find(labels: Array, classes: Array, name: str) -> Array:
    places = positions(labels, classes)
    if (places < 0).any():
        raise ValueError(
            f"Member {name!r} answers in {labels.tolist()}, but the classes are {classes.tolist()}."
        )
    return places


def _forms(learner: Any, rows: Rows) -> list[Form]:
    picks_columns = any(isinstance(part, ColumnTransformer) for part in nested(learner))
    if picks_columns and not rows.schema.plain:
        return ["table"]  # in the matrix, the positions it picks would be other columns
    if not np.isnan(rows.matrix).any():
        return ["table", "matrix"]
    last = last_step(learner)
    takes_gaps = hasattr(last, "__sklearn_tags__") and get_tags(last).input_tags.allow_nan
    return ["table", "matrix", "filled"] if takes_gaps else ["table", "filled"]


def _in_form(rows: Rows, form: Form, scale: Scale) -> Any:
    if form == "filled":
        return scale.fill(rows.matrix)
    return rows.matrix if form == "matrix" else rows.table


def _resampled(sample: Sample, run: Run) -> Sample:
    """Rows drawn by weight, for a learner that takes no weights."""
    counts = sample.draw(run.generator())
    # A draw of a single class would fail the fit, so each class keeps at least its heaviest row.
    missed = np.bincount(sample.y, counts, len(sample.classes)) == 0
    heaviest = pd.Series(sample.weight).groupby(sample.y).idxmax()
    counts[heaviest.to_numpy()[missed[heaviest.index]]] = 1
    return sample.repeated(counts)
