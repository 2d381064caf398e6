"""`diagnose`, against closed forms, brute force and other libraries."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.dataset import Calendar
from mmm.diagnostics.noise import noise_like
from mmm.diagnostics.penalty.cross_validation import cross_validate
from mmm.diagnostics.penalty.problem import Design, Problem
from mmm.diagnostics.penalty.shrinkage import degrees_of_freedom
from mmm.model.ridge import fit_ridge
from tests.small_markets import fit, market


def design_of(columns, target, **changes):
    unlimited = np.full(len(columns), np.inf)
    plain = Design(
        columns=columns,
        target=target,
        train=np.ones(len(target), bool),
        lower=-unlimited,
        upper=unlimited,
        penalties=np.ones(len(columns)),
        intercept="free",
        l1_ratio=0.0,
        lambda_share=1.0,
        channel_sums=np.ones(len(columns)),
    )
    return replace(plain, **changes)


@pytest.fixture(scope="module")
def diagnosis(small_run):
    return mmm.diagnose(small_run)


@pytest.fixture(scope="module")
def problem(diagnosis):
    return Problem.build(diagnosis.run)


def status_of(diagnosis, topic):
    return next(finding.status for finding in diagnosis.findings if finding.topic == topic)


def test_identical_columns_share_the_weight_equally():
    column = np.arange(1.0, 6.0)
    lambdas = np.array([1e-6, 0.1, 1.0, 10.0])
    first, second = design_of(np.array([column, column]), 2 * column).contributions(lambdas).T
    np.testing.assert_allclose(first, second, rtol=1e-7)
    np.testing.assert_allclose(first, 2 / (2 + lambdas / (2 * column).std()), rtol=1e-7)


def test_orthonormal_columns_shrink_by_one_over_one_plus_lambda():
    rng = np.random.default_rng(1000)
    raw = rng.normal(size=(40, 4))
    columns = np.linalg.qr(raw - raw.mean(axis=0))[0].T
    target = rng.normal(size=4) @ columns + rng.normal(0, 0.1, 40)
    # glmnet measures lambda in SDs of the target.
    design, lambdas = design_of(columns, target / target.std()), np.array([0.0, 0.1, 1.0, 10.0])
    expected = np.outer(1 / (1 + lambdas), columns @ design.target)
    np.testing.assert_allclose(design.contributions(lambdas), expected, rtol=1e-9)
    np.testing.assert_allclose(degrees_of_freedom(design, lambdas), 1 + 4 / (1 + lambdas), rtol=1e-9)


@pytest.mark.parametrize(("alpha", "expected"), [(0, 0.44), (10, 0.15), (100, 0.01), (1000, -0.01)])
def test_diabetes_scores_equal_scikit_learns(alpha, expected):
    datasets = pytest.importorskip("sklearn.datasets")
    from sklearn.linear_model import Ridge
    from sklearn.metrics import r2_score
    from sklearn.model_selection import train_test_split

    features, target = datasets.load_diabetes(return_X_y=True)
    train, test = train_test_split(np.arange(len(target)), test_size=0.2, random_state=2)
    # scikit-learn penalises raw coefficients against the RSS; glmnet, standardised ones against its mean.
    factors = 1 / features[train].var(axis=0)
    ours = alpha * target[train].std() * factors.mean() / len(train)
    is_train = np.isin(np.arange(len(target)), train)
    predicted = fit_ridge(features.T, target, np.array([ours]), penalties=factors, train=is_train).predicted[
        0
    ]
    assert round(r2_score(target[test], predicted[test]), 2) == expected
    theirs = Ridge(alpha=alpha).fit(features[train], target[train]).predict(features[test])
    np.testing.assert_allclose(predicted[test], theirs, rtol=1e-8)


@pytest.mark.parametrize(("name", "l1_ratio"), [("ridge", 0.0), ("elastic_net", 0.5), ("lasso", 1.0)])
def test_each_estimator_agrees_with_glmnet(diagnosis, problem, name, l1_ratio):
    pytest.importorskip("glmnetpp")
    (design,), spend = problem.designs, problem.dataset.window_spend[0]
    theirs = fit_ridge(
        design.columns,
        design.target,
        np.array([diagnosis.estimator_lambdas[name]]),
        lower=design.lower,
        upper=design.upper,
        l1_ratio=l1_ratio,
        intercept=design.intercept,
        solver="glmnet",
    )
    contributions = theirs.coefficients[0, -len(design.channel_sums) :] * design.channel_sums
    np.testing.assert_allclose(diagnosis.estimators[name], contributions[: len(spend)] / spend, atol=1e-5)


def test_ols_is_least_squares(diagnosis, problem):
    (design,), spend = problem.designs, problem.dataset.window_spend[0]
    solved = np.linalg.lstsq(np.vstack([np.ones_like(design.target), design.columns]).T, design.target)[0]
    contributions = solved[-len(design.channel_sums) :] * design.channel_sums
    np.testing.assert_allclose(diagnosis.estimators["ols"], contributions[: len(spend)] / spend, atol=1e-4)


@pytest.mark.parametrize(
    ("sections", "own"),
    [
        ({}, "ridge"),
        ({"ridge": {"l1_ratio": 1.0, "penalty": [0, 1]}, "search": {"train_size": 0.8}}, "lasso"),
        ({"ridge": {"l1_ratio": 0.3, "intercept": "none"}, "baseline": "none"}, "elastic_net"),
    ],
)
def test_at_the_searched_lambda_it_is_the_runs_own_model(sections, own):
    run = fit(market(), consensus=False, **sections)
    for model in (run.search.selected, run.search.winners[-1]):
        found, roi = mmm.diagnose(run, model), run.using(model).channels["roi"]
        trace = found.trace[found.trace["lambda"] == found.choices["lambda"][0]]
        np.testing.assert_allclose(trace["roi"], roi, atol=1e-7)
        np.testing.assert_allclose(found.estimators[own], roi, atol=1e-7)


def test_a_panels_markets_add_up_to_the_runs_totals():
    panel = pd.concat([market(seed).assign(region=f"r{seed}") for seed in (1000, 1001)])
    panel.loc[panel["region"] == "r1001", "radio"] = 0.0
    run = fit(panel, data={"market": "region"}, consensus=False)
    found = mmm.diagnose(run)
    np.testing.assert_allclose(found.estimators["ridge"], run.channels["roi"], atol=1e-7)
    assert found.collinearity.channels["vif"].between(1, 3).all()


@pytest.mark.parametrize("l1_ratio", [0.0, 0.5])
@pytest.mark.parametrize("intercept", ["free", "none"])
def test_degrees_of_freedom_are_how_far_the_fit_follows_the_data(l1_ratio, intercept):
    rng = np.random.default_rng(1001)
    columns = rng.normal(1, 1, (5, 30)) + rng.normal(size=30)
    target = np.array([2, -3, 1, 0, 0.5]) @ columns + rng.normal(size=30)
    penalties = np.array([0, 1, 2, 1.5, 0.5])
    design = design_of(
        columns, target, lower=np.zeros(5), penalties=penalties, l1_ratio=l1_ratio, intercept=intercept
    )
    at, step = np.array([0.5]), 1e-6

    def scale(values):
        return values.std() if intercept == "free" else np.sqrt((values**2).mean())

    def fitted(values):
        # A nudge also moves the target's scale, which divides the ridge part: hold both parts as they were.
        lasso, ridge = at * l1_ratio, at * (1 - l1_ratio) * scale(values) / scale(target)
        return (
            replace(design, target=values, l1_ratio=(lasso / (lasso + ridge))[0])
            .fit(lasso + ridge)
            .predicted[0]
        )

    followed = sum((fitted(target + step * nudge) - fitted(target)) @ nudge for nudge in np.eye(30)) / step
    assert degrees_of_freedom(design, at)[0] == pytest.approx(followed, rel=1e-4)
    assert followed < 5


def test_directions_are_the_principal_components(diagnosis, problem):
    (design,), searched = problem.designs, problem.searched_lambda
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(design.columns))[::-1]
    rows = diagnosis.shrinkage[diagnosis.shrinkage["lambda"] == searched]
    np.testing.assert_allclose(rows["eigenvalue"], eigenvalues, atol=1e-9)
    np.testing.assert_allclose(
        rows["kept"], eigenvalues / (eigenvalues + searched / design.target.std()), atol=1e-7
    )


def test_vif_and_condition_number_follow_their_definitions(diagnosis, problem):
    columns, found = problem.designs[0].columns, diagnosis.collinearity
    for index, vif in enumerate(found.channels["vif"], start=len(columns) - len(found.channels)):
        others = np.vstack([np.ones(columns.shape[1]), np.delete(columns, index, axis=0)]).T
        left_over = columns[index] - others @ np.linalg.lstsq(others, columns[index])[0]
        assert vif == pytest.approx(columns[index].var() / left_over.var(), rel=1e-4)
    scores = (columns.T - columns.mean(axis=1)) / columns.std(axis=1)
    assert found.condition_number == pytest.approx(np.linalg.cond(scores), rel=1e-6)


@pytest.mark.parametrize("wobble", [0.0, 0.05])
def test_channels_that_move_together_are_named(wobble):
    table = market()
    table["radio"] = table["tv"] * np.random.default_rng(1002).lognormal(0, wobble, len(table))
    fixed = {"adstock": {"theta": 0.3}, "saturation": {"alpha": 1, "gamma": 0.6}}
    found = mmm.diagnose(fit(table, media=dict.fromkeys(["tv", "search", "radio"], fixed), consensus=False))
    assert list(found.collinearity.channels["confused_with"]) == ["radio", "", "tv"]
    assert status_of(found, "Collinearity") == "review"
    assert "can't tell some channels apart" in found.verdict
    advice = next(one.message for one in found.findings if one.topic == "Collinearity").partition("Give ")[2]
    assert advice.startswith(("tv and radio a pattern", "radio and tv a pattern"))


def test_a_crushing_lambda_is_flagged_and_a_light_one_passes():
    heavy, light = (mmm.diagnose(fit(market(), ridge={"lambda": at}, consensus=False)) for at in (5000, 1))
    for topic in ("Shrinkage", "Bias and variance"):
        assert (status_of(heavy, topic), status_of(light, topic)) == ("review", "pass")
    assert status_of(heavy, "Cross-validation") == "review"
    assert not light.estimators["rank_changes"].any()
    assert heavy.estimators["ridge"].lt(light.estimators["ridge"]).all()


def test_cross_validation_predicts_each_fold_from_the_rows_before_it(problem):
    design = problem.designs[0].without_limits()
    lambdas, rows = np.array([10.0, 1e3, 1e4, 1e6]), len(design.target)
    errors = []
    for fold in np.array_split(np.arange(rows // 2, rows), 5):
        past, level = design.columns[:, : fold[0]], design.target[: fold[0]]
        scores = (design.columns.T - past.mean(axis=1)) / np.where(
            past.std(axis=1) > 0, past.std(axis=1), np.inf
        )
        known = scores[: fold[0]]
        for at in lambdas:
            gram = known.T @ known / len(level) + at / level.std() * np.eye(len(past))
            predicted = level.mean() + scores[fold] @ np.linalg.solve(gram, known.T @ level / len(level))
            errors.append(np.sqrt(np.mean((predicted - design.target[fold]) ** 2)) / np.ptp(design.target))
    by_fold = np.reshape(errors, (5, -1))
    found = cross_validate(replace(problem, designs=(design,)), lambdas)
    np.testing.assert_allclose(found.errors, by_fold.mean(axis=0), rtol=1e-6)
    best = by_fold.mean(axis=0).argmin()
    near = by_fold.mean(axis=0) <= by_fold[:, best].mean() + by_fold[:, best].std(ddof=1) / np.sqrt(5)
    assert (found.minimum, found.one_standard_error) == (lambdas[best], lambdas[near].max())


def test_bias_and_variance_match_least_squares_theory():
    run = fit(market(noise=600), baseline="none", consensus=False)
    (design,), path = Problem.build(run).designs, mmm.diagnose(run).path
    columns = np.vstack([np.ones_like(design.target), design.columns]).T
    solved, (squares,), *_ = np.linalg.lstsq(columns, design.target)
    covariance = squares / (len(columns) - len(solved)) * np.linalg.inv(columns.T @ columns)
    expected = (
        covariance.diagonal()[-3:] @ design.channel_sums**2 / (solved[-3:] ** 2 @ design.channel_sums**2)
    )
    # The bootstrap sees the noise through 14 blocks, so its variance is only good to about a third.
    assert path["variance"].iloc[0] == pytest.approx(expected, rel=0.4)
    assert path["bias_squared"].iloc[0] < 0.05 * expected
    assert path["bias_squared"].iloc[-1] == pytest.approx(1, abs=0.02)
    assert path["variance"].iloc[-1] < 0.01 * expected


def test_fresh_noise_keeps_the_residuals_size_and_persistence():
    residuals = np.convolve(np.random.default_rng(1003).normal(size=2000), 0.7 ** np.arange(30), "valid")
    calendar = Calendar("weekly", pd.Timestamp("2020-01-06").date(), len(residuals))
    noise = noise_like(residuals, calendar, np.random.default_rng(1004))
    np.testing.assert_array_equal(np.abs(noise), np.abs(residuals))
    assert np.corrcoef(noise[1:], noise[:-1])[0, 1] > 0.55
    assert abs(np.corrcoef(noise, residuals)[0, 1]) < 0.2
    shared = noise_like(np.stack([residuals, 2 * residuals]), calendar, np.random.default_rng(1004))
    np.testing.assert_array_equal(shared[1], 2 * shared[0])
