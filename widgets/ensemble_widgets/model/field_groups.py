"""The fields of `Spec`, in groups by what depends on them. `Spec` documents each."""

from dataclasses import dataclass, fields
from typing import Any

from .frozen import FrozenDict
from .step import Step

OWN_DATA, FILE = "your table", "file"
N_FOLDS = 5
COLUMN_ROLES = ("target", "groups", "drop", "keep", "time_order")
OF_ONE_TARGET = ("positive", "costs", "cutoff")
OF_ONE_TABLE = (
    *COLUMN_ROLES, *OF_ONE_TARGET, "precomputed", "reading", "jitter", "column", "fold", "row",
    "axes", "cell", "new_file", "new_reading", "include",
)  # fmt: skip


@dataclass(frozen=True)
class Source:
    """The rows, and how they are split."""

    data: str = "vehicle"  # a bundled set, OWN_DATA or FILE
    file: str | None = None
    reading: tuple[tuple[str, Any], ...] = ()  # options of `read_table`
    target: str | None = None  # None for the one that the file declares, or else the last column
    groups: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    precomputed: bool = False  # the columns are predictions of models that ran elsewhere
    time_order: bool | str = False  # True if the rows are oldest first, or the column to sort by
    jitter: float = 0
    noise: float = 0
    deletion: float = 0
    test_share: float = 0.2
    repeats: int = 1
    seed: int = 0

    @property
    def n_repeats(self) -> int:
        """Time order allows only one set of folds."""
        return 1 if self.time_order else self.repeats


@dataclass(frozen=True)
class GoalSettings:
    """What makes a model good. It steers the score, the search and the decisions."""

    metric: str = "accuracy"
    positive: Any = None
    costs: tuple[tuple[Any, Any, float], ...] = ()  # the true class, the predicted one, the cost
    cutoff: float | None = None  # a decision threshold that the user has set


@dataclass(frozen=True)
class Design:
    """One ensemble. A part that is None gets the default that the others imply."""

    pool: Step | None = None
    learners: tuple[Step, ...] = ()  # of a pool that takes a list; none for its usual ones
    selector: Step | None = None
    layers: tuple[tuple[Step, ...], ...] = ()  # between the members and the combiner
    keep_inputs: bool = False
    combiner: Step | None = None
    n_members: int | None = None  # a step's own settings override these two
    k: int | None = None


@dataclass(frozen=True)
class Focus:
    """Where the user is looking. Undo leaves it alone."""

    panel: str = "pool"
    part: str = "combiner"  # of the diagram, whose settings are on show
    column: str | None = None  # whose type is open to correction
    fold: int | None = None  # whose model is inspected; None for the first, or the latest in time
    row: int = 0  # among the rows that this model has not seen
    member: int = 1
    axes: tuple[str, ...] = ()  # two columns, or none for a projection
    measure: str = "disagreement"
    cell: tuple[int, ...] = ()  # of the confusion matrix
    required: float = 0.9
    remembered: FrozenDict = FrozenDict()  # noqa: RUF009  # see choices.py


def vars_of(value: Any, kind: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(kind)}
