from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import squareform

import ensemble_workbench as ew
from ensemble_workbench.analysis import compound_diversity, gdb
from ensemble_workbench.selectors import GiacintoRoli
from tests.selectors.static.records import drawn, from_hits, kept, vote_error


def test_the_first_merge_joins_the_pair_with_most_shared_errors():
    held = from_hits([[1, 1, 1, 0, 1], [0, 0, 0, 1, 1], [1, 0, 1, 1, 0], [0, 0, 1, 1, 1]])
    assert GiacintoRoli().fit(held).linkage_[0].tolist() == pytest.approx([1, 3, 0.6, 2])


def test_the_merges_are_scipys_complete_linkage():
    rng = np.random.default_rng(0)
    weight, held = rng.random(60), drawn(0, 12)  # such weights leave no ties
    held = ew.Outputs.from_proba(held.proba).held_out(held.sample.y, None, weight)
    apart = 1 - (~held.hits.T * weight) @ ~held.hits / weight.sum()
    ours = GiacintoRoli().fit(held).linkage_
    assert is_valid_linkage(ours)
    np.testing.assert_allclose(
        ours[:, 2:], linkage(squareform(apart, checks=False), "complete")[:, 2:]
    )


@pytest.mark.parametrize("between", ["compound-diversity", "gdb"])
@pytest.mark.parametrize("seed", range(2))
def test_it_is_the_plain_algorithm(between, seed):
    held = drawn(seed, 7)
    apart = compound_diversity(held, matrix=True).to_numpy()

    def distance(pair):
        a, b = (held.select(one) for one in pair)
        return round(gdb(a, b) if between == "gdb" else compound_diversity(a, other=b), 12)

    def pick(cluster):
        outside = np.setdiff1d(range(7), cluster)
        merit = apart[:, outside].mean(axis=1) if len(outside) else held.accuracy
        return max(cluster, key=lambda t: round(merit[t], 12))

    clusters, candidates = [[t] for t in range(7)], [list(range(7))]
    while len(clusters) > 1:
        a, b = min(combinations(clusters, 2), key=distance)
        clusters = sorted([one for one in clusters if one not in (a, b)] + [sorted(a + b)])
        candidates.append(sorted(map(pick, clusters)))
    selector = GiacintoRoli(between=between)
    members = kept(selector, held)
    assert [np.flatnonzero(one).tolist() for one in selector.trace_.subsets] == candidates
    assert selector.trace_.sizes.tolist() == [7, 6, 5, 4, 3, 2, 1]
    assert members == min(candidates[::-1], key=lambda one: vote_error(held, one))
    assert vote_error(held, members) <= vote_error(held, range(7))


def test_members_that_never_fail_merge_first_under_gdb():
    held = from_hits([[1, 0, 1], [1, 1, 1], [0, 1, 1], [1, 1, 1]])
    assert GiacintoRoli(between="gdb").fit(held).linkage_[0, :3].tolist() == [1, 3, 0]
