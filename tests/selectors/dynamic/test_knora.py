from dataclasses import replace

import numpy as np
import pytest

import ensemble_workbench as ew
from ensemble_workbench.combiners import MajorityVote
from ensemble_workbench.selectors import (
    KNOP,
    KnoraE,
    KnoraEW,
    KnoraU,
    KnoraUW,
    OPEliminate,
    OPUnion,
    Region,
)  # fmt: skip
from tests.helpers import region
from tests.selectors.dynamic.records import R, on_a_line, own_units, random_record, weights


class TestKnoraE:
    def test_the_region_shrinks_to_two_and_selects_only_the_first(self):
        held, query = region(R)
        assert KnoraE().fit(held).competence(query)[0].tolist() == [2, 1, 0, 0]
        assert weights(KnoraE(), R) == [1, 0, 0, 0]

    def test_an_always_right_member_is_the_sole_choice(self):
        assert weights(KnoraE(), [*R, (1, 1, 1)]) == [0, 0, 0, 0, 1]

    def test_at_k_1_it_selects_as_knora_u(self):
        one = Region(k=1)
        assert weights(KnoraE(region=one), R) == weights(KnoraU(region=one), R) == [1, 1, 0, 0]

    def test_if_nobody_gets_the_nearest_right_all_vote(self):
        assert weights(KnoraE(), [(0, 1, 1), (0, 0, 0)]) == [1, 1]

    def test_a_miss_on_a_light_row_does_not_end_a_run(self):
        said, query = region([(0, 1, 1), (1, 0, 1)])
        held = said.held_out([1, 1, 1], sample_weight=[0.01, 1, 1])
        assert KnoraE().fit(held).competence(query)[0].tolist() == [3, 1]

    def test_soft_voting_averages_the_selected(self, vehicle):
        X, y, X_test, _ = vehicle
        model = ew.make("knora-e", voting="soft", max_depth=3, random_state=0).fit(X, y)
        chosen = model.explain(X_test[:1]).query("weight > 0")
        assert 0 < len(chosen) < 50
        assert model.predict_proba(X_test[:1]).max() == pytest.approx(chosen.support.mean())


class TestKnoraU:
    def test_votes_on_the_test_region(self):
        assert weights(KnoraU(), R) == [2, 2, 2, 0]

    def test_three_votes_outweigh_two_single_ones(self):
        held, query = region([(1, 1, 1), (1, 0, 0), (0, 0, 1)], votes=[1, 0, 0])
        proba = MajorityVote().predict_proba(query, KnoraU().fit(held).weigh(query))
        assert proba[0] == pytest.approx([0.4, 0.6])

    def test_if_nobody_is_ever_right_all_vote(self):
        assert weights(KnoraU(), [(0, 0, 0), (0, 0, 0)]) == [1, 1]

    def test_with_every_row_as_the_region_it_is_the_accuracy_weighted_vote(self, vehicle):
        X, y, X_test, _ = vehicle
        model = ew.make("knora-u", k=10**6, random_state=0).fit(X, y)
        held = model.selector_.region_.row_numbers_
        accuracy = np.array([member.score(X.iloc[held], y.iloc[held]) for member in model.members_])
        expected = model.outputs(X_test).tally(accuracy) / accuracy.sum()
        assert len(held) == 200
        np.testing.assert_allclose(model.predict_proba(X_test), expected)


class TestWeighted:
    def test_eliminate_selects_as_knora_e_and_agrees_where_the_region_is_whole(self):
        held, queries = random_record(n_members=30, n_queries=200)
        plain, weighted = (rule(region=Region(k=5)).fit(held) for rule in (KnoraE, KnoraEW))
        runs = plain.competence(queries).max(axis=1)
        assert 0 < runs.min() < runs.max() == 5
        np.testing.assert_array_equal(weighted.weigh(queries) > 0, plain.weigh(queries))
        ours, theirs = (one.predict_proba(queries, MajorityVote()) for one in (weighted, plain))
        np.testing.assert_allclose(ours[runs == 5], theirs[runs == 5])
        assert not np.allclose(ours, theirs)
        reduced = KnoraEW(region=Region(k=5), weight_region="reduced").fit(held)
        np.testing.assert_allclose(reduced.predict_proba(queries, MajorityVote()), theirs)

    def test_eliminate_weighs_over_the_full_region(self):
        rule = KnoraEW(region=own_units())
        assert weights(rule, [(1, 0, 1), (1, 0, 0)]) == pytest.approx([1.25, 1])
        assert weights(rule, [(0, 1, 1), (0, 0, 1)]) == pytest.approx([0.75, 0.25])
        assert weights(rule, [(0, 0, 0), (0, 0, 0)]) == [1, 1]

    def test_union_on_the_test_region(self):
        rule = KnoraUW(region=own_units())
        assert weights(rule, R) == pytest.approx([1.5, 1.25, 0.75, 0])
        assert weights(rule, R, (1, -1, 1)) == pytest.approx(weights(KnoraU(), R))
        assert weights(rule, R, (0, 2, 4)) == pytest.approx([1e12, 1e12, 0.75, 0])


@pytest.mark.parametrize("n_classes", [2, 3])
class TestProfiles:
    def test_neighbours_are_the_nearest_profiles(self, n_classes):
        held, queries = random_record(n_classes=n_classes)
        apart = np.sqrt(((queries.proba[:, None] - held.proba) ** 2).sum(axis=(2, 3)))
        near, distance = OPEliminate().fit(held).region_.around(queries)
        np.testing.assert_array_equal(near, apart.argsort(axis=1)[:, :7])
        np.testing.assert_allclose(distance, np.sort(apart, axis=1)[:, :7])

    @pytest.mark.parametrize("rule", [OPEliminate, OPUnion, KNOP])
    def test_features_play_no_part_and_are_not_kept(self, rule, n_classes):
        held, queries = random_record(n_classes=n_classes)
        selector = rule(region=Region(k=5)).fit(held)
        for other in (queries.with_features(queries.rows.matrix + 99), replace(queries, rows=None)):
            np.testing.assert_array_equal(selector.weigh(other), selector.weigh(queries))
        assert not hasattr(selector.region_, "scale_")

    def test_union_takes_few_and_without_a_cap_is_knora_u(self, n_classes):
        held, queries = random_record(n_classes=n_classes)
        assert OPUnion(per_neighbor=2).fit(held).competence(queries).sum(axis=1).max() == 7 * 2
        expected = KnoraU(region=Region(space="profiles")).fit(held).weigh(queries)
        for rule in (OPUnion(per_neighbor=12), KNOP()):
            np.testing.assert_array_equal(rule.fit(held).weigh(queries), expected)


def test_the_profile_rules_prefer_the_members_with_most_support():
    said = [[(1 - p, p)] * 2 for p in (0.6, 0.9, 0.1, 0.7)]
    held, query = on_a_line(said, [1, 1], [(0, 1)] * 4)
    assert OPEliminate().fit(held).weigh(query)[0].tolist() == [1, 1, 0, 1]
    assert OPEliminate(max_members=2).fit(held).weigh(query)[0].tolist() == [0, 1, 0, 1]
    assert OPUnion().fit(held).weigh(query)[0].tolist() == [0, 2, 0, 2]
    assert weights(OPUnion(), [(0, 0, 0)] * 2) == [1, 1]
