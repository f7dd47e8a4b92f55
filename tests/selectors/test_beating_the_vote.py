"""At their defaults, selectors must find the good members of a pool whose plain vote is wrong."""

import numpy as np
import pytest

import ensemble_workbench as ew
from tests.helpers import Rule

X, new = np.random.default_rng(0).uniform(-1, 1, (2, 600, 2))


def truth(rows):
    return (rows[:, 1] > 0).astype(int)


def right_between(low, high):
    """A member that is right where the first column is in this range, and wrong elsewhere."""
    return Rule(lambda rows: truth(rows) ^ ((rows[:, 0] < low) | (rows[:, 0] >= high)))


def accuracy(id, ranges, **params):
    pool = ew.pools.Mixed([right_between(*ends) for ends in ranges])
    model = ew.make(id, pool=pool, random_state=0, **params).fit(X, truth(X))
    return model.score(new, truth(new))


@pytest.mark.parametrize(
    ("id", "params"),
    [("fuzzy-cluster-select", {}), ("kappa-pruning", {"n": 3}), ("multi-criteria-ga", {})],
)
def test_two_good_members_prevail_over_seven_copies_of_a_poor_one(id, params):
    ranges = [(-0.2, 0.2)] * 7 + [(-0.98, 1), (-1, 0.98)]
    assert accuracy("majority-vote", ranges) < 0.3
    assert accuracy(id, ranges, **params) > 0.95


@pytest.mark.parametrize("id", ["lcw-qp", "gdes-ad"])
def test_each_of_three_local_experts_prevails_in_its_own_region(id):
    ranges = [(-1, -0.3), (-0.4, 0.4), (0.3, 1)]
    assert accuracy("majority-vote", ranges) < 0.3
    assert accuracy(id, ranges) > 0.9
