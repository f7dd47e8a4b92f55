"""Selectors that weigh the members anew for each row."""

from typing import TYPE_CHECKING

from ...utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .ambiguity import AmbiguityGuided
    from .gdes import GDESAD
    from .imbalance import DESMI
    from .knora import KnoraE, KnoraEW, KnoraU, KnoraUW
    from .local_accuracy import LCA, MCB, MLA, OLA, APosteriori, APriori, ModifiedRank
    from .meta import MetaDES
    from .potential import DESKL, DESRRC, DESExponential, DESMinimumDifference, Kurzynski
    from .profiles import KNOP, OPEliminate, OPUnion
    from .quadratic import LCWQP
    from .region import Region
    from .shin_sohn import ShinSohn
    from .soares import DESKNN, DESClustering
    from .threshold import DESP
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "DESKL", "DESKNN", "DESMI", "DESP", "DESRRC", "GDESAD", "KNOP", "LCA", "LCWQP", "MCB", "MLA",
    "OLA", "APosteriori", "APriori", "AmbiguityGuided", "DESClustering", "DESExponential",
    "DESMinimumDifference", "KnoraE", "KnoraEW", "KnoraU", "KnoraUW", "Kurzynski", "MetaDES",
    "ModifiedRank", "OPEliminate", "OPUnion", "Region", "ShinSohn",
]  # fmt: skip
