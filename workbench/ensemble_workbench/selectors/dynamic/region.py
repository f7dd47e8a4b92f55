"""The region of competence: the held-out rows nearest to a query."""

from typing import Self

from sklearn.base import clone

from ...core.outputs import HeldOut, Outputs
from ...core.parts import Part, Same, check_count, parameters
from ...core.roles import DynamicSelector
from ...core.run import Run
from ...data.rows import Rows
from ...kernels.jit import Array
from ...kernels.neighbours import build_index


@parameters
class Region(Part):
    """The `k` nearest held-out rows by Euclidean distance, nearest first and ties by row.

    Features are standardised by the held-out rows, unless `standardise` is False. After fitting,
    `row_numbers_` holds those rows' positions in the table given to `fit`.
    """

    k: int = 7
    standardise: bool = True

    def fit(self, held: HeldOut) -> Self:
        check_count("k", self.k)
        sample = held.sample
        sample.rows.schema.require_columns()
        self.scale_ = sample.scale if self.standardise else sample.scale.in_own_units()
        self.index_ = sample.memo.get(
            lambda: ("index", self.standardise),
            lambda: build_index(self.scale_.apply(sample.rows.matrix)),
        )
        self.row_numbers_ = sample.rows.index
        return self

    def around(self, rows: Rows) -> tuple[Array, Array]:
        """Each row's neighbours, as positions among the held-out rows, and their distances."""
        return rows.memo.get(
            lambda: (Same(self.index_), self.k),
            lambda: self.index_.nearest(self.scale_.apply(rows.matrix), self.k),
        )


@parameters
class LocalSelector(DynamicSelector):
    """A rule that judges each member by its hits in the `region` around the query."""

    region: Region | None = None
    defaults = {"region": Region}

    def _fit(self, held: HeldOut, run: Run) -> None:
        self.region_: Region = clone(self.part("region")).fit(held)
        self.hits_, self.weight_ = held.hits.copy(), held.sample.weight

    def neighbours(self, outputs: Outputs) -> Array:
        if outputs.rows is None:
            raise ValueError(f"{type(self).__name__} needs the rows' features to find neighbours.")
        return self.region_.around(outputs.rows)[0]
