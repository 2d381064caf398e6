"""The sampler's joint density, written out with dense matrices and textbook formulas.

It takes a `Posterior`'s priors and baseline columns as given, and shares no arithmetic with the kernels.
A *state* is a dict of arrays, whose first axis holds many states at once.
"""

import numpy as np
import plain_formulas as plain
from scipy.fft import irfft, rfft
from scipy.special import expit, logit

from mmm.consensus.kernels.prior import (
    FURTHEST_LEAD,
    FURTHEST_LEAD_SD,
    MISTAKE_SD,
    SPREAD_SCATTER,
    TAIL_WEIGHT,
)
from mmm.consensus.kernels.state import CHANNEL_SPREAD, LOG_ROI, MARKET_SPREAD, SHAPE, TYPICAL
from mmm.consensus.priors import SHARE_LOG_ODDS
from mmm.model.baseline.terms import crowd_bonus
from mmm.model.noise import noise_prior, settings_from
from mmm.transforms.transform import Scale

SETTINGS = len(noise_prior("weekly"))
NATURAL = {
    Scale.LINEAR: lambda values: values,
    Scale.LOG: np.exp,
    Scale.LOG_ODDS: expit,
    Scale.SELDOM: lambda values: np.sqrt(values.clip(0)),
    Scale.SELDOM_SIGNED: lambda values: np.sign(values) * np.sqrt((abs(values) - 1).clip(0)),
}


def normal(value, mean, sd):
    return -0.5 * ((value - mean) / sd) ** 2 - np.log(sd)


def student(value, mean, sd):
    return -(TAIL_WEIGHT + 1) / 2 * np.log1p(((value - mean) / sd) ** 2 / TAIL_WEIGHT) - np.log(sd)


def quadratic(matrices, vectors):
    return (vectors[:, None] @ matrices @ vectors[:, :, None])[:, 0, 0]


def lag_weights(kind, named, lags):
    times = np.arange(1.0, lags + 1)
    if kind == "none":
        return 1.0 * (times[None] == 1)
    if kind == "geometric":
        return named["theta"] ** (times - 1)
    if kind == "auto":
        return plain.auto_weights(named["theta"], named["delay"], named["tail"], named["tail_theta"], lags)
    powers = (times / named["scale"]) ** named["shape"]
    if kind == "weibull_cdf":
        return np.exp(powers - powers.cumsum(axis=1))
    logs = np.log(powers / times) - powers
    density = np.exp(logs - logs.max(axis=1, keepdims=True))
    return (density - density.min(axis=1, keepdims=True)) / np.ptp(density, axis=1, keepdims=True)


class DensePosterior:
    """For a structure whose markets have no missing rows, and whose one lift test covers whole weeks."""

    def __init__(self, structure, posterior):
        self.structure, self.dataset, self.posterior = structure, structure.dataset, posterior
        self.markets = range(len(posterior.markets))
        self.ran = self.dataset.active[:, posterior.channels]

    def values(self, state):
        by_market = self.posterior.prior.by_market & (len(self.markets) > 1)
        return np.where(by_market, state["values"], state["centres"][:, None])

    def channel(self, state, market, index):
        """Its effect on the window's rows, its part of the test's lift, and the score of its curve."""
        dataset, posterior, window = self.dataset, self.posterior, self.dataset.window
        channel, values = posterior.channels[index], self.values(state)[:, market, index]
        layout, media = self.structure.layouts[channel], dataset.media[market, channel]
        named = {
            parameter.name: parameter.unit_for(7) * NATURAL[parameter.scale](values[:, place, None])
            for place, parameter in enumerate(layout.parameters, start=SHAPE)
        }
        profiles, name = self.structure.profiles, dataset.channels[channel]
        worth = np.ones((len(values), len(media)))
        if "frequency_slope" in named:
            frequency = np.exp(profiles[f"frequency of {name}"][market, : len(media)])
            worth = (
                plain.hill(frequency, named["frequency_slope"], named["frequency_half"])
                / frequency
                * named["frequency_half"]
            )
        weights = lag_weights(layout.adstock, named, len(media))

        def stock_of(series):
            return irfft(rfft(weights, 2 * len(media)) * rfft(worth * series, 2 * len(media)))[
                :, window
            ].clip(0)

        stock = stock_of(media)
        typical = np.average(stock, weights=stock, axis=1, keepdims=True)
        half = named["gamma"] * typical * posterior.media.level_factors[market, index]
        if "gamma" in self.structure.config.channels[dataset.channels[channel]].saturation.stated:
            half = named["gamma"] * stock.max(axis=1, keepdims=True)
        height = stretch = 1.0
        if "size_power" in named:
            height = stretch = np.exp(named["size_power"] * profiles["size_power"][market, window])
        if "season_power" in named:
            height = height * np.exp(named["season_power"] * profiles["season_power"][market, window])
        if "drift" in named:
            times = np.linspace(0, 1, stock.shape[1])
            height = height * np.exp(
                named["drift"] * expit((times - named["drift_middle"]) / named["drift_time"])
            )

        def curve(level):
            if layout.saturation == "logistic":
                return plain.logistic(level, half)
            return plain.hill(level, named["alpha"], half)

        response = height * curve(stock / stretch)
        total = np.exp(values[:, LOG_ROI, None]) * state["on"][:, index, None]
        is_paid = channel < len(dataset.paid)
        total *= (
            media[window].sum() if is_paid else np.nanmean(dataset.target[market, window]) * stock.shape[1]
        )
        coefficient, lift = total / response.sum(axis=1, keepdims=True), 0.0
        (test,) = dataset.lift_tests
        if dataset.channels[channel] in test.channels:
            during = dataset.calendar.coverage(test.start, test.end)
            left = stock_of(media * (1 - during))
            lost = response - height * curve(left / stretch)
            lift = test.share * (coefficient * lost) @ during[window]
        rise = np.maximum(100 * (curve(1.01 * typical) / curve(typical) - 1.01), 0)[:, 0]
        cost = (
            posterior.media.costs[market, index].max() * (named["drift"][:, 0] != 0)
            if "drift" in named
            else 0.0
        )
        doubt = 0.5 * (posterior.media.steadiness[market, index] * rise) ** 2
        return coefficient * response, lift, -doubt - cost

    def media(self, state):
        """Each market's scaled target less media and the limited terms, and all that scores those alone."""
        dataset, posterior, score = self.dataset, self.posterior, self.channel_priors(state)
        paid, lift, residuals = 0.0, 0.0, []
        for market, own in enumerate(posterior.by_market):
            load = 0.0
            for index in np.flatnonzero(self.ran[market]):
                effect, its_lift, curve_score = self.channel(state, market, index)
                paid += effect.sum(axis=1) * (posterior.channels[index] < len(dataset.paid))
                load += effect[:, own.rows] / own.scaling.unit
                lift, score = lift + its_lift, score + curve_score
            blocks = np.add.reduceat(load, range(0, len(own.rows), posterior.media.block_rows), axis=1)
            amounts = state["limited"][:, market]
            (low, high), log_odds = posterior.limited.limits[market].T, posterior.limited.log_odds[market]
            may_be_out = np.isfinite(log_odds)
            score += (amounts[:, may_be_out] != 0) @ (log_odds[may_be_out] - np.log((high - low)[may_be_out]))
            score[
                (blocks > own.caps).any(axis=1) | ((amounts < low) | (amounts > high)).any(axis=1)
            ] = -np.inf
            residuals.append(own.target - load - amounts @ own.columns[posterior.limited_terms])
        target = dataset.target[:, dataset.window]
        share = np.minimum(paid / (np.nanmean(target, axis=1).sum() * target.shape[1]), 1)
        score += np.interp(logit(share), SHARE_LOG_ODDS, posterior.prior.share_scores, -np.inf, -np.inf)
        return residuals, score + normal(lift, dataset.lift_tests[0].lift, dataset.lift_tests[0].error)

    def channel_priors(self, state):
        prior, hypers, values = self.posterior.prior, state["hypers"], self.values(state)
        is_learned = prior.hypers[..., 1] > 0
        score = normal(hypers[:, is_learned], *prior.hypers[is_learned].T).sum(axis=1)
        score += state["on"] @ np.where(np.isfinite(prior.log_odds_on), prior.log_odds_on, 0)
        for index, place in np.argwhere(prior.parameters >= 0):
            centre, log_spread = state["centres"][:, index, place], state["log_spreads"][:, index, place]
            (mean, sd), (low, high) = prior.normals[index, place], prior.bounds[index, place]
            shared, own = (
                hypers[:, :, prior.parameters[index, place]],
                values[:, self.ran[:, index], index, place],
            )
            if place != LOG_ROI:
                score += (student if prior.heavy_tails[index, place] else normal)(
                    centre, mean + shared[:, TYPICAL], sd
                )
            elif sd:
                mistake = prior.chances_of_mistake[index]
                right, wrong = np.exp([normal(centre, mean, sd), normal(centre, mean, sd + MISTAKE_SD)])
                score += np.log((1 - mistake) * right + mistake * wrong)
            else:
                score += student(centre, mean + shared[:, TYPICAL], np.exp(shared[:, CHANNEL_SPREAD]))
                beyond = np.maximum(centre - mean - shared[:, TYPICAL] - FURTHEST_LEAD, 0)
                score -= 0.5 * (beyond / FURTHEST_LEAD_SD) ** 2
            if len(self.markets) > 1 and prior.by_market[index, place]:
                score += normal(log_spread, shared[:, MARKET_SPREAD], SPREAD_SCATTER)
                score += normal(own, centre[:, None], np.exp(log_spread)[:, None]).sum(axis=1)
            both = np.column_stack([centre, own])
            score[((both < low) | (both > high)).any(axis=1)] = -np.inf
        return score

    def noise(self, state, market):
        """Its covariance, scaled to a determinant of 1, and a typical row's variance on that scale."""
        basis, rows = self.posterior.basis, self.posterior.by_market[market].rows
        persistence, share, unevenness = settings_from(state["settings"][:, market, -SETTINGS:].T)
        loudness = np.exp(np.outer(unevenness, basis.log_levels[market, : len(rows)]))
        outliers = basis.outliers[market, : len(rows)]
        covariance = plain.noise_covariance(rows, persistence, share, loudness, outliers)
        scale = np.exp(np.linalg.slogdet(covariance)[1] / len(rows))
        return covariance / scale[:, None, None], ((loudness * outliers) ** 2).mean(axis=1) / scale

    def variances(self, state, market):
        """Of the free terms after the intercept, over the noise's. 0 for one that is out of the model."""
        basis, strengths = self.posterior.basis, state["settings"][:, market, :-SETTINGS]
        logs = basis.log_variances[market] + strengths @ basis.loadings.T
        return (np.exp(logs) * state["included"][:, market])[:, 1:]

    def background(self, state, market, noise):
        """The residuals' precision with the free terms integrated out, and all that scores it alone."""
        basis, settings = self.posterior.basis, state["settings"][:, market]
        columns = self.posterior.by_market[market].columns[self.posterior.free_terms[1:]]
        covariance = noise + columns.T * self.variances(state, market)[:, None] @ columns
        inverse = np.linalg.inv(covariance)
        ones = inverse.sum(axis=1)  # the intercept's prior is flat
        precision = inverse - ones[:, :, None] * (ones / ones.sum(axis=1, keepdims=True))[:, None]
        score = -0.5 * (np.linalg.slogdet(covariance)[1] + np.log(ones.sum(axis=1)))
        score += normal(settings[:, :-SETTINGS], 0, 1).sum(axis=1)
        score += normal(settings[:, -SETTINGS:], *basis.noise_prior.T).sum(axis=1)
        score[settings[:, -SETTINGS] > basis.most_persistence] = -np.inf
        included, log_odds = state["included"][:, market], basis.log_odds[market]
        score += included @ np.where(np.isfinite(log_odds), log_odds, 0)
        bonuses = np.r_[0, crowd_bonus(np.arange(len(log_odds))).cumsum()]
        for crowd in set(basis.crowds) - {0}:
            score += bonuses[included[:, basis.crowds == crowd].sum(axis=1).astype(int)]
        return precision, score

    @staticmethod
    def fit(precision, residuals):
        """The likelihood, with the noise's size integrated out."""
        return -0.5 * (residuals.shape[1] - 1) * np.log(quadratic(precision, residuals))
