"""What a config reads, and what will limit its model, without fitting anything."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.config import Config, ConfigSource, load_config
from mmm.dataset import Dataset, Finding
from mmm.formatting import MISSING, amount
from mmm.inputs import TableSource, read_dataset, review


def check(
    config: ConfigSource, data: TableSource | None = None, lift_tests: TableSource | None = None
) -> "DataCheck":
    """Read and review the inputs of a run. Raises `InputError` with every problem that would stop it."""
    loaded = load_config(config)
    dataset = read_dataset(loaded, data, lift_tests)
    return DataCheck(loaded, dataset, (*review(dataset, loaded), *dataset.findings))


@dataclass(frozen=True)
class DataCheck:
    """Inputs that can be run."""

    config: Config
    dataset: Dataset
    findings: tuple[Finding, ...]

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
        spend = np.append(dataset.window_spend.sum(axis=0), np.full(len(dataset.organic), np.nan))
        has_volume = [
            name in dataset.organic or self.config.media[name].exposure is not None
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

    def __repr__(self) -> str:
        table = self.channels.to_string(index=False, float_format=amount, na_rep=MISSING)
        return "\n".join([table, *(f"{each.status} {each.topic}: {each.message}" for each in self.findings)])
