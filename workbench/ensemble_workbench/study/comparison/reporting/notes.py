"""The sentences that go with the leaderboard of one table."""

import numpy as np

from ....core.splits import time_order
from ..baselines import BEST_CONSTANT, MAJORITY
from ..folds import CrossValidation
from ..statistics.significance import verdict
from ..table_scores import TableScores


def winner(scores: TableScores) -> str:
    """Whom the top method clearly beats. A method on its own is set against a baseline."""
    if not scores.finished:
        return "No method got a score on every fold."
    if len(scores.validation.folds) < 2:
        return "One split cannot tell gain from luck, so there is no clear difference."
    best, tests = scores.finished[0], scores.pairs
    if len(scores.finished) == 1:
        rival = scores.candidates[best].best_member or _constant(scores)
        if rival not in scores.results or np.isnan(scores.values(rival)).any():
            return f"{best} has nothing to be compared with."
        if scores.difference(best, rival).mean < 0:
            best, rival = rival, best
        tests = scores.tests([(best, rival)])
    clear = tests["clear"].loc[best]
    figure = f"{scores.metric} {scores.values(best).mean():z.3f}"
    return verdict(best, figure, list(clear.index[clear]), list(clear.index[~clear]))


def no_better_than_constant(scores: TableScores) -> str:
    """Says so if even the top method is no better than one answer for all rows."""
    constant, n_folds = _constant(scores), len(scores.validation.folds)
    if len(scores.finished) < 2 or n_folds < 2 or constant not in scores.candidates:
        return ""
    gain = scores.difference(scores.finished[0], constant)
    if np.isnan(gain.p) or (gain.mean > 0 and gain.p < scores.design.alpha):
        return ""
    return (
        f"By {scores.metric}, no method is clearly better than the {constant} baseline, "
        "which gives every row the same answer."
    )


def duplicates(validation: CrossValidation) -> str:
    if not validation.n_copies:
        return ""
    found = "is a duplicate" if validation.n_copies == 1 else "are duplicates"
    done = (
        "A row and its duplicates stay on one side of every split."
        if validation.keeps_copies_together
        else "Duplicates of a fold's test rows are left out of its training rows."
    )
    return f"{validation.n_copies:,} of the {len(validation.table):,} rows {found}. {done}"


def method(validation: CrossValidation, alpha: float) -> str:
    """How the figures of the report were obtained."""
    order = "" if time_order(validation.folds) is None else ", all splits in time order"
    return (
        f"{len(validation.table):,} rows in {len(validation.folds)} outer folds{order}. "
        "Intervals and tests use the corrected resampled t, and Holm's adjustment at level "
        f"{alpha:g}. The chances are not adjusted. Helped says whether "
        "a method clearly beats the best member of its pool, chosen inside the fold. The "
        "oracle uses the true labels: it is a ceiling for selectors, not a classifier. Rows "
        "are those that a method's members were trained on. Times are per fold, as "
        "if the method ran alone."
    )


def _constant(scores: TableScores) -> str:
    return BEST_CONSTANT if BEST_CONSTANT in scores.candidates else MAJORITY
