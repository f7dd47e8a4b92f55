import pytest

import ensemble_workbench as ew
from ensemble_workbench.experiments import cluster_select as study

EACH = pytest.mark.parametrize("learner", ["tree", "perceptron"])


@pytest.mark.parametrize(
    ("learner", "means"), [("tree", [84.54, 85.16, 82.88]), ("perceptron", [85.52, 85.50, 86.10])]
)
def test_the_published_rows_give_the_published_means(learner, means):
    found = study.published(learner)[["adaboost", "bagging", "giacinto-roli"]].mean()
    assert found.tolist() == pytest.approx(means, abs=0.011)


@EACH
def test_we_ran_their_methods_on_their_tables(learner):
    theirs, ours = study.published(learner).drop("galaxy"), study.stored(learner)
    assert ours.index.tolist() == theirs.index.tolist() == list(study.TABLES)
    assert set(theirs) == set(study.ten_methods(learner))
    assert set(ours) == set(theirs) | set(study.controls(learner))
    assert ours.notna().all(axis=None)


@EACH
@pytest.mark.parametrize("parameter", study.SWEEPS)
def test_a_sweep_changes_one_setting_and_all_of_it_is_stored(learner, parameter):
    values = list(study.SWEEPS[parameter])
    for value, model in zip(values, study.swept(learner, parameter).values(), strict=True):
        found = [model.selector.n_clusters, model.pool.rate, model.pool.n_members]
        wanted = {"n_clusters": 11, "rate": 0.5, "n_members": 151} | {parameter: value}
        assert found == list(wanted.values())
    assert study.stored(learner, parameter).columns.tolist() == values


def test_the_scores_are_those_of_compare():
    methods = study.ten_methods("tree", n_members=15) | study.controls("tree", n_members=15)
    found = study.score(methods, ["iris"]).set_index("method")
    alone = ew.compare(*ew.load_dataset("iris"), {"one": methods["arc-x4+center"]}, cv=4)
    expected = 100 * alone.leaderboard["accuracy"]["one"]
    assert found.index.tolist() == list(methods)
    assert found["accuracy"]["arc-x4+center"] == pytest.approx(expected, abs=0.005)
    assert found["members"][["bagging", "any eleven"]].tolist() == [15, 11]


def test_a_failed_method_stops_the_run():
    with pytest.raises(RuntimeError, match="n_clusters"):
        study.score({"broken": ew.make("cluster-select", n_members=3, n_clusters=0)}, ["iris"])
