"""A searched model's ridge regression, with its transforms held fixed so that only the penalty varies."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset
from mmm.model.ridge import InterceptRule, RidgeFits, fit_ridge, largest_lambda
from mmm.results import Run
from mmm.search.scoring import Scorer
from mmm.search.space import ridge_terms
from mmm.transforms.response import unit_response

_GRID_POINTS = 43
# The grid starts at this share of the lasso's largest lambda, where every penalty is negligible.
_GRID_FLOOR = 1e-4


@dataclass(frozen=True, eq=False)
class Design:
    """One market's regression over the window: the baseline's columns, then the channels'."""

    columns: Floats
    """(columns, rows)."""
    target: Floats
    train: Mask
    lower: Floats
    upper: Floats
    penalties: Floats
    """Rescaled to average 1, as glmnet does."""
    intercept: InterceptRule
    l1_ratio: float
    lambda_share: float
    """This market's part of the run's lambda."""
    channel_sums: Floats
    """(channels,): each one's contribution for a coefficient of 1."""

    def fit(self, lambdas: Floats) -> RidgeFits:
        return fit_ridge(
            self.columns,
            self.target,
            lambdas * self.lambda_share,
            lower=self.lower,
            upper=self.upper,
            penalties=self.penalties,
            l1_ratio=self.l1_ratio,
            intercept=self.intercept,
            train=self.train,
        )

    def contributions(self, lambdas: Floats) -> Floats:
        """(lambdas, channels), over the window."""
        return self.fit(lambdas).coefficients[:, -len(self.channel_sums) :] * self.channel_sums

    def without_limits(self) -> "Design":
        unlimited = np.full(len(self.columns), np.inf)
        intercept: InterceptRule = "none" if self.intercept == "none" else "free"
        return replace(self, lower=-unlimited, upper=unlimited, intercept=intercept)

    @property
    def size(self) -> float:
        """The market's weight in an average."""
        return float(np.abs(self.target[self.train]).sum())


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    designs: tuple[Design, ...]
    """One for each market."""
    components: tuple[str, ...]
    """What each column belongs to: trend, season, holidays, a control or a channel."""
    searched_lambda: float

    @classmethod
    def build(cls, run: Run) -> "Problem":
        """For a run whose headline is a ridge model."""
        structure, dataset, model = run.structure, run.dataset, run.model
        scorer = replace(Scorer.build(structure), train_size=1.0)
        space, candidate = scorer.space, run.search.front.set_index("id").loc[model.id]
        values = space.spans.mean(axis=1)
        for place, name in space.names.items():
            values[place] = candidate[name]
        _, (penalties,), (searched,) = space.split(values[None])
        designs = []
        for market, ridge in enumerate(scorer.ridges):
            responses = np.vstack(
                [
                    unit_response(layout, model.shapes[:, market, channel], media, len(media), dataset.window)
                    for channel, (layout, media) in enumerate(
                        zip(structure.layouts, dataset.media[market], strict=True)
                    )
                ]
            )
            responses *= dataset.active[market, :, None]
            designs.append(
                Design(
                    columns=np.vstack([ridge.fixed, responses]),
                    target=ridge.target,
                    train=ridge.train,
                    lower=ridge.lower,
                    upper=ridge.upper,
                    penalties=penalties / (penalties.mean() or 1.0),
                    intercept=ridge.intercept,
                    l1_ratio=ridge.l1_ratio,
                    lambda_share=float(space.lambda_ceilings[market] / space.lambda_ceilings.sum()),
                    channel_sums=responses @ dataset.present[market, dataset.window],
                )
            )
        baseline = [structure.baseline.terms[term].component for term in ridge_terms(structure)]
        return cls(dataset, tuple(designs), (*baseline, *dataset.channels), float(searched))

    @property
    def l1_ratio(self) -> float:
        return self.designs[0].l1_ratio

    @property
    def weights(self) -> Floats:
        """(markets,), adding up to 1."""
        sizes = np.array([design.size for design in self.designs])
        return sizes / sizes.sum()

    def contributions(self, lambdas: Floats) -> Floats:
        """(lambdas, paid channels), over the window and all markets."""
        totals = np.sum([design.contributions(lambdas) for design in self.designs], axis=0)
        return totals[:, : len(self.dataset.paid)]

    def lambdas(self) -> Floats:
        """A grid from almost no penalty to glmnet's largest."""
        low, high = _GRID_FLOOR * self._largest_lambda(1.0), self._largest_lambda(self.l1_ratio)
        return np.geomspace(low, high, _GRID_POINTS)

    def with_l1_ratio(self, l1_ratio: float) -> "Problem":
        return replace(self, designs=tuple(replace(design, l1_ratio=l1_ratio) for design in self.designs))

    def without_limits(self) -> "Problem":
        return replace(self, designs=tuple(design.without_limits() for design in self.designs))

    def _largest_lambda(self, l1_ratio: float) -> float:
        return sum(
            largest_lambda(each.columns[:, each.train], each.target[each.train], l1_ratio)
            or float(each.target[each.train].std())
            for each in self.designs
        )
