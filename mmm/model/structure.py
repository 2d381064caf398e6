"""What all the models of a run share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.config import Config
from mmm.dataset import Dataset, LiftTest
from mmm.model.baseline.blocks import BaselineSetting, baseline_of
from mmm.model.baseline.building import Groundwork, lay_groundwork
from mmm.model.baseline.terms import Baseline
from mmm.model.calibration import lift_terms
from mmm.transforms.layout import MODIFIERS, Layout, Profiles
from mmm.transforms.lift import LiftTerms, unit_lifts
from mmm.transforms.modifiers.drift import DRIFT


@dataclass(frozen=True, eq=False)
class Drivers:
    """What a prediction for one market is made from."""

    rows: slice
    columns: Floats
    """(baseline terms, those rows)."""
    media: Floats
    """(channels, rows from the data's first)."""


@dataclass(frozen=True, eq=False)
class Structure:
    """The declared model: the settings, the data, the baseline's columns and each channel's transforms."""

    config: Config
    dataset: Dataset
    baseline: Baseline
    profiles: dict[str, Floats] = field(default_factory=dict)
    """For each modifier that applies, by its profile's name: (markets, the baseline's rows)."""
    funnel: dict[str, Floats] = field(default_factory=dict)
    """For each funnel column: (markets, what each channel drove of it and then its error, channels, rows)."""
    groundwork: Groundwork | None = None
    """The baseline's priors. A loaded model has none."""

    @classmethod
    def build(cls, config: Config, dataset: Dataset) -> "Structure":
        groundwork = lay_groundwork(BaselineSetting(dataset, config))
        return cls(
            config,
            dataset,
            baseline_of(groundwork.columns),
            groundwork.profiles,
            groundwork.funnel,
            groundwork,
        )

    @cached_property
    def layouts(self) -> list[Layout]:
        """For each channel."""
        layouts = []
        for name in self.dataset.channels:
            channel = self.config.channels[name]
            modifiers = tuple(
                each
                for each in MODIFIERS.values()
                if each.profile_name(name) in self.profiles and (each is not DRIFT or channel.drift)
            )
            layouts.append(Layout(channel.adstock.kind, channel.saturation.kind, modifiers))
        return layouts

    @property
    def shape_size(self) -> int:
        """The most parameters that a channel has."""
        return max(len(layout.parameters) for layout in self.layouts)

    def profiles_of(self, market: int, channel: int) -> Profiles:
        return Profiles(self.profile_table[market], self._uses[channel])

    @cached_property
    def profile_table(self) -> Floats:
        """(markets, profiles, the baseline's rows)."""
        shape = (len(self.profiles), len(self.dataset.markets), self.baseline.last_row)
        return np.ascontiguousarray(np.reshape(list(self.profiles.values()), shape).swapaxes(0, 1))

    @cached_property
    def _uses(self) -> list[Ints]:
        names = list(self.profiles)
        return [
            layout.uses([names.index(each.profile_name(channel)) for each in layout.modifiers])
            for channel, layout in zip(self.dataset.channels, self.layouts, strict=True)
        ]

    @cached_property
    def lift_terms(self) -> LiftTerms:
        return lift_terms(self.dataset, self.dataset.lift_tests)

    @cached_property
    def channel_order(self) -> Ints:
        """The order in which random numbers go to channels: see `order_by_content`."""
        return order_by_content(self.dataset.media.sum(axis=0))

    def baseline_columns(self, market: int) -> Floats:
        """(baseline terms, the data's rows); NaN where a control is blank."""
        return self.baseline.columns(market, self.dataset.controls, len(self.dataset.calendar))

    def inputs(self, market: int) -> Drivers:
        """The window as it was."""
        window = self.dataset.window
        return Drivers(
            window, np.nan_to_num(self.baseline_columns(market)[:, window]), self.dataset.media[market]
        )

    def lifts(self, shapes: Floats, coefficients: Floats, tests: Sequence[LiftTest] | None = None) -> Floats:
        """What each test would measure (sets, tests). Shapes and coefficients are as in a `Model`."""
        terms = self.lift_terms if tests is None else lift_terms(self.dataset, tests)
        count = len(self.dataset.lift_tests if tests is None else tests)
        lifts = np.zeros((len(shapes), count))
        for market, channel in np.argwhere(terms.bounds[..., 1] > terms.bounds[..., 0]):
            media = self.dataset.media[market, channel]
            layout, own = self.layouts[channel], shapes[:, market, channel]
            profiles = self.profiles_of(market, channel)
            unit = unit_lifts(layout, own, media, profiles, terms, (market, channel), count)
            lifts += coefficients[:, market, channel, None] * unit
        return lifts


def order_by_content(series: Floats) -> Ints:
    """An order for (columns, rows) that ignores names, listing order and units, so results do too."""
    values = np.nan_to_num(series)
    centre_of_mass = (
        values @ np.sqrt(np.arange(values.shape[1]) + 1.0) / np.maximum(np.abs(values).sum(axis=1), 1e-300)
    )
    return np.argsort(centre_of_mass.round(9), kind="stable")
