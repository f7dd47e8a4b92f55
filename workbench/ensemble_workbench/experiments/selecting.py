"""How a selector's own score compares with its score on rows that played no part in selection."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .. import analysis
from ..catalogue import make
from ..combiners import CIAB
from ..core.dataset import Dataset
from ..core.outputs import HeldOut
from ..core.run import Run
from ..core.splits import inner_folds
from ..core.training import train
from ..ensemble import Ensemble
from ..selectors import KangSelection


def two_records(X: Any, y: Any, pool: Any, random_state: Any = 0) -> tuple[HeldOut, HeldOut]:
    """Train the pool on a third of the rows, and return its outputs on each of the other thirds.

    One is for selection, and the other for testing.
    """
    dataset, run = Dataset.of(X, y), Run.of(random_state)
    first, *others = (dataset.take(rows) for _, rows in inner_folds(dataset, 3, run.seed))
    model: Any = train(Ensemble(pool=pool), first, run, reseed=True)
    choosing, testing = (model.members_.outputs(one.rows).held_out(one.labels) for one in others)
    return choosing, testing


def vote_errors(subsets: Iterable[Any], **records: HeldOut) -> pd.DataFrame:
    """The error of the vote in percent, for each subset (a boolean mask) on each named record."""

    def error(held: HeldOut, subset: Any) -> float:
        kept = held.select(np.flatnonzero(subset))
        return float(100 * analysis.selection_criteria(kept, criteria=["vote-error"]).iloc[0])

    return pd.DataFrame([{name: error(records[name], one) for name in records} for one in subsets])


def choose_and_test(ids: Iterable[str], choosing: HeldOut, testing: HeldOut) -> pd.DataFrame:
    """The size of each selector's subset, and its vote's error in percent on both records."""
    everyone = np.arange(len(choosing.names))
    subsets = {id: np.isin(everyone, make(id).selector.fit(choosing).selected_) for id in ids}
    subsets["the whole pool"] = everyone >= 0
    records = {"error on choosing rows": choosing, "error on test rows": testing}
    errors = vote_errors(subsets.values(), **records).set_axis(list(subsets)).round(1)
    return errors.assign(members=[subset.sum() for subset in subsets.values()])


def information_path(choosing: HeldOut, testing: HeldOut) -> pd.DataFrame:
    """Four percentages at each size of Kang's greedy search.

    They are `U` as a share of the class entropy, the distinct `patterns` as a share of the rows,
    and the accuracy of CIAB on the `choosing` and on the `testing` rows.
    """
    search, results = KangSelection(tol=0).fit(choosing), []
    trace = search.trace_
    for subset, U, patterns in zip(trace.subsets, trace.scores, search.patterns_, strict=True):
        seen, unseen = (held.select(np.flatnonzero(subset)) for held in (choosing, testing))
        combiner = CIAB().fit(seen)
        right = [np.mean(combiner.predict(one) == one.sample.labels) for one in (seen, unseen)]
        results.append([U / search.class_entropy_, patterns / seen.n_rows, *right])
    sizes = pd.RangeIndex(1, len(results) + 1, name="members")
    return 100 * pd.DataFrame(results, sizes, ["U", "patterns", "choosing", "testing"])


def information_curves(held: HeldOut, sizes: Iterable[int]) -> pd.DataFrame:
    """The mean estimates of U from so many rows, beside U on all the rows and the class entropy."""
    whole = analysis.class_decision_information(held)
    means = information_estimates(held, sizes).groupby("rows").mean()
    curves = {"exact U": means["exact"], "first-order U": means["information"]}
    levels = {"U on all rows": whole.information, "H(L)": whole.class_entropy}
    return pd.DataFrame(curves).assign(**levels).rename_axis("Rows")


def information_estimates(
    held: HeldOut, sizes: Iterable[int], n_repeats: int = 20, random_state: Any = 0
) -> pd.DataFrame:
    """U in nats from random draws of so many `rows`: exact, and by each first-order structure."""
    generator, results = Run.of(random_state).generator(), {}
    for size in sizes:
        for repeat in range(n_repeats):
            drawn = held.take(np.sort(generator.choice(held.n_rows, size, replace=False)))
            exact = analysis.class_decision_information(drawn)
            results[size, repeat] = {"exact": exact.information} | {
                structure: min(
                    analysis.dependence_structure(drawn, structure=structure).information,
                    exact.class_entropy,
                )
                for structure in ("information", "closeness")
            }
    return pd.DataFrame.from_dict(results, "index").rename_axis(["rows", "repeat"])
