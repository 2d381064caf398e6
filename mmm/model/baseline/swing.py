"""How far the season takes demand above or below its usual level. Media's effect may swing with it.

Peaks and episodes are left out. Budgets chase those most, and a multiplier would let their few rows speak
loudest for media.
"""

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.season import SEASON_BLOCK
from mmm.model.baseline.survey import Survey
from mmm.model.baseline.terms import Term

_SWING = Block("swing", standardised=True)
_LIMITS = (0.3, 4.0)
_MATERIAL = 1.5  # the highest demand over the lowest


def demand_swing(
    setting: BaselineSetting, columns: list[BaselineColumn], surveys: list[Survey], sizes: Floats
) -> tuple[Floats, BaselineColumn] | None:
    """The log of that ratio (markets, the horizon's rows), unless it is too small to matter; and a column.

    The ratio was read from the target, so an always-on channel that swings with it would explain the season
    at no cost, and grow for that alone. The column gives the baseline the same for free.
    """
    dataset = setting.dataset
    logs, seasons = np.zeros((2, *sizes.shape))
    for market in np.flatnonzero(~dataset.is_net).tolist():
        survey, size, fitted = surveys[market], sizes[market], np.flatnonzero(dataset.fitted[market])
        swing = seasons[market] = survey.effect_of(columns, market, lambda block: block.name == SEASON_BLOCK)
        usual = size * np.median((dataset.target[market, fitted] - swing[fitted]) / size[fitted])
        if usual.min() > 0:
            logs[market] = np.log(np.clip(1 + swing / usual, *_LIMITS))
    if np.ptp(logs[:, dataset.window], axis=1).max() < np.log(_MATERIAL):
        return None
    return logs, BaselineColumn(Term("swing", "season", _SWING.name, in_ridge=False), _SWING, seasons)
