"""A planning question, as Python arguments or as YAML."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from mmm.config.fields import ConfigSection, NonNegative, Ordered, Positive
from mmm.planning.allocation.amounts import Amount

Goal = Literal["budget", "target_roas", "target_cpa", "target_response", "margin"]
Share = Annotated[float, Field(ge=0, le=1)]
CAUTIOUS_QUANTILE = 0.1
MOST_SCENARIOS = 30
_OTHER_GOALS: tuple[Goal, ...] = ("target_roas", "target_cpa", "target_response", "margin")


class Limit(ConfigSection):
    """Bounds on spend over the plan's dates. `[min, max]` and `locked` are short forms."""

    min: Amount | None = None
    max: Amount | None = None
    min_share: Share | None = None
    """Of the plan's total spend, as is `max_share`."""
    max_share: Share | None = None
    locked: bool = False
    """Keep today's spend, in every period."""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) == 2:
            return {"min": value[0], "max": value[1]}
        return {"locked": True} if value in ("locked", "lock") else value

    @model_validator(mode="after")
    def _a_lock_stands_alone(self) -> Self:
        if self.locked and {self.min, self.max, self.min_share, self.max_share} != {None}:
            raise ValueError("it is both locked and bounded: keep one")
        return self


class Group(Limit):
    """Bounds on the sum over some channels, some markets, or some channels in some markets."""

    channels: tuple[str, ...] = ()
    markets: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not self.channels and not self.markets:
            raise ValueError("a group needs `channels` or `markets`: list its members")
        return self


def _multiples(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [end.strip().removesuffix("x") if isinstance(end, str) else end for end in value]
    return value


def _quantile(value: Any) -> Any:
    return (CAUTIOUS_QUANTILE if value else None) if isinstance(value, bool) else value


def _dates(value: Any) -> Any:
    """`rows_for` judges them, once it has the model's calendar."""
    return tuple(value) if isinstance(value, list) else value


def _pattern(value: Any) -> Any:
    if not isinstance(value, str | Path):
        raise ValueError("give today, even, or the path of a table")
    return value if value in ("today", "even") else Path(value)


class Scenario(ConfigSection):
    """By default: the most response for today's budget over the model's window."""

    dates: Annotated[str | tuple[date | str, date | str] | None, PlainValidator(_dates)] = None
    """Two dates, `last N` or `next N`. For future periods, "today" means the same periods a year before."""
    budget: Amount | None = None
    """What to spend over those dates. With another goal, the most that may be spent."""
    target_roas: Positive | None = None
    """Find the most response for which each unit of the plan's own spend buys at least this much."""
    target_cpa: Positive | None = None
    """Find the most conversions for which each one that the plan's own spend buys costs at most this."""
    target_response: Amount | None = None
    """Find the least spend for which paid media yields this much."""
    margin: Positive | None = None
    """Find the most profit, when a unit of the target earns this much before media costs."""
    bounds: Annotated[tuple[NonNegative, NonNegative], Ordered, BeforeValidator(_multiples)] = (0.5, 2.0)
    """For every channel in every market, as multiples of today's spend."""
    channels: dict[str, Limit] = Field(default_factory=dict)
    """Limits on a channel's total, which take precedence over `bounds`."""
    markets: dict[str, Limit] = Field(default_factory=dict)
    """Limits on a market's total, likewise."""
    groups: dict[str, Group] = Field(default_factory=dict)
    """Limits on sums, by a name of your choice."""
    pattern: Annotated[str | Path, PlainValidator(_pattern)] = "today"
    """How a channel's spend is spread over the dates: as `today`, `even`, or as in a table of weights."""
    cautious: Annotated[Annotated[float, Field(ge=0.02, le=0.5)] | None, BeforeValidator(_quantile)] = None
    """Maximise this quantile of the gain rather than its central estimate. `true` means 0.1."""

    @property
    def goal(self) -> Goal:
        return next((goal for goal in _OTHER_GOALS if getattr(self, goal) is not None), "budget")

    @property
    def least_roas(self) -> float | None:
        """A target ROAS or CPA, as response for each unit of spend."""
        return 1 / self.target_cpa if self.target_cpa else self.target_roas

    @model_validator(mode="after")
    def _has_one_goal(self) -> Self:
        goals = [goal for goal in _OTHER_GOALS if getattr(self, goal) is not None]
        if len(goals) > 1:
            raise ValueError(f"{' and '.join(goals)} are different goals: keep one")
        if self.cautious and self.goal.startswith("target"):
            raise ValueError(f"cautious goes with a budget or a margin, not with {self.goal}: remove one")
        return self


class Scenarios(ConfigSection):
    """A file of scenarios to compare."""

    scenarios: Annotated[dict[str, Scenario], Field(min_length=1, max_length=MOST_SCENARIOS)]
