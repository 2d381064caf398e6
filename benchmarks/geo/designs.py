"""Designed groups against random ones, on two weeks that the design never saw."""

import numpy as np
import pandas as pd

import mmm
from benchmarks.geo.cases import (
    DATA,
    TARGETS,
    Planted,
    as_table,
    day,
    options,
    real_sales,
    report,
    rms,
    seeds_of,
)
from benchmarks.geo.planted import read_by_mmm

_LENGTH, _SHORTEST_PAST, _MOST_MARKETS, _RANDOM_GROUPS = 14, 56, 80, 2


def trial(everywhere: np.ndarray, seed: int) -> dict[str, float]:
    """A table has few dates, so each trial takes its own start, and its own three quarters of the markets."""
    rng = np.random.default_rng(seed)
    start = int(rng.integers(_SHORTEST_PAST, everywhere.shape[1] - _LENGTH + 1))
    markets = rng.permutation(len(everywhere))[: min(3 * len(everywhere) // 4, _MOST_MARKETS)]
    sales = everywhere[markets, : start + _LENGTH]
    days = {"start": day(start), "end": day(start + _LENGTH - 1)}
    design = mmm.design_test({"data": DATA, "test": days}, as_table(sales[:, :start]))
    tested, stated = [int(name[1:]) for name in design.tested], design.options.iloc[0]["detectable_share"]
    chosen = read_by_mmm(Planted(sales, tested, start, 0))
    half = stated * 1.645 / 2.486  # the effect at which the stated power is a half
    row = {"error": chosen["error"], "held": chosen["held"], "stated": 100 * stated}
    for name, lift in (("power_80", stated), ("power_50", half)):
        # The interval's width doesn't depend on the effect. A holdout and a heavy-up count alike.
        row[name] = np.mean([100 * lift + sign * chosen["error"] > chosen["width"] / 2 for sign in (1, -1)])
    sizes = sales[:, :start].sum(axis=1)
    for name in ("same_count", "same_share"):
        errors = []
        for order in (rng.permutation(len(sales)) for _ in range(_RANDOM_GROUPS)):
            nearest = 1 + np.abs(sizes[order].cumsum() - sizes[tested].sum()).argmin()
            group = order[: len(tested) if name == "same_count" else nearest].tolist()
            errors.append(read_by_mmm(Planted(sales, group, start, 0))["error"])
        row[name] = rms(errors)
    return row


def main() -> None:
    arguments, rows = options(__doc__, 60).parse_args(), {}
    for name in TARGETS:
        sales = real_sales(name, arguments.regions)
        trials = pd.DataFrame(trial(sales, seed) for seed in seeds_of(arguments))
        # A detectable effect is 2.486 times the error's SD.
        detectable = 2.486 * trials[["error", "same_count", "same_share"]].apply(rms)
        rows[name] = {
            "runs": len(trials),
            "stated": rms(trials["stated"]),
            **detectable.rename({"error": "designed"}),
            **trials[["power_80", "power_50", "held"]].mean(),
        }
    report("designs", rows, arguments)


if __name__ == "__main__":
    main()
