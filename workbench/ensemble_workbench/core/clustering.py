"""k-means, run so that one seed gives one result."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ..typing import Array
from ..utils.warning_filter import ignoring
from .run import Run
from .threads import one_openmp_thread


def k_means(
    points: Array, n_clusters: int, run: Run, weight: Array | None = None, n_starts: int = 1
) -> tuple[Array, Array]:
    """Each point's cluster, and the centres. With few distinct points there are fewer clusters."""
    model = KMeans(min(n_clusters, len(points)), n_init=n_starts, random_state=run.seed % 2**32)
    with one_openmp_thread(), ignoring("Number of distinct clusters", ConvergenceWarning):
        # Round, so that the features' units do not change how exact ties are broken.
        labels = model.fit_predict(points.round(6) + 0.0, sample_weight=weight)
    used, labels = np.unique(labels, return_inverse=True)
    return labels, model.cluster_centers_[used]
