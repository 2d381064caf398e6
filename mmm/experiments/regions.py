"""A geo test's table: the target, and perhaps a channel's spend, by market and period."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.config.geo_test import GeoTestConfig
from mmm.config.media import ControlConfig, PaidConfig
from mmm.dataset import Calendar, Dataset, Finding
from mmm.errors import InputError, refuse, suggest
from mmm.experiments.comparison.drivers import most_drivers, without_drivers
from mmm.formatting import counted, listed
from mmm.inputs import InputTable, TableSource, read_table
from mmm.inputs.assembly.draft import draft_dataset
from mmm.inputs.assembly.trading import without_idle_ends
from mmm.inputs.assembly.week_labels import settle_week_labels
from mmm.inputs.assembly.weekly_sums import sum_into_weeks
from mmm.inputs.assembly.window import apply_window
from mmm.inputs.checks.blanks import settle_blanks
from mmm.inputs.checks.validation import total_as_market
from mmm.inputs.wording import loose, spans

SHORTEST_PAST = {"daily": 21, "weekly": 8, "monthly": 8, "quarterly": 8}
# Older rows say little about how markets move together now.
_LONGEST_PAST = {"daily": 371, "weekly": 156, "monthly": 60, "quarterly": 40}
LONGEST_TEST = 400
# A row that more of the markets lack is dropped, rather than those markets.
_WIDELY_MISSING = 0.25
_FEW_ROWS = 0.15


@dataclass(frozen=True, eq=False)
class Regions:
    calendar: Calendar
    markets: tuple[str, ...]
    sales: Floats
    """(markets, rows); NaN where unknown, excluded or outside the window."""
    spend: Floats | None
    """(markets, rows)."""
    drivers: dict[str, Floats]
    """Other channels' spend and numeric controls, each (markets, rows)."""
    now: int
    """The row after the table's last target, excluded or not."""
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, channel: str | None) -> "Regions":
        spend = dataset.spend[:, dataset.paid.index(channel)] if channel in dataset.paid else None
        sales, filled = (
            np.where(dataset.fitted, dataset.target, np.nan),
            np.isfinite(dataset.target).any(axis=0),
        )
        drivers = {
            name: dataset.spend[:, index] for index, name in enumerate(dataset.paid) if name != channel
        }
        drivers |= {
            name: values.astype(float)
            for name, values in dataset.controls.items()
            if values.dtype.kind == "f"
        }
        return cls(
            dataset.calendar, dataset.markets, sales, spend, drivers, int(np.flatnonzero(filled)[-1]) + 1
        )

    @property
    def known(self) -> slice:
        """From the first row with a target to the last."""
        rows = np.flatnonzero(np.isfinite(self.sales).any(axis=0))
        return slice(int(rows[0]), int(rows[-1]) + 1)

    def shares(self, rows: Mask | slice) -> Floats:
        """(markets,): of the target in those rows."""
        sizes = np.nansum(np.abs(self.sales[:, rows]), axis=1)
        return sizes / sizes.sum()

    def names(self, markets: Mask) -> list[str]:
        return [self.markets[index] for index in np.flatnonzero(markets)]

    def labels(self, tested: Mask, controls: Mask) -> list[str]:
        return np.select([tested, controls], ["test", "control"], "left out").tolist()

    def groups(
        self, settings: Mapping[str, Iterable[str]], may_overlap: Container[tuple[str, str]] = ()
    ) -> list[Mask]:
        """The markets that each setting names. None may be in two, but for pairs that `may_overlap`."""
        problems: list[str] = []
        masks = {place: self._named(place, names, problems) for place, names in settings.items()}
        for one, other in combinations(masks, 2):
            both = masks[one] & masks[other]
            if both.any() and (one, other) not in may_overlap:
                problems.append(f"{one} and {other} both have {listed(self.names(both))}. Keep it in one.")
        refuse(problems)
        return list(masks.values())

    def past_rows(self, stop: int, needed: Mask, others: Mask) -> Mask:
        """The rows before `stop` that all `needed` markets have, and most `others`."""
        calendar, known = self.calendar, np.isfinite(self.sales)
        rows = known[needed].all(axis=0) & (np.arange(len(calendar)) < stop)
        others = others & known[:, rows].any(axis=1)
        rows &= known[others].sum(axis=0) >= (1 - _WIDELY_MISSING) * others.sum()
        # A few rows cost less than the markets that lack them.
        patchy = others & ((rows & ~known).sum(axis=1) <= _FEW_ROWS * rows.sum())
        whole = rows & known[patchy].all(axis=0)
        rows = whole if whole.sum() >= (1 - _FEW_ROWS) * rows.sum() else rows
        if rows.sum() < (least := SHORTEST_PAST[calendar.frequency]):
            late = needed & (known[:, :stop].sum(axis=1) < min(least, known[:, :stop].sum(axis=1).max()))
            where = f" in {listed(self.names(late))}" if late.any() else ""
            raise InputError(
                f"The data has {counted(int(rows.sum()), calendar.period_name)} before the test{where}. "
                f"Markets can't be matched on fewer than {least}: add earlier rows, ideally three times the "
                "test's length."
            )
        return rows & (rows[::-1].cumsum()[::-1] <= _LONGEST_PAST[calendar.frequency])

    def usable(self, markets: Mask, past: Mask, rows: Mask) -> tuple[Mask, list[Finding]]:
        """Of some markets, those that have all the `rows`, and whose target moved in the `past`."""
        whole = np.isfinite(self.sales[:, rows]).all(axis=1)
        moves = np.ptp(self.sales[:, past], axis=1) > 0
        reasons = {"rows are missing": markets & ~whole, "the target never moves": markets & whole & ~moves}
        return markets & whole & moves, [
            Finding("note", "Left out", f"{listed(self.names(dropped))}: {reason}.")
            for reason, dropped in reasons.items()
            if dropped.any()
        ]

    def adjusted(self, names: Sequence[str], markets: Mask, past: Mask) -> Floats:
        """The sales, with the local effects of some drivers taken out of some markets'."""
        if not names:
            return self.sales
        refuse(
            f'test.adjust_for: "{name}" is not a column of numbers, or is the tested channel. Remove it.'
            for name in names
            if name not in self.drivers
        )
        if len(names) > (most := most_drivers(int(markets.sum()), int(past.sum()))):
            raise InputError(
                f"test.adjust_for: this much data can adjust for {counted(most, 'column')}. Name fewer."
            )
        sales, drivers = self.sales.copy(), [self.drivers[name][markets] for name in names]
        sales[markets] = without_drivers(sales[markets], drivers, past, self.calendar.period_days)
        return sales

    def _named(self, place: str, names: Iterable[str], problems: list[str]) -> Mask:
        # A number in YAML has lost its leading zeros.
        aliases = {loose(name).lstrip("0"): name for name in self.markets}
        aliases |= {loose(name): name for name in self.markets} | {name: name for name in self.markets}
        found = []
        # As in a lift test, several may be joined in one text.
        split = ([text] if loose(text) in aliases else re.split(r"\s*[+,]\s*", text) for text in names)
        for name in chain.from_iterable(split):
            if market := aliases.get(name) or aliases.get(loose(name)):
                found.append(market)
            else:
                problems.append(f'{place}: there is no market "{name}". {suggest(name, self.markets)}')
        return np.isin(self.markets, found)


def read_regions(config: GeoTestConfig, data: TableSource | None) -> Regions:
    """Read as a run's data is, without the checks that only a model needs."""
    settings = config.data
    source = settings.path if data is None else data
    if source is None:
        raise InputError("data.path is missing. Name the data file there or, from Python, pass a DataFrame.")
    expect = [settings.date, settings.target, settings.market or ""]
    tables = [table := read_table(source, name="the data", expect=expect, options=settings)]
    channel, columns = config.test.channel or "spend", _spend_columns(config, table)
    controls = dict.fromkeys(config.test.adjust_for, ControlConfig())
    unused = ({} if controls else {"controls_file": None}) | ({} if columns else {"spend_file": None})
    as_a_run = Config.model_construct(
        controls=controls,
        data=settings.model_copy(update=unused),
        media={channel: PaidConfig(spend=columns)} if columns else {},
    )
    own = {loose(name) for name in (channel, *columns, settings.target)}
    refuse(
        f'test.adjust_for: remove "{name}": the test itself moves it, so adjusting would hide the effect.'
        for name in controls
        if loose(name) in own
    )
    problems: list[str] = []
    try:
        draft = draft_dataset(as_a_run, tables, None, is_new=True)
        dataset = settle_blanks(draft.feeds, draft.dataset, draft.dataset.present, as_a_run)
        dataset = sum_into_weeks(dataset, settings) if settings.sum_into else dataset
        dataset = apply_window(without_idle_ends(dataset), settings, problems)
        if table.is_sound(settings.target) and not any(each.problems for each in tables):
            problems.extend(_holes(dataset, config, table))
    except InputError as error:
        raise InputError(*dict.fromkeys([*_problems_in(tables), *error.problems])) from None
    refuse([*_problems_in(tables), *problems])
    dataset = settle_week_labels(dataset, as_a_run, False)
    findings = [*dataset.findings]
    if columns and not config.test.spend:
        message = f'Spend is read from "{columns[0]}". If that is not the tested channel\'s, set test.spend.'
        findings.append(Finding("note", "Spend", message))
    return replace(Regions.of(dataset, channel), findings=tuple(findings))


def _spend_columns(config: GeoTestConfig, table: InputTable) -> tuple[str, ...]:
    test = config.test
    if isinstance(test.spend, str):
        return (test.spend,)
    if test.spend:
        return test.spend if isinstance(test.spend, tuple) else ()
    if test.channel and config.data.spend_file:
        return (test.channel,)
    names = [test.channel, f"{test.channel} spend"] if test.channel else []
    found = table.find(*names, "spend")
    return (found,) if found and found != table.find(config.data.target) else ()


def _problems_in(tables: list[InputTable]) -> list[str]:
    return [problem for table in tables for problem in table.problems]


def _holes(dataset: Dataset, config: GeoTestConfig, table: InputTable) -> Iterator[str]:
    place = f'{table.name}, column "{table.find(config.data.target)}"'
    unused = np.isin(
        [loose(name) for name in dataset.markets], [loose(name) for name in config.test.leave_out]
    )
    kept = replace(dataset, target=dataset.target * ~unused[:, None])
    yield from (f"{place}: {problem}" for problem in total_as_market(kept))
    blank = dataset.in_window & ~dataset.excluded & ~dataset.fitted & ~unused[:, None]
    if not dataset.fitted.any():
        yield f"{place} has no figures within the window. Check data.target and data.window."
    elif (np.diff(dataset.target[:, dataset.window]) > 0).all():
        yield f"{place} only climbs, as a running total does. Give each period's own figure."
    elif blank.any() and config.data.missing_periods == "refuse" and config.data.blanks != "unknown":
        yield (
            f"{place} is blank on {spans(dataset.calendar, blank)} in "
            f"{listed(np.array(dataset.markets)[blank.any(axis=1)])}. Fill it in, or set "
            "data.missing_periods: leave_out to do without those rows or markets."
        )
