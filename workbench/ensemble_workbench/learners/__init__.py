"""Base learners. Each takes mixed tables with missing values, and row weights."""

from .bayes import NaiveBayes
from .logistic import Logistic
from .nearest_mean import NearestMean
from .neighbours import Neighbours
from .svm import SVM
from .tree import Tree

__all__ = ["SVM", "Logistic", "NaiveBayes", "NearestMean", "Neighbours", "Tree"]
STATE: tuple[type, ...] = ()
