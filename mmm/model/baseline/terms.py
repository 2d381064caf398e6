"""The baseline as a model holds it: named terms, and their columns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Texts
from mmm.kernels.compiler import step

Controls = Mapping[str, Floats | Texts]
_FIRST_OF_A_CROWD = 1.5


@dataclass(frozen=True)
class ControlValue:
    """A term that is a control's value."""

    control: str
    levels: dict[str, float] | None = None
    """For a text control: the value of each category. Others get 0."""

    def of(self, controls: Controls, market: int, rows: int) -> Floats:
        given = controls[self.control][market, :rows]
        values = given.astype(np.float64) if self.levels is None else np.zeros(rows)
        for level, value in (self.levels or {}).items():
            values[given == level] = value
        return values


@dataclass(frozen=True)
class Variant:
    """A term that follows from a `ControlValue`: its mean over some lags, less a centre, to a power."""

    reading: ControlValue
    centres: tuple[float, ...]
    """For each market."""
    lags: tuple[int, int] = (0, 0)
    power: int = 1

    def of(self, values: Floats, market: int) -> Floats:
        """A blank that a lag reaches back to counts as the centre."""
        return self.lagged(np.nan_to_num(values - self.centres[market])) ** self.power

    def lagged(self, values: Floats) -> Floats:
        """Along the last axis. Earlier rows count as 0."""
        (nearest, furthest), rows = self.lags, values.shape[-1]
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(furthest, 0)])
        return np.mean(
            [padded[..., furthest - lag :][..., :rows] for lag in range(nearest, furthest + 1)], axis=0
        )


@dataclass(frozen=True)
class Term:
    """One column of the baseline."""

    name: str
    component: str
    """The column of contributions.csv that it adds to. For a control, its name."""
    block: str
    limits: tuple[float | None, float | None] = (None, None)
    """On its coefficient."""
    in_ridge: bool = True
    penalised: bool = False
    """Whether `ridge.penalty` applies to it."""
    reading: ControlValue | None = None
    variant: Variant | None = None


@dataclass(frozen=True, eq=False)
class Baseline:
    terms: tuple[Term, ...]
    """The intercept is the first."""
    time_columns: Floats
    """(markets or 1, terms, the data's rows and the horizon's). A variant's values multiply its own."""

    @property
    def last_row(self) -> int:
        """One past the last row that can be predicted."""
        return self.time_columns.shape[2]

    @property
    def limits(self) -> Floats:
        """(terms, 2)."""
        limits = np.array([term.limits for term in self.terms], np.float64)
        return np.where(np.isnan(limits), (-np.inf, np.inf), limits)

    def columns(self, market: int, controls: Controls, rows: int) -> Floats:
        """(terms, rows) from the first row on. Each control is (markets, rows); blanks give NaN."""
        columns = self._by_time(market)[:, :rows].copy()
        for term, column in zip(self.terms, columns, strict=True):
            if term.reading:
                column[:] = term.reading.of(controls, market, rows)
        self.derive_variants(market, columns)
        return columns

    def derive_variants(self, market: int, columns: Floats) -> None:
        """Bring the variants among `columns` into line with the readings."""
        readings = [term.reading for term in self.terms]
        for term, column, by_time in zip(self.terms, columns, self._by_time(market), strict=True):
            if term.variant:
                source = columns[readings.index(term.variant.reading)]
                column[:] = term.variant.of(source, market) * by_time[: len(column)]

    def effect_of(self, market: int, coefficients: Floats, term: int, changes: Floats, rows: slice) -> Floats:
        """(draws, rows): of small `changes` (draws, rows) in a reading, through its lags and scaling too."""
        effect = coefficients[:, [term]] * changes
        for place, each in enumerate(self.terms):
            if each.variant and each.variant.reading == self.terms[term].reading and each.variant.power == 1:
                effect += (
                    coefficients[:, [place]]
                    * each.variant.lagged(changes)
                    * self._by_time(market)[place, rows]
                )
        return effect

    def _by_time(self, market: int) -> Floats:
        return self.time_columns[market if len(self.time_columns) > 1 else 0]

    def components(self, coefficients: Floats, columns: Floats) -> dict[str, Floats]:
        """The terms' effects (rows,), added up by component, for one set of coefficients."""
        parts: dict[str, Floats] = {}
        for term, coefficient, column in zip(self.terms, coefficients, columns, strict=True):
            parts[term.component] = parts.get(term.component, 0.0) + coefficient * column
        return parts


@step
def crowd_bonus(others: int) -> float:
    """Added to an event's log odds: a business that has had some is the kind that has more."""
    return np.log(1.0 + others / _FIRST_OF_A_CROWD)
