"""Brief spikes in the target that steady budgets chase.

Where there are many, they hide each other from a search for episodes, and media takes them all. So they are
found without a model, and their rows count for little.
"""

import numpy as np

from mmm.arrays import Floats

_SPIKE_SDS, _CHASED_SDS = 2.5, 3.0
_FEWEST = 4


def chased_spikes(target: Floats, steady_spend: Floats, reach: int) -> tuple[Floats, float]:
    """Each row's spike, or 0; and the SD of ordinary rows about their neighbours, those within `reach`.

    `steady_spend` is (series, rows), in logs.
    """
    reach = min(max(reach, 2), len(target) - 1)
    above = _above_the_neighbours(np.vstack([target, steady_spend]), reach)
    usual = 1.4826 * np.median(np.abs(above), axis=1) + 1e-9
    is_spike = above[0] > _SPIKE_SDS * usual[0]
    scores = np.clip(above[1:] / usual[1:, None], -_CHASED_SDS, _CHASED_SDS)[:, is_spike].sum(axis=1)
    is_chased = is_spike.sum() >= _FEWEST and (scores > _CHASED_SDS * np.sqrt(is_spike.sum())).any()
    return above[0] * is_spike * is_chased, float(usual[0])


def _above_the_neighbours(series: Floats, reach: int) -> Floats:
    padded = np.pad(series, ((0, 0), (reach, reach)), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=1)
    return series - np.median(np.delete(windows, reach, axis=2), axis=2)
