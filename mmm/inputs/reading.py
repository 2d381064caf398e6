"""From the config and the user's tables to a `Dataset`."""

from pathlib import Path

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Texts
from mmm.config import Config
from mmm.dataset import NATIONAL, Calendar, Dataset, Frequency, LiftTest
from mmm.errors import InputError, refuse
from mmm.inputs.table import TableSource, read_table


def read_dataset(
    config: Config, data: TableSource | None = None, lift_tests: TableSource | None = None
) -> Dataset:
    """The validated data. The arguments take the place of the config's paths."""
    settings = config.data
    source = settings.path if data is None else data
    if source is None:
        raise InputError("data.path is missing: name the data file.")
    table = read_table(source)
    days, row = np.unique(table.dates(settings.date), return_inverse=True)
    step = np.diff(days).astype(int).min()
    frequency: Frequency = "daily" if step == 1 else "weekly" if step == 7 else "monthly"
    calendar = Calendar(frequency, days[0].item(), len(days))
    names = table.text(settings.market) if settings.market else np.full(len(table), NATIONAL)
    markets, market = np.unique(names, return_inverse=True)

    def laid(values: Floats | Texts, blank: float | str = np.nan):  # type: ignore[no-untyped-def]
        grid = np.full((len(markets), len(days)), blank, dtype=values.dtype)
        grid[market, row] = values
        return grid

    def stacked(columns: list[str]) -> Floats:
        return np.stack([np.nan_to_num(laid(table.numbers(column))) for column in columns], axis=1)

    excluded = np.zeros(len(days), bool)
    for span in settings.exclude:
        excluded[calendar.rows_between(*(span if isinstance(span, tuple) else (span, span)))] = True
    dataset = Dataset(
        calendar=calendar,
        window=calendar.rows_between(*settings.window),
        markets=tuple(markets.tolist()),
        paid=tuple(config.media),
        organic=tuple(config.organic),
        target=laid(table.numbers(settings.target)),
        present=laid(np.ones(len(table))) == 1,
        excluded=excluded,
        spend=stacked([paid.spend or key for key, paid in config.media.items()]),
        activity=stacked(
            [paid.exposure or paid.spend or key for key, paid in config.media.items()]
            + [organic.column or key for key, organic in config.organic.items()]
        ),
        controls={
            key: laid(table.numbers(key))
            if pd.api.types.is_numeric_dtype(table.frame[key]) and not control.categorical
            else laid(table.text(key), "")
            for key, control in config.controls.items()
        },
        population=np.nanmean(laid(table.numbers(settings.population)), 1) if settings.population else None,
        lift_tests=_lift_tests(config, lift_tests),
    )
    refuse(table.problems)
    return dataset


def _lift_tests(config: Config, source: TableSource | None) -> tuple[LiftTest, ...]:
    from mmm.config.data import LiftTestConfig

    given = config.lift_tests if source is None else source
    if isinstance(given, pd.DataFrame | Path | str):
        robyn = {
            "liftStartDate": "start",
            "liftEndDate": "end",
            "liftAbs": "lift",
            "calibration_scope": "scope",
        }
        frame = read_table(given).frame.rename(columns=robyn)
        frame = frame[[name for name in frame if name in LiftTestConfig.model_fields]]
        given = tuple(LiftTestConfig.model_validate(row.dropna().to_dict()) for _, row in frame.iterrows())
    return tuple(
        LiftTest(tuple(test.channel.split("+")), **test.model_dump(exclude={"channel"}))
        for test in given or ()
    )
