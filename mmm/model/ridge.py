"""The ridge fit as glmnet defines it, with Robyn's rule for a negative intercept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.errors import InputError
from mmm.kernels import ridge as kernel

InterceptRule = Literal["non_negative", "free", "none"]
Solver = Literal["builtin", "glmnet"]


@dataclass(frozen=True)
class RidgeFits:
    intercepts: Floats
    """(fits,)."""
    coefficients: Floats
    """(fits, columns), in the columns' own units."""
    predicted: Floats
    """(fits, rows); NaN for a fit that failed."""


def fit_ridge(
    columns: Floats,
    target: Floats,
    lambdas: Floats,
    *,
    lower: Floats | None = None,
    upper: Floats | None = None,
    penalties: Floats | None = None,
    l1_ratio: float = 0.0,
    intercept: InterceptRule = "free",
    train: Mask | None = None,
    solver: Solver = "builtin",
) -> RidgeFits:
    """Fit one design (columns, rows) at each lambda. By default: no limits, equal penalties, all rows."""
    count, fits = len(columns), len(lambdas)
    factors = np.ones(count) if penalties is None else penalties
    ridge = Ridge(
        fixed=columns,
        target=target,
        train=np.ones(len(target), bool) if train is None else train,
        lower=np.full(count, -np.inf) if lower is None else lower,
        upper=np.full(count, np.inf) if upper is None else upper,
        steady_penalties=factors,
        l1_ratio=l1_ratio,
        intercept=intercept,
        solver=solver,
    )
    return ridge.fit([], np.tile(factors, (fits, 1)), np.asarray(lambdas, dtype=np.float64))


def largest_lambda(columns: Floats, target: Floats, l1_ratio: float = 0.0) -> float:
    """The top of glmnet's own path, for columns (columns, rows)."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    spreads = centred.std(axis=1)
    varies = spreads > kernel.CONSTANT * np.abs(columns).max(axis=1)
    pulls = np.abs(centred[varies] @ target) / spreads[varies] / len(target)
    return float(pulls.max(initial=0.0)) / max(l1_ratio, 0.001)


@dataclass(frozen=True, eq=False)
class Ridge:
    """Many fits that share the target and the `fixed` columns. Each fit adds its own columns after those."""

    fixed: Floats
    """(fixed columns, rows)."""
    target: Floats
    train: Mask
    lower: Floats
    """(all columns,), as is `upper`."""
    upper: Floats
    steady_penalties: Floats
    """(fixed columns,): the penalty factor if every fit has the same one, else NaN."""
    l1_ratio: float = 0.0
    intercept: InterceptRule = "non_negative"
    solver: Solver = "builtin"

    def fit(self, own: list[Floats], penalties: Floats, lambdas: Floats) -> RidgeFits:
        """`own` holds an array (fits, rows) for each further column; `penalties` is (fits, all columns)."""
        if self.solver == "glmnet":
            return self._fit_with_library(own, penalties, lambdas)
        fits, rows = len(lambdas), len(self.target)
        explicit = ~self._shared
        totals = penalties.sum(axis=1)
        rates = np.divide(lambdas * penalties.shape[1], totals, out=np.zeros(fits), where=totals > 0)
        designs = kernel.Designs(
            self._stack(self.fixed[explicit[: len(self.fixed)]], own, fits),
            np.ascontiguousarray(penalties[:, explicit] * rates[:, None]),
            rates,
            self.lower[explicit].astype(np.float64),
            self.upper[explicit].astype(np.float64),
            float(self.l1_ratio),
            np.array(self.target, dtype=np.float64),
            self.train.astype(np.float64),
        )
        found = kernel.Solutions(
            np.empty((fits, explicit.sum())),
            np.empty((fits, 1 + self._shared.sum())),
            np.empty((fits, rows)),
            np.empty(fits, np.int64),
        )
        first_try = self._without_intercept if self.intercept == "none" else self._with_intercept
        kernel.solve(designs, first_try, np.arange(fits), found)
        negative = np.flatnonzero(found.status == kernel.NEGATIVE_INTERCEPT)
        if self.intercept == "non_negative" and len(negative):
            kernel.solve(designs, self._without_intercept, negative, found)
        found.predicted[found.status == kernel.FAILED] = np.nan
        coefficients = np.empty(penalties.shape)
        coefficients[:, explicit], coefficients[:, self._shared] = found.explicit, found.shared[:, 1:]
        return RidgeFits(found.shared[:, 0], coefficients, found.predicted)

    @cached_property
    def _shared(self) -> Mask:
        """(all columns,): those that the kernel can solve out in advance."""
        steady = np.zeros(len(self.lower), bool)
        steady[: len(self.fixed)] = np.isfinite(self.steady_penalties)
        return steady & np.isneginf(self.lower) & np.isposinf(self.upper) & (self.l1_ratio == 0)

    @cached_property
    def _with_intercept(self) -> kernel.Rotation:
        return self._rotation(intercept=True)

    @cached_property
    def _without_intercept(self) -> kernel.Rotation:
        return self._rotation(intercept=False)

    def _rotation(self, intercept: bool) -> kernel.Rotation:
        shared = self._shared[: len(self.fixed)]
        train = self.train.astype(np.float64)
        return kernel.rotate(self.fixed[shared], self.steady_penalties[shared], self.target, train, intercept)

    def _stack(self, fixed: Floats, own: list[Floats], fits: int) -> Floats:
        columns = np.empty((fits, len(fixed) + len(own), len(self.target)))
        columns[:, : len(fixed)] = fixed
        for index, column in enumerate(own, start=len(fixed)):
            columns[:, index] = column
        return columns

    def _fit_with_library(self, own: list[Floats], penalties: Floats, lambdas: Floats) -> RidgeFits:
        try:
            from glmnetpp import fit_gaussian_ridge
        except ImportError:
            raise InputError(
                'ridge.solver: glmnet needs that library. In the project folder: pip install ".[glmnet]"'
            ) from None
        if (self.lower > 0).any() or (self.upper < 0).any():
            raise InputError("ridge.solver: glmnet only takes limits that include 0. Use the builtin solver.")
        designs = self._stack(self.fixed, own, len(lambdas))
        intercepts, coefficients = np.empty(len(lambdas)), np.empty(penalties.shape)
        # The library refuses factors that are all 0, which is the same fit as a lambda of 0.
        totals = penalties.sum(axis=1)
        lambdas, penalties = lambdas * (totals > 0), np.where(totals[:, None] > 0, penalties, 1.0)
        for fit, design in enumerate(designs):
            for with_intercept in (self.intercept != "none", False):
                level, coefficients[fit], error = fit_gaussian_ridge(
                    design[:, self.train].T,
                    self.target[self.train],
                    lambdas[fit],
                    alpha=self.l1_ratio,
                    lower_limits=self.lower,
                    upper_limits=self.upper,
                    penalty_factor=penalties[fit],
                    intercept=with_intercept,
                    # glmnet's default tolerance can leave an ROI 40% off when there is no intercept.
                    thresh=1e-20,
                )
                intercepts[fit] = np.nan if error else level
                if level >= 0 or self.intercept != "non_negative":
                    break
        predicted = intercepts[:, None] + np.einsum("fc,fcr->fr", coefficients, designs)
        return RidgeFits(intercepts, coefficients, predicted)
