"""Today's spend on coming dates: as a year before, unless a channel has since stopped, started or moved."""

from itertools import compress

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import ALWAYS_ON, Dataset
from mmm.formatting import listed
from mmm.planning.dates import PERIODS_A_YEAR

_FAR, _FAR_FOR_FLIGHTS = 1.5, 2.5  # times; a flight more or less in a quarter is no change of plan
_LATELY_DAYS = 28


def coming_spend(dataset: Dataset, count: int) -> Floats:
    """(markets, paid channels, count), for the rows after the `known_rows`."""
    spend, year = repeated(dataset, dataset.spend, count), PERIODS_A_YEAR[dataset.calendar.frequency]
    for channel in np.flatnonzero(moved(dataset)):
        latest, before = (_quarter(dataset, ago)[:, channel] for ago in (0, year))
        if before.size and (before.sum(axis=0) > 0).mean() >= ALWAYS_ON:
            # It keeps its seasons. The nearer a row's source is to now, the more of the move it already has.
            spend[:, channel] *= (latest.sum() / before.sum()) ** (1 - np.arange(count) % year / year)
        else:
            spend[:, channel] = latest.mean(axis=1, keepdims=True) * _carries_on(dataset)
    return spend * ~stopped(dataset)[:, None]


def repeated(dataset: Dataset, series: Floats, count: int) -> Floats:
    """(markets, series, count): as a year before or, where that isn't known, the average."""
    known, year = known_rows(dataset), PERIODS_A_YEAR[dataset.calendar.frequency]
    sources, was_present = known - year + np.arange(count) % year, dataset.present[:, :known]
    has_source = (sources >= 0) & was_present[:, np.maximum(sources, 0)]
    average = series[..., :known].sum(axis=2) / np.maximum(was_present.sum(axis=1), 1)[:, None]
    ahead = np.where(has_source[:, None], series[..., np.maximum(sources, 0)], average[..., None])
    return ahead * _carries_on(dataset)[:, None]


def moved(dataset: Dataset) -> Mask:
    """(paid channels,): running at a level far from that of a year before, and not for the season's sake."""
    year = PERIODS_A_YEAR[dataset.calendar.frequency]
    latest, before = (_quarter(dataset, ago).sum(axis=0) for ago in (0, year))
    if not latest.size:
        return np.zeros(len(dataset.paid), bool)
    far = np.where((latest > 0).mean(axis=1) >= ALWAYS_ON, _FAR, _FAR_FOR_FLIGHTS)
    found = latest[:, -dataset.calendar.periods_in(_LATELY_DAYS) :].any(axis=1)
    for other in (repeated(dataset, dataset.spend, latest.shape[1]).sum(axis=0), before):
        if other.size:
            now, then = latest.sum(axis=1), other.sum(axis=1)
            found &= (now > far * then) | (then > far * now)
    return np.asarray(found)


def stopped(dataset: Dataset) -> Mask:
    """(paid channels,): silent for a quarter, and for twice as long as any earlier pause.

    It must also have missed dates on which it ran a year before, so that a seasonal channel doesn't count.
    """
    known, year = known_rows(dataset), PERIODS_A_YEAR[dataset.calendar.frequency]
    found = np.zeros(len(dataset.paid), bool)
    for channel, on_air in enumerate(dataset.spend[..., :known].sum(axis=0)):
        if len(rows := np.flatnonzero(on_air)) > 1:
            silence, longest_pause = known - 1 - rows[-1], np.diff(rows).max() - 1
            has_missed = ((rows + year > rows[-1]) & (rows + year < known)).any()
            found[channel] = has_missed and silence >= max(year / 4, 2 * longest_pause)
    return found


def exceptions_note(dataset: Dataset) -> str:
    """Sentences to follow one that says that spend is as a year before."""
    notes = (
        ("What has stopped stays off", stopped(dataset)),
        ("What now spends far more or less carries on from its latest quarter", moved(dataset)),
    )
    return "".join(f" {note}: {listed(compress(dataset.paid, own))}." for note, own in notes if own.any())


def known_rows(dataset: Dataset) -> int:
    """How many rows the data speaks for. After the window, that ends with its last spend or target."""
    filled = dataset.spend.any(axis=(0, 1)) | np.isfinite(dataset.target).any(axis=0)
    return max(dataset.window.stop, int(np.flatnonzero(filled)[-1]) + 1)


def _carries_on(dataset: Dataset) -> Mask:
    """(markets, 1)."""
    return dataset.present[:, [known_rows(dataset) - 1]]


def _quarter(dataset: Dataset, ago: int) -> Floats:
    """(markets, paid channels, rows): the spend of the quarter that ended so many rows `ago`, or no rows."""
    stop = known_rows(dataset) - ago
    first = stop - PERIODS_A_YEAR[dataset.calendar.frequency] // 4
    return dataset.spend[..., slice(first, stop) if first >= 0 else slice(0)] * _carries_on(dataset)[:, None]
