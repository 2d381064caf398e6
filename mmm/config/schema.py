"""The whole config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from mmm.config.data import DataConfig
from mmm.config.events import EventConfig
from mmm.config.fields import ConfigSection, Positive, as_tuple
from mmm.config.fitting import BaselineConfig, ConsensusConfig, ObjectivesConfig, RidgeConfig, SearchConfig
from mmm.config.lift_tests import LiftTestConfig
from mmm.config.media import ChannelConfig, ControlConfig, FunnelConfig, OrganicConfig, PaidConfig
from mmm.config.sections import load_settings
from mmm.errors import suggest

MOST_CHANNELS = 200
MOST_CONTROLS = 300
MOST_FUNNEL_COLUMNS = 10
MARGIN_MEANT_AS_PERCENT = 5.0  # of revenue. One a little above 1 may be a lifetime value
Month = Literal[
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip
MONTHS: tuple[Month, ...] = get_args(Month)
# These head the first columns of contributions.csv.
_RESERVED_NAMES = ("date", "actual", "predicted", "market")


def _names_alone(value: Any) -> Any:
    """Let `[tv, radio]` stand for `{tv: {}, radio: {}}`."""
    if isinstance(value, list | tuple) and all(isinstance(name, str | int) for name in value):
        return {name: {} for name in value}
    return {} if value is None else value


def _baseline_switch(value: Any) -> Any:
    if value is False or value == "none":
        return {"trend": False, "season": False, "sharp": False, "scaling": False}
    return {} if value is True else value


def _consensus_switch(value: Any) -> Any:
    return {"enabled": value} if isinstance(value, bool) else value


def _month_name(value: Any) -> Any:
    """Let `4`, `Apr` and `April` stand for `april`."""
    written = str(value).strip().lower()
    return next((name for n, name in enumerate(MONTHS, 1) if written in (name, name[:3], str(n))), value)


NamesAlone = BeforeValidator(_names_alone)


class Config(ConfigSection):
    """Everything that defines a run."""

    data: DataConfig
    """The table of sales and media."""
    media: Annotated[dict[str, PaidConfig], Field(min_length=1, max_length=MOST_CHANNELS), NamesAlone]
    """Paid channels, by name."""
    organic: Annotated[dict[str, OrganicConfig], Field(max_length=MOST_CHANNELS), NamesAlone] = {}
    """Channels without spend, by name."""
    controls: Annotated[dict[str, ControlConfig], Field(max_length=MOST_CONTROLS), NamesAlone] = {}
    """Other drivers, by column."""
    funnel: Annotated[dict[str, FunnelConfig], Field(max_length=MOST_FUNNEL_COLUMNS), NamesAlone] = {}
    """Steps between media and the target, by column. Each channel keeps the credit for what it drives."""
    baseline: Annotated[BaselineConfig, BeforeValidator(_baseline_switch)] = BaselineConfig()
    """Trend, season and holidays."""
    lift_tests: Path | tuple[LiftTestConfig, ...] | None = None
    """A file of lift tests, relative to the config, or a list of them."""
    events: Path | tuple[EventConfig, ...] | None = None
    """A file of named events, past and future, or a list of them."""
    margin: Positive | None = None
    """What a unit of the target earns before media costs: 0.35 or 35% of revenue, or the money that one
    conversion earns. It adds profit and break-even to every output, and doesn't change the fit."""
    groups: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = {}
    """Paid channels to report together, as in `video: [tv, youtube]`. Each is still fitted on its own, and
    may be in several groups."""
    fiscal_year_starts: Annotated[Month, BeforeValidator(_month_name)] = "january"
    """The first month of the years and quarters in reports."""
    ridge: RidgeConfig = RidgeConfig()
    """The penalised fit."""
    objectives: ObjectivesConfig = ObjectivesConfig()
    """What the search minimises."""
    search: SearchConfig = SearchConfig()
    """The search's budget and method."""
    consensus: Annotated[ConsensusConfig, BeforeValidator(_consensus_switch)] = ConsensusConfig()
    """Sampling and priors."""
    pooling: Literal["partial", "none"] = "partial"
    """For a panel: let markets borrow strength from each other, or fit them apart."""
    select: Literal["consensus", "pareto"] = "consensus"
    """Which model the headline tables describe."""

    @property
    def channels(self) -> dict[str, ChannelConfig]:
        """Paid channels, then organic ones: the order of every channel axis."""
        return {**self.media, **self.organic}

    @property
    def funnel_columns(self) -> list[str]:
        """Those under `funnel`, and any other that a channel follows and that is no control."""
        followed = (paid.follows for paid in self.media.values() if paid.follows not in self.controls)
        return list(dict.fromkeys([*self.funnel, *filter(None, followed)]))

    @property
    def gauges(self) -> dict[str, str]:
        """The funnel's columns and the frequencies, each with the setting that names it."""
        frequencies = {
            paid.frequency: f"media.{name}.frequency" for name, paid in self.media.items() if paid.frequency
        }
        return {name: f"funnel.{name}" for name in self.funnel_columns} | frequencies

    def drivers_of(self, column: str) -> list[str]:
        """The channels that may move a funnel column."""
        named = as_tuple(self.funnel.get(column, FunnelConfig()).driven_by) or self.channels
        return [name for name in named if name not in self.media or self.media[name].follows != column]

    def changed(self, **sections: Any) -> "Config":
        """A copy with some settings replaced: `config.changed(search={"seed": 7}, select="pareto")`."""
        settings = self.model_dump()
        for name, change in sections.items():
            is_section = isinstance(getattr(self, name), ConfigSection) and isinstance(change, dict)
            settings[name] = settings[name] | change if is_section else change
        return load_settings(settings, Config)

    @model_validator(mode="before")
    @classmethod
    def _organic_alone_is_media(cls, value: Any) -> Any:
        """The priors and the search weigh channels against each other under `media`, so they go there."""
        if (
            isinstance(value, dict)
            and not value.get("media")
            and (organic := _names_alone(value.get("organic")))
        ):
            if not isinstance(organic, dict) or not all(
                isinstance(each, dict | None) for each in organic.values()
            ):
                return value
            media = {name: {"column": name, **(each or {}), "unit_cost": 0} for name, each in organic.items()}
            for name, each in media.items():
                each["exposure"] = each.pop("column") or name
            return value | {"media": media, "organic": {}}
        return value

    @field_validator("margin", mode="before")
    @classmethod
    def _margin_in_percent(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str) or not value.strip().endswith("%"):
            return value
        if "data" in info.data and info.data["data"].target_type == "conversions":
            raise ValueError(
                f"{value} of a conversion isn't money. Give what one conversion earns: "
                "for 35% of an average order of 80, write 28"
            )
        try:
            return float(value.strip().removesuffix("%")) / 100
        except ValueError:
            raise ValueError(f'"{value}" is no percentage: write it as 35% or 0.35') from None

    @field_validator("margin")
    @classmethod
    def _margin_is_a_share(cls, margin: float | None, info: ValidationInfo) -> float | None:
        is_revenue = "data" in info.data and info.data["data"].target_type == "revenue"
        if margin and is_revenue and margin >= MARGIN_MEANT_AS_PERCENT:
            raise ValueError(
                f"{margin:g} would be {margin:.0%} of revenue. For {margin:g}%, write {margin / 100:g}. "
                "If the target counts units, set `data.target_type: conversions`"
            )
        return margin

    @model_validator(mode="after")
    def _groups_hold_paid_channels(self) -> Self:
        for group, members in self.groups.items():
            if group in self.channels:
                raise ValueError(f'groups: "{group}" is also a channel. Give the group another name')
            for name in members:
                if name not in self.media:
                    raise ValueError(
                        f'groups.{group}: "{name}" is no paid channel. {suggest(name, self.media)}'
                    )
        return self

    @model_validator(mode="after")
    def _funnel_is_driven_by_channels(self) -> Self:
        for column, step in self.funnel.items():
            for name in as_tuple(step.driven_by):
                if name not in self.channels:
                    raise ValueError(
                        f'funnel.{column}.driven_by: "{name}" is no channel. {suggest(name, self.channels)}'
                    )
                if name not in self.drivers_of(column):
                    raise ValueError(
                        f"{name} both follows {column} and drives it, which the data can't separate: keep one"
                    )
        return self

    @model_validator(mode="after")
    def _reach_is_not_summed(self) -> Self:
        if self.data.sum_into and (names := [name for name, paid in self.media.items() if paid.reach]):
            raise ValueError(
                f"media.{names[0]}.reach: days' reach doesn't add up to a week's. Remove data.sum_into, "
                "or give weekly rows"
            )
        return self

    @model_validator(mode="after")
    def _all_or_none_have_a_price(self) -> Self:
        free = [name for name, paid in self.media.items() if paid.unit_cost == 0]
        if 0 < len(free) < len(self.media):
            raise ValueError(f'"{free[0]}" has no spend, unlike other channels: list it under `organic`')
        if free and (self.margin or any(paid.roi_prior for paid in self.media.values())):
            raise ValueError("without any spend there is no ROI or profit: remove margin and roi_prior")
        return self

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        names = [*self.media, *self.organic, *self.controls, *self.funnel_columns]
        for name, paid in self.media.items():
            if paid.frequency in (*self.controls, *self.funnel_columns):
                raise ValueError(
                    f'"{paid.frequency}" is the frequency of {name}, so take it out of controls and funnel'
                )
        for name in names:
            if names.count(name) > 1:
                raise ValueError(
                    f'"{name}" is listed twice among media, organic, controls and funnel: keep one'
                )
            if name in _RESERVED_NAMES:
                raise ValueError(f'"{name}" is the name of an output column: give it another')
        for name in as_tuple(self.data.real_jumps):
            if name not in (known := [self.data.target, *names]):
                raise ValueError(
                    f'data.real_jumps: "{name}" is no target, channel or control. {suggest(name, known)}'
                )
        for name, paid in self.media.items():
            # A plan's column of that name would be read as money.
            if paid.unit_cost and name.casefold() in map(str.casefold, as_tuple(paid.exposure)):
                raise ValueError(
                    f'"{name}" has a unit_cost, so give it a name other than its exposure column'
                )
        return self
