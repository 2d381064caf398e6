"""The one model type: a batch of parameter sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.dataset import Dataset, LiftTest
from mmm.model.noise import Noise
from mmm.model.structure import Drivers, Structure
from mmm.transforms.adstock.auto import TAIL
from mmm.transforms.layout import Layout, Profiles
from mmm.transforms.response import unit_response
from mmm.transforms.transform import Modifier

CONSENSUS = "consensus"
INTERVAL = (0.05, 0.95)
_LOWEST_TOTAL_QUANTILE = 0.35
_MARGINAL_STEP = 1e-3
_TRACE = 1e-100  # so that a draw without any effect still has weights
_USUAL_TAIL = 0.2  # how far, in logs, it may take the total from where the median one does


@dataclass(frozen=True, eq=False)
class Model:
    """A Pareto candidate is a batch of one draw; the consensus has many.

    Markets and channels are addressed by their index in the dataset, and rows count from its first.
    """

    id: str
    structure: Structure
    shapes: Floats
    """(draws, markets, channels, places): see each channel's `Layout`, or use `parameters`."""
    coefficients: Floats
    """(draws, markets, channels)."""
    baseline_coefficients: Floats
    """(draws, markets, baseline terms)."""
    noise: Noise

    @property
    def dataset(self) -> Dataset:
        return self.structure.dataset

    @property
    def draws(self) -> int:
        return len(self.shapes)

    def parameters(self, channel: int) -> dict[str, Floats]:
        """(draws, markets) for each of a channel's parameters. A level of stock is in the media's units."""
        places = self.structure.layouts[channel].places
        return {key: self.shapes[:, :, channel, place] for key, place in places.items()}

    def predict(self, market: int, inputs: Drivers | None = None) -> Floats:
        """(draws, rows): the target without its noise, by default over the window as it was."""
        inputs = inputs or self.structure.inputs(market)
        expected = self.baseline_coefficients[:, market] @ inputs.columns
        for channel in np.flatnonzero(self.dataset.active[market]).tolist():
            expected += self.response(market, channel, inputs.media[channel], inputs.rows)
        return expected

    def components(self, market: int, inputs: Drivers | None = None) -> dict[str, Floats]:
        """(rows,) each: the headline figures of the baseline's components and the channels.

        They add up to the mean of `predict` over the window.
        """
        inputs = inputs or self.structure.inputs(market)
        parts = self.structure.baseline.components(self.headline_baseline[market], inputs.columns)
        for channel, name in enumerate(self.dataset.channels):
            response = self.response(market, channel, inputs.media[channel], inputs.rows)
            parts[name] = (
                self.headline_weights[:, market, channel] @ response * self.dataset.active[market, channel]
            )
        return parts

    def residuals(self, market: int) -> Floats:
        """(draws, the window's rows): the target less each draw's prediction; NaN where it wasn't fitted."""
        dataset, window = self.dataset, self.dataset.window
        return np.where(
            dataset.fitted[market, window], dataset.target[market, window] - self.predict(market), np.nan
        )

    def response(
        self,
        market: int,
        channel: int,
        media: Floats | None = None,
        rows: slice | None = None,
        *,
        carryover_only: bool = False,
    ) -> Floats:
        """(draws, rows): a channel's effect on `rows`, by default the window.

        `media` replaces the channel's series in `Dataset.media`. It starts at the data's first row, and may
        run on into the future.
        """
        dataset = self.dataset
        unit = unit_response(
            self.structure.layouts[channel],
            self.shapes[:, market, channel],
            dataset.media[market, channel] if media is None else media,
            len(dataset.calendar),
            dataset.window if rows is None else rows,
            self.structure.profiles_of(market, channel),
            carryover_only=carryover_only,
        )
        unit *= self.coefficients[:, market, channel, None]
        return unit

    def factors(self, modifier: Modifier, channel: int, profile: Floats) -> Floats:
        """(draws, points): one modifier's factors at some values of its profile, with a mean of 1.

        Pooled markets share them. Markets that were fitted apart count by the channel's effect in each.
        """
        own, layout = self.parameters(channel), Layout("none", "none", (modifier,))
        profiles = Profiles(np.array([profile], np.float64), layout.uses([0]))
        markets = np.flatnonzero(self.dataset.active[:, channel])
        markets = markets if self.structure.config.pooling == "none" else markets[:1]
        total = np.zeros((self.draws, len(profile)))
        for market in markets:
            shapes = np.column_stack([own[parameter.key][:, market] for parameter in modifier.parameters])
            factors = unit_response(layout, shapes, np.ones(len(profile)), 1, slice(None), profiles)
            weights = self.window_totals[:, market, channel] + _TRACE
            total += factors * (weights / factors.mean(axis=1))[:, None]
        return total / total.mean(axis=1, keepdims=True)

    def totals(
        self, rows: slice | None = None, multiplier: float = 1.0, *, carryover_only: bool = False
    ) -> Floats:
        """(draws, markets, channels): effects summed over past `rows`, at `multiplier` times their spend."""
        dataset = self.dataset
        rows = dataset.window if rows is None else rows
        totals = np.zeros(self.coefficients.shape)
        for market, channel in np.argwhere(dataset.active):
            media = dataset.media[market, channel].copy()
            media[rows] *= multiplier
            response = self.response(market, channel, media, rows, carryover_only=carryover_only)
            totals[:, market, channel] = response @ dataset.present[market, rows].astype(np.float64)
        return totals

    @cached_property
    def window_totals(self) -> Floats:
        """(draws, markets, channels): each contribution over the window."""
        return self.totals()

    @cached_property
    def window_slopes(self) -> Floats:
        """(draws, markets, channels): the slope of `window_totals` in the multiplier of spend."""
        return slope_of(partial(self.totals, None), 1.0)

    @cached_property
    def headline_weights(self) -> Floats:
        """(draws, markets, channels): a headline figure is the sum of its draws times these.

        Medians are nearer the truth than means, but don't add up. So every headline figure is a mean of the
        draws times one factor for each market and channel, which makes the channel's window total its
        median (see `_typical`). Rows, markets, curves and plans then all agree.
        """
        totals, weights = self.window_totals, np.ones(self.coefficients.shape)
        medians = np.median(totals, axis=0)
        medians *= _ratio(_typical(totals.sum(axis=1), len(self.dataset.paid)), medians.sum(axis=0))
        # The chance of a long tail raises the mean total alone. One factor that took it out again would
        # shrink the prompt effect too, however well that is known. So the mean is of draws with a usual tail.
        for channel in range(len(self.dataset.channels)):
            if (tails := self.parameters(channel).get(TAIL.key)) is not None:
                distances = np.abs(np.log1p(tails) - np.median(np.log1p(tails), axis=0))
                weights[..., channel] = np.exp(
                    -0.5 * ((distances - distances.min(axis=0)) / _USUAL_TAIL) ** 2
                )
        weights /= weights.sum(axis=0)
        return weights * _ratio(medians, (weights * totals).sum(axis=0))

    def headline(self, effects: Floats) -> Floats:
        """The headline figures (markets, channels, ...) for draws (draws, markets, channels, ...)."""
        return np.einsum("dmc,dmc...->mc...", self.headline_weights, effects)

    @cached_property
    def headline_baseline(self) -> Floats:
        """(markets, baseline terms): the mean draw, its intercept taking up what the headline left out."""
        coefficients = self.baseline_coefficients.mean(axis=0)
        moved = (self.window_totals.mean(axis=0) - self.headline(self.window_totals)).sum(axis=1)
        coefficients[:, 0] += moved / self.dataset.in_window.sum(axis=1)
        return coefficients

    def lifts(self, tests: Sequence[LiftTest] | None = None) -> Floats:
        """(draws, tests): what each test, by default the dataset's, would measure."""
        return self.structure.lifts(self.shapes, self.coefficients, tests)

    def with_profiles(self, profiles: dict[str, Floats]) -> "Model":
        """The same draws under other conditions: some of `Structure.profiles` replaced."""
        if not profiles:
            return self
        return replace(self, structure=replace(self.structure, profiles=self.structure.profiles | profiles))

    def at_latest(self, modifier: Modifier) -> "Model":
        """The same draws, with a modifier in every row as it will be after the data."""
        names = {modifier.profile_name(name) for name in self.dataset.channels}
        own = {name: values for name, values in self.structure.profiles.items() if name in names}
        return self.with_profiles({name: np.zeros_like(each) + each[:, -1:] for name, each in own.items()})

    def take(self, draws: Ints | slice, model_id: str | None = None) -> "Model":
        """A model of some of the draws. It has its own headline."""
        return replace(
            self,
            id=model_id or self.id,
            shapes=self.shapes[draws],
            coefficients=self.coefficients[draws],
            baseline_coefficients=self.baseline_coefficients[draws],
            noise=self.noise.take(draws),
        )


def interval(draws: Floats) -> Floats:
    """The 90% interval (2, ...) over the first axis. NaN for a single draw, which has none."""
    if len(draws) == 1:
        return np.full((2, *draws.shape[1:]), np.nan)
    return np.quantile(draws, INTERVAL, axis=0)


def slope_of(totals: Callable[[float], Floats], multiplier: float) -> Floats:
    low, high = max(multiplier - _MARGINAL_STEP, 0.0), multiplier + _MARGINAL_STEP
    return (totals(high) - totals(low)) / (high - low)


def _typical(totals: Floats, paid: int) -> Floats:
    """Each channel's median, from (draws, channels), unless the paid ones would add up to too little.

    The medians of many skewed figures sum to a total that the draws call unlikely. Then every paid channel
    takes the same higher quantile, which is the least costly way to reach a plausible total.
    """
    levels = np.linspace(0.5, 0.95, 46)
    quantiles = np.quantile(totals, levels, axis=0)
    least = np.quantile(totals[:, :paid].sum(axis=1), _LOWEST_TOTAL_QUANTILE)
    sums = quantiles[:, :paid].sum(axis=1)
    if sums[0] < least:
        quantiles[0, :paid] = [np.interp(least, sums, column) for column in quantiles.T[:paid]]
    return quantiles[0]


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.ones_like(top), where=bottom > 0)
