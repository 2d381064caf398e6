"""What a test is worth to the default plan, which allows that the model may be wrong about a channel."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.experiments.suggest.decision import Decision
from mmm.experiments.suggest.designs import Holdout
from mmm.experiments.suggest.information import possible_results
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.effects import Effects
from mmm.planning.allocation.interpolation import Curves
from mmm.planning.schedule import Schedule
from mmm.results import Run

_STEPS_IN_THE_BUDGET = 400


@dataclass(frozen=True, eq=False)
class Stakes:
    decision: Decision
    """With every channel free to move."""
    is_held: Mask
    """(paid channels,): those that the default plan leaves alone until they are tested."""
    if_wrong: Floats
    """(paid channels, draws): what a cut loses, over what the model expects; NaN where the model is right."""

    @classmethod
    def build(cls, run: Run, schedule: Schedule, rows: slice, bounds: tuple[float, float]) -> "Stakes":
        """A channel keeps its pattern over periods and markets."""
        by_cell = schedule.spend[..., rows].reshape(-1, rows.stop - rows.start)
        today, (least, most), model = by_cell.sum(axis=1), bounds, run.model
        effects = Effects(model, model, schedule, rows, by_cell / np.where(today > 0, today, 1.0)[:, None])
        discount, step = Discount.build(run, effects), today.sum() / _STEPS_IN_THE_BUDGET
        curves, modelled = (
            Curves.build(effects, least * today, most * today, each) for each in (discount, None)
        )
        channels = np.arange(len(today)) % len(model.dataset.paid)
        gains, todays, if_wrong = [], [], []
        for channel in range(len(model.dataset.paid)):
            own = today * (channels == channel)
            down, up = int((1 - least) * own.sum() / step), int((most - 1) * own.sum() / step)
            moves = step * np.arange(-down, min(up, _STEPS_IN_THE_BUDGET) + 1)
            plans = today[:, None] + np.outer(own / (own.sum() or 1.0), moves)
            # The draws are centred on what the allocator maximises, so that without a test the plans agree.
            steady = discount.steady_response(plans, curves.points(plans))
            draws = curves.draws(plans).T
            draws += steady.sum(axis=(0, 2)) - draws.mean(axis=0)
            gains.append(draws - draws[:, [down]])
            todays.append(down)
            cut = np.column_stack([today, today - (1 - least) * own])
            lost, expected = (np.subtract(*each.draws(cut)) for each in (curves, modelled))
            if_wrong.append(np.where(np.isclose(lost, expected), np.nan, lost / (expected.mean() or np.nan)))
        return cls(Decision(gains, sum(todays), tuple(todays)), run.trust.is_held, np.array(if_wrong))

    @property
    def gain_today(self) -> float:
        return self.decision.holding(self.is_held).gain_today

    @property
    def value_of_certainty(self) -> float:
        return self.decision.gain_if_certain - self.gain_today

    def value_of(self, test: Holdout) -> float:
        """Only what the result teaches counts: not that a plan may move a channel once it is tested."""
        lifts, if_wrong = test.expected.lifts, self.if_wrong[test.channel]
        results = possible_results(np.where(np.isnan(if_wrong), lifts, if_wrong * lifts.mean()), test.error)
        untested = np.arange(len(self.is_held)) != test.channel
        return self.decision.holding(self.is_held & untested).value_of(results)
