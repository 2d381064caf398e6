"""Run the chains in rounds, until they agree and another seed would change little."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.chains import Position, advance, guided
from mmm.consensus.guide import learned_guide
from mmm.consensus.kernels.state import Draws
from mmm.consensus.mixing import r_hat_and_ess
from mmm.consensus.posterior import Posterior
from mmm.consensus.thinning import balanced_subset
from mmm.parallel import parallel_map

MOST_R_HAT = 1.02
LEAST_ESS = 400
# In each chain's first round, and before it.
_NATIONAL_SWEEPS, _PANEL_SWEEPS = 2000, 1000
_WARM_UP, _LEAST_WARM_UP = 0.4, 400
# The warm-up's stages, as shares of it. Each but the last ends with a new guide.
_STAGES, _DRAWS_A_STAGE = (0.35, 0.45, 0.2), 80
_RECORDED_PER_KEPT = 1.6
_FAR_WORSE_SDS = 4.0
# The most sweeps, national and panel, and the most work (sweeps x values of media), to spend on passing the
# checks, and on steadying the figures once they pass.
_FOR_CHECKS = ((20_000, 30_000), 1.5e9)
_FOR_STEADINESS = ((6000, 3000), 5e7)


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
    is_panel = len(posterior.markets) > 1
    first_round = sweeps or (_PANEL_SWEEPS if is_panel else _NATIONAL_SWEEPS)
    per_chain = math.ceil(count * _RECORDED_PER_KEPT / len(positions))
    thinning = math.ceil(first_round / per_chain)
    work = len(positions) * posterior.media.series.size
    positions = _warmed_up(posterior, positions, max(first_round * _WARM_UP, _LEAST_WARM_UP))
    by_chain: list[list[Draws]] = [[] for _ in positions]
    done, wanted = 0, per_chain
    while wanted > done:
        job = partial(advance, posterior, draws=wanted - done, sweeps_per_draw=thinning, tune=False)
        for chain, (position, draws) in enumerate(parallel_map(job, list(positions))):
            positions[chain] = position
            by_chain[chain].append(draws)
        done = wanted
        report(1 - 0.5 * per_chain / done)
        contributions = np.stack([np.vstack([*map(posterior.contributions, parts)]) for parts in by_chain])
        pooled = np.vstack(list(contributions))
        r_hat, ess = r_hat_and_ess(contributions)
        if passes(r_hat, ess):
            (most_sweeps, most_work), short = _FOR_STEADINESS, (seed_shift(pooled, ess) / tolerance) ** 2
        else:
            (most_sweeps, most_work), short = _FOR_CHECKS, max(1.1 * LEAST_ESS / np.nanmin(ess), 1.3)
        most = int(min(most_sweeps[is_panel], most_work / work) / thinning)
        if not sweeps and short > 1 and most > 1.1 * done:
            wanted = min(math.ceil(done * min(max(short, 1.2), 2.0)), most)
            guide = learned_guide(
                posterior.prior,
                posterior.media.scales,
                np.vstack([part.centres for parts in by_chain for part in parts]),
            )
            positions = [replace(position, guide=guide) for position in positions]
    report(1.0)
    kept = balanced_subset(np.column_stack([pooled, pooled.sum(axis=1)]), count, positions[0].rng)
    fields = zip(*(part for parts in by_chain for part in parts), strict=True)
    draws = Draws(*(np.concatenate(field)[kept] for field in fields))
    return Sample(draws, r_hat, ess, done * thinning)


def passes(r_hat: Floats, ess: Floats) -> bool:
    return bool(np.nanmax(r_hat) <= MOST_R_HAT and np.nanmin(ess) >= LEAST_ESS)


def seed_shift(contributions: Floats, ess: Floats) -> float:
    """How far another seed would be expected to move the medians (draws, channels), over their total."""
    low, median, high = np.quantile(contributions, [0.25, 0.5, 0.75], axis=0)
    # For a normal, the mean distance between two such medians is 1.05 interquartile ranges over root ESS.
    return float(1.05 * ((high - low) / np.sqrt(ess)).sum() / max(median.sum(), high.max()))


def _warmed_up(posterior: Posterior, positions: list[Position], sweeps: float) -> list[Position]:
    for stage, share in enumerate(_STAGES, start=1):
        thinning = math.ceil(sweeps * share / _DRAWS_A_STAGE)
        draws = math.ceil(sweeps * share / thinning)
        job = partial(advance, posterior, draws=draws, sweeps_per_draw=thinning, tune=True)
        ends = list(parallel_map(job, positions))
        positions = [position for position, _ in ends]
        if stage < len(_STAGES):
            # The chains start far apart, and take a while to arrive.
            guide = learned_guide(
                posterior.prior,
                posterior.media.scales,
                np.vstack([each.centres[draws // 2 * (stage == 1) :] for _, each in ends]),
            )
            positions = [guided(position, guide) for position in positions]
        if stage == len(_STAGES) - 1:  # the last stage lets them part again
            positions = _rescued(positions, np.array([each.scores for _, each in ends]))
    return positions


def _rescued(positions: list[Position], scores: Floats) -> list[Position]:
    """A chain that is caught where the fit is far worse goes on from the best one.

    The more data there is, the deeper such a trap. `scores` is (chains, draws).
    """
    means, usual = scores.mean(axis=1), np.median(scores.std(axis=1))
    best = positions[int(means.argmax())]
    return [
        replace(best, rng=own.rng) if means.max() - mean > _FAR_WORSE_SDS * usual else own
        for own, mean in zip(positions, means, strict=True)
    ]
