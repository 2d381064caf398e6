"""Config: channels, their transforms, and controls."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from mmm.config.fields import (
    DecaySetting,
    NonNegativeSetting,
    Ordered,
    Positive,
    PositiveSetting,
    Section,
)

Limit = Annotated[float, Field(allow_inf_nan=True)] | None


def _kind_alone(value: Any) -> Any:
    return {"kind": value} if isinstance(value, str) else value


class _Transform(Section):
    def _refuse_settings_except(self, kind: str, *allowed: str) -> Self:
        for name, value in self:
            if name != "kind" and name not in allowed and value is not None:
                takes = " and ".join(allowed) or "no settings"
                raise ValueError(f"{name} doesn't belong to kind {kind}, which takes {takes}")
        return self


class AdstockConfig(_Transform):
    """How an effect carries over. A pair is searched, a number is fixed; defaults follow the frequency."""

    kind: Literal["geometric", "weibull_cdf", "weibull_pdf", "none"] = "geometric"
    """`weibull_pdf` can peak after a delay."""
    theta: DecaySetting | None = None
    """Geometric: the share that carries into the next period."""
    shape: NonNegativeSetting | None = None
    """Weibull shape."""
    scale: NonNegativeSetting | None = None
    """Weibull scale, in periods."""

    @model_validator(mode="after")
    def _settings_fit_the_kind(self) -> Self:
        allowed = {"geometric": ("theta",), "none": ()}.get(self.kind, ("shape", "scale"))
        return self._refuse_settings_except(self.kind, *allowed)


class SaturationConfig(_Transform):
    """How returns diminish. A pair is searched, a number is fixed."""

    kind: Literal["hill", "none"] = "hill"
    """`none` makes the effect proportional to the adstocked spend."""
    alpha: PositiveSetting | None = None
    """Hill slope: above 1 the curve is S-shaped."""
    gamma: PositiveSetting | None = None
    """The half-saturation point, as a share of the largest adstocked value in the window."""

    @model_validator(mode="after")
    def _settings_fit_the_kind(self) -> Self:
        return self._refuse_settings_except(self.kind, *(("alpha", "gamma") if self.kind == "hill" else ()))


class Penalised(Section):
    """Anything that has a coefficient in the ridge fit."""

    penalty: NonNegativeSetting | None = None
    """This column's ridge penalty factor. By default, `ridge.penalty`."""


class ChannelConfig(Penalised):
    """What paid and organic channels share."""

    adstock: Annotated[AdstockConfig, BeforeValidator(_kind_alone)] = AdstockConfig()
    """Carryover: a block, or just its kind."""
    saturation: Annotated[SaturationConfig, BeforeValidator(_kind_alone)] = SaturationConfig()
    """Diminishing returns: a block, or just its kind."""


class PaidConfig(ChannelConfig):
    """A paid channel."""

    spend: str | None = None
    """The spend column. By default, the channel's key."""
    exposure: str | None = None
    """A column of impressions or clicks to model in place of spend. ROI still uses spend."""
    roi_prior: Annotated[tuple[Positive, Positive], Ordered] | None = None
    """A range that you are 90% sure holds the ROI, or the CPA when the target is conversions."""

    @model_validator(mode="after")
    def _prior_has_width(self) -> Self:
        if self.roi_prior and self.roi_prior[0] == self.roi_prior[1]:
            raise ValueError("roi_prior is a plausible range: give two different ends")
        return self


class OrganicConfig(ChannelConfig):
    """A channel without spend, such as a newsletter."""

    column: str | None = None
    """The column of its volume. By default, the channel's key."""


class ControlConfig(Penalised):
    """Anything else that moves the target. A text column is a set of categories."""

    sign: Literal["positive", "negative", "any"] = "any"
    """The direction that its effect must have."""
    limits: Annotated[tuple[Limit, Limit], Ordered] = (None, None)
    """Bounds on its coefficient, in the column's own units; null leaves an end open."""
    categorical: bool = False
    """Treat numbers as category labels."""

    @property
    def bounds(self) -> tuple[float, float]:
        """The limits and the sign together."""
        low = float("-inf") if self.limits[0] is None else self.limits[0]
        high = float("inf") if self.limits[1] is None else self.limits[1]
        return (max(low, 0.0) if self.sign == "positive" else low), (
            min(high, 0.0) if self.sign == "negative" else high
        )

    @model_validator(mode="after")
    def _sign_agrees_with_limits(self) -> Self:
        if not self.bounds[0] <= self.bounds[1]:
            raise ValueError(f"no {self.sign} coefficient lies within these limits: change one or the other")
        return self
