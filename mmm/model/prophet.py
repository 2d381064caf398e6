"""Robyn's two-stage baseline: Prophet is fitted to the target alone, and its parts become columns."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Ints
from mmm.config.fitting import BaselineConfig
from mmm.dataset import Calendar, Dataset
from mmm.dataset.holidays import DatedHoliday, count_by_period, holiday_days
from mmm.errors import InputError

_PROPHETS_NAMES = {"trend": "trend", "season": "yearly", "weekday": "weekly", "holidays": "holidays"}
# Prophet's own defaults, which `baseline.flexibility` multiplies.
_CHANGEPOINT_PRIOR, _SEASON_PRIOR = 0.05, 10.0


@dataclass(frozen=True)
class Decomposition:
    """Prophet's view of one market, in the target's units."""

    columns: dict[str, Floats]
    """Each part that was asked for, on every row of the calendar."""
    categories: dict[str, dict[str, float]]
    """For each text control: the effect of each category over the lowest one."""


def prophet_columns(dataset: Dataset, settings: BaselineConfig, calendar: Calendar) -> dict[str, Floats]:
    """Each part that the settings ask for, as (markets, rows of `calendar`), which may run past the data."""
    days = {region: holiday_days(region, calendar) for region in settings.regions}
    counts = [each for own in days.values() for each in count_by_period(own, calendar).values()]
    wanted = {
        "trend": settings.trend,
        "season": settings.season,
        "holidays": any(each[dataset.window].any() for each in counts),
        "weekday": settings.season and calendar.frequency == "daily",
    }
    parts = [name for name, is_on in wanted.items() if is_on]
    if not parts:
        return {}
    found = [
        decompose(
            dataset,
            market,
            parts,
            calendar,
            days.get(settings.region_of(name) or "", []),
            settings.flexibility,
        )
        for market, name in enumerate(dataset.markets)
    ]
    return {name: np.stack([each.columns[name] for each in found]) for name in parts}


def has_prophet() -> bool:
    return find_spec("prophet") is not None


def decompose(
    dataset: Dataset,
    market: int,
    parts: list[str],
    calendar: Calendar,
    holidays: list[DatedHoliday],
    flexibility: float = 1.0,
) -> Decomposition:
    """As in Robyn, Prophet sees every row with a target, not only the window, and the text controls."""
    if not has_prophet():
        raise InputError(
            'baseline.method: prophet needs Prophet. In the project folder: pip install ".[prophet]". '
            "Or remove the setting, to fit the baseline together with the media."
        )
    # On import it reports, as an error, each plotting library that is missing.
    logging.getLogger("prophet.plot").disabled = True
    from prophet import Prophet

    known = np.flatnonzero(np.isfinite(dataset.target[market]) & ~dataset.excluded)
    labels = {
        name: values[market, known] for name, values in dataset.controls.items() if values.dtype.kind != "f"
    }
    levels = {name: sorted(set(values.tolist()), key=str.casefold) for name, values in labels.items()}
    # Robyn's reference category is the last in the alphabet, and the trend's level depends on that.
    flags = [(name, level) for name in levels for level in levels[name][:-1]]
    regressors = {f"flag{index}": 1.0 * (labels[name] == level) for index, (name, level) in enumerate(flags)}
    table = _holiday_table(holidays, calendar)
    model = Prophet(
        holidays=table[["ds", "holiday"]] if holidays else None,
        yearly_seasonality="season" in parts,
        weekly_seasonality="weekday" in parts,
        daily_seasonality=False,
        changepoint_prior_scale=_CHANGEPOINT_PRIOR * flexibility,
        seasonality_prior_scale=_SEASON_PRIOR * flexibility,
        uncertainty_samples=0,
    )
    for regressor in regressors:
        model.add_regressor(regressor, standardize=False)
    dates = pd.DatetimeIndex(calendar.starts).as_unit("ns")
    model.fit(pd.DataFrame({"ds": dates[known], "y": dataset.target[market, known], **regressors}))
    # With every flag raised, a regressor's column is its coefficient; the other parts don't depend on them.
    found = model.predict(pd.DataFrame({"ds": dates, **dict.fromkeys(regressors, 1.0)}))
    found["holidays"] = (
        _with_new_combinations(found["holidays"].to_numpy(), table, holidays, calendar, known)
        if holidays
        else 0.0
    )
    effects = {
        flag: float(found[regressor].iloc[0]) for flag, regressor in zip(flags, regressors, strict=True)
    }
    return Decomposition(
        {name: found[_PROPHETS_NAMES[name]].to_numpy() for name in parts},
        {
            name: _over_lowest({level: effects.get((name, level), 0.0) for level in levels[name]})
            for name in levels
        },
    )


def _holiday_table(holidays: list[DatedHoliday], calendar: Calendar) -> pd.DataFrame:
    """Prophet's table, dated by period. As in Robyn, those of one period and year count as one holiday."""
    together: dict[tuple[int, int], list[str]] = defaultdict(list)
    for day, name in holidays:
        together[int(np.searchsorted(calendar.starts, np.datetime64(day), "right")) - 1, day.year].append(
            name
        )
    rows = np.array([row for row, _ in together], dtype=int)
    return pd.DataFrame(
        {
            "row": rows,
            "ds": pd.DatetimeIndex(calendar.starts[rows]).as_unit("ns"),
            "holiday": [", ".join(names) for names in together.values()],
        }
    )


def _with_new_combinations(
    effect: Floats, table: pd.DataFrame, holidays: list[DatedHoliday], calendar: Calendar, known: Ints
) -> Floats:
    """Prophet gives no effect to holidays that share a period in a new way, as moving feasts often do.

    Such a period gets the sum of its days' effects, each learned from the combinations that were fitted.
    """
    fitted = table["holiday"][table["row"].isin(known)]
    new = table["row"][~table["holiday"].isin(fitted)].to_numpy()
    counts = np.column_stack(list(count_by_period(holidays, calendar).values()))
    effect = effect.copy()
    effect[new] = counts[new] @ np.linalg.lstsq(counts[known], effect[known], rcond=None)[0]
    return effect


def _over_lowest(effects: dict[str, float]) -> dict[str, float]:
    lowest = min(effects.values())
    return {level: effect - lowest for level, effect in effects.items()}
