"""Race the candidates on growing samples, and refit those that the winning blend uses."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from ...core.dataset import Dataset
from ...core.members import Members
from ...core.out_of_fold import out_of_fold_record
from ...core.outputs import HeldOut, Outputs
from ...core.run import Run
from ...core.splits import Fold
from ...core.threads import thread_count
from ...data.encoding.rows import Rows
from ...decisions import Goal
from ...utils.limits import TooLargeError
from ...utils.progress import Report
from .candidates import Candidate
from .clock import Clock
from .plan import Plan
from .ranking import log_loss, promising
from .trial import Trial, projected_seconds, run_trial
from .tuning import for_refit, sped_up

TOO_SLOW, TOO_LARGE, OUT_OF_TIME = "too slow for the budget", "too large for memory", "out of time"
OUTRUN = "dropped: others did better"
SEARCH_ENDS, REFIT_ENDS = 0.85, 0.95  # shares of the budget
SAMPLE_SHARE = 0.25  # of the time that is left, for one sample
OVERRUN = 1.5  # work is stopped at so many times its allowance
MOST_SPEED_UP = 4  # by which a booster's learning rate is raised to fit its allowance
THREADED_ROWS = 50_000  # from here, a booster or a forest keeps several threads busy
FEWEST_TO_JUDGE = 1_000  # test rows; on fewer, no candidate is dropped for its score


class Race:
    """Each stage trains the remaining candidates, and measures their loss and their cost.

    The losses decide who is worth another stage, and the costs who fits in the time that is left.
    The best booster is served first. Unless `cut_short`, the clock has decided nothing.
    """

    def __init__(
        self,
        candidates: dict[str, Candidate],
        plan: Plan,
        dataset: Dataset,
        goal: Goal,
        run: Run,
        clock: Clock,
        report: Report,
    ) -> None:
        self.candidates, self.plan, self.dataset, self.goal = candidates, plan, dataset, goal
        self.run, self.clock, self.report = run, clock, report
        self.n_threads = min(thread_count(run.n_jobs), thread_count(-1))
        self.trials: dict[str, list[Trial]] = {}  # on the first fold's test rows, by rising size
        self.other_folds: list[dict[str, Trial]] = []
        self.final: dict[str, Trial] = {}  # the fit that stands for each member of the winner
        self.verdicts: dict[str, str] = {}  # of those that left the race
        self.cut_short = False
        self.tested = dataset.take(plan.folds[0][1])

    def search(self) -> HeldOut:
        """The out-of-fold record of the candidates that a blend may use."""
        remaining = list(self.candidates)
        for stage, (train, _) in enumerate([*self.plan.samples, self.plan.folds[0]]):
            allowance = self._allowance(stage)
            if stage:
                remaining = self._affordable(self._promising(remaining), len(train), allowance)
            if remaining:
                remaining = self._run_stage(remaining, self.dataset.take(train), allowance, stage)
        if len(self.plan.folds) > 1 and remaining:
            self._run_other_folds(remaining := self._promising(remaining))
        if not self.other_folds:  # those that stopped at a sample were tested on the same rows
            remaining = [name for name in self.trials if self.verdicts.get(name) != OUTRUN]
        return self._record([name for name in self.candidates if name in remaining])

    def refit(self, names: list[str]) -> None:
        """On all rows. Earlier ones get time first, and one that gets none keeps its last fit."""
        self.final = {name: self.trials[name][-1] for name in names}
        self._release([name for name in self.trials if name not in names])
        left, learners, costs = self.clock.left(REFIT_ENDS), {}, {}
        capacity = left * self.n_threads
        for name in names:
            trials = [self.trials[name][-1], *(fold[name] for fold in self.other_folds)]
            once = projected_seconds(self.trials[name], len(self.dataset))
            seconds = min(capacity, left * self._threads_of(name, len(self.dataset)))
            wanted = self.candidates[name].n_repeats
            n_repeats = wanted if wanted * once <= seconds else int(max(seconds, 0) / (once or 1))
            if len(self.dataset) > self.candidates[name].most_rows:
                n_repeats = 0
            self.cut_short |= n_repeats < wanted
            if n_repeats:
                learners[name] = for_refit(self.candidates[name], trials, self.dataset, n_repeats)
                costs[name] = n_repeats * once
                capacity -= costs[name]

        def attempt(name: str) -> Trial | None:
            self.report(0.9, f"refitting {name}")
            deadline = REFIT_ENDS * self.clock.budget
            return self._attempt(name, learners[name], self.dataset, None, deadline)

        # With time to spare, the order is free, and the slowest first keeps all threads busy.
        is_pressed = capacity < left * self.n_threads / 2
        order = list(costs) if is_pressed else sorted(costs, key=lambda name: -costs[name])
        self.final |= self._map(attempt, order, len(self.dataset))

    def members(self, names: Iterable[str]) -> Members:
        """The latest fit of each of these candidates."""
        fits: dict[str, Any] = {
            name: self.final.get(name, self.trials[name][-1]).member for name in names
        }
        classes, priors = self.dataset.classes, self.dataset.priors
        return Members(fitted=[*fits.values()], names=(*fits,), classes=classes, priors=priors)

    def _allowance(self, stage: int) -> float:
        """The seconds for a stage. The first fold leaves time for the others and the refit."""
        left = max(self.clock.left(SEARCH_ENDS), 0)
        if stage < len(self.plan.samples):
            return SAMPLE_SHARE * left
        unseen = 1 - len(self.plan.folds[0][0]) / len(self.dataset)
        refit = 1 if self.dataset.gap is not None else min(5 * unseen, 1)
        return left / (min(len(self.plan.folds), 5) + refit)

    def _promising(self, names: list[str]) -> list[str]:
        """Those worth another stage, in the order in which they get time.

        Boosters and networks gain the most from more rows, so a sample cannot rule them out.
        """
        if len(self.tested) < FEWEST_TO_JUDGE or len(names) < 2:
            return names
        boosters, networks = self._by_loss(names, "is_booster"), self._by_loss(names, "is_network")
        useful = promising(self._first_fold_record(names), self.goal, self.run)
        ranked = [*boosters[:1], *useful, *self._by_loss(names, "is_users")]
        if self.trials[names[0]][-1].n_rows < len(self.plan.folds[0][0]):
            ranked += [*networks[:1], *boosters]
        self._leave([name for name in names if name not in ranked], OUTRUN)
        return list(dict.fromkeys(ranked))

    def _by_loss(self, names: list[str], trait: str) -> list[str]:
        having = [name for name in names if getattr(self.candidates[name], trait)]
        return sorted(having, key=lambda name: self._loss(self.trials[name][-1]))

    def _affordable(self, names: list[str], n_rows: int, allowance: float) -> list[str]:
        capacity, kept, best = (
            allowance * self.n_threads,
            [],
            self._by_loss(names, "is_booster")[:1],
        )
        for name in dict.fromkeys([*best, *names]):
            seconds = projected_seconds(self.trials[name], n_rows)
            limit = min(capacity, allowance * self._threads_of(name, n_rows))
            if n_rows > self.candidates[name].most_rows:
                self._leave([name], TOO_LARGE)
            elif seconds > limit * (MOST_SPEED_UP if name in best else 1):
                self._leave([name], TOO_SLOW)
            else:
                kept.append(name)
                capacity -= seconds
        return kept

    def _run_stage(
        self, names: list[str], train: Dataset, allowance: float, stage: int
    ) -> list[str]:
        """Returns those that finished. The first always does, so that there is a model."""
        start = self.clock.now()
        deadline = min(start + OVERRUN * allowance, SEARCH_ENDS * self.clock.budget)

        def attempt(name: str) -> Trial | None:
            share = (stage + names.index(name) / len(names)) / (len(self.plan.samples) + 1)
            self.report(0.6 * share, f"{name} on {len(train):,} rows")
            candidate, is_first = self.candidates[name], name == names[0]
            if candidate.refusal:
                self.verdicts[name] = candidate.refusal
                return None
            learner = candidate.learner(len(train))
            if is_first and stage and candidate.is_booster:
                seconds = projected_seconds(self.trials[name], len(train))
                if (excess := seconds / (allowance * self._threads_of(name, len(train)) or 1)) > 1:
                    learner, self.cut_short = sped_up(learner, excess), True
            if is_first and (candidate.is_booster or not stage):
                return self._attempt(name, learner, train, self.tested.rows, deadline, keep=True)
            if not stage and self.clock.now() > start + allowance:
                self._leave([name], OUT_OF_TIME)
                return None
            return self._attempt(name, learner, train, self.tested.rows, deadline)

        trials = self._map(attempt, names, len(train))
        return [name for name, trial in trials.items() if self._keep(name, trial)]

    def _keep(self, name: str, trial: Trial) -> bool:
        """Record a trial, unless it was stopped and is no better than the one before."""
        earlier = self.trials.setdefault(name, [])
        self.cut_short |= not trial.is_complete
        if earlier and not trial.is_complete and self._loss(trial) > self._loss(earlier[-1]):
            self._leave([name], OUT_OF_TIME)
            return False
        self._release([name])
        earlier.append(trial)
        return True

    def _run_other_folds(self, names: list[str]) -> None:
        """As many as leave time for a refit. A fold counts only if all candidates finish it."""
        seconds = sum(self.trials[name][-1].seconds for name in names) / self.n_threads
        others = self.plan.folds[1:]
        n_affordable = max(self.clock.left(SEARCH_ENDS), 0) / max(seconds, 1e-9) - 1
        folds = others[: max(int(n_affordable), 0)]
        splits = [(self.dataset.take(a), self.dataset.rows.take(b)) for a, b in folds]
        # The slowest go first, so that no thread is left alone with one of them at the end.
        slowest_first = sorted(names, key=lambda name: -self.trials[name][-1].seconds)
        tasks = list(product(range(len(folds)), slowest_first))

        def attempt(at: int) -> Trial | None:
            fold, name = tasks[at]
            self.report(0.6 + 0.25 * at / len(tasks), f"{name} on fold {fold + 2}")
            learner = self.candidates[name].learner(len(folds[fold][0]))
            trial = self._attempt(name, learner, *splits[fold], SEARCH_ENDS * self.clock.budget)
            return trial and replace(trial, member=None)

        trials = dict(zip(tasks, self.run.map(attempt, range(len(tasks))), strict=True))
        for fold in range(len(folds)):
            done = {name: trial for name in names if (trial := trials[fold, name])}
            if len(done) < len(names):
                break
            self.other_folds.append(done)
        self.cut_short |= len(self.other_folds) < len(others)

    def _attempt(
        self,
        name: str,
        learner: Any,
        train: Dataset,
        test: Rows | None,
        deadline: float,
        keep: bool = False,
    ) -> Trial | None:
        """None if time or memory runs out. With `keep`, the deadline only shortens a booster."""
        run = Run(self.run.seed, self._threads_of(name, len(train)))
        try:
            if keep:
                stop_at = deadline if self.candidates[name].is_booster else None
                return run_trial(name, learner, train, test, run, self.clock, stop_at)
            with self.clock.until(deadline):
                return run_trial(name, learner, train, test, run, self.clock)
        except TooLargeError:
            if keep and not self.trials:
                raise
            self._leave([name], TOO_LARGE)
        else:
            self._leave([name], OUT_OF_TIME)
        return None

    def _threads_of(self, name: str, n_rows: int) -> int:
        return (
            self.n_threads if n_rows >= THREADED_ROWS and self.candidates[name].is_threaded else 1
        )

    def _map(
        self, attempt: Callable[[str], Trial | None], names: list[str], n_rows: int
    ) -> dict[str, Trial]:
        """Those that can use all threads take turns. The others run side by side."""
        trials = {name: attempt(name) for name in names if self._threads_of(name, n_rows) > 1}
        others = [name for name in names if name not in trials]
        trials |= zip(others, self.run.map(attempt, others), strict=True)
        return {name: trial for name in names if (trial := trials[name])}

    def _leave(self, names: list[str], verdict: str) -> None:
        self.verdicts |= dict.fromkeys(names, verdict)
        if verdict == OUTRUN:
            self._release(names)
        elif names:
            self.cut_short = True

    def _release(self, names: list[str]) -> None:
        """Free their fitted models."""
        for name in names:
            self.trials[name][:] = [replace(one, member=None) for one in self.trials[name]]

    def _loss(self, trial: Trial) -> float:
        return log_loss(trial.proba, self.tested)

    def _first_fold_record(self, names: list[str]) -> HeldOut:
        return self._join(self.plan.folds[:1], [{name: self.trials[name][-1] for name in names}])

    def _record(self, names: list[str]) -> HeldOut:
        first = {name: self.trials[name][-1] for name in names}
        others = [{name: fold[name] for name in names} for fold in self.other_folds]
        return self._join(self.plan.folds[: 1 + len(others)], [first, *others])

    def _join(self, folds: list[Fold], trials: list[dict[str, Trial]]) -> HeldOut:
        outputs = [
            Outputs.from_proba(
                np.stack([one.proba for one in fold.values()], axis=1),
                self.dataset.classes,
                list(fold),
            )
            for fold in trials
        ]
        return out_of_fold_record(self.dataset, folds, outputs)
