from collections import Counter
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_workbench as ew
from ensemble_workbench import Outputs
from ensemble_workbench.combiners import (
    Dempster,
    Disjunctive,
    DuboisPrade,
    ModifiedDempster,
    ModifiedDempsterUniform,
    ProductRule,
    TripletEvidence,
    Yager,
)
from tests.combiners.records import leaning, one_row, two_classes, voters
from tests.helpers import Spy, blobs

same = np.testing.assert_allclose
Z = Outputs.from_proba([[[0.99, 0.01, 0], [0, 0.01, 0.99]]], list("abc"))  # Zadeh's example
HELD = leaning([1, 2, 0])
W = frozenset(range(4))


def masses(rule, outputs=Z):
    return {name: mass for name, mass in rule.masses(outputs).iloc[0].items() if mass > 1e-15}


def fold(meet, functions):
    """The definition: `meet` gives the set that a product goes to, and a factor on it."""

    def two(first, second):
        fused = Counter()
        for B, x in first.items():
            for D, y in second.items():
                A, factor = meet(B, D)
                fused[A] += x * y * factor
        return {A: mass / sum(fused.values()) for A, mass in fused.items()}

    return reduce(two, functions)


def by_priors(priors):
    q = lambda A: sum(priors[c] for c in A)  # noqa: E731
    return lambda B, D: (B & D or W, q(B & D) / q(B) / q(D))


PRIORS = [0.1, 0.2, 0.3, 0.4]
MEETINGS = {
    Dempster: lambda B, D: (B & D or W, bool(B & D)),
    ModifiedDempster: by_priors(PRIORS),
    ModifiedDempsterUniform: by_priors([0.25] * 4),
    Yager: lambda B, D: (B & D or W, 1),
    DuboisPrade: lambda B, D: (B & D or B | D, 1),
    Disjunctive: lambda B, D: (B | D, 1),
}


@pytest.mark.parametrize("rule", MEETINGS)
@given(st.lists(st.sampled_from([0, 0.3, 0.8, 1]), min_size=1, max_size=5), st.integers(0, 99))
def test_each_rule_is_its_definition_on_sets(rule, trust, seed):
    proba = np.random.default_rng(seed).dirichlet(np.ones(4), (40, len(trust)))
    fitted = rule(reliability=trust).fit(proba, np.repeat(range(4), [4, 8, 12, 16]))
    own = [
        {frozenset([c]): r * p[c] for c in W} | {W: 1 - r}
        for r, p in zip(trust, proba[-1], strict=True)
    ]
    expected, found = fold(MEETINGS[rule], own), fitted.masses(proba).iloc[-1]
    for A, mass in expected.items():
        assert found.get(str(set(sorted(A))), 0) == pytest.approx(mass, abs=1e-12)  # noqa: C414
    q = PRIORS if rule is ModifiedDempster else [1] * 4
    kept = {A: m for A, m in expected.items() if A != W or rule is not Disjunctive}
    bets = np.array(
        [sum(m * q[c] / sum(q[k] for k in A) for A, m in kept.items() if c in A) for c in W]
    )
    same(fitted.predict_proba(proba)[-1], bets / bets.sum() if bets.any() else 0.25)


def test_zadehs_example():
    assert masses(Dempster(reliability=1)) == pytest.approx({"{b}": 1})
    assert Dempster(reliability=1).conflict(Z) == pytest.approx(0.9999)
    assert masses(Yager(reliability=1)) == pytest.approx({"{b}": 0.0001, "{a, b, c}": 0.9999})
    unions = {"{b}": 0.0001, "{a, b}": 0.0099, "{b, c}": 0.0099, "{a, c}": 0.9801}
    assert masses(DuboisPrade(reliability=1)) == pytest.approx(unions)
    assert masses(Disjunctive(reliability=1)) == pytest.approx(unions)


@pytest.mark.parametrize("rule", [Dempster, ModifiedDempsterUniform, Yager, DuboisPrade])
def test_an_unreliable_member_has_no_effect(rule):
    expected = rule(reliability=[0.9, 0.7]).predict_proba(HELD.proba[:, [0, 2]])
    same(rule(reliability=[0.9, 0, 0.7]).predict_proba(HELD), expected)


def test_one_unreliable_member_makes_the_disjunctive_rule_ignorant():
    assert masses(Disjunctive(reliability=[1, 0])) == {"{a, b, c}": 1}


@pytest.mark.parametrize("rule", [Dempster(reliability=1), TripletEvidence()])
def test_total_conflict_is_ignorance(rule):
    assert masses(rule, two_classes(1, 0)) == {"{0, 1}": 1}


def test_with_full_trust_dempsters_rules_are_product_rules():
    same(Dempster(reliability=1).predict_proba(HELD), ProductRule().predict_proba(HELD))
    expected = ProductRule(priors="empirical").predict_proba(HELD)
    same(ModifiedDempster(reliability=1).predict_proba(HELD), expected)


def test_with_no_trust_the_modified_rule_gives_the_priors():
    same(ModifiedDempster(reliability=0).predict_proba(HELD), [HELD.priors] * 300)


def test_uniform_priors_differ_from_none():
    outputs = two_classes(1, 1)
    same(ModifiedDempsterUniform(reliability=0.5).predict_proba(outputs)[0, 0], 0.9)
    same(Dempster(reliability=0.5).predict_proba(outputs)[0, 0], 0.875)


def test_reliability_is_accuracy_up_to_a_cap():
    held = voters([1, 0.7])
    same(Dempster().fit(held).reliabilities_, [0.999, held.accuracy[1]])


@pytest.mark.parametrize("n_members", [3, 2000])
def test_joint_yager_ignores_order_and_picks_dempsters_class(n_members):
    proba, joint = leaning([0.1] * n_members, n=40).proba, Yager(reliability=0.9, mode="joint")
    same(joint.predict_proba(proba[:, ::-1]), joint.predict_proba(proba))
    np.testing.assert_array_equal(joint.predict(proba), Dempster(reliability=0.9).predict(proba))


def test_pairwise_yager_depends_on_order():
    rule = Yager(reliability=0.9)
    assert (rule.predict(HELD.proba[:, ::-1]) != rule.predict(HELD)).any()


def test_the_disjunctive_rule_still_ranks_classes_once_nearly_all_mass_is_on_w():
    outputs = two_classes(*[0.01, 0.99] * 500, 0.25)
    same(Disjunctive(reliability=0.5).predict_proba(outputs), [[0.25, 0.75]])


@pytest.mark.parametrize("id", ["dubois-prade", "disjunctive"])
def test_thirteen_classes_are_refused_before_any_member_is_trained(id):
    Spy.reset()
    with pytest.raises(ValueError, match="up to 12 classes"):
        ew.make(id, pool=[Spy()]).fit(np.arange(65.0)[:, None], np.arange(65) % 13)
    assert Spy.fits == []


@pytest.mark.parametrize("reliability", [1.5, [1, 1], "high", None])
def test_bad_reliabilities_are_refused(reliability):
    with pytest.raises(ValueError, match="reliability must"):
        Dempster(reliability=reliability).fit(HELD).predict(HELD)


class TestTriplets:
    def test_an_output_becomes_three_masses(self):
        found = masses(TripletEvidence(), one_row([0.5, 0.3, 0.15, 0.05]))
        assert found == pytest.approx({"{0}": 0.5, "{1}": 0.3, "{0, 1, 2, 3}": 0.2})

    def test_what_lies_below_the_top_two_changes_nothing(self):
        other, rule = [0.1, 0.2, 0.4, 0.3], TripletEvidence()
        expected = rule.predict_proba(one_row([0.5, 0.3, 0.15, 0.05], other))
        same(rule.predict_proba(one_row([0.5, 0.3, 0.01, 0.19], other)), expected)

    def test_with_two_classes_it_is_the_product_rule(self):
        held = leaning([1, 2, 0], n_classes=2)
        same(TripletEvidence().predict_proba(held), ProductRule().predict_proba(held))

    @pytest.mark.parametrize("refocus", [True, False])
    def test_it_is_its_definition_on_sets(self, refocus):
        def triplet(m):
            top = sorted((A for A in m if A != W), key=m.get)[-2:]
            return {A: m[A] for A in top} | {W: 1 - sum(m[A] for A in top)}

        def step(first, second):
            fused = fold(MEETINGS[Dempster], [first, second])
            return triplet(fused) if refocus else fused

        proba = leaning([1] * 5, n=20, n_classes=4).proba
        found = TripletEvidence(refocus=refocus).masses(proba).to_numpy()
        for row, said in zip(found, proba, strict=True):
            m = reduce(step, [triplet({frozenset([c]): p[c] for c in W}) for p in said])
            same(row, [*(m.get(frozenset([c]), 0) for c in W), m[W]], atol=1e-12)


class TestEBoost:
    X, y = blobs(spread=1.5)
    queries = blobs(8, spread=1.5, seed=1)[0]

    @pytest.fixture
    def model(self):
        return ew.make("e-boost", n_members=5, k=3, random_state=0).fit(self.X, self.y)

    def test_it_is_dempsters_rule_on_every_piece(self, model):
        scaled = lambda X: ((X - self.X.mean()) / self.X.std(ddof=0)).to_numpy()  # noqa: E731
        squared = lambda X: ((scaled(X)[:, None] - scaled(self.X)) ** 2).sum(axis=2)  # noqa: E731
        gamma = 1 / np.sort(squared(self.X))[:, 1:4].mean()
        weights, seen = model.members_.row_weights, model.outputs(self.X).votes
        outputs = model.outputs(self.queries)
        found = model.combiner_.masses(outputs).to_numpy()
        same(model.predict_proba(self.queries), found[:, :3] + found[:, 3:] / 3)
        for row, votes, distance in zip(found, outputs.votes, squared(self.queries), strict=True):
            pieces = []
            for t in range(5):
                for j in distance.argsort()[:3]:
                    s = 0.95 * weights[t, j] / weights[:, j].sum() * np.exp(-gamma * distance[j])
                    label = votes[t] if seen[j, t] == self.y[j] else self.y[j]
                    pieces.append({frozenset([label]): s, W: 1 - s})
            m = fold(MEETINGS[Dempster], pieces)
            same(row, [*(m.get(frozenset([c]), 0) for c in range(3)), m[W]], atol=1e-6)

    def test_the_neighbours_mend_what_no_vote_of_stumps_can_draw(self):
        known, (new, truth) = ew.load_dataset("xor"), ew.load_dataset("xor", random_state=1)
        model = ew.make("e-boost", n_members=10, random_state=0).fit(*known)
        vote = ew.combiners.MajorityVote().predict(model.outputs(new))
        assert np.mean(vote == truth) < 0.7 < 0.85 < model.score(new, truth)

    def test_noisy_rows_do_not_outvote_the_other_neighbours(self):
        X, y = ew.load_dataset("saheart")
        result = ew.compare(X, y, ["e-boost"], yardsticks=False)
        assert result.leaderboard["accuracy"].item() > y.value_counts(normalize=True).max()

    def test_a_member_with_no_weight_on_the_neighbours_has_no_effect(self, model):
        fitted, votes = model.combiner_, model.outputs(self.queries).votes.copy()
        answer = lambda: fitted.predict_proba(votes, X=self.queries)  # noqa: E731
        with_it = answer()
        fitted.strength_[:, 2] = 0
        without = answer()
        votes[:, 2] = (votes[:, 2] + 1) % 3
        same(answer(), without)
        assert not np.allclose(with_it, without)

    def test_far_from_the_data_it_knows_nothing_and_adaboost_answers(self, model):
        away = [
            model.combiner_.masses(model.outputs(self.queries + d)).iloc[:, -1] for d in (0, 6, 999)
        ]
        assert away[0].mean() < 0.9 < away[1].min() <= away[2].min() == 1
        boosted = ew.make("adaboost", n_members=5, random_state=0).fit(self.X, self.y)
        same(model.predict_proba(self.queries + 999), boosted.predict_proba(self.queries + 999))
