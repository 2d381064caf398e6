"""Give each column a role, or a reason to leave it out."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints
from mmm.errors import InputError
from mmm.inputs.checks.collinearity import LIKE_THE_TARGET
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.doubts import (
    costs_of_sales,
    doubts_about_drivers,
    doubts_about_spend,
    too_large_for_money,
)
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.history import History
from mmm.inputs.roles.rivals import rivals_spend
from mmm.inputs.wording import loose
from mmm.onboarding.capacity import affordable, grouped, most_channels
from mmm.onboarding.funnel_columns import find_funnel
from mmm.onboarding.media_columns import find_exposure, find_reach, find_spend, is_organic
from mmm.onboarding.rows import RowsGuess, channel_column, is_shared, market_numbers
from mmm.onboarding.spend_files import SpendFileGuess
from mmm.onboarding.survey import FileSurvey

TAKEN_NAMES = {"date", "actual", "predicted", "market"}
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_MOST_LABELS = 15
_ROWS_PER_LABEL = 4
_DIFFERS = "differs among the rows of a date"
_COUNTS_TIME = "counts time or rows"


@dataclass
class Roles:
    """Columns, and the spend files' channels, by role."""

    population: str | None = None
    spend: dict[str, float] = field(default_factory=dict)
    """Each paid column's total."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """The paid columns of each channel."""
    exposure: dict[str, str] = field(default_factory=dict)
    frequency: dict[str, str] = field(default_factory=dict)
    """For the paid columns whose exposure is their reach."""
    funnel: list[str] = field(default_factory=list)
    organic: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each with its reason, which follows "it"."""


class Guesser:
    """Works through the columns from the surest role to the least sure."""

    def __init__(
        self,
        main: FileSurvey,
        rows: RowsGuess,
        target: str,
        spend_files: list[SpendFileGuess],
        controls_files: list[FileSurvey],
    ) -> None:
        self._main, self._rows, self._target = main, rows, target
        self._market = market_numbers(main, rows.market)
        self._roles = Roles(
            left_out={name: why for file in spend_files for name, why in file.left_out.items()}
        )
        self._free = {name: main.headers[name] for name in main.numeric if name not in (target, rows.market)}
        self._history = self._laid({name: main.numbers(name) for name in (target, *self._free)})
        self._from_files = self._add_spend(spend_files)
        self._add_controls(controls_files)

    def roles(self, stated_spend: list[str], priced: list[str]) -> Roles:
        """`priced` are those of the stated columns that hold exposure, and so can't be added to money."""
        self._set_aside(stated_spend)
        self._find_paid(stated_spend)
        self._group(priced)
        self._find_drivers()
        return self._roles

    def _laid(self, columns: dict[str, Floats]) -> History:
        dated = self._main.dated
        kept = {name: values[dated] for name, values in columns.items()}
        return History.of(self._main.days[dated], self._market[dated], kept)

    def _add_spend(self, files: list[SpendFileGuess]) -> list[str]:
        """Roughly, as the same in every market: it only serves to judge the other columns."""
        periods, row = np.unique(self._history.days, return_inverse=True)
        laid: dict[str, Floats] = {}
        spellings: dict[str, str] = {}
        for file in files:
            period = np.searchsorted(periods, file.days, "right") - 1
            for label, amounts in file.channels.items():
                name = spellings.setdefault(loose(label), label)
                sums = np.bincount(period[period >= 0], amounts[period >= 0], len(periods))
                laid[name] = laid.get(name, 0) + sums[row].astype(float)
                self._roles.spend[name] = self._roles.spend.get(name, 0) + float(amounts.sum())
        for name in laid:
            self._free.pop(name, None)
        self._history.columns.update(laid)
        return list(laid)

    def _add_controls(self, files: list[FileSurvey]) -> None:
        for file in files:
            for name in file.numeric:
                if name in self._main.table.headers or name in self._history.columns:
                    raise InputError(f'{file.table.name}: another file has "{name}" too. Keep it in one.')
                self._free[name] = file.headers[name]
                self._history.columns[name] = _latest(file.days, file.numbers(name), self._history.days)
                if file.days[file.dated].min() > self._history.days.max():
                    self._leave_out(name, f"starts after the last date of {self._main.table.name}")
                elif np.isnan(file.numbers(name)).any():
                    self._leave_out(name, "has blank or unreadable cells")
            for name in file.textual:
                if name != self._rows.market:
                    self._roles.left_out[name] = (
                        f"is text, in {file.table.name}; add it to controls if it matters"
                    )

    def _leave_out(self, name: str, reason: str) -> None:
        self._roles.left_out.setdefault(name, reason)
        self._free.pop(name, None)

    def _set_aside(self, stated: list[str]) -> None:
        for name, header in list(self._free.items()):
            if name in stated:
                continue
            if self._main.table.headers.count(name) > 1:
                self._leave_out(name, "heads several columns; rename them")
            elif self._rows.market and not self._roles.population and header.has(vocabulary.POPULATION):
                self._roles.population = name
                del self._free[name]
            elif not self._history.varies(name) and not (
                header.kind is Kind.SPEND and self._history.columns[name].any()
            ):
                self._leave_out(name, "never changes")
            elif header.kind is Kind.CALENDAR or (header.kind is not Kind.SPEND and self._counts_rows(name)):
                self._leave_out(name, _COUNTS_TIME)

    def _counts_rows(self, name: str) -> bool:
        """It climbs in even steps, or is named after a period and only climbs."""
        steps = np.diff(self._history.columns[name])[self._history.age[1:] > 0]
        if self._free[name].has(vocabulary.DATE) and steps.min() >= 0 and np.count_nonzero(steps) > 1:
            return True
        is_even = np.isclose(steps, np.median(steps) or np.nan).mean() > 0.9
        return bool(is_even and self._history.is_continuous(name))

    def _find_paid(self, stated: list[str]) -> None:
        roles, history = self._roles, self._history
        own = {name: header for name, header in self._free.items() if name in self._main.headers}
        if self._rows.is_long:
            for name in own:
                if own[name].kind is Kind.SPEND:
                    del self._free[name]
            return
        counts = too_large_for_money(history, self._target, own)
        possible = {name: own[name] for name in own if name not in counts}
        spending = find_spend(history, possible, has_other_spend=bool(self._from_files or stated))
        if not (spending.sure or self._from_files or stated):
            # With no money beside them, channels in unknown units can still get contributions.
            spending.doubtful = {
                name: reason
                for name, reason in spending.doubtful.items()
                if own[name].kind is not Kind.CHANNEL
            }
        paid = {name: own[name] for name in own if name in spending.sure or name in stated}
        doubts = doubts_about_spend(history, {name: Header(name) for name in self._from_files} | paid)
        doubts |= costs_of_sales(history, self._target, paid)
        doubts |= rivals_spend(
            Header(self._target), {name: paid[name] for name in paid if name not in doubts}
        )
        reasons = spending.doubtful | {name: doubt.reason for name, doubt in doubts.items() if name in paid}
        if self._from_files:
            plain = [name for name, header in paid.items() if set(header.stem) <= vocabulary.TOTAL]
            reasons |= dict.fromkeys(plain, "may be the spend that the spend files hold")
        for name, reason in reasons.items():
            if name not in stated:
                self._leave_out(name, reason)
                paid.pop(name, None)
        for name in paid:
            roles.spend[name] = float(history.columns[name].sum())
            if own[name].kind is not Kind.EXPOSURE:
                self._find_measures(name)
            del self._free[name]

    def _find_measures(self, spend: str) -> None:
        roles, history = self._roles, self._history
        # Neither reach nor frequency adds up over a date's rows.
        if not self._rows.are_summed and (pair := find_reach(history, spend, self._free)):
            roles.exposure[spend], roles.frequency[spend] = pair
            del self._free[pair[0]], self._free[pair[1]]
        elif exposure := find_exposure(history, spend, self._free):
            roles.exposure[spend] = exposure
            del self._free[exposure]

    def _group(self, apart: list[str]) -> None:
        roles = self._roles
        room = max(most_channels(self._main.periods, self._market.max() + 1) - len(apart), 1)
        money = {name: total for name, total in roles.spend.items() if name not in apart}
        roles.groups = grouped(money, room) | {name: [name] for name in apart}
        for members in roles.groups.values():
            for name in members if len(members) > 1 else ():
                for measures in (roles.exposure, roles.frequency):
                    if name in measures:
                        self._leave_out(measures.pop(name), "measures one part of a group of channels")

    def _find_drivers(self) -> None:
        history = self._history
        paid = {name: Header(name) for name in self._roles.spend}
        whole = {name: header for name, header in self._free.items() if self._is_whole(name)}
        self._roles.funnel = find_funnel(history, self._target, list(paid), whole)
        for name in self._roles.funnel:
            del self._free[name]
        for name, doubt in doubts_about_drivers(history, self._target, paid, self._free).items():
            self._leave_out(name, doubt.reason)
        controls: dict[str, Floats] = {}
        for name, header in list(self._free.items()):
            if abs(history.correlation(self._target, name)) > LIKE_THE_TARGET:
                self._leave_out(name, "looks like the target in disguise")
            elif name not in self._main.headers:
                controls[name] = history.matrix([name])
            elif not self._rows.is_long and is_organic(history, name, header):
                self._roles.organic.append(name)
            elif self._differs(self._main.numbers(name)):
                self._leave_out(name, _DIFFERS)
            elif np.isnan(self._main.numbers(name)).any():
                self._leave_out(name, "has blank or unreadable cells")
            else:
                controls[name] = history.matrix([name])
        controls |= self._text_controls()
        for name in TAKEN_NAMES & set(controls):
            self._leave_out(name, "has the name of an output column; rename it")
            del controls[name]
        self._keep_affordable(controls)

    def _is_whole(self, name: str) -> bool:
        """Whether the main table has one figure of it for every date."""
        values = self._main.numbers(name) if name in self._main.headers else None
        return values is not None and not (np.isnan(values).any() or self._differs(values))

    def _differs(self, values: Floats | Ints) -> bool:
        """What belongs to an order or a product, and not to its date, is no control."""
        return self._rows.are_summed and not is_shared(self._main, self._rows.market, values)

    def _text_controls(self) -> dict[str, Floats]:
        main, found = self._main, {}
        channel = channel_column(main, self._rows.market) if self._rows.is_long else None
        for name in main.textual:
            if name in (self._rows.market, channel):
                continue
            codes, labels = main.coded(name)
            if (pd.Series(codes).groupby(self._market).nunique() == 1).all():
                self._leave_out(name, "never changes")
            elif self._differs(codes):
                self._leave_out(name, _DIFFERS)
            elif main.headers[name].kind is Kind.CALENDAR or all(map(_YEAR.search, labels)):
                self._leave_out(name, _COUNTS_TIME)
            elif len(labels) > min(_MOST_LABELS, main.periods // _ROWS_PER_LABEL):
                self._leave_out(name, "is free text")
            else:
                flags = self._laid(
                    {str(code): (codes == code).astype(float) for code in range(1, len(labels))}
                )
                found[name] = np.minimum(flags.matrix(list(flags.columns)), 1)
        return found

    def _keep_affordable(self, controls: dict[str, Floats]) -> None:
        roles, periods, markets = self._roles, self._main.periods, self._market.max() + 1
        room = max(most_channels(periods, markets) - len(roles.groups), 2)
        organic = {name: self._history.matrix([name]) for name in roles.organic}
        for name in sorted(organic, key=lambda name: -np.count_nonzero(organic[name]))[room:]:
            roles.organic.remove(name)
            self._leave_out(name, "is more than the rows can carry")
        channels = -(-(len(roles.groups) + len(roles.organic)) // markets)
        roles.controls = affordable(self._history, self._target, controls, periods, channels)
        for name in controls:
            if name not in roles.controls:
                self._leave_out(name, "is more than the rows can carry")


def _latest(days: Days, values: Floats, wanted: Days) -> Floats:
    """On each wanted day, the mean of the last values that are dated no later."""
    known = pd.Series(values).groupby(days).mean()
    return np.nan_to_num(known.reindex(pd.Index(wanted), method="ffill").bfill().to_numpy())
