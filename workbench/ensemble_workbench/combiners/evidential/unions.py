"""The Dempster-Shafer rules under which any set of classes can get mass."""

from typing import ClassVar

import numpy as np

from ...core.dataset import Dataset
from ...core.outputs import Outputs
from ...core.parts import parameters
from ...core.roles.combiner import normalised
from ...kernels.combining.evidence import combine_power_set
from ...typing import Array
from ...utils.blocks import cache_blocks
from ...utils.limits import TooLargeError, require_memory
from ..scores import merge_near_ties
from .masses import Discounted

MAX_CLASSES = 12


class PowerSetRule(Discounted):
    """A rule that takes unions, so that any set of classes can get mass."""

    disjunctive: ClassVar[bool]

    def check(self, dataset: Dataset) -> None:
        super().check(dataset)
        self.focal_sets(len(dataset.classes))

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
        masses, factor = combine_power_set(
            outputs.proba, self.reliability_matrix(outputs, weights), self.disjunctive
        )
        masses = masses[1:].T * factor[:, None]
        if self.disjunctive:
            masses[:, -1] = np.maximum(1 - masses.sum(axis=1), 0)
        return masses

    def pignistic(self, outputs: Outputs, weights: Array | None) -> Array:
        transform = normalised(self.focal_sets(len(outputs.classes)))
        reliability = self.reliability_matrix(outputs, weights)
        parts = []
        for rows in cache_blocks(outputs.n_rows, len(transform)):
            own = reliability[rows] if len(reliability) > 1 else reliability
            masses, _ = combine_power_set(outputs.proba[rows], own, self.disjunctive)
            parts.append(masses[1:].T @ transform)  # the first set is the empty one
        return merge_near_ties(np.concatenate(parts))


@parameters
class DuboisPrade(PowerSetRule):
    """The Dubois-Prade rule, which gives conflicting evidence to the union of the classes.

    The product of two masses goes to the intersection of their sets or, if that is empty, to their
    union. The members' order matters. `masses(outputs)` shows the fused masses.

    References
    ----------
    Dubois & Prade (1988).
    """

    disjunctive = False


@parameters
class Disjunctive(PowerSetRule):
    """The disjunctive rule, which assumes only that at least one member is right.

    The product of two masses goes to the union of their sets. Mass therefore accumulates on the set
    of all classes, which favours none of them, and the probabilities leave it out.
    `masses(outputs)` shows the fused masses.

    References
    ----------
    Smets (1993).
    """

    disjunctive = True
