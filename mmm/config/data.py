"""Config: where the table is, and how to read it."""

from datetime import date as Date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import model_validator

from mmm.config.fields import Names, Ordered, Positive, as_tuple
from mmm.config.reading import ReadingConfig, RepeatedRows
from mmm.config.side_files import ControlsFileConfig, ControlsFiles, SpendFileConfig, SpendFiles

DateSpan = Annotated[tuple[Date, Date], Ordered]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Blanks = Literal["zero", "unknown"]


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
    spend_file: SpendFiles = None
    """Spend from files of its own: a path, a block, or a list of either."""
    controls_file: ControlsFiles = None
    """Controls from files of their own: a path, a block, or a list of either."""
    sum_rows: bool = False
    """Add up the rows of a date and market, such as orders, products or stores. Controls are averaged."""
    repeated_rows: RepeatedRows | None = None
    """With `sum_rows`: what to do with a row that equals another in every cell."""
    repeated_over: Literal["rows", "none"] | None = None
    """With `sum_rows`: whether the target is one total, written again on each of a date's `rows`."""
    multiply: dict[str, Positive] = {}
    """Factors for columns of the target or of spend, such as 1000 for one that is in thousands."""
    blanks: Blanks | None = None
    """What blank spend means, in channels that don't say so themselves."""
    real_jumps: Names = ()
    """The target, channels or controls whose sudden change of level is real, and not one of units."""
    missing_periods: Literal["refuse", "leave_out", "zero"] = "refuse"
    """A period without a row has no spend, and is left out of the fit or has a target of `zero`."""
    sum_into: Literal["weeks"] | None = None
    """Sum daily rows into weeks. Numeric controls are averaged."""
    week_starts: Weekday = "monday"
    """With `sum_into`: the first day of each week."""

    @property
    def spend_files(self) -> tuple[SpendFileConfig, ...]:
        return as_tuple(self.spend_file)

    @property
    def controls_files(self) -> tuple[ControlsFileConfig, ...]:
        return as_tuple(self.controls_file)

    @model_validator(mode="after")
    def _rows_are_summed_here(self) -> Self:
        if (self.repeated_rows or self.repeated_over) and not self.sum_rows:
            setting = "repeated_rows" if self.repeated_rows else "repeated_over"
            raise ValueError(f"{setting} only applies with `sum_rows: true`: add that, or remove it")
        return self

    @model_validator(mode="after")
    def _weeks_are_made_here(self) -> Self:
        if self.week_starts != "monday" and not self.sum_into:
            raise ValueError("week_starts only applies with `sum_into: weeks`: add that, or remove it")
        return self
