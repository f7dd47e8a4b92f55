"""Rules of the Dempster-Shafer theory, as Boström et al. (2008) compared them.

A member puts r p(c) on each class, and 1 - r on the set of all classes, W, where r is its
reliability. Under a selector's or a pool's weights, the members of weight 0 are left out.
"""

from abc import abstractmethod
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..core.outputs import HeldOut, Outputs
from ..core.parts import check_choice, parameters
from ..core.roles import Combiner, Stacker
from ..core.roles.combiner import normalised
from ..core.run import Run
from ..core.sample import Sample
from ..data.blocks import cache_blocks
from ..data.limits import TooLargeError, require_memory
from ..kernels.evidence import fold_sets, fold_triplets, fold_yager, log_products
from ..kernels.jit import Array
from .linear import member_index
from .scores import favouring, inverse, log, tied
from .weighted import per_member

MOST_RELIABLE = 0.999
MAX_CLASSES = 12  # for the rules under which every set of classes can get mass


class Evidential(Combiner):
    """Fuses masses, and decides by the pignistic probability: each set shares its mass equally."""

    @abstractmethod
    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        """Rows by `focal_sets`."""

    def focal_sets(self, n_classes: int) -> Array:
        """Sets by classes, of booleans. The last set is W."""
        return np.vstack([np.eye(n_classes, dtype=bool), np.ones(n_classes, bool)])

    def pignistic(self, outputs: Outputs, weights: Array | None) -> Array:
        masses = self.fuse(outputs, weights)
        return tied(masses[:, :-1] + masses[:, -1:] / len(outputs.classes))

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        return self.pignistic(outputs, weights)

    def masses(self, outputs: Any, *, X: Any = None) -> pd.DataFrame:
        """The fused mass function of each row, with a column for each set of classes.

        Of the sets between a single class and all of them, it shows those that have some mass.
        """
        outputs = self.own(self.read(outputs, X))
        masses, sets = self.fuse(outputs, None), self.focal_sets(len(outputs.classes))
        sizes = sets.sum(axis=1)
        shown = np.flatnonzero((sizes == 1) | sets.all(axis=1) | masses.any(axis=0))
        shown = shown[np.argsort(sizes[shown], kind="stable")]
        names = ["{" + ", ".join(map(str, outputs.classes[one])) + "}" for one in sets[shown]]
        return pd.DataFrame(masses[:, shown], columns=pd.Index(names, name="set"))


@parameters
class Discounted(Evidential, Stacker):
    """A rule that trusts each member only as far as its reliability."""

    reliability: Any = "accuracy"

    @property
    def trained(self) -> bool:
        return isinstance(self.reliability, str)

    def check(self, sample: Sample) -> None:
        if self.trained:
            check_choice("reliability", self.reliability, ("accuracy",))

    def learn(self, held: HeldOut, run: Run) -> None:
        self.trust_ = held.accuracy.clip(max=MOST_RELIABLE)

    def scores(self, outputs: Outputs) -> Array:
        return self.pignistic(outputs, None)

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        return (Stacker if self.trained else Evidential).combine(self, outputs, weights)

    def trust(self, outputs: Outputs, weights: Array | None) -> Array:
        """The reliabilities, as the kernels take them."""
        if self.trained:
            return self.trust_[None].copy()
        given = self.reliability
        given = [given] * len(outputs.names) if isinstance(given, Real) else given
        r = per_member("reliability", given, outputs.names)
        if r.min() < 0 or r.max() > 1:
            raise ValueError(f"reliability must be from 0 to 1, not {self.reliability!r}.")
        return np.where(outputs.lines(weights) > 0, r, -1.0)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        return np.broadcast_to(self.trust(outputs, weights).clip(0), outputs.shape[:2])

    @property
    def reliabilities_(self) -> pd.Series:
        return pd.Series(self.trust_, member_index(self.member_names_), name="reliability")


@parameters
class Dempster(Discounted):
    """Masses multiply over intersections, and the conflict is normalised away (Shafer 1976).

    See `masses(outputs)`, `conflict(outputs)` and, after fitting, `reliabilities_`.

    Parameters
    ----------
    reliability : "accuracy" on the held-out rows, up to 0.999; or a number from 0 to 1, for all
        members or in a list or dict.
    """

    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        return _intersected(outputs, self.trust(outputs, weights))[0]

    def conflict(self, outputs: Any) -> Array:
        """For each row, K: the mass that fell on the empty set."""
        outputs = self.own(outputs)
        return 1 - _intersected(outputs, self.trust(outputs, None))[1]


@parameters
class ModifiedDempster(Discounted):
    """Dempster's rule, with each meeting weighed by the class priors q (Fixsen & Mahler 1997).

    score(c) = q(c) prod_t (r_t p_t(c) / q(c) + 1 - r_t). See `masses(outputs)`.

    Parameters
    ----------
    reliability : "accuracy" on the held-out rows, up to 0.999; or a number from 0 to 1, for all
        members or in a list or dict.
    """

    def _q(self, outputs: Outputs) -> Array:
        return outputs.required_priors()

    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        return _intersected(outputs, self.trust(outputs, weights), self._q(outputs))[0]

    def pignistic(self, outputs: Outputs, weights: Array | None) -> Array:
        masses = self.fuse(outputs, weights)
        return tied(masses[:, :-1] + masses[:, -1:] * self._q(outputs))


@parameters
class ModifiedDempsterUniform(ModifiedDempster):
    """The modified rule under equal priors (Boström et al. 2008).

    score(c) = prod_t (r_t p_t(c) + (1 - r_t) / C). See `masses(outputs)`.

    Parameters
    ----------
    reliability : "accuracy" on the held-out rows, up to 0.999; or a number from 0 to 1, for all
        members or in a list or dict.
    """

    def _q(self, outputs: Outputs) -> Array:
        return normalised(np.ones(len(outputs.classes)))


@parameters
class Yager(Discounted):
    """Masses multiply over intersections, and the conflict goes to W (Yager 1987).

    See `masses(outputs)` and, after fitting, `reliabilities_`.

    Parameters
    ----------
    reliability : "accuracy" on the held-out rows, up to 0.999; or a number from 0 to 1, for all
        members or in a list or dict.
    mode : "pairwise" moves the conflict after each member, so their order matters. "joint" moves it
        once at the end, and always picks the class that Dempster's rule does.
    """

    mode: str = "pairwise"

    def _fused(self, outputs: Outputs, weights: Array | None) -> tuple[Array, Array]:
        """The masses, and ones in the same order that a heavy conflict cannot round to 0."""
        check_choice("mode", self.mode, ("pairwise", "joint"))
        trust = self.trust(outputs, weights)
        if self.mode == "pairwise":
            masses = fold_yager(outputs.proba, trust)
            return masses, masses
        rescaled, agreed = _intersected(outputs, trust)
        masses = rescaled * agreed[:, None]
        masses[:, -1] += 1 - agreed
        return masses, rescaled

    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        return self._fused(outputs, weights)[0]

    def pignistic(self, outputs: Outputs, weights: Array | None) -> Array:
        masses, ranking = self._fused(outputs, weights)
        shared = masses[:, :-1] + masses[:, -1:] / len(outputs.classes)
        return favouring(shared, tied(ranking[:, :-1]))


class OverAllSets(Discounted):
    """A rule that takes unions, so that any set of classes can get mass."""

    always_unite: ClassVar[bool]

    def check(self, sample: Sample) -> None:
        super().check(sample)
        self.focal_sets(len(sample.classes))

    def focal_sets(self, n_classes: int) -> Array:
        if n_classes > MAX_CLASSES:
            raise TooLargeError(
                f"{type(self).__name__} keeps a mass for every set of classes, and takes up to "
                f"{MAX_CLASSES} classes, not {n_classes}. Dempster's and Yager's rules take any."
            )
        return np.arange(1, 2**n_classes)[:, None] >> np.arange(n_classes) & 1 == 1

    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        n_sets = len(self.focal_sets(len(outputs.classes)))
        require_memory(24 * outputs.n_rows * n_sets, "Showing these masses", "Ask for fewer rows.")
        masses, factor = fold_sets(outputs.proba, self.trust(outputs, weights), self.always_unite)
        masses = masses[1:].T * factor[:, None]
        if self.always_unite:
            masses[:, -1] = np.maximum(1 - masses.sum(axis=1), 0)
        return masses

    def pignistic(self, outputs: Outputs, weights: Array | None) -> Array:
        shares, trust = (
            normalised(self.focal_sets(len(outputs.classes))),
            self.trust(outputs, weights),
        )
        parts = [
            fold_sets(
                outputs.proba[rows], trust[rows] if len(trust) > 1 else trust, self.always_unite
            )[0][1:].T
            @ shares
            for rows in cache_blocks(outputs.n_rows, len(shares))
        ]
        return tied(np.concatenate(parts))


@parameters
class DuboisPrade(OverAllSets):
    """Two sets meet in their intersection or, if it is empty, in their union (Dubois & Prade 1988).

    The members' order matters. See `masses(outputs)` and, after fitting, `reliabilities_`.

    Parameters
    ----------
    reliability : "accuracy" on the held-out rows, up to 0.999; or a number from 0 to 1, for all
        members or in a list or dict.
    """

    always_unite = False


@parameters
class Disjunctive(OverAllSets):
    """Two sets meet in their union: it is enough that one member is right (Smets 1993).

    Mass drifts to W, which favours no class, so the probabilities leave it out. See
    `masses(outputs)` and, after fitting, `reliabilities_`.

    Parameters
    ----------
    reliability : "accuracy" on the held-out rows, up to 0.999; or a number from 0 to 1, for all
        members or in a list or dict.
    """

    always_unite = True


@parameters
class TripletEvidence(Evidential):
    """Dempster's rule on each member's top class, its runner-up, and W (Bi, Guan & Bell 2008).

    See `masses(outputs)`.

    Parameters
    ----------
    refocus : cut the fused masses back to a triplet after every member. False cuts only the inputs.
    """

    refocus: bool = True

    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        trust = np.where(outputs.lines(weights) > 0, 1.0, -1.0)
        return fold_triplets(outputs.proba, trust, bool(self.refocus))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        return super().credit(outputs, outputs.lines(weights) > 0, winner)


def _intersected(outputs: Outputs, trust: Array, q: Array | None = None) -> tuple[Array, Array]:
    """The normalised masses on each class and on W, and what they added up to before, 1 - K."""
    q = np.ones(len(outputs.classes)) if q is None else q
    plausible = log_products(outputs.proba, trust, inverse(q), 0.0)
    whole = log(1 - trust.clip(0)).sum(axis=1, keepdims=True)
    top = np.maximum(plausible.max(axis=1, keepdims=True), whole)
    top[np.isinf(top)] = 0
    whole = np.exp(whole - top)
    masses = np.hstack([q * np.maximum(np.exp(plausible - top) - whole, 0), whole])
    total = masses.sum(axis=1)
    masses[total == 0, -1] = 1
    return normalised(masses), total * np.exp(top[:, 0].clip(max=0))
