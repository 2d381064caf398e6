"""Plant known effects on the user's own spend, refit, and see which come back."""

from dataclasses import replace
from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import Dataset
from mmm.diagnostics.noise import expected, with_noise
from mmm.diagnostics.validation.refits import Refit, Tables, refit, returns
from mmm.model import Model
from mmm.model.ranges import ranges_of
from mmm.results import Run
from mmm.streams import stream
from mmm.transforms.transform import natural

GRADES = {"well": (0.2, 0.75), "roughly": (0.35, 0.6), "poorly": (np.inf, -np.inf)}
"""The most error and least slope for each grade. One ROI for all would have an error near 0.5."""

# Times the planted ROI: what an error of 35% implies. Within wider intervals, a small error is luck.
_WIDEST_INTERVAL = 1.5
# SDs on a log scale: of a channel's ROI, and of a market's around it.
_CHANNEL_SPREAD, _MARKET_SPREAD = 0.65, 0.25
_BEND = 0.6  # of the SD of a parameter's prior
# Where the model found next to nothing, there must still be something to find.
_LEAST_MEDIA_SHARE = 0.05


def recovery_refits(run: Run, plantings: int) -> list[Refit]:
    return [
        Refit("recovery", f"planting {index + 1}", partial(_recover, run, index, plantings))
        for index in range(plantings)
    ]


def recovery_summary(recovery: pd.DataFrame) -> pd.DataFrame:
    """For each channel: its typical error, how far estimates follow the planted ROI, and a grade."""
    rows = []
    for channel, trials in recovery.dropna(subset="planted_roi").groupby("channel", sort=False):
        planted, found = trials["planted_roi"], trials["roi"]
        error = (found - planted).abs().sum() / planted.sum()
        slope = found.cov(planted) / planted.var() if len(trials) > 1 else 0.0
        held = planted.between(trials["roi_low"], trials["roi_high"]).where(trials["roi_low"].notna())
        grade = next(name for name, (most, least) in GRADES.items() if error <= most and slope >= least)
        is_vague = (trials["roi_high"] - trials["roi_low"]).sum() > _WIDEST_INTERVAL * planted.sum()
        rows.append(
            {
                "channel": channel,
                "measurable": "poorly" if is_vague else grade,
                "recovery_error": error,
                "recovery_slope": slope,
                "recovery_coverage": held.astype(float).mean(),
            }
        )
    return pd.DataFrame(rows)


def plant(run: Run, index: int, plantings: int) -> tuple[Model, Dataset]:
    """A true model, and the data that it would have produced: the target and the lift tests' results.

    It keeps the baseline and residuals of one fitted draw. Its curves are that draw's, bent at random; its
    ROIs owe the fit only their overall level.
    """
    source = run.consensus.model if run.consensus else run.model
    fitted, dataset = source.take(np.array([index % source.draws])), run.dataset
    rng = stream(run.config.search.seed, "planting", index + 1)
    bent = replace(fitted, shapes=_bent_shapes(fitted, rng), coefficients=np.ones_like(fitted.coefficients))
    contributions = fitted.window_totals.copy()
    contributions[0, :, : len(dataset.paid)] = _planted_roi(run, index, plantings, rng) * dataset.window_spend
    truth = replace(bent, coefficients=contributions / np.where(dataset.active, bent.window_totals, np.inf))

    target, known = dataset.target.copy(), dataset.fitted[:, dataset.window]
    simulated = with_noise(expected(truth), fitted, rng)
    target[:, dataset.window] = np.where(known, simulated, target[:, dataset.window])
    tests = tuple(
        replace(test, lift=float(rng.normal(lift, test.error)), standard_error=test.error)
        for test, lift in zip(dataset.lift_tests, truth.lifts()[0], strict=True)
    )
    return truth, replace(dataset, target=target, lift_tests=tests)


def _recover(run: Run, index: int, plantings: int) -> Tables:
    truth, dataset = plant(run, index, plantings)
    # A stated ROI prior is about the real effects, and would only pull away from the planted ones.
    media = {name: each.model_copy(update={"roi_prior": None}) for name, each in run.config.media.items()}
    config = run.config.model_copy(update={"media": media})
    table = returns(refit(run, config, dataset).model)
    table.insert(1, "planted_roi", returns(truth)["roi"])
    return {"recovery": table.drop(columns="spend")}


def _planted_roi(run: Run, index: int, plantings: int, rng: np.random.Generator) -> Floats:
    """(markets, paid channels). A Latin hypercube: over the plantings, every channel gets every level."""
    dataset, paid = run.dataset, len(run.dataset.paid)
    order = run.structure.channel_order[run.structure.channel_order < paid]
    levels = [NormalDist().inv_cdf((rank + 0.5) / plantings) for rank in range(plantings)]
    shuffled = stream(run.config.search.seed, "planting").permuted(np.tile(levels, (paid, 1)), axis=1)
    logs = np.empty(dataset.window_spend.shape)
    logs[:, order] = _CHANNEL_SPREAD * shuffled[:, index]
    if len(dataset.markets) > 1:
        logs[:, order] += rng.normal(0, _MARKET_SPREAD, logs.shape)
    effect = run.model.headline(run.model.window_totals)[:, :paid].sum()
    effect = max(effect, _LEAST_MEDIA_SHARE * dataset.target[dataset.fitted].sum())
    return effect / dataset.window_spend.sum() * np.exp(logs - _CHANNEL_SPREAD**2 / 2)


def _bent_shapes(draw: Model, rng: np.random.Generator) -> Floats:
    """A parameter whose range the user stated is left as fitted, and so stays within it."""
    dataset, shapes = draw.dataset, draw.shapes.copy()
    for channel in draw.structure.channel_order:
        settings = draw.structure.config.channels[dataset.channels[channel]]
        parameters = draw.structure.layouts[channel].parameters
        for own in ranges_of(settings, dataset.calendar.frequency):
            if not own.is_stated:
                parameter, values = parameters[own.place], shapes[:, :, channel, own.place]
                bent = parameter.scale.unbounded(values) + rng.normal(0, _BEND * parameter.sd)
                values[:] = natural(parameter.scale, bent)
    return shapes
