"""The accuracies that Sajedi & Masoumi (2014) printed, and ours beside them."""

from pathlib import Path

import pandas as pd

from .replication.reshaping import mean_over

PUBLISHED = Path(__file__).with_name("records") / "cluster_select_published.csv"
# Their fourteenth table, Galaxy, is not available.
TABLES = (
    *("iris", "wine", "yeast", "saheart", "wisconsin", "bupa", "glass", "half-ring"),
    *("ionosphere", "balance-scale", "monk-1", "monk-2", "monk-3"),
)
LEARNERS = {"trees": "tree", "networks": "perceptron"}  # with their names in `stock_learners`
MISPRINTED_MEANS = {
    ("networks", "arc-x4+accurate"): 86.90,
    ("networks", "arc-x4+center"): 86.56,
    ("trees", "bagging+accurate"): 86.71,
    ("trees", "arc-x4+accurate"): 85.17,
    ("trees", "bagging+center"): 86.27,
}


def published(learner: str) -> pd.DataFrame:
    """The accuracies printed for "trees" or "networks", as their 14 tables by their ten methods."""
    results = pd.read_csv(PUBLISHED).groupby("learner").get_group(LEARNERS[learner])
    return results.pivot_table("accuracy", "table", "method", sort=False)


def both_runs(results: pd.DataFrame, learner: str) -> dict[str, pd.DataFrame]:
    """Our results and the published ones, on the same tables and methods."""
    theirs = published(learner).loc[list(TABLES)].rename_axis(index=None, columns=None)
    return {"ours": mean_over(results, [learner])[theirs.columns], "published": theirs}


def side_by_side(results: pd.DataFrame, learner: str) -> pd.DataFrame:
    """One of their tables as text: our accuracy, and then theirs in brackets."""
    ours, theirs = (
        pd.concat([run, run.mean().to_frame("mean").T]).map("{:.1f}".format)
        for run in both_runs(results, learner).values()
    )
    return ours + " (" + theirs + ")"


def differences(results: pd.DataFrame, learner: str) -> pd.DataFrame:
    """Our accuracy minus theirs, as tables by methods."""
    runs = both_runs(results, learner)
    return runs["ours"] - runs["published"]


def gains_over_bagging(results: pd.DataFrame) -> pd.DataFrame:
    """The most accurate picker's lead on each table, for each learner and each of the two runs."""
    gains = {
        f"{learner}, {name}": run["bagging+accurate"] - run["bagging"]
        for learner in LEARNERS
        for name, run in both_runs(results, learner).items()
    }
    return pd.DataFrame(gains).T


def misprinted_means() -> pd.DataFrame:
    """The printed means that disagree with their own 14 rows."""
    means = {(learner, one): published(learner)[one].mean() for learner, one in MISPRINTED_MEANS}
    return pd.DataFrame({"printed": MISPRINTED_MEANS, "from its rows": means}).round(2)
