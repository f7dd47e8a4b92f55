"""Every choice in the workbench. It is immutable, so a running job cannot see it change."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from inspect import signature
from numbers import Real
from typing import Any, Self, TypeVar

from ensemble_workbench.core.parts import check_choice, check_count, check_number, check_share
from ensemble_workbench.data.read import read_table
from ensemble_workbench.study.comparison.compare import DEFAULT_METHODS
from ensemble_workbench.utils.hints import did_you_mean

from .field_groups import FILE, OF_ONE_TABLE, Design, Focus, GoalSettings, Source, vars_of
from .frozen import FrozenDict, frozen, frozen_costs, frozen_label, pairs
from .metrics import COST, METRICS
from .step import Step, is_step

T = TypeVar("T")
TEST_SHARES = (0, 0.1, 0.2, 0.25, 0.5)
READING = [name for name in signature(read_table).parameters if name not in ("path", "like")]
BLENDS = ("sum-rule", "rank-average", "weight-search", "stacking", "caruana-selection")


@dataclass(frozen=True)
class Spec(Focus, Design, GoalSettings, Source):
    """Every setting of a workbench, as one immutable value.

    Parameters
    ----------
    data : str
        The name of a bundled table, "file", or "your table" for one given in Python.
    file : str or None
        The file to read. Giving one sets `data` to "file".
    reading : dict
        Options of `read_table`.
    target : str or None
        The column to predict. None means the one that the file declares, or else the last.
    groups : str or None
        A column whose equal values stay on one side of every split.
    drop, keep : list of str
        Columns to leave out, and columns to use though they would be left out, as for `prepare`.
    precomputed : bool
        Whether the columns are out-of-fold predictions of models that ran elsewhere. Those models
        are then the default pool.
    time_order : bool or str
        True if the rows are oldest first, or the column to sort them by.
    jitter : float
        The noise added to the points of a generated table.
    noise, deletion : float
        The shares of training rows that get a wrong label, and that are deleted.
    test_share : {0, 0.1, 0.2, 0.25, 0.5}
        The share of rows set aside as the test set.
    repeats : int
        The number of repeats of 5-fold cross-validation.
    seed : int
        The seed of the folds and the models.
    metric : str
        The metric of the score and the leaderboard: "accuracy", "balanced_accuracy", "f1_macro",
        "f1", "f2", "recall", "precision", "roc_auc", "average_precision", "neg_log_loss" or
        "neg_cost".
    positive : label or None
        The class that matters. With it, the decisions are tuned for a metric such as "f1".
    costs : dict
        The cost of each ``(truth, prediction)``; any other mistake costs 1. They make the
        decisions. Giving the first costs sets `metric` to "neg_cost", unless that is given too.
    cutoff : float or None
        Predict the positive class from this probability on, in place of the learnt threshold.
    pool : str, (str, dict) or None
        A pool or a single learner: its id, with or without settings. None means the default.
    learners : list
        The learners of a mixed pool, each in the same form.
    selector : str, (str, dict) or None
        The selector. None keeps all members.
    layers : list of lists
        The combiners of each layer between the members and `combiner`.
    keep_inputs : bool
        Whether each layer passes on its inputs as well as its outputs.
    combiner : str, (str, dict) or None
        The combiner. None means the default.
    n_members, k : int or None
        The number of members and of neighbours, for every method that does not set its own.
    panel : str
        The panel in view.
    part : str
        The part of the diagram whose settings are in view.
    column : str or None
        The column whose type is open to correction.
    fold : int or None
        The fold whose model is inspected. None means the first or, in time order, the last.
    row : int
        The chosen row's position among that fold's held-out rows.
    member : int
        The member whose decision regions are drawn, counted from 1.
    axes : pair of str
        The columns of the maps. Empty means a projection.
    measure : str
        The id of the pairwise diversity measure.
    cell : pair of int
        The cell of the confusion matrix whose rows are listed.
    required : float
        The accuracy for which a reject threshold is suggested.
    remembered : dict
        The settings of the methods and tables that the menus have replaced.
    abstain : bool
        Whether the exported model abstains when its top probability is under `threshold`.
    threshold : float
        The reject threshold. Giving one turns `abstain` on, unless that is given too.
    new_file : str or None
        The file to predict.
    new_reading : dict
        Options of `read_table` for it.
    include : list of str
        Its columns that are copied beside the predictions.
    reasons : int
        How many reasons are written beside each of its predictions.
    methods : list of str
        The ids of the methods on the leaderboard.
    pinned : dict
        The pinned ensembles, by name.
    """

    abstain: bool = False  # whether the exported model gives no answer under the threshold
    threshold: float = 0.7
    new_file: str | None = None  # to predict
    new_reading: tuple[tuple[str, Any], ...] = ()
    include: tuple[str, ...] = ()  # its columns that are copied beside the predictions
    reasons: int = 0  # how many columns are named as the reasons for each prediction
    methods: tuple[str, ...] = DEFAULT_METHODS
    pinned: tuple[tuple[str, Design], ...] = ()

    @property
    def needs_classes(self) -> bool:
        """Whether the metric has no meaning without this table's classes."""
        return self.metric == COST or METRICS[self.metric].of_one_class

    def only(self, kind: type[T]) -> T:
        """Return one group of the fields.

        Parameters
        ----------
        kind : type
            `Source`, `Design` or `Focus`.

        Returns
        -------
        object
            An instance of `kind`.
        """
        return kind(**vars_of(self, kind))

    def changed(self, **changes: Any) -> Self:
        """Return a checked copy with some fields changed.

        Parameters
        ----------
        **changes : dict
            New values. Lists, dicts and ids are converted to their immutable forms.

        Returns
        -------
        Spec
            The copy.
        """
        known = [field.name for field in fields(self)]
        for name in changes.keys() - set(known):
            raise TypeError(f"There is no setting {name!r}. {did_you_mean(name, known)}".strip())
        if changes.get("file") and "data" not in changes:
            changes["data"] = FILE
        if any(changes.get(n, getattr(self, n)) != getattr(self, n) for n in ("data", "file")):
            # The settings of one table do not apply to the next.
            blank = Spec()
            changes = {name: getattr(blank, name) for name in OF_ONE_TABLE} | changes
            if self.needs_classes and not changes["costs"]:
                changes = {"metric": blank.metric} | changes
        if changes.get("costs") and not self.costs:
            changes = {"metric": COST} | changes
        if self.methods in (DEFAULT_METHODS, BLENDS) and "precomputed" in changes:
            changes = {"methods": BLENDS if changes["precomputed"] else DEFAULT_METHODS} | changes
        if "threshold" in changes:
            changes = {"abstain": True} | changes
        spec = replace(self, **{name: _converted(name, value) for name, value in changes.items()})
        spec._check()
        return spec

    def _check(self) -> None:
        for name in ("noise", "deletion", "threshold", "required"):
            check_share(name, getattr(self, name))
        for name, least in {"seed": 0, "row": 0, "member": 1, "repeats": 1, "reasons": 0}.items():
            check_count(name, getattr(self, name), least)
        for name, least in {"n_members": 1, "k": 1, "fold": 0}.items():
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), least)
        for name in ("abstain", "keep_inputs", "precomputed"):
            check_choice(name, getattr(self, name), (False, True))
        if not isinstance(self.time_order, bool | str):
            raise ValueError("time_order must be True, False or the name of a column.")
        if self.seed >= 2**32:
            raise ValueError(f"seed must be under {2**32:,}.")
        if self.cutoff is not None:
            check_share("cutoff", self.cutoff)
        if not all(isinstance(amount, Real) for *_, amount in self.costs):
            raise ValueError("Each cost must be a number.")
        check_number("jitter", self.jitter)
        check_choice("metric", self.metric, METRICS)
        check_choice("test_share", self.test_share, TEST_SHARES)
        for name, _ in (*self.reading, *self.new_reading):
            check_choice("Each option in reading", name, READING)
        for name in ("axes", "cell"):
            if len(getattr(self, name)) not in (0, 2):
                raise ValueError(f"{name} must be a pair, or empty.")


def _converted(name: str, value: Any) -> Any:
    if name in ("pool", "selector", "combiner"):
        return None if value in (None, "own") else Step.of(value)
    if name == "positive":
        return frozen_label(value)
    if name == "costs":
        return frozen_costs(value or ())
    if name == "learners":
        return tuple(map(Step.of, value))
    if name == "layers":
        layers = ([one] if is_step(one) else one for one in value)
        return tuple(tuple(map(Step.of, layer)) for layer in layers if layer)
    if name == "pinned":
        return tuple(
            (str(title), Spec().changed(**one).only(Design) if isinstance(one, Mapping) else one)
            for title, one in dict(value).items()
        )
    if name in ("reading", "new_reading"):
        return tuple(pair for pair in pairs(value) if pair[1] not in (None, (), {}))
    if name == "remembered":
        return FrozenDict((key, FrozenDict(pairs(one))) for key, one in pairs(value) if one)
    if name in ("methods", "drop", "keep", "include"):
        return tuple(dict.fromkeys(map(str, [value] if isinstance(value, str) else value)))
    if name in ("file", "target", "groups", "part", "column", "new_file"):
        return None if value is None else str(value)
    return frozen(value)
