"""Base learners. Each accepts mixed tables, missing values and sample weights."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .adaptive import AdaptiveNeighbours
    from .bayes import NaiveBayes
    from .binarization import Binarized
    from .cellular import CellularGP
    from .discriminant import Discriminant, QuadraticDiscriminant
    from .distances import DistanceNeighbours
    from .feature_machine import FeatureMachine
    from .gradient_boosting import GradientBoosting
    from .local_experts import ClusterExperts, OracleSplit
    from .logistic import Logistic
    from .nearest_mean import NearestMean
    from .neighbours import Neighbours
    from .network import Network
    from .pruned import C45, REPTree
    from .stock import stock_learners
    from .svm import SVM
    from .tree import Tree
    from .value_difference import MinkovdmNeighbours, minkovdm
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "C45", "SVM", "AdaptiveNeighbours", "Binarized", "CellularGP", "ClusterExperts", "Discriminant",
    "DistanceNeighbours", "FeatureMachine", "GradientBoosting", "Logistic", "MinkovdmNeighbours",
    "NaiveBayes", "NearestMean", "Neighbours", "Network", "OracleSplit", "QuadraticDiscriminant",
    "REPTree", "Tree", "minkovdm", "stock_learners",
]  # fmt: skip
