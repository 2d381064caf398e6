"""What the markets of a panel go through together.

Each market's noise and baseline are its own, so whatever they share would count as evidence once for each
market. A channel that happened to resemble it would then seem certain. Three kinds of column prevent that:

- Every pattern that national media could make, with so much doubt that all markets together have one market's
  worth of evidence about them.
- The rest of the shocks, as the other markets show them. That also makes each market's own evidence clearer.
- Slow waves that are free, so that no always-on channel gains by standing in for a shared trend.

What a market's media does apart from the others, from week to week, still counts in full.
"""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.doubt import doubt_columns
from mmm.model.baseline.rough_media import rough_media
from mmm.model.baseline.season import SEASON_BLOCK, waves
from mmm.model.baseline.survey import Survey
from mmm.model.baseline.terms import Term
from mmm.model.baseline.trend import FASTEST_DRIFT, INTERCEPT
from mmm.model.scaling import Scaling
from mmm.transforms.modifiers.drift import progress

_DOUBT = Block("shared_doubt", size=1.0, is_noise=True)
_SLOW_BLOCKS = ("drift", "season", "growth")
_SLOW_SHARED = 0.5  # of their variance
# Times the markets: with less correlation between their noise, nothing is counted twice to speak of.
_MATERIAL = 0.5
_MATERIAL_DRIFT = 2.0
_WIDENING = 1.5  # the patterns are rough, and the survey's fit hides some of the shocks
_SHOCKS = Block("shared_shocks", size=0.5, standardised=True, is_noise=True)
_LEAST_OWN = 0.01  # of the noise's variance
_FREE = Block("free_wave")
_LAGS_DAYS, _BENDS = (0.0, 3.0, 10.0, 30.0), (0.5, 30.0)
_MOST_PATTERNS, _ROWS_PER_PATTERN = 32, 4
# A pattern that is left out still counts once for each market, so its share of a channel must be tiny.
_LEFT_OUT = 0.1


def shared_columns(
    setting: BaselineSetting, columns: list[BaselineColumn], surveys: list[Survey]
) -> tuple[list[BaselineColumn], list[Survey]]:
    """`columns` are the surveyed ones. Also returns the surveys, less the noise that the new ones explain."""
    dataset, count = setting.dataset, len(surveys)
    scores, sds = _standardised([survey.misses / survey.outliers for survey in surveys], dataset.fitted)
    correlation = mean_correlation(scores, dataset.fitted)
    if (repeats := correlation * (count - 1)) < _MATERIAL:
        return [], surveys
    longest = int(dataset.fitted.sum(axis=1).argmax())
    survey, rows = surveys[longest], dataset.fitted[longest]
    national = _national_patterns(
        dataset, rows, _LEFT_OUT * max(1 - correlation, _LEAST_OWN) / (count * repeats)
    )
    reading, _ = survey.reading_of(national[:, rows])
    slow = survey.design[: len(columns)][[column.block.name in _SLOW_BLOCKS for column in columns]]
    # How the weights that one market would read are moved by its noise, and by its seasons and drift.
    by_noise = reading.T * np.sqrt(survey.noise_variance * repeats) * np.median(sds) / sds[longest]
    by_slow = survey.white(slow) @ reading.T * np.sqrt(_SLOW_SHARED * (count - 1))
    patterns = np.linalg.qr(_WIDENING * np.vstack([by_noise, by_slow]), mode="r") @ national
    own = [patterns * Scaling.of(dataset, market).unit for market in range(count)]
    doubts = doubt_columns(setting, _DOUBT, INTERCEPT.component, own, len(patterns))

    others = (scores.sum(axis=0) - scores) / np.maximum(dataset.fitted.sum(axis=0) - 1, 1)
    shocks, quieter = np.zeros((count, len(setting.years))), []
    for market, survey in enumerate(surveys):
        rest = _apart_from(national, np.vstack([others[market, survey.rows], survey.misses]), survey)
        shocks[market, survey.rows], (white, misses) = rest[0], survey.white(rest)
        explained = (white @ misses) ** 2 / max((white @ white) * (misses @ misses), 1e-300)
        quieter.append(replace(survey, noise_variance=survey.noise_variance * max(1 - explained, _LEAST_OWN)))
    term = Term("other markets' shocks", INTERCEPT.component, _SHOCKS.name, in_ridge=False)
    return [*doubts, BaselineColumn(term, _SHOCKS, shocks)], quieter


def free_waves(
    setting: BaselineSetting, columns: list[BaselineColumn], surveys: list[Survey]
) -> list[BaselineColumn]:
    """None if the markets drift apart.

    They stand still after the window, so they leave out what forecasts need: the slope and the season.
    """
    dataset = setting.dataset
    drifts = [
        survey.effect_of(columns, market, lambda block: block.name == "drift")[survey.rows]
        for market, survey in enumerate(surveys)
    ]
    scores, _ = _standardised(drifts, dataset.fitted)
    if mean_correlation(scores, dataset.fitted) * (len(surveys) - 1) < _MATERIAL_DRIFT:
        return []
    window, times = dataset.window, progress(dataset.window, len(setting.years))
    years = np.clip(setting.years, *setting.years[window][[0, -1]])
    has_season = any(column.block.name == SEASON_BLOCK for column in columns)
    others = np.vstack([np.ones(len(times)), times, *(wave for *_, wave in waves(years, 2 * has_season))])
    orders = np.arange(1, int(2 * setting.years_fitted * FASTEST_DRIFT) + 1)
    free = np.cos(np.pi * orders[:, None] * times)
    free -= np.linalg.lstsq(others[:, window].T, free[:, window].T)[0].T @ others
    return [
        BaselineColumn(Term(f"free wave {order}", "trend", _FREE.name, in_ridge=False), _FREE, wave / order)
        for order, wave in zip(orders, free, strict=True)
    ]


def mean_correlation(scores: Floats, known: Mask) -> float:
    """Between two markets, of standard `scores` (markets, rows) that are 0 where they aren't `known`."""
    counts = known.sum(axis=0)
    pairs = (counts * (counts - 1)).sum()
    return float(np.clip(((scores.sum(axis=0) ** 2).sum() - (scores**2).sum()) / max(pairs, 1), 0, 1))


def _standardised(series: list[Floats], fitted: Mask) -> tuple[Floats, Floats]:
    """(markets, rows): each market's series on its fitted rows, over its root mean square; and those."""
    laid = np.zeros(fitted.shape)
    laid[fitted] = np.concatenate(series)
    sds = np.sqrt((laid**2).sum(axis=1) / fitted.sum(axis=1)) + 1e-9
    return laid / sds[:, None], sds


def _apart_from(patterns: Floats, series: Floats, survey: Survey) -> Floats:
    """For (series, the survey's rows). What could be national media's work is left to the sampler."""
    basis = np.vstack([patterns[:, survey.rows], np.ones(len(survey.rows))])
    rest = series - np.linalg.lstsq(survey.white(basis).T, survey.white(series).T)[0].T @ basis
    return rest * (rest.std(axis=1, keepdims=True) > 1e-6)  # a short history leaves only rounding


def _national_patterns(dataset: Dataset, rows: Mask, least: float) -> Floats:
    """(patterns, the data's rows), each with an SD of 1 on `rows`: the main ways in which the markets' mean
    response could vary. Each holds at least the `least` share of some channel's variance in a market.
    """
    means = variances = np.zeros(1)
    times = progress(dataset.window, len(rows)) - 0.5
    for market, fitted in enumerate(dataset.fitted):
        responses = np.hstack([rough_media(dataset, market, _LAGS_DAYS, bend) for bend in _BENDS]) * fitted
        responses = np.hstack([responses, responses[:, [1]] * times])  # as when an effect changes
        means, variances = means + responses, variances + (responses**2).sum(axis=2, keepdims=True)
    means = (
        means / np.maximum(dataset.fitted.sum(axis=0), 1) / np.sqrt(variances / len(dataset.markets) + 1e-300)
    )
    flat = means.reshape(-1, len(rows)) / np.sqrt(means.shape[1])
    mixes, sizes, _ = np.linalg.svd(flat[:, rows], full_matrices=False)
    count = min(max((sizes**2 > least).sum(), 1), _MOST_PATTERNS, rows.sum() // _ROWS_PER_PATTERN)
    return (mixes / (sizes + 1e-12))[:, :count].T @ flat * np.sqrt(rows.sum())
