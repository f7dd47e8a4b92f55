"""Bayesian combiners of the members' labels."""

import numpy as np
import pandas as pd

from ...analysis.dependence import STRUCTURES, dependence_structure
from ...core.dataset import Dataset
from ...core.domains import parameter
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_count, check_number, parameters
from ...core.roles import best
from ...core.roles.combiner import normalised, of_winner
from ...core.run import Run
from ...core.voting import weighted_totals
from ...typing import Array
from ...utils.limits import require_memory
from ..additive import Additive, class_index
from ..scores import log, normalised_exp, preserve_winner
from ..vote_patterns import PatternCounts, confusion_matrices


@parameters
class Bayesian(Additive):
    """A combiner whose response is log P(c) plus one log-likelihood for each member.

    Parameters
    ----------
    alpha : float
        The additive smoothing: this is added to every count.
    """

    alpha: float = 1.0
    reads_proba = False

    def check(self, dataset: Dataset) -> None:
        check_number("alpha", self.alpha)

    def intercepts(self, outputs: Outputs) -> Array:
        return log(self.priors_)

    def scores(self, outputs: Outputs) -> Array:
        joint = self.respond(outputs)
        joint[np.isneginf(joint).all(axis=1)] = log(self.priors_)
        return normalised_exp(joint)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """Return each member's likelihood of the winner, normalised over the classes."""
        return of_winner(normalised_exp(self.member_terms(outputs)), winner)

    def smoothed(self, counts: Array, totals: Array) -> Array:
        """Return (count + alpha) / (total + alpha C) for C classes, or 1 / C if that is 0 / 0."""
        n_classes = counts.shape[-1]
        denominator = totals + self.alpha * n_classes
        uniform = np.full(counts.shape, 1 / n_classes)
        return np.divide(counts + self.alpha, denominator, out=uniform, where=denominator > 0)


@parameters
class CIAB(Bayesian):
    """The naive Bayes combiner, which treats the members as independent given the class.

    The likelihoods come from each member's held-out confusion matrix. If member t votes h_t::

        score(c) = P(c) prod_t P(h_t | c)

    Attributes
    ----------
    likelihoods_ : DataFrame
        P(vote | class), with a row for each member and vote and a column for each true class.

    References
    ----------
    Kang (2009).
    """

    displayed = {"likelihoods_": "Likelihood of each member's vote, by true class"}

    def learn(self, held: HeldOut, run: Run) -> None:
        _, n_members, n_classes = held.shape
        require_memory(32 * n_members * n_classes**2, "A table for each member", "Use fewer.")
        self.tables_ = self.smoothed(confusion_matrices(held), held.sample.class_weights)

    def member_terms(self, outputs: Outputs) -> Array:
        return log(self.tables_)[np.arange(len(self.tables_)), outputs.votes]

    def respond(self, outputs: Outputs) -> Array:
        n_members, n_classes, _ = self.tables_.shape
        # Each vote is a leaf in its member's table. Leaves below `n_classes` mean plain votes.
        table_rows = outputs.votes + n_classes * np.arange(1, n_members + 1, dtype=np.int32)
        table = log(self.tables_).reshape(-1, n_classes)
        log_likelihood = weighted_totals(table_rows, table, outputs.weight_matrix(None))
        return log_likelihood + self.intercepts(outputs)

    @property
    def likelihoods_(self) -> pd.DataFrame:
        """P(vote | class), with a row for each member and vote."""
        return pd.DataFrame(
            self.tables_.reshape(-1, len(self.classes_)),
            pd.MultiIndex.from_product(
                [self.member_names_, self.classes_], names=["member", "vote"]
            ),
            class_index(self.classes_),
        )


@parameters
class BayesLookup(CIAB):
    """Behaviour-knowledge space: look up the classes of the rows that got the same votes.

    The scores are the class counts among the held-out rows with exactly the query's pattern of
    votes. `CIAB` answers for a pattern that was never seen, and breaks ties.

    Parameters
    ----------
    alpha : float
        The additive smoothing of the confusion matrices in `CIAB`.

    Attributes
    ----------
    table_ : DataFrame
        The counts, with a row for each pattern of votes and a column for each true class.

    References
    ----------
    Huang & Suen (1995).
    """

    @property
    def adds_up(self) -> bool:
        return False

    def learn(self, held: HeldOut, run: Run) -> None:
        super().learn(held, run)
        self.counts_ = PatternCounts.of(held.votes, tuple(range(len(held.names))), held.sample)

    def scores(self, outputs: Outputs) -> Array:
        counts, fallback = self.counts_.at(outputs.votes), super().scores(outputs)
        scores = np.where(counts.any(axis=1, keepdims=True), counts, fallback)
        return preserve_winner(scores, np.where(best(normalised(counts)), fallback, -1))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """Return equal weights, since the members decide only as a whole."""
        return normalised(np.ones(outputs.shape[:2]))

    def details(self, outputs: Outputs, weights: Array | None, winner: Array) -> dict[str, Array]:
        return {"matching rows": self.counts_.at(outputs.votes).sum(axis=1, keepdims=True)}

    @property
    def table_(self) -> pd.DataFrame:
        """The counts, with a row for each pattern of votes and a column for each true class."""
        cells = pd.MultiIndex.from_arrays(
            list(self.classes_[self.counts_.cells.T]), names=self.member_names_
        )
        return pd.DataFrame(self.counts_.counts, cells, class_index(self.classes_))


class Dependent(Bayesian):
    """A Bayesian combiner in which a member's vote may depend on its parents' votes."""

    # For each member: the counts of its family, and those of its parents alone.
    families_: dict[int, tuple[PatternCounts, PatternCounts]]

    def count(self, votes: Array, parents: dict[int, tuple[int, ...]], dataset: Dataset) -> None:
        self.families_ = {
            t: (
                PatternCounts.of(votes, (*its_parents, t), dataset),
                PatternCounts.of(votes, its_parents, dataset),
            )
            for t, its_parents in parents.items()
        }

    def _term(self, member: int, votes: Array) -> Array:
        joint, given = self.families_[member]
        return log(self.smoothed(joint.at(votes), given.at(votes)))

    def member_terms(self, outputs: Outputs) -> Array:
        terms = np.zeros(outputs.shape)
        for t in self.families_:
            terms[:, t] = self._term(t, outputs.votes)
        return terms

    def respond(self, outputs: Outputs) -> Array:
        joint = np.zeros((outputs.n_rows, len(self.classes_))) + self.intercepts(outputs)
        for t in self.families_:
            joint += self._term(t, outputs.votes)
        return joint


@parameters
class DependencyBayes(Dependent):
    """A Bayesian combiner in which each member's vote depends on a few other members.

    Those members are its parents, as `analysis.dependence_structure` finds them. If member t votes
    h_t::

        score(c) = P(c) prod_t P(h_t | the votes of its parents, c)

    Parameters
    ----------
    order : int
        The number of parents of a member. 0 gives `CIAB`.
    structure : {"information", "closeness"}
        "information" chooses the parents that keep the most information about the class.
        "closeness" chooses those that best approximate the joint distribution, which links a
        duplicate member to its original.

    Attributes
    ----------
    parents_ : dict
        The names of each member's parents.

    References
    ----------
    Kang & Lee (1999).
    """

    order: int = 1
    structure: str = parameter("information", choices=STRUCTURES)

    def check(self, dataset: Dataset) -> None:
        super().check(dataset)
        check_count("order", self.order, 0)

    def learn(self, held: HeldOut, run: Run) -> None:
        found = dependence_structure(
            held, order=self.order, structure=self.structure, sample_weight=held.sample.weight
        )
        parents = {
            int(t): tuple(map(int, its_parents))
            for t, its_parents in zip(found.members, found.parents, strict=True)
        }
        self.count(held.votes, parents, held.sample)
        self.parents_ = {
            held.names[t]: [held.names[p] for p in its_parents]
            for t, its_parents in parents.items()
        }
