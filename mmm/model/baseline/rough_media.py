"""A rough form of media, for looks at the data that come before the real curves are known."""

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset
from mmm.transforms.layout import Layout
from mmm.transforms.response import unit_response

_SHARE = 0.3  # of the target, for a channel with all the spend
_ORGANIC_WEIGHT = 0.1
_CHANGES, _CHANGE_SIZE = 8, 0.4  # slow waves in a channel's effect, and the largest one's share of it


def rough_media(
    dataset: Dataset, market: int, lags_days: tuple[float, ...] = (0.0, 6.0, 24.0), bend: float = 3.0
) -> Floats:
    """(channels, mean lags, the data's rows): responses, centred on the fitted rows.

    Each is as large, on the scaled target, as the channel's spend makes plausible. It is half
    saturated at `bend` times the typical stock.
    """
    lags, fitted = np.array(lags_days)[:, None] / dataset.calendar.period_days, dataset.fitted[market]
    spend = dataset.window_spend[market]
    weights = np.r_[spend / max(spend.sum(), 1e-300), np.full(len(dataset.organic), _ORGANIC_WEIGHT)]
    columns = np.zeros((len(weights), len(lags), len(fitted)))
    for channel in np.flatnonzero(dataset.active[market]):
        media = dataset.media[market, channel]
        stocks = unit_response(Layout("geometric", "none"), lags / (1 + lags), media, 1, slice(None))
        typical = (stocks**2) @ fitted / (stocks @ fitted + 1e-300)
        responses = stocks / (stocks + bend * typical[:, None] + 1e-300)
        means = responses[:, fitted].mean(axis=1, keepdims=True)
        columns[channel] = (responses - means) * _SHARE * np.sqrt(weights[channel]) / (means + 1e-300)
    return columns


def rough_changes(responses: Floats) -> Floats:
    """(any number, rows): how the prompter of some flighted channels' `rough_media` may change over time."""
    prompt, rows = responses[:, :2, None], responses.shape[2]
    orders = np.arange(1, _CHANGES + 1)[:, None]
    waves = np.cos(np.pi * orders * np.linspace(0, 1, rows)) * _CHANGE_SIZE / orders
    return ((prompt - prompt.min(axis=3, keepdims=True)) * waves).reshape(-1, rows)
