"""Everything but media, as columns: intercept, trend, season, holidays and controls."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mmm.arrays import Floats, Texts
from mmm.config import Config
from mmm.config.fitting import BaselineConfig
from mmm.dataset import DAYS_PER_YEAR, Calendar, Dataset
from mmm.dataset.holidays import holiday_counts
from mmm.model.hidden_demand import hidden_demand

Role = Literal[
    "intercept",
    "slope",
    "drift",
    "run_in",
    "season",
    "growth",
    "weekday",
    "holiday",
    "demand",
    "prophet",
    "control",
]
Controls = Mapping[str, Floats | Texts]

HORIZON_YEARS = 1.5
"""How far past the data the columns reach, and so how far a model can forecast."""
_LEAD_IN_YEARS = 0.5
_FASTEST_DRIFT = 3.0  # cycles a year; anything faster is left to the autocorrelated noise
_MOST_DRIFT_WAVES = 60
_RUN_IN_DAYS = (7, 21)
_GROWING_HARMONICS = 2
_HARMONICS = {"daily": 10, "weekly": 10, "monthly": 5}
# The ridge fit has no smoothness prior, so it gets only the waves that are too slow to mimic a campaign.
_RIDGE_CYCLES = {"drift": 0.5, "season": 4.0}


@dataclass(frozen=True)
class Term:
    """One column of the baseline."""

    name: str
    component: str
    """The column of contributions.csv that it adds to. For a control, its name."""
    role: Role
    cycles: float = 0.0
    """For a wave: how many times a year it repeats."""
    levels: dict[str, float] | None = None
    """For a text control: the column's value for each category. Others get 0."""
    in_ridge: bool = True


_TimeTerm = tuple[Term, Floats]


@dataclass(frozen=True, eq=False)
class Baseline:
    terms: tuple[Term, ...]
    """The intercept, the other terms that depend on time alone, then the controls."""
    time_columns: Floats
    """(markets or 1, time terms, the data's rows and the horizon's)."""

    @property
    def last_row(self) -> int:
        """One past the last row that can be predicted."""
        return self.time_columns.shape[2]

    def columns(self, market: int, controls: Controls, rows: int) -> Floats:
        """(terms, rows) from the first row on. Each control is (markets, rows); blanks give NaN."""
        by_time = self.time_columns[market if len(self.time_columns) > 1 else 0, :, :rows]
        by_control = [_encode(term, controls[term.component][market, :rows]) for term in self._controls]
        return np.vstack([by_time, *by_control])

    def components(self, coefficients: Floats, columns: Floats) -> dict[str, Floats]:
        """The terms' effects (rows,), added up by component, for one set of coefficients."""
        parts: dict[str, Floats] = {}
        for term, coefficient, column in zip(self.terms, coefficients, columns, strict=True):
            parts[term.component] = parts.get(term.component, 0.0) + coefficient * column
        return parts

    @property
    def _controls(self) -> tuple[Term, ...]:
        return self.terms[self.time_columns.shape[1] :]


def build_baseline(dataset: Dataset, config: Config) -> Baseline:
    calendar = dataset.calendar
    extended = calendar.resized(len(calendar) + calendar.periods_in(HORIZON_YEARS * DAYS_PER_YEAR))
    by_time = [(Term("intercept", "intercept", "intercept"), np.ones(len(extended)))]
    if config.baseline.method == "prophet":
        from mmm.model.prophet import prophet_columns

        found = prophet_columns(dataset, config.baseline, extended)
        by_time += [(Term(name, name, "prophet"), column) for name, column in found.items()]
    else:
        by_time += _joint_terms(extended, dataset.window, config.baseline)
    terms = [_renamed(term, dataset) for term, _ in by_time]
    columns = np.stack(np.broadcast_arrays(*(np.atleast_2d(column) for _, column in by_time)), axis=1)
    baseline = Baseline((*terms, *_control_terms(dataset)), columns)
    return _with_hidden_demand(baseline, dataset) if config.baseline.hidden_demand else baseline


def _with_hidden_demand(baseline: Baseline, dataset: Dataset) -> Baseline:
    season = np.array(
        [term.role == "season" and term.cycles <= _RIDGE_CYCLES["season"] for term in baseline.terms]
    )
    others = np.array([term.role in ("slope", "weekday", "holiday", "control") for term in baseline.terms])
    if not season.any():
        return baseline
    demand = np.zeros((len(dataset.markets), 1, baseline.last_row))
    for market, fitted in enumerate(dataset.fitted):
        columns = baseline.columns(market, dataset.controls, len(fitted))[:, fitted]
        media = dataset.media[market, : len(dataset.paid)][:, fitted]
        target = dataset.target[market, fitted]
        demand[market, 0, np.flatnonzero(fitted)] = hidden_demand(
            target, media, columns[season], columns[others]
        )
    if not demand.any():
        return baseline
    term = _renamed(Term("hidden demand", "hidden_demand", "demand", in_ridge=False), dataset)
    by_time = np.broadcast_to(baseline.time_columns, (len(demand), *baseline.time_columns.shape[1:]))
    count = by_time.shape[1]
    return Baseline((*baseline.terms[:count], term, *baseline.terms[count:]), np.hstack([by_time, demand]))


def _joint_terms(calendar: Calendar, window: slice, settings: BaselineConfig) -> list[_TimeTerm]:
    days = calendar.edges.astype(np.float64)
    years = (days[:-1] + days[1:]) / 2 / DAYS_PER_YEAR
    terms: list[_TimeTerm] = []
    if settings.trend:
        terms += _trend_terms(years, window, settings)
    # With less than a year, a yearly pattern is just more drift.
    if settings.season and np.ptp(years[window]) >= 0.9:
        terms += _season_terms(years, window, _HARMONICS[calendar.frequency], settings)
    if settings.season and calendar.frequency == "daily":
        terms += [
            (Term(f"weekday {name}", "weekday", "weekday"), wave)
            for name, _, wave in _waves(days[:-1] / 7, 3)
        ]
    if settings.holidays:
        for name, counts in holiday_counts(settings.holidays, calendar).items():
            if counts[window].any():
                terms.append((Term(name, "holidays", "holiday"), counts))
    return terms


def _trend_terms(years: Floats, window: slice, settings: BaselineConfig) -> list[_TimeTerm]:
    terms = [(Term("slope", "trend", "slope"), years - years[window].mean())]
    # Cosines over a span that reaches into the future: their draws carry a forecast's growing doubt.
    origin = years[window][0] - _LEAD_IN_YEARS
    span = years[-1] - origin
    for order in range(1, min(int(2 * span * _FASTEST_DRIFT), _MOST_DRIFT_WAVES) + 1):
        wave, cycles = np.cos(np.pi * order * (years - origin) / span), float(order / (2 * span))
        smooth = cycles <= _RIDGE_CYCLES["drift"] * settings.flexibility
        terms.append(
            (Term(f"drift {order}", "trend", "drift", cycles, in_ridge=smooth), wave - wave[window].mean())
        )
    # The adstock starts from nothing, though spend rarely did. Without these, the first rows' lack of a
    # ramp would count as evidence against carryover.
    for days in _RUN_IN_DAYS:
        fading = np.exp(-(years - years[0]) * DAYS_PER_YEAR / days)
        if fading[window][0] > 0.05:
            terms.append((Term(f"run-in {days}", "trend", "run_in", in_ridge=False), fading))
    return terms


def _season_terms(years: Floats, window: slice, harmonics: int, settings: BaselineConfig) -> list[_TimeTerm]:
    terms = []
    for name, order, wave in _waves(years, harmonics):
        smooth = order <= max(_RIDGE_CYCLES["season"] * settings.flexibility, 1)
        terms.append((Term(f"season {name}", "season", "season", float(order), in_ridge=smooth), wave))
    # A season that multiplies a growing business swings wider each year.
    for name, order, wave in _waves(years, _GROWING_HARMONICS if settings.trend else 0):
        growing = wave * (years - years[window].mean()) / order
        terms.append(
            (Term(f"season growth {name}", "season", "growth", float(order), in_ridge=False), growing)
        )
    return terms


def _waves(cycles: Floats, harmonics: int) -> list[tuple[str, int, Floats]]:
    return [
        (f"{wave.__name__} {order}", order, wave(2 * np.pi * order * cycles))
        for order in range(1, harmonics + 1)
        for wave in (np.sin, np.cos)
    ]


def _renamed(term: Term, dataset: Dataset) -> Term:
    """Keep a built-in component apart from a user's column of the same name."""
    component = term.component
    while component in dataset.channels or component in dataset.controls:
        component = f"baseline_{component}"
    return replace(term, component=component)


def _control_terms(dataset: Dataset) -> list[Term]:
    terms = []
    for name, values in dataset.controls.items():
        if values.dtype.kind == "f":
            terms.append(Term(name, name, "control"))
            continue
        # The commonest category is the reference, so that the others read as departures from normal.
        levels, first_seen, counts = np.unique(
            values[dataset.in_window], return_index=True, return_counts=True
        )
        for level in levels[np.lexsort((first_seen, -counts))][1:]:
            terms.append(Term(f"{name}: {level}", name, "control", levels={str(level): 1.0}))
    return terms


def _encode(term: Term, values: Floats | Texts) -> Floats:
    if term.levels is None:
        return values.astype(np.float64)
    column = np.zeros(len(values))
    for level, value in term.levels.items():
        column[values == level] = value
    return column
