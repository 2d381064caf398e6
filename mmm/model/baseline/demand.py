"""A stand-in for demand that the data doesn't show, where budgets are seen to follow demand.

Budgets that rise with the season probably rise with other swings in demand too, and a regression would credit
those swings to media. The season says how strongly each channel follows demand; what the channels then do
together, beyond the season, estimates the rest. As a baseline column it takes that part of spend's variation
out of the evidence.
"""

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block, baseline_of
from mmm.model.baseline.season import SEASON_BLOCK
from mmm.model.baseline.terms import Term

DEMAND = Block("demand", standardised=True, foreseen=False)
# Evidence that budgets follow the season, as a z score: the column fades in between these.
_EVIDENCE = (1.2, 3.0)
_FEWEST_ACTIVE_ROWS = 24
# Keeps a week of almost no spend from dominating a log.
_LOG_FLOOR = 0.1
# Hidden swings are taken to be about this large beside the target's own, which shrinks a noisy estimate.
_SWING = 0.5


def demand_columns(setting: BaselineSetting, columns: list[BaselineColumn]) -> list[BaselineColumn]:
    """`columns` are the rest of the baseline."""
    dataset, baseline = setting.dataset, baseline_of(columns)
    season = np.array([term.block == SEASON_BLOCK and term.in_ridge for term in baseline.terms])
    others = np.array([term.block in ("slope", "weekday", "holiday", "control") for term in baseline.terms])
    demand = np.zeros((len(dataset.markets), baseline.last_row))
    for market, fitted in enumerate(dataset.fitted if season.any() else ()):
        values = baseline.columns(market, dataset.controls, len(fitted))[:, fitted]
        media, target = dataset.media[market, : len(dataset.paid)][:, fitted], dataset.target[market, fitted]
        demand[market, np.flatnonzero(fitted)] = hidden_demand(target, media, values[season], values[others])
    # An estimate in the target's own units, which the fit may shrink but not inflate or flip.
    term = Term("hidden demand", "hidden_demand", DEMAND.name, (0.0, 1.0), in_ridge=False)
    return [BaselineColumn(term, DEMAND, demand)] if demand.any() else []


def hidden_demand(target: Floats, media: Floats, season: Floats, others: Floats) -> Floats:
    """(rows,), in the target's units; all zero without evidence.

    `media` (paid channels), `season` (waves) and `others` (slope, controls and such) are (columns, rows).
    """
    rows = len(target)
    design = _standardised(np.vstack([season, others, np.sqrt(media)]))
    weights = np.linalg.solve(
        design @ design.T + 0.01 * np.eye(len(design)), design @ (target - target.mean())
    )
    swing = weights[: len(season)] @ design[: len(season)] / target.std()
    drivers = np.column_stack([np.ones(rows), np.linspace(-1, 1, rows), swing])

    pull, precision, scores = np.zeros(rows), np.full(rows, _SWING**-2), []
    for spend in media:
        active = spend > 0
        if active.sum() < _FEWEST_ACTIVE_ROWS or swing[active].std() < 1e-6:
            continue
        logs = np.log(spend[active] + _LOG_FLOOR * spend[active].mean())
        fitted = np.linalg.lstsq(drivers[active], logs, rcond=None)[0]
        rest = logs - drivers[active] @ fitted
        if rest.std() < 1e-6:
            continue
        persistence = np.clip(rest[1:] @ rest[:-1] / (rest @ rest), 0, 0.98)
        independent_rows = active.sum() * (1 - persistence) / (1 + persistence)
        scores.append(fitted[-1] * swing[active].std() * np.sqrt(independent_rows) / rest.std())
        following = max(fitted[-1], 0.0)
        pull[active] += following * rest / rest.var()
        precision[active] += following**2 / rest.var()
    evidence = np.sum(scores) / np.sqrt(max(len(scores), 1))
    return pull / precision * target.std() * np.interp(evidence, _EVIDENCE, (0, 1)) ** 2


def _standardised(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=1, keepdims=True)
    spreads = centred.std(axis=1, keepdims=True)
    return centred / np.where(spreads > 1e-10 * np.abs(columns).max(axis=1, keepdims=True), spreads, np.inf)
