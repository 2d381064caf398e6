"""Refits that change one thing which shouldn't settle the answer."""

from dataclasses import replace
from functools import partial

import numpy as np

from mmm.config import Config
from mmm.diagnostics.validation.refits import Refit, Tables, compared, refit, returns
from mmm.results import PARETO, Run
from mmm.streams import stream

SPEND_NOISE = 0.05
_NOISY_COPIES = 3
_BASELINE_FACTOR = 3.0
_FLEXIBILITY_LIMITS = (0.1, 10.0)


def seed_refits(run: Run) -> list[Refit]:
    """What moves with the seed alone is the floor under every other comparison."""
    config = run.config.changed(search={"seed": run.config.search.seed + 1})
    return [Refit("seed", "another seed", partial(_under, run, config))]


def noise_refits(run: Run) -> list[Refit]:
    return [
        Refit("noise", f"noisy spend {copy + 1}", partial(_with_noisy_spend, run, copy))
        for copy in range(_NOISY_COPIES)
    ]


def baseline_refits(run: Run) -> list[Refit]:
    settings = run.config.baseline
    if not (settings.trend or settings.season):
        return []
    refits = []
    for name, factor in (("stiffer", 1 / _BASELINE_FACTOR), ("looser", _BASELINE_FACTOR)):
        flexibility = float(np.clip(settings.flexibility * factor, *_FLEXIBILITY_LIMITS))
        if flexibility != settings.flexibility:
            config = run.config.changed(baseline={"flexibility": flexibility})
            refits.append(Refit("baseline", f"{name} baseline", partial(_under, run, config)))
    return refits


def rssd_refits(run: Run) -> list[Refit]:
    """The search with DECOMP.RSSD switched the other way. It bears on the pareto model alone."""
    if np.count_nonzero(run.dataset.window_spend.sum(axis=0)) < 2:
        return []
    objectives = run.config.objectives
    was_on = objectives.decomp_rssd > 0
    config = run.config.changed(
        objectives={"decomp_rssd": float(not was_on), "nrmse": objectives.nrmse or 1.0}
    )
    variant = f"{'without' if was_on else 'with'} DECOMP.RSSD"
    return [Refit("rssd", variant, partial(_under, run.using(PARETO), config))]


def _under(run: Run, config: Config) -> Tables:
    return {"refits": compared(returns(refit(run, config, run.dataset).model), returns(run.model))}


def _with_noisy_spend(run: Run, copy: int) -> Tables:
    """Exposure gets the same errors as its spend, or a channel modelled on it would go untested."""
    dataset, paid = run.dataset, len(run.dataset.paid)
    rng = stream(run.config.search.seed, "spend noise", copy)
    factors = np.empty(dataset.activity.shape)
    factors[:, run.structure.channel_order] = rng.lognormal(-(SPEND_NOISE**2) / 2, SPEND_NOISE, factors.shape)
    factors[:, paid:] = 1.0
    noisy = replace(dataset, spend=dataset.spend * factors[:, :paid], activity=dataset.activity * factors)
    return {"refits": compared(returns(refit(run, run.config, noisy).model), returns(run.model))}
