"""The building blocks of every config section."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

Span = tuple[float, float]
Names = str | tuple[str, ...]
T = TypeVar("T")


class ConfigSection(BaseModel):
    """A block of the config: immutable, and closed to unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _allow_empty(cls, value: Any) -> Any:
        # `tv:` with nothing after it is YAML's null, and means what `tv: {}` does.
        return {} if value is None else value


def in_order(value: Any) -> Any:
    """Refuse a pair whose ends are the wrong way round."""
    if isinstance(value, tuple) and None not in value and value[0] > value[1]:
        raise ValueError(f"the low end comes first: write [{value[1]}, {value[0]}]")
    return value


def as_tuple(setting: T | tuple[T, ...] | None) -> tuple[T, ...]:
    """A setting that takes one value or a list."""
    return setting if isinstance(setting, tuple) else () if setting is None else (setting,)


def span_of(setting: float | Span) -> Span:
    """A fixed value as a range of no width."""
    return setting if isinstance(setting, tuple) else (setting, setting)


Ordered = AfterValidator(in_order)
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Decay = Annotated[float, Field(ge=0, lt=1)]

# A pair is searched and a number is fixed.
PositiveSetting = Annotated[Positive | tuple[Positive, Positive], Ordered]
NonNegativeSetting = Annotated[NonNegative | tuple[NonNegative, NonNegative], Ordered]
DecaySetting = Annotated[Decay | tuple[Decay, Decay], Ordered]
