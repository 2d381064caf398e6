"""What spend truly does: a spread over later periods, then a curve."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats
from mmm.simulation.channels import Channel
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, log_uniform

_LONGEST_LAG_WEEKS = 40

# Each takes adstocked spend, in units of the channel's half point, and a shape.
CURVES: Mapping[str, Callable[[Floats, float], Floats]] = {
    "hill": lambda pressure, slope: pressure**slope / (1 + pressure**slope),
    "exponential": lambda pressure, _: -np.expm1(-np.log(2) * pressure),
    "tanh": lambda pressure, _: np.tanh(np.arctanh(0.5) * pressure),
    "log": lambda pressure, _: np.log1p(2 * pressure),
    "power": lambda pressure, power: pressure**power,
    "linear": lambda pressure, _: pressure,
}


@dataclass(frozen=True, eq=False)
class Effect:
    """One channel's response in one market. Arrays other than `lag_weights` have a value per period."""

    lag_weights: Floats
    curve: str
    shape: float
    half_point: Floats  # in money
    strength: Floats
    earlier_adstock: Floats  # what lingers of spend before the first row
    worth: Floats | float = 1.0  # of a unit of spend

    def response(self, spend: Floats) -> Floats:
        """Sales that would be lost without `spend`. What earlier spend yields alone isn't among them."""
        adstock = _adstock(spend * self.worth, self.lag_weights) + self.earlier_adstock
        return self._sales(adstock) - self.earlier_response

    @property
    def earlier_response(self) -> Floats:
        return self._sales(self.earlier_adstock)

    def _sales(self, adstock: Floats) -> Floats:
        return self.strength * CURVES[self.curve](adstock / self.half_point, self.shape)


def effect_with_roi(
    channel: Channel,
    spend: Floats,
    periods: Periods,
    multiplier: Floats,
    reach: Floats,
    *,
    already_running: bool,
    worth: Floats | float = 1.0,
) -> Effect:
    """The effect under which `spend` earns exactly the channel's ROI over the history.

    In each period, `multiplier` scales the effect and `reach` the spend at which its curve bends.
    """
    history = slice(periods.history)
    weights = _lag_weights(channel, periods.weeks_each)
    earlier = np.zeros(len(periods))
    if already_running:
        lingering = np.maximum(1 - np.cumsum(weights), 0)[: len(periods)]
        earlier[: len(lingering)] = (spend * worth / reach)[history].mean() * reach[0] * lingering
    active = spend[history] > 0
    if not active.any():
        return Effect(weights, channel.curve, channel.shape, reach, np.zeros(len(periods)), earlier)
    usual_adstock = float((_adstock(spend * worth, weights) / reach)[history][active].mean())
    unit = Effect(
        weights,
        channel.curve,
        channel.shape,
        channel.half_point * usual_adstock * reach,
        multiplier,
        earlier,
        worth,
    )
    scale = channel.roi * spend[history].sum() / unit.response(spend)[history].sum()
    return replace(unit, strength=scale * multiplier)


def changing_strengths(channels: Sequence[Channel], periods: Periods, streams: Streams) -> Floats:
    """Factors (periods x channels). Two large channels change 2 to 6 times, steadily or at a stroke."""
    rng = streams.generator("changing effects")
    times = np.minimum(np.arange(len(periods)) / (periods.history - 1), 1)
    factors = np.ones((len(periods), len(channels)))
    for index in rng.permutation(np.argsort([-each.budget_share for each in channels])[:3])[:2]:
        done = times if rng.random() < 0.5 else times > rng.uniform(0.25, 0.75)
        factors[:, index] = 1 + (log_uniform(rng, 2, 6) ** rng.choice([-1, -1, 1]) - 1) * done
    return factors


def vary_by_market(channel: Channel, spread: float, rng: np.random.Generator) -> Channel:
    """`spread` is the standard deviation of log ROI between markets; carryover and curve vary less."""
    roi, memory, peak, shape, half_point = np.exp(spread * rng.normal(0, [1.0, 0.6, 0.5, 0.3, 0.8])).tolist()
    return replace(
        channel,
        roi=channel.roi * roi,
        weekly_decay=channel.weekly_decay ** (1 / memory),
        peak_weeks=channel.peak_weeks * peak,
        shape=channel.shape * shape,
        half_point=channel.half_point * half_point,
    )


def _lag_weights(channel: Channel, weeks_each: float) -> Floats:
    lag_weeks = np.arange(0, _LONGEST_LAG_WEEKS, weeks_each)
    if channel.peak_weeks == 0:
        weights = channel.weekly_decay**lag_weeks
    else:
        # A gamma density with its mode at the peak. The half week gives the first period some effect.
        relative_lag = (lag_weeks + 0.5) / (channel.peak_weeks + 0.5)
        weights = (relative_lag * np.exp(-relative_lag)) ** (3.5 - 2.5 * channel.weekly_decay)
    normalised: Floats = weights / weights.sum()
    if not channel.slow_share:
        return normalised
    slow = 0.5 ** (np.arange(0, 4 * _LONGEST_LAG_WEEKS, weeks_each) / channel.slow_half_life)
    slow *= channel.slow_share / slow.sum()
    slow[: len(normalised)] += (1 - channel.slow_share) * normalised
    return slow


def _adstock(spend: Floats, lag_weights: Floats) -> Floats:
    return np.convolve(spend, lag_weights)[: len(spend)].astype(np.float64, copy=False)
