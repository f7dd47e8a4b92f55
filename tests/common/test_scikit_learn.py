"""Promise 1: scikit-learn's estimator checks, for every classifier."""

import re

import pytest
from sklearn.utils.estimator_checks import check_estimator

import ensemble_workbench as ew
from ensemble_workbench.catalogue import entry
from ensemble_workbench.catalogue.entries import WEIGHTS_ARE_NOT_REPEATS
from tests.helpers import CLASSIFIERS, small

LEARNERS = [getattr(ew.learners, name)() for name in ew.learners.__all__ if name[0].isupper()]
WEIGHT_EQUIVALENT = {
    "Discriminant", "DistanceNeighbours", "GradientBoosting", "NaiveBayes", "NearestMean",
    "QuadraticDiscriminant", "Tree",
}  # fmt: skip


def check_strictly(model, exemptions):
    """scikit-learn itself lets an expected failure pass, or fail in any way."""
    expected = {name: one for one in reversed(exemptions) for name in one.tests}
    expected = {name: one for name, one in expected.items() if name.startswith("check_")}
    reasons = {name: one.reason for name, one in expected.items()}
    results = check_estimator(model, expected_failed_checks=reasons)
    failures = [one for one in results if one["status"] == "xfail"]
    assert {one["check_name"] for one in failures} == set(expected)
    for failure in failures:
        if not re.search(expected[failure["check_name"]].error, str(failure["exception"])):
            raise failure["exception"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The first member's error")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
class TestEstimatorChecks:
    @pytest.mark.parametrize("id", CLASSIFIERS)
    def test_method(self, id):
        check_strictly(small(id), entry(id).exemptions)

    @pytest.mark.parametrize("learner", LEARNERS, ids=repr)
    def test_learner(self, learner):
        equivalent = type(learner).__name__ in WEIGHT_EQUIVALENT
        check_strictly(learner, [] if equivalent else [WEIGHTS_ARE_NOT_REPEATS])
