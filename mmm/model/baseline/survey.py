"""A first look at one market: how noisy it is, and which sharp terms the consensus should weigh.

There are thousands of candidates. Two greedy searches shortlist them: one that leaves media out, so that an
event is on the list even if spend could explain it, and one with a rough form of media in.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model.baseline.blocks import (
    BaselineColumn,
    BaselineSetting,
    Block,
    Candidates,
    crowds_of,
    offsets_and_units,
    term_priors,
    values_in,
)
from mmm.model.baseline.episodes import edges_in, episode_candidates, step_candidates
from mmm.model.baseline.smoother import Smoother
from mmm.model.noise import LOWEST_LEVEL, whitened
from mmm.model.scaling import Scaling
from mmm.transforms.layout import Layout
from mmm.transforms.response import unit_response

# The noise's settings that are tried, on their unbounded scales.
_NOISES = np.array([[0.3, 0.0, 0.6], [0.7, 1.5, 0.6], [1.3, 0.0, 0.6], [1.8, 1.0, 0.6], [-0.4, 1.5, 0.6]])
_OUTLIER_SDS = 4.0
_LEVEL_SD = 10.0
_MEDIA_LAGS_DAYS = (2.0, 14.0)
_MEDIA_SHARE = 0.3
_ALWAYS_ON = 0.8  # of the rows
_LEAST_GAIN, _SURE_GAIN = -2.5, 3.0
_MOST_TERMS, _ROWS_PER_TERM = 50, 7
# Where a steady budget jumps by this many SDs, something happened to the business, at these log odds.
_STIR_SDS, _STIRRED_LOG_ODDS = (2.5, 4.5), -1.0
_STIRRED_A_YEAR = 3.0  # the most events that such jumps lead us to expect


@dataclass(frozen=True, eq=False)
class Choice:
    """One of some `Candidates`."""

    block: Block
    component: str
    index: int
    values: Floats
    log_odds: float
    is_sure: bool


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays hold the fitted rows, with the target on its `Scaling`."""

    levels: Floats
    """The target's expected level."""
    outliers: Floats
    """How much noisier than usual each row is taken to be. One freak week must not set a channel's ROI."""
    noise: Floats
    """The noise's settings, on their unbounded scales."""
    noise_variance: float
    """Of a whitened row."""
    coefficients: Floats
    """Of the surveyed columns, then of the sure choices scaled to a range of 1, in the target's units."""
    choices: tuple[Choice, ...] = ()

    @property
    def log_levels(self) -> Floats:
        return np.log(np.maximum(self.levels, LOWEST_LEVEL))


@dataclass(frozen=True, eq=False)
class Surveyor:
    setting: BaselineSetting
    market: int
    columns: list[BaselineColumn]
    size: Floats
    """(the horizon's rows,)."""

    def survey(self, given: list[Candidates], with_one_offs: bool) -> Survey:
        start = Survey(self.size[self._rows], np.ones(len(self._rows)), _NOISES[0], 0.0, np.empty(0))
        without_media, target = self._smooth(start, self._design)
        groups = given + (self._one_offs(without_media, start) if with_one_offs else [])
        places = [(group, index) for group in groups for index in range(len(group.values))]
        if not places:
            return self._settled(self._settled(start, []), [])
        crowds = crowds_of([group.block for group, _ in places])
        candidates = np.vstack([self._scaled(group) for group in groups])
        white = self._white(start, candidates)
        unstirred = np.concatenate([each.log_odds for each in groups])
        log_odds = self._stirred(without_media, start, white, unstirred)
        most = min(len(self._rows) // _ROWS_PER_TERM, _MOST_TERMS)
        first = without_media.choose(white, target, log_odds, crowds, 0.0, most)

        rough = self._settled(start, list(candidates[list(first)]))
        with_media, target = self._smooth(rough, np.vstack([self._design, self._media]))
        second = with_media.choose(
            self._white(rough, candidates), target, log_odds, crowds, _LEAST_GAIN, most
        )
        # Where spend moved too, a better curve than the rough ones might explain the event. That is for the
        # sampler to weigh.
        sure = [
            index for index, gain in second.items() if gain + unstirred[index] - log_odds[index] > _SURE_GAIN
        ]
        choices = []
        for index in dict.fromkeys([*sure, *second, *first]):
            group, place = places[index]
            choices.append(
                Choice(
                    group.block,
                    group.component,
                    place,
                    group.values[place].copy(),
                    log_odds[index],
                    index in sure,
                )
            )
        return replace(self._settled(rough, list(candidates[sure])), choices=tuple(choices))

    @cached_property
    def _rows(self) -> Ints:
        return np.flatnonzero(self.setting.dataset.fitted[self.market])

    @cached_property
    def _scaling(self) -> Scaling:
        return Scaling.of(self.setting.dataset, self.market)

    @cached_property
    def _target(self) -> Floats:
        return self._scaling.scaled(self.setting.dataset.target[self.market, self._rows])

    @cached_property
    def _values(self) -> Floats:
        return values_in(self.setting, self.columns, self.market)[:, self._rows]

    @cached_property
    def _factors(self) -> Floats:
        """What gives each centred column's coefficient a standard normal prior."""
        _, units = offsets_and_units(self.columns, self._values)
        return np.exp(term_priors(self.columns)[0] / 2) * self._target.std() / units

    @cached_property
    def _design(self) -> Floats:
        design = (self._values - self._values.mean(axis=1, keepdims=True)) * self._factors[:, None]
        design[0] = _LEVEL_SD
        return design

    @cached_property
    def _media(self) -> Floats:
        """A brief and a lasting response for each channel, each as large as its spend makes plausible."""
        dataset, columns = self.setting.dataset, []
        lags = np.array(_MEDIA_LAGS_DAYS)[:, None] / dataset.calendar.period_days
        spend = dataset.window_spend[self.market]
        shares = np.r_[spend / max(spend.sum(), 1e-300), np.full(len(dataset.organic), 0.1)]
        for channel in np.flatnonzero(dataset.active[self.market]):
            media = dataset.media[self.market, channel]
            stocks = unit_response(Layout("geometric", "none"), lags / (1 + lags), media, 1, slice(None))[
                :, self._rows
            ]
            typical = (stocks**2).sum(axis=1, keepdims=True) / (stocks.sum(axis=1, keepdims=True) + 1e-300)
            responses = stocks / (stocks + 2 * typical + 1e-300)
            responses *= (
                _MEDIA_SHARE * np.sqrt(shares[channel]) / (responses.mean(axis=1, keepdims=True) + 1e-300)
            )
            columns += list(responses - responses.mean(axis=1, keepdims=True))
        return np.reshape(columns, (-1, len(self._rows)))

    @cached_property
    def _steady_spend(self) -> Floats:
        """(series, fitted rows): the log spend of each nearly always-on channel, and of all together."""
        dataset = self.setting.dataset
        spend = dataset.media[self.market, : len(dataset.paid)][:, self._rows]
        spend = np.vstack([spend, spend.sum(axis=0)])
        steady = spend[(spend > 0).mean(axis=1) >= _ALWAYS_ON]
        return np.log(steady / steady.mean(axis=1, keepdims=True) + 0.1)

    def _one_offs(self, smoother: Smoother, survey: Survey) -> list[Candidates]:
        misses = (self._target - smoother.coefficients @ self._design) / np.exp(
            survey.noise[2] * survey.log_levels
        )
        edges = edges_in(self.setting, np.vstack([misses, self._steady_spend]))
        return [
            find(self.setting, self._rows, edges, self.size) for find in (episode_candidates, step_candidates)
        ]

    def _stirred(self, smoother: Smoother, survey: Survey, white: Floats, log_odds: Floats) -> Floats:
        """Higher odds for the events that coincide with an unusual move of a steady budget."""
        if not len(self._steady_spend):
            return log_odds
        moves = np.abs(smoother.surprises(white, self._white(survey, self._steady_spend * survey.levels)))
        usual = np.maximum(1.4826 * np.median(moves, axis=0), 0.01)
        stir = np.interp((moves / usual).max(axis=1), _STIR_SDS, (0, 1))
        added = np.exp(log_odds + stir * np.maximum(_STIRRED_LOG_ODDS - log_odds, 0)) - np.exp(log_odds)
        # Where budgets jump all the time, a jump says little.
        most = _STIRRED_A_YEAR * self.setting.years_fitted
        return np.log(np.exp(log_odds) + added * most / max(added.sum(), most))

    def _scaled(self, group: Candidates) -> Floats:
        block, values = group.block, group.values[:, self._rows]
        centred = values - values.mean(axis=1, keepdims=True)
        units = centred.std(axis=1, keepdims=True) + 1e-300 if block.standardised else 1.0
        return centred / units * block.size * self._target.std()

    def _white(self, survey: Survey, series: Floats) -> Floats:
        white = whitened(survey.noise, self._rows, survey.log_levels, survey.outliers, np.atleast_2d(series))
        return white.reshape(series.shape)

    def _smooth(self, survey: Survey, design: Floats) -> tuple[Smoother, Floats]:
        target = self._white(survey, self._target)
        return Smoother.fit(self._white(survey, design), target, self._target.var()), target

    def _settled(self, survey: Survey, added: list[Floats]) -> Survey:
        """With the noise that best fits what the columns, `added` and media leave."""
        design = np.vstack([self._design, *added, self._media])
        fits = [self._smooth(replace(survey, noise=noise), design)[0] for noise in _NOISES]
        best = max(range(len(fits)), key=lambda index: fits[index].log_evidence)
        levels = fits[best].coefficients @ design
        misses = (self._target - levels) / np.maximum(levels, LOWEST_LEVEL) ** _NOISES[best, 2]
        distances = np.abs(misses - np.median(misses))
        usual = max(1.4826 * np.median(distances), 0.5 * misses.std(), 1e-4)
        outliers = 1 + np.maximum(distances / usual - _OUTLIER_SDS, 0)
        factors = np.r_[self._factors, [np.ptp(each) for each in added]]
        coefficients = fits[best].coefficients[: len(factors)] * factors * self._scaling.unit
        return Survey(levels, outliers, _NOISES[best], fits[best].noise_variance, coefficients)
