"""Values for the controls that a plan leaves open, and how wrong they may be."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.dataset import Dataset, Finding
from mmm.formatting import amount, listed
from mmm.model import Structure
from mmm.planning.dates import PERIODS_A_YEAR
from mmm.planning.schedule import Schedule, is_blank
from mmm.planning.today import known_rows

AVERAGE, RECENT, LATEST, LAST_YEAR = (
    "its long-run average",
    "its last quarter's average",
    "its last value",
    "the same as a year before",
)
_MOST_ORIGINS = 100
_MOST_NAMED = 10
# A rule must beat the simpler ones before it by this much, in squared error, to be believed.
_CLEAR_WIN = 0.9


@dataclass(frozen=True, eq=False)
class Assumption:
    """One control's future, by the rule that best predicted its past."""

    name: str
    rule: str
    terms: Ints
    """Its places among the baseline's terms."""
    unknown: Mask
    """(markets, rows): where it is assumed."""
    values: Floats
    """(markets, its terms, rows): the baseline's columns, with the assumed values filled in."""
    misses: Floats
    """(markets, its terms, past dates, a quarter's rows): how far the rule was out from each date."""

    def errors(self, market: int, rows: slice, picks: Ints) -> Floats:
        """(draws, its terms, rows): the misses from the past dates in `picks` (draws, quarters)."""
        chained = self.misses[market][:, picks].reshape(len(self.terms), len(picks), -1)
        leads = np.maximum(np.cumsum(self.unknown[market]) - 1, 0)[rows]
        return chained[:, :, leads].swapaxes(0, 1) * self.unknown[market, rows]

    def described(self, dataset: Dataset, rows: slice) -> str:
        """Its name and, where that is one number, the assumed value."""
        if self.rule == LAST_YEAR or dataset.controls[self.name].dtype.kind != "f":
            return self.name
        return f"{self.name} ({amount(self.values[:, 0, rows][self.unknown[:, rows]].mean())})"


def assume_controls(
    structure: Structure, schedule: Schedule, columns: Floats, rows: slice
) -> list[Assumption]:
    """For each control with a blank in `rows`. `columns` is the baseline's (markets, terms, rows)."""
    dataset = structure.dataset
    year, stop = PERIODS_A_YEAR[dataset.calendar.frequency], min(known_rows(dataset), rows.stop)
    assumptions = []
    for name, values in schedule.controls.items():
        terms = np.flatnonzero(
            [term.reading is not None and term.component == name for term in structure.baseline.terms]
        )
        unknown = (is_blank(values) & schedule.present)[:, : rows.stop]
        unknown[:, : dataset.window.stop] = False
        if not len(terms) or not unknown[:, rows].any():
            continue
        stated = np.where(is_blank(values)[:, None, : rows.stop], np.nan, columns[:, terms])
        history = _filled(stated[..., dataset.window.start : stop])
        rule, misses = _best_rule(history, year)
        ahead = _carried_on(history, rule, year, rows.stop - stop)
        guessed = np.concatenate([stated[..., : dataset.window.start], history, ahead], axis=2)
        assumptions.append(
            Assumption(name, rule, terms, unknown, np.where(unknown[:, None], guessed, stated), misses)
        )
    return assumptions


def control_findings(assumptions: list[Assumption], dataset: Dataset, rows: slice) -> tuple[Finding, ...]:
    """One note for them all: a model may have dozens."""
    if not assumptions:
        return ()
    by_rule: dict[str, list[str]] = {}
    for each in assumptions:
        by_rule.setdefault(each.rule, []).append(each.described(dataset, rows))
    rules = " ".join(f"{rule.capitalize()}: {listed(names, _MOST_NAMED)}." for rule, names in by_rule.items())
    message = (
        f"Each control that the plan lacks follows the rule that best predicted its past. {rules} "
        "The intervals allow for the rules' errors. If you know of promotions, prices or holidays, put them "
        "in the plan."
    )
    return (Finding("note", "Assumed controls", message),)


def _filled(series: Floats) -> Floats:
    """With each market's own average in its blanks."""
    known = np.isfinite(series)
    average = np.nansum(series, axis=2, keepdims=True) / np.maximum(known.sum(axis=2, keepdims=True), 1)
    return np.where(known, series, average)


def _best_rule(history: Floats, year: int) -> tuple[str, Floats]:
    length, quarter = history.shape[2], year // 4
    rules = [AVERAGE, RECENT, LATEST] + [LAST_YEAR] * (length >= year + 2 * quarter)
    quarter = min(quarter, length // 3)
    first = year if LAST_YEAR in rules else length // 3
    origins = np.unique(np.linspace(first, length - quarter, _MOST_ORIGINS).astype(int))
    misses = {
        rule: np.stack(
            [
                history[..., at : at + quarter] - _carried_on(history[..., :at], rule, year, quarter)
                for at in origins
            ],
            axis=2,
        )
        for rule in rules
    }
    spread = history.var(axis=2).sum(axis=1) + np.finfo(float).tiny
    scores = [((each**2).mean(axis=(2, 3)).sum(axis=1) / spread).sum() for each in misses.values()]
    best = 0
    for index, score in enumerate(scores):
        best = index if score < _CLEAR_WIN * scores[best] else best
    return rules[best], misses[rules[best]]


def _carried_on(history: Floats, rule: str, year: int, length: int) -> Floats:
    if rule == LAST_YEAR:
        return history[..., np.arange(length) % year - year]
    reach = {AVERAGE: history.shape[2], RECENT: year // 4, LATEST: 1}[rule]
    return np.repeat(history[..., -reach:].mean(axis=2, keepdims=True), length, axis=2)
