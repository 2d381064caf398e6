"""The hyperparameters, and the map to them from the unit cube that the optimisers search."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.config.fields import Span, span_of
from mmm.model import Structure
from mmm.model.baseline.terms import Term
from mmm.model.ranges import ranges_of
from mmm.model.ridge import largest_lambda
from mmm.model.structure import order_by_content


@dataclass(frozen=True, eq=False)
class Space:
    """A row of values holds every channel's shape, each ridge column's penalty factor, and lambda."""

    names: dict[int, str]
    """The places in a row that are worth reporting."""
    spans: Floats
    """(values, 2)."""
    searched: Ints
    """The place of each of the cube's dimensions."""
    channels: int
    shape_size: int
    log_lambda: bool
    lambda_ceilings: Floats
    """(markets,): glmnet's maximum. Lambda is shared out between markets in proportion to it."""

    @classmethod
    def build(cls, structure: Structure) -> "Space":
        config, dataset = structure.config, structure.dataset
        names: dict[int, str] = {}
        size = structure.shape_size
        # The modifiers' powers stay at 0: the search fits Robyn's model.
        spans: list[Span] = [(0.0, 0.0)] * (len(dataset.channels) * size)
        for channel, name in enumerate(dataset.channels):
            for parameter in ranges_of(config.channels[name], dataset.calendar.frequency):
                names[channel * size + parameter.place] = f"{name}_{parameter.name}"
                spans[channel * size + parameter.place] = parameter.span
        first_penalty = len(spans)
        terms = [structure.baseline.terms[index] for index in ridge_terms(structure)]
        penalties = [(term.name, _term_penalty(structure, term)) for term in terms]
        penalties += [(name, _penalty(structure, config.channels[name].penalty)) for name in dataset.channels]
        for name, span in penalties:
            if span != (1.0, 1.0):
                names[len(spans)] = f"{name}_penalty"
            spans.append(span)

        ceilings = np.array([_lambda_ceiling(structure, market) for market in range(len(dataset.markets))])
        low, high = np.multiply(config.ridge.lambda_range, ceilings.sum())
        names[len(spans)] = "lambda"
        spans.append(span_of(config.ridge.fixed_lambda or (low, high)))

        channels = structure.channel_order
        order = np.r_[
            (channels[:, None] * size + np.arange(size)).ravel(),
            first_penalty + order_by_content(structure.baseline_columns(0)[ridge_terms(structure)]),
            first_penalty + len(terms) + channels,
            len(spans) - 1,
        ]
        searched = np.array([place for place in order if spans[place][0] < spans[place][1]], np.int64)
        return cls(
            names,
            np.array(spans),
            searched,
            len(channels),
            size,
            config.ridge.lambda_scale == "log",
            ceilings,
        )

    @property
    def dimensions(self) -> int:
        return len(self.searched)

    def values(self, points: Floats) -> Floats:
        """(points, values) for (points, dimensions) in the unit cube."""
        unit = np.zeros((len(points), len(self.spans)))
        unit[:, self.searched] = points
        low, high = self.spans.T
        values = low + unit * (high - low)
        if self.log_lambda:
            values[:, -1] = low[-1] * (high[-1] / low[-1]) ** unit[:, -1]
        return np.clip(values, low, high)

    def points(self, values: Floats) -> Floats:
        """The nearest points of the cube to rows of values."""
        low, high = self.spans.T
        values = np.clip(values, low, high)
        offsets, widths = values - low, high - low
        if self.log_lambda:
            offsets[:, -1], widths[-1] = np.log(values[:, -1] / low[-1]), np.log(high[-1] / low[-1])
        return offsets[:, self.searched] / widths[self.searched]

    def split(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Shapes (points, channels, places), penalty factors (points, ridge columns), and lambdas."""
        cut = self.channels * self.shape_size
        return (
            values[:, :cut].reshape(len(values), self.channels, self.shape_size),
            values[:, cut:-1],
            values[:, -1],
        )

    @property
    def steady_penalties(self) -> Floats:
        """(ridge columns,): each penalty factor, or NaN where it is searched."""
        low, high = self.split(self.spans.T)[1]
        return np.where(low == high, low, np.nan)


def ridge_terms(structure: Structure) -> Ints:
    """The baseline terms that are ridge columns. The intercept, always first, is not one."""
    return np.flatnonzero([term.in_ridge for term in structure.baseline.terms])[1:]


def _penalty(structure: Structure, own: float | Span | None) -> Span:
    return span_of(structure.config.ridge.penalty if own is None else own)


def _term_penalty(structure: Structure, term: Term) -> Span:
    own = structure.config.controls[term.component].penalty if term.reading else None
    return _penalty(structure, own) if term.penalised else (1.0, 1.0)


def _lambda_ceiling(structure: Structure, market: int) -> float:
    """As Robyn takes it: before any transform, and on all rows, not only the window's."""
    dataset = structure.dataset
    columns = np.vstack([structure.baseline_columns(market)[ridge_terms(structure)], dataset.media[market]])
    usable = np.isfinite(dataset.target[market]) & np.isfinite(columns).all(axis=0) & ~dataset.excluded
    target = dataset.target[market, usable]
    return largest_lambda(columns[:, usable], target, structure.config.ridge.l1_ratio) or float(target.std())
