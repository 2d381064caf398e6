"""The ridge solver against the optimality conditions, and against the glmnet library."""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from mmm.errors import InputError
from mmm.model.ridge import Ridge, fit_ridge, largest_lambda

SEEDS = range(1000, 1025)


@dataclass(frozen=True)
class Problem:
    columns: np.ndarray
    target: np.ndarray
    strength: float
    lower: np.ndarray
    upper: np.ndarray
    penalties: np.ndarray
    l1_ratio: float = 0.0
    intercept: str = "free"

    def solve(self, **more):
        options = {
            name: getattr(self, name) for name in ("lower", "upper", "penalties", "l1_ratio", "intercept")
        }
        return fit_ridge(self.columns, self.target, np.array([self.strength]), **options | more)

    def violation(self, fits):
        """The largest gradient that no limit accounts for, in SDs of the column and of the target."""
        coefficients, has_intercept = fits.coefficients[0], self.intercept != "none"
        residuals = self.target - fits.intercepts[0] - coefficients @ self.columns
        scale = self.target.std() if has_intercept else np.sqrt((self.target**2).mean())
        varies = np.ptp(self.columns, axis=1) > 0
        spreads = np.where(varies, self.columns.std(axis=1), 1)
        rates = self.strength * self.penalties / self.penalties.mean()
        centred = self.columns - has_intercept * self.columns.mean(axis=1, keepdims=True)
        pull = centred @ residuals / len(residuals) / spreads
        pull -= rates * (1 - self.l1_ratio) / scale * spreads * coefficients
        kink = rates * self.l1_ratio
        up = np.where(coefficients < self.upper, pull - np.where(coefficients >= 0, kink, -kink), 0)
        down = np.where(coefficients > self.lower, -pull - np.where(coefficients <= 0, kink, -kink), 0)
        return max(up[varies].max(), down[varies].max(), has_intercept * abs(residuals.mean())) / scale


def random_problem(kind, seed):
    rng = np.random.default_rng(seed)
    rows, count = (15, 30) if kind == "wide" else (rng.integers(40, 150), rng.integers(3, 14))
    columns = rng.normal(size=(count, rows)) + rng.normal(size=rows) + rng.uniform(0, 2, (count, 1))
    if kind == "duplicate":
        columns[1] = columns[0]
    if kind == "constant":
        columns[0], columns[1] = 3.7, 0
    target = rng.normal(size=count) @ columns + rng.normal(size=rows) + rng.normal(0, 3)
    lower = rng.choice([-np.inf, -0.3, 0], count)
    upper = np.where(
        lower == 0, rng.choice([np.inf, 0.5], count), rng.choice([np.inf, np.inf, 0.5, 0], count)
    )
    if kind == "unlimited":
        lower, upper = np.full(count, -np.inf), np.full(count, np.inf)
    penalties = rng.uniform(0.05, 3, count)
    if kind == "unpenalised":
        penalties[rng.choice(count, count // 2, replace=False)] = 0
    if kind == "wild scales":
        units, money = 10 ** rng.uniform(-8, 10, count), 10 ** rng.uniform(-4, 10)
        columns, target = columns * units[:, None], target * money
        lower, upper = lower * money / units, upper * money / units
    return Problem(
        columns,
        target,
        target.std() * 10 ** rng.uniform(-2.5, 0.5),
        lower,
        upper,
        penalties,
        l1_ratio={"elastic net": rng.uniform(0.05, 0.95), "lasso": 1.0}.get(kind, 0.0),
    )


KINDS = [
    "limits",
    "unlimited",
    "unpenalised",
    "elastic net",
    "lasso",
    "duplicate",
    "constant",
    "wide",
    "wild scales",
]


@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize("kind", KINDS)
def test_solutions_are_optimal(kind, intercept):
    for seed in SEEDS:
        problem = replace(random_problem(kind, seed), intercept=intercept)
        fits = problem.solve()
        coefficients = fits.coefficients[0]
        assert ((problem.lower <= coefficients) & (coefficients <= problem.upper)).all()
        assert problem.violation(fits) < 1e-9
        predicted = fits.intercepts[0] + coefficients @ problem.columns
        np.testing.assert_allclose(fits.predicted[0], predicted, atol=1e-9 * problem.target.std())


def test_the_optimality_check_can_fail():
    problem = random_problem("unlimited", 0)
    assert problem.violation(replace(problem, strength=problem.strength * 1.01).solve()) > 1e-6


@pytest.mark.parametrize("intercept", ["free", "none", "non_negative"])
@pytest.mark.parametrize("kind", KINDS)
def test_solutions_equal_glmnets(kind, intercept):
    pytest.importorskip("glmnetpp", reason="the extra [glmnet] is not installed")
    for seed in SEEDS:
        problem = replace(random_problem(kind, seed), intercept=intercept)
        ours, theirs = problem.solve(), problem.solve(solver="glmnet")
        # In SDs of the target. What is left is the library's own convergence.
        sizes = problem.columns.std(axis=1) / problem.target.std()
        np.testing.assert_allclose(ours.coefficients * sizes, theirs.coefficients * sizes, rtol=0, atol=1e-6)
        np.testing.assert_allclose(
            ours.intercepts, theirs.intercepts, rtol=0, atol=1e-6 * problem.target.std()
        )


@pytest.mark.parametrize("l1_ratio", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("kind", ["duplicate", "wide"])
@pytest.mark.parametrize("limited", [True, False])
def test_problems_without_a_unique_solution(kind, l1_ratio, limited):
    for seed in SEEDS:
        problem = replace(random_problem(kind, seed), l1_ratio=l1_ratio)
        penalties = np.r_[0, 0, problem.penalties[2:]] if seed % 2 else np.ones_like(problem.penalties)
        problem = replace(problem, penalties=penalties, strength=problem.strength / 10)
        if not limited:
            problem = replace(problem, lower=problem.lower - np.inf, upper=problem.upper + np.inf)
        fits = problem.solve()
        assert np.isfinite(fits.predicted).all()
        assert problem.violation(fits) < 1e-7
        assert np.abs(fits.coefficients).max() < 1e3


def test_a_negative_intercept_is_dropped_and_a_positive_one_kept():
    dropped = 0
    for seed in SEEDS:
        problem = random_problem("limits", seed)
        is_negative = problem.solve().intercepts[0] < 0
        expected = problem.solve(intercept="none" if is_negative else "free")
        np.testing.assert_array_equal(
            problem.solve(intercept="non_negative").coefficients, expected.coefficients
        )
        dropped += is_negative
    assert 0 < dropped < len(SEEDS)


@pytest.mark.parametrize("kind", ["constant", "limits"])
def test_limits_need_not_include_zero(kind):
    for seed in SEEDS:
        problem = random_problem(kind, seed)
        problem.lower[:3], problem.upper[:3] = [0.4, -2, 0.7], [2, -0.4, 0.7]
        fits = problem.solve()
        assert ((problem.lower <= fits.coefficients) & (fits.coefficients <= problem.upper)).all()
        assert problem.violation(fits) < 1e-9


@pytest.mark.parametrize("solver", ["builtin", "glmnet"])
def test_without_any_penalty_it_is_least_squares(solver):
    if solver == "glmnet":
        pytest.importorskip("glmnetpp", reason="the extra [glmnet] is not installed")
    problem = random_problem("unlimited", 1)
    fits = problem.solve(penalties=0 * problem.penalties, solver=solver)
    expected = np.linalg.lstsq(np.c_[np.ones_like(problem.target), problem.columns.T], problem.target)[0]
    np.testing.assert_allclose(np.r_[fits.intercepts, fits.coefficients[0]], expected, rtol=1e-6)


@pytest.mark.parametrize("offset", [1e4, 1e7])
@pytest.mark.parametrize("kind", ["limits", "unlimited"])
def test_a_columns_level_moves_only_the_intercept(kind, offset):
    problem = random_problem(kind, 2)
    shifted = replace(problem, columns=problem.columns + offset)
    np.testing.assert_allclose(shifted.solve().coefficients, problem.solve().coefficients, rtol=0, atol=1e-6)


def test_rows_left_out_are_predicted_but_not_fitted():
    problem = random_problem("limits", 3)
    train = np.arange(len(problem.target)) % 3 > 0
    fits = problem.solve(train=train)
    alone = replace(problem, columns=problem.columns[:, train], target=problem.target[train]).solve()
    np.testing.assert_allclose(fits.coefficients, alone.coefficients, atol=1e-10)
    np.testing.assert_allclose(fits.predicted[0], alone.intercepts + alone.coefficients[0] @ problem.columns)


def test_a_batch_equals_its_fits_one_by_one():
    problem, rng = random_problem("limits", 4), np.random.default_rng(4)
    fixed, steady = problem.columns[:-2], problem.penalties[:-2].copy()
    own = [column + rng.normal(size=(6, len(column))) for column in problem.columns[-2:]]
    penalties = np.tile(problem.penalties, (6, 1))
    penalties[:, [0, -1]], steady[0] = rng.random((6, 2)), np.nan
    lambdas = 10 ** rng.uniform(-2, 1, 6)
    train = np.ones(len(problem.target), bool)
    batch = Ridge(fixed, problem.target, train, problem.lower, problem.upper, steady).fit(
        own, penalties, lambdas
    )
    for fit in range(6):
        columns = np.vstack([fixed, own[0][fit], own[1][fit]])
        one = replace(problem, columns=columns, penalties=penalties[fit], strength=lambdas[fit])
        expected = one.solve(intercept="non_negative").coefficients[0]
        np.testing.assert_allclose(batch.coefficients[fit], expected, atol=1e-10)


def test_the_largest_lambda_is_where_the_lasso_lets_the_first_column_in():
    problem = random_problem("unlimited", 5)
    top = largest_lambda(problem.columns, problem.target, l1_ratio=1)
    fits = fit_ridge(problem.columns, problem.target, top * np.array([1.001, 0.999]), l1_ratio=1)
    assert np.count_nonzero(fits.coefficients, axis=1).tolist() == [0, 1]


def test_the_library_is_asked_for_by_name(monkeypatch):
    monkeypatch.setitem(sys.modules, "glmnetpp", None)
    with pytest.raises(InputError, match=r"pip install .*\[glmnet\]"):
        random_problem("limits", 0).solve(solver="glmnet")
