"""Config: how to read a file."""

import codecs
import datetime
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, model_validator

from mmm.config.fields import ConfigSection

DateOrder = Literal["day_first", "month_first", "year_first"]
DecimalMark = Literal["point", "comma"]
RepeatedRows = Literal["add", "drop"]


def _known_encoding(name: str) -> str:
    try:
        codecs.lookup(name)
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f'"{name}" is no encoding: give one such as utf-8, cp1251 or shift_jis') from None
    return name


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'"{name}" is no time zone: give one such as Europe/Berlin or UTC') from None
    return name


class ReadingConfig(ConfigSection):
    """How to read a file, where the file itself doesn't settle it."""

    sheet: str | None = None
    """A workbook's sheet. By default, the one that has the columns."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """Such as cp1251 or shift_jis. UTF-8, UTF-16 and Windows-1252 need no setting."""
    separator: Literal["comma", "semicolon", "tab", "pipe"] | None = None
    """What separates the cells of a text file."""
    decimal: DecimalMark | None = None
    """The decimal mark: whether 1,234 is over a thousand (`point`) or a little over one (`comma`)."""
    date_order: DateOrder | None = None
    """Whether 01/02/2024 is in February (`day_first`) or January (`month_first`)."""
    date_format: str | None = None
    """A strptime pattern such as `%d%m%Y`, for dates in an unusual form."""
    year: str | None = None
    """A column of years, when the date column holds only the week, month or quarter."""
    month: str | None = None
    """With `year`: a column of months, when the date column holds only the day."""
    first_date: datetime.date | Literal["unknown"] | None = None
    """The date of period 1, or `unknown`, when a column headed day, week, month or quarter only counts."""
    variables: str | None = None
    """In a table with a row for each date and variable: the column that names the variable."""
    values: str | None = None
    """With `variables`: the column of their figures."""
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    """The zone whose days count, such as Europe/Berlin. Times that name no zone are then taken as UTC."""

    def for_other_files(self) -> "ReadingConfig":
        """The habits that this file's author is likely to keep in lift tests and plans."""
        return ReadingConfig(decimal=self.decimal, date_order=self.date_order)

    @model_validator(mode="after")
    def _columns_have_their_partners(self) -> Self:
        if self.month and not self.year:
            raise ValueError("month only applies with `year`: name the column of years too")
        if self.first_date and (self.year or self.date_format):
            raise ValueError(
                "first_date is for periods that are only numbered: remove it, or year and date_format"
            )
        if bool(self.variables) != bool(self.values):
            raise ValueError("variables and values go together: name both columns")
        return self


class SideFileConfig(ReadingConfig):
    """A file beside the main table."""

    path: Path
    """The file, relative to the config."""
    date: str | None = None
    """Its date column. By default, the same as `data.date`, or one with a usual name such as Day."""
    date_marks: Literal["auto", "start", "end"] = "auto"
    """Whether a week's date is its first or its last day."""
    market: str | None = None
    """For a panel: its market column. By default, the same as `data.market`."""
