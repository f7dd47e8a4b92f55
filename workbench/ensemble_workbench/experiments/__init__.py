"""Studies that refit a method many times, to see how it depends on its training rows."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from ..core.damage import damage
    from .claims import Claims
    from .replication.topic import list_topics, load_topic
    from .scarcity import noise_study, sample_size_study
    from .variance import bias_variance_cv, bias_variance_holdout, instability
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "Claims",
    "bias_variance_cv",
    "bias_variance_holdout",
    "damage",
    "instability",
    "list_topics",
    "load_topic",
    "noise_study",
    "sample_size_study",
]
