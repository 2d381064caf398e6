"""The paths by which each channel's effect reaches the target: directly, or through a funnel column."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import Finding
from mmm.model import Model
from mmm.model.baseline.funnel import swings_name
from mmm.results.estimate import per, ranged
from mmm.streams import stream

DIRECT = "direct"
# What a channel drove of a column over what nothing explains of it, in SDs, beyond which it may be its echo.
_LOCKSTEP = 0.4
_ALWAYS_ON = 0.9  # of the rows


def funnel_table(model: Model) -> pd.DataFrame:
    """funnel.csv: a channel's paths add up to its contribution."""
    dataset, steps = model.dataset, list(model.structure.funnel)
    rng, rows = stream(model.structure.config.search.seed, "funnel"), []
    for channel in np.flatnonzero(dataset.active.any(axis=0) & bool(steps)).tolist():
        markets = np.flatnonzero(dataset.active[:, channel]).tolist()
        slips = rng.standard_normal((len(steps), model.draws)) * (model.draws > 1)
        shares = np.stack([_shares(model, market, channel, slips) for market in markets], axis=-1)
        draws = shares * model.window_totals[:, markets, channel]
        points = (draws * model.headline_weights[:, markets, channel]).sum(axis=(1, 2))
        name = dataset.channels[channel]
        for path, point, own in zip([DIRECT, *steps], points, draws.sum(axis=-1), strict=True):
            if path == DIRECT or name in model.structure.config.drivers_of(path):
                share = float(per(point, points.sum()))
                rows.append(
                    {"channel": name, "path": path, **ranged("contribution", point, own), "share": share}
                )
    return pd.DataFrame(rows)


def lockstep_findings(model: Model) -> list[Finding]:
    """A channel that is bought by the query, but not marked so, would pass for the queries' cause."""
    dataset, structure, findings = model.dataset, model.structure, []
    terms = [term.name for term in structure.baseline.terms]
    for column, splits in structure.funnel.items():
        driven = splits[:, 0].std(axis=-1, where=dataset.fitted[:, None]).sum(axis=0)
        swings = structure.baseline.time_columns[:, terms.index(swings_name(column)), : len(dataset.calendar)]
        on_air = (dataset.media > 0).mean(axis=(0, 2), where=dataset.in_window[:, None])
        suspects = (driven > _LOCKSTEP * swings.std(axis=-1, where=dataset.fitted).sum()) & (
            on_air >= _ALWAYS_ON
        )
        is_followed = any(paid.follows == column for paid in structure.config.media.values())
        is_stated = is_followed or bool(structure.config.funnel[column].driven_by)
        if suspects[: len(dataset.paid)].any() and not is_stated:
            name = dataset.paid[int((driven * suspects)[: len(dataset.paid)].argmax())]
            message = (
                f"{name} moves in step with {column}, and is taken to drive it. If it is instead bought "
                "for each unit of it, as brand search is, its return is overstated: set "
                f"media.{name}.follows: {column}. If not, name the drivers in funnel.{column}.driven_by."
            )
            findings.append(Finding("review", "Funnel", message))
    return findings


def _shares(model: Model, market: int, channel: int, slips: Floats) -> Floats:
    """(the direct path and each step, draws). `slips` (steps, draws) are the splits' errors, in their SDs."""
    structure, window = model.structure, model.dataset.window
    fitted, terms = model.dataset.fitted[market], [term.name for term in structure.baseline.terms]
    effect = model.response(market, channel)[:, fitted[window]]
    effect -= effect.mean(axis=1, keepdims=True)
    size = np.linalg.norm(effect, axis=1) + 1e-100
    shares = np.empty(slips.shape)
    for step, (column, splits) in enumerate(structure.funnel.items()):
        driven, error = splits[market, :, channel][:, fitted]
        # How much of the column moves with a unit of the channel's effect, times what a unit of it is worth.
        moved = (effect @ driven / size + slips[step] * np.linalg.norm(error)) / size
        shares[step] = np.clip(
            moved * model.baseline_coefficients[:, market, terms.index(swings_name(column))], 0, 1
        )
    shares /= np.maximum(shares.sum(axis=0), 1)
    return np.vstack([1 - shares.sum(axis=0), shares])
