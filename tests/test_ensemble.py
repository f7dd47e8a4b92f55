"""`Ensemble`, `make` and the workbench fill in the parts that are left out by one rule."""

import pytest

import ensemble_workbench as ew
from ensemble_widgets.model.assembly import assemble
from ensemble_widgets.model.field_groups import Design
from ensemble_widgets.model.menu import Menu
from ensemble_widgets.model.step import Step
from ensemble_workbench.catalogue.entries import entries, load
from ensemble_workbench.study.comparison.baselines import with_baselines

MENU = Menu()


def parts_of(model):
    return model.used_pool().describe(), type(model.part("combiner")).__name__


def by_hand(**ids):
    return ew.Ensemble(**{role: load(entries()[id].recipe)() for role, id in ids.items()})


def in_the_workbench(**ids):
    return assemble(Design(**{role: Step(id) for role, id in ids.items()}), MENU, 0)


@pytest.mark.parametrize("id", MENU.ids("pool", "selector", "combiner"))
def test_a_method_alone_gets_the_same_parts_everywhere(id):
    alone = {MENU.role(id): id}
    assert parts_of(by_hand(**alone)) == parts_of(ew.make(id))
    assert parts_of(in_the_workbench(**alone)) == parts_of(ew.make(id))


@pytest.mark.parametrize(
    ("ids", "pool", "combiner"),
    [
        ({}, "50 bagged trees", "MajorityVote"),
        ({"combiner": "majority-vote"}, "5 mixed learners", "MajorityVote"),
        ({"combiner": "lp-adaboost"}, "50 boosted trees", "LPAdaBoost"),
        ({"selector": "kang-selection"}, "50 bagged trees", "CIAB"),
        ({"selector": "single-best"}, "50 bagged trees", "SumRule"),
        ({"selector": "n-best", "combiner": "sum-rule"}, "50 bagged trees", "SumRule"),
        ({"selector": "n-best", "combiner": "stackingc"}, "5 mixed learners", "StackingC"),
        ({"selector": "n-best", "combiner": "lp-adaboost"}, "50 boosted trees", "LPAdaBoost"),
        ({"selector": "knora-u", "combiner": "max-rule"}, "50 forest trees", "MaxRule"),
        ({"pool": "rotation-forest"}, "50 rotated trees", "SumRule"),
        ({"pool": "rotation-forest", "selector": "ola"}, "50 rotated trees", "MajorityVote"),
    ],
    ids=str,
)
def test_the_rule(ids, pool, combiner):
    model = by_hand(**ids)
    assert parts_of(model) == parts_of(in_the_workbench(**ids)) == (pool, combiner)
    for role, id in ids.items():
        others = {other: getattr(model, other) for other in ids if other != role}
        assert parts_of(ew.make(id, **others)) == (pool, combiner)


def test_a_parameter_of_bagged_trees_is_short_for_that_pool():
    short, long = ew.make("ola", n_members=9), ew.make("ola", pool=ew.pools.Bagging(n_members=9))
    assert short.identity() == long.identity()
    assert ew.make("knora-u", n_members=9).used_pool().describe() == "9 forest trees"


def test_the_plain_vote_is_a_vote_whatever_the_pool_prescribes():
    candidates = with_baselines({"rotated": ew.make("rotation-forest")}, yardsticks=True)
    (vote,) = (one.model for one in candidates if one.name == "plain vote")
    assert parts_of(vote) == ("50 rotated trees", "MajorityVote")
