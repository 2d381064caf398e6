"""Config: where the table is, how to read it, and the lift tests."""

from datetime import date as Date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from mmm.config.fields import NonNegative, Ordered, Positive, Section

DateSpan = Annotated[tuple[Date, Date], Ordered]


class DataConfig(Section):
    """The table of sales and media."""

    path: Path | None = None
    """The data file, relative to the config. Python callers may pass a DataFrame instead."""
    date: str
    """The date column."""
    target: str
    """The column to explain."""
    target_type: Literal["revenue", "conversions"] = "revenue"
    """With conversions, reports speak of CPA rather than ROI."""
    window: Annotated[tuple[Date | None, Date | None], Ordered] = (None, None)
    """The first and last date to fit; null leaves an end open. Earlier rows only feed the adstock."""
    exclude: tuple[Date | DateSpan, ...] = ()
    """Dates, or pairs of dates, to leave out of the fit. Their spend still feeds the adstock."""
    date_marks: Literal["auto", "start", "end"] = "auto"
    """Whether a week's date is its first or its last day."""
    market: str | None = None
    """For a panel: the column that names each row's market."""
    population: str | None = None
    """For a panel: a column with each market's size."""


class LiftTestConfig(Section):
    """One experiment's measured effect."""

    channel: str
    """The channel tested; join several with `+`."""
    start: Date
    """The test's first day."""
    end: Date
    """The test's last day."""
    lift: float
    """The measured incremental target."""
    standard_error: Positive | None = None
    """Of the lift. Without one, 20% of the lift is assumed."""
    spend: NonNegative | None = None
    """What the test withheld, to check against the data."""
    scope: Literal["immediate", "total"] = "immediate"
    """`immediate`: the effect of the test period's own spend. `total`: with earlier spend's carryover."""
    cooldown: Annotated[int, Field(ge=0, le=730)] = 0
    """Days after `end` over which the lift was still measured."""
    share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the market that the test covered, when the lift isn't scaled up to all of it."""
    withheld: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the channel's spend that was switched off."""
    markets: tuple[str, ...] = ()
    """For a panel: the markets tested. By default, all."""
