"""Each channel's carryover and curve, labelled.

The figures that people ask for are read from responses, so they mean the same for every kind of transform.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import DAYS_PER_YEAR
from mmm.model import Model
from mmm.model.model import INTERVAL
from mmm.model.ranges import ranges_of
from mmm.results.earnings import trace
from mmm.transforms.modifiers.frequency import FREQUENCY

ALL_MARKETS = "all markets"
_MOST_DRAWS, _FEWEST_DRAWS, _MOST_CELL_DRAWS = 250, 50, 20_000
_RUN_IN_YEARS = 3
_QUARTER_DAYS = 91
_LOW_SPEND = 0.1  # of the usual, where no curve is flat yet
_LEVELS = 2.0 ** np.arange(-6, 9)  # of the usual spend
_BOUNDLESS = 1e12
_MEANINGS = {
    "half_life": "Time until half of the effect has arrived, from the start of the spend's {period}.",
    "time_to_90_percent": "Time until 90% of the effect has arrived, likewise.",
    "share_at_once": "Of the effect, the part that comes in the {period} of the spend.",
    "share_within_quarter": "The part that comes later, but within a quarter.",
    "share_after_quarter": "The part that comes after a quarter.",
    "half_saturation_spend": "The steady {amount} that gives half of the most that the channel can give, "
    "at the window's end.",
    "usual_spend": "The average {amount} in the {period}s in which the channel ran.",
}
DERIVED = tuple(_MEANINGS)


def parameter_table(model: Model, intervals_from: Model | None = None) -> pd.DataFrame:
    """channel_parameters.csv: medians over the draws, so shares may not add up to exactly 1."""
    dataset = model.dataset
    sources = [model] if intervals_from in (None, model) else [model, intervals_from or model]
    samples, rows = [_sample(source) for source in sources], []
    for channel in np.flatnonzero(dataset.active.any(axis=0)).tolist():
        found = [dict(_figures(*pair, channel)) for pair in zip(sources, samples, strict=True)]
        for (market, name), draws in found[0].items():
            value, (low, high) = _median(draws), _ends(found[-1].get((market, name), draws))
            rows.append(
                {
                    "channel": dataset.channels[channel],
                    "market": market,
                    "parameter": name,
                    "value": value,
                    "value_low": np.minimum(low, value),
                    "value_high": np.maximum(high, value),
                    **_label(model, channel, name),
                }
            )
    table = pd.DataFrame(row for row in rows if dataset.has_spend or "spend" not in row["unit"])
    return table if dataset.is_panel else table.drop(columns="market")


def _figures(model: Model, sample: Model, channel: int) -> Iterator[tuple[tuple[str, str], Floats]]:
    """Draws, by market and name. Over all markets, carryover is weighted by spend, and money is added up."""
    dataset = model.dataset
    markets = np.flatnonzero(dataset.active[:, channel]).tolist()
    weights = dataset.media[markets, channel, dataset.window].sum(axis=1)
    usual = [_usual(model, market, channel) for market in markets]
    arrivals = [_arrivals(sample, market, channel) for market in markets]
    halves = [_half_saturation(sample, market, channel) for market in markets]
    places = list(zip((dataset.markets[market] for market in markets), arrivals, halves, usual, strict=True))
    if dataset.is_panel:
        places.insert(0, (ALL_MARKETS, _weighted(arrivals, weights), _summed(halves, usual), sum(usual)))
    for name, arrived, half, level in places:
        derived = _timing(model, arrived) | {"half_saturation_spend": half, "usual_spend": np.array([level])}
        yield from (((name, key), draws) for key, draws in derived.items())
        if name in dataset.markets:
            own = _own_parameters(model, dataset.market_index(name), channel)
            yield from (((name, key), draws) for key, draws in own)


def _own_parameters(model: Model, market: int, channel: int) -> Iterator[tuple[str, Floats]]:
    """The draws in which each one acts, unless they are few. A ridge model has those that the search sets."""
    dataset, values = model.dataset, model.parameters(channel)
    settings = model.structure.config.channels[dataset.channels[channel]]
    searched = {each.name for each in ranges_of(settings, dataset.calendar.frequency)}
    for parameter in model.structure.layouts[channel].parameters:
        draws = values[parameter.key][:, market]
        if parameter.needs:
            draws = draws[values[parameter.needs][:, market] != 0]
        if len(draws) > INTERVAL[0] * model.draws and (model.draws > 1 or parameter.name in searched):
            yield parameter.key, draws


def _timing(model: Model, arrived: Floats) -> dict[str, Floats]:
    in_quarter = arrived[:, model.dataset.calendar.periods_in(_QUARTER_DAYS) - 1]
    return {
        "half_life": _time_until(arrived, 0.5),
        "time_to_90_percent": _time_until(arrived, 0.9),
        "share_at_once": arrived[:, 0],
        "share_within_quarter": in_quarter - arrived[:, 0],
        "share_after_quarter": 1 - in_quarter,
    }


def _arrivals(model: Model, market: int, channel: int) -> Floats:
    """(draws, a year's lags): the share of the effect that has arrived. NaN in draws without an effect.

    Under steady spend, that is the share of a period's response which comes from the spend since some date.
    """
    year = model.dataset.calendar.periods_in(DAYS_PER_YEAR)
    rows = slice(_RUN_IN_YEARS * year, (_RUN_IN_YEARS + 1) * year)
    steady = np.full(rows.stop, _LOW_SPEND * _usual(model, market, channel))
    response, share, _ = trace(model, market, channel, steady, rows, rows.stop)
    return np.where(response > 0, share.round(7), np.nan)


def _time_until(arrived: Floats, share: float) -> Floats:
    """(draws,), in periods. What is left is taken to fade steadily within each, and after the last."""
    left = np.log(np.maximum(1 - np.pad(arrived, ((0, 0), (1, 0))), 1e-300))
    whole = np.minimum((arrived < share).sum(axis=1), arrived.shape[1] - 1)
    before, after = (left[np.arange(len(left)), whole + step] for step in (0, 1))
    with np.errstate(divide="ignore"):
        return (whole + (before - math.log(1 - share)) / (before - after)).round(2)


def _half_saturation(model: Model, market: int, channel: int) -> Floats:
    """(draws,). NaN for a curve without a ceiling."""
    stop, usual = model.dataset.window.stop, _usual(model, market, channel)

    def steady(multiple: float) -> Floats:
        return model.response(market, channel, np.full(stop, multiple * usual), slice(stop - 1, stop))[:, 0]

    ceiling = steady(_BOUNDLESS)
    ceiling = np.where((ceiling > 0) & (steady(_BOUNDLESS / 10) > ceiling / 2), ceiling, np.nan)
    reached = (np.column_stack([steady(level) for level in _LEVELS]) / ceiling[:, None]).clip(
        1e-12, 1 - 1e-12
    )
    # Log odds against log spend: a straight line for a Hill curve, and nearly so for others.
    odds = np.log(reached / (1 - reached))
    below = ((odds < 0).sum(axis=1) - 1).clip(0, len(_LEVELS) - 2)
    low, high = (odds[np.arange(len(odds)), below + step] for step in (0, 1))
    return usual * _LEVELS[below] * 2 ** (-low / np.maximum(high - low, 0.1))


def _usual(model: Model, market: int, channel: int) -> float:
    media = model.dataset.media[market, channel, model.dataset.window]
    return float(media[media > 0].mean())


def _weighted(arrivals: list[Floats], weights: Floats) -> Floats:
    stacked = np.stack(arrivals, axis=-1)
    known = np.isfinite(stacked) @ weights
    return np.nan_to_num(stacked) @ weights / np.where(known > 0, known, np.nan)


def _summed(halves: list[Floats], usual: list[float]) -> Floats:
    """A market without an effect in some draw counts as the others do."""
    return _weighted(
        [half / level for half, level in zip(halves, usual, strict=True)], np.array(usual)
    ) * sum(usual)


def _sample(model: Model) -> Model:
    """At a steady frequency, whose swings would otherwise pass for carryover."""
    most = np.clip(_MOST_CELL_DRAWS // model.dataset.active.sum(), _FEWEST_DRAWS, _MOST_DRAWS)
    return model.take(slice(None, None, math.ceil(model.draws / most))).at_latest(FREQUENCY)


def _median(draws: Floats) -> float:
    known = draws[~np.isnan(draws)]
    return float(np.median(known)) if len(known) else np.nan


def _ends(draws: Floats) -> Floats:
    known = draws[~np.isnan(draws)]
    return np.quantile(known, INTERVAL, method="nearest") if len(known) > 1 else np.full(2, np.nan)


def _label(model: Model, channel: int, name: str) -> dict[str, Any]:
    dataset, period = model.dataset, model.dataset.calendar.period_name
    amount = "spend" if channel < len(dataset.paid) else "volume"
    if name in _MEANINGS:
        unit = "share" if "share" in name else f"{amount} a {period}" if "spend" in name else f"{period}s"
        return {"unit": unit, "meaning": _MEANINGS[name].format(period=period, amount=amount)}
    declared = next((each for each in model.structure.layouts[channel].parameters if each.key == name), None)
    if declared and declared.level:
        return {
            "unit": f"adstocked {amount}",
            "meaning": "The adstock at which the curve is at half its height.",
        }
    if declared and declared.needs:
        return {"unit": "", "meaning": f"{declared.meaning} Only where {declared.needs} isn't 0."}
    return {"unit": "", "meaning": declared.meaning if declared else ""}
