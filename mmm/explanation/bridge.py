"""The change in the target, split among its drivers.

Channels count in full. The baseline's parts are compared period for period, and what the baseline brings in
any extra periods, or in markets that opened or closed, is a driver of its own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset
from mmm.model import Model
from mmm.results.controls import component_columns
from mmm.results.estimate import Estimate

PAID, ORGANIC, CONTROL, BASELINE, COVERAGE, UNEXPLAINED = (
    "paid", "organic", "control", "baseline", "coverage", "unexplained",
)  # fmt: skip
MARKETS_DRIVER = "markets opened or closed"
_ROUNDING = 1e-12


class Driver(NamedTuple):
    name: str
    kind: str


@dataclass(frozen=True, eq=False)
class Sides:
    """Of a comparison. On every axis of two, the stretch to explain comes first."""

    dataset: Dataset
    rows: tuple[slice, slice]

    @cached_property
    def present(self) -> Floats:
        """(markets, the window's rows, 2): 1 on each side's rows."""
        inside = np.zeros((len(self.dataset.calendar), 2))
        for side, rows in enumerate(self.rows):
            inside[rows, side] = 1.0
        return (self.dataset.present[..., None] * inside)[:, self.dataset.window]

    @cached_property
    def counted(self) -> Floats:
        """Likewise, where the target is known."""
        return self.present * np.isfinite(self.dataset.target[:, self.dataset.window, None])

    @property
    def lengths(self) -> tuple[int, int]:
        now, then = (rows.stop - rows.start for rows in self.rows)
        return now, then

    def summed(self, values: Floats) -> Floats:
        """(markets, ..., 2), from (markets, ..., the data's rows)."""
        return np.einsum("m...r,mrs->m...s", np.nan_to_num(values[..., self.dataset.window]), self.counted)


@dataclass(frozen=True, eq=False)
class Bridge:
    drivers: tuple[Driver, ...]
    point: Floats
    """(markets, drivers): the headline changes, which add up to the actual one."""
    draws: Floats
    """(draws, markets, drivers). So does each draw."""
    effects: tuple[Floats, Floats]
    """Each channel's effect on each side: the headline (markets, channels, 2), and its draws."""

    def total(self, kinds: tuple[str, ...] = ()) -> Estimate:
        """Over all markets: each driver's change, or the sum of some kinds."""
        point, draws = self.point.sum(axis=0), self.draws.sum(axis=1)
        if not kinds:
            return Estimate.of(point, draws)
        chosen = [driver.kind in kinds for driver in self.drivers]
        return Estimate.of(point[chosen].sum(), draws[:, chosen].sum(axis=1))


def build_bridge(model: Model, interval_model: Model, sides: Sides) -> Bridge:
    dataset = model.dataset
    own = _channel_effects(model, sides)
    effects = model.headline(own), own if interval_model is model else _channel_effects(interval_model, sides)
    # The headline rides along as a first draw.
    changes = -np.diff(np.concatenate([effects[0][None], effects[1]]))[..., 0]
    coefficients = np.concatenate([model.headline_baseline[None], interval_model.baseline_coefficients])
    by_market = [
        _baseline_changes(
            model, market, coefficients[:, market], sides.present[market], counted, sides.lengths
        )
        for market, counted in enumerate(sides.counted)
    ]
    baseline = {name: np.stack([own[name] for own in by_market], axis=1) for name in by_market[0]}
    baseline = {
        driver: values for driver, values in baseline.items() if driver.kind != COVERAGE or values.any()
    }
    explained = (
        np.concatenate([changes, np.stack(list(baseline.values()), axis=2)], axis=2) if baseline else changes
    )
    left = -np.diff(sides.summed(dataset.target)) - explained.sum(axis=2, keepdims=True)
    every = np.concatenate([explained, left], axis=2)
    drivers = [Driver(name, PAID if name in dataset.paid else ORGANIC) for name in dataset.channels]
    return Bridge((*drivers, *baseline, Driver(UNEXPLAINED, UNEXPLAINED)), every[0], every[1:], effects)


def _channel_effects(model: Model, sides: Sides) -> Floats:
    """(draws, markets, channels, 2)."""
    effects, counted, first = (
        np.zeros((*model.coefficients.shape, 2)),
        sides.counted,
        model.dataset.window.start,
    )
    for market, channel in np.argwhere(model.dataset.active):
        for side, rows in enumerate(sides.rows):
            weights = counted[market, rows.start - first : rows.stop - first, side]
            effects[:, market, channel, side] = model.response(market, channel, rows=rows) @ weights
    return effects


def _baseline_changes(
    model: Model,
    market: int,
    coefficients: Floats,
    present: Floats,
    counted: Floats,
    lengths: tuple[int, int],
) -> dict[Driver, Floats]:
    """(draws,) for each driver. `present` and `counted` are this market's, of `Sides`."""
    structure, dataset = model.structure, model.dataset
    sums = {
        name: coefficients[:, terms] @ (columns @ counted)
        for name, (terms, columns) in component_columns(structure, market, structure.inputs(market)).items()
    }
    now, then = np.sum(list(sums.values()), axis=0).T
    counts, open_for = counted.sum(axis=0), present.sum(axis=0)
    stretch = counts[0] / counts[1] if counts[1] else 0.0
    is_matched = bool(counts.all())
    changes = {
        Driver(name, CONTROL if name in dataset.controls else BASELINE): (own @ (1, -stretch)) * is_matched
        for name, own in sums.items()
    }
    # A part that repeats itself exactly would show its rounding error as a change.
    changes = {driver: own * (np.abs(own) > _ROUNDING * np.abs(now)) for driver, own in changes.items()}
    # The constant changes only with the number of periods.
    changes.pop(Driver(structure.baseline.terms[0].component, BASELINE))
    coverage = now - then - np.sum(list(changes.values()), axis=0)
    opening = (open_for[0] / open_for[1] - lengths[0] / lengths[1]) * then if open_for.all() else coverage
    is_like_for_like = lengths[0] == lengths[1] and (counts == open_for).all()
    length = (coverage - opening) * (not is_like_for_like)
    return changes | {
        Driver(f"number of {dataset.calendar.period_name}s", COVERAGE): length,
        Driver(MARKETS_DRIVER, COVERAGE): opening,
    }
