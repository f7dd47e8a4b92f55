"""The members' predictions on some rows: the record that selectors and combiners work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..data.encoding.labels import as_labels
from ..data.encoding.rows import Rows
from ..data.encoding.schema import Schema
from ..kernels.jit import read_only
from ..typing import Array
from ..utils.blocks import cache_blocks
from ..utils.limits import require_memory
from ..utils.memo import Lazy
from .dataset import Dataset
from .docstrings import completed_docstring
from .predictions import Parsed, class_positions, parse, parse_labels, parse_proba
from .queries import MemberQuery
from .traits import Traits
from .voting import vote_totals


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outputs:
    """The votes and probabilities of a pool's members on some rows.

    Each array is read-only, and is computed when it is first used. Get outputs from a fitted
    ensemble's `outputs` method, or make them with `from_labels` or `from_proba`.

    Parameters
    ----------
    classes : ndarray of shape (n_classes,)
        The class labels. A vote is a position in this array.
    names : tuple of str
        The members' names, in the order of the arrays' second axis.
    n_rows : int
        The number of rows.
    get_proba : callable
        Computes `proba`.
    get_votes : callable, optional
        Computes `votes`. By default each member votes for its most probable class.
    get_blend : callable, optional
        Computes a weighted sum of the probabilities without storing them all.
    get_block : callable, optional
        Computes the probabilities of a slice of the rows, without the others.
    get_query : callable, optional
        Evaluates a further quantity that a combiner asks of each member.
    rows : Rows, optional
        The rows' features, for the methods that use them.
    has_features : bool, default=True
        False if `rows` is only a placeholder for features that were not given.
    priors : ndarray of shape (n_classes,), optional
        The class frequencies in the members' training set.

    Attributes
    ----------
    votes : ndarray of shape (n_rows, n_members)
        The position in `classes` of each member's predicted class.
    proba : ndarray of shape (n_rows, n_members, n_classes)
        Each member's probabilities.
    shape : tuple of int
        The numbers of rows, members and classes.

    Examples
    --------
    >>> outputs = Outputs.from_labels([["cat", "dog", "cat"], ["dog", "dog", "cat"]])
    >>> outputs
    Outputs(2 rows, 3 members, 2 classes)
    >>> outputs.votes.tolist()
    [[0, 1, 0], [1, 1, 0]]
    """

    classes: Array
    names: tuple[str, ...]
    n_rows: int
    get_proba: Callable[[], Array]
    get_votes: Callable[[], Array] | None = None
    get_blend: Callable[[Array], Array] | None = None
    get_block: Callable[[slice], Array] | None = None
    get_query: Callable[[MemberQuery], Array | None] | None = None
    rows: Rows | None = None
    has_features: bool = True
    priors: Array | None = None

    @staticmethod
    def of(
        predictions: Any, classes: Any = None, names: Sequence[str] | None = None, y: Any = None
    ) -> "Outputs":
        """Return `Outputs` as they are, and make them from predictions in any other form."""
        if isinstance(predictions, Outputs):
            return predictions
        return _from_parsed(parse(predictions, classes, names, y))

    @staticmethod
    def from_labels(
        labels: Any, classes: Any = None, names: Sequence[str] | None = None
    ) -> "Outputs":
        """Make outputs from predicted labels, which count as one-hot probabilities.

        Parameters
        ----------
        labels : array-like of shape (n_rows, n_members), dict or list of arrays
            The labels. A dict or a list of arrays has one entry for each member.
        classes : array-like, optional
            The class labels. By default they are the sorted labels that occur.
        names : sequence of str, optional
            The members' names. By default they are a table's columns or a dict's keys.

        Returns
        -------
        Outputs
            The members' outputs.
        """
        return _from_parsed(parse_labels(labels, classes, names))

    @staticmethod
    def from_proba(
        proba: Any, classes: Any = None, names: Sequence[str] | None = None
    ) -> "Outputs":
        """Make outputs from predicted probabilities.

        Parameters
        ----------
        proba : array-like of shape (n_rows, n_members, n_classes), dict or list of arrays
            The probabilities. A dict or a list of arrays has one entry for each member.
        classes : array-like, optional
            The class labels. By default they are the columns of the members' tables, or else 0, 1
            and so on.
        names : sequence of str, optional
            The members' names. By default they are a dict's keys.

        Returns
        -------
        Outputs
            The members' outputs.
        """
        return _from_parsed(parse_proba(proba, classes, names))

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of rows, members and classes."""
        return self.n_rows, len(self.names), len(self.classes)

    def __repr__(self) -> str:
        return "{}({} rows, {} members, {} classes)".format(type(self).__name__, *self.shape)

    @property
    def votes(self) -> Array:
        """The position of each member's predicted class, as rows by members."""
        return self._votes()

    @property
    def proba(self) -> Array:
        """The probabilities, as rows by members by classes."""
        return self._proba()

    @cached_property
    def _votes(self) -> Lazy[Array]:
        def most_probable() -> Array:
            proba, votes = self.proba, np.empty(self.shape[:2], np.int32)
            # In blocks, since `argmax` copies an array that is read-only.
            for rows in cache_blocks(self.n_rows, len(self.names) * len(self.classes)):
                votes[rows] = proba[rows].argmax(axis=2)
            return votes

        get = self.get_votes or most_probable
        return Lazy(lambda: read_only(np.ascontiguousarray(get(), np.int32)))

    @cached_property
    def _proba(self) -> Lazy[Array]:
        require_proba_memory(*self.shape)
        return Lazy(lambda: read_only(np.ascontiguousarray(self.get_proba())))

    def uncached_proba(self) -> Array:
        """Return the probabilities without keeping them, unless they are kept already."""
        return self.proba if self._proba.is_computed else self.get_proba()

    def proba_block(self, rows: slice) -> Array:
        """Return the probabilities of a slice of the rows."""
        return self.get_block(rows) if self.get_block else self.proba[rows]

    def query(self, query: MemberQuery) -> Array | None:
        """Return the members' answers as rows by members, or None if there are none to ask."""
        if (get := self.get_query) is None:
            return None
        return self._queries.setdefault(query, Lazy(lambda: get(query)))()

    @cached_property
    def _queries(self) -> dict[MemberQuery, Lazy[Array | None]]:
        return {}

    def required_priors(self) -> Array:
        """Return the class priors, for a method that cannot work without them."""
        if self.priors is None:
            raise ValueError("These outputs carry no priors. Call fit with their true labels.")
        return self.priors

    def one_hot(self) -> Array:
        """Return the votes one-hot encoded, as rows by members by classes."""
        require_proba_memory(*self.shape)
        return np.eye(len(self.classes)).take(self.votes, axis=0)

    def tally(self, weights: Array | None = None) -> Array:
        """Return each class's total weight of votes, as rows by classes."""
        return vote_totals(self.votes, len(self.classes), self.weight_matrix(weights))

    def blend(self, weights: Array | None = None) -> Array:
        """Return the weighted sum of the members' probabilities, as rows by classes."""
        matrix = self.weight_matrix(weights)
        if self.get_blend:
            return self.get_blend(matrix)
        return np.einsum("ntc,nt->nc", self.proba, np.broadcast_to(matrix, self.shape[:2]))

    def select(self, members: Array) -> Self:
        """Keep the outputs of some of the members.

        Parameters
        ----------
        members : array-like of int
            The positions of the members to keep.

        Returns
        -------
        Outputs
            The outputs of those members, in the given order.
        """

        def selected(query: MemberQuery) -> Array | None:
            values = self.query(query)
            return None if values is None else values[:, members]

        return replace(
            self,
            names=tuple(self.names[t] for t in members),
            get_votes=lambda: self.votes[:, members],
            get_proba=lambda: self.proba[:, members],
            get_blend=None,
            get_block=lambda rows: self.proba_block(rows)[:, members],
            get_query=selected,
        )

    def with_proba(self, proba: Array) -> Self:
        """Return a copy with other probabilities, and the votes that follow from them."""
        return replace(
            self, get_proba=lambda: proba, get_votes=None, get_blend=None, get_block=None
        )

    def with_uniform_member(self, member: int) -> Self:
        """Return a copy in which one member gives every class the same probability."""

        def filled(values: Array, value: float) -> Array:
            values = values.copy()
            values[:, member] = value
            return values

        def queried(query: MemberQuery) -> Array | None:
            values = self.query(query)
            if values is None or query.uniform_value is None:
                return values
            return filled(values, query.uniform_value)

        proba = filled(self.proba, 1 / len(self.classes))
        return replace(self.with_proba(proba), get_query=queried)

    def with_features(self, X: Any) -> Self:
        """Attach the rows' features, for the methods that use them.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_features)
            The features of the same rows, in the same order.

        Returns
        -------
        Outputs
            A copy that has the features.
        """
        rows = Rows.of(X)
        if len(rows) != self.n_rows:
            raise ValueError(f"X has {len(rows)} rows and the outputs {self.n_rows}.")
        return replace(self, rows=rows, has_features=True)

    def features(self, schema: Schema) -> Rows:
        """Return the rows' features, encoded by the schema of a method's training set."""
        if self.rows is None or not self.has_features:
            raise ValueError("This method looks at the rows' features too. Pass them as X.")
        return self.rows.encoded_as(schema)

    def held_out(
        self, y: Any, X: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> "HeldOut":
        """Attach the true labels of rows that the members did not train on.

        Parameters
        ----------
        y : array-like of shape (n_rows,)
            The true labels.
        X : DataFrame or array-like of shape (n_rows, n_features), optional
            The rows' features, for the methods that use them.
        sample_weight : array-like of shape (n_rows,), optional
            The rows' weights. Rows of weight 0 are left out.
        groups : array-like of shape (n_rows,), optional
            Rows that share a group stay on one side of every split that a method makes.

        Returns
        -------
        HeldOut
            The record that selectors and trained combiners learn from.
        """
        if len(labels := as_labels(y)) != self.n_rows:
            raise ValueError(
                f"y must hold one value for each row, but has {len(labels):,} for predictions of "
                f"{self.n_rows:,} rows by {len(self.names):,} members. A dict or a list of arrays "
                "has an entry for each model, and anything else one for each row."
            )
        if X is None and self.rows is not None and self.has_features:
            X = self.rows.table
        dataset = Dataset.of(
            np.zeros((self.n_rows, 1)) if X is None else X, y, sample_weight, groups
        )
        if len(dataset.rows.source) != self.n_rows:
            raise ValueError(
                f"X has {len(dataset.rows.source)} rows and the outputs {self.n_rows}."
            )
        class_positions(dataset.classes, self.classes)
        held = HeldOut.labelled(self, dataset.with_classes(self.classes), dataset.rows.index)
        return replace(held, has_features=X is not None)

    def weight_matrix(self, weights: Array | None) -> Array:
        """Return the members' weights as rows by members, or as a single row for all rows."""
        n_rows, n_members, _ = self.shape
        matrix = np.ones((1, n_members)) if weights is None else np.atleast_2d(weights)
        if matrix.shape not in {(1, n_members), (n_rows, n_members)}:
            raise ValueError(f"Weights of shape {matrix.shape} do not fit {self!r}.")
        return np.require(matrix, np.float64, ["C", "W"])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HeldOut(Outputs):
    """Outputs on rows that the members did not train on, with those rows' true classes.

    Selectors and trained combiners learn from this record. An ensemble makes it by cross-validation
    or from a validation set, and `Outputs.held_out` makes it from predictions that were made
    elsewhere.

    Parameters
    ----------
    sample : Dataset
        The rows themselves. `sample.y` holds the positions of their true classes, and
        `sample.weight` their weights.
    seen : bool, default=False
        True if these are the pool's own training rows, as a few methods prescribe.
    traits : Traits
        The facts about the members that a method names in `reads_traits`.

    Attributes
    ----------
    hits : ndarray of shape (n_rows, n_members)
        Whether each member predicts the true class.
    accuracy : ndarray of shape (n_members,)
        Each member's accuracy, under the rows' weights.

    Examples
    --------
    >>> held = Outputs.from_labels([["cat", "dog"], ["dog", "dog"]]).held_out(["cat", "dog"])
    >>> held.accuracy.tolist()
    [1.0, 0.5]
    """

    sample: Dataset
    seen: bool = False
    traits: Traits = field(default_factory=Traits)

    @classmethod
    def labelled(cls, outputs: Outputs, dataset: Dataset, rows: Array | None = None) -> "HeldOut":
        """Pair the outputs, or these `rows` of them, with the dataset of the same rows."""
        whole = rows is None or np.array_equal(rows, np.arange(outputs.n_rows))

        def kept(values: Array) -> Array:
            return values if whole else values[rows]

        def queried(query: MemberQuery) -> Array | None:
            values = outputs.query(query)
            return None if values is None else kept(values)

        return cls(
            classes=dataset.classes,
            names=outputs.names,
            n_rows=len(dataset),
            get_votes=lambda: kept(outputs.votes),
            get_proba=Lazy(lambda: kept(outputs.proba)),  # copies share it
            get_block=outputs.get_block if whole else None,
            get_query=queried,
            rows=dataset.rows,
            priors=dataset.priors,
            sample=dataset,
        )

    def take(self, rows: Array) -> "HeldOut":
        """Keep some of the rows.

        Parameters
        ----------
        rows : ndarray of int
            The positions of the rows to keep.

        Returns
        -------
        HeldOut
            The record of those rows.
        """
        part = HeldOut.labelled(self, self.sample.take(rows), rows)
        return replace(part, has_features=self.has_features)

    def select(self, members: Array) -> Self:
        """Keep some of the members. The traits described the whole pool, and are dropped.

        Parameters
        ----------
        members : array-like of int
            The positions of the members to keep.

        Returns
        -------
        HeldOut
            The record of those members, in the given order.
        """
        return replace(super().select(members), traits=Traits())

    @cached_property
    def hits(self) -> Array:
        """Whether each member predicts the true class, as rows by members."""
        return read_only(self.votes == self.sample.y[:, None])

    @property
    def accuracy(self) -> Array:
        """Each member's accuracy, under the rows' weights."""
        return self.sample.weight @ self.hits / self.sample.weight.sum()


HeldOut.__doc__ = completed_docstring(HeldOut)


def require_proba_memory(n_rows: int, n_members: int, n_classes: int) -> None:
    """Refuse a record whose probabilities would not fit in memory."""
    require_memory(
        # Three copies: the folds, their join, a layer's input.
        8 * 3 * n_rows * n_members * n_classes,
        f"Keeping the probabilities of {n_members:,} members for {n_rows:,} rows and "
        f"{n_classes:,} classes",
        "Use fewer members or rows, or a combiner that needs only votes.",
    )


def _from_parsed(parsed: Parsed) -> Outputs:
    values, classes, names = parsed
    outputs = Outputs(classes=classes, names=names, n_rows=len(values), get_proba=lambda: values)
    if values.ndim == 3:
        return outputs
    return replace(
        outputs, get_votes=lambda: values, get_proba=lambda: np.eye(len(classes))[values]
    )
