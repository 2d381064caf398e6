"""What the planner's script is given."""

import base64
import math
from typing import Any

import numpy as np

from mmm.arrays import Floats
from mmm.output import as_text
from mmm.planning.allocation.allocator import LEAST_CHANCE
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.forecast.prediction import was_negative
from mmm.planning.what_if import LOG_RANGE, MOST_MULTIPLE, STEPS, Outlook, relative_logs
from mmm.reporting.charts.spec import numbers
from mmm.results import Run
from mmm.results.terms import Terms

_MOST_CHANNEL_DRAWS = 40_000
"""Each takes about 32 bytes of the page."""
_MOST_DRAWS_OF_PATHS = 500
_LEVELS = 2**16 - 1


def planner_data(run: Run, outlooks: list[Outlook]) -> dict[str, Any]:
    dataset, terms = run.dataset, Terms.of(run.structure)
    stride = math.ceil(run.interval_model.draws * len(dataset.paid) / _MOST_CHANNEL_DRAWS)
    keys = ["date", "market"] if dataset.is_panel else ["date"]
    return {
        "isCost": terms.is_cost,
        "wasNegative": was_negative(dataset),
        "bounds": Scenario().bounds,
        "mostMultiple": MOST_MULTIPLE,
        "logRange": LOG_RANGE,
        "held": run.trust.is_held.tolist(),
        "leastChance": LEAST_CHANCE,
        "steps": STEPS.tolist(),
        "weights": outlooks[0].weights.round(6).tolist(),
        "hasDecimalComma": run.config.data.decimal == "comma",
        "heading": ",".join([*keys, *map(_cell, dataset.paid)]) + "\n",
        "markets": [f",{_cell(name)}" for name in dataset.markets] if dataset.is_panel else [""],
        "periods": [_period(outlook, stride) for outlook in outlooks],
    }


def _period(outlook: Outlook, stride: int) -> dict[str, Any]:
    effects, (likely, draws) = outlook.effects, outlook.likely
    paths, count = outlook.target_paths, draws.shape[2]
    # The target's interval is mostly noise, for which fewer draws do.
    path_stride = stride * math.ceil(count / stride / _MOST_DRAWS_OF_PATHS)
    # With one draw, the noise alone would make too narrow an interval.
    paths = paths[(np.arange(len(paths)) % count % path_stride == 0) & (count > 1)]
    return {
        "dates": outlook.dates.strftime("%Y-%m-%d").tolist(),
        "warning": outlook.warning,
        "present": effects.schedule.present[:, effects.rows].astype(int).tolist(),
        "base": outlook.base.tolist(),
        "today": outlook.today.tolist(),
        "tried": outlook.tried().tolist(),
        "target": outlook.target,
        "paths": numbers(paths),
        "response": _packed(outlook.response),
        "within": _packed(outlook.within),
        "likely": _packed(likely),
        "heldBack": [numbers(row) for row in outlook.held_back()],
        "draws": _packed(draws[..., ::stride]),
        "withinDraws": _packed(outlook.within_draws[..., ::path_stride]),
        "shares": _packed(outlook.shares.swapaxes(0, 1)),
    }


def _packed(values: Floats) -> dict[str, Any]:
    """Each channel's values as 16-bit logarithms below its largest, which is good to 0.02%."""
    flat = values.reshape(len(values), -1)
    levels = np.round((1 + relative_logs(flat) / LOG_RANGE) * _LEVELS).astype("<u2")
    return {
        "largest": flat.max(axis=1).clip(0).tolist(),
        "levels": base64.b64encode(levels.tobytes()).decode(),
    }


def _cell(text: str) -> str:
    """Quoted, so that a semicolon in a name can't be taken for the separator."""
    return '"' + str(as_text(text)).replace('"', '""') + '"'
