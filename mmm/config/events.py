"""Config: an event that the user names."""

from datetime import date as Date
from typing import Annotated, Self

from pydantic import Field, model_validator

from mmm.config.fields import ConfigSection

Days = Annotated[int, Field(ge=0, le=365)]


class EventConfig(ConfigSection):
    """Something that moved the target, or will: a sale, a launch, a stock-out."""

    name: str
    """A name may recur. Its occurrences share one effect, which forecasts give to its future dates."""
    start: Date
    """Its first day."""
    end: Date | None = None
    """Its last day. By default, the first."""
    before: Days = 0
    """So many days before it get an effect of their own, as when buyers wait for a sale."""
    after: Days = 0
    """Likewise, after it."""

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end and self.end < self.start:
            raise ValueError(f"it ends on {self.end}, before it starts on {self.start}: correct the dates")
        return self
