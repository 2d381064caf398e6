"""What the model is fed in every period, past and future."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmm.arrays import Floats, Mask, Texts
from mmm.dataset import Calendar, Dataset
from mmm.planning.dates import PERIODS_A_YEAR
from mmm.planning.today import coming_spend, known_rows, repeated

# A row that was billed next to nothing has a price that no larger order would get.
_MOST_AT_A_ROWS_OWN_PRICE = 4.0


@dataclass(frozen=True, eq=False)
class Schedule:
    """The arrays are as in a `Dataset`, from its first row on. An unknown control is NaN or ""."""

    calendar: Calendar
    spend: Floats
    media: Floats
    present: Mask
    controls: dict[str, Floats | Texts]

    def with_spend(self, rows: slice, spend: Floats) -> "Schedule":
        """The same, with other `spend` (markets, paid channels, rows) on some rows."""
        all_spend, media = self.spend.copy(), self.media.copy()
        paid = np.s_[:, : spend.shape[1], rows]
        media[paid] = media_bought(spend, self.spend[paid], self.media[paid])
        all_spend[paid] = spend
        return replace(self, spend=all_spend, media=media)

    def table(self, dataset: Dataset, rows: slice, columns: dict[str, NDArray[Any]]) -> pd.DataFrame:
        """Columns of (markets, `rows`), as a row for each date and, in a panel, market."""
        present = self.present[:, rows]
        markets, periods = np.nonzero(present)
        keys: dict[str, Any] = {"date": pd.to_datetime(self.calendar.dates[rows][periods])}
        if dataset.is_panel:
            keys["market"] = np.array(dataset.markets)[markets]
        return pd.DataFrame(keys | {name: values[present] for name, values in columns.items()})


def usual_schedule(dataset: Dataset, length: int) -> Schedule:
    """The data and, after it, today's media, for at least `length` rows in all."""
    length, known = max(length, len(dataset.calendar)), known_rows(dataset)
    was_present = dataset.present[:, :known]
    spend, media = coming_spend(dataset, length - known), repeated(dataset, dataset.media, length - known)
    media[:, : len(dataset.paid)] = spend
    return Schedule(
        dataset.calendar.resized(length),
        np.concatenate([dataset.spend[..., :known], spend], axis=2),
        np.concatenate([dataset.media[..., :known], media], axis=2),
        np.hstack([was_present, np.repeat(was_present[:, -1:], length - known, axis=1)]),
        {name: lengthened(values, length) for name, values in dataset.controls.items()},
    )


def usual_on_air(dataset: Dataset) -> Floats:
    """(markets, paid channels): the mean of the last year's periods with spend, or else of all of them."""
    known = known_rows(dataset)
    spend = dataset.spend[..., :known].copy()
    earlier = slice(max(known - PERIODS_A_YEAR[dataset.calendar.frequency], 0))
    spend[..., earlier] *= ~spend[..., earlier.stop :].any(axis=2, keepdims=True)
    return spend.sum(axis=2) / np.maximum(np.count_nonzero(spend, axis=2), 1)


def seen_range(dataset: Dataset) -> tuple[Floats, Floats]:
    """(markets, paid channels) twice: the least and the most that one period of the window spent."""
    seen = dataset.in_window[:, None]
    highest = dataset.spend.max(axis=2, where=seen, initial=0.0)
    return dataset.spend.min(axis=2, where=seen, initial=highest.max()), highest


def with_carryover(dataset: Dataset, rows: slice) -> Schedule:
    """The usual schedule, for as long after `rows` as their carryover is counted: a year or more."""
    return usual_schedule(dataset, rows.stop + PERIODS_A_YEAR[dataset.calendar.frequency])


def media_bought(spend: Floats, usual_spend: Floats, usual_media: Floats) -> Floats:
    """What `spend` (..., rows) buys, at each row's own price of exposure or else the window's average."""
    total, usual_total = spend.sum(axis=-1, keepdims=True), usual_spend.sum(axis=-1, keepdims=True)
    overall = np.divide(total, usual_total, out=np.ones_like(total), where=usual_total > 0)
    # Exposure in a row without spend was paid for in other rows, so it follows their total.
    multiple = np.divide(spend, usual_spend, out=overall * np.ones_like(spend), where=usual_spend > 0)
    multiple = np.minimum(multiple, np.maximum(overall, _MOST_AT_A_ROWS_OWN_PRICE))
    return usual_media * multiple + np.maximum(spend - usual_spend * multiple, 0.0)


def lengthened(values: NDArray[Any], length: int) -> NDArray[Any]:
    """(markets, rows) with blanks added up to `length` rows."""
    blank = np.nan if values.dtype.kind == "f" else ""
    return np.hstack([values, np.full((len(values), max(length - values.shape[1], 0)), blank)])


def is_blank(values: NDArray[Any]) -> Mask:
    return np.isnan(values) if values.dtype.kind == "f" else values == ""
