import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import minmax_scale, scale

import ensemble_workbench as ew
from ensemble_workbench import learners
from ensemble_workbench.kernels.learners import perceptron
from tests.helpers import Spy, blobs, messy


def test_the_discriminant_is_scikit_learns():
    X, y = ew.load_dataset("waveform", n_rows=2000)
    ours, theirs = learners.Discriminant().fit(X, y), LinearDiscriminantAnalysis().fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=2e-3)
    scores = np.abs(scale(X) @ ours.directions_)
    np.testing.assert_allclose(scores, np.abs(theirs.transform(X)), atol=0.01)


def test_the_quadratic_discriminant_by_its_definition():
    X, y = ew.load_dataset("wine")
    X, y = scale(X), y.factorize()[0]
    (n, d), groups = X.shape, [X[y == c] for c in range(3)]
    scatter = [len(own) * np.cov(own.T, bias=True) for own in groups]
    logs = [
        np.log(len(own) / n)
        + multivariate_normal(
            own.mean(axis=0), (S + d * sum(scatter) / n) / (len(own) + d) + 0.2 * np.eye(d)
        ).logpdf(X)
        for own, S in zip(groups, scatter, strict=True)
    ]
    found = learners.QuadraticDiscriminant(ridge=0.2).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, softmax(np.transpose(logs), axis=1), atol=1e-10)


class TestNetwork:
    @pytest.mark.parametrize("hidden", [perceptron.TANH, perceptron.LINEAR, perceptron.LOGISTIC])
    @pytest.mark.parametrize("output", [perceptron.SOFTMAX, perceptron.LOGISTIC])
    def test_adams_first_step_goes_against_the_numerical_gradient(self, hidden, output):
        rng, kinds = np.random.default_rng(0), np.array([hidden, perceptron.RELU, output])
        X, y, start = rng.normal(size=(32, 3)), rng.integers(3, size=32), rng.normal(size=51)

        def loss(flat):
            values = X
            for layer, kind in zip(np.split(flat, [16, 36]), kinds, strict=True):
                layer = layer.reshape(values.shape[1] + 1, -1)
                values = perceptron.activate(values @ layer[:-1] + layer[-1], kind)
            truth = np.eye(3, dtype=bool)[y]
            rest = np.log1p(-values[~truth]).sum() if output == perceptron.LOGISTIC else 0
            return -np.log(values[truth]).sum() - rest

        gradient = np.array([loss(start + step) - loss(start - step) for step in 1e-6 * np.eye(51)])
        moved, sizes = start.copy(), np.array([3, 4, 4, 3])
        perceptron.train_perceptron(X, y, np.arange(32)[None], moved, sizes, kinds, 0.1, 0.0)
        clear = np.abs(gradient) > 1e-8
        np.testing.assert_allclose(
            (start - moved)[clear], 0.1 * np.sign(gradient[clear]), rtol=0.01
        )

    def test_it_learns_exclusive_or(self):
        X = np.random.default_rng(0).uniform(-1, 1, (600, 2))
        model = learners.Network(random_state=0).fit(X[:400], X[:400].prod(axis=1) > 0)
        assert model.score(X[400:], X[400:].prod(axis=1) > 0) > 0.93


class TestStockLearners:
    @pytest.mark.parametrize("name", ew.make("stock-learners")())
    def test_each_can_be_cloned_and_bagged(self, name):
        learner = clone(learners.stock_learners()[name])
        X, y = blobs()
        assert (
            ew.make("bagging", learner=learner, n_members=3).fit(X, y == 1).score(X, y == 1) > 0.9
        )

    def test_shapes(self, iris):
        stock = learners.stock_learners()
        assert stock["stump"].fit(*iris).n_leaves_ == 2
        assert [w.shape[1] for w in stock["perceptron"].fit(*iris).layers_] == [10, 5, 3]


class TestMinkovdm:
    @pytest.mark.parametrize("p", [1, 2, 3])
    def test_on_numbers_it_is_minkowski(self, p):
        X, y = blobs(30)
        expected = cdist(minmax_scale(X), minmax_scale(X), "minkowski", p=p)
        np.testing.assert_allclose(ew.make("minkovdm")(X, y, p=p), expected, atol=1e-12)

    def test_categories_by_hand(self):
        X, y = pd.DataFrame({"c": list("aabbccdd")}), [0, 1, 1, 0, 0, 0, 1, 1]
        asked = pd.DataFrame({"c": ["a", "c", "unseen"]})
        expected = [[0, 0, 0.25, 0.25], [0.25, 0.25, 0, 2], [0, 0, 0.25, 0.25]]
        np.testing.assert_allclose(learners.minkovdm(X, y, asked, p=1, q=3)[:, ::2], expected)

    def test_the_learner_votes_by_that_distance(self):
        (X, y), (new, _) = messy(), messy(seed=1)
        y = np.random.default_rng(0).permutation(y)
        model = learners.MinkovdmNeighbours(k=1, p=3, q=1).fit(X, y)
        nearest = learners.minkovdm(X, y, new, p=3, q=1).argmin(axis=1)
        np.testing.assert_array_equal(model.predict(new), y[nearest])


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("euclidean", lambda a, b: (a - b) ** 2),
        ("manhattan", lambda a, b: abs(a - b)),
        ("canberra", lambda a, b: abs(a - b) / (a + b + 1e-99)),
        ("squared-chord", lambda a, b: (a**0.5 - b**0.5) ** 2),
        ("chi-squared", lambda a, b: (a - b) ** 2 / (a + b + 1e-99)),
    ],
)
def test_the_five_distances(name, term):
    (X, y), (new, _) = blobs(spread=3), blobs(spread=4, seed=1)
    unit = lambda Z: ((Z - X.min()) / (X.max() - X.min())).clip(0, 1).to_numpy()  # noqa: E731
    nearest = term(unit(new)[:, None], unit(X)).sum(axis=2).argmin(axis=1)
    model = learners.DistanceNeighbours(distance=name).fit(X, y)
    np.testing.assert_array_equal(model.predict(new), y[nearest])


class TestAdaptiveNeighbours:
    (X, y), (new, _) = blobs(spread=1.8), blobs(spread=1.8, seed=1)

    def vote(self, rows):
        return Counter(self.y[rows].tolist()).most_common(1)[0][0]  # a tie goes to the first met

    def test_each_k_is_the_smallest_that_works_and_a_query_borrows_it(self):
        model = ew.make("a-knn", k_init=2, k_max=9).fit(self.X, self.y)
        Z, Q = ((one - self.X.mean()) / self.X.std() for one in (self.X, self.new))
        degrees = [
            next((k for k in range(2, 9) if self.vote(order[1 : k + 1]) == label), 9)
            for order, label in zip(cdist(Z, Z).argsort(axis=1), self.y, strict=True)
        ]
        assert model.degrees_.tolist() == degrees
        expected = [self.vote(order[: degrees[order[0]]]) for order in cdist(Q, Z).argsort(axis=1)]
        assert model.predict(self.new).tolist() == expected

    def test_answers_do_not_depend_on_which_rows_were_asked_for_before(self, tmp_path):
        first, second, third = (ew.make("a-knn").fit(self.X, self.y) for _ in range(3))
        degrees, expected = first.degrees_, first.predict_proba(self.new)
        singly = [second.predict_proba(self.new[at : at + 1])[0] for at in range(9, -1, -1)]
        np.testing.assert_array_equal(singly[::-1], expected[:10])
        ew.save(second, tmp_path / "model.ew")
        for stored in (ew.load(tmp_path / "model.ew"), pickle.loads(pickle.dumps(third))):
            np.testing.assert_array_equal(vars(stored)["degrees_"], degrees)
            np.testing.assert_array_equal(stored.predict_proba(self.new), expected)

    def test_no_k_grows_where_the_classes_lie_apart(self):
        model = ew.make("a-knn").fit([[0], [1], [3], [50], [51], [53]], [0, 0, 0, 1, 1, 1])
        assert model.degrees_.tolist() == [1] * 6

    def test_a_fixed_k_is_plain_nearest_neighbours(self):
        fixed = ew.make("a-knn", k_init=5, k_max=5).fit(self.X, self.y).predict_proba(self.new)
        plain = learners.Neighbours().fit(self.X, self.y).predict_proba(self.new)
        np.testing.assert_allclose(fixed, plain, atol=1e-8)


class TestBinarization:
    @pytest.mark.parametrize(("scheme", "n_models", "n_rows"), [("ovo", 6, 20), ("ova", 4, 40)])
    def test_models_and_their_rows(self, scheme, n_models, n_rows):
        Spy.reset()
        X, y = np.arange(40.0)[:, None], np.arange(40) % 4
        model = ew.make("class-binarization", learner=Spy(), scheme=scheme).fit(X, y)
        assert len(model.models_) == n_models
        assert {(len(fit["y"]), len(set(fit["y"]))) for fit in Spy.fits} == {(n_rows, 2)}

    @pytest.mark.parametrize(
        ("scheme", "peer"), [("ovo", OneVsOneClassifier), ("ova", OneVsRestClassifier)]
    )
    def test_it_is_scikit_learns(self, scheme, peer):
        X, y = blobs(spread=1.5)
        ours = learners.Binarized(GaussianNB(), scheme=scheme).fit(X, y)
        np.testing.assert_array_equal(ours.predict(X), peer(GaussianNB()).fit(X, y).predict(X))


class TestClusterExperts:
    def test_one_cluster_is_the_plain_learner(self):
        X, y = blobs(spread=1.5)
        alone = ew.make("saeedian-beigy", n_clusters=1).fit(X, y).predict_proba(X)
        np.testing.assert_allclose(alone, learners.SVM().fit(X, y).predict_proba(X))

    def test_each_query_calls_one_member(self):
        X, y = blobs(spread=5)
        Spy.reset()
        model = ew.make("saeedian-beigy", learner=Spy(), random_state=0).fit(X, y)
        model.predict(X)
        assert len(Spy.calls) == 5
        assert all(set(call["asked"]) == set(call["trained"]) for call in Spy.calls)
        assert model.explain(X).index.get_level_values("member").nunique() == 5
