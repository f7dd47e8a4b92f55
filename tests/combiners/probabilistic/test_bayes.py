from graphlib import TopologicalSorter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import CategoricalNB

import ensemble_workbench as ew
from ensemble_workbench import Outputs
from ensemble_workbench.combiners import (
    CIAB,
    BayesLookup,
    BayesNetwork,
    DependencyBayes,
    MajorityVote,
)
from ensemble_workbench.combiners.probabilistic.network import Graphs, k2_score
from tests.combiners.records import accuracy, uneven, voters

same = np.testing.assert_allclose
HELD = voters([0.8, 0.5, 0.6, 0.7], weight=uneven(600))

# Kang (2009): five members' decisions on five rows, whose classes are A to E. Then, for the first
# 1 to 5 members, the percent right under CIAB, and under a vote whose ties count as errors.
KANG = {
    "EX-1": ("ABCDE ABCDE ABCDE ABCDE ABCDE", [20, 20, 20, 20, 20], [20, 0, 0, 0, 0]),
    "EX-2": ("ABCDA BBCDE ACCDE ABDDE ABCEE", [40, 60, 80, 100, 100], [40, 20, 40, 60, 100]),
    "EX-3": ("ABCAA BBCDB CCCDE ADDDE ABEEE", [60, 80, 100, 100, 100], [60, 40, 60, 100, 100]),
    "EX-4": ("ABAAA BBCBB CCCDC DDDDE AEEEE", [80, 100, 100, 100, 100], [80, 60, 100, 100, 100]),
}


def xor():
    votes = np.array(list(product([0, 1], repeat=2)) * 25)
    return Outputs.from_labels(votes).held_out(votes[:, 0] ^ votes[:, 1])


class TestCIAB:
    @pytest.mark.parametrize("example", KANG)
    def test_kangs_examples(self, example):
        decisions, bayes, votes = KANG[example]
        said, truth = np.array([list(row) for row in decisions.split()]), np.array(list("ABCDE"))
        for size in range(1, 6):
            first = said[:, :size]
            assert (
                20 * sum(CIAB(alpha=0).fit(first, truth).predict(first) == truth) == bayes[size - 1]
            )
            voted = MajorityVote(ties="reject").predict(first).filled("?")
            assert 20 * sum(voted == truth) == votes[size - 1]

    @pytest.mark.parametrize("alpha", [1, 0.2])
    def test_it_is_categorical_naive_bayes(self, alpha):
        theirs = CategoricalNB(alpha=alpha).fit(HELD.votes, HELD.sample.y, HELD.sample.weight)
        same(CIAB(alpha=alpha).fit(HELD).predict_proba(HELD), theirs.predict_proba(HELD.votes))

    def test_renaming_a_members_labels_changes_nothing(self):
        renamed, y = HELD.votes.copy(), HELD.sample.y
        renamed[:, 0] = np.array([2, 0, 1])[renamed[:, 0]]
        expected = CIAB().fit(HELD.votes, y).predict_proba(HELD.votes)
        same(CIAB().fit(renamed, y).predict_proba(renamed), expected)

    def test_if_every_class_is_ruled_out_the_priors_answer(self):
        fitted = CIAB(alpha=0).fit([[0, 0], [1, 1], [1, 1], [1, 1]], [0, 1, 1, 1])
        same(fitted.predict_proba([[0, 1]]), [[0.25, 0.75]])

    def test_likelihoods_are_shown_by_name(self):
        said = pd.DataFrame({"tree": list("aab"), "svm": list("abb")})
        table = CIAB(alpha=0).fit(said, list("aab")).likelihoods_
        assert table.loc[("svm", "b")].to_dict() == {"a": 0.5, "b": 1}


class TestLookup:
    def test_it_learns_xor_where_ciab_cannot(self):
        assert accuracy(BayesLookup().fit(xor()), xor()) == 1
        assert accuracy(CIAB().fit(xor()), xor()) == 0.5

    def test_ciab_answers_for_new_tuples_and_settles_ties(self):
        said, y = [[0, 0]] * 3 + [[1, 1]] * 4 + [[0, 1]] * 2, [0] * 3 + [1] * 4 + [0, 1]
        fitted, ciab = BayesLookup().fit(said, y), CIAB().fit(said, y)
        assert fitted.table_.shape == (3, 2)
        same(fitted.predict_proba([[1, 0]]), ciab.predict_proba([[1, 0]]))
        same(fitted.predict_proba([[0, 1]]), [[0.5, 0.5]])
        assert fitted.predict([[0, 1]]) == ciab.predict([[0, 1]]) == 1

    def test_tuples_too_long_for_a_number_are_still_told_apart(self):
        held = voters([0.4] * 90, n=200)
        fitted = BayesLookup().fit(held)
        same(fitted.predict_proba(held), np.eye(3)[held.sample.y])
        new = voters([0.4] * 90, n=20, seed=1)
        same(fitted.predict_proba(new), CIAB().fit(held).predict_proba(new))


class TestDependency:
    def test_order_zero_is_ciab(self):
        expected = CIAB().fit(HELD).predict_proba(HELD)
        same(DependencyBayes(order=0).fit(HELD).predict_proba(HELD), expected)

    def test_full_order_is_the_lookup(self):
        fitted, lookup = DependencyBayes(order=3, alpha=0).fit(HELD), BayesLookup().fit(HELD)
        same(fitted.predict_proba(HELD), lookup.predict_proba(HELD), atol=1e-8)

    def test_a_twin_that_is_tied_to_its_original_adds_nothing(self):
        y, one, twins = HELD.sample.y, HELD.votes[:, :1], HELD.votes[:, [0, 0]]
        fitted = DependencyBayes(alpha=0).fit(twins, y)
        assert fitted.parents_ == {"member 1": [], "member 2": ["member 1"]}
        same(fitted.predict_proba(twins), CIAB(alpha=0).fit(one, y).predict_proba(one))

    def test_unseen_parents_give_a_uniform_factor(self):
        said = Outputs.from_labels([[0, 0], [0, 1], [1, 1], [1, 2]], [0, 1, 2])
        terms = DependencyBayes().fit(said, [0, 1, 2, 2]).terms([[2, 0]])
        same(terms.loc[(0, "member 2")], np.log(1 / 3))


class TestNetwork:
    def test_every_graph_is_acyclic_and_within_its_parents(self):
        genes, generator = Graphs(7, 2), np.random.default_rng(0)
        graphs = genes.draw(10, generator)
        for _ in range(60):
            graphs = genes.mutate(graphs, generator)
            for graph in graphs:
                assert (
                    len(list(TopologicalSorter(dict(enumerate(graph.parents()))).static_order()))
                    == 7
                )
                assert max(map(len, graph.parents())) <= 2
        assert max(len(graph.links) for graph in graphs) > 6

    def test_a_swap_keeps_the_same_pairs_linked(self):
        links = lambda g: {frozenset((p, c)) for c, own in enumerate(g.parents()) for p in own}  # noqa: E731
        for graph in Graphs(6, 3).draw(10, np.random.default_rng(0)):
            swapped = graph.swapped(graph.order[0], graph.order[-1])
            assert links(swapped) == links(graph)
            assert swapped.parents() != graph.parents()

    def test_arcs_from_the_class_to_each_member_give_ciab(self):
        fitted = BayesNetwork(arcs=[("class", name) for name in HELD.names]).fit(HELD)
        same(fitted.predict_proba(HELD), CIAB().fit(HELD).predict_proba(HELD))

    def test_the_blanket_gives_what_the_whole_joint_does(self):
        held = voters([0.8, 0.5, 0.6, 0.7])
        a, b, c, d = held.names
        arcs = [(a, "class"), ("class", b), (c, b), (b, d)]
        fitted = BayesNetwork(arcs=arcs).fit(held)
        table = pd.DataFrame(held.votes, columns=held.names).assign(**{"class": held.sample.y})

        def joint(row):
            chance = 1.0
            for node in table:
                parents = [p for p, child in arcs if child == node]
                given = table[(table[parents] == row[parents]).all(axis=1)]
                chance *= ((given[node] == row[node]).sum() + 1) / (len(given) + 3)
            return chance

        assert fitted.blanket_ == [a, b, c]
        for i in range(4):
            scores = [joint(pd.Series([*held.votes[i], k], table.columns)) for k in range(3)]
            same(fitted.predict_proba(held)[i], scores / np.sum(scores))

    def test_the_score_is_the_chance_of_the_labels_under_laplaces_rule_of_succession(self):
        held, seen, total = voters([0.8, 0.5]), np.ones((3, 3, 3)), 0
        for (first, second), y in zip(held.votes, held.sample.y, strict=True):
            total += np.log(seen[first, second, y] / seen[first, second].sum())
            seen[first, second, y] += 1
        assert k2_score(held)((2, (0, 1))) == pytest.approx(total)
        assert k2_score(xor())((2, (0, 1))) == pytest.approx(-4 * np.log(26))

    def test_a_class_without_arcs_falls_back_on_ciab(self, monkeypatch):
        monkeypatch.setattr(BayesNetwork, "_search", lambda *_: [()] * (len(HELD.names) + 1))
        same(BayesNetwork().fit(HELD).predict_proba(HELD), CIAB().fit(HELD).predict_proba(HELD))

    def test_the_search_finds_the_members_that_matter(self):
        fitted = BayesNetwork().fit(voters([0.8, 1 / 3, 0.8, 1 / 3, 0.8], n=1500))
        assert fitted.blanket_ == ["member 1", "member 3", "member 5"]
        assert (np.diff(fitted.trace_.scores) >= 0).all()

    def test_the_search_finds_a_class_that_only_two_members_together_reveal(self):
        assert accuracy(BayesNetwork().fit(xor()), xor()) == 1
        assert accuracy(MajorityVote(), xor()) <= 0.5

    def test_an_ensemble_drops_the_members_outside_the_blanket(self, iris):
        model = ew.make("bayes-network-combiner", arcs=[("class", "SVM")]).fit(*iris)
        assert model.members_.names == ("SVM",)
        assert model.score(*iris) > 0.9

    @pytest.mark.parametrize(
        ("arcs", "message"),
        [
            ([("class", "nobody")], "a pair from"),
            ([("class", "member 1"), ("member 1", "class")], "cycle"),
        ],
    )
    def test_bad_arcs_are_refused(self, arcs, message):
        with pytest.raises(ValueError, match=message):
            BayesNetwork(arcs=arcs).fit(HELD)
