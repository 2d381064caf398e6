"""A few orders a day, against exact Poisson results."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mmm
from mmm.dataset.counts import count_misses, counting_variance
from mmm.diagnostics.validation.recovery import plant

DAYS = 840
IS_ON = np.arange(DAYS) // 10 % 2 == 1


def orders(usual, added, **baseline):
    counts = np.random.default_rng(1).poisson(usual + added * IS_ON)
    dates = pd.date_range("2022-01-03", periods=DAYS)
    config = {
        "data": {"date": "date", "target": "orders", "target_type": "conversions"},
        "media": {"ads": {"adstock": "none", "saturation": "none", "drift": False}},
        "baseline": baseline,
        "search": {"iterations": 20, "trials": 1, "polish": False},
        "consensus": {"chains": 2, "sweeps": 1000},
    }
    return counts, mmm.run(config, pd.DataFrame({"date": dates, "orders": counts, "ads": 50.0 * IS_ON}))


@pytest.fixture(scope="module")
def few():
    return orders(1.0, 1.0)


def test_only_whole_numbers_as_rough_as_chance_makes_them_are_counts():
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, 500).astype(float)
    assert counting_variance(counts) == counts.mean()
    millions = rng.normal(40, 2, 500).round()
    assert not any(map(counting_variance, (counts + 0.5, counts - 1, millions, 1000 * counts)))


@pytest.mark.parametrize(("rate", "count"), [(0.3, 3), (1, 4), (1, 7), (5, 14), (12, 2)])
def test_a_miss_is_as_unlikely_as_poissons_tail_makes_it(rate, count):
    middle = stats.poisson.sf(count, rate) + stats.poisson.pmf(count, rate) / 2
    assert count_misses(np.array(count), np.array(rate)) / rate**0.5 == pytest.approx(
        stats.norm.isf(middle), abs=0.2
    )


def test_the_interval_is_that_of_the_exact_poisson_posterior():
    counts, run = orders(0.5, 0.7, trend=False, season=False, sharp=False)
    rng = np.random.default_rng(0)
    on, off = (rng.gamma(own.sum(), 1 / len(own), 100_000) for own in (counts[IS_ON], counts[~IS_ON]))
    low, high = np.quantile(on - off, [0.05, 0.95]) * IS_ON.sum()
    found = run.channels[["contribution_low", "contribution_high"]].iloc[0]
    assert found.tolist() == pytest.approx([low, high], abs=0.15 * (high - low))


def test_chance_is_no_event_no_outlier_and_no_failure(few):
    _, run = few
    checks = {each.topic: each for each in run.trust.checks}
    assert run.baseline_events.empty
    assert not run.trust.failed
    assert not {"Outliers", "Zero target"} & checks.keys()
    assert checks["Residuals"].status == "pass"
    assert "Chance in such small counts" in checks["Fit"].message


def test_a_forecasts_interval_is_poissons(few):
    _, run = few
    coming = pd.DataFrame({"date": pd.date_range("2024-04-22", periods=28), "ads": 50.0})
    periods = mmm.forecast(run, coming).periods
    assert periods[["predicted_low", "predicted_high"]].median().tolist() == list(
        stats.poisson.interval(0.9, 2)
    )


def test_validation_plants_counts(few):
    truth, dataset = plant(few[1], 0, 4)
    rates = truth.predict(0)[0]
    assert dataset.counting_variances[0] == pytest.approx(rates.mean(), rel=0.1)
    assert np.var(dataset.target[0] - rates) == pytest.approx(rates.mean(), rel=0.2)
