"""A small table and config that tests alter, and ways to read them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mmm.config import load_config
from mmm.errors import InputError
from mmm.inputs import read_dataset, review

ROOT = Path(__file__).parents[2]
UNTIDY = ROOT / "tests" / "fixtures" / "untidy"


def table(rows=104, start="2022-01-03", freq="7D", seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "date": pd.date_range(start, periods=rows, freq=freq),
            "revenue": rng.uniform(9e4, 11e4, rows).round(2),
            "tv": rng.uniform(1e3, 9e3, rows).round(2),
            "search": rng.uniform(1e3, 5e3, rows).round(2),
            "price": rng.uniform(9, 11, rows).round(2),
        }
    )


def panel(**rows):
    return pd.concat(
        [table(count, seed=seed).assign(region=name) for seed, (name, count) in enumerate(rows.items())],
        ignore_index=True,
    )


def config(data=None, **sections):
    usual = {"data": {"date": "date", "target": "revenue", **(data or {})}, "media": ["tv", "search"]}
    return load_config(usual | sections)


def read(source, data=None, tests=None, **sections):
    return read_dataset(config(data, **sections), source, tests)


def refusal(source, data=None, tests=None, **sections):
    with pytest.raises(InputError) as caught:
        read(source, data, tests, **sections)
    return caught.value.problems


def findings(source, data=None, tests=None, **sections):
    """Messages by topic."""
    dataset = read(source, data, tests, **sections)
    found = dataset.findings + review(dataset, config(data, **sections))
    return {finding.topic: finding.message for finding in found}


def saved(folder, content, name="sales.csv", encoding="utf-8"):
    text = content if isinstance(content, str) else content.to_csv(index=False)
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def changed(frame, row, **cells):
    frame = frame.astype(dict.fromkeys(cells, object))
    frame.loc[row, list(cells)] = list(cells.values())
    return frame
