"""One market's target and baseline, in the form that the sampler takes."""

import math
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model import Structure
from mmm.model.baseline.blocks import offsets_and_units
from mmm.model.baseline.building import Groundwork
from mmm.model.baseline.survey import Survey
from mmm.model.scaling import Scaling

BLOCK_DAYS = 28
_NEIGHBOURING_BLOCKS = 9
_SLUMP = 0.5  # of the neighbouring blocks' median
_INTERCEPT_LOG_VARIANCE = 40.0


@dataclass(frozen=True, eq=False)
class Market:
    """Term j's column is (its values - offsets[j]) / units[j]."""

    rows: Ints
    """The fitted rows, counted from the window's start."""
    scaling: Scaling
    survey: Survey
    target: Floats
    columns: Floats
    """(terms, fitted rows)."""
    offsets: Floats
    units: Floats
    log_variances: Floats
    """Over the whitened noise's variance."""
    log_odds: Floats
    caps: Floats

    @classmethod
    def build(cls, structure: Structure, groundwork: Groundwork, market: int) -> "Market":
        dataset, survey = structure.dataset, groundwork.surveys[market]
        fitted, scaling = dataset.fitted[market], Scaling.of(dataset, market)
        target = scaling.scaled(dataset.target[market, fitted])
        values = structure.baseline_columns(market)[:, fitted]
        offsets, units = offsets_and_units(groundwork.columns, values)
        log_variances = groundwork.priors[0] + math.log(scaling.swing**2 / survey.noise_variance)
        log_variances[0] = _INTERCEPT_LOG_VARIANCE
        log_odds = [
            np.broadcast_to(each.log_odds, len(dataset.markets))[market] for each in groundwork.columns
        ]
        return cls(
            np.flatnonzero(fitted) - dataset.window.start,
            scaling,
            survey,
            target,
            (values - offsets[:, None]) / units[:, None],
            offsets,
            units,
            log_variances,
            np.where(np.isfinite(units), log_odds, -np.inf),
            _caps(target, survey.levels, dataset.calendar.periods_in(BLOCK_DAYS)),
        )


def _caps(target: Floats, expected: Floats, rows: int) -> Floats:
    """The target in each block, or its expected value if larger: more media needs a negative baseline.

    A block with nothing sold in some row, or far below its neighbours, is exempt. That is a closure or an
    unfinished period, and one such block would otherwise cap every ROI.
    """
    starts = np.arange(0, len(target), rows)
    sold = np.add.reduceat(target, starts)
    levels = sold / np.diff(starts, append=len(target))
    reach = min(_NEIGHBOURING_BLOCKS, len(levels))
    medians = np.median(np.lib.stride_tricks.sliding_window_view(levels, reach), axis=1)
    usual = np.pad(medians, (reach // 2, (reach - 1) // 2), mode="edge")
    is_usual = (np.minimum.reduceat(target, starts) > 0) & (levels >= _SLUMP * usual)
    return np.where(is_usual, np.maximum(sold, np.add.reduceat(expected, starts)), np.inf)
