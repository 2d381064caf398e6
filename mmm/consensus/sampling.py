"""Sample every group of markets, and turn the draws into a model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.chains import start_chain
from mmm.consensus.evidence import evidence
from mmm.consensus.posterior import Posterior
from mmm.consensus.rounds import passes, sample_in_rounds
from mmm.errors import InputError
from mmm.model import CONSENSUS, Model, Structure
from mmm.model.transforms import SHAPE_SIZE
from mmm.progress import Progress, silent
from mmm.streams import stream

# The share of the total by which another seed may be expected to move contributions.
_SEED_SHIFT = 0.02
_DEFAULT_DRAWS, _FEWEST_DRAWS, _STORED_CELL_DRAWS = 1000, 200, 150_000


@dataclass(frozen=True, eq=False)
class Consensus:
    model: Model
    r_hat: Floats
    """(channels,), of each contribution; NaN for one that never ran. With markets fitted apart, the worst."""
    ess: Floats
    """(channels,): effective sample sizes, likewise."""
    data_weight: Floats
    """(channels,): from 0, where the figure is the prior's, to 1, where it is the data's."""
    share_data_weight: float
    """The same for paid media's total."""
    sweeps: int
    """In each chain, after warming up."""

    @property
    def converged(self) -> bool:
        return passes(self.r_hat, self.ess)


def sample_consensus(structure: Structure, progress: Progress = silent) -> Consensus:
    dataset, settings = structure.dataset, structure.config.consensus
    markets, channels = dataset.active.shape
    count = settings.draws or int(
        np.clip(_STORED_CELL_DRAWS // (markets * channels), _FEWEST_DRAWS, _DEFAULT_DRAWS)
    )
    model = Model(
        CONSENSUS,
        structure,
        np.ones((count, markets, channels, SHAPE_SIZE)),
        np.zeros((count, markets, channels)),
        np.zeros((count, markets, len(structure.baseline.terms))),
        np.zeros((count, markets)),
        np.zeros((count, markets)),
    )
    groups = market_groups(structure)
    figures = np.full((4, len(groups), channels), np.nan)
    r_hat, ess, weights, importance = figures
    share_weights, sweeps = [], 0
    for number, group in enumerate(groups):
        posterior = Posterior.build(structure, np.array(group))
        positions = [
            start_chain(
                posterior,
                stream(structure.config.search.seed, "chain", number * settings.chains + chain),
            )
            for chain in range(settings.chains)
        ]
        report = partial(_report, progress, number, len(groups))
        # The noise of markets that are fitted apart averages out in their total.
        tolerance = _SEED_SHIFT * np.sqrt(len(groups))
        sample = sample_in_rounds(posterior, positions, count, settings.sweeps, tolerance, report)
        posterior.write_into(model, sample.draws)
        ran = posterior.channels
        r_hat[number, ran], ess[number, ran] = sample.r_hat, sample.ess
        weights[number, ran], share_weight = evidence(posterior, sample.draws)
        importance[number, ran] = posterior.fit.scales @ posterior.media.sizes
        share_weights.append(share_weight)
        sweeps = max(sweeps, sample.sweeps)
    _match_the_mean(model)
    total = np.nansum(importance, axis=0)
    data_weight = np.nansum(weights * importance, axis=0) / np.where(total > 0, total, np.nan)
    return Consensus(
        model, np.fmax.reduce(r_hat), np.fmin.reduce(ess), data_weight, float(np.mean(share_weights)), sweeps
    )


def _match_the_mean(model: Model) -> None:
    """Move each market's intercept so that the mean prediction is the mean target.

    The likelihood discounts peaks, so it fits a typical row. Totals and forecasts need the average one.
    """
    dataset = model.dataset
    for market, fitted in enumerate(dataset.fitted):
        columns = model.structure.baseline_columns(market)[:, fitted]
        predicted = model.baseline_coefficients[:, market].mean(axis=0) @ columns
        for channel in np.flatnonzero(dataset.active[market]).tolist():
            predicted += model.response(market, channel).mean(axis=0)[fitted[dataset.window]]
        model.baseline_coefficients[:, market, 0] += (dataset.target[market, fitted] - predicted).mean()


def _report(progress: Progress, group: int, groups: int, done: float) -> None:
    progress("Weighing models", (group + done) / groups)


def market_groups(structure: Structure) -> list[list[int]]:
    """The markets that are sampled together. Refuses what `pooling: none` can't fit."""
    dataset = structure.dataset
    markets = list(range(len(dataset.markets)))
    if structure.config.pooling == "partial" or len(markets) == 1:
        return [markets]
    for test in dataset.lift_tests:
        if len(test.markets) != 1:
            raise InputError(
                f"The lift test of {'+'.join(test.channels)} from {test.start} covers several markets, but "
                "pooling: none fits each apart. Give one result for each market, or use pooling: partial."
            )
    for market, spend in zip(dataset.markets, dataset.window_spend, strict=True):
        if not spend.any():
            raise InputError(
                f'Market "{market}" has no spend to fit apart. Leave it out, or use pooling: partial.'
            )
    return [[market] for market in markets]
