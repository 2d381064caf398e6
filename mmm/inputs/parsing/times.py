"""The time of day beside a date, and the day that it falls on."""

import re
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats
from mmm.inputs.parsing.cells import Cells, distinct

_TIME = re.compile(
    r"[t ,](?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s?(?P<half>[ap]m)? ?"
    r"(?P<zone>z|utc|gmt|(?P<sign>[-+])(?P<hours>\d\d)(?::?(?P<minutes>\d\d))?)?\s*$",
    re.I,
)
_HOUR, _DAY = 3600, 86_400


def split_time(cell: Any) -> tuple[str | date, str]:
    """A cell's date, and its time of day or ""."""
    if isinstance(cell, datetime):
        return cell.date(), cell.isoformat()[10:]
    if isinstance(cell, date):
        return cell, ""
    text = str(cell)
    time = _TIME.search(text) if ":" in text else None
    return (text[: time.start()].rstrip(" ,"), time[0]) if time else (text, "")


def local_days(days: Days, clocks: Cells, zone: str | None) -> tuple[Days, str]:
    """The days where the business is, and what had to be assumed to find them."""
    clock_of, written = distinct(clocks)
    seconds, offsets = np.array([_read_clock(clock) for clock in written]).reshape(-1, 2).T
    if not (seconds > 0).any():
        return days, ""
    if zone:
        since_midnight = (seconds - np.nan_to_num(offsets))[clock_of]
        moments = pd.DatetimeIndex(days + pd.to_timedelta(since_midnight, "s").to_numpy(), tz="UTC")
        local = moments.tz_convert(zone).tz_localize(None).to_numpy().astype("datetime64[D]")
        return np.where(np.isnan(since_midnight), days, local), ""
    times = np.unique(seconds[~np.isnan(seconds)])
    if not _may_be_midnights(times) or np.nan_to_num(offsets).any():
        return days, ""
    shown = " or ".join(f"{time // _HOUR:02.0f}:{time % _HOUR // 60:02.0f}" for time in times)
    # Without a zone, only the change to summer time tells a midnight from the hour of a daily report.
    if len(times) == 1 and np.isnan(offsets).all():
        return days, (
            f"every time is {shown}, and is dropped. If that is your midnight in UTC, the dates are a day "
            "early: set time_zone."
        )
    return days + (seconds > 0)[clock_of].astype("timedelta64[D]"), (
        f"every time is {shown} UTC, which is taken as the local midnight that starts the next day. "
        "If that is wrong, set time_zone."
    )


def _may_be_midnights(times: Floats) -> bool:
    """Whether these are one zone's midnights in UTC, east of Greenwich. Noon alone often means no time."""
    ahead = np.sort((_DAY - times) % _DAY)
    if (ahead % 900).any() or len(ahead) > 2:
        return False
    return bool(
        ahead[0] < 12 * _HOUR if len(ahead) == 1 else np.ptp(ahead) == _HOUR and ahead[1] <= 13 * _HOUR
    )


def _read_clock(clock: str) -> tuple[float, float]:
    """The seconds since midnight, and those by which the zone is ahead of UTC; NaN where not stated."""
    if not (time := _TIME.match(clock)):
        return np.nan, np.nan
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"].lower() == "pm")
    ahead = int(time["hours"] or 0) * _HOUR + int(time["minutes"] or 0) * 60
    offset = np.nan if not time["zone"] else -ahead if time["sign"] == "-" else ahead
    return hour * _HOUR + int(time["minute"]) * 60 + int(time["second"] or 0), offset
