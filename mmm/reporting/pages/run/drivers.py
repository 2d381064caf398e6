"""What the target is made of: in total, over time, and by quarter."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.explanation.wording import meanings, part_label
from mmm.formatting import amount, ratio
from mmm.planning.display import signed
from mmm.reporting.charts.chart import Key
from mmm.reporting.pages import (
    Block,
    Chart,
    Column,
    Picker,
    Section,
    Series,
    Table,
    lines,
    multiples,
    waterfall,
)
from mmm.reporting.pages.run.view import View
from mmm.reporting.palette import BLUE, CATEGORIES, GREY, MUTED, SKY
from mmm.results.brief import date_column
from mmm.results.controls import COMMONEST
from mmm.results.earnings import earnings_of_each
from mmm.results.estimate import Estimate, per
from mmm.results.events import event_table
from mmm.results.periods import Period, Span, periods_of

_MOST_STEPS, _MOST_LAYERS, _MOST_PANELS, _MOST_PERIODS = 12, 7, 8, 14
_MOST_EVENTS = 15
_VISIBLE_GAP = 0.005
_PERIODS: tuple[Span, ...] = ("quarter", "year")


def drivers_section(view: View, controls: pd.DataFrame) -> Section:
    tables = {name: [table] for period in _PERIODS for name, table in _period_tables(view, period).items()}
    blocks: list[Block] = [
        waterfall_chart(view),
        _over_time(view),
        Picker("Show", tables) if view.model.dataset.has_spend else None,
        _controls_table(view, controls),
        _baseline_chart(view),
        _events_table(view),
    ]
    return Section(f"What drove {view.terms.target}", blocks, "Drivers")


def waterfall_chart(view: View) -> Chart:
    names, effects = _largest(view, _MOST_STEPS)
    colors = [SKY if name in view.model.dataset.organic else BLUE for name in names]
    labels, parts = ["Baseline", *names], [view.baseline.sum(), *(effect.sum() for effect in effects)]
    # The headline's share is of the actual total, which a fit that discounts freak periods can miss.
    gap = view.contributions["actual"].sum(skipna=False) - sum(parts)
    has_gap = bool(abs(gap) > _VISIBLE_GAP * np.abs(parts).sum())
    chart = waterfall(
        "From the baseline to the total",
        labels + ["Unexplained"] * has_gap,
        parts + [gap] * has_gap,
        total="Actual total" if has_gap else "Modelled total",
        colors=[GREY, *colors] + [GREY] * has_gap,
        note="The baseline is what would have come without any channel.",
        shares=not view.model.dataset.is_net.any(),
    )
    return chart.keyed(Key("Paid", BLUE, "bar"), Key("Organic", SKY, "bar")) if SKY in colors else chart


def _over_time(view: View) -> Chart:
    names, effects = _largest(view, _MOST_LAYERS)
    colors = [*CATEGORIES[:_MOST_LAYERS], GREY]
    series = [
        Series(name, view.points(effect), color=color, style="area")
        for name, effect, color in zip(names, effects, colors, strict=False)
    ]
    note = f"{view.per_period} The baseline is left out."
    return lines("What the channels added over time", view.dates, series, note=note, height=300, tips=True)


def _largest(view: View, most: int) -> tuple[list[str], "list[pd.Series[float]]"]:
    """The channels by contribution, with those past `most` pooled unless there is just one."""
    names = view.effects.sum().sort_values(ascending=False, kind="stable").index.tolist()
    effects = [view.effects[name] for name in names[: most + 1]]
    if len(names) <= most + 1:
        return names, effects
    pooled = view.effects[names[most:]].sum(axis=1)
    return [*names[:most], f"{len(names) - most} other channels"], [*effects[:most], pooled]


def _period_tables(view: View, period: Span) -> dict[str, Table]:
    dataset, terms, table = view.model.dataset, view.terms, view.funded
    every = periods_of(dataset, period, view.model.structure.config.fiscal_year_starts)
    shown, first = every[-_MOST_PERIODS:], dataset.window.start
    effects = view.effects[list(table["channel"])].to_numpy()
    spent = np.array([dataset.spend[:, table.index, each.rows].sum(axis=(0, 2)) for each in shown])
    driven = np.array(
        [effects[each.rows.start - first : each.rows.stop - first].sum(axis=0) for each in shown]
    )
    earned = driven if len(every) == 1 else _earned(view, shown)
    headings = [each.name.replace("Q", " Q") + "*" * (not each.is_whole) for each in shown]
    note = f"* Part of the {period}." if any("*" in heading for heading in headings) else ""
    note += f" These are the latest {_MOST_PERIODS}." if len(every) > _MOST_PERIODS else ""
    roi = per(earned, spent)

    def shaded(values: np.ndarray, strengths: np.ndarray, is_ratio: bool, remark: str) -> Table:
        shades = (
            strengths / (np.nanquantile(np.abs(strengths), 0.95) or np.nan)
            if np.nansum(strengths)
            else strengths
        )
        columns = map(
            lambda heading, row, shade: Column(heading, row, ratio if is_ratio else amount, shade=shade),
            headings,
            values,
            shades,
        )
        return Table([Column("Channel", table["channel"]), *columns], note=f"{remark} {note}".strip())

    carried = f"A {period}'s effect includes carryover from earlier spend."
    own = f"It counts what a {period}'s own spend earned, then or later."
    tables = {
        f"{terms.effect_heading} by {period}": shaded(driven, driven, False, carried),
        f"{terms.measure} by {period}": shaded(terms.shown(roi), roi, True, f"Darker is better. {own}"),
        f"Spend by {period}": shaded(spent, spent, False, ""),
    }
    if terms.margin:
        profit = terms.margin.profit(earned, spent)
        tables[f"Profit by {period}"] = shaded(
            profit, profit, False, f"After the spend, at {terms.margin}. {own}"
        )
    return tables


def _earned(view: View, periods: list[Period]) -> Floats:
    """(periods, funded channels). A sample of the draws shares out each channel's exact total."""
    model, table = view.sample, view.funded
    sampled = model.window_totals.mean(axis=0)
    scale = np.nan_to_num(per(view.model.headline(view.model.window_totals), sampled))
    found = earnings_of_each(model, [each.rows for each in periods])
    return np.array([(each.earned.mean(axis=0) * scale).sum(axis=0)[table.index] for each in found])


def _controls_table(view: View, controls: pd.DataFrame) -> Table | None:
    if controls.empty:
        return None
    names = controls["control"] + controls["category"].map(lambda name: name and f": {name}")
    references = [
        f"{level if rule == COMMONEST else amount(level)} ({rule})"
        for level, rule in zip(controls["reference"], controls["reference_rule"], strict=True)
    ]
    target, period = view.terms.target, view.terms.period
    columns = [
        Column("Control", names),
        Column("Measured from", references),
        Column.of(f"One more unit, a {period}", Estimate.from_columns(controls, "effect_per_unit"), signed),
        *[Column.of("Elasticity", Estimate.from_columns(controls, "elasticity"), ratio)]
        * bool(controls["elasticity"].count()),
        Column.of("Over the window", Estimate.from_columns(controls, "contribution"), signed),
    ]
    note = (
        f"Effects on {target}, later ones included. The baseline holds what each brings at the level "
        "that it is measured from, so one that is measured from its mean adds up to about 0."
    )
    note += f" An elasticity is the percent change in {target} for a 1% rise." * bool(
        controls["elasticity"].count()
    )
    note += " A unit is one in every market, and each has its own mean." * view.model.dataset.is_panel
    return Table(columns, "What the controls did", note)


def _baseline_chart(view: View) -> Chart | None:
    names = list(dict.fromkeys(term.component for term in view.model.structure.baseline.terms[1:]))
    usual = view.contributions[names].median()
    parts = view.contributions[names] - usual.mask(usual.index.isin(list(view.model.dataset.controls)), 0.0)
    swings = {name: view.points(parts[name]) for name in names}
    largest = max(map(np.ptp, swings.values()), default=0.0)
    shown = sorted(swings, key=lambda name: -swings[name].std())[:_MOST_PANELS]
    shown = [name for name in shown if np.ptp(swings[name]) > 0.01 * largest]
    if not shown:
        return None
    limits = min(swings[name].min() for name in shown), max(swings[name].max() for name in shown)
    users = {*view.model.dataset.controls, *view.model.dataset.gauges}
    titles = {name: name if name in users else part_label(name) for name in shown}
    panels = [
        lines(title, view.dates, [Series("", swings[name], color=MUTED)], y_range=limits, height=130)
        for name, title in titles.items()
    ]
    note = f"The effect of each on {view.terms.target}, against its usual level or its reference."
    return multiples(
        "What moved the baseline",
        panels,
        note=f"{note} {view.per_period} {meanings(titles.values())}".rstrip(),
    )


def _events_table(view: View) -> Table | None:
    events = event_table(view.model)
    if events.empty:
        return None
    shown = events.loc[events["effect"].abs().nlargest(_MOST_EVENTS).index].sort_index()
    columns = [
        *([Column("Market", shown["market"])] if "market" in shown else []),
        Column("Event", shown["event"]),
        date_column("From", shown["start"]),
        date_column("To", shown["end"]),
        Column(
            f"Effect a {view.terms.period}",
            shown["effect"],
            amount,
            shown["effect_low"],
            shown["effect_high"],
        ),
    ]
    note = "No channel is credited with these. Forecasts repeat what is yearly and keep the steps."
    note += f" These are the largest {len(shown)} of {len(events)}." * (len(shown) < len(events))
    return Table(columns, "Peaks, episodes and steps", note=note)
