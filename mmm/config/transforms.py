"""Config: a channel's adstock and saturation. Their kinds and keys are those that the transforms declare."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, create_model, model_validator

from mmm.config.fields import ConfigSection, DecaySetting, NonNegativeSetting, PositiveSetting, Span, span_of
from mmm.transforms.layout import ADSTOCKS, SATURATIONS
from mmm.transforms.transform import Adstock, Saturation

_SETTINGS = {"positive": PositiveSetting, "non_negative": NonNegativeSetting, "decay": DecaySetting}


class TransformConfig(ConfigSection):
    kinds: ClassVar[Mapping[str, Adstock | Saturation]]
    kind: str = ""

    @property
    def stated(self) -> dict[str, Span]:
        """The ranges that the user gave, by parameter."""
        return {name: span_of(value) for name, value in self if name != "kind" and value is not None}

    @model_validator(mode="after")
    def _settings_fit_the_kind(self) -> Self:
        allowed = [parameter.name for parameter in self.kinds[self.kind].parameters]
        for name in self.stated:
            if name not in allowed:
                takes = " and ".join(allowed) or "no settings"
                raise ValueError(f"{name} doesn't belong to kind {self.kind}, which takes {takes}")
        return self


def _section(
    name: str, meaning: str, kinds: Mapping[str, Adstock | Saturation], default: str, hint: str
) -> Any:
    fields: dict[str, Any] = {"kind": (Literal[*kinds], Field(default, description=hint))}
    for parameter in (parameter for kind in kinds.values() for parameter in kind.parameters):
        fields[parameter.name] = (
            _SETTINGS[parameter.allows] | None,
            Field(None, description=parameter.meaning),
        )
    section = create_model(name, __base__=TransformConfig, __doc__=meaning, __module__=__name__, **fields)
    section.kinds = kinds
    return section


def _kind_alone(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"theta"}:
        return value | {"kind": "geometric"}  # a limit on the decay is meant as one on all carryover
    return {"kind": value} if isinstance(value, str) else value


if TYPE_CHECKING:
    AdstockConfig = TransformConfig
    SaturationConfig = TransformConfig
else:
    AdstockConfig = _section(
        "AdstockConfig",
        "How an effect carries over. A pair is searched, a number is fixed; defaults follow the frequency.",
        ADSTOCKS,
        "auto",
        "`auto` is geometric, with perhaps a delay or a slow tail. Given `theta` alone, it is `geometric`.",
    )
    SaturationConfig = _section(
        "SaturationConfig",
        "How returns diminish. A pair is searched, a number is fixed.",
        SATURATIONS,
        "hill",
        "`none` makes the effect proportional to the adstocked spend.",
    )
KindAlone = BeforeValidator(_kind_alone)
