"""A Robyn export's settings, as a config."""

import json
from pathlib import Path
from typing import Any

import yaml

from mmm.config import Config
from mmm.config.media import ChannelConfig
from mmm.dataset import Calendar
from mmm.dataset.holidays import holiday_counts
from mmm.errors import InputError
from mmm.model.ranges import ranges_of
from mmm.onboarding.config_text import portable_path
from mmm.onboarding.robyn_export import PARAMETERS, Export

_REMARKS = {
    "media": "Robyn's search ranges, where they differ from the defaults. A Weibull scale is in periods.",
    "baseline": "Without `method: prophet`, the baseline is fitted together with the media.",
    "lift_tests": "Add each test's standard_error if you have it; otherwise 20% of the lift is assumed.",
}


def robyn_settings(export: Export, with_prophet: bool) -> dict[str, Any]:
    """All but the lift tests and the data's path. The budgets are left to our defaults."""
    inputs, training = export.inputs, export.training
    channels = {name: _channel(export, variable) for name, variable in inputs.variables.items()}
    for name, variable in inputs.variables.items():
        if variable != name:
            channels[name] = {"exposure": variable} | channels[name]
    signs = dict(zip(inputs.context_vars, inputs.context_signs, strict=False))
    intercept = "free" if training.intercept_sign == "unconstrained" else "non_negative"
    train_size = export.model.hyper_values.get("train_size", 1) if training.ts_validation else 1
    return {
        "data": _data(export),
        "media": {name: channels[name] for name in inputs.paid_media_spends},
        "organic": {name: channels[name] for name in inputs.organic_vars},
        "controls": {
            name: _control(name in inputs.factor_vars, signs.get(name)) for name in inputs.context_vars
        },
        "baseline": {
            "trend": "trend" in inputs.prophet_vars,
            "season": not {"season", "weekday", "monthly"}.isdisjoint(inputs.prophet_vars),
            "holidays": _holidays(export),
            "method": "prophet" if with_prophet else "joint",
        },
        "ridge": {
            "intercept": intercept if training.intercept else "none",
            "penalty": (0, 1) if training.add_penalty_factor else 1,
        },
        "search": {"train_size": max(round(train_size, 2), 0.5)},
    }


def config_text(config: Config, model_id: str, data: Path, folder: Path) -> str:
    """The YAML of a config that will live in `folder`."""
    settings = config.model_dump(mode="json", exclude_defaults=True)
    settings["data"].pop("path", None)
    settings["data"] = {"path": portable_path(data, folder)} | settings["data"]
    lines = [
        f"# The settings of Robyn model {json.dumps(model_id)}. `mmm run` on this file searches afresh,",
        "# and adds the intervals that the imported model lacks.",
    ]
    for section, content in settings.items():
        if section in _REMARKS:
            lines.append(f"# {_REMARKS[section]}")
        lines.append(
            yaml.safe_dump(
                {section: content}, default_flow_style=None, sort_keys=False, allow_unicode=True, width=140
            ).rstrip()
        )
    return "\n".join(lines) + "\n"


def _data(export: Export) -> dict[str, Any]:
    inputs = export.inputs
    return {
        "date": inputs.date_var,
        "target": inputs.dep_var,
        "target_type": "revenue" if inputs.dep_var_type == "revenue" else "conversions",
        "window": (inputs.window_start, inputs.window_end),
        "date_marks": "start" if inputs.interval == "week" else "auto",
    }


def _holidays(export: Export) -> str | None:
    """Robyn's country, if it is one that we know: its users can bring their own list under any name."""
    if "holiday" not in export.inputs.prophet_vars or len(export.inputs.prophet_country) != 1:
        return None
    try:
        holiday_counts(export.inputs.prophet_country[0], Calendar("daily", export.inputs.window_start, 1))
    except InputError:
        return None
    return export.inputs.prophet_country[0]


def _channel(export: Export, variable: str) -> dict[str, Any]:
    """A stated range would bind the consensus too, so one that equals our default is left unstated."""
    defaults = {each.name: each.span for each in ranges_of(ChannelConfig(), "weekly")}
    adstock: dict[str, Any] = {"kind": export.inputs.adstock}
    saturation: dict[str, Any] = {}
    for parameter in PARAMETERS[export.inputs.adstock]:
        stated = export.inputs.hyperparameters.get(f"{variable}_{parameter}s", [])
        ends = tuple(sorted({export.inputs.in_our_units(parameter, end) for end in stated}))
        is_hill = parameter in ("alpha", "gamma")
        if ends and not (is_hill and ends == defaults[parameter]):
            (saturation if is_hill else adstock)[parameter] = ends if len(ends) == 2 else ends[0]
    return {"adstock": adstock, "saturation": saturation}


def _control(is_factor: bool, sign: str | None) -> dict[str, Any]:
    # Robyn's sign is that of one combined column, and says nothing of each category's.
    if is_factor:
        return {"categorical": True}
    # Robyn measures a control's contribution from 0.
    return {"reference": 0} | ({"sign": sign} if sign in ("positive", "negative") else {})
