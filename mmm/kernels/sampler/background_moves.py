"""Moves of all but the channels: limited controls, shared priors, the baseline and the noise."""

import math

from numpy.random import Generator

from mmm.arrays import Floats
from mmm.kernels.algebra import copy
from mmm.kernels.compiler import step
from mmm.kernels.sampler.likelihood import (
    count_residual,
    market_score,
    refactor,
    set_amount,
)
from mmm.kernels.sampler.metropolis import accepted, jump, tuned
from mmm.kernels.sampler.prior import centre_score, normal
from mmm.kernels.sampler.state import (
    ROI,
    TYPICAL_SPREADS,
    Chain,
    Fit,
    Media,
    Parameters,
    Prior,
    Scratch,
)


@step
def move_control(
    media: Media,
    fit: Fit,
    now: Parameters,
    chain: Chain,
    rng: Generator,
    market: int,
    control: int,
    rate: float,
) -> None:
    """Move a control that has limits. Its prior is flat within them."""
    slot = len(media.kinds) + control
    old = chain.amounts[market, slot]
    new = old + jump(rng) * now.steps[market, slot, ROI]
    success = False
    if fit.limits[market, control, 0] <= new <= fit.limits[market, control, 1]:
        before = market_score(fit, chain, market)
        set_amount(media, chain, market, slot, new)
        success = accepted(rng, market_score(fit, chain, market) - before)
        if not success:
            set_amount(media, chain, market, slot, old)
    now.steps[market, slot, ROI] = tuned(now.steps[market, slot, ROI], success, rate)


@step
def move_hyper(prior: Prior, now: Parameters, rng: Generator, hyper: int) -> None:
    place = min(hyper, ROI) if hyper < TYPICAL_SPREADS else hyper - TYPICAL_SPREADS
    size = min(1.2 / math.sqrt(len(now.centres)), 2.0 * prior.hypers[hyper, 1])
    old, log_ratio = now.hypers[hyper], 0.0
    for sign, value in ((-1.0, old), (1.0, old + jump(rng) * size)):
        now.hypers[hyper] = value
        log_ratio += sign * normal(value, prior.hypers[hyper, 0], prior.hypers[hyper, 1])
        for channel in range(len(now.centres)):
            log_ratio += sign * centre_score(prior, now, channel, place)
    if not accepted(rng, log_ratio):
        now.hypers[hyper] = old


@step
def move_baseline(
    fit: Fit,
    now: Parameters,
    chain: Chain,
    scratch: Scratch,
    rng: Generator,
    market: int,
    which: int,
    rate: float,
) -> None:
    """Move one baseline strength or, after those, the noise's persistence or unevenness."""
    strengths, noise = now.strengths[market], now.noise[market]
    axis = which - len(strengths)
    if axis < 0:
        old_strength, notches = strengths[which], 0
        strengths[which] += jump(rng) * now.strength_steps[market, which]
    else:
        leap = jump(rng)
        old_strength, notches = 0.0, (2 if abs(leap) > 0.75 else 1) * (1 if leap > 0.0 else -1)
        if not 0 <= noise[axis] + notches < fit.noise_scores.shape[1 + axis]:
            return
        noise[axis] += notches
    old_score = chain.noise_score[market]
    before = old_score + market_score(fit, chain, market)
    _copy_table(chain.factor[market], scratch.factor)
    _copy_table(chain.whitened[market], scratch.whitened)
    _copy_table(chain.gram[market], scratch.gram)
    refactor(fit, now, chain, market, scratch.rows)
    success = accepted(rng, chain.noise_score[market] + market_score(fit, chain, market) - before)
    if axis < 0:
        now.strength_steps[market, which] = tuned(
            now.strength_steps[market, which], success, min(3 * rate, 0.5)
        )
    if success:
        return
    if axis < 0:
        strengths[which] = old_strength
    else:
        noise[axis] -= notches
    _copy_table(scratch.factor, chain.factor[market])
    _copy_table(scratch.whitened, chain.whitened[market])
    _copy_table(scratch.gram, chain.gram[market])
    chain.noise_score[market] = old_score
    count_residual(chain, market)


@step
def _copy_table(source: Floats, target: Floats) -> None:
    for row in range(len(source)):
        copy(source[row], target[row])
