import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.svm import LinearSVC

import ensemble_workbench as ew
from ensemble_workbench import Outputs
from ensemble_workbench.combiners import (
    LP1,
    SMLRE,
    DecisionTemplates,
    LassoStackingC,
    RegularizedCWS,
    RegularizedLSG,
    RegularizedWS,
    RidgeStackingC,
    StackingC,
    StackingMLR,
)
from ensemble_workbench.combiners.stacking import least_squares
from ensemble_workbench.core.splits import inner_folds
from tests.combiners.records import accuracy, leaning, shifted, uneven, voters
from tests.helpers import Rule, Spy

same = np.testing.assert_allclose
HELD = leaning([2, 1, 0, 1], weight=uneven(300))
TRUTH, WEIGHT = np.eye(3)[HELD.sample.y], HELD.sample.weight


class TestMLR:
    @pytest.mark.parametrize("wide", [400, 0])
    @pytest.mark.parametrize("fit_intercept", [True, False])
    def test_it_is_the_shortest_least_squares_fit(self, fit_intercept, wide, monkeypatch):
        monkeypatch.setattr(least_squares, "MAX_EIGEN_INPUTS", wide)
        fitted, flat = (
            StackingMLR(fit_intercept=fit_intercept).fit(HELD),
            HELD.proba.reshape(300, -1),
        )
        line = LinearRegression(fit_intercept=fit_intercept).fit(flat, TRUTH, WEIGHT)
        assert fitted.coef_.shape == (3, 12)
        same(fitted.responses(HELD), line.predict(flat), atol=1e-8)
        X = (flat - fit_intercept * np.average(flat, 0, WEIGHT)) * np.sqrt(WEIGHT)[:, None]
        same(
            fitted.coef_.T, np.linalg.pinv(X, 1e-9) @ (TRUTH * np.sqrt(WEIGHT)[:, None]), atol=1e-6
        )

    @pytest.mark.parametrize("fit_intercept", [False, True])
    def test_no_intercept_undoes_the_nonnegative_constraint(self, fit_intercept):
        fitted = StackingMLR(nonnegative=True, fit_intercept=fit_intercept).fit(HELD)
        line = LinearRegression(positive=True, fit_intercept=False)
        flat = HELD.proba.reshape(300, -1)
        assert fitted.coef_.min() >= 0
        same(fitted.responses(HELD), line.fit(flat, TRUTH, WEIGHT).predict(flat), atol=1e-8)

    def test_it_decodes_a_shifted_member(self):
        assert accuracy(StackingMLR().fit(shifted()), shifted()) == 1

    def test_with_two_classes_stackingc_gives_the_same_responses(self):
        held = leaning([2, 1, 0], n_classes=2)
        same(StackingC().fit(held).responses(held), StackingMLR().fit(held).responses(held))

    @pytest.mark.parametrize("responses", [[1.2, 1.7, 0], [-2, -1, -3]])
    def test_the_largest_response_wins_even_where_clipping_hides_it(self, responses):
        fitted = StackingMLR().fit(HELD)
        fitted.coef_[:], fitted.intercept_ = 0, np.array(responses, float)
        assert set(fitted.predict(HELD)) == {1}


@pytest.mark.parametrize("combiner", [StackingC(), RidgeStackingC(), LassoStackingC()])
@pytest.mark.parametrize("error", [-1e-9, 0, 1e-9])
@pytest.mark.parametrize(
    ("responses", "expected"), [([1, 1.4, -1], [0.5, 0.5, 0]), ([0, -1, -2], [1 / 3] * 3)]
)
def test_rounding_error_breaks_no_tie_of_clipped_responses(combiner, error, responses, expected):
    fitted = combiner.fit(HELD)
    fitted.coef_[:], fitted.intercept_ = 0, np.add(responses, error)
    same(fitted.predict_proba(HELD)[0], expected)
    assert set(fitted.predict(HELD)) == {0}


class TestSMLRE:
    def test_the_inputs(self):
        same(
            SMLRE().expand(np.array([[0.5, 0.5], [1, 0]])),
            [[0.5, 0.5, 0.25, 0.25, 1], [1, 0, 1, 0, 0]],
        )
        fitted = SMLRE().fit(HELD)
        assert fitted.coef_.shape == (3, 4 * 7)
        assert fitted.weights_["member 2"].columns[[0, 3, 6]].tolist() == [
            "0",
            "0 x top",
            "entropy",
        ]

    def test_it_fits_no_worse_than_mlr(self):
        error = lambda one: WEIGHT @ ((one.fit(HELD).responses(HELD) - TRUTH) ** 2).sum(1)  # noqa: E731
        assert error(SMLRE()) < error(StackingMLR())


class TestPenalisedStackingC:
    @pytest.mark.parametrize(
        ("ours", "theirs"),
        [
            (RidgeStackingC(alpha=7), Ridge(7)),
            (RidgeStackingC(alpha=7, fit_intercept=False), Ridge(7, fit_intercept=False)),
            (LassoStackingC(alpha=0.01), ElasticNet(0.01, l1_ratio=1, tol=1e-10)),
            (LassoStackingC(alpha=0.02, l1_ratio=0.3), ElasticNet(0.02, l1_ratio=0.3, tol=1e-10)),
        ],
    )
    def test_each_class_is_scikit_learns_regression(self, ours, theirs):
        expected = StackingC(regressor=theirs).fit(HELD).responses(HELD)
        same(ours.fit(HELD).responses(HELD), expected, atol=1e-5)

    def test_a_vanishing_ridge_is_stackingc(self):
        same(RidgeStackingC(alpha=1e-9).fit(HELD).coef_, StackingC().fit(HELD).coef_, atol=1e-8)

    @pytest.mark.parametrize("make", [RidgeStackingC, LassoStackingC])
    def test_a_huge_penalty_predicts_the_priors(self, make):
        same(make(alpha=1e12).fit(HELD).predict_proba(HELD), [HELD.priors] * 300)

    def test_twins_get_equal_ridge_weights(self):
        coef = RidgeStackingC().fit(HELD.proba[:, [0, 0, 1]], HELD.sample.y).coef_
        same(coef[:, 0], coef[:, 1])

    def test_the_lasso_zeroes_noise_and_keeps_a_good_member(self):
        coef = LassoStackingC(alpha=0.02).fit(leaning([3, 0, 0], n=900)).coef_
        assert coef[:, 0].min() > 0.5
        assert not coef[:, 1:].any()

    def test_the_strength_has_the_least_cross_validated_error(self):
        fitted, errors = RidgeStackingC().fit(HELD), np.zeros(13)
        for train, test in inner_folds(HELD.sample, 5, 0):
            for i, alpha in enumerate(np.logspace(3, -3, 13)):
                for c in range(3):
                    line = Ridge(alpha).fit(HELD.proba[train, :, c], TRUTH[train, c], WEIGHT[train])
                    errors[i] += (
                        WEIGHT[test] @ (line.predict(HELD.proba[test, :, c]) - TRUTH[test, c]) ** 2
                    )
        same(fitted.cv_loss_, errors / 300)
        assert fitted.alpha_ == fitted.cv_loss_.idxmin()


FORMS = {  # the weights with the members on the first axis, and the responses that they give
    RegularizedWS: ((2,), lambda w, Z: w @ Z),
    RegularizedCWS: ((2, 3), lambda w, Z: (w * Z).sum(axis=1)),
    RegularizedLSG: ((2, 3, 3), lambda w, Z: np.einsum("tck,ntk->nc", w, Z)),
}


class TestRegularized:
    tiny = leaning([2, 0.5], n=14, weight=uneven(14))

    def objective(self, responses, w, loss, penalty):
        truth = np.eye(3)[self.tiny.sample.y]
        hinge = (responses + 1 - truth).max(axis=1) - (responses * truth).sum(axis=1)
        losses = hinge if loss == "hinge" else ((responses - truth) ** 2).sum(axis=1)
        return self.tiny.sample.weight @ losses / 14 + 0.03 * self.size(w, penalty)

    def size(self, w, penalty):
        if penalty == "group":
            return np.sqrt((w.reshape(2, -1) ** 2).sum(axis=1) + 1e-14).sum()
        return np.sqrt(w**2 + 1e-14).sum() if penalty == "l1" else (w**2).sum()

    def by_slsqp(self, form, loss, penalty):
        """With a slack variable for each row's hinge, and a bound on each weight's size."""
        (shape, respond), truth = FORMS[form], np.eye(3)[self.tiny.sample.y]
        n = np.prod(shape)

        def parts(x):
            w = x[:n].reshape(shape)
            bias = x[n : n + 3] * (form is RegularizedLSG)
            return w, respond(w, self.tiny.proba) + bias, x[n + 3 : n + 17], x[n + 17 :]

        def value(x):
            w, r, slack, bound = parts(x)
            losses = slack if loss == "hinge" else ((r - truth) ** 2).sum(axis=1)
            size = bound.sum() if penalty == "l1" else self.size(w, penalty)
            return self.tiny.sample.weight @ losses / 14 + 0.03 * size

        def room(x):
            w, r, slack, bound = parts(x)
            short = r + 1 - truth - (r * truth).sum(axis=1, keepdims=True)
            return np.r_[(slack[:, None] - short).ravel(), bound - w.ravel(), bound + w.ravel()]

        start, limits = np.full(2 * n + 17, 0.5), {"type": "ineq", "fun": room}
        return minimize(value, start, constraints=limits, tol=1e-10, options={"maxiter": 500}).fun

    @pytest.mark.parametrize("penalty", ["l2", "l1", "group"])
    @pytest.mark.parametrize("loss", ["hinge", "squared"])
    @pytest.mark.parametrize("form", FORMS)
    def test_it_reaches_a_generic_solvers_optimum(self, form, loss, penalty):
        fitted = form(loss=loss, penalty=penalty, alpha=0.03).fit(self.tiny)
        shape, respond = FORMS[form]
        w = fitted.coef_.reshape(3, 2, 3).swapaxes(0, 1) if len(shape) == 3 else fitted.coef_.T
        assert w.shape == shape
        reached = self.objective(fitted.responses(self.tiny), w, loss, penalty)
        assert reached == pytest.approx(self.by_slsqp(form, loss, penalty), abs=5e-4)
        uniform = np.full(shape, 0.5)
        assert reached <= self.objective(respond(uniform, self.tiny.proba), uniform, loss, penalty)

    def test_squared_l2_cws_is_ridge_stackingc(self):
        ours = RegularizedCWS(loss="squared", alpha=0.01).fit(HELD)
        same(ours.coef_, RidgeStackingC(alpha=3, fit_intercept=False).fit(HELD).coef_, atol=1e-5)

    def test_hinge_l2_lsg_is_a_crammer_singer_machine(self):
        held = leaning([2, 1], n=150)
        flat = held.proba.reshape(150, -1)
        # A large constant column leaves liblinear's intercept nearly free of the penalty.
        machine = LinearSVC(
            multi_class="crammer_singer",
            C=1 / 3,
            intercept_scaling=5,
            max_iter=100_000,
            random_state=0,
        ).fit(flat, held.sample.y)
        ours = RegularizedLSG(alpha=0.01, tolerance=1e-5).fit(held)
        same(ours.coef_, machine.coef_, atol=0.01)

    def test_the_group_penalty_drops_whole_members(self):
        fitted = RegularizedCWS(penalty="group", alpha=0.05).fit(leaning([3, 0, 3, 0], n=900))
        assert (fitted.coef_ != 0).sum(axis=0).tolist() == [3, 0, 3, 0]
        assert fitted.needed().tolist() == [0, 2]

    def test_only_lsg_decodes_a_shifted_member(self):
        held = shifted(4)
        lsg = RegularizedLSG().fit(held)
        assert (lsg.coef_.size, lsg.intercept_.size, accuracy(lsg, held)) == (16, 4, 1)
        assert accuracy(RegularizedWS().fit(held), held) <= 0.25

    def test_the_strength_has_the_least_held_out_loss(self):
        fitted = RegularizedWS().fit(HELD)
        assert fitted.alpha_ == fitted.cv_loss_.idxmin() < 1


class TestLP1:
    @pytest.mark.parametrize("penalty", [0.02, 1, 50])
    @pytest.mark.parametrize(
        "held",
        [
            leaning([2, 1, 0, 1], n=900, weight=uneven(900)),
            voters([0.6] * 9, n=900),
            leaning([1, 1], n=30),
        ],
        ids=["probabilities", "votes", "few rows"],
    )
    def test_it_reaches_the_optimum_of_the_whole_programme(self, held, penalty):
        (n, n_members, _), y = held.shape, held.sample.y
        leads = (held.proba[np.arange(n), :, y, None] - held.proba).swapaxes(1, 2)[
            y[:, None] != range(3)
        ]
        cost = penalty * held.sample.weight
        A = np.hstack([leads, np.eye(n).repeat(2, axis=0)])
        whole = linprog(np.r_[np.ones(n_members), cost], -A, -np.ones(2 * n))
        w = LP1(penalty=penalty).fit(held).coef_
        if whole.x[:n_members].any():
            shortfall = (1 - leads @ w).reshape(n, 2).max(axis=1).clip(0)
            assert w.sum() + cost @ shortfall == pytest.approx(whole.fun, rel=1e-7)
        else:
            same(w, np.eye(n_members)[held.accuracy.argmax()])

    def test_a_perfect_member_takes_all_the_weight_and_the_others_are_never_called(self):
        X, y = np.arange(90.0)[:, None], np.arange(90) % 3
        pool = {"spy": Spy(), "perfect": Rule(lambda X: X[:, 0].astype(int) % 3)}
        model = ew.make("lp1", pool=pool, penalty=100).fit(X, y)
        Spy.reset()
        assert model.combiner_.weights_.to_dict() == pytest.approx({"spy": 0, "perfect": 1})
        assert (model.score(X, y), model.members_.names, Spy.calls) == (1, ("perfect",), [])


class TestTemplates:
    def test_it_decodes_a_shifted_member(self):
        assert accuracy(DecisionTemplates().fit(shifted()), shifted()) == 1

    def test_the_score_is_one_less_the_mean_squared_difference(self):
        means = [np.average(HELD.proba, 0, WEIGHT * TRUTH[:, c]) for c in range(3)]
        expected = 1 - ((HELD.proba[:, None] - np.array(means)) ** 2).mean(axis=(2, 3))
        same(DecisionTemplates().fit(HELD).combine(HELD), expected)

    def test_a_class_with_no_rows_never_wins(self):
        held = Outputs.from_proba(HELD.proba).held_out(HELD.sample.y % 2)
        assert not DecisionTemplates().fit(held).predict_proba(held)[:, 2].any()
