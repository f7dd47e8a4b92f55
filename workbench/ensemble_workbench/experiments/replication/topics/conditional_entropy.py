"""Kang's selection by the information that the members' labels give about the class."""

import numpy as np
import pandas as pd

from .... import analysis
from ....catalogue import make
from ....pools import Bagging
from ... import kang
from ...selecting import information_estimates, two_records
from ...selection_trials import accuracies_and_sizes, whole_pool
from ..experiment import gain
from ..protocol import Protocol
from ..suite import LARGE

protocol = Protocol(__name__, "Selection by conditional entropy")
KANG = "Kang (2009)"
ROWS = (25, 50, 100, 200)


@protocol.on_tables()
def selectors(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """All choose from the same 50 bagged trees, by the same held-out third."""
    methods = {id: make(id) for id in ("kang-selection", "kang-approximation", "kang-fixed-size")}
    methods["3 most accurate"] = make("n-best", n=3)
    methods["all 50 by CIAB"] = make("ciab", pool=Bagging())
    methods["all 50 by vote"] = whole_pool(Bagging())
    return accuracies_and_sizes(X, y, methods, repeats=3)


@protocol.on_tables(LARGE)
def estimates(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The mean absolute error of U for five trees, in nats, as it is estimated from a few rows.

    The trees train on a third of the table. The reference is the exact U on another third, and the
    few rows are drawn from the last.
    """
    few, reference = two_records(X, y, Bagging(n_members=5))
    truth = analysis.class_decision_information(reference).information
    errors = (information_estimates(few, ROWS, n_repeats=10) - truth).abs().groupby("rows").mean()
    return {
        f"{name} from {rows} rows": float(errors[column][rows])
        for name, column in {"exact": "exact", "first-order": "information"}.items()
        for rows in ROWS
    }


def levels_off() -> tuple[bool, str]:
    sizes = kang.settling_sizes()
    found = kang.in_words(sizes["U"])
    evidence = f"U levels off at {found} members in the three that can be learnt."
    return bool(np.all(sizes["U"] == sizes["CIAB is perfect"])), evidence


def rivals_miss() -> tuple[bool, str]:
    sizes = kang.settling_sizes()
    right = sizes[["Q", "CD"]].eq(sizes["CIAB is perfect"], axis=0).sum()
    evidence = f"Once corrected, Q marks it in {right['Q']} of the 3, and CD in {right['CD']}."
    return bool((right < len(sizes)).all()), evidence


def tables_follow() -> tuple[bool, str]:
    wrong = kang.misprints()
    measures = " and ".join(wrong["measure"].unique())
    return wrong.empty, f"{len(wrong)} values of {measures} do not. All the others do."


protocol.fact(
    "levels-off",
    "kang-selection",
    "In Kang's examples, U levels off at the size where CIAB becomes perfect.",
    levels_off,
    source=KANG,
)
protocol.fact(
    "rivals",
    "kang-selection",
    "In Kang's examples, Q and compound diversity do not reliably mark that size.",
    rivals_miss,
    source=KANG,
)
protocol.fact(
    "tables",
    "kang-selection",
    "The figures in Kang's four tables follow from his definitions.",
    tables_follow,
    source=KANG,
)
protocol.claim(
    "stopping",
    "kang-selection",
    "On real data, the members added after U levels off bring CIAB nothing.",
    selectors,
    gain("kang-selection", "all 50 by CIAB"),
    source=KANG,
    expect="no worse",
)
protocol.claim(
    "estimate",
    "kang-approximation",
    "With few rows, the first-order approximation estimates U better than the full table.",
    estimates,
    lambda errors: (errors["first-order from 50 rows"] - errors["exact from 50 rows"]).rename(
        "more error than the full table's, from 50 rows"
    ),
    source=KANG,
    expect="below",
    unit="nats",
)
protocol.claim(
    "approximation",
    "kang-approximation",
    "On small tables, the approximate U chooses as well as the exact one.",
    selectors,
    gain("kang-approximation", "kang-selection"),
    source=KANG,
    expect="no worse",
)
protocol.claim(
    "fixed-size",
    "kang-fixed-size",
    "Choosing a fixed number by U does as well as ranking the members by accuracy.",
    selectors,
    gain("kang-fixed-size", "3 most accurate"),
    source="Kang (2005)",
    expect="no worse",
)
