"""Bias against variance along lambda, from refits on simulated outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.diagnostics.noise import noise_like
from mmm.diagnostics.penalty.problem import Design, Problem
from mmm.diagnostics.penalty.shrinkage import degrees_of_freedom
from mmm.streams import stream

_NO_PENALTY = np.zeros(1)
_OUTCOMES, _FEWEST_OUTCOMES = 200, 20


def bias_and_variance(problem: Problem, lambdas: Floats, truth: Floats | None, seed: int) -> pd.DataFrame:
    """The squared error of the paid contributions, as a share of the true ones' sum of squares.

    The outcomes hold the `truth`'s contributions (markets, channels), or else the unpenalised fit's. The
    penalised fit's own would make its lambda look better than it is.
    """
    dataset, paid = problem.dataset, len(problem.dataset.paid)
    outcomes = max(_OUTCOMES // len(problem.designs), _FEWEST_OUTCOMES)
    estimates, true = np.zeros((outcomes, len(lambdas), paid)), np.zeros(paid)
    for market, design in enumerate(problem.designs):
        planted = design if truth is None else _held_at(design, truth[market])
        signal, residuals = planted.fit(_NO_PENALTY).predicted[0], _residuals(design)
        true += planted.contributions(_NO_PENALTY)[0, :paid]
        rng = stream(seed, "outcomes", market)
        for outcome in range(outcomes):
            target = signal + noise_like(residuals, dataset.calendar, rng)
            estimates[outcome] += replace(design, target=target).contributions(lambdas)[:, :paid]
    size = (true**2).sum() or np.nan
    bias = ((estimates.mean(axis=0) - true) ** 2).sum(axis=1) / size
    variance = estimates.var(axis=0).sum(axis=1) / size
    return pd.DataFrame({"bias_squared": bias, "variance": variance, "total_error": bias + variance})


def _held_at(design: Design, contributions: Floats) -> Design:
    """The design with its channels' coefficients fixed, so that only the baseline is fitted."""
    coefficients = contributions / np.where(design.channel_sums > 0, design.channel_sums, np.inf)
    baseline = slice(len(design.columns) - len(coefficients))
    return replace(
        design,
        lower=np.r_[design.lower[baseline], coefficients],
        upper=np.r_[design.upper[baseline], coefficients],
    )


def _residuals(design: Design) -> Floats:
    """Of the unpenalised fit, enlarged by the share of the noise that it absorbed."""
    rows = design.train.sum()
    left = max(rows - degrees_of_freedom(design, _NO_PENALTY)[0], 1.0)
    return (design.target - design.fit(_NO_PENALTY).predicted[0]) * design.train * np.sqrt(rows / left)
