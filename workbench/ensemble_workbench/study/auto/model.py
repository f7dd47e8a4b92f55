"""Try many learners, choose how to combine them, and refit those in use."""

from time import monotonic
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...core.classifier import Classifier
from ...core.members import Members
from ...core.parts import check_count, check_number, parameters
from ...core.run import Run
from ...core.sample import Sample
from ...core.splits import inner_folds
from ...core.training import train
from ...data.rows import Rows
from ...ensemble import Ensemble
from ...kernels.jit import Array
from ...pools import Mixed
from .candidates import candidates
from .clock import until
from .finals import Score, cross_validate, finalists, judge
from .trials import Trials


@parameters
class Auto(Classifier):
    """The best ensemble that this table allows.

    After fitting, `leaderboard_` says what was tried and why the winner won. `winner_` is an
    unfitted `Ensemble` that rebuilds it, and `ensemble_` is the fitted one.

    Parameters
    ----------
    time_budget : the most seconds to take.
    max_candidates : try only so many learners, the most useful first; None for no limit.
    cv : the folds that give out-of-fold outputs.
    n_jobs : threads for training and prediction.
    random_state : the seed of every random choice.
    """

    time_budget: float = 120.0
    max_candidates: int | None = None
    cv: Any = 5
    n_jobs: int | None = None
    random_state: Any = None
    weights_are_copies = False

    def _prepare(self, sample: Sample) -> Sample:
        return Mixed(cv=self.cv).prepare(sample)

    def _fit(self, sample: Sample) -> None:
        start, budget = monotonic(), check_number("time_budget", self.time_budget, positive=True)
        if self.max_candidates is not None:
            check_count("max_candidates", self.max_candidates)
        sample, run = sample.used(), Run.of(self.random_state, self.n_jobs)
        learners = dict(list(candidates(sample).items())[: self.max_candidates])
        trials = Trials(sample, inner_folds(sample, self.cv, run.branch("split").seed), run)
        first, *others = learners
        trials.add(first, learners[first])
        with until(start + 0.7 * budget):
            for name in others:
                trials.add(name, learners[name])
        held, ways = trials.record(), finalists(True)
        scores = {name: cross_validate(way, held, run) for name, way in ways.items()}
        best, verdicts = judge(scores)
        used, shares, combiner = ways[best].fit(held, run)
        fitted = {held.names[t]: trials.tried[held.names[t]].spare for t in used}
        with until(start + budget):
            for name in fitted:
                fitted[name] = train(learners[name], sample, run.branch(name), name)
        pool = Mixed({name: learners[name] for name in fitted}, cv=self.cv)
        model = Ensemble(pool=pool, combiner=combiner, n_jobs=self.n_jobs, random_state=run.seed)
        model.members_ = Members(
            fitted=list(fitted.values()),
            names=tuple(fitted),
            classes=sample.classes,
            priors=sample.priors,
        )
        model.combiner = clone(combiner)
        model.selector_, model.combiner_ = None, combiner
        model.classes_, model.schema_ = sample.classes, sample.rows.schema
        self.ensemble_ = model
        share = dict(zip(fitted, shares.tolist(), strict=True))
        self.lines_ = [
            {"tried": name, "kind": "ensemble", **score.figures(), "verdict": verdicts[name]}
            for name, score in scores.items()
        ] + [
            {
                "tried": name,
                "kind": "member",
                **Score.of(one.proba, held.sample).figures(),
                "share": share.get(name, np.nan),
                "verdict": "in use" if name in share else "not needed",
            }
            for name, one in trials.tried.items()
        ]

    @property
    def leaderboard_(self) -> pd.DataFrame:
        columns = ["tried", "kind", "accuracy", "squared error", "share", "verdict"]
        table = pd.DataFrame(self.lines_, columns=columns).set_index("tried")
        return table.sort_values(["kind", "squared error"])

    @property
    def winner_(self) -> Ensemble:
        return clone(self.ensemble_)

    def proba_of(self, rows: Rows) -> Array:
        return self.ensemble_.proba_of(rows)

    def _explain(self, rows: Rows) -> pd.DataFrame:
        return self.ensemble_._explain(rows)
