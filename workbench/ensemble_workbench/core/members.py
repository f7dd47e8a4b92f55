"""A trained pool."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from ..data.encoding.rows import Rows
from ..kernels.trees.bit_sliced import BitSlicedForest
from ..kernels.trees.forest import Forest, join
from ..typing import Array
from ..utils.memo import Lazy
from .external.member import ExternalMember
from .outputs import Outputs
from .run import checkpoint
from .training import Member
from .voting import weighted_totals

BLOCK_CELLS = 1 << 22  # probabilities held at once while predicting: 32 MB


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Members:
    """The fitted members of an ensemble, as its `members_` attribute holds them.

    Index it by position or by name to get one member as a classifier. Some pools record more, such
    as each member's bootstrap sample, and their docstrings describe those attributes.

    Attributes
    ----------
    names : tuple of str
        The members' names.
    classes : ndarray of shape (n_classes,)
        The class labels.
    priors : ndarray of shape (n_classes,)
        Each class's share of the training set.
    weights : ndarray of shape (n_members,) or None
        The estimator weights, if the pool gives any, as AdaBoost does.
    """

    fitted: list[Member]
    names: tuple[str, ...]
    classes: Array
    priors: Array
    weights: Array | None = None
    per_member: ClassVar[tuple[str, ...]] = ("weights",)  # arrays that `select` has to cut

    def __len__(self) -> int:
        return len(self.fitted)

    def __getitem__(self, key: int | str) -> Any:
        if isinstance(key, str) and key not in self.names:
            raise KeyError(f"No member is named {key!r}. They are {list(self.names)}.")
        member = self.fitted[self.names.index(key) if isinstance(key, str) else key]
        return (
            member.estimator if isinstance(member, ExternalMember) and member.as_given else member
        )

    def __iter__(self) -> Iterator[Any]:
        return (self[t] for t in range(len(self)))

    def __repr__(self) -> str:
        shown = self.names if len(self) <= 6 else (*self.names[:2], "...", self.names[-1])
        return f"Members({', '.join(shown)})"

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "forest"}

    @property
    def changes(self) -> dict[str, list[str]]:
        """For each of your own members, how its table or labels were changed, and why."""
        found = {}
        for name, member in zip(self.names, self.fitted, strict=True):
            external = getattr(member, "model_", member)  # it may see only some of the columns
            if isinstance(external, ExternalMember) and external.changes:
                found[name] = list(external.changes)
        return found

    @cached_property
    def forest(self) -> Forest | None:
        """All members in flat arrays, if all are trees that read the same `tree_matrix`."""
        if len({member.schema_.encoders for member in self.fitted}) > 1:
            return None
        trees = [tree for member in self.fitted if (tree := member.as_forest()) is not None]
        return BitSlicedForest(*join(trees)) if len(trees) == len(self) else None

    def encoded(self, rows: Rows) -> Rows:
        """The rows under the encoders that the trees of `forest` were trained with."""
        return rows.encoded_by(self.fitted[0].schema_)

    @property
    def block_size(self) -> int:
        return max(64, BLOCK_CELLS // (len(self) * len(self.classes)))

    def select(self, keep: Array) -> Self:
        """Keep only these members, and drop all that was recorded about the others."""
        arrays = {name: getattr(self, name) for name in self.per_member}
        return replace(
            self,
            fitted=[self.fitted[t] for t in keep],
            names=tuple(self.names[t] for t in keep),
            **{name: array[keep] for name, array in arrays.items() if array is not None},
        )

    def weights_at(self, rows: Rows) -> Array | None:
        """The pool's weights for these rows: one for each member, or rows by members."""
        return self.weights

    def outputs(self, rows: Rows) -> Outputs:
        return rows.memo.get(lambda: self, lambda: self._outputs(rows))

    def _outputs(self, rows: Rows) -> Outputs:
        blank = Outputs(
            classes=self.classes,
            names=self.names,
            n_rows=len(rows),
            get_proba=lambda: self._ask(lambda one, rows: one.proba_of(rows), rows),
            get_query=lambda query: self._ask(query.evaluate, rows),
            rows=rows,
            priors=self.priors,
        )
        if (forest := self.forest) is not None:
            leaves = Lazy(lambda: forest.leaves(self.encoded(rows).tree_matrix))
            return replace(
                blank,
                get_votes=lambda: forest.votes(leaves()),
                get_proba=lambda: forest.proba(leaves()),
                get_block=lambda some: forest.proba(leaves()[some]),
                get_blend=lambda weights: weighted_totals(leaves(), forest.shares, weights),
            )
        if any(isinstance(member, ExternalMember) for member in self.fitted):
            # An external member may have a tuned threshold, so its own `predict` is used.
            return replace(
                blank, get_votes=lambda: self._ask(lambda one, rows: one.votes_of(rows), rows)
            )
        return blank

    def _ask(self, evaluate: Callable[[Any, Rows], Array], rows: Rows) -> Array:
        answers = []
        for member in self.fitted:
            checkpoint()
            answers.append(evaluate(member, rows))
        return np.stack(answers, axis=1)
