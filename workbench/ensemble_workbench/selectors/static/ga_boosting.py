"""Boosting's resamples, and the learner for each, improved by a genetic search."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from ...analysis.pairwise import disagreement
from ...combiners import WeightedVote
from ...core.dataset import Dataset
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_count, check_number, parameters
from ...core.roles import Pool
from ...core.run import Run
from ...core.training import Member, bag, train
from ...learners import NaiveBayes, NearestMean, Tree
from ...pools import AdaBoost, Mixed
from ...pools.boosting.loop import BoostingState
from ...pools.naming import distinct_names
from ...search.genetic import Genes, evolve, mutated
from ...typing import Array
from .base import record_of
from .validated import Validated, set_aside

REDRAWN = 0.1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Slotted(Validated):
    kinds: Array  # the position of each member's learner in `learners`
    counts: Array  # members by training rows: how often each row was drawn
    index: Array  # where each training row stands in the table given to `fit`
    per_member: ClassVar[tuple[str, ...]] = ("weights", "kinds", "counts")


@parameters
class GABoosting(Pool):
    """Improve the resamples of AdaBoost, and the learner of each, by a genetic search.

    A chromosome is a list of slots, each a learner with its own resample. The first population
    comes from runs of AdaBoost. Fitness is the validation accuracy of the vote under log-odds
    weights, plus `diversity` times the members' mean disagreement. A slot with a weight of 0 is
    dropped.

    In the fitted ensemble, `members_.trace_` has each generation's best fitness, and
    `members_.kinds` and `members_.counts` have each member's learner and resample.

    Parameters
    ----------
    learners : list or dict of classifiers, or None
        The learners to choose among. None means a tree, naive Bayes and the nearest mean.
    n_slots : int
        The number of members in each chromosome.
    diversity : float
        The weight of disagreement in the fitness.
    population : int
        The number of chromosomes in each generation.
    generations : int
        The number of generations.
    cv : int or cross-validation splitter
        The last fold of this split is the validation set.
    """

    learners: Any = field(default=None, kw_only=False)
    n_slots: int = 7
    diversity: float = 0.1
    population: int = 12
    generations: int = 10
    defaults = {"learners": lambda: [Tree(), NaiveBayes(), NearestMean()]}

    def size(self) -> int:
        return check_count("n_slots", self.n_slots)

    def describe(self) -> str:
        return f"{self.n_slots} evolved resamples"

    def learner_names(self) -> Collection[str]:
        return Mixed(self.part("learners")).learner_names()

    def _train(self, dataset: Dataset, run: Run) -> Slotted:
        learners = list(Mixed(self.part("learners")).named().items())
        bonus = check_number("diversity", self.diversity)
        genes = Slots(learners, self.size(), *set_aside(self, dataset, run), run)

        def fitness(slots: Array) -> float:
            held = genes.record(slots)
            vote = held.tally(log_odds(held)).argmax(axis=1)
            accuracy = np.average(vote == held.sample.y, weights=held.sample.weight)
            return float(accuracy + bonus * np.nan_to_num(disagreement(record_of(held))))

        found = evolve(
            lambda population: np.array([fitness(slots) for slots in population]),
            genes,
            run.generator(),
            population=self.population,
            generations=self.generations,
        )
        weights = log_odds(genes.record(found.best))
        return Slotted(
            fitted=[slot.member for slot in found.best],
            names=tuple(distinct_names([learners[slot.kind][1] for slot in found.best])),
            classes=dataset.classes,
            priors=dataset.priors,
            weights=weights,
            kinds=np.array([slot.kind for slot in found.best]),
            counts=np.array([slot.counts for slot in found.best]),
            index=genes.training.rows.index,
            trace_=found.trace,
        ).select(np.flatnonzero(weights))


def log_odds(held: HeldOut) -> Array:
    return WeightedVote(weights="log-odds").fit(held).weights_.to_numpy(copy=True)


@dataclass(frozen=True, eq=False)
class Slot:
    """A learner with its resample. It is fitted once, however many chromosomes contain it."""

    kind: int
    counts: Array
    member: Member
    votes: Array  # on the validation rows


@dataclass
class Slots(Genes):
    """A gene is a whole slot, so the usual crossover exchanges slots."""

    learners: list[tuple[str, Any]]
    n_slots: int
    training: Dataset
    held: Dataset
    run: Run

    def slot(self, kind: int, counts: Array, run: Run) -> Slot:
        name, learner = self.learners[kind]
        member = train(learner, bag(self.training, counts, learner), run, name, reseed=True)
        return Slot(kind, counts, member, member.votes_of(self.held.rows).astype(np.int32))

    def record(self, slots: Array) -> HeldOut:
        votes = np.column_stack([slot.votes for slot in slots])
        outputs = Outputs.from_labels(votes, np.arange(len(self.held.classes)))
        return HeldOut.labelled(outputs, self.held)

    def draw(self, n: int, generator: Generator) -> Array:
        return np.array(self.run.map(self._boosted, range(n)), object)

    def _boosted(self, number: int) -> list[Slot]:
        """The rounds of AdaBoost with one type of learner. A run that stops early starts again."""
        slots: list[Slot] = []

        def fit(counts: Array, run: Run) -> Member:
            slots.append(self.slot(number % len(self.learners), counts, run))
            return slots[-1].member

        while len(slots) < self.n_slots:
            state = BoostingState(self.training, self.run.branch((number, len(slots))))
            ResampledAdaBoost(n_members=self.n_slots - len(slots), fit_draw=fit).boost(state)
        return slots

    def mutate(self, individuals: Array, generator: Generator) -> Array:
        children, hit = individuals.copy(), mutated(individuals, generator)
        jobs = [(slot, Run(int(generator.integers(2**31)))) for slot in children[hit]]
        children[hit] = self.run.map(lambda job: self._changed(*job), jobs)
        return children

    def _changed(self, slot: Slot, run: Run) -> Slot:
        """Mutate a slot: change its type of learner, or redraw a tenth of its rows."""
        generator, n_kinds = run.branch("change").generator(), len(self.learners)
        if n_kinds > 1 and generator.random() < 0.5:
            return self.slot(
                int(slot.kind + generator.integers(1, n_kinds)) % n_kinds, slot.counts, run
            )
        n = max(round(REDRAWN * len(self.training)), 1)
        counts = slot.counts.astype(np.int64)
        counts -= generator.multivariate_hypergeometric(counts, n, method="count")
        counts += self.training.draw(generator, n)
        return self.slot(slot.kind, counts.astype(np.min_scalar_type(counts.max())), run)


@parameters
class ResampledAdaBoost(AdaBoost):
    """AdaBoost by resampling, which leaves it to the caller to fit each draw."""

    fit_draw: Callable[[Array, Run], Member]

    def fit_member(self, state: BoostingState, weighted: Dataset, run: Run) -> Member:
        return self.fit_draw(weighted.draw(run.generator()), run)
