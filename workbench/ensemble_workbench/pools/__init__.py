"""Ways to make members."""

from .bagging import Bagged, Bagging, RandomForest
from .boosting import AdaBoost, Boosted
from .mixed import Mixed, Prefit, as_pool

__all__ = ["AdaBoost", "Bagging", "Mixed", "Prefit", "RandomForest", "as_pool"]
STATE: tuple[type, ...] = (Bagged, Boosted)
