"""`explain`, and its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.dataset import Finding
from mmm.errors import InputError
from mmm.explanation.bridge import (
    BASELINE,
    COVERAGE,
    MARKETS_DRIVER,
    UNEXPLAINED,
    Bridge,
    Sides,
    build_bridge,
)
from mmm.explanation.efficiency import efficiency_table
from mmm.explanation.stretches import stretches
from mmm.explanation.wording import change_sentence, drivers_sentence, labels, meanings, media_sentences
from mmm.formatting import amount, counted, listed
from mmm.planning.dates import Dates
from mmm.planning.display import change, signed, with_range
from mmm.planning.estimates import model_findings
from mmm.planning.returns import reported_as
from mmm.results import Run, RunSource, load
from mmm.results.brief import Brief, Briefed, Column
from mmm.results.estimate import Estimate, per
from mmm.results.periods import Period
from mmm.results.terms import Terms

# The baseline's parts that were read from the target itself, and so say when it moved but not why.
_NAMELESS = ("trend", "episodes", "steps", "hidden_demand")
_MOSTLY = 0.5
_TANGLED = -0.8  # a correlation over the draws


def explain(
    run: RunSource,
    dates: Dates | None = None,
    against: Dates | None = None,
    *,
    model: str | None = None,
    margin: float | str | None = None,
    fiscal_year_starts: str | int | None = None,
) -> "Explanation":
    """Why the target differs between two stretches of time: each driver's part of the actual change.

    Args:
        run: A run, or its folder.
        dates: Two dates, `last N`, or a name such as 2024, FY2025, 2024Q3 or 2024-11. By default the last
            year, or as much of it as has a year before.
        against: The same forms, `year before` or `previous`. By default the first of those two that exists.
        margin: In place of the config's, as is `fiscal_year_starts`.
    """
    run = load(run, model)
    config = reported_as(run, margin=margin, fiscal_year_starts=fiscal_year_starts)
    now, then = stretches(run, dates, against, config)
    sides = Sides(run.dataset, (now.rows, then.rows))
    for period, count in zip((now, then), sides.counted.sum(axis=(0, 1)), strict=True):
        if not count:
            raise InputError(f"{config.data.target} is blank throughout {period.name}. Choose other dates.")
    terms = Terms.of(run.structure, config)
    return Explanation(run, terms, now, then, sides, build_bridge(run.model, run.interval_model, sides))


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Briefed):
    """`before` always means the stretch of `against`, and `after` that of `dates`."""

    run: Run
    terms: Terms
    dates: Period
    against: Period
    sides: Sides
    bridge: Bridge

    @property
    def after(self) -> float:
        """The actual target."""
        return float(self.sides.summed(self.run.dataset.target)[:, 0].sum())

    @property
    def before(self) -> float:
        return float(self.sides.summed(self.run.dataset.target)[:, 1].sum())

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """explanation.csv. The changes add up to `after` less `before`."""
        names, kinds = zip(*self.bridge.drivers, strict=True)
        changes, dataset = self.bridge.total(), self.run.dataset
        counts = self.sides.counted.sum(axis=(0, 1))
        levels = {
            name: self.sides.summed(values.astype(np.float64)).sum(axis=0) / counts
            for name, values in dataset.controls.items()
            if values.dtype.kind == "f"
        }
        after, before = np.array([levels.get(name, (np.nan, np.nan)) for name in names]).T
        growth = per(changes.value, np.nan if dataset.is_net.any() else self.before)
        more = {"kind": kinds, "growth": growth, "level_before": before, "level_after": after}
        return pd.DataFrame({"driver": names, **changes.columns("change"), **more})

    @cached_property
    def channels(self) -> pd.DataFrame:
        """explanation_channels.csv: spend against efficiency, for each paid channel, group and all media."""
        run = self.run
        return efficiency_table(run.model, run.interval_model, self.sides, self.bridge, self.terms.margin)

    @cached_property
    def markets(self) -> pd.DataFrame:
        """explanation_markets.csv: each market's own bridge."""
        bridge, markets = self.bridge, self.run.dataset.markets
        names, kinds = (np.tile(each, len(markets)) for each in zip(*bridge.drivers, strict=True))
        changes = Estimate.of(bridge.point, bridge.draws).map(np.ravel).columns("change")
        return pd.DataFrame(
            {"market": np.repeat(markets, len(bridge.drivers)), "driver": names, **changes, "kind": kinds}
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        tables = {"explanation": self.drivers, "explanation_channels": self.channels}
        return tables | {"explanation_markets": self.markets} if self.run.dataset.is_panel else tables

    @property
    def verdict(self) -> str:
        names, is_net = (self.dates.name, self.against.name), bool(self.run.dataset.is_net.any())
        moved = change_sentence(self.terms.target, self.after, self.before, names, is_net=is_net)
        return f"{moved} {drivers_sentence(self.drivers)}".strip()

    @property
    def notes(self) -> list[str]:
        """What paid media did."""
        return media_sentences(self.channels.iloc[-1:], self.terms)

    @property
    def title(self) -> str:
        now, then = (self.run.dataset.calendar.span_of(rows) for rows in self.sides.rows)
        return f"{now}, against {then}"

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """About this comparison. `brief` adds the verdict on the model."""
        return (*_about_the_dates(self), *_about_the_causes(self))

    @property
    def brief(self) -> Brief:
        table = self.drivers[self.drivers["change"] != 0]
        table = table.iloc[np.lexsort((-table["change"], table["kind"] == UNEXPLAINED))]
        columns = [
            Column("Driver", labels(table)),
            Column.of(f"Change in {self.terms.target}", Estimate.from_columns(table, "change"), signed),
            *[Column("Growth", table["growth"], change)] * bool(table["growth"].count()),
        ]
        notes = [*self.notes, *filter(None, [meanings(labels(table))])]
        return Brief(self.verdict, columns, (*self.findings, *model_findings(self.run)), self.title, notes)


def _about_the_dates(result: Explanation) -> Iterator[Finding]:
    sides, dataset, period = result.sides, result.run.dataset, result.terms.period
    (now, then), (first, second) = sides.lengths, sides.rows
    for each, length in zip((result.dates, result.against), sides.lengths, strict=True):
        if not each.is_whole:
            yield Finding(
                "note", "Part of a period", f"The model holds only {counted(length, period)} of {each.name}."
            )
    if now != then:
        yield Finding(
            "note",
            "Unequal lengths",
            f"This sets {counted(now, period)} against {then:,}. An average {period} went from "
            f"{amount(result.before / then)} to {amount(result.after / now)}. The baseline of the "
            f"odd {period}s is the driver “number of {period}s”; channels count in full.",
        )
    if shared := max(min(first.stop, second.stop) - max(first.start, second.start), 0):
        yield Finding("note", "Overlap", f"The two stretches share {counted(shared, period)}.")
    if blank := int((sides.present - sides.counted).any(axis=(0, 2)).sum()):
        message = (
            f"{result.terms.target} is blank in {counted(blank, period)}. Both totals omit those, and the "
            f"driver “number of {period}s” holds what the baseline would have brought. What their spend "
            "earned shows as carryover."
        )
        yield Finding("review", "Blank target", message)
    if MARKETS_DRIVER in (driver.name for driver in result.bridge.drivers if driver.kind == COVERAGE):
        partly = (sides.present.sum(axis=1) != sides.lengths).any(axis=1) & sides.present.any(axis=(1, 2))
        names = listed(np.array(dataset.markets)[partly])
        yield Finding("note", "Markets", f"The data for {names} covers only some of these dates.")


def _about_the_causes(result: Explanation) -> Iterator[Finding]:
    table, moved = result.drivers, result.after - result.before
    yield from _tangled(result)
    is_nameless = table["driver"].isin(_NAMELESS) & (table["kind"] == BASELINE) | (
        table["kind"] == UNEXPLAINED
    )
    nameless = table["change"][is_nameless].sum()
    if abs(nameless) > _MOSTLY * max(abs(moved), table["change"][~is_nameless].abs().max()):
        yield Finding(
            "note",
            "Causes",
            f"{signed(nameless)} is in the trend, in shifts that the model found, or unexplained. The model "
            "sees when that happened, but not why. A control, such as price, or a named event "
            "could say.",
        )


def _tangled(result: Explanation) -> Iterator[Finding]:
    """The two largest drivers may only be offsetting each other."""
    table = result.drivers
    pair = table["change"][table["kind"] != UNEXPLAINED].abs().nlargest(2).index.to_numpy()
    draws, changes = result.bridge.draws.sum(axis=1)[:, pair], table["change"].to_numpy()[pair]
    if (
        len(pair) == 2
        and changes.prod() < 0
        and draws.std(axis=0).all()
        and np.corrcoef(draws.T)[0, 1] < _TANGLED
    ):
        together = with_range(Estimate.of(changes.sum(), draws.sum(axis=1)))
        message = (
            f"The data hardly tells {listed(labels(table.iloc[pair]))} apart. Read them together: {together}."
        )
        yield Finding("note", "Offsetting drivers", message)
