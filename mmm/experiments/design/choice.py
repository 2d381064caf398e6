"""Which markets to test: those whose total the others predict best."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.dataset import Frequency
from mmm.experiments.comparison import GeoSeries
from mmm.experiments.comparison.blend import best_blend
from mmm.experiments.comparison.placebos import spreads
from mmm.experiments.comparison.series import MOST_CONTROLS, pooling, size_of
from mmm.experiments.comparison.weights import control_weights
from mmm.experiments.comparison.windows import rehearsals, rehearsed_gaps
from mmm.streams import stream

_LEAST_PRECISION = 0.02
_MOVES_A_UNIT, _MOST_MOVES = 30, 6000
_FEWEST_RESTARTS, _RESTARTS_BY_UNITS = 2, 80
_MOST_FIXED_UNITS = 30


@dataclass(frozen=True, eq=False)
class CandidateGroups:
    """A model of any group's error that is quick to search. A unit is a market or a pool of small ones."""

    members: Floats
    """(units, markets)."""
    must: Mask
    may: Mask
    """Both (units,)."""
    sizes: Floats
    precision: Floats
    """(units, units): a unit's row is how it is read against the others, over its error's variance.

    The errors' own correlations are left out: those that cancelled in the past mostly did so by luck.
    """

    @classmethod
    def build(
        cls, sales: Floats, times: Ints, frequency: Frequency, length: int, must: Mask, may: Mask
    ) -> "CandidateGroups":
        """From `sales` (markets, rows), for a test of `length` rows. The masks are over markets."""
        members = _units(size_of(sales), must, may)
        units = members @ sales
        # Each unit is rehearsed as a control against the others. The tested place only needs filling.
        series = GeoSeries.build(units[:1], units, len(times), times, frequency)
        windows = rehearsals(series, length)
        blend = best_blend(np.array([window.errors[..., 1:] for window in windows]), None)
        order = series.pools.argmax(axis=0)
        gaps = rehearsed_gaps(windows, blend)[1:][order]
        weights = np.tensordot(blend.sum(axis=1), control_weights(series.departures, series.shares)[:, 1:], 1)
        sds, _ = spreads(gaps, np.ones(len(windows)))
        sds = np.maximum(sds, 0.01 * np.median(sds))
        precision = (np.eye(len(sds)) - weights[np.ix_(order, order)]) * sds / sds[:, None]
        spectrum, directions = np.linalg.eigh((precision + precision.T) / 2)
        precision = directions * np.maximum(spectrum, _LEAST_PRECISION) @ directions.T
        return cls(
            members, members @ must > 0, members @ may > 0, size_of(units), precision / np.outer(sds, sds)
        )

    def best(self, limits: Floats) -> Mask | None:
        """(markets,): the group with the least error, or None if none is within the limits.

        `limits` (limits, markets) holds the share of each limit that a market uses up.
        """
        uses, rng = limits @ self.members.T, stream(0, "placebo", 1)
        found = [
            self._searched(uses, rng)
            for _ in range(max(_FEWEST_RESTARTS, _RESTARTS_BY_UNITS // len(self.sizes)))
        ]
        groups = [group for group in found if group.any() and self._fits(group, uses)]
        return min(groups, key=self.variance) @ self.members > 0 if groups else None

    def variance(self, group: Mask) -> float:
        """Of the group's relative error, once its members can no longer serve as each other's controls."""
        units = np.flatnonzero(group)
        shares = self.sizes[units] / self.sizes[units].sum()
        return float(shares @ np.linalg.solve(self.precision[np.ix_(units, units)], shares))

    def _fits(self, group: Mask, uses: Floats) -> bool:
        return bool((uses @ group <= 1 + 1e-9).all() and not group.all())

    def _searched(self, uses: Floats, rng: np.random.Generator) -> Mask:
        """Fill the group at random, then keep each swap, addition or removal that helps."""
        group, free = self.must.copy(), np.flatnonzero(self.may & ~self.must)
        for unit in rng.permutation(free):
            group[unit] = True
            group[unit] = self._fits(group, uses)
        if not group.any() or not len(free):
            return group
        least = self.variance(group)
        for kind, out, into in rng.random((min(_MOVES_A_UNIT * len(free), _MOST_MOVES), 3)):
            trial, inside, outside = group.copy(), free[group[free]], free[~group[free]]
            if kind < 0.8 and len(inside):
                trial[inside[int(out * len(inside))]] = False
            if kind > 0.2 and len(outside):
                trial[outside[int(into * len(outside))]] = True
            if trial.any() and self._fits(trial, uses) and (variance := self.variance(trial)) < least:
                group, least = trial, variance
        return group


def _units(sizes: Floats, must: Mask, may: Mask) -> Floats:
    if len(sizes) <= MOST_CONTROLS:
        return np.eye(len(sizes))
    kinds = (
        (must, _MOST_FIXED_UNITS),
        (~must & ~may, _MOST_FIXED_UNITS),
        (~must & may, MOST_CONTROLS - 2 * _MOST_FIXED_UNITS),
    )
    return np.vstack([pooling(sizes[kind], most) @ np.eye(len(sizes))[kind] for kind, most in kinds])
