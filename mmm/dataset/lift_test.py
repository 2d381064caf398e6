"""An experiment on a channel's spend."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

DEFAULT_LIFT_ERROR = 0.2


@dataclass(frozen=True)
class LiftTest:
    """`config.lift_tests.LiftTestConfig` describes the fields."""

    channels: tuple[str, ...]
    start: date
    end: date
    lift: float
    standard_error: float | None = None
    spend: float | None = None
    scope: Literal["immediate", "total"] = "immediate"
    cooldown: int = 0
    share: float = 1.0
    withheld: float = 1.0
    markets: tuple[str, ...] = ()
    """Empty means all."""
    added: float | None = None
    books: Literal["planned", "actual"] = "planned"
    least_error: float = 0.0
    """A floor for an error that has to be assumed."""

    @property
    def error(self) -> float:
        """The standard error, stated or assumed."""
        return self.standard_error or max(DEFAULT_LIFT_ERROR * abs(self.lift), self.least_error)

    @property
    def last_measured(self) -> date:
        """The last day of its cooldown."""
        return self.end + timedelta(self.cooldown)

    @property
    def cut(self) -> float:
        """The share of planned spend that the tested part of the market lost; negative if it gained."""
        return self.withheld if self.added is None else -self.added

    @property
    def replaces_its_rows(self) -> bool:
        """Whether the lift was read from the target's own rows, which then must not count again."""
        return self.books == "actual" and self.share == 1

    def __str__(self) -> str:
        return f"{'+'.join(self.channels)} test from {self.start}"
