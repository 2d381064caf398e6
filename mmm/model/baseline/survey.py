"""What a first look at one market found. `surveyor.py` takes that look."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model.baseline.blocks import BaselineColumn, Block
from mmm.model.noise import LOWEST_LEVEL, whitened


@dataclass(frozen=True, eq=False)
class Choice:
    """One of some `Candidates`."""

    block: Block
    component: str
    index: int
    values: Floats
    log_odds: float
    is_sure: bool


@dataclass(frozen=True, eq=False)
class Weighting:
    """How far each row is trusted. Arrays hold the fitted `rows`, with the target on its `Scaling`."""

    rows: Ints
    levels: Floats
    """The target's expected level."""
    outliers: Floats
    """How much noisier than usual each row is taken to be. One freak week must not set a channel's ROI."""
    noise: Floats
    """The noise's settings, on their unbounded scales."""

    @property
    def log_levels(self) -> Floats:
        return np.log(np.maximum(self.levels, LOWEST_LEVEL))

    def white(self, series: Floats) -> Floats:
        white = whitened(self.noise, self.rows, self.log_levels, self.outliers, np.atleast_2d(series))
        return white.reshape(series.shape)


@dataclass(frozen=True, eq=False)
class Survey(Weighting):
    noise_variance: float
    """Of a whitened row."""
    coefficients: Floats
    """Of the surveyed columns, then of the sure choices scaled to a range of 1, in the target's units."""
    misses: Floats
    design: Floats
    """Those columns and choices, scaled so that their weights are standard normal a priori."""
    media: Floats
    """Likewise, the `rough_media` of the channels that ran."""
    weights: Floats
    """Of the `design`, then of the `media`."""
    choices: tuple[Choice, ...] = ()

    def effect_of(
        self, columns: list[BaselineColumn], market: int, counts: Callable[[Block], bool]
    ) -> Floats:
        """(the horizon's rows,): of the surveyed `columns` and the sure choices whose block `counts`."""
        series = [
            (each.block, each.values[market] if each.values.ndim > 1 else each.values) for each in columns
        ]
        series += [
            (each.block, each.values / np.ptp(each.values[self.rows]))
            for each in self.choices
            if each.is_sure
        ]
        effect = np.zeros(len(series[0][1]))
        for (block, values), coefficient in zip(series, self.coefficients, strict=False):
            effect += coefficient * values * counts(block)
        return effect

    def reading_of(self, media: Floats) -> tuple[Floats, Floats]:
        """What turns a whitened target into the weights of columns like `media`, and their covariance."""
        design, white = self.white(self.design), self.white(media)
        precision = design @ design.T + self.noise_variance * np.eye(len(design))
        left = white - np.linalg.solve(precision, design @ white.T).T @ design
        inverse = np.linalg.inv(left @ white.T + self.noise_variance * np.eye(len(white)))
        return inverse @ left, self.noise_variance * (inverse + inverse.T) / 2
