"""Each paid channel's change, as more spend, better efficiency, and carryover across the dates' edges."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.explanation.bridge import Bridge, Sides
from mmm.model import Model
from mmm.results.earnings import earnings_of_each
from mmm.results.estimate import Estimate, per
from mmm.results.lines import Lines
from mmm.results.profit import Margin

PARTS = ("from_spend", "from_efficiency", "from_carryover")


class _Figures(NamedTuple):
    """Each is (..., markets, channels, 2)."""

    effect: Floats
    earned: Floats
    replayed: Floats
    """The response to the earlier side's spend, had it run on each side's dates."""


def efficiency_table(
    model: Model, interval_model: Model, sides: Sides, bridge: Bridge, margin: Margin | None
) -> pd.DataFrame:
    """explanation_channels.csv. The parts of a group, or of all media, are its channels' added up."""
    dataset, lines = model.dataset, Lines.of(model.structure)
    own = _earned(model, sides), _replayed(model, sides)
    others = (
        own if interval_model is model else (_earned(interval_model, sides), _replayed(interval_model, sides))
    )
    spend = np.stack([dataset.spend[..., rows].sum(axis=(0, 2)) for rows in sides.rows], axis=-1)
    point, draws = (
        _split(_Figures(*(each.sum(axis=-3)[..., : len(spend), :] for each in figures)), spend, sides)
        for figures in ((bridge.effects[0], *map(model.headline, own)), (bridge.effects[1], *others))
    )
    found = {name: Estimate.of(lines.summed(point[name]), lines.summed(draws[name])) for name in point}
    spent = dict(zip(("after", "before"), lines.summed(spend.T), strict=True))
    columns: dict[str, Any] = {"channel": lines.names, "level": lines.levels}
    for side in ("before", "after"):
        columns[f"spend_{side}"] = spent[side]
        columns[f"contribution_{side}"] = found[f"effect_{side}"].value
        columns |= found[f"earned_{side}"].per(spent[side]).columns(f"roi_{side}")
    for name in ("change", *PARTS, "from_conditions"):
        columns |= found[name].columns(name)
    if margin:
        more = spent["after"] - spent["before"]
        columns |= found["earned_change"].map(lambda each: margin.profit(each, more)).columns("profit_change")
    return pd.DataFrame(columns)


def _split(figures: _Figures, spend: Floats, sides: Sides) -> dict[str, Floats]:
    """(..., paid channels) each, from figures summed over the markets.

    The change in spend is valued at the two sides' joint return. So swapping the sides only changes signs,
    and a channel that started or stopped owes all of its change to spend.
    """
    effect, earned, replayed = figures
    change, earned_change = -np.diff(effect)[..., 0], -np.diff(earned)[..., 0]
    both = spend.sum(axis=1)
    from_spend = np.nan_to_num(per(earned.sum(axis=-1), both)) * -np.diff(spend)[:, 0]
    early = _earlier_side(sides)
    better = np.nan_to_num(per(-np.diff(replayed)[..., 0], replayed[..., early]))
    conditions = better * earned[..., early] * np.nan_to_num(per(2 * spend[:, 1 - early], both))
    return {
        "effect_after": effect[..., 0],
        "effect_before": effect[..., 1],
        "earned_after": earned[..., 0],
        "earned_before": earned[..., 1],
        "earned_change": earned_change,
        "change": change,
        "from_spend": from_spend,
        "from_efficiency": (earned_change - from_spend) * spend.all(axis=1),
        "from_carryover": change - earned_change,
        "from_conditions": conditions,
    }


def _earned(model: Model, sides: Sides) -> Floats:
    return np.stack([each.earned for each in earnings_of_each(model, sides.rows)], axis=-1)


def _earlier_side(sides: Sides) -> int:
    return int(sides.rows[1].start <= sides.rows[0].start)


def _replayed(model: Model, sides: Sides) -> Floats:
    """The earlier side's spend, and what led up to it, moved to the later dates and bought at their price.

    Levels and timing are then the same, so what differs is price, season, growth and drift.
    """
    dataset, early = model.dataset, _earlier_side(sides)
    rows, later = sides.rows[early], sides.rows[1 - early]
    shift = min(later.start - rows.start, dataset.window.stop - rows.stop)
    moved = slice(rows.start + shift, rows.stop + shift)
    totals = np.zeros((*model.coefficients.shape, 2))
    for market, channel in np.argwhere(dataset.active[:, : len(dataset.paid)]):
        media, spend = dataset.media[market, channel], dataset.spend[market, channel]
        bought = [per(media[each].sum(), spend[each].sum()) for each in (rows, later)]
        again = np.pad(media, (shift, 0)) * np.nan_to_num(per(bought[1], bought[0]), nan=1.0)
        present = dataset.present[market, rows].astype(np.float64)
        totals[:, market, channel, early] = model.response(market, channel, media, rows) @ present
        totals[:, market, channel, 1 - early] = model.response(market, channel, again, moved) @ present
    return totals
