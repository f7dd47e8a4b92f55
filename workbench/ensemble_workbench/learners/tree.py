"""The decision tree, and the base class of all classifiers that are a single tree."""

from collections.abc import Sequence
from copy import copy
from math import isqrt, log2
from typing import Any

import numpy as np

from ..core.classifier import Classifier
from ..core.dataset import Dataset
from ..core.domains import parameter
from ..core.parts import check_choice, check_count, check_number, parameters
from ..core.run import Run
from ..core.trees import impurity_importances
from ..data.encoding.rows import Rows
from ..kernels.trees.forest import Forest
from ..kernels.trees.grow import grow
from ..kernels.trees.splitting import ENTROPY, GAIN_RATIO, GINI, RANDOM
from ..typing import Array

CRITERIA = {"gini": GINI, "entropy": ENTROPY, "gain-ratio": GAIN_RATIO, "random": RANDOM}


class FlatTree(Classifier):
    """A classifier that is a single `tree_`, so that a pool of them can run as one flat forest.

    Attributes
    ----------
    tree_ : Forest
        The nodes, as flat arrays.
    n_leaves_ : int
        The number of leaves.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the total decrease in Gini impurity.
    coverage_ : ndarray of shape (n_nodes,)
        The share of the training weight that reaches each node.
    """

    tree_: Forest
    coverage_: Array | None = None  # each node's share of the training weight

    def proba_of(self, rows: Rows) -> Array:
        return self.tree_.proba(self.tree_.leaves(rows.tree_matrix)[:, 0])

    def votes_of(self, rows: Rows) -> Array:
        return self.tree_.votes(self.tree_.leaves(rows.tree_matrix)[:, 0])

    def as_forest(self) -> Forest:
        return self.tree_

    @property
    def features_used_(self) -> Array:
        """The columns of `Rows.tree_matrix` that some split tests."""
        inner = self.tree_.left != np.arange(len(self.tree_.left))
        return np.unique(self.tree_.feature[inner])

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the total decrease in Gini impurity."""
        return impurity_importances([self], self.schema_)

    @property
    def n_leaves_(self) -> int:
        return (len(self.tree_.left) + 1) // 2


@parameters
class Tree(FlatTree):
    """An unpruned decision tree with exact binary splits. With the default criterion it is CART.

    A split sends missing values to the side where they gain more. If the node had no missing values
    in training, they go to the heavier side.

    Parameters
    ----------
    max_depth : int or None
        The largest number of splits between the root and a leaf. None means no limit.
    max_features : int, float, {"sqrt", "log2"} or None
        The number or share of the columns that are drawn at each node. None means all.
    min_leaf : float
        The smallest total sample weight in a leaf. Without weights, it is a number of rows.
    criterion : {"gini", "entropy", "gain-ratio", "random"}
        How a split is chosen. "entropy" is the information gain, and "gain-ratio" is C4.5's
        criterion. "random" draws one threshold in each column and takes the best by Gini impurity,
        as extremely randomised trees do.
    """

    max_depth: int | None = None
    max_features: int | float | str | None = None
    min_leaf: float = 0
    criterion: str = parameter("gini", choices=CRITERIA)
    random_state: Any = None

    def _fit(self, dataset: Dataset) -> None:
        [grown] = Grower(self, dataset).fit(dataset.weight[None], [Run.of(self.random_state)])
        self.tree_, self.coverage_ = grown.tree_, grown.coverage_


class Grower:
    """Fits copies of a tree to one training set under many weights, and checks them only once."""

    def __init__(self, tree: Tree, dataset: Dataset) -> None:
        tree.check_choices()
        dataset.rows.schema.require_columns()
        self.unfitted = copy(tree)
        self.unfitted.classes_, self.unfitted.schema_ = dataset.classes, dataset.rows.schema
        self.ranked, self.y = dataset.rows.ranked, dataset.y
        self.settings = (
            len(dataset.classes),
            n_features("max_features", tree.max_features, len(self.ranked.rank)),
            len(dataset) if tree.max_depth is None else check_count("max_depth", tree.max_depth),
            # Rounding may leave a sum of weights just short.
            check_number("min_leaf", tree.min_leaf) * (1 - 1e-9) - 1e-9,
        )

    @staticmethod
    def suits(learner: Any, dataset: Dataset) -> bool:
        """Whether it can stand in for `train`."""
        return type(learner) is Tree and not dataset.member_params

    def fit(self, weights: Array, runs: Sequence[Run]) -> list[Tree]:
        """A tree for each row of `weights` and its run's seed, all from one call to the kernel."""
        seeds = np.array([run.branch("columns").seed for run in runs])
        criterion, trees = CRITERIA[self.unfitted.criterion], []
        grown = grow(self.ranked, self.y, weights, *self.settings, seeds, criterion)
        for run, arrays in zip(runs, grown, strict=True):
            trees.append(tree := copy(self.unfitted))
            tree.random_state = run.seed
            tree.tree_, tree.coverage_ = Forest(*arrays[:-1]), arrays[-1]
        return trees


def full_tree() -> Tree:
    """The default tree of the pools that pass sample weights on to their members.

    Without a minimum leaf weight, a fully grown tree would fit every row, and so ignore the
    weights.
    """
    return Tree(min_leaf=0.5)


def n_features(name: str, wanted: Any, n_columns: int) -> int:
    """The number of columns that a count, a share, "sqrt", "log2" or None stands for."""
    if wanted is None:
        return n_columns
    if isinstance(wanted, str):
        check_choice(name, wanted, ("sqrt", "log2"))
        return max(1, isqrt(n_columns) if wanted == "sqrt" else int(log2(n_columns)))
    if isinstance(wanted, float) and 0 < wanted <= 1:
        return max(1, int(wanted * n_columns))
    return min(check_count(name, wanted), n_columns)
