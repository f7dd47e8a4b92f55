from typing import Any

import numpy as np

from ...core.domains import parameter
from ...core.parts import check_count, check_share, parameters
from ...core.run import Run
from ...core.sample import Sample
from ...core.training import Member
from ...data.limits import require_memory
from ...learners.discriminant import upright
from ...learners.tree import full_tree
from ...learners.views import Projection, Viewed
from ..resampling import Randomised, WithLearner


@parameters
class RotationForest(WithLearner, Randomised):
    """Each member sees all the rows, turned by PCA within random groups of features.

    From Rodríguez, Kuncheva & Alonso (2006). A member's `view.weights` is its rotation.

    Parameters
    ----------
    learner : any classifier; None for an unpruned tree.
    n_members : how many rotations to draw.
    group_size : the features in a group.
    rate : each PCA sees a resample of this share of the rows of some random classes.
    """

    group_size: int = 3
    rate: float = parameter(0.75, range=(0.05, 1, 0.05))
    defaults = {"learner": full_tree}
    made = "rotated"
    usual_voting = "soft"

    def member(self, learner: Any, sample: Sample, run: Run) -> Member:
        sample.rows.schema.require_columns()
        size, rate = (
            check_count("group_size", self.group_size),
            check_share("rate", self.rate, True),
        )
        generator, n_columns = run.branch("rotation").generator(), sample.rows.matrix.shape[1]
        require_memory(
            8 * self.size() * n_columns**2, f"Rotating {n_columns:,} columns", "Use fewer."
        )
        X, present = sample.scale.apply(sample.rows.matrix), np.flatnonzero(sample.class_weights)
        rotation, order = np.zeros((n_columns, n_columns)), generator.permutation(n_columns)
        for start in range(0, n_columns, size):
            chosen = np.zeros(len(sample.classes), bool)
            while not chosen.any():
                chosen[present] = generator.random(len(present)) < 0.5
            own, group = np.flatnonzero(chosen[sample.y]), order[start : start + size]
            rows = own[generator.integers(len(own), size=max(2, round(rate * len(own))))]
            values, weight = (
                X[rows[:, None], group],
                sample.weight[rows] / sample.weight[rows].sum(),
            )
            values -= weight @ values
            # Rounding settles the axes in which the resample does not vary.
            axes = np.linalg.eigh(((values.T * weight) @ values).round(9) + 0.0)[1]
            rotation[group[:, None], group] = upright(axes[:, ::-1])
        return Viewed.of(learner, Projection(sample.scale, rotation), sample, run)
