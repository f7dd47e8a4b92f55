"""The learners that `auto` tries."""

from typing import Any

from ...combiners import SumRule
from ...core.sample import Sample
from ...ensemble import Ensemble
from ...learners import SVM, Discriminant, Logistic, Neighbours, Network
from ...pools import ExtraTrees, RandomForest


def candidates(sample: Sample) -> dict[str, Any]:
    return {
        "logistic": Logistic(),
        "extra trees": Ensemble(pool=ExtraTrees(max_features=0.5), combiner=SumRule()),
        "svm": SVM(C=10),
        "network": Network(hidden=64, activation="relu"),
        "forest": Ensemble(pool=RandomForest(), combiner=SumRule()),
        "discriminant": Discriminant(),
        "nearest neighbour": Neighbours(k=1),
    }
