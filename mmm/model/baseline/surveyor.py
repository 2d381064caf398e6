"""A first look at one market: how noisy it is, and which sharp terms the consensus should weigh.

There are thousands of candidates. Two searches shortlist them: one that leaves media out, so that an
event is on the list even if spend could explain it, and one with a rough form of media in.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.dataset import ALWAYS_ON
from mmm.dataset.counts import count_misses
from mmm.model.baseline.blocks import (
    BaselineColumn,
    BaselineSetting,
    Candidates,
    crowds_of,
    offsets_and_units,
    term_priors,
    values_in,
)
from mmm.model.baseline.episodes import EPISODE, EPISODES, edges_in, episode_candidates, step_candidates
from mmm.model.baseline.events import EVENT
from mmm.model.baseline.rough_media import rough_changes, rough_media
from mmm.model.baseline.selection import Chosen, Selection
from mmm.model.baseline.smoother import Smoother
from mmm.model.baseline.spikes import Spikes, carried_forward, find_spikes
from mmm.model.baseline.survey import Choice, Survey, Weighting
from mmm.model.noise import LOWEST_LEVEL, most_persistence
from mmm.model.scaling import Scaling

# The noise's settings that are tried, on their unbounded scales.
_NOISES = np.array([[0.3, 0.0, 0.6], [0.7, 1.5, 0.6], [1.3, 0.0, 0.6], [1.8, 1.0, 0.6], [-0.4, 1.5, 0.6]])
_OUTLIER_SDS = 4.0
_LEVEL_SD = 10.0
# No two sales or closures are alike, and whoever set the budgets knew more of each than we do. So an event's
# rows are noisier, by this share of its effect.
_EVENT_DOUBT = 0.25
_SPIKE_DOUBT = 0.8  # of what no event explains of a chased spike
_NEIGHBOURING_DAYS = 35
_LEAST_GAIN, _SURE_GAIN = -2.5, 5.0
_MOST_TERMS, _ROWS_PER_TERM = 50, 7
# Where a steady budget jumps by this many SDs, something happened to the business, at these log odds.
_STIR_SDS, _STIRRED_LOG_ODDS = (2.5, 4.5), -1.0
_STIRRED_A_YEAR = 3.0  # the most events that such jumps lead us to expect


@dataclass(frozen=True, eq=False)
class Surveyor:
    setting: BaselineSetting
    market: int
    columns: list[BaselineColumn]
    size: Floats
    """(the horizon's rows,)."""

    def survey(self, given: list[Candidates], with_one_offs: bool) -> Survey:
        start = Weighting(self._rows, self.size[self._rows], np.ones(len(self._rows)), _NOISES[0])
        without_media = self._smooth(start, self._design)
        groups = given + (self._one_offs(without_media, start) if with_one_offs else [])
        places = [(group, index) for group in groups for index in range(len(group.values))]
        if not places:
            none = np.empty((0, len(self._rows)))
            return self._with_doubt(self._settled(self._settled(start, none), none), np.zeros(0, bool))[0]
        crowds = crowds_of([group.block for group, _ in places])
        candidates = np.vstack([self._scaled(group) for group in groups])
        is_event = np.array([group.block.is_event for group, _ in places])
        white, target = start.white(candidates), start.white(self._unskewed(start.levels))
        unstirred = np.concatenate([each.log_odds for each in groups])
        log_odds, budget_moves = self._stirred(without_media, start, white, unstirred)
        most = min(len(self._rows) // _ROWS_PER_TERM, _MOST_TERMS)
        first = Selection(without_media, white, target, log_odds, crowds, most).revised({})

        rough = self._settled(start, candidates[list(first)])
        with_media = self._smooth(rough, np.vstack([self._design, self._media]))
        white, target = rough.white(candidates), rough.white(self._unskewed(self.size[self._rows]))
        # Budgets move with the business. An event that would have to go against them, such as a rise in
        # demand during a pause, would only hide the best evidence there is of media's effect.
        is_against = with_media.surprises(white, target[None])[:, 0] * budget_moves < 0
        log_odds = np.where(is_against, 2 * unstirred - log_odds, log_odds)
        selection = Selection(with_media, white, target, log_odds, crowds, most)
        # From nothing, media takes the bulk of a long event, and brief episodes patch its edges.
        best = max((selection.revised(each) for each in ({}, first)), key=selection.score)
        second, support = selection.extended(best, _LEAST_GAIN), self._support(selection, best, rough)
        # Where spend moved too, a better curve than the rough ones might explain the event. That is for the
        # sampler to weigh.
        stirs = np.maximum(log_odds - unstirred, 0)
        sure = [index for index, gain in support.items() if gain - stirs[index] > _SURE_GAIN]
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
        survey, spikes = self._with_doubt(self._settled(rough, candidates[sure]), is_event[sure])
        # However little each spike counts for, together they would pull one way. So they are one more
        # episode, unless only the total of all budgets rose: then they may be a flighted channel's own work.
        if with_one_offs and spikes.any() and self._spikes.is_chasing[:-1].any():
            sizes = spikes / spikes.max() / self.size[self._rows]
            values = carried_forward(sizes, self._rows, self.setting.calendar) * self.size
            choices.append(Choice(EPISODE, EPISODES, 0, values, np.inf, is_sure=True))
        return replace(survey, choices=tuple(choices))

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
    def _least_sd(self) -> float:
        """Of a count. Most rows may be 0, and then a robust SD would be too."""
        return float(np.sqrt(self.setting.dataset.counting_variances[self.market]) / self._scaling.unit)

    @cached_property
    def _values(self) -> Floats:
        return values_in(self.setting, self.columns, self.market)[:, self._rows]

    @cached_property
    def _is_flag(self) -> Mask:
        """For each column: whether it marks events, as a promotion's flag does."""
        is_named = np.array([each.block is EVENT for each in self.columns])
        is_control = np.array([each.term.reading is not None for each in self.columns])
        return is_named | (is_control & [len(np.unique(values)) == 2 for values in self._values])

    @cached_property
    def _factors(self) -> Floats:
        """What gives each centred column's coefficient a standard normal prior."""
        _, units = offsets_and_units(self.columns, self._values)
        return np.exp(term_priors(self.columns)[0] / 2) * self._scaling.swing / units

    @cached_property
    def _design(self) -> Floats:
        design = (self._values - self._values.mean(axis=1, keepdims=True)) * self._factors[:, None]
        design[0] = _LEVEL_SD
        return design

    @cached_property
    def _media(self) -> Floats:
        return self._responses[self.setting.dataset.active[self.market]].reshape(-1, len(self._rows))

    @cached_property
    def _responses(self) -> Floats:
        return rough_media(self.setting.dataset, self.market)[..., self._rows]

    @cached_property
    def _steady_spend(self) -> Floats:
        """(series, fitted rows): the log spend of each nearly always-on channel, then of all media."""
        dataset = self.setting.dataset
        spend = dataset.media[self.market, : len(dataset.paid)][:, self._rows]
        spend = np.vstack([spend, spend.sum(axis=0)])
        steady = spend[(spend > 0).mean(axis=1) >= ALWAYS_ON]
        return np.log(steady / steady.mean(axis=1, keepdims=True) + 0.1)

    @cached_property
    def _spikes(self) -> Spikes:
        reach = self.setting.calendar.periods_in(_NEIGHBOURING_DAYS)
        return find_spikes(self._unskewed(self.size[self._rows]), self._steady_spend, reach, self._least_sd)

    def _one_offs(self, smoother: Smoother, survey: Weighting) -> list[Candidates]:
        misses = (self._target - smoother.coefficients @ self._design) / np.exp(
            survey.noise[2] * survey.log_levels
        )
        edges = edges_in(self.setting, np.vstack([misses, self._steady_spend]))
        return [
            find(self.setting, self._rows, edges, self.size) for find in (episode_candidates, step_candidates)
        ]

    def _stirred(
        self, smoother: Smoother, survey: Weighting, white: Floats, log_odds: Floats
    ) -> tuple[Floats, Floats]:
        """Higher odds for the events that coincide with an unusual move of a steady budget; and that move."""
        if not len(self._steady_spend):
            return log_odds, np.zeros(len(log_odds))
        moves = smoother.surprises(white, survey.white(self._steady_spend * survey.levels))
        moves /= np.maximum(1.4826 * np.median(np.abs(moves), axis=0), 0.01)
        largest = moves[np.arange(len(moves)), np.abs(moves).argmax(axis=1)]
        stir = np.interp(np.abs(largest), _STIR_SDS, (0, 1))
        added = np.exp(log_odds + stir * np.maximum(_STIRRED_LOG_ODDS - log_odds, 0)) - np.exp(log_odds)
        # Where budgets jump all the time, a jump says little.
        most = _STIRRED_A_YEAR * self.setting.years_fitted
        return np.log(np.exp(log_odds) + added * most / max(added.sum(), most)), largest

    def _support(self, selection: Selection, chosen: Chosen, weighting: Weighting) -> dict[int, float]:
        """Each one's log odds, were it even so that a flighted channel's effect has changed over time.

        The best flights of a channel that was once stronger look like episodes too.
        """
        dataset, channels, support = (
            self.setting.dataset,
            self.setting.config.channels,
            selection.support(chosen),
        )
        may_change = (dataset.media[self.market][:, self._rows] > 0).mean(axis=1) < ALWAYS_ON
        may_change &= [channels[name].drift for name in dataset.channels]
        if not (chosen and may_change.any()):
            return support
        design = np.vstack([self._design, self._media, rough_changes(self._responses[may_change])])
        other = replace(selection, smoother=self._smooth(weighting, design)).support(chosen)
        return {index: min(gain, other[index]) for index, gain in support.items()}

    def _scaled(self, group: Candidates) -> Floats:
        block, values = group.block, group.values[:, self._rows]
        centred = values - values.mean(axis=1, keepdims=True)
        units = centred.std(axis=1, keepdims=True) + 1e-300 if block.standardised else 1.0
        return centred / units * block.size * self._scaling.swing

    def _smooth(self, survey: Weighting, design: Floats) -> Smoother:
        return Smoother.fit(survey.white(design), survey.white(self._target), self._target.var())

    def _unskewed(self, levels: Floats) -> Floats:
        """The target. A count is moved to where normal noise would be as unlikely to put it."""
        if not self._least_sd:
            return self._target
        unit = self._scaling.unit
        return levels + count_misses(self._target * unit, levels * unit) / unit

    def _settled(self, survey: Weighting, added: Floats) -> Survey:
        """With the noise that best fits what the columns, `added` and media leave."""
        design = np.vstack([self._design, *added, self._media])
        noises = np.minimum(_NOISES, [most_persistence(self.setting.calendar.period_days), np.inf, np.inf])
        fits = [self._smooth(replace(survey, noise=noise), design) for noise in noises]
        fit, noise = max(zip(fits, noises, strict=True), key=lambda each: each[0].log_evidence)
        levels = fit.coefficients @ design
        misses, usual = self._relative(self._unskewed(levels) - levels, levels, noise)
        outliers = 1 + np.maximum(np.abs(misses) / usual - _OUTLIER_SDS, 0)

        media = len(design) - len(self._media)
        factors = np.r_[self._factors, [np.ptp(each) for each in added]]
        return Survey(
            self._rows,
            levels,
            outliers,
            noise,
            noise_variance=fit.noise_variance,
            coefficients=fit.coefficients[:media] * factors * self._scaling.unit,
            misses=self._target - levels,
            design=design[:media],
            media=self._media,
            weights=fit.coefficients,
        )

    def _with_doubt(self, survey: Survey, is_event: Mask) -> tuple[Survey, Floats]:
        """With more noise in its events; and what they leave of the chased spikes.

        `is_event` is for each column that it added.
        """
        is_event = np.r_[self._is_flag, is_event]
        events = survey.weights[: len(is_event)][is_event] @ survey.design[is_event]
        relative, _ = self._relative(events, survey.levels, survey.noise)
        _, usual = self._relative(survey.misses, survey.levels, survey.noise)
        spikes, calm, is_chasing = self._spikes
        unexplained = np.maximum(spikes - np.abs(events - np.median(events)), 0) * is_chasing.any()
        doubts = np.hypot(_EVENT_DOUBT * relative / usual, _SPIKE_DOUBT * unexplained / min(calm, usual))
        return replace(survey, outliers=np.hypot(survey.outliers, doubts)), unexplained

    def _relative(self, amounts: Floats, levels: Floats, noise: Floats) -> tuple[Floats, float]:
        """From their median, and over how loud the noise is in each row; and a robust SD of that."""
        relative = (amounts - np.median(amounts)) / np.maximum(levels, LOWEST_LEVEL) ** noise[2]
        return relative, max(1.4826 * np.median(np.abs(relative)), 0.5 * relative.std(), self._least_sd, 1e-4)
