"""What a config reads, and what will limit its model, without fitting anything."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.config import Config, ConfigSource, load_config
from mmm.dataset import Dataset, Finding
from mmm.formatting import MISSING, amount, in_full
from mmm.inputs import TableSource, read_inputs, review
from mmm.inputs.assembly.ledger import Account


def check(
    config: ConfigSource, data: TableSource | None = None, lift_tests: TableSource | None = None
) -> "DataCheck":
    """Read and review the inputs of a run. Raises `InputError` with every problem that would stop it."""
    loaded = load_config(config)
    inputs = read_inputs(loaded, data, lift_tests)
    dataset = inputs.dataset
    return DataCheck(loaded, dataset, (*review(dataset, loaded), *dataset.findings), inputs.accounts)


@dataclass(frozen=True)
class DataCheck:
    """Inputs that can be run."""

    config: Config
    dataset: Dataset
    findings: tuple[Finding, ...]
    accounts: tuple[Account, ...] = ()

    @property
    def target_total(self) -> float:
        """Over the window and all markets."""
        return float(np.nansum(self.dataset.target[self.dataset.in_window]))

    @property
    def channels(self) -> pd.DataFrame:
        """A row for each channel, with totals over the window and all markets.

        `volume` is a paid channel's exposure, if it has one, or an organic channel's own column.
        """
        dataset = self.dataset
        activity = dataset.activity[:, :, dataset.window]
        spend = np.full(len(dataset.channels), np.nan)
        if dataset.has_spend:
            spend[: len(dataset.paid)] = dataset.window_spend.sum(axis=0)
        has_volume = [
            name in dataset.organic or bool(self.config.media[name].exposure_columns)
            for name in dataset.channels
        ]
        return pd.DataFrame(
            {
                "channel": dataset.channels,
                "spend": spend,
                "spend_share": spend / np.nansum(spend),
                "volume": np.where(has_volume, activity.sum(axis=(0, 2)), np.nan),
                "active_periods": activity.any(axis=0).sum(axis=1),
            }
        )

    @property
    def reconciliation(self) -> pd.DataFrame:
        """A row for each file's target or spend column: its `total` is `used` plus `dropped`."""
        rows = [
            (
                each.file,
                each.column,
                each.total,
                each.used,
                float(sum(each.dropped.values())),
                "; ".join(f"{in_full(part)} {reason}" for reason, part in each.dropped.items()),
            )
            for each in self.accounts
        ]
        return pd.DataFrame(rows, columns=["file", "column", "total", "used", "dropped", "reason"])

    def __repr__(self) -> str:
        table = self.channels.to_string(index=False, float_format=amount, na_rep=MISSING)
        return "\n".join([table, *(f"{each.status} {each.topic}: {each.message}" for each in self.findings)])
