"""The four examples of Kang (2009), with his tables as printed and as the definitions give them."""

import json
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import analysis
from ..combiners import CIAB
from ..core.outputs import HeldOut, Outputs
from ..selectors import KangSelection
from ..study.comparison.statistics.significance import listed

TRUTH = list("ABCDE")
MEMBERS = ["Ea", "Eb", "Ec", "Ed", "Ee"]
NAMES = ("EX-1", "EX-2", "EX-3", "EX-4")
LEARNABLE = NAMES[1:]  # in the first, the members ignore the row
SIZES = pd.RangeIndex(1, 6, name="members")
FIGURES = ["U", "Q", "CD", "oracle"]
RATES = ["voting", "CIAB"]  # printed as lists, since they depend on how ties fall


def decisions(name: str) -> pd.DataFrame:
    """Rows by members: the labels given. The index holds the true class."""
    rows = [list(row) for row in _example(name)["decisions"]]
    return pd.DataFrame(rows, pd.Index(TRUTH, name="truth"), MEMBERS)


def record(name: str, size: int = 5) -> HeldOut:
    """The first members' labels with the truth, as selectors and combiners take them."""
    votes = decisions(name).to_numpy()[:, :size]
    return Outputs.from_labels(votes, TRUTH, MEMBERS[:size]).held_out(TRUTH)


def published(name: str) -> pd.DataFrame:
    return pd.DataFrame({column: _example(name)[column] for column in FIGURES + RATES}, SIZES)


def recomputed(name: str) -> pd.DataFrame:
    """Q and CD are means over pairs. A rate is in %, for each way in which its ties can fall."""
    return pd.DataFrame([_figures(record(name, size)) for size in SIZES], SIZES)


def misprints() -> pd.DataFrame:
    """The printed figures that do not follow from the definitions, however the ties fall."""
    found = []
    for name in NAMES:
        theirs, ours = published(name), recomputed(name)
        for size, column in product(SIZES, FIGURES + RATES):
            pair = theirs[column][size], ours[column][size]
            if not _agree(*pair):
                found.append((name, size, column, *pair))
    return pd.DataFrame(found, columns=["example", "members", "measure", "printed", "ours"])


def side_by_side(name: str) -> pd.DataFrame:
    """One table as text. Where the printed entry is not ours, it follows in brackets."""
    ours, theirs = recomputed(name).map(_text), published(name).map(_text)
    return ours.where(ours == theirs, ours + " [" + theirs + "]")


def perfect_sizes(rate: str) -> list[int]:
    """The fewest members with which "voting" or "CIAB" is sure of every row, in `LEARNABLE`."""
    return [SIZES[recomputed(name)[rate].map(min) == 100][0] for name in LEARNABLE]


def settling_sizes() -> pd.DataFrame:
    """The sizes from which U, Q and CD stop changing, and from which CIAB is right on every row."""
    sizes = {
        name: recomputed(name)[["U", "Q", "CD"]].apply(
            lambda values: SIZES[np.isclose(values, values.iloc[-1])][0]
        )
        for name in LEARNABLE
    }
    return pd.DataFrame(sizes).T.assign(**{"CIAB is perfect": perfect_sizes("CIAB")})


def in_words(sizes: Iterable[object]) -> str:
    return listed(list(map(str, sizes)), "and")


def selections() -> pd.DataFrame:
    """The members that `kang-selection` keeps of each example, under each of its searches."""

    def kept(name: str, search: str) -> str:
        return " ".join(
            MEMBERS[t] for t in KangSelection(search=search).fit(record(name)).selected_
        )

    searches = ("prefix", "greedy", "exhaustive")
    return pd.DataFrame({one: {name: kept(name, one) for name in NAMES} for one in searches})


def _example(name: str) -> dict[str, Any]:
    path = Path(__file__).with_name("records") / "kang_published.json"
    return dict(json.loads(path.read_text("utf-8"))["examples"][name])


def _figures(held: HeldOut) -> dict[str, Any]:
    return {
        "U": analysis.class_decision_information(held).information,
        "Q": analysis.q_statistic(held),
        "CD": analysis.compound_diversity(held),
        "oracle": 100 * analysis.oracle(held),
        "voting": _rates(held.tally()),
        "CIAB": _rates(CIAB(alpha=0).fit(held).predict_proba(held)),
    }


def _rates(scores: Any) -> list[int]:
    """From losing every tie to winning every one. Row i is of class i."""
    top = np.isclose(scores, scores.max(axis=1, keepdims=True))
    sure, possible = (top.diagonal() & (top.sum(axis=1) == 1)).sum(), top.diagonal().sum()
    return [100 * right // len(TRUTH) for right in range(sure, possible + 1)]


def _agree(printed: Any, ours: Any) -> bool:
    if isinstance(printed, list):
        return bool(set(printed) & set(ours))
    return bool(np.isclose(printed, ours, atol=1e-4, equal_nan=True))


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"{value[0]} to {value[-1]}" if len(value) > 1 else str(value[0])
    return "" if np.isnan(value) else f"{round(value, 4) + 0:g}"
