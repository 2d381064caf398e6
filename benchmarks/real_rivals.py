"""Simple rivals on the real files. None is tuned. They need Prophet and scikit-learn."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.real_cases import PLANTED, RealCase
from mmm.arrays import Floats

Predict = Callable[[pd.DataFrame], Floats]


def prophet(case: RealCase) -> Predict:
    """Default settings, with spend and controls as regressors, and the config's holidays."""
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = logging.getLogger("prophet").disabled = True
    model = Prophet(uncertainty_samples=0)
    for driver in case.drivers:
        model.add_regressor(driver)
    if country := case.config.get("baseline", {}).get("holidays"):
        model.add_country_holidays(country)
    names = {case.dates.name: "ds", case.target: "y"}
    model.fit(case.data.rename(columns=names))
    return lambda rows: model.predict(rows.rename(columns=names))["yhat"].to_numpy()


def boosted_trees(case: RealCase) -> Predict:
    """Default settings, on spend, controls and the calendar."""
    from sklearn.ensemble import GradientBoostingRegressor

    def features(rows: pd.DataFrame) -> Floats:
        dates = rows[case.dates.name]
        calendar = [(dates - case.dates[0]).dt.days, dates.dt.dayofyear, dates.dt.dayofweek]
        return np.column_stack([rows[case.drivers], *calendar])

    known = case.data.dropna(subset=case.target)
    model = GradientBoostingRegressor(random_state=0).fit(features(known), known[case.target])
    return lambda rows: model.predict(features(rows))


def last_four_weeks(case: RealCase) -> Predict:
    return lambda rows: np.full(len(rows), case.data[case.target].tail(4 * case.rows_a_week).mean())


def year_before(case: RealCase) -> Predict:
    """Rescaled by the last quarter's yearly growth. With too few rows for that, the last four weeks."""
    sales, year, quarter = case.data[case.target].to_numpy(), 52 * case.rows_a_week, 13 * case.rows_a_week
    if len(sales) < year + quarter:
        return last_four_weeks(case)
    growth = sales[-quarter:].sum() / sales[-year - quarter : -year].sum()
    return lambda rows: growth * sales[-year:][: len(rows)]


REGRESSIONS = {"prophet": prophet, "boosted_trees": boosted_trees}
FORECASTERS = REGRESSIONS | {"last_four_weeks": last_four_weeks, "year_before": year_before}


def planted_effects(case: RealCase) -> dict[str, float]:
    """What each regression loses without the planted spend. The naive rule: media is a fifth of sales."""
    effects = {"spend_share": 0.2 * 0.2 * case.data[case.target].sum()}
    for name, fitted in REGRESSIONS.items():
        predict = fitted(case)
        effects[name] = (predict(case.data) - predict(case.data.assign(**{PLANTED: 0.0}))).sum()
    return effects
