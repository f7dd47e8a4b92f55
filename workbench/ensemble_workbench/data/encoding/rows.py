"""Some rows of a table, in each form that a learner may need."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from threading import RLock
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from ...kernels.trees.ranks import Ranked, rank_columns
from ...typing import Array
from ...utils.memo import Lazy, Memo
from .columns import NUMBER
from .encoders import Supervision, TextEncoder, score_names
from .schema import Schema, Table, as_table, take
from .source import SourceTable
from .views import View


class Rows:
    """Rows of a table, with views of them that are computed when first used.

    `matrix` suits learners that need numbers, `tree_matrix` suits trees that split at thresholds,
    and `coded` suits trees that split sets of categories. For a table of numbers, these are one
    array. `table` holds the rows as the user gave them.
    """

    def __init__(
        self,
        schema: Schema,
        source: SourceTable,
        values: Array,
        index: Array | None = None,
        memo: Memo | None = None,
        columns: Array | None = None,
        computed: bool = False,
    ) -> None:
        self._schema = schema  # Its encoders are out of date if `_learnt_schema` is set.
        self._learnt_schema: Lazy[Schema] | None = None
        self._source = source
        self.values = values  # One number for each cell; see `Column.parse`.
        self._index = index
        self.memo = memo or Memo()
        self._columns = columns
        self._computed = computed
        self._rank: Callable[[], Ranked] | None = None
        self._views: dict[View, Lazy[Array]] = {}
        self._encodings: dict[Any, Rows] = {}

    @classmethod
    def of(
        cls,
        X: Any,
        schema: Schema | None = None,
        owner: str = "the model",
        memo: Memo | None = None,
    ) -> "Rows":
        """Check and parse a user's table, by a schema learnt from it unless one is given."""
        table = as_table(X)
        if schema is None:
            schema = Schema.learn(table)
        else:
            table = schema.align(table, owner)
        return cls(schema, SourceTable(table), schema.parse(table), memo=memo)

    @classmethod
    def of_matrix(cls, matrix: Array) -> "Rows":
        """Rows that the library computed, such as the inputs of a stacking layer."""
        matrix = np.ascontiguousarray(matrix, np.float64)
        return cls(Schema((NUMBER,) * matrix.shape[1]), SourceTable(matrix), matrix)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def schema(self) -> Schema:
        return self._schema if self._learnt_schema is None else self._learnt_schema()

    @property
    def uses_labels(self) -> bool:
        """Whether the encoding of some column is learnt from labels."""
        return self._schema.uses_labels

    @property
    def source(self) -> Table:
        """The whole table that the user gave."""
        return self._source.table

    @property
    def index(self) -> Array:
        """The position of each row in the source."""
        return np.arange(len(self)) if self._index is None else self._index

    @property
    def columns(self) -> Array | None:
        """The positions of these columns in the source, if they are not all of them."""
        return self._columns

    @property
    def computed(self) -> bool:
        """Whether the features were computed, so that the source only identifies the rows."""
        return self._computed

    @cached_property
    def table(self) -> Table:
        if self._computed:
            return self.values
        table: Any = self.source
        if self._columns is not None:
            table = getattr(table, "iloc", table)[:, self._columns]
        return table if self._index is None else take(table, self._index)

    @property
    def matrix(self) -> Array:
        return self.values if self._schema.plain else self._view("matrix")

    @property
    def tree_matrix(self) -> Array:
        if self._schema.plain:
            return self.values
        return self._view("matrix" if self._schema.trees_read_matrix else "tree_matrix")

    @property
    def coded(self) -> Array:
        return self.values if self._schema.plain else self._view("coded")

    @cached_property
    def ranked(self) -> Ranked:
        """The ranks of `tree_matrix`."""
        return rank_columns(self.tree_matrix) if self._rank is None else self._rank()

    @cached_property
    def sparse(self) -> csr_array:
        """A one-hot column for every category value, and the TF-IDF of every text."""
        schema, blocks = self.schema, [csr_array((len(self), 0))]
        for at, column in enumerate(schema.columns):
            if column.kind == "category":
                known = np.flatnonzero(~np.isnan(self.values[:, at]))
                cells = np.ones(len(known)), (known, self.values[known, at].astype(np.intp))
                blocks.append(csr_array(cells, (len(self), len(column.categories))))
            elif isinstance(encoder := schema.encoder(at), TextEncoder):
                blocks.append(encoder.tfidf(self._inputs(at)))
        return hstack(blocks, format="csr")

    def for_classes(self, classes: Array) -> "Rows":
        """The same rows, with room in their views for encodings by these classes."""
        if not any(column.kind in ("category", "text") for column in self._schema.columns):
            return self
        return self._under(replace(self._schema, scores=score_names(classes)))

    def supervised(self, supervision: Supervision) -> "Rows":
        """The same rows as a training set, from which the encoders are learnt when first used."""
        rows, unlearnt = self._under(self._schema), self._under(self._schema)
        rows._learnt_schema = Lazy(partial(unlearnt._learn, supervision), RLock())
        return rows

    def encoded_by(self, schema: Schema) -> "Rows":
        """The same rows, under the encoders of the model that was fitted with `schema`."""
        if not self.uses_labels or schema.encoders is None or self._has_encoders_of(schema):
            return self
        return self._encodings.setdefault(schema.encoders, self._under(schema))

    def encoded_as(self, schema: Schema) -> "Rows":
        """As `encoded_by`, for a schema that may have been learnt from another table."""
        if self._schema is schema or self._schema == schema:
            return self.encoded_by(schema)
        return Rows.of(self.table, schema)

    def take(self, rows: Array) -> "Rows":
        """Some of the rows, under the same encoders."""
        index = rows if self._index is None else self._index[rows]
        values, memo = self.values.take(rows, axis=0), self.memo.branch()
        taken = Rows(self._schema, self._source, values, index, memo, self._columns, self._computed)
        taken._learnt_schema = self._learnt_schema
        return taken

    def with_columns(self, columns: Array) -> "Rows":
        """Some columns of the table, in rising order. Their ranks are not computed again."""
        schema = self.schema
        rows = Rows(
            schema.of_columns(columns), self._source, self.values.take(columns, axis=1),
            self._index, None, columns if self._columns is None else self._columns[columns],
            self._computed,
        )  # fmt: skip
        rows._rank = lambda: self.ranked.columns(schema.positions("tree_matrix", columns))
        return rows

    def with_matrix(self, matrix: Array) -> "Rows":
        """The same rows, described by other numbers."""
        plain = Rows.of_matrix(matrix)
        return Rows(plain.schema, self._source, plain.values, self._index, computed=True)

    def block(self, start: int, size: int) -> "Rows":
        if len(self) <= size:
            return self
        rows = np.arange(start, min(start + size, len(self)))
        return self.memo.get(lambda: ("block", start, size), lambda: self.take(rows))

    def blocks(self, size: int) -> Iterator["Rows"]:
        return (self.block(start, size) for start in range(0, len(self), size))

    def _under(self, schema: Schema) -> "Rows":
        memo = self.memo.branch()
        return Rows(schema, self._source, self.values, self._index, memo, self._columns)

    def _has_encoders_of(self, schema: Schema) -> bool:
        # Comparing must not make a test set learn encoders that nothing will use.
        pending = self._learnt_schema is not None and not self._learnt_schema.is_computed
        return not pending and self.schema.encoders == schema.encoders

    def _view(self, view: View) -> Array:
        if view not in self._views:
            self._views.setdefault(view, Lazy(partial(self._build, view), RLock()))
        return self._views[view]()

    def _build(self, view: View) -> Array:
        return self._schema.layout(view).build(self.values, self._learnt)

    def _inputs(self, at: int) -> Any:
        """What the encoder of a column reads: category codes, or counts of words."""
        if self._schema.columns[at].kind != "text":
            return self.values[:, at]
        counts = self._source.term_counts(at if self._columns is None else int(self._columns[at]))
        return counts if self._index is None else counts[self._index]

    def _learn(self, supervision: Supervision) -> Schema:
        n_scores = len(self._schema.scores)
        encoders = tuple(
            self._source.learn(column, self._inputs(at), self.index, n_scores, supervision)
            if column.uses_labels
            else None
            for at, column in enumerate(self._schema.columns)
        )
        return self._schema.with_encoders(encoders)

    def _learnt(self, at: int) -> Array:
        encoder = self.schema.encoder(at)
        assert encoder is not None  # Only a Dataset makes room for scores, and it supervises.
        return self._source.transform(encoder, self._inputs(at), self.index)
