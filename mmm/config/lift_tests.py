"""Config: a lift test."""

from datetime import date as Date
from typing import Annotated, Literal

from pydantic import Field

from mmm.config.fields import NonNegative, Positive, Section


class LiftTestConfig(Section):
    """One experiment's measured effect."""

    channel: str
    """The channel tested; join several with `+`."""
    start: Date
    """The test's first day."""
    end: Date
    """The test's last day."""
    lift: float
    """The measured incremental target."""
    standard_error: Positive | None = None
    """Of the lift. By default 20% of it, and at least 0.2% of the tested target."""
    spend: NonNegative | None = None
    """What the test withheld, to check against the data."""
    scope: Literal["immediate", "total"] = "immediate"
    """`immediate`: the effect of the test period's own spend. `total`: with earlier spend's carryover."""
    cooldown: Annotated[int, Field(ge=0, le=730)] = 0
    """Days after `end` over which the lift was still measured."""
    share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the market that the test covered, when the lift isn't scaled up to all of it."""
    withheld: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the channel's spend that was switched off."""
    markets: tuple[str, ...] = ()
    """For a panel: the markets tested. By default, all."""
