"""Everything but media, as columns: intercept, trend, season, holidays and controls."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mmm.arrays import Floats, Texts
from mmm.config import Config
from mmm.dataset import DAYS_PER_YEAR, Calendar, Dataset
from mmm.dataset.holidays import holiday_counts

Role = Literal["intercept", "slope", "drift", "season", "weekday", "holiday", "prophet", "control"]
Controls = Mapping[str, Floats | Texts]

HORIZON_YEARS = 1.5
"""How far past the data the columns reach, and so how far a model can forecast."""
_LEAD_IN_YEARS = 0.5
_FASTEST_DRIFT = 3.0  # cycles a year; anything faster is left to the autocorrelated noise
_MOST_DRIFT_WAVES = 60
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
        by_time += _joint_terms(extended, dataset.window, config)
    taken = {*dataset.channels, *dataset.controls}
    terms = [_renamed(term, taken) for term, _ in by_time]
    columns = np.stack(np.broadcast_arrays(*(np.atleast_2d(column) for _, column in by_time)), axis=1)
    return Baseline((*terms, *_control_terms(dataset)), columns)


def _joint_terms(calendar: Calendar, window: slice, config: Config) -> list[tuple[Term, Floats]]:
    settings = config.baseline
    days = calendar.edges.astype(np.float64)
    years = (days[:-1] + days[1:]) / 2 / DAYS_PER_YEAR
    first, last = years[window][[0, -1]]
    waves: list[tuple[Literal["drift", "season"], str, float, Floats]] = []
    terms: list[tuple[Term, Floats]] = []
    if settings.trend:
        terms.append((Term("slope", "trend", "slope"), years - (first + last) / 2))
        # Cosines over a span that reaches into the future: their draws carry a forecast's growing doubt.
        origin = first - _LEAD_IN_YEARS
        span = years[-1] - origin
        for order in range(1, min(int(2 * span * _FASTEST_DRIFT), _MOST_DRIFT_WAVES) + 1):
            wave = np.cos(np.pi * order * (years - origin) / span)
            waves.append(("drift", f"drift {order}", order / (2 * span), wave - wave[window].mean()))
    # With less than a year, a yearly pattern is just more drift.
    if settings.season and last - first >= 0.95:
        for order in range(1, _HARMONICS[calendar.frequency] + 1):
            waves.append(("season", f"season sin {order}", order, np.sin(2 * np.pi * order * years)))
            waves.append(("season", f"season cos {order}", order, np.cos(2 * np.pi * order * years)))
    for role, name, cycles, wave in waves:
        smooth = bool(cycles <= _RIDGE_CYCLES[role] * settings.flexibility)
        component = "trend" if role == "drift" else "season"
        terms.append((Term(name, component, role, float(cycles), in_ridge=smooth), wave))
    if settings.season and calendar.frequency == "daily":
        for order in range(1, 4):
            angle = 2 * np.pi * order * days[:-1] / 7
            terms.append((Term(f"weekday sin {order}", "weekday", "weekday"), np.sin(angle)))
            terms.append((Term(f"weekday cos {order}", "weekday", "weekday"), np.cos(angle)))
    if settings.holidays:
        for name, counts in holiday_counts(settings.holidays, calendar).items():
            if counts[window].any():
                terms.append((Term(name, "holidays", "holiday"), counts))
    return terms


def _renamed(term: Term, taken: set[str]) -> Term:
    """Keep a built-in component apart from a user's column of the same name."""
    component = term.component
    while component in taken:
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
