"""One regression per class, on the members' probabilities for that class."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

from ...core.dataset import Dataset
from ...core.domains import FOLD_RANGE, parameter
from ...core.external.routing import weight_params
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_count, check_number, check_share, parameters
from ...core.run import Run, checkpoint
from ...core.splits import inner_folds
from ...core.training import seeded
from ...typing import Array
from ...utils.warning_filter import ignoring
from ..additive import ByClass
from ..scores import clipped
from .least_squares import Problem, class_sums


@parameters
class StackingC(ByClass):
    """Stacking with one linear regression per class, on the probabilities of that class only.

    For each class c, least squares predicts the indicator [y = c] from the members' probabilities
    of c. The responses are clipped to the range from 0 to 1, and normalised.

    Parameters
    ----------
    nonnegative : bool
        Whether to constrain the coefficients to be non-negative.
    fit_intercept : bool
        Whether each regression has a constant term.
    regressor : regressor or None
        Any scikit-learn regressor, to use instead of least squares. The two options above then have
        no effect.

    Attributes
    ----------
    intercept_ : ndarray of shape (n_classes,)
        The constant term of each regression.
    regressors_ : list of regressors
        One fitted regressor for each class, if `regressor` is given.

    References
    ----------
    Seewald (2002).
    """

    nonnegative: bool = False
    fit_intercept: bool = True
    regressor: Any = None

    @property
    def adds_up(self) -> bool:
        return self.regressor is None

    def check(self, dataset: Dataset) -> None:
        given = self.regressor
        if given is not None and (isinstance(given, type) or not hasattr(given, "get_params")):
            raise TypeError(f"regressor must be a scikit-learn regressor, not {given!r}.")

    def learn(self, held: HeldOut, run: Run) -> None:
        if self.regressor is None:
            sums = class_sums(held, np.arange(held.n_rows))
            problems = [Problem.of(gram, 1, self.fit_intercept) for gram in sums]
            self.coef_ = np.array([one.solve(self.nonnegative)[:, 0] for one in problems])
            self.intercept_ = np.concatenate(list(map(Problem.intercept, problems, self.coef_)))
            return
        regressor, params = seeded(self.regressor, run.seed), {}
        if held.sample.is_weighted:
            params = dict.fromkeys(weight_params(regressor), held.sample.weight)
            if not params:
                raise ValueError("This regressor takes no sample_weight. Choose one that does.")
        self.regressors_ = [
            clone(regressor).fit(held.proba[:, :, c].copy(), (held.sample.y == c) * 1.0, **params)
            for c in range(len(held.classes))
        ]

    def respond(self, outputs: Outputs) -> Array:
        if self.regressor is None:
            return super().respond(outputs)
        columns = [
            one.predict(outputs.proba[:, :, c].copy()) for c, one in enumerate(self.regressors_)
        ]
        return np.column_stack(columns)

    def scores(self, outputs: Outputs) -> Array:
        return clipped(self.respond(outputs))


@parameters
class Penalised(ByClass):
    """StackingC with a penalty, whose one strength for all classes is cross-validated.

    Parameters
    ----------
    fit_intercept : bool
        Whether each regression has a constant term, which is not penalised.
    n_folds : int
        The number of folds for choosing `alpha`.

    Attributes
    ----------
    intercept_ : ndarray of shape (n_classes,)
        The constant term of each regression.
    alpha_ : float
        The strength that is used.
    cv_loss_ : Series
        The cross-validated squared error of each strength, if `alpha` is None.
    """

    alpha: float | None = None
    fit_intercept: bool = True
    n_folds: int = parameter(5, range=FOLD_RANGE)
    alphas: ClassVar[Array]  # the strongest first

    @abstractmethod
    def path(self, problem: Problem, total_weight: float, alphas: Array) -> Array:
        """Return one class's regularisation path, as members by alphas."""

    def check(self, dataset: Dataset) -> None:
        check_count("n_folds", self.n_folds, 2)
        if self.alpha is not None:
            check_number("alpha", self.alpha, positive=True)

    def learn(self, held: HeldOut, run: Run) -> None:
        sums, alphas = class_sums(held, np.arange(held.n_rows)), np.array([self.alpha], np.float64)
        if self.alpha is None:
            self.cv_errors_ = self._cross_validate(held, sums, run)
            alphas = self.alphas[: self.cv_errors_.round(12).argmin() + 1]
        coef, intercept = self._paths(sums, alphas)
        self.alpha_, self.coef_, self.intercept_ = alphas[-1], coef[..., -1], intercept[:, -1]

    def _paths(self, sums: Array, alphas: Array) -> tuple[Array, Array]:
        checkpoint()
        problems = [Problem.of(gram, 1, self.fit_intercept) for gram in sums]
        coef = np.array([self.path(one, sums[0, -1, -1], alphas) for one in problems])
        return coef, np.array(list(map(Problem.intercept, problems, coef)))

    def _cross_validate(self, held: HeldOut, sums: Array, run: Run) -> Array:
        errors, total = np.zeros(len(self.alphas)), 0.0
        for train, test in inner_folds(held.sample, self.n_folds, run.seed):
            tested = class_sums(held, test)
            is_the_rest = len(train) + len(test) == held.n_rows
            trained = sums - tested if is_the_rest else class_sums(held, train)
            coef, intercept = self._paths(trained, self.alphas)
            # The residual is coef . p - [y = c] + intercept.
            residual_coef = np.hstack([coef, -np.ones_like(intercept)[:, None], intercept[:, None]])
            errors += (residual_coef * (tested @ residual_coef)).sum(axis=(0, 1))
            total += tested[0, -1, -1]
        return errors / total

    def scores(self, outputs: Outputs) -> Array:
        return clipped(self.respond(outputs))

    @property
    def cv_loss_(self) -> pd.Series:
        return pd.Series(self.cv_errors_, pd.Index(self.alphas, name="alpha"), name="loss")


@parameters
class RidgeStackingC(Penalised):
    """StackingC with ridge regression, which suits large pools.

    Each class's coefficients w minimise the sum of the squared errors plus alpha sum w^2.

    Parameters
    ----------
    alpha : float or None
        The strength of the penalty. None cross-validates 13 values from 0.001 to 1000.

    References
    ----------
    Reid & Grudic (2009).
    """

    alphas = np.logspace(3, -3, 13)

    def path(self, problem: Problem, total_weight: float, alphas: Array) -> Array:
        A, b = problem.reduced()
        return A.T @ (b / ((A**2).sum(axis=1, keepdims=True) + alphas / total_weight))


@parameters
class LassoStackingC(Penalised):
    """StackingC with the lasso, which sets the coefficients of useless members to zero.

    Each class's coefficients w minimise half the mean squared error plus alpha times the sum of
    their absolute values.

    Parameters
    ----------
    alpha : float or None
        The strength of the penalty. None cross-validates 13 values from 0.00001 to 0.1.
    l1_ratio : float
        The lasso's fraction of the penalty. A value below 1 gives the elastic net, in which the
        rest of the penalty is on sum w^2 / 2.

    References
    ----------
    Reid & Grudic (2009).
    """

    l1_ratio: float = 1.0
    alphas = np.logspace(-1, -5, 13)

    def check(self, dataset: Dataset) -> None:
        super().check(dataset)
        check_share("l1_ratio", self.l1_ratio, positive=True)

    def path(self, problem: Problem, total_weight: float, alphas: Array) -> Array:
        A, b = problem.reduced()
        if not b.any():
            return np.zeros((A.shape[1], len(alphas)))
        A, b = np.asfortranarray(A), b[:, 0].copy()
        # With nearly identical members, coordinate descent keeps moving the coefficients after
        # the error has stopped changing.
        with ignoring(category=ConvergenceWarning):
            return enet_path(
                A,
                b,
                l1_ratio=self.l1_ratio,
                alphas=alphas / len(A),  # enet_path averages over the reduced problem's rows
                precompute=np.ascontiguousarray(A.T @ A),
                Xy=A.T @ b,
                tol=1e-7,
                check_input=False,
            )[1]
