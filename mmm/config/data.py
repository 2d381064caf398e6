"""Config: where the table is, and how to read it."""

from datetime import date as Date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from mmm.config.fields import Ordered, Section

DateSpan = Annotated[tuple[Date, Date], Ordered]

DateOrder = Literal["day_first", "month_first", "year_first"]
DecimalMark = Literal["point", "comma"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class ReadingConfig(Section):
    """How to read a file, where the file itself doesn't settle it."""

    sheet: str | None = None
    """A workbook's sheet. By default, the one that has the columns."""
    encoding: str | None = None
    """Such as cp1251 or shift_jis. UTF-8, UTF-16 and Windows-1252 need no setting."""
    separator: Literal["comma", "semicolon", "tab", "pipe"] | None = None
    """What separates the cells of a text file."""
    decimal: DecimalMark | None = None
    """The decimal mark: whether 1,234 is over a thousand (`point`) or a little over one (`comma`)."""
    date_order: DateOrder | None = None
    """Whether 01/02/2024 is in February (`day_first`) or January (`month_first`)."""
    date_format: str | None = None
    """A strptime pattern such as `%d%m%Y`, for dates in an unusual form."""

    def for_other_files(self) -> "ReadingConfig":
        """The habits that this file's author is likely to keep in lift tests and plans."""
        return ReadingConfig(decimal=self.decimal, date_order=self.date_order)


class SpendFileConfig(ReadingConfig):
    """Spend in long form: a row for each date and channel."""

    path: Path
    """The file, relative to the config."""
    date: str | None = None
    """Its date column. By default, the same as `data.date`."""
    channel: str = "channel"
    """The column that names each row's channel."""
    spend: str = "spend"
    """The column of amounts."""
    market: str | None = None
    """For a panel: its market column. By default, the same as `data.market`."""


def _path_alone(value: Any) -> Any:
    return {"path": value} if isinstance(value, str | Path) else value


class DataConfig(ReadingConfig):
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
    spend_file: Annotated[SpendFileConfig | None, BeforeValidator(_path_alone)] = None
    """A second file with spend in long form: its path, or a block."""
    missing_periods: Literal["refuse", "leave_out", "zero"] = "refuse"
    """A period without a row has no spend, and is left out of the fit or has a target of `zero`."""
    sum_into: Literal["weeks"] | None = None
    """Sum daily rows into weeks. Numeric controls are averaged."""
    week_starts: Weekday = "monday"
    """With `sum_into`: the first day of each week."""

    @model_validator(mode="after")
    def _weeks_are_made_here(self) -> Self:
        if self.week_starts != "monday" and not self.sum_into:
            raise ValueError("week_starts only applies with `sum_into: weeks`: add that, or remove it")
        return self
