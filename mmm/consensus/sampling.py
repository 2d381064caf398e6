"""Sample every group of markets, and turn the draws into a model."""

from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.consensus.chains import start_chain
from mmm.consensus.conflicts import judge_tests, prior_conflicts, tests_set_aside
from mmm.consensus.evidence import evidence
from mmm.consensus.posterior import Posterior
from mmm.consensus.rounds import passes, sample_in_rounds
from mmm.dataset import Finding, LiftTest
from mmm.errors import InputError
from mmm.model import CONSENSUS, Model, Structure
from mmm.model.baseline.blocks import BaselineSetting
from mmm.model.baseline.building import lay_groundwork
from mmm.model.noise import Noise
from mmm.progress import Progress, silent
from mmm.streams import stream

# The share of the total by which another seed may be expected to move contributions.
_SEED_SHIFT = 0.025
_SWEEPS_WITHOUT_TESTS = 1000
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
    conflicts: tuple[Finding, ...]
    """Between the sales data and the stated priors or lift tests."""

    @property
    def converged(self) -> bool:
        return passes(self.r_hat, self.ess)

    @property
    def set_aside(self) -> tuple[LiftTest, ...]:
        """The lift tests that were too far from the sales data to count."""
        return tests_set_aside(self.model.dataset, self.conflicts)


def sample_consensus(
    structure: Structure, progress: Progress = silent, *, trusts_tests: bool = False
) -> Consensus:
    """Unless it `trusts_tests`, each lift test is first set beside what sales data alone gives."""
    dataset, settings, seed = structure.dataset, structure.config.consensus, structure.config.search.seed
    markets, channels = dataset.active.shape
    count = settings.draws or int(
        np.clip(_STORED_CELL_DRAWS // (markets * channels), _FEWEST_DRAWS, _DEFAULT_DRAWS)
    )
    model, findings = _empty_model(structure, count), []
    groundwork = structure.groundwork or lay_groundwork(BaselineSetting(dataset, structure.config))
    groups = market_groups(structure)
    figures = np.full((4, len(groups), channels), np.nan)
    r_hat, ess, weights, importance = figures
    share_weights, sweeps = [], 0
    for number, group in enumerate(groups):
        posterior = Posterior.build(structure, groundwork, np.array(group))
        rngs = [stream(seed, "chain", number * settings.chains + chain) for chain in range(settings.chains)]
        if posterior.observed.lifts.any() and not trusts_tests:
            set_aside, conflicts = _judged_tests(structure, posterior, rngs)
            posterior = posterior.without_tests(set_aside)
            findings += conflicts
        positions = [start_chain(posterior, rng) for rng in rngs]
        report = partial(_report, progress, number, len(groups))
        # The noise of markets that are fitted apart averages out in their total.
        tolerance = _SEED_SHIFT * np.sqrt(len(groups))
        sample = sample_in_rounds(posterior, positions, count, settings.sweeps, tolerance, report)
        posterior.write_into(model, sample.draws)
        ran = posterior.channels
        r_hat[number, ran], ess[number, ran] = sample.r_hat, sample.ess
        weights[number, ran], share_weight = evidence(posterior, sample.draws)
        importance[number, ran] = posterior.units @ posterior.observed.sizes
        share_weights.append(share_weight)
        sweeps = max(sweeps, sample.sweeps)
    _match_the_mean(model)
    total = np.nansum(importance, axis=0)
    data_weight = np.nansum(weights * importance, axis=0) / np.where(total > 0, total, np.nan)
    return Consensus(
        model,
        np.fmax.reduce(r_hat),
        np.fmin.reduce(ess),
        data_weight,
        float(np.mean(share_weights)),
        sweeps,
        (*findings, *prior_conflicts(model)),
    )


def _empty_model(structure: Structure, draws: int) -> Model:
    cells = (draws, *structure.dataset.active.shape)
    return Model(
        CONSENSUS,
        structure,
        np.ones((*cells, structure.shape_size)),
        np.zeros(cells),
        np.zeros((*cells[:2], len(structure.baseline.terms))),
        Noise(*np.zeros((len(fields(Noise)), *cells[:2]))),
    )


def _judged_tests(
    structure: Structure, posterior: Posterior, rngs: list[np.random.Generator]
) -> tuple[Mask, list[Finding]]:
    """Set each lift test beside a short run without any."""
    applies = posterior.observed.lifts.sum(axis=0) > 0
    alone, model = posterior.without_tests(applies), _empty_model(structure, _FEWEST_DRAWS)
    positions = [start_chain(alone, rng) for rng in rngs[:2]]
    sample = sample_in_rounds(alone, positions, _FEWEST_DRAWS, _SWEEPS_WITHOUT_TESTS, 1.0, lambda _: None)
    alone.write_into(model, sample.draws)
    return judge_tests(structure.dataset, model.lifts(), applies)


def _match_the_mean(model: Model) -> None:
    """Move each market's intercept so that the mean prediction is the mean target.

    The likelihood gives noisy rows less weight, while totals need every row.
    """
    for market in range(len(model.dataset.markets)):
        model.baseline_coefficients[:, market, 0] += np.nanmean(model.residuals(market))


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
