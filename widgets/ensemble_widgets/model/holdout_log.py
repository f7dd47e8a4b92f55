"""A log of every use of the test set. It is saved with the experiment, and Undo leaves it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from .field_groups import Source
from .frozen import FrozenDict
from .spec import Spec

SPLIT_BY = (
    "reading",
    "target",
    "groups",
    "drop",
    "keep",
    "precomputed",
    "time_order",
    "test_share",
)


@dataclass(frozen=True)
class FinalScore:
    """A score on the test set, with its 95% interval."""

    score: float
    low: float
    high: float
    n_rows: int
    n_used: int  # how many of them were cross-validated, under an earlier split
    n_answered: int  # under the threshold, if the ensemble abstains
    n_right: int  # of those


@dataclass(frozen=True)
class Evaluation:
    table: str  # its name
    contents: str  # a digest, so that the table is known again under another name
    target: str
    ensemble: str  # a digest of its code
    setting: str  # a digest of all else that the score depends on
    final: FinalScore


@dataclass(frozen=True)
class Split:
    """One way in which a table has been divided for cross-validation."""

    contents: str
    settings: FrozenDict

    @classmethod
    def of(cls, contents: str, source: Source) -> Self:
        return cls(contents, FrozenDict({name: getattr(source, name) for name in SPLIT_BY}))


@dataclass(frozen=True)
class HoldoutLog:
    looks: tuple[Evaluation, ...] = ()
    splits: tuple[Split, ...] = ()

    @classmethod
    def of(
        cls, looks: Iterable[Mapping[str, Any]] = (), splits: Iterable[Mapping[str, Any]] = ()
    ) -> Self:
        """Rebuild the log from its JSON record."""

        def look(final: Mapping[str, Any], **texts: Any) -> Evaluation:
            numbers = {name: 0 + number for name, number in dict(final).items()}
            return Evaluation(
                final=FinalScore(**numbers), **{name: str(t) for name, t in texts.items()}
            )

        def split(contents: str, settings: Mapping[str, Any]) -> Split:
            return Split.of(str(contents), Spec().changed(**settings))

        return cls(tuple(look(**one) for one in looks), tuple(split(**one) for one in splits))

    def __or__(self, other: "HoldoutLog") -> "HoldoutLog":
        looks, splits = (*self.looks, *other.looks), (*self.splits, *other.splits)
        return HoldoutLog(tuple(dict.fromkeys(looks)), tuple(dict.fromkeys(splits)))

    def n_evaluations(self, table: str, contents: str, target: str) -> int:
        """How many ensembles were scored on its test set, under this name or these contents."""
        same = (one for one in self.looks if table == one.table or contents == one.contents)
        return len({one.ensemble for one in same if one.target == target})
