from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ensemble_workbench as ew
from ensemble_workbench import Outputs
from ensemble_workbench.combiners import SMM5, Grading, MetaDecisionTree, StackingMLR
from ensemble_workbench.combiners.stacking.coverage import leaf_coverage
from ensemble_workbench.combiners.stacking.smm5 import ModelTree, _regress, _smoothed
from ensemble_workbench.combiners.stacking.splits import Splits, grow, presorted
from tests.combiners.records import accuracy, leaning, uneven, voters
from tests.helpers import blobs

same = np.testing.assert_allclose


@pytest.mark.parametrize("by_deviation", [True, False])
@given(st.integers(0, 999), st.sampled_from([3, 1000]), st.integers(1, 4))
def test_every_split_is_the_best_of_all_cuts(by_deviation, seed, n_values, min_leaf):
    rng = np.random.default_rng(seed)
    X, weight = rng.integers(n_values, size=(30, 2)).astype(float), rng.integers(1, 4, 30) * 1.0
    kind = rng.choice(4, 30, p=[0.6, 0.2, 0.1, 0.1]) * 1.0
    values = np.c_[kind, kind**2] if by_deviation else np.c_[kind % 2, kind // 2]

    def impurity(rows):
        means = np.average(values[rows], 0, weight[rows])
        each = np.sqrt(max(means[1] - means[0] ** 2, 0)) if by_deviation else 1 - means.max()
        return weight[rows].sum() * each

    columns, order = presorted(X)
    tree, spans = grow(
        columns, order, weight, kind if by_deviation else values > 0, 2 * min_leaf, min_leaf
    )
    feature, threshold, left = tree.feature, tree.threshold, tree.left
    for node, (start, end) in enumerate(spans):
        rows = order[0, start:end]
        cuts = [column <= value for column in X[rows].T for value in set(column)]
        both = lambda cut, rows=rows: impurity(rows[cut]) + impurity(rows[~cut])  # noqa: E731
        lawful = [both(cut) for cut in cuts if min_leaf <= cut.sum() <= len(rows) - min_leaf]
        reached = both(X[rows, feature[node]] <= threshold[node]) if left[node] else impurity(rows)
        assert reached == pytest.approx(min([impurity(rows), *lawful]), abs=1e-5)


def halves(n=400, seed=0):
    """Two members, each right on its own half of a line, and wrong on the other."""
    rng = np.random.default_rng(seed)
    X, y = rng.uniform(-1, 1, (n, 1)), rng.integers(2, size=n)
    right = np.c_[X < 0, X >= 0]
    return X, y, right, np.where(right, y[:, None], 1 - y[:, None])


class TestMetaDecisionTree:
    def test_every_prediction_is_the_named_members(self):
        held, new = leaning([1, 1, 2]), leaning([1, 1, 2], seed=1)
        fitted = MetaDecisionTree().fit(held)
        lines = fitted.explain(new).query("weight == 1").reset_index()
        assert lines.member.tolist() == fitted.nodes_.answer[lines.node].tolist()
        assert lines.member.nunique() > 1
        named = [new.names.index(name) for name in lines.member]
        same(fitted.predict_proba(new), new.proba[np.arange(300), named])
        assert fitted.nodes_.rows.min() >= 5

    def test_a_perfect_member_gives_one_leaf(self):
        assert MetaDecisionTree().fit(leaning([1, 30, 1])).rules_ == "always: member 2 (300 rows)"

    def test_members_that_are_right_when_confident_give_a_small_perfect_tree(self):
        _, y, right, votes = halves()
        top = np.where(right, 0.9, 0.6)[..., None]
        held = Outputs.from_proba(np.where(np.eye(2)[votes], top, 1 - top), names="AB").held_out(y)
        fitted = MetaDecisionTree().fit(held)
        assert accuracy(fitted, held) == 1
        assert fitted.rules_.splitlines() == [
            f"top probability of A <= 0.75: B ({right[:, 1].sum()} rows)",
            f"top probability of A > 0.75: A ({right[:, 0].sum()} rows)",
        ]

    def test_labels_are_never_tested(self):
        assert len(MetaDecisionTree().fit(voters([0.7, 0.6, 0.6])).nodes_) == 1

    def test_features_are_tested_on_request(self):
        X, y, _, votes = halves()
        fitted = MetaDecisionTree(use_features=True).fit(votes, y, X=X)
        assert (fitted.predict(votes, X=X) == y).all()
        assert fitted.rules_.startswith("x0 <=")

    def test_the_rows_behind_a_trees_estimate_are_tested(self):
        _, y, right, votes = halves()
        coverage = np.c_[np.where(right[:, 0], 0.3, 0.01), np.full(400, np.nan)]
        held = replace(Outputs.from_labels(votes), get_query=lambda _: coverage).held_out(y)
        assert MetaDecisionTree().fit(held).rules_.startswith("leaf share of member 1 <=")

    @pytest.mark.parametrize(
        "tree", [ew.learners.Tree(max_depth=1), DecisionTreeClassifier(max_depth=1)]
    )
    def test_a_tree_reports_the_share_of_its_rows_in_each_leaf(self, tree):
        X, y = np.arange(20.0)[:, None], np.arange(20) < 5
        model = ew.make("sum-rule", pool=[tree, ew.learners.NaiveBayes()]).fit(X, y)
        same(leaf_coverage(model.outputs([[0], [19]])), [[0.25, np.nan], [0.75, np.nan]])


class TestModelTrees:
    def fit(self, X, y):
        return ModelTree.fit(*presorted(X), y, np.ones(len(y)))

    def test_linear_leaves_fit_a_v_far_better_than_a_line_or_constant_leaves(self):
        X, new = np.random.default_rng(0).uniform(-1, 1, (2, 4000, 1))
        tree, y = self.fit(X, abs(X[:, 0])), abs(X[:, 0])
        error = lambda model: np.mean((model.predict(new) - abs(new[:, 0])) ** 2)  # noqa: E731
        n_leaves = (tree.splits.left == 0).sum()
        steps = DecisionTreeRegressor(max_leaf_nodes=n_leaves).fit(X, y)
        assert 4 * error(tree) < error(steps) < error(LinearRegression().fit(X, y))

    def test_a_plane_is_pruned_to_its_regression(self):
        X = np.random.default_rng(0).normal(size=(300, 2))
        same(self.fit(X, X @ [2, -1] + 3).models, [[2, -1, 3]], atol=1e-6)

    @pytest.mark.parametrize("seed", range(4))
    def test_terms_are_dropped_while_akaikes_criterion_falls(self, seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60, 6)) + rng.normal(size=(60, 1))
        y = X[:, :3] @ [1, -0.5, 0.2] + rng.normal(size=60)
        line = lambda terms: LinearRegression().fit(X[:, terms], y)  # noqa: E731
        error = lambda terms: np.sum((line(terms).predict(X[:, terms]) - y) ** 2)  # noqa: E731
        akaike = lambda terms: error(terms) / error(range(6)) * (60 - 7) + 2 * len(terms)  # noqa: E731
        terms = np.arange(6)
        while True:
            fewer = np.delete(terms, abs(line(terms).coef_ * X.std(axis=0)[terms]).argmin())
            if akaike(fewer) >= akaike(terms):
                break
            terms = fewer
        coef = _regress(X.T, y, np.ones(60))[0]
        assert np.flatnonzero(coef).tolist() == terms.tolist() != list(range(6))
        same(coef[terms], line(terms).coef_, atol=1e-6)

    def test_smoothing_runs_from_the_leaf_to_the_root(self):
        splits = Splits(
            np.zeros(5), np.zeros(5), np.array([1, 0, 3, 0, 0]), np.array([50, 20, 30, 5, 25])
        )
        smoothed = _smoothed(splits, np.array([[1.0], [2], [4], [8], [16]]))[:, 0]
        assert smoothed[1] == pytest.approx((20 * 2 + 15 * 1) / 35)
        assert smoothed[3] == pytest.approx((30 * (5 * 8 + 15 * 4) / 20 + 15 * 1) / 45)

    def test_there_is_a_tree_for_each_class(self):
        fitted = SMM5().fit(leaning([3, 2], n_classes=4))
        assert len(fitted.trees_) == 4
        assert list(fitted.rules_) == [0, 1, 2, 3]
        assert "p(2) of member 1" in fitted.rules_[2]
        assert accuracy(fitted, leaning([3, 2], n_classes=4, seed=1)) > 0.9

    def test_it_learns_an_interaction_that_no_vote_or_single_regression_can(self):
        votes = np.random.default_rng(0).integers(2, size=(400, 2))
        held = Outputs.from_labels(votes).held_out(votes[:, 0] ^ votes[:, 1])
        assert accuracy(SMM5().fit(held), held) == 1
        assert accuracy(StackingMLR().fit(held), held) < 0.8


class TestGrading:
    @pytest.mark.parametrize("grader", [None, DecisionTreeClassifier()])
    def test_members_that_are_each_right_on_half_the_space(self, grader):
        (X, y, _, votes), (new, truth, _, said) = halves(), halves(seed=1)
        fitted = Grading(grader=grader).fit(votes, y, X=X)
        assert np.mean(fitted.predict(said, X=new) == truth) > 0.98

    def test_the_shared_search_gives_each_members_own_neighbour_classifier(self):
        X, held = StandardScaler().fit_transform(blobs(600)[0]), voters([0.8, 0.5])
        fit = lambda grader: Grading(grader=grader).fit(held.votes, held.sample.y, X=X)  # noqa: E731
        same(
            fit(None).grades(held.votes, X=X), fit(KNeighborsClassifier(10)).grades(held.votes, X=X)
        )

    @pytest.mark.parametrize(
        ("n_right", "shares"), [([9, 6, 4], [0.6, 0.4, 0]), ([4, 1, 5], [0.4, 0.1, 0.5])]
    )
    def test_who_votes_and_by_how_much(self, n_right, shares):
        votes = Outputs.from_labels((np.arange(10)[:, None] >= n_right) * 1, [0, 1, 2])
        fitted = Grading().fit(votes, np.zeros(10, int), X=uneven(10)[:, None])
        same(fitted.predict_proba([[0, 1, 2]], X=[[0.0]]), [shares])
