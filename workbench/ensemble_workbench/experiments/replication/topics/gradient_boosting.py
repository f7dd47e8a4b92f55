"""Gradient boosting: the learning rate, and when to stop."""

from typing import Any

import pandas as pd

from ....catalogue import make
from ..experiment import leaderboard
from ..protocol import Protocol
from ..reshaping import columns_like

protocol = Protocol(__name__, "Gradient boosting")

RATES = (1, 0.5, 0.25, 0.1, 0.05)
METRICS = ["neg_log_loss", "accuracy"]
HELD_OUT = 0.2
STOPPING = {
    "n_rounds": 2000,
    "early_stopping": True,
    "validation_fraction": HELD_OUT,
    "patience": 30,
}
SMALL, UNSTOPPED = "rate 0.05", "rate 0.05, 500 rounds"


@protocol.on_tables()
def shrinkage(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Log loss, times 100, and accuracy of trees with eight leaves, in 5 folds run twice.

    As in Friedman's study, each learning rate gets its own best number of rounds. One more model
    is not stopped. It loses as many training rows as the others hold out for stopping.
    """

    def scores(settings: dict[str, Any], deletion: float) -> pd.DataFrame:
        methods = {
            name: make("gradient-boosting", max_leaves=8, **own) for name, own in settings.items()
        }
        board = leaderboard(X, y, methods, scoring=METRICS, repeats=2, deletion=deletion)
        return 100 * board[METRICS]

    stopped = scores({f"rate {rate}": {"learning_rate": rate, **STOPPING} for rate in RATES}, 0)
    unstopped = scores({UNSTOPPED: {"learning_rate": 0.05, "n_rounds": 500}}, HELD_OUT)
    both = pd.concat([stopped, unstopped])
    return pd.concat(
        [-both["neg_log_loss"].add_prefix("loss: "), both["accuracy"].add_prefix("accuracy: ")]
    )


def excess_loss(results: pd.DataFrame) -> pd.DataFrame:
    """Each model's log loss on each table, in percent above that of the smallest rate."""
    losses = columns_like(results, "loss: {}")
    return 100 * (losses.div(losses[SMALL], axis=0) - 1).drop(columns=SMALL)


def accuracy_gain(results: pd.DataFrame) -> pd.Series:
    gain = results[f"accuracy: {SMALL}"] - results["accuracy: rate 1"]
    return gain.rename("of accuracy for rate 0.05 against rate 1")


protocol.claim(
    "shrinkage",
    "gradient-boosting",
    "A small learning rate gives a better model than full steps.",
    shrinkage,
    lambda results: excess_loss(results)["rate 1"].rename("more log loss at rate 1 than at 0.05"),
    source="Friedman (2001)",
    unit="percent",
    margin=2,
)
protocol.claim(
    "shrinkage-accuracy",
    "gradient-boosting",
    "A small learning rate also makes fewer mistakes than full steps.",
    shrinkage,
    accuracy_gain,
    source="Friedman (2001)",
)
protocol.claim(
    "overfitting",
    "gradient-boosting",
    "Too many rounds make the log loss worse.",
    shrinkage,
    lambda results: excess_loss(results)[UNSTOPPED].rename(
        "more log loss after 500 rounds than with early stopping"
    ),
    source="Friedman (2001)",
    unit="percent",
    margin=2,
)
protocol.claim(
    "overfitting-accuracy",
    "gradient-boosting",
    "The error rate goes on falling after the log loss has reached its best.",
    shrinkage,
    lambda results: (results[f"accuracy: {UNSTOPPED}"] - results[f"accuracy: {SMALL}"]).rename(
        "of accuracy after 500 rounds against early stopping"
    ),
    source="Friedman (2001)",
)
