"""The base class of selectors that estimate competence in a region around the query."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...combiners import MajorityVote
from ...core.dataset import Dataset
from ...core.outputs import HeldOut, Outputs
from ...core.parts import ByIdentity, check_count, parameters
from ...core.roles import Combiner, DynamicSelector, Pool
from ...core.run import Run, checkpoint
from ...pools import Mixed, RandomForest
from ...typing import Array
from .neighbourhood import Neighbourhood
from .region import Region

CELLS = 1 << 21  # the size of a batch: queries times neighbours times members
COMPETENCES = 1 << 17  # queries times members in a batch, so that they stay in the cache
N_LISTED = 7  # how many neighbours `explain` lists when the region holds every row


@parameters
class LocalSelector(DynamicSelector):
    """Base class for a dynamic selector that estimates competence in a region around the query.

    A subclass writes `judge`, which gives the competences. By default they are the weights of the
    vote; override `choose` or `select` to turn them into other weights. Override `learn` to keep
    more of the held-out record than `hits_`.

    Parameters
    ----------
    region : Region or None
        The region of competence. None means the 7 nearest held-out rows.

    Attributes
    ----------
    region_ : Region
        The fitted region.
    hits_ : ndarray of shape (n_held_out, n_members)
        Whether each member is right on each held-out row.
    """

    region: Region | None = None
    defaults = {"region": Region}
    usual_space: ClassVar[str] = "features"
    selects_few: ClassVar[bool] = False  # then the default pool has strong members

    @abstractmethod
    def judge(self, near: Neighbourhood) -> Array:
        """Estimate each member's competence for some queries.

        Parameters
        ----------
        near : Neighbourhood
            The queries' neighbours. `near.mean(self.hits_)` is each member's local accuracy.

        Returns
        -------
        ndarray of shape (n_queries, n_members)
            The competences. Higher is better.
        """

    def select(self, competence: Array, near: Neighbourhood) -> Array:
        """Turn competences into the members' weights.

        Parameters
        ----------
        competence : ndarray of shape (n_queries, n_members)
            What `judge` returned, with -inf for a member that frienemy pruning removed.
        near : Neighbourhood
            The queries' neighbours.

        Returns
        -------
        ndarray of shape (n_queries, n_members)
            The weights. If a row has none above 0, every member that was not pruned votes.
        """
        return self.choose(competence)

    def learn(self, held: HeldOut, run: Run) -> None:
        """Store whatever `judge` needs besides `hits_`.

        Parameters
        ----------
        held : HeldOut
            The members' outputs on the held-out rows.
        run : Run
            The source of random numbers: `run.generator()`.
        """

    def check_settings(self) -> None:
        """Raise an error if one of the subclass's own parameters is invalid."""

    def usual_pool(self) -> Pool:
        return Mixed() if self.selects_few else voting_pool()

    def check(self, dataset: Dataset) -> None:
        if not isinstance(region := self.part("region"), Region):
            raise TypeError(f"region must be an ew.selectors.Region, not {region!r}.")
        region.check()
        self.check_settings()

    def _fit(self, held: HeldOut, run: Run) -> None:
        self.check(held.sample)
        self.region_: Region = clone(self.part("region")).fit(held, self.usual_space)
        self.hits_, self.weight_ = held.hits.copy(), held.sample.weight
        self.learn(held, run)

    def competence(self, outputs: Outputs) -> Array:
        return self._map_batches(self.judge, outputs)

    def weigh(self, outputs: Outputs) -> Array:
        return self._map_batches(self._weigh, outputs)

    def predict_proba(self, outputs: Outputs, combiner: Combiner) -> Array:
        gated = self.region_.hardness is not None
        if type(combiner) is MajorityVote and not gated:
            return self._vote(outputs, combiner)
        weights, answers = np.empty(outputs.shape[:2]), []
        for rows, near in self._batches(outputs, False):
            weights[rows] = self._weigh(near)
            if gated:
                easy, shares = near.gate()
                answers.append((np.arange(outputs.n_rows)[rows][easy], shares[easy]))
        proba = combiner.predict_proba(outputs, weights)
        for rows, shares in answers:
            proba[rows] = shares
        return proba

    def details(self, outputs: Outputs) -> dict[str, Array]:
        """What `explain` adds: `competence`, `neighbours`, and `hits` such as "1101"."""
        near, _ = self.region_.around(outputs, self._n_listed())
        numbers = np.fromiter(map(tuple, self.region_.row_numbers_[near].tolist()), object)
        digits = np.ascontiguousarray(self.hits_[near].transpose(0, 2, 1) + np.uint8(ord("0")))
        columns = {
            "competence": self.competence(outputs),
            "neighbours": np.broadcast_to(numbers[:, None], outputs.shape[:2]),
            "hits": digits.view(f"S{near.shape[1]}")[:, :, 0].astype(str),
        }
        if self.region_.hardness is not None:
            easy, weights = (
                self._map_batches(lambda near: near.gate()[0], outputs),
                self.weigh(outputs),
            )
            columns["weight"] = weights / weights.sum(axis=1, keepdims=True) * ~easy[:, None]
            columns["gated"] = np.broadcast_to(easy[:, None], weights.shape)
        return columns

    def neighbours(self, outputs: Outputs, k: int | None = None) -> pd.DataFrame:
        """List each row's neighbours, nearest first.

        Parameters
        ----------
        outputs : Outputs
            The members' outputs on the rows.
        k : int or None, default=None
            How many neighbours to list. None means the size of the region.

        Returns
        -------
        DataFrame
            The `distance`, the `label`, and whether each member is right. It is indexed by `row`
            and by `neighbour`, which is a position in the table given to `fit`.
        """
        k = self._n_listed() if k is None else check_count("k", k)
        near, distance = self.region_.around(outputs, k)
        table = None if outputs.rows is None else outputs.rows.table
        names = table.index if isinstance(table, pd.DataFrame) else pd.RangeIndex(outputs.n_rows)
        flat, y = near.ravel(), self.region_.y_
        columns = {
            "row": names.to_flat_index().repeat(near.shape[1]),
            "neighbour": self.region_.row_numbers_[flat],
            "distance": distance.ravel(),
            "label": None if y is None else outputs.classes[y[flat]],
        }
        found = pd.DataFrame(columns).set_index(["row", "neighbour"])
        return pd.concat(
            [found, pd.DataFrame(self.hits_[flat], found.index, outputs.names)], axis=1
        )

    def cells(self) -> int:
        """The approximate working memory of one query, in numbers. It sets the size of a batch."""
        return self.region_.size * max(self.hits_.shape[1], 16)

    def _n_listed(self) -> int:
        return self.region_.k or N_LISTED

    def _vote(self, outputs: Outputs, vote: MajorityVote) -> Array:
        """No choice of members changes a unanimous vote, so only the other rows need a search."""
        proba = np.zeros((outputs.n_rows, len(outputs.classes)))
        proba[np.arange(outputs.n_rows), outputs.votes[:, 0]] = 1
        for rows, near in self._batches(outputs, True):
            proba[rows] = vote.predict_proba(near.outputs, self._weigh(near))
        return proba

    def _pruned(self, near: Neighbourhood) -> Array:
        competence = self.judge(near)
        if self.region_.frienemy:
            return np.where(near.survivors(self.hits_), competence, -np.inf)
        return competence

    def _weigh(self, near: Neighbourhood) -> Array:
        """The members' weights. If none is selected for a row, all that were not pruned vote."""
        competence = self._pruned(near)
        weights = np.asarray(self.select(competence, near), np.float64)
        if self.region_.frienemy:
            weights = np.where(competence > -np.inf, weights, 0)
        if (none_selected := np.einsum("ij->i", weights) <= 0).any():
            weights[none_selected] = competence[none_selected] > -np.inf
        return weights

    def _map_batches(self, work: Callable[[Neighbourhood], Array], outputs: Outputs) -> Array:
        return np.concatenate([work(near) for _, near in self._batches(outputs, False)])

    def _batches(
        self, outputs: Outputs, disputed_only: bool
    ) -> Iterator[tuple[Array | slice, Neighbourhood]]:
        """Yield the rows in batches. Methods that share the outputs also share the batches."""
        if outputs.shape[1] != self.hits_.shape[1]:
            raise ValueError(
                f"The selector was fitted on {self.hits_.shape[1]} members, but got {outputs!r}."
            )
        size = max(1, min(CELLS // self.cells(), COMPETENCES // outputs.shape[1]))
        rows = np.arange(outputs.n_rows)
        if disputed_only:
            rows = np.flatnonzero((outputs.votes != outputs.votes[:, :1]).any(axis=1))
        if 0.9 * outputs.n_rows < len(rows) and outputs.n_rows <= size:
            yield slice(None), Neighbourhood(self.region_, outputs, self.weight_)
            return
        for start in range(0, len(rows), size):
            checkpoint()
            some = rows[start : start + size]
            yield some, Neighbourhood(self.region_, _take(outputs, some), self.weight_)


def voting_pool() -> Pool:
    """The default pool where many members vote. `benchmarks.dynamic_pools` has the evidence."""
    return RandomForest(n_members=50)


def true_support(held: HeldOut) -> Array:
    """The probability that each member gives to the true class, as rows by members."""
    return held.proba[np.arange(held.n_rows), :, held.sample.y]


def _take(outputs: Outputs, some: Array) -> Outputs:
    rows = outputs.rows

    def part() -> Outputs:
        return Outputs(
            classes=outputs.classes,
            names=outputs.names,
            n_rows=len(some),
            get_votes=lambda: outputs.votes[some],
            get_proba=lambda: outputs.proba[some],
            rows=None if rows is None else rows.take(some),
            has_features=outputs.has_features,
        )

    return (
        part()
        if rows is None
        else rows.memo.get(lambda: (ByIdentity(outputs), some.tobytes()), part)
    )
