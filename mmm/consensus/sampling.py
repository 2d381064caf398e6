"""Run the chains until they agree, and turn their draws into a model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.chains import Position, advance, start_from
from mmm.consensus.evidence import evidence
from mmm.consensus.mixing import r_hat_and_ess
from mmm.consensus.posterior import Posterior
from mmm.errors import InputError
from mmm.kernels.sampler.state import Draws
from mmm.model import CONSENSUS, Model, Structure
from mmm.model.transforms import SHAPE_SIZE
from mmm.parallel import parallel_map
from mmm.progress import Progress, silent
from mmm.streams import stream

MOST_R_HAT = 1.02
LEAST_ESS = 400
_NATIONAL_SWEEPS, _PANEL_SWEEPS = 3000, 1000
_MOST_ROUNDS = 10
# A further round must fit within this many values of one column, over all chains.
_MOST_WORK = 1.2e10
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
        return _passes(self.r_hat, self.ess)


@dataclass(frozen=True)
class _Sample:
    draws: Draws
    r_hat: Floats
    ess: Floats
    sweeps: int


def sample_consensus(structure: Structure, starts: list[Model], progress: Progress = silent) -> Consensus:
    """Each chain starts from one of `starts`, in turn."""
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
    groups = _market_groups(structure)
    figures = np.full((4, len(groups), channels), np.nan)
    r_hat, ess, weights, importance = figures
    share_weights, sweeps = [], 0
    for number, group in enumerate(groups):
        posterior = Posterior.build(structure, np.array(group))
        positions = [
            start_from(
                posterior,
                starts[chain % len(starts)],
                stream(structure.config.search.seed, "chain", number * settings.chains + chain),
            )
            for chain in range(settings.chains)
        ]
        report = partial(_report, progress, number, len(groups))
        sample = _sample(posterior, positions, count, settings.sweeps, report)
        posterior.write_into(model, sample.draws)
        ran = posterior.channels
        r_hat[number, ran], ess[number, ran] = sample.r_hat, sample.ess
        weights[number, ran], share_weight = evidence(posterior, sample.draws)
        importance[number, ran] = posterior.fit.scales @ posterior.media.sizes
        share_weights.append(share_weight)
        sweeps = max(sweeps, sample.sweeps)
    total = np.nansum(importance, axis=0)
    data_weight = np.nansum(weights * importance, axis=0) / np.where(total > 0, total, np.nan)
    return Consensus(
        model, np.fmax.reduce(r_hat), np.fmin.reduce(ess), data_weight, float(np.mean(share_weights)), sweeps
    )


def _report(progress: Progress, group: int, groups: int, done: float) -> None:
    progress("Weighing models", (group + done) / groups)


def _market_groups(structure: Structure) -> list[list[int]]:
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


def _sample(
    posterior: Posterior, positions: list[Position], count: int, sweeps: int | None, report: "partial[None]"
) -> _Sample:
    """Warm up, then sample in rounds until the checks pass or the work allowed runs out."""
    round_sweeps = sweeps or (_NATIONAL_SWEEPS if len(posterior.markets) == 1 else _PANEL_SWEEPS)
    per_chain = -(-count // len(positions))
    thinning = -(-round_sweeps // per_chain)
    work = (
        round_sweeps
        * len(positions)
        * posterior.media.series.size
        * (1 if len(posterior.markets) == 1 else 3)
    )
    most_rounds = 1 if sweeps else int(np.clip(_MOST_WORK // work, 1, _MOST_ROUNDS))
    rounds: list[list[Draws]] = []
    report(0.0)
    while True:
        warm_up = 0 if rounds else max(round_sweeps // 4, 400)
        job = partial(_one_round, posterior, warm_up, per_chain, thinning)
        rounds.append([])
        for chain, (positions[chain], draws) in enumerate(parallel_map(job, positions)):  # noqa: B020
            rounds[-1].append(draws)
            report(1 - 0.25 ** (len(rounds) - 1) * (1 - 0.75 * (chain + 1) / len(positions)))
        by_chain = list(zip(*rounds, strict=True))
        contributions = np.stack(
            [np.vstack([posterior.contributions(part) for part in parts]) for parts in by_chain]
        )
        r_hat, ess = r_hat_and_ess(contributions)
        if _passes(r_hat, ess) or len(rounds) == most_rounds:
            break
    report(1.0)
    # Shuffled, so that any subset of the draws is a fair sample.
    kept = np.linspace(0, per_chain * len(rounds) - 1, per_chain).round().astype(int)
    shuffle = positions[0].rng.permutation(per_chain * len(positions))[:count]
    fields = [
        np.concatenate([np.concatenate([part[field] for part in parts])[kept] for parts in by_chain])[shuffle]
        for field in range(len(Draws._fields))
    ]
    return _Sample(Draws(*fields), r_hat, ess, len(rounds) * per_chain * thinning)


def _one_round(
    posterior: Posterior, warm_up: int, draws: int, thinning: int, position: Position
) -> tuple[Position, Draws]:
    if warm_up:
        position, _ = advance(posterior, position, 1, warm_up, tune=True)
    return advance(posterior, position, draws, thinning, tune=False)


def _passes(r_hat: Floats, ess: Floats) -> bool:
    return bool(np.nanmax(r_hat) <= MOST_R_HAT and np.nanmin(ess) >= LEAST_ESS)
