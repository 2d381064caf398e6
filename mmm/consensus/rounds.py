"""Run the chains in rounds, until they agree and another seed would change little."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.chains import Position, advance
from mmm.consensus.kernels.state import Draws
from mmm.consensus.mixing import r_hat_and_ess
from mmm.consensus.posterior import Posterior
from mmm.consensus.thinning import balanced_subset
from mmm.parallel import parallel_map

MOST_R_HAT = 1.02
LEAST_ESS = 400
_NATIONAL_SWEEPS, _PANEL_SWEEPS = 3000, 1000
_LEAST_WARM_UP = 400
_RECORDED_PER_KEPT = 2
# The most rounds, and the most work (sweeps x values of media), to spend on passing the checks, and on
# steadying the figures once they pass.
_FOR_CHECKS = (8, 1.5e9)
_FOR_STEADINESS = (4, 6e7)


@dataclass(frozen=True)
class Sample:
    draws: Draws
    r_hat: Floats
    ess: Floats
    sweeps: int


def sample_in_rounds(
    posterior: Posterior,
    positions: list[Position],
    count: int,
    sweeps: int | None,
    tolerance: float,
    report: Callable[[float], None],
) -> Sample:
    """`count` draws, from one round of `sweeps` if that is given. `tolerance` is for `seed_shift`."""
    round_sweeps = sweeps or (_NATIONAL_SWEEPS if len(posterior.markets) == 1 else _PANEL_SWEEPS)
    per_chain = -(-count * _RECORDED_PER_KEPT // len(positions))
    thinning = -(-round_sweeps // per_chain)
    work = round_sweeps * len(positions) * posterior.media.series.size
    by_chain: list[list[Draws]] = [[] for _ in positions]
    rounds, warm_up = 0, max(round_sweeps // 4, _LEAST_WARM_UP)
    while True:
        job = partial(_one_round, posterior, 0 if rounds else warm_up, per_chain, thinning)
        for chain, (position, draws) in enumerate(parallel_map(job, list(positions))):
            positions[chain] = position
            by_chain[chain].append(draws)
            report(1 - 0.5**rounds * (1 - 0.5 * (chain + 1) / len(positions)))
        rounds += 1
        contributions = np.stack([np.vstack([*map(posterior.contributions, parts)]) for parts in by_chain])
        pooled = np.vstack(list(contributions))
        r_hat, ess = r_hat_and_ess(contributions)
        agreed = passes(r_hat, ess)
        most_rounds, most_work = _FOR_STEADINESS if agreed else _FOR_CHECKS
        affordable = rounds < most_rounds and (rounds + 1) * work <= most_work
        if sweeps or not affordable or (agreed and seed_shift(pooled, ess) <= tolerance):
            break
    report(1.0)
    kept = balanced_subset(np.column_stack([pooled, pooled.sum(axis=1)]), count, positions[0].rng)
    fields = zip(*(part for parts in by_chain for part in parts), strict=True)
    draws = Draws(*(np.concatenate(field)[kept] for field in fields))
    return Sample(draws, r_hat, ess, rounds * per_chain * thinning)


def passes(r_hat: Floats, ess: Floats) -> bool:
    return bool(np.nanmax(r_hat) <= MOST_R_HAT and np.nanmin(ess) >= LEAST_ESS)


def seed_shift(contributions: Floats, ess: Floats) -> float:
    """How far another seed would be expected to move the medians (draws, channels), over their total."""
    low, median, high = np.quantile(contributions, [0.25, 0.5, 0.75], axis=0)
    # For a normal, the mean distance between two such medians is 1.05 interquartile ranges over root ESS.
    return float(1.05 * ((high - low) / np.sqrt(ess)).sum() / max(median.sum(), high.max()))


def _one_round(
    posterior: Posterior, warm_up: int, draws: int, thinning: int, position: Position
) -> tuple[Position, Draws]:
    if warm_up:
        position, _ = advance(posterior, position, 1, warm_up, tune=True)
    return advance(posterior, position, draws, thinning, tune=False)
