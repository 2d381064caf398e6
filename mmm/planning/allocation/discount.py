"""A plan's gain once it is allowed that the model may be wrong.

With the chance that `Trust` gives each channel, the model is right about it. Otherwise the channel is like
the rest: its next unit returns what media's does on average, and further units less. Between such channels,
moving money only loses.
"""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.planning.allocation.effects import Effects, Outcome
from mmm.planning.schedule import seen_range
from mmm.results import Run

_STEP = 1e-3
_UNLIKENESS = 0.5  # the SD of the log of a wrongly measured channel's return
_UNTRIED_SHARE = 1 / 3  # of a gain at untried levels of spend, which the default plan holds back


@dataclass(frozen=True, eq=False)
class Discount:
    """Arrays are (cells,) unless stated."""

    effects: Effects
    credence: Floats
    is_held: Mask
    """Whether its channel is one not to act on."""
    scale: Floats
    """Today's spend or, where there is none, the usual."""
    marginal: Floats
    """(WITHIN and LATER,): what media's next unit returns."""
    marginal_draws: Floats
    """(cells, WITHIN and LATER, draws)."""

    @classmethod
    def build(cls, run: Run, effects: Effects) -> "Discount":
        dataset, trust, draws = run.dataset, run.trust, effects.interval_model.draws
        markets, paid = dataset.window_spend.shape
        usual = (dataset.window_spend / dataset.in_window.sum(axis=1, keepdims=True)).reshape(-1, 1)
        today = effects.today_by_period
        scale = np.where(today.any(axis=1, keepdims=True), today, usual)
        spend, now = (today, effects.of_today) if today.any() else (scale, effects.of_periods(scale))
        more = effects.of_periods(spend * (1 + _STEP))
        slope = (more.point - now.point).sum(axis=0) / _STEP
        # Returns that rise with spend are a sign of a wrong model.
        capped = min(1.0, effects.own_response(now)[0].sum() / slope.sum()) if slope.sum() > 0 else 1.0
        per_unit = capped / spend.sum()
        # Only quadrature points. They go to channels by size, so that the config's order changes nothing.
        errors = np.random.default_rng(0).normal(-(_UNLIKENESS**2) / 2, _UNLIKENESS, (paid, draws))
        factors = np.exp(errors[dataset.window_spend.sum(axis=0).argsort().argsort()] * (draws > 1))
        return cls(
            effects,
            credence=np.tile(trust.credence, markets),
            is_held=np.tile(trust.is_held, markets),
            scale=np.where(scale.any(axis=1), scale.sum(axis=1), 1.0),
            marginal=slope * per_unit,
            marginal_draws=np.tile(factors, (markets, 1))[:, None]
            * (more.draws - now.draws).sum(axis=0)
            * (per_unit / _STEP),
        )

    def outcome(self, spend: Floats, modelled: Outcome) -> Outcome:
        """For the model's outcome of a budget in each cell. Today's plan is left as it is."""
        draws = modelled.draws.shape[2]
        # Evenly through the draws, and the same ones for every channel: a model is often wrong as a whole.
        is_right = (np.arange(draws) + 0.5) * (5**0.5 - 1) / 2 % 1 < self.credence[:, None, None]
        alike = self.effects.of_today.draws + self._alike(spend[:, None])[..., None] * self.marginal_draws
        point = self.response(spend[:, None], modelled.point[:, None])[:, 0]
        return Outcome(point, np.where(is_right, modelled.draws, alike))

    def response(self, spend: Floats, modelled: Floats) -> Floats:
        """For spend (cells, points), and the model's response to it (cells, points, WITHIN and LATER)."""
        return modelled - (1 - self.credence[:, None, None]) * self._excess(spend, modelled)

    def steady_response(self, spend: Floats, modelled: Floats) -> Floats:
        """What the default plan maximises."""
        unproven = self.credence[:, None] * np.maximum(self._excess(spend, modelled).sum(axis=2), 0.0)
        held_back = _UNTRIED_SHARE * self._untried(spend) * unproven
        return self.response(spend, modelled) - held_back[..., None] * [1.0, 0.0]

    def _alike(self, spend: Floats) -> Floats:
        """The change from today's spend, in units that each return the marginal."""
        scale, today = self.scale[:, None], self.effects.today[:, None]
        return 2 * scale * np.log((scale + spend) / (scale + today))

    def _excess(self, spend: Floats, modelled: Floats) -> Floats:
        return modelled - self.effects.of_today.point[:, None] - self._alike(spend)[..., None] * self.marginal

    def _untried(self, spend: Floats) -> Floats:
        """(cells, points): the share of the move that takes periods outside the spend that was seen."""
        effects = self.effects
        lowest, highest = (end.reshape(-1, 1, 1) for end in seen_range(effects.model.dataset))
        by_period = (
            np.concatenate([effects.today[:, None], spend], axis=1)[..., None] * effects.pattern[:, None]
        )
        outside = np.abs(by_period - np.clip(by_period, lowest, highest)).sum(axis=2)
        moved = np.abs(spend - effects.today[:, None])
        return np.clip((outside[:, 1:] - outside[:, :1]) / np.where(moved > 0, moved, np.inf), 0.0, 1.0)
