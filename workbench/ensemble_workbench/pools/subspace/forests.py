"""Forests: trees that draw a new random subset of the features at each node."""

from dataclasses import replace

from ...core.parts import parameters
from ...learners import Tree
from ..class_weight import WithClassWeight
from ..resampling import BaseBagging, HomogeneousPool, RandomisedPool


@parameters
class BaseForest(HomogeneousPool):
    """The parameters that the forests share.

    Parameters
    ----------
    n_members : int
        The number of trees.
    max_features : int, float, {"sqrt", "log2"} or None
        The number of features drawn at each node. A float is a fraction of the features, "sqrt" and
        "log2" are those functions of their number, and None means all of them.
    max_depth : int or None
        The maximum depth of a tree. None means no limit.
    min_leaf : float
        The minimum total sample weight in a leaf.
    """

    n_members: int = 100
    max_features: int | float | str | None = "sqrt"
    max_depth: int | None = None
    min_leaf: float = 0

    def base_learner(self) -> Tree:
        return Tree(
            max_features=self.max_features, max_depth=self.max_depth, min_leaf=self.min_leaf
        )


@parameters
class RandomForest(BaseForest, BaseBagging, WithClassWeight):
    """Random forest: bagged trees that choose each split among a few random features.

    References
    ----------
    Breiman (2001).

    Examples
    --------
    >>> import ensemble_workbench as ew
    >>> X, y = ew.load_dataset("iris")
    >>> pool = ew.pools.RandomForest(n_members=50, oob_score=True)
    >>> ew.Ensemble(pool=pool, random_state=0).fit(X, y).members_.oob_score > 0.9
    True
    """

    adjective = "forest"


@parameters
class ExtraTrees(BaseForest, RandomisedPool, WithClassWeight):
    """Extremely randomised trees.

    Every tree is grown on all rows. Each node draws a few features and one random threshold for
    each, and keeps the best of those splits.

    References
    ----------
    Geurts, Ernst & Wehenkel (2006).
    """

    min_leaf: float = 0.5
    adjective = "extra"

    def base_learner(self) -> Tree:
        return replace(super().base_learner(), criterion="random")
