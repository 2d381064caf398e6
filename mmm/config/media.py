"""Config: channels and controls."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mmm.config.data import Blanks
from mmm.config.fields import (
    ConfigSection,
    Names,
    NonNegative,
    NonNegativeSetting,
    Ordered,
    Positive,
    as_tuple,
)
from mmm.config.transforms import AdstockConfig, KindAlone, SaturationConfig

Limit = Annotated[float, Field(allow_inf_nan=True)] | None
Repetition = Literal["rows", "markets", "week", "month"]


class Penalised(ConfigSection):
    """Anything that has a coefficient in the ridge fit."""

    penalty: NonNegativeSetting | None = None
    """This column's ridge penalty factor. By default, `ridge.penalty`."""


class ChannelConfig(Penalised):
    """What paid and organic channels share."""

    adstock: Annotated[AdstockConfig, KindAlone] = AdstockConfig()
    """Carryover: a block, or just its kind."""
    saturation: Annotated[SaturationConfig, KindAlone] = SaturationConfig()
    """Diminishing returns: a block, or just its kind."""
    drift: bool = True
    """Let its effect change over time, where the data calls for that."""
    blanks: Blanks | None = None
    """What a blank means: nothing ran, or it isn't known, which leaves those periods out of the fit."""


class PaidConfig(ChannelConfig):
    """A paid channel."""

    spend: Names | None = None
    """The spend column or a spend file's channel; a list is added up. By default, the channel's key."""
    exposure: Names | None = None
    """A column of impressions or clicks, or a list, to model in place of spend. ROI still uses spend."""
    reach: str | None = None
    """A column of the people reached in each period. With `frequency`, it takes the place of `exposure`."""
    frequency: str | None = None
    """A column of the impressions for each person reached. The report gives the best frequency."""
    follows: str | None = None
    """A column, such as brand queries, by the unit of which it is bought. It joins the `funnel`."""
    long_term_multiplier: Annotated[float, Field(ge=1, le=20)] | None = None
    """Your own factor for effects too slow for the data to show. It is shown apart; no plan uses it."""
    unit_cost: NonNegative | None = None
    """Where spend wasn't recorded: the price of one unit of `exposure`. The ROI is only as good as it is.
    With 0 in every channel, the model gives contributions and no ROI."""
    repeated_over: Literal["none"] | Repetition | tuple[Repetition, ...] | None = None
    """Its figure is one total, written again on each of a date's rows, in each market, or throughout
    each week or month. With `none`, equal figures each count."""
    roi_prior: Annotated[tuple[Positive, Positive], Ordered] | None = None
    """A range that you are 90% sure holds the ROI, or the CPA when the target is conversions."""

    @property
    def exposure_columns(self) -> tuple[str, ...]:
        return as_tuple(self.reach or self.exposure)

    @model_validator(mode="after")
    def _reach_has_a_frequency(self) -> Self:
        if bool(self.reach) != bool(self.frequency) or (self.reach and self.exposure):
            raise ValueError(
                "give `reach` and `frequency` together, and without `exposure`, which is their product"
            )
        return self

    @model_validator(mode="after")
    def _cost_stands_for_spend(self) -> Self:
        if self.unit_cost is not None and (self.spend or not self.exposure):
            raise ValueError(
                "unit_cost makes spend from exposure: give it with `exposure`, and without `spend`"
            )
        return self

    @model_validator(mode="after")
    def _prior_has_width(self) -> Self:
        if self.roi_prior and self.roi_prior[0] == self.roi_prior[1]:
            raise ValueError("roi_prior is a plausible range: give two different ends")
        return self


class OrganicConfig(ChannelConfig):
    """A channel without spend, such as a newsletter."""

    column: str | None = None
    """The column of its volume. By default, the channel's key."""


class FunnelConfig(ConfigSection):
    """A column that media moves on the way to the target, such as brand queries or visits."""

    driven_by: Names | None = None
    """The channels that move it. By default, all but those that follow it."""


class ControlConfig(Penalised):
    """Anything else that moves the target. A text column is a set of categories."""

    sign: Literal["positive", "negative", "any"] = "any"
    """The direction that its effect must have."""
    limits: Annotated[tuple[Limit, Limit], Ordered] = (None, None)
    """Bounds on its coefficient, in the column's own units; null leaves an end open."""
    categorical: bool = False
    """Treat numbers as category labels."""
    reference: float | Literal["auto", "mean", "min", "max"] = "auto"
    """The level that its contribution is measured from: a number, or a figure of the window. `auto` is 0 for
    what is on or off, such as a promotion, and otherwise the mean. Categories are measured from the
    commonest. It doesn't change the fit."""

    @property
    def bounds(self) -> tuple[float, float]:
        """The limits and the sign together."""
        low = float("-inf") if self.limits[0] is None else self.limits[0]
        high = float("inf") if self.limits[1] is None else self.limits[1]
        return (max(low, 0.0) if self.sign == "positive" else low), (
            min(high, 0.0) if self.sign == "negative" else high
        )

    @model_validator(mode="after")
    def _categories_have_no_level(self) -> Self:
        if self.categorical and self.reference != "auto":
            raise ValueError("categories are measured from the commonest one: remove `reference`")
        return self

    @model_validator(mode="after")
    def _sign_agrees_with_limits(self) -> Self:
        if not self.bounds[0] <= self.bounds[1]:
            raise ValueError(f"no {self.sign} coefficient lies within these limits: change one or the other")
        return self
