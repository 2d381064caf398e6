"""Markets' sales as departures from their common path, so that large and small ones can be compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.dataset import Frequency

# Past these, the smaller markets are pooled. That bounds the work, and loses little: they are the noisiest.
MOST_CONTROLS = 240
_MOST_TESTED = 120
# On a day when almost nothing sells anywhere, a ratio to the common path would be all noise.
_LOWEST_SCALE = 0.25
_MOST_BIAS = 0.005


@dataclass(frozen=True, eq=False)
class GeoSeries:
    """A unit is a market or a pool of small ones. The tested units come first, then the controls.

    A unit's sales are `size * (path + scale * departure)`, where the path is what the controls did.
    That takes out shared growth and season as
    logarithms would, but allows zeros, and adds up over markets without bias.
    """

    departures: Floats
    """(units, rows)."""
    sizes: Floats
    """(units,): mean sales in the past."""
    scale: Floats
    """(rows,): the level of that path, around 1."""
    tested: int
    past: int
    """The number of rows before the test."""
    times: Ints
    """(rows,): their places on the calendar, which may skip some."""
    frequency: Frequency
    pools: Floats
    """(control units, control markets): each market's share of its unit."""

    @classmethod
    def build(
        cls, tested: Floats, controls: Floats, past: int, times: Ints, frequency: Frequency
    ) -> "GeoSeries":
        """From sales (markets, rows). Every market must have sold something in the past."""
        members = pooling(size_of(controls[:, :past]), MOST_CONTROLS)
        tested = pooling(size_of(tested[:, :past]), _MOST_TESTED) @ tested
        sales = np.vstack([tested, members @ controls])
        sizes = size_of(sales[:, :past])
        relative = sales / sizes[:, None]
        weights = np.r_[np.zeros(len(tested)), np.sqrt(sizes[len(tested) :])]
        weights /= weights.sum()
        path = weights @ relative
        scale = _scale(path, float(weights**2 @ _own_variances(relative[:, :past])))
        pools = members * size_of(controls[:, :past])
        pools /= pools.sum(axis=1, keepdims=True)
        return cls((relative - path) / scale, sizes, scale, len(tested), past, times, frequency, pools)

    @property
    def tested_size(self) -> float:
        return float(self.sizes[: self.tested].sum())

    @property
    def shares(self) -> Floats:
        """(tested units,): of the tested group."""
        return self.sizes[: self.tested] / self.tested_size

    @cached_property
    def grouped(self) -> Floats:
        """(1 + controls, rows): the departures, with the tested group as one."""
        return self.with_one_group(self.departures)

    def with_one_group(self, values: Floats) -> Floats:
        """(units, rows) as (1 + controls, rows)."""
        return np.vstack([self.shares @ values[: self.tested], values[self.tested :]])


def size_of(sales: Floats) -> Floats:
    return np.abs(sales).mean(axis=1)


def pooling(sizes: Floats, most: int) -> Floats:
    """(units, markets): 1 where a market is in a unit. The largest markets stay single, and come first."""
    order = np.argsort(-sizes, kind="stable")
    single = len(order) if len(order) <= most else most // 2
    pools = np.array_split(order[single:], most - single) if single < len(order) else []
    members = np.zeros((single + len(pools), len(sizes)))
    for unit, markets in enumerate([*order[:single], *pools]):
        members[unit, markets] = 1
    return members


def _own_variances(relative: Floats) -> Floats:
    return (relative - relative.mean(axis=0)).var(axis=1) * len(relative) / (len(relative) - 1)


def _scale(path: Floats, variance: float) -> Floats:
    """Dividing by a noisy path would bias a forecast by its `variance`, so that is averaged away first."""
    window = np.ones(int(np.clip(np.ceil(variance / _MOST_BIAS), 1, len(path))))
    smooth = np.convolve(np.abs(path), window, "same") / np.convolve(np.ones_like(path), window, "same")
    return np.maximum(smooth, _LOWEST_SCALE)
