"""DESlib as a reference, for the tests and the benchmarks."""

import warnings
from pkgutil import resolve_name

from sklearn.utils.validation import validate_data

# Our id: DESlib's class, and the parameters with which we follow the same rule.
DESLIB = {
    "ola": ("dcs.OLA", {}),
    "lca": ("dcs.LCA", {"variant": "recall"}),
    "mla": ("dcs.MLA", {"class_conditional": True}),
    "a-priori": ("dcs.APriori", {}),
    "a-posteriori": ("dcs.APosteriori", {"variant": "recall"}),
    "modified-rank": ("dcs.Rank", {}),
    "mcb": ("dcs.MCB", {"tie": "first"}),
    "knora-e": ("des.KNORAE", {}),
    "knora-u": ("des.KNORAU", {}),
    "knop": ("des.KNOP", {}),
    "des-p": ("des.DESP", {}),
    "des-knn": ("des.DESKNN", {}),
    "des-clustering": ("des.DESClustering", {"diverse": 0.33}),
    "des-mi": ("des.DESMI", {"counts": "all"}),
    "meta-des": ("des.METADES", {}),
    "kurzynski": ("des.Logarithmic", {"threshold": "chance"}),
    "des-rrc": ("des.RRC", {}),
    "des-kl": ("des.DESKL", {"variant": "entropy"}),
    "des-exponential": ("des.Exponential", {}),
    "des-minimum-difference": ("des.MinimumDifference", {}),
}


def deslib(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        peer = resolve_name(f"deslib.{path}")
    # It calls a private method that scikit-learn has since removed.
    peer._validate_data = lambda self, *args, **kwargs: validate_data(self, *args, **kwargs)
    return peer


def deslib_model(id, pool, **params):
    """DESlib's method for our id, on one core, and never choosing a member at random."""
    path = DESLIB[id][0]
    fixed = {"selection_method": "best"} if path.startswith("dcs") else {}
    return deslib(path)(pool, **{"n_jobs": 1, "random_state": 0} | fixed | params)
