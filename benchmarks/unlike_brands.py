"""Pooled panels of brands of very different sizes, whose channels are mostly idle: is the forecast sane?

`ratio` is the next quarter's forecast over the same weeks a year before, and `noise` the largest of any
draw's noise SDs over its market's median.
"""

import argparse
import time
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.real_cases import real_files
from benchmarks.seed_sets import FIRST_REPORT_SEED
from benchmarks.yardstick import QUICK

CHANNELS = ["tv", "outdoor", "social", "print", "radio"]


def brands(seed: int) -> pd.DataFrame:
    """Five brands, up to 300 times apart, over four years. Only two have a channel that works."""
    rng, dates = np.random.default_rng(seed), pd.date_range("2022-01-03", periods=208, freq="7D")
    tables = []
    for number, size in enumerate(rng.permutation(np.geomspace(2e4, 6e6, 5))):
        running = rng.random((len(dates), len(CHANNELS))) < rng.choice([0, 0.01, 0.05, 0.4], len(CHANNELS))
        running[:, number] |= rng.random(len(dates)) < 0.3
        levels = np.log(0.03 * size) + rng.normal(0, 1, len(CHANNELS))
        spend = running * rng.lognormal(levels, 0.6, running.shape)
        revenue = size * rng.normal(1, 0.05, len(dates)) + 2 * spend[:, number] * (number < 2)
        tables.append(pd.DataFrame(spend, columns=CHANNELS).assign(date=dates, brand=number, revenue=revenue))
    return pd.concat(tables)


def measure(name: str, config: dict[str, Any], data: pd.DataFrame, seed: int) -> None:
    started = time.process_time()
    run = mmm.run(config | {"search": QUICK["search"] | {"seed": seed}}, data)
    predicted, sds = mmm.forecast(run).periods["predicted"], run.model.noise.sd
    ratio = predicted.sum() / run.contributions["actual"].iloc[-52:][: len(predicted)].sum()
    print(
        f"{name:<14} ratio {ratio:.2f}  noise {(sds / np.median(sds, axis=0)).max():.1f}  "
        f"R-hat {np.nanmax(run.consensus.r_hat):.2f}  cpu {time.process_time() - started:.0f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulated", type=int, default=20, metavar="N", help="so many simulated panels")
    parser.add_argument(
        "--real", type=int, nargs="*", default=range(5, 10), metavar="SEED", help="of real ones"
    )
    options = parser.parse_args()
    config = {"data": {"date": "date", "target": "revenue", "market": "brand"}, "media": CHANNELS}
    for seed in range(FIRST_REPORT_SEED, FIRST_REPORT_SEED + options.simulated):
        measure(f"brands {seed}", config, brands(seed), seed)
    for file in (file for file in real_files() if file.is_panel):
        for seed in options.real:
            measure(f"{file.name} {seed}", file.config, file.data, seed)


if __name__ == "__main__":
    main()
