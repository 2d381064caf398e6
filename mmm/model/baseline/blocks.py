"""What a block of the baseline declares: its columns, and what is believed of them before the fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.config import Config
from mmm.config.fields import Span
from mmm.dataset import DAYS_PER_YEAR, Calendar, Dataset
from mmm.dataset.holidays import holiday_counts
from mmm.kernels.ridge import CONSTANT
from mmm.model.baseline.terms import Baseline, Term

HORIZON_YEARS = 1.5
"""How far past the data the columns reach, and so how far a model can forecast."""


@dataclass(frozen=True)
class Block:
    """A kind of term. Coefficients are normal round 0, or flat within a term's limits."""

    name: str
    size: float = 2.0
    """The prior SD of a term's effect, in SDs of the target. For waves, of their sum."""
    doubt: float = 0.0
    """The SD of the size's log. If it isn't 0, the size is learned."""
    roughness: Span | None = None
    """For waves, whose variance falls with `exp(pace)` to a learned power: that power's mean and SD."""
    standardised: bool = False
    """Whether an effect is that of one SD of the column, rather than of 1."""
    crowded: bool = False
    """Whether each of its terms that the data calls for makes the others likelier."""
    is_event: bool = False
    """Whether it is a passing rise or fall in demand, of which no two are alike."""
    foreseen: bool = True
    """If not, it is known for the past alone, and a forecast counts it as noise."""
    is_noise: bool = False
    """If so, the sampler alone uses it. It explains nothing, so a model leaves it in the residuals."""


@dataclass(frozen=True, eq=False)
class BaselineColumn:
    term: Term
    block: Block
    values: Floats
    """(the horizon's rows,), or that for each market."""
    pace: float = 0.0
    log_odds: Floats | float = math.inf
    """Of being in the model at all; may differ by market."""
    rival: int = -1
    """The channel that explains much the same, if there is one."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Columns of which a survey picks the few that the data calls for."""

    block: Block
    component: str
    """Empty for controls' variants, which have their own terms."""
    values: Floats
    """(candidates, the horizon's rows)."""
    log_odds: Floats
    """Of each one's being in the model."""


@dataclass(frozen=True, eq=False)
class BaselineSetting:
    """What blocks are built from."""

    dataset: Dataset
    config: Config

    @cached_property
    def calendar(self) -> Calendar:
        """The data's, and on to the horizon."""
        own = self.dataset.calendar
        return own.resized(len(own) + own.periods_in(HORIZON_YEARS * DAYS_PER_YEAR))

    @cached_property
    def years(self) -> Floats:
        """The middle of each row."""
        days = self.calendar.edges.astype(np.float64)
        return (days[:-1] + days[1:]) / 2 / DAYS_PER_YEAR

    @cached_property
    def holidays(self) -> dict[str, Floats]:
        """(markets, rows): the days in each row of every holiday that the window holds."""
        settings, markets = self.config.baseline, self.dataset.markets
        counts = {region: holiday_counts(region, self.calendar) for region in settings.regions}
        days: dict[str, Floats] = {}
        for market, label in enumerate(markets):
            for name, own in counts.get(settings.region_of(label) or "", {}).items():
                if own[self.dataset.window].any():
                    days.setdefault(name, np.zeros((len(markets), len(own))))[market] = own
        return days

    @property
    def years_fitted(self) -> float:
        return float(np.ptp(self.years[self.dataset.window]))


def baseline_of(columns: Sequence[BaselineColumn]) -> Baseline:
    values = np.broadcast_arrays(*(np.atleast_2d(column.values) for column in columns))
    return Baseline(tuple(column.term for column in columns), np.stack(values, axis=1))


def crowds_of(blocks: Sequence[Block]) -> Ints:
    """A number for each crowded block's name, and 0 for the others."""
    names = list(dict.fromkeys(block.name for block in blocks))
    return np.array([(1 + names.index(block.name)) * block.crowded for block in blocks], np.int64)


def values_in(setting: BaselineSetting, columns: Sequence[BaselineColumn], market: int) -> Floats:
    """(columns, the data's rows) for one market."""
    own = [replace(each, values=each.values[market]) if each.values.ndim > 1 else each for each in columns]
    return baseline_of(own).columns(market, setting.dataset.controls, len(setting.dataset.calendar))


def offsets_and_units(columns: Sequence[BaselineColumn], values: Floats) -> tuple[Floats, Floats]:
    """What to subtract from `values` (terms, fitted rows), and divide them by, for the priors to apply.

    An infinite unit zeroes a constant column, and its coefficient with it. The intercept stays as it is.
    """
    offsets, spreads = values.mean(axis=1), values.std(axis=1)
    units = np.where([column.block.standardised for column in columns], spreads, 1.0)
    units[spreads <= CONSTANT * np.abs(offsets)] = np.inf
    offsets[0], units[0] = 0.0, 1.0
    return offsets, units


def term_priors(columns: Sequence[BaselineColumn]) -> tuple[Floats, Floats]:
    """Each term's log prior variance over the target's, and how standard normal *strengths* move it."""
    log_variances, loadings = np.empty(len(columns)), []
    for block in dict.fromkeys(column.block for column in columns):
        members: Mask = np.array([column.block == block for column in columns])
        log_variances[members] = 2 * math.log(block.size)
        if block.doubt:
            loadings.append(2 * block.doubt * members)
        if block.roughness:
            paces = np.array([column.pace for column in columns])
            weights = members * np.exp(-block.roughness[0] * paces)
            weights /= weights.sum()
            log_variances[members] += np.log(2 * weights[members])  # a wave's mean square is a half
            loadings.append(-block.roughness[1] * (paces - paces @ weights) * members)
    return log_variances, np.reshape(loadings, (-1, len(columns))).T
