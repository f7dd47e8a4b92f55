"""Classification by cluster analysis (Jurek et al. 2011)."""

from math import ceil

import numpy as np
import pandas as pd

from ...core.dataset import Dataset
from ...core.domains import parameter
from ...core.outputs import HeldOut
from ...core.parts import check_count, check_number, parameters
from ...core.pooled import Pooled
from ...core.roles import Pool
from ...core.run import Run
from ...core.splits import enough_folds
from ...data.encoding.rows import Rows
from ...pools import Mixed, as_pool
from ...typing import Array
from .clusters import Setting, Unlabelled, fit_clusters

CLUSTERS_PER_CLASS = (1, 2, 4, 8, 16, 32)
MAX_CLUSTERS, MAX_FEATURES = 256, 64
ROWS_PER_CLUSTER = 2  # on average; with fewer, CBCA would turn into the nearest-neighbour rule


@parameters
class CBCA(Pooled):
    """Classification by cluster analysis: cluster rows by the members' votes.

    A held-out row is represented by the members' votes and by its most informative features, and
    k-means clusters these rows. Each cluster gets the majority class of its rows, and their
    centroid in feature space. A query gets the class of the nearest centroid, so the members are
    not needed after fitting.

    Those of `n_clusters`, `n_features` and `centroid_features` that are None are chosen together,
    by 3-fold cross-validation on the labelled rows with one k-means start each.

    Parameters
    ----------
    pool : Pool, list or dict of classifiers, or None
        The members. None means `pools.Mixed()`.
    n_clusters : int or None
        The number of clusters. None tries 1, 2, 4 and so on to 32 per class, up to 256 in all and
        one for every two rows.
    n_features : int or None
        The number of features that are clustered along with the votes. None tries a quarter, a
        half and all of the 64 most informative, and at least two.
    feature_weight : float
        The factor on those features. At 1, a standard deviation counts as much as one member that
        votes differently.
    centroid_features : {None, "all", "selected"}
        Whether the distance from a query to a centroid uses all features or the selected ones.
        None tries both.
    n_starts : int
        The number of k-means starts for the final clustering.

    Attributes
    ----------
    centroids_ : DataFrame
        The centroid of each cluster, in the features' own units.
    clusters_ : DataFrame
        The class of each cluster, its number of rows, and its purity.
    selected_features_ : list of str
        The features that were clustered along with the votes.
    cv_accuracy_ : dict
        The best cross-validated accuracy of each number of clusters, if anything was chosen.

    References
    ----------
    Jurek et al. (2011).
    """

    n_clusters: int | None = None
    n_features: int | None = None
    feature_weight: float = 1.0
    centroid_features: str | None = parameter(None, choices=(None, "all", "selected"))
    n_starts: int = 10
    defaults = {"pool": Mixed}
    diagram = "clusters"

    def used_pool(self) -> Pool:
        return as_pool(self.part("pool"))

    def _fit_pooled(self, pool: Pool, dataset: Dataset, run: Run) -> None:
        check_number("feature_weight", self.feature_weight)
        check_count("n_starts", self.n_starts)
        for name in ("n_clusters", "n_features"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        held, unlabelled = self._record(pool, dataset, run)
        votes, dataset, run = held.votes, held.sample, run.branch("clusters")
        settings = self._settings(dataset, 0 if unlabelled is None else len(unlabelled.weight))
        if len(settings) > 1 or self.n_clusters is None:
            accuracy = self._cross_validate(votes, dataset, unlabelled, settings, run)
            counts = [setting.n_clusters for setting in settings]
            self.cv_accuracy_ = pd.Series(accuracy).groupby(np.array(counts)).max().to_dict()
            settings = [settings[accuracy.round(12).argmax()]]
        (self.model_,) = fit_clusters(
            votes, dataset, unlabelled, settings, self.feature_weight, self.n_starts, run
        )

    def _record(self, pool: Pool, dataset: Dataset, run: Run) -> tuple[HeldOut, Unlabelled | None]:
        return pool.held_out(dataset, run), None

    def _settings(self, dataset: Dataset, n_unlabelled: int) -> list[Setting]:
        """List the settings to choose from, the simplest first."""
        n_classes, width = len(dataset.classes), dataset.rows.matrix.shape[1]
        most = min(MAX_CLUSTERS, (len(dataset) + n_unlabelled) // ROWS_PER_CLUSTER)
        counts = [n_classes * n for n in CLUSTERS_PER_CLASS if n == 1 or n_classes * n <= most]
        sizes = [max(ceil(min(width, MAX_FEATURES) / part), 2) for part in (4, 2, 1)]
        measures = [self.centroid_features] if self.centroid_features else ["selected", "all"]
        return sorted(
            {
                Setting(int(count), min(int(size), width), measure == "all" or size >= width)
                for count in ([self.n_clusters] if self.n_clusters else counts)
                for size in ([self.n_features] if self.n_features else sizes)
                for measure in measures
            }
        )

    def _cross_validate(
        self,
        votes: Array,
        dataset: Dataset,
        unlabelled: Unlabelled | None,
        settings: list[Setting],
        run: Run,
    ) -> Array:
        right, total = np.zeros(len(settings)), 0.0
        for train, test in enough_folds(dataset, 3, run.seed):
            trained, tested = dataset.take(train), dataset.take(test)
            rows = tested.rows.encoded_by(trained.rows.schema)
            models = fit_clusters(
                votes[train], trained, unlabelled, settings, self.feature_weight, 1, run
            )
            for i, model in enumerate(models):
                labels = model.proba.argmax(axis=1)[model.nearest(rows)[0]]
                right[i] += tested.weight @ (labels == tested.y)
            total += tested.weight.sum()
        return right / total

    def proba_of(self, rows: Rows) -> Array:
        return self.model_.proba.take(self.model_.nearest(rows)[0], axis=0)

    def _explain(self, rows: Rows) -> pd.DataFrame:
        cluster, distance = self.model_.nearest(rows)
        chosen = self.clusters_.iloc[cluster]
        return pd.DataFrame(
            {
                "row": np.arange(len(rows)),
                "member": chosen.index.to_numpy(),
                "vote": chosen["class"].to_numpy(),
                "support": chosen["purity"].to_numpy(),
                "weight": 1.0,
                "distance": distance,
                "prediction": chosen["class"].to_numpy(),
            }
        )

    @property
    def clusters_(self) -> pd.DataFrame:
        """The class of each cluster, its number of rows, and the fraction of them in that class."""
        proba = self.model_.proba
        return pd.DataFrame(
            {
                "class": self.labels_from(proba),
                "rows": self.model_.sizes,
                "purity": proba.max(axis=1),
            },
            index=[f"cluster {i + 1}" for i in range(len(proba))],
        )

    @property
    def centroids_(self) -> pd.DataFrame:
        """Clusters by features, in the features' own units."""
        scale, measured = self.model_.scale, self.model_.measured
        return pd.DataFrame(
            self.model_.index.points * scale.spread[measured] + scale.mean[measured],
            index=self.clusters_.index,
            columns=np.array(self.schema_.matrix_names)[measured],
        )

    def landmarks(self) -> dict[str, pd.DataFrame]:
        """Give the points to mark on a map of the decision regions.

        Returns
        -------
        dict of DataFrame
            Under their label in the legend, the centroids, indexed by their classes.
        """
        return {"a centroid": self.centroids_.set_axis(pd.Index(self.clusters_["class"]))}

    @property
    def selected_features_(self) -> list[str]:
        return [self.schema_.matrix_names[i] for i in self.model_.features]
