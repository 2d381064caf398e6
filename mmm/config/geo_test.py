"""Config: a geo test, to design or to read."""

from collections.abc import Mapping
from datetime import date as Date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from mmm.config.data import DataConfig, DateSpan
from mmm.config.fields import ConfigSection, Positive
from mmm.config.lift_tests import one_or_several
from mmm.config.sections import load_settings, load_yaml
from mmm.errors import InputError

MOST_LENGTHS = 8
MOST_DRIVERS = 20


Labels = Annotated[tuple[str, ...], BeforeValidator(one_or_several)]
Share = Annotated[float, Field(gt=0, le=1)]


class ExperimentConfig(ConfigSection):
    """What was done, or is to be."""

    markets: Labels = ()
    """Where spend changed. For a design: the markets to choose from; by default, all."""
    start: Date | None = None
    """The first day of the change."""
    end: Date | None = None
    """Its last day."""
    cooldown: Annotated[int, Field(ge=0, le=730)] = 0
    """Days after `end` that still count toward the effect."""
    channel: str | None = None
    """The channel, as the model names it."""
    controls: Labels = ()
    """The markets to compare with. By default, all the others."""
    leave_out: Labels = ()
    """Markets in neither group."""
    spend: Positive | str | tuple[str, ...] | None = None
    """The channel's spend column, several to add up, or the money withheld or added in all."""
    adjust_for: Annotated[Labels, Field(max_length=MOST_DRIVERS)] = ()
    """Columns that differ between markets and that the test can't affect, such as other channels' spend."""
    withheld: Share | None = None
    """For a holdout: the share of planned spend that is cut."""
    added: Positive | None = None
    """For a heavy-up: 0.5 is half as much again."""
    effect: Share | None = None
    """The smallest effect that matters, as a share of the tested markets' target."""

    @property
    def change(self) -> float | None:
        """As a share of planned spend: negative for a holdout."""
        return -self.withheld if self.withheld else self.added

    @model_validator(mode="after")
    def _is_one_test(self) -> Self:
        if self.withheld and self.added:
            raise ValueError("a test either withholds spend or adds it: keep one of withheld and added")
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"it ends on {self.end}, before it starts on {self.start}: correct the dates")
        if self.end and not self.start:
            raise ValueError("it has an end but no start: add the start")
        return self


class DesignConfig(ConfigSection):
    """The limits of a design."""

    include: Labels = ()
    """Markets that must be tested."""
    spare: Labels = ()
    """Markets that must not be. They stay controls."""
    share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    """The most of the target that the tested markets may have. Left out, a weak test may take half."""
    most_markets: Annotated[int, Field(ge=1)] | None = None
    """The most markets to test. By default, a third of them, or up to half if that leaves 20 controls."""
    lengths: Annotated[
        tuple[Annotated[int, Field(ge=1)], ...],
        BeforeValidator(one_or_several),
        Field(max_length=MOST_LENGTHS),
    ] = ()
    """The lengths to consider, in the data's periods. By default 2 to 8 weeks; up to 26 for a weak test."""
    blackout: tuple[Date | DateSpan, ...] = ()
    """Dates, or pairs of dates, that neither the test nor its cooldown may touch."""
    budget: Positive | None = None
    """The most money to withhold or add."""
    roi: Positive | None = None
    """Without a run: the target that you expect from each unit of that money."""


class GeoTestConfig(ConfigSection):
    """A geo test's file."""

    data: DataConfig
    """The table of the target by date and market."""
    test: ExperimentConfig = ExperimentConfig()
    """The test."""
    design: DesignConfig = DesignConfig()
    """The limits of a design. Reading ignores them."""

    @model_validator(mode="after")
    def _has_markets(self) -> Self:
        if not self.data.market:
            raise ValueError("data.market is missing: name the column that holds each row's market")
        return self

    @model_validator(mode="after")
    def _blackout_is_clear(self) -> Self:
        days = self.design.blackout
        if len(days) == 2 and all(isinstance(day, Date) for day in days):
            raise ValueError(
                f"design.blackout could be one span or two days: write [[{days[0]}, {days[1]}]] for the "
                "span, or each day as a pair of the same date"
            )
        return self


GeoTestSource = GeoTestConfig | Mapping[str, Any] | str | Path


def load_geo_test(source: GeoTestSource) -> GeoTestConfig:
    """The paths in a file are taken relative to that file."""
    if isinstance(source, GeoTestConfig):
        return source
    if isinstance(source, Mapping):
        return load_settings(source, GeoTestConfig)
    if not isinstance(source, str | Path):
        raise InputError(f"A geo test is a YAML file's path or a dict, not a {type(source).__name__}.")
    return load_yaml(source, GeoTestConfig)
