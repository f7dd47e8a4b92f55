"""The leaderboard of one table: as numbers, and as text for people."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....data.messages import some
from ..candidates import METHOD
from ..table_scores import TableScores


def leaderboard(scores: TableScores, pools: Mapping[str, str]) -> pd.DataFrame:
    """The methods, best first, and then the baselines. `pools` names each one's pool."""
    baselines = [name for name, one in scores.candidates.items() if one.role != METHOD]
    lines = {name: _line(scores, name, pools[name]) for name in [*scores.methods, *baselines]}
    return pd.DataFrame.from_dict(lines, "index").rename_axis("method")


def _line(scores: TableScores, name: str, pool: str) -> dict[str, Any]:
    candidate, results = scores.candidates[name], scores.results[name]
    line: dict[str, Any] = {"role": candidate.role, "pool": pool}
    for metric in scores.by_fold.columns:
        mean, low, high = scores.mean_and_interval(name, metric)
        line |= {metric: mean, f"{metric}_low": low, f"{metric}_high": high}
    helped = ""
    if (name, candidate.best_member) in scores.gains.index:
        gain = scores.gains.loc[[(name, candidate.best_member)]].iloc[0]
        helped = "unclear" if not gain["clear"] else "yes" if gain["difference"] > 0 else "no"
    return line | {
        "helped": helped,
        "members": np.mean([result.members for result in results]),
        "training_rows": scores.training_rows(name),
        "fit_seconds": np.median([result.fit_seconds for result in results]),
        "predict_seconds": np.median([result.predict_seconds for result in results]),
        "never_predicts": some(scores.validation.classes[scores.never_predicted.get(name, [])], 5),
        "error": next((result.error for result in results if result.error), ""),
    }


def as_text(board: pd.DataFrame, metrics: Sequence[str], alpha: float) -> pd.DataFrame:
    """Rounded, with an interval for the first metric only, and without the empty columns."""

    def figure(column: str, form: str) -> pd.Series:
        return board[column].map(lambda x: "" if np.isnan(x) else format(x, form))

    metric, *others = metrics
    span = figure(f"{metric}_low", "z.3f") + " to " + figure(f"{metric}_high", "z.3f")
    names = [
        name.removesuffix(f" ({pool})") if role != METHOD else name
        for name, pool, role in zip(board.index, board["pool"], board["role"], strict=True)
    ]
    columns = {
        "method": names,
        "pool": board["pool"],
        metric: figure(metric, "z.4f"),
        f"{100 * (1 - alpha):g}% interval": span.replace(" to ", ""),
        **{other: figure(other, "z.4f") for other in others},
        "helped": board["helped"],
        "members": figure("members", ".0f"),
        "rows": figure("training_rows", ",.0f") if board["training_rows"].nunique() > 1 else "",
        "fit s": figure("fit_seconds", ".3f"),
        "predict s": figure("predict_seconds", ".3f"),
    }
    table = pd.DataFrame(columns).assign(error=board["error"], role=board["role"])
    return table.loc[:, (table != "").any()]
