"""A planning question, as Python arguments or as YAML."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from mmm.config.data import DateSpan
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


def _spans(value: Any) -> Any:
    """One date or span may stand alone, and a span may be written `FIRST to LAST`."""
    entries = value if isinstance(value, list | tuple) else [value]
    return [each.split(" to ") if isinstance(each, str) and " to " in each else each for each in entries]


Blackout = Annotated[tuple[date | DateSpan, ...], BeforeValidator(_spans)]


class Timing(ConfigSection):
    """Rules for one channel's spend in each period. A multiple is of its usual spend while on air."""

    floor: Amount | None = None
    """The least in every period outside a blackout or, with `min_flight`, in every period on air."""
    cap: Amount | None = None
    min_flight: Annotated[int, Field(ge=1, le=366)] | None = None
    """The fewest periods in a row on air."""
    blackout: Blackout = ()


class Price(ConfigSection):
    """What one channel's media will cost, where 1 is the price in the model's data."""

    season: dict[str, Annotated[float, Field(ge=0.1, le=10)]] = Field(default_factory=dict)
    """By a month's name, or by `FIRST to LAST`."""
    rise: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    """How much higher the price is in a period that spends twice the usual: 0.2 for 20%."""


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
        raise ValueError("give today, even, best, or the path of a table")
    return value if value in ("today", "even", "best") else Path(value)


class Scenario(ConfigSection):
    """By default: the most response that the evidence supports, for the budget of the model's window."""

    dates: Annotated[str | tuple[date | str, date | str] | None, PlainValidator(_dates)] = None
    """Two dates, `last N` or `next N`. For future periods, "today" is mostly the spend of a year before."""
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
    """How a channel's spend is spread over the dates: as `today`, `even`, `best`, or as in a table."""
    blackout: Blackout = ()
    """Dates, or pairs of dates, on which nothing is spent. A period that holds one is left out whole."""
    timing: dict[str, Timing] = Field(default_factory=dict)
    """By channel."""
    prices: dict[str, Price] = Field(default_factory=dict)
    """By channel. Today's plan pays them too."""
    bold: bool = False
    """Take the model at its word, rather than move money only as far as the evidence carries."""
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
        if self.cautious and self.bold:
            raise ValueError("a plan can't be both cautious and bold: keep one")
        return self

    @model_validator(mode="after")
    def _flights_are_chosen(self) -> Self:
        for name, timing in self.timing.items():
            if timing.min_flight and self.pattern != "best":
                raise ValueError(f"timing.{name}.min_flight needs flights to be chosen: add `pattern: best`")
        return self


class Scenarios(ConfigSection):
    """A file of scenarios to compare."""

    scenarios: Annotated[dict[str, Scenario], Field(min_length=1, max_length=MOST_SCENARIOS)]
