"""Config: a lift test."""

from datetime import date as Date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from mmm.config.fields import ConfigSection, NonNegative, Positive


def one_or_several(value: Any) -> Any:
    return (value,) if isinstance(value, str | int) else value


class LiftTestConfig(ConfigSection):
    """One experiment's measured effect."""

    channel: str
    """The channel tested; join several with `+`."""
    start: Date
    """The test's first day."""
    end: Date
    """The test's last day."""
    lift: float
    """What the tested spend caused, in the target's units. A fall after a cut is a positive lift."""
    standard_error: Positive | None = None
    """Of the lift. By default 20% of it, and at least 0.2% of the tested target."""
    spend: NonNegative | None = None
    """The money that the test withheld or added."""
    scope: Literal["immediate", "total"] = "immediate"
    """`immediate`: the effect of the test period's own spend. `total`: with earlier spend's carryover."""
    cooldown: Annotated[int, Field(ge=0, le=730)] = 0
    """Days after `end` over which the lift was still measured."""
    share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the market that the test covered, when the lift isn't scaled up to all of it."""
    withheld: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the planned spend that was switched off there."""
    added: Positive | None = None
    """For a test that raised spend there: by how much. 0.5 is half as much again."""
    books: Literal["actual", "planned"] | None = None
    """`planned` if the data's spend still includes the money withheld. By default it is what was spent."""
    markets: Annotated[tuple[str, ...], BeforeValidator(one_or_several)] = ()
    """For a panel: the markets tested, as a list or joined with `+`. By default, all."""

    @model_validator(mode="after")
    def _cuts_or_adds(self) -> Self:
        if self.added is not None and self.withheld != 1:
            raise ValueError("a test either withheld spend or added it: keep one of withheld and added")
        return self
