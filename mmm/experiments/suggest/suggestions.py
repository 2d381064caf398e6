"""`suggest_test`, and its result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mmm.config import load_settings
from mmm.config.geo_test import DesignConfig, GeoTestConfig, GeoTestSource
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError, refuse, suggest
from mmm.experiments.comparison.comparison import POWER
from mmm.experiments.design.options import power_of
from mmm.experiments.design.sizing import long_lengths, rehearsable, size_finding
from mmm.experiments.suggest.designs import COOLDOWN_DAYS, Holdout, Setting
from mmm.experiments.suggest.findings import PAYBACK_YEARS, suggestion_findings, suggestion_verdict
from mmm.experiments.suggest.information import possible_results
from mmm.experiments.suggest.regional import Regional
from mmm.experiments.suggest.stakes import Stakes
from mmm.formatting import amount, percent, whole_percent
from mmm.inputs import TableSource
from mmm.model import CONSENSUS
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.dates import PERIODS_A_YEAR, Blackout, blacked_out
from mmm.planning.estimates import model_findings
from mmm.planning.schedule import usual_schedule
from mmm.planning.today import known_rows
from mmm.results import Run, RunSource, load
from mmm.results.brief import Brief, Briefed, Column, date_column

_LENGTHS = {"daily": (28, 56, 84), "weekly": (4, 8, 12), "monthly": (1, 2, 3), "quarterly": (1, 2)}
_WITHHELD = (0.5, 1.0)
_MOST_DESIGNS_A_CHANNEL = 50
_WIDEST_BOUND = 10
# A gain below this share of media's yearly effect is sampling noise. Such tests rank by what they teach.
_NEGLIGIBLE = 1e-4
_WORTHWHILE_GAIN = 1.1  # of the usual test's: what a larger one must bring


def suggest_test(
    run: RunSource,
    model: str | None = None,
    *,
    lengths: Sequence[int] | None = None,
    withheld: Sequence[float] | None = None,
    share: float = 1.0,
    error: float | None = None,
    markets: Sequence[str] = (),
    max_cost: float | None = None,
    bounds: tuple[float, float] | None = None,
    regions: GeoTestSource | None = None,
    regional_data: TableSource | None = None,
    blackout: Blackout = (),
) -> "Suggestions":
    """Rank lift tests by what each should add to a year's response, through a better split of the budget.

    Args:
        run: A run, or its folder.
        model: Only `consensus` has the doubt that a test could reduce.
        lengths: The lengths to consider, in the data's periods. By default about 4, 8 and 12 weeks;
            up to 26 for a regional test that needs it.
        withheld: The shares of a channel's spend to consider switching off. By default half, and all.
        share: The part of the market that is held out, as in a geo experiment.
        error: That experiment's standard error, as a share of the held-out part's target while it is
            measured. By default, the model's own noise over that time.
        markets: For a panel, the markets to test in. By default, those that the others predict best.
        max_cost: Leave out tests that would give up more of the target than this.
        bounds: How far each channel's budget may move, as multiples of today's. By default, the allocator's.
        regions: A geo test's file. Tests are then in some of its markets, and as precise as its data allows.
        regional_data: A DataFrame or file in place of its `data.path`.
        blackout: Dates, or pairs of dates, that no test may touch.
    """
    loaded = _with_consensus(load(run), model)
    dataset = loaded.dataset
    may_resize = lengths is None
    lengths = _LENGTHS[dataset.calendar.frequency] if lengths is None else lengths
    withheld = _WITHHELD if withheld is None else withheld
    markets = [markets] if isinstance(markets, str) else markets
    bounds = bounds or Scenario().bounds
    refuse(
        [
            *_design_problems(dataset, lengths, withheld, markets),
            *_number_problems(share, error, max_cost, bounds),
        ]
    )
    first, periods = known_rows(dataset), PERIODS_A_YEAR[dataset.calendar.frequency]
    schedule, year = usual_schedule(dataset, first + periods + periods // 2), slice(first, first + periods)
    if regions is None and regional_data is not None:
        raise InputError("regional_data needs regions, to name its date, target and market columns.")
    if regions is not None and (markets or share != 1 or error):
        raise InputError("regions settles the markets, share and error. Leave those out, or set its limits.")
    blackout = load_settings({"blackout": tuple(blackout)}, DesignConfig).blackout

    def days_of(lengths: Sequence[int]) -> float:
        return float(np.median(lengths)) * dataset.calendar.period_days + COOLDOWN_DAYS

    def suggested(regional: Regional | None, lengths: Sequence[int]) -> Suggestions:
        named, part = markets, share
        if regional:
            is_modelled = set(regional.markets) <= set(dataset.markets)
            named, part = (regional.markets, 1.0) if is_modelled else ((), regional.share)
        tested = np.isin(dataset.markets, named or dataset.markets) & schedule.present[:, first]
        precision = regional.error if regional else (lambda _: error) if error else None
        barred = blacked_out(
            schedule.calendar, [*blackout, *(regional.config.design.blackout if regional else ())]
        )
        setting = Setting(loaded.model, schedule, year, np.flatnonzero(tested), part, precision, barred)
        designs = _affordable(list(setting.holdouts(sorted(set(lengths)), sorted(set(withheld)))), max_cost)
        tests = _ranked(loaded, setting, designs, stakes)
        return Suggestions(loaded, tests, *worth, bounds, part, error, tuple(named), regional)

    with threadpool_limits(1):
        is_stated = markets or share != 1 or error
        regional = None if is_stated else Regional.of(loaded, regions, regional_data, days_of(lengths))
        stakes = Stakes.build(loaded, schedule, year, bounds)
        worth = float(schedule.spend[..., year].sum()), stakes.gain_today, stakes.value_of_certainty
        if regional and may_resize:
            lengths = rehearsable(lengths, dataset.calendar, regional.layout) or lengths[:1]
        usual = suggested(regional, lengths)
        if not regional or (best := usual.tests.iloc[0])["power"] >= POWER:
            return usual
        longer = [*lengths, *(long_lengths(dataset.calendar, regional.layout) if may_resize else ())]
        larger = [suggested(regional, longer)] if may_resize else []
        with suppress(InputError):  # over max_cost
            larger.append(suggested(regional.widened(days_of(longer)), longer))
    chosen = reduce(_better, larger, usual)
    return chosen if chosen is usual else replace(chosen, notes=(size_finding(best["power"], "--length"),))


def _better(smaller: "Suggestions", larger: "Suggestions") -> "Suggestions":
    """The larger only if the smaller can't see its effect, and the larger is worth its cost."""
    old, new = smaller.tests.iloc[0], larger.tests.iloc[0]
    is_worth_it = new["pays"] and (not old["pays"] or new["gain"] > _WORTHWHILE_GAIN * old["gain"])
    return larger if old["power"] < POWER and is_worth_it else smaller


@dataclass(frozen=True, eq=False, repr=False)
class Suggestions(Briefed):
    """Gains and costs are in the target's units. Gains are for one year's budget."""

    run: Run
    tests: pd.DataFrame
    """Every test considered: those that pay first, and among them the most valuable."""
    budget: float
    """The coming year's, taken to repeat the last."""
    gain_without_test: float
    """What the default plan counts on adding, on what is known today."""
    value_of_certainty: float
    """What knowing every curve exactly would add to that: the most that any testing can be worth."""
    bounds: tuple[float, float]
    share: float
    error: float | None
    markets: tuple[str, ...]
    regional: Regional | None
    """Where the markets and the error come from regional data."""
    notes: tuple[Finding, ...] = ()

    @property
    def geo_test(self) -> GeoTestConfig | None:
        """The first test, for `design_test` with this run. None without regional data."""
        if self.regional is None:
            return None
        best, settings = self.tests.iloc[0], self.regional.config.model_dump(exclude_unset=True)
        days = {"start": best["start"].date(), "end": best["end"].date(), "cooldown": int(best["cooldown"])}
        change = {"channel": best["channel"], "withheld": float(best["withheld"]), "added": None}
        change["adjust_for"] = [
            name for name in self.regional.config.test.adjust_for if name != best["channel"]
        ]
        return load_settings(settings | {"test": settings.get("test", {}) | days | change}, GeoTestConfig)

    @property
    def by_channel(self) -> pd.DataFrame:
        """Each channel's first test in the ranking."""
        return self.tests.drop_duplicates("channel").reset_index(drop=True)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        own = suggestion_findings(self.run, self.tests, self.error, self.regional is not None)
        return (*model_findings(self.run), *self.notes, *own)

    @property
    def verdict(self) -> str:
        return suggestion_verdict(
            self.run, self.tests, self.share, self.regional.markets if self.regional else self.markets
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its file's stem."""
        return {"suggested_tests": self.tests}

    @property
    def brief(self) -> Brief:
        tests, period = self.by_channel, self.run.dataset.calendar.period_name
        columns = [
            Column("Channel", tests["channel"]),
            date_column("Start", tests["start"]),
            Column(f"{period.title()}s", tests["periods"], "{:d}".format),
            Column("Withheld", tests["withheld"], percent),
            Column("Given up", tests["given_up"], amount),
            Column("Power", tests["power"], whole_percent),
            Column("Doubt removed", tests["narrowing"], percent),
            Column("Gain a year", tests["gain"], amount),
        ]
        title = f"Each channel's most useful test, in {self.run.config.data.target}"
        return Brief(self.verdict, columns, self.findings, title)


def _with_consensus(run: Run, model: str | None) -> Run:
    if run.consensus is None:
        raise InputError("Tests are valued on the consensus, and this run has none. Run again with it on.")
    if model not in (None, CONSENSUS):
        raise InputError(
            f'model: "{model}" has no doubt for a test to reduce. Use consensus, or leave it out.'
        )
    return run.using(CONSENSUS)


def _design_problems(
    dataset: Dataset, lengths: Sequence[int], withheld: Sequence[float], markets: Sequence[str]
) -> Iterator[str]:
    longest, period = PERIODS_A_YEAR[dataset.calendar.frequency] // 2, dataset.calendar.period_name
    if not len(lengths) or not all(
        isinstance(each, int | np.integer) and 1 <= each <= longest for each in lengths
    ):
        yield f"lengths: {list(lengths)} won't do. Give whole numbers of {period}s, from 1 to {longest}."
    if not len(withheld) or not all(0 < each <= 1 for each in withheld):
        yield f"withheld: {list(withheld)} won't do. Give shares of spend above 0 and up to 1, such as 0.5."
    if len(lengths) * len(withheld) > _MOST_DESIGNS_A_CHANNEL:
        yield f"lengths and withheld make over {_MOST_DESIGNS_A_CHANNEL} tests for each channel. Give fewer."
    if markets and not dataset.is_panel:
        yield "markets: this run has only one market. To hold out a part of it, give its share."
    else:
        unknown = (name for name in markets if name not in dataset.markets)
        yield from (f'markets: there is no "{name}". {suggest(name, dataset.markets)}' for name in unknown)


def _number_problems(
    share: float, error: float | None, max_cost: float | None, bounds: tuple[float, float]
) -> Iterator[str]:
    if not 0 < share <= 1:
        yield f"share: {share} won't do. Give the part of the market held out, above 0 and up to 1."
    if error is not None and not 0 < error < 1:
        yield f"error: {error} won't do. Give a share of the target between 0 and 1, such as 0.01 for 1%."
    if max_cost is not None and not max_cost > 0:
        yield f"max_cost: {max_cost} won't do. Give an amount of the target above 0."
    if len(bounds) != 2 or not 0 <= bounds[0] < 1 < bounds[1] <= _WIDEST_BOUND:
        yield (
            f"bounds: {list(bounds)} won't do. Give one multiple from 0 to below 1, "
            f"and one up to {_WIDEST_BOUND}."
        )


def _affordable(designs: list[Holdout], max_cost: float | None) -> list[Holdout]:
    if not designs:
        raise InputError(
            "No paid channel ran in the last year of the tested markets, outside any blackout dates, so none "
            "can be withheld."
        )
    if within := [design for design in designs if max_cost is None or design.expected.whole <= max_cost]:
        return within
    raise InputError(
        f"max_cost: every test gives up more than {max_cost:g}; the cheapest, "
        f"{amount(min(design.expected.whole for design in designs))}. Raise it, or hold out a smaller share."
    )


def _ranked(run: Run, setting: Setting, designs: list[Holdout], stakes: Stakes) -> pd.DataFrame:
    calendar, contributions = setting.schedule.calendar, run.model.window_totals.sum(axis=1)
    marginal = (run.channels["marginal_roi"] * run.channels["spend_share"]).sum()
    yearly_spend = setting.schedule.spend[..., setting.year].sum()
    negligible = _NEGLIGIBLE * yearly_spend * (run.channels["roi"] * run.channels["spend_share"]).sum()
    rows = []
    for design in designs:
        results = possible_results(design.expected.lifts, design.error)
        gain = stakes.value_of(design)
        # Withheld money isn't lost. But spent on top of the usual plan, its return falls from the marginal,
        # and a test can't count on earning more than it gives up: a plan could do that without one.
        earned_elsewhere = marginal * yearly_spend * np.log1p(design.spend / yearly_spend)
        rows.append(
            {
                "channel": run.dataset.paid[design.channel],
                "start": pd.Timestamp(calendar.starts[design.rows.start]),
                "end": pd.Timestamp(calendar.ends[design.rows.stop - 1]),
                "periods": design.rows.stop - design.rows.start,
                "cooldown": int(setting.cooldown * calendar.period_days),
                "withheld": design.withheld,
                "share": setting.share,
                "spend": design.spend,
                "expected_lift": design.expected.lift,
                "standard_error": design.error,
                "power": power_of(design.expected.lifts, design.error).mean(),
                "gain": gain if gain > negligible else 0.0,
                "narrowing": results.narrowing(contributions[:, design.channel]),
                "given_up": design.expected.whole,
                "net_cost": max(design.expected.whole - earned_elsewhere, 0.0),
                "in_peak": bool(setting.peaks[design.rows.start : design.rows.stop + setting.cooldown].any()),
            }
        )
    table = pd.DataFrame(rows)
    table["pays"] = (table["gain"] > 0) & (table["net_cost"] <= PAYBACK_YEARS * table["gain"])
    # Where none pays, the one that loses least comes first.
    net = (PAYBACK_YEARS * table["gain"] - table["net_cost"]).where(table["gain"] > 0, -np.inf)
    order = np.lexsort(
        (-table["narrowing"], -table["gain"].where(table["pays"], net), table["in_peak"], ~table["pays"])
    )
    table = table.iloc[order].reset_index(drop=True)
    table.insert(0, "rank", table.index + 1)
    return table
