"""Config: a channel's adstock and saturation."""

from typing import Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from mmm.config.fields import DecaySetting, NonNegativeSetting, PositiveSetting, Section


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


KindAlone = BeforeValidator(_kind_alone)
