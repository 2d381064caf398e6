"""Each cell's response between its bounds, as a polynomial: what the allocator searches on."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from mmm.arrays import Floats
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.effects import Effects
from mmm.transforms.saturation.hill import SLOPE

# Curves are smooth in the log of spend. Below this share of a cell's usual spend the scale turns linear.
_KNEE = 0.05
_FEWEST_NODES, _NODES_PER_LOG, _MOST_NODES = 8, 4, 100
_GENTLE_SLOPE = 1.3  # a steeper Hill curve needs more nodes, in proportion


@dataclass(frozen=True, eq=False)
class Axis:
    """Spend as a position from -1, a cell's lower bound, to 1, its upper. Arrays are (cells, points)."""

    lower: Floats
    upper: Floats
    knee: Floats

    @property
    def start(self) -> Floats:
        return np.arcsinh(self.lower / self.knee)

    @property
    def width(self) -> Floats:
        return np.arcsinh(self.upper / self.knee) - self.start

    def spend_at(self, positions: Floats) -> Floats:
        spend = self.knee * np.sinh(self.start + self.width * (positions + 1) / 2)
        inside = np.clip(spend, self.lower, self.upper)
        return np.where(positions <= -1, self.lower, np.where(positions >= 1, self.upper, inside))

    def position_of(self, spend: Floats) -> Floats:
        along = np.arcsinh(spend / self.knee) - self.start
        return np.clip(2 * along / np.where(self.width > 0, self.width, np.inf) - 1, -1, 1)


@dataclass(frozen=True, eq=False)
class Curves:
    """Chebyshev interpolants of the exact response. No reported plan's figures come from them."""

    axis: Axis
    point_terms: Floats
    """(cells, terms, WITHIN and LATER)."""
    draw_terms: Floats
    """(cells, terms, draws), of both parts together."""

    @classmethod
    def build(
        cls, effects: Effects, lower: Floats, upper: Floats, discount: Discount | None = None
    ) -> "Curves":
        """A `discount` applies to the draws. The points stay the model's."""
        dataset = effects.model.dataset
        periods = effects.pattern.shape[1] / dataset.in_window.sum(axis=1, keepdims=True)
        usual = np.minimum((dataset.window_spend * periods).ravel(), upper)
        axis = Axis(lower[:, None], upper[:, None], _KNEE * np.where(usual > 0, usual, 1.0)[:, None])
        slopes = (effects.model.parameters(channel).get(SLOPE.key) for channel in range(len(dataset.paid)))
        steepness = max(
            [1.0, *(each.mean(axis=0).max() / _GENTLE_SLOPE for each in slopes if each is not None)]
        )
        count = min(_FEWEST_NODES + int(_NODES_PER_LOG * steepness * axis.width.max()), _MOST_NODES)
        nodes = chebpts2(count)
        points, draws = [], []
        for spend in axis.spend_at(nodes[None]).T:
            outcome = effects.of(spend)
            points.append(outcome.point)
            draws.append((discount.outcome(spend, outcome) if discount else outcome).draws.sum(axis=1))
        to_terms = np.linalg.inv(chebvander(nodes, count - 1))
        return cls(axis, to_terms @ np.stack(points, axis=1), to_terms @ np.stack(draws, axis=1))

    def points(self, spend: Floats) -> Floats:
        """(cells, points, WITHIN and LATER) for spend (cells, points)."""
        return self._basis(spend) @ self.point_terms

    def draws(self, spend: Floats) -> Floats:
        """(plans, draws): the whole response to each of the plans (cells, plans)."""
        return np.tensordot(self._basis(spend), self.draw_terms, axes=([0, 2], [0, 1]))

    def weighed(self, spend: Floats, weights: Floats) -> Floats:
        """(cells, points): the whole response, averaged over the draws with these weights."""
        return (self._basis(spend) @ (self.draw_terms @ weights)[..., None])[..., 0]

    def _basis(self, spend: Floats) -> Floats:
        return np.asarray(chebvander(self.axis.position_of(spend), self.point_terms.shape[1] - 1), np.float64)
