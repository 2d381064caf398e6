"""The JSON file that Robyn's `robyn_write()` exports, checked and typed."""

import math
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import from_json

from mmm.config.files import MEGABYTE, read_bytes
from mmm.config.yaml_document import dotted
from mmm.dataset import Calendar
from mmm.errors import InputError, refuse

_LARGEST_FILE = 100 * MEGABYTE
_EXPORT_AGAIN = "Export it again with robyn_write(InputCollect, OutputCollect, select_model)."
INTERCEPT = "(Intercept)"
PARAMETERS = {
    "geometric": ("theta", "alpha", "gamma"),
    "weibull_cdf": ("shape", "scale", "alpha", "gamma"),
    "weibull_pdf": ("shape", "scale", "alpha", "gamma"),
}

T = TypeVar("T")
# R has no scalars: a value may or may not come wrapped in a list.
One = Annotated[
    T, BeforeValidator(lambda value: value[0] if isinstance(value, list) and len(value) == 1 else value)
]
Many = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Sign = Literal["positive", "negative", "default"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, value: Any) -> Any:
        """R writes NULL as {} or [], and NA as null or "NA"."""
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item not in (None, {}, [], "NA")}


class Calibration(_Part):
    channel: str
    start: date = Field(alias="liftStartDate")
    end: date = Field(alias="liftEndDate")
    lift: float = Field(alias="liftAbs")
    spend: float | None = None
    scope: Literal["immediate", "total"] = Field("total", alias="calibration_scope")


class RobynInputs(_Part):
    date_var: One[str]
    dep_var: One[str]
    dep_var_type: One[Literal["revenue", "conversion"]]
    interval: One[Literal["day", "week", "month"]] = Field(alias="intervalType")
    rows: One[Annotated[int, Field(ge=2, le=1_000_000)]] = Field(0, alias="totalObservations")
    """The length of Robyn's table. Exports before 3.11 lack it: 0, until `Export.with_rows` gives it."""
    window_start: One[date]
    window_end: One[date]
    refresh_start: One[date] | None = Field(None, alias="refreshAddedStart")
    adstock: One[Literal["geometric", "weibull_cdf", "weibull_pdf"]]
    paid_media_spends: Many[str]
    paid_media_selected: Many[str] = []
    """From Robyn 3.12 on: the columns that were modelled. Earlier versions modelled spend."""
    organic_vars: Many[str] = []
    context_vars: Many[str] = []
    context_signs: Many[Sign] = []
    factor_vars: Many[str] = []
    prophet_vars: Many[str] = []
    prophet_country: Many[str] = []
    hyperparameters: dict[str, Annotated[Many[float], Field(min_length=1, max_length=2)]] = {}
    calibration_input: list[Calibration] = []

    @property
    def variables(self) -> dict[str, str]:
        """Robyn's name for each channel, by ours: its spend column, or an organic channel's own."""
        paid = zip(self.paid_media_spends, self.paid_media_selected or self.paid_media_spends, strict=True)
        return dict(paid) | {name: name for name in self.organic_vars}

    def totalled_rows(self, calendar: Calendar) -> list[slice]:
        """What the export's totals may cover: the window or, after a refresh, only the rows that it added."""
        return [
            calendar.rows_between(first, self.window_end)
            for first in (self.window_start, self.refresh_start)
            if first
        ]

    def in_our_units(self, parameter: str, value: float) -> float:
        """Robyn's Weibull scale is a share of the rows, which it rounds to whole periods."""
        return round(1 + (self.rows - 1) * value) if parameter == "scale" and value > 0 else value

    @model_validator(mode="after")
    def _lists_pair_up(self) -> Self:
        for extra, main in (("paid_media_selected", "paid_media_spends"), ("context_signs", "context_vars")):
            if len(getattr(self, extra)) not in (0, len(getattr(self, main))):
                raise ValueError(f"{extra} and {main} differ in length")
        return self


class Training(_Part):
    ts_validation: One[bool] = False
    intercept: One[bool] = True
    intercept_sign: One[Literal["non_negative", "unconstrained"]] = "non_negative"
    add_penalty_factor: One[bool] = False


class VariableTotal(_Part):
    variable: str
    coefficient: float = Field(alias="coef")
    total: float = Field(alias="decompAgg")


class Errors(_Part):
    nrmse: float
    decomp_rssd: float = Field(math.nan, alias="decomp.rssd")
    mape: float = math.nan


class SelectedModel(_Part):
    id: One[str] = Field(alias="select_model")
    summary: list[VariableTotal]
    errors: One[Errors]
    hyper_values: dict[str, One[float]]

    @property
    def effects(self) -> dict[str, VariableTotal]:
        dropped = VariableTotal(variable=INTERCEPT, coef=0, decompAgg=0)
        return {effect.variable: effect for effect in (dropped, *self.summary)}


class Extras(_Part):
    raw_data: list[dict[str, str | float | bool | None]] = []


class Export(_Part):
    inputs: RobynInputs = Field(alias="InputCollect")
    model: SelectedModel = Field(alias="ExportedModel")
    # Older versions keep these settings beside the model.
    training: Training = Field(validation_alias=AliasChoices("ModelsCollect", "ExportedModel"))
    extras: Extras = Field(Extras(), alias="Extras")

    def with_rows(self, rows: int) -> Self:
        return self.model_copy(update={"inputs": self.inputs.model_copy(update={"rows": rows})})


def read_export(path: Path) -> Export:
    try:
        content = from_json(read_bytes(path, _LARGEST_FILE))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path.name} is not whole JSON ({error}). {_EXPORT_AGAIN}") from None
    if not isinstance(content, dict) or "InputCollect" not in content:
        raise InputError(
            f"{path.name} is not a Robyn export. Give a RobynModel-*.json that robyn_write() wrote."
        )
    if "ExportedModel" not in content:
        raise InputError(f"{path.name} holds Robyn's inputs but no model. {_EXPORT_AGAIN}")
    try:
        export = Export.model_validate(content)
        problems = list(_gaps(export))
    except ValidationError as error:
        problems = [f"{dotted(each['loc'])}: {each['msg']}" for each in error.errors()]
    refuse(f"{path.name} is damaged at {problem}. {_EXPORT_AGAIN}" for problem in problems)
    return export


def _gaps(export: Export) -> Iterator[str]:
    effects, values = export.model.effects, export.model.hyper_values
    for variable in export.inputs.variables.values():
        if variable not in effects:
            yield f'ExportedModel.summary: it has no row for "{variable}"'
        for parameter in PARAMETERS[export.inputs.adstock]:
            key = f"{variable}_{parameter}s"
            if key not in values:
                yield f'ExportedModel.hyper_values: it has no "{key}"'
            elif not 0 <= values[key] <= (math.inf if parameter in ("alpha", "shape") else 1):
                yield f"ExportedModel.hyper_values.{key}: {values[key]:g} is outside Robyn's limits"
