"""The whole loop on simulated regions: fit, suggest, design, run the test, read it, and refresh."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.geo.cases import options, report, rms, seeds_of
from mmm.simulation.market import SimulatedMarket

_MARKETS, _WEEKS, _CHANNELS = 20, 104, 4
_EXACT = 0.03  # of the true lift: the standard error stated for a test without noise
_QUICK = {"search": {"iterations": 100, "trials": 1, "polish": False}}
_SHORT_CHAINS = {"consensus": {"chains": 2, "sweeps": 1000, "draws": 200}}
_GEO_DATA = {"date": "date", "target": "revenue", "market": "region"}


def trial(seed: int, arguments: argparse.Namespace) -> dict[str, float]:
    is_panel = arguments.model == "panel"
    market = mmm.simulate(
        "mixed",
        seed,
        markets=_MARKETS,
        periods=_WEEKS,
        channels=_CHANNELS,
        frequency="weekly",
        future_periods=60,
    )
    # A region that opens late is a step in the national total, which is another problem than this one.
    regions = tuple(region for region in market.regions if region.first_period == 0)
    market = replace(market, regions=regions)
    config = market.config | _QUICK | (_SHORT_CHAINS if arguments.short_chains else {})
    if not is_panel:
        config["data"] = {"date": "date", "target": "revenue"}
    config["data"]["real_jumps"] = list(market.channels)
    modelled = (lambda table: table) if is_panel else _national
    run = mmm.run(config, modelled(market.data))
    geo = {"data": _GEO_DATA, "test": {"adjust_for": [*market.channels, "price", "promo"]}}
    regional: dict[str, Any] = {} if is_panel else {"regions": geo, "regional_data": market.data}
    suggested = mmm.suggest_test(run, **regional)
    assert suggested.geo_test
    design = mmm.design_test(suggested.geo_test, market.data, run=run)
    channel = suggested.tests["channel"][0]
    table, true_lift, true_spend = _carried_out(market, design, channel)
    reading = mmm.read_test(design.config, table)
    row = reading.lift_test(panel=is_panel)
    assert row is not None
    error = _EXACT * (true_lift or reading.standard_error)
    exact = row.assign(lift=true_lift, standard_error=error, spend=true_spend)
    after = mmm.refresh(run, modelled(table), lift_tests=row).run
    floor = mmm.refresh(run, modelled(table), lift_tests=exact).run if true_spend else run
    figures = {
        "lift_score": (reading.lift[0] - true_lift) / reading.standard_error,
        "lift_precision": reading.standard_error / max(true_lift, 1.0),
        "power": design.chosen.power,
        "weeks": design.chosen.span.periods,
        "share": design.options["share"][0],
    }
    for name, each in (("before", run), ("after", after), ("exact", floor)):
        figures |= _scored(name, each, market, channel)
    # The tested rows must reach the model once: through the lift test.
    fitted, span = after.dataset.fitted[np.isin(after.dataset.markets, design.tested)], reading.span
    figures["test_rows_fitted"] = fitted[:, span.changed].any()
    figures["cooldown_rows_fitted"] = fitted[:, span.changed.stop : span.measured.stop].any()
    return figures | _carryover_learned(run, design, reading.standard_error)


def _carryover_learned(run: mmm.Run, design: Any, error: float) -> dict[str, float]:
    """By how much the test's total, or its gap week by week, should narrow the channel's share of carryover.

    The weeks' errors are taken as independent, which is the best case for them.
    """
    outlook, span, model = design.menu.outlook, design.chosen.span, run.model
    channel, markets = outlook.channel, np.flatnonzero(np.isin(run.dataset.markets, design.tested))
    share = 1.0 if len(markets) else outlook.shares[design.chosen.group].sum()
    weeks = np.zeros((model.draws, span.measured_periods))
    for market in markets if len(markets) else [0]:
        usual = outlook.schedule.media[market, channel]
        cut = usual.copy()
        cut[span.changed] *= 1 + design.chosen.change
        with_it, without = (model.response(market, channel, media, span.measured) for media in (usual, cut))
        weeks += share * (with_it - without)
    later, whole = (model.totals(carryover_only=only)[..., channel].sum(axis=1) for only in (True, False))
    carryover = later / np.maximum(whole, 1e-9)
    centred, learned = carryover - carryover.mean(), {}
    for name, lifts in (("total", weeks.sum(axis=1, keepdims=True)), ("weeks", weeks)):
        lifts = lifts - lifts.mean(axis=0)
        spread = lifts.T @ lifts / len(lifts) + error**2 / lifts.shape[1] * np.eye(lifts.shape[1])
        link = centred @ lifts / len(lifts)
        learned[f"carryover_from_{name}"] = 1 - np.sqrt(
            1 - link @ np.linalg.solve(spread, link) / centred.var()
        )
    return learned


def _national(table: pd.DataFrame) -> pd.DataFrame:
    rules = dict.fromkeys(table.columns.drop(["date", "region", "population"]), "sum") | {
        "price": "mean",
        "promo": "mean",
    }
    return table.groupby("date", as_index=False).agg(rules)


def _carried_out(market: SimulatedMarket, design: Any, channel: str) -> tuple[pd.DataFrame, float, float]:
    """The books to the end of the cooldown, the true lift, and the money truly withheld."""
    span, column = design.chosen.span, market.channels.index(channel)
    rows, lost, withheld, regions = span.measured, 0.0, 0.0, []
    for region in market.regions:
        spend = region.spend.copy()
        if region.name in design.tested:
            spend[span.changed, column] *= 1 + design.chosen.change
        lost += (region.response(region.spend) - region.response(spend))[rows].sum()
        withheld += (region.spend - spend).sum()
        regions.append(replace(region, spend=spend))
    tested = replace(market, regions=tuple(regions))
    table = pd.concat([tested.data, tested.future])
    return table[table["date"] <= market.periods.dates[rows.stop - 1]], float(lost), float(withheld)


def _scored(name: str, run: mmm.Run, market: SimulatedMarket, channel: str) -> dict[str, float]:
    """The channel's contribution over the weeks before the test, which every model covers."""
    totals = run.model.totals(slice(0, _WEEKS))
    draws = totals[..., run.dataset.paid.index(channel)]
    found = run.model.headline(totals)[:, run.dataset.paid.index(channel)].sum()
    truth, (low, high) = market.totals["contribution"][channel], np.quantile(draws.sum(axis=1), [0.05, 0.95])
    media = market.totals["contribution"].sum()
    return {
        name: abs(found - truth) / media,
        f"{name}_held": low <= truth <= high,
        f"{name}_width": (high - low) / media,
    }


def main() -> None:
    parser = options(__doc__, 24)
    parser.add_argument("model", choices=["national", "panel"])
    parser.add_argument("--short-chains", action="store_true", help="sample less, to save time")
    arguments, rows = parser.parse_args(), []
    with mmm.compute(workers=1):
        for seed in seeds_of(arguments):
            rows.append(trial(seed, arguments))
            print(seed, {name: round(float(value), 3) for name, value in rows[-1].items()}, flush=True)
    trials = pd.DataFrame(rows)
    figures = dict(trials.mean()) | {
        "runs": len(trials),
        "lift_score": rms(trials["lift_score"]),
        "lift_held": (trials["lift_score"].abs() < 1.645).mean(),
        "lift_precision": trials["lift_precision"].median(),
    }
    report(f"loop_{arguments.model}", {arguments.model: figures}, arguments)


if __name__ == "__main__":
    main()
