"""Effects planted on three regional tables: the error beside single methods', and the intervals."""

import numpy as np
import pandas as pd

import mmm
from benchmarks.geo.cases import (
    TARGETS,
    Planted,
    as_table,
    options,
    planted_tests,
    real_sales,
    report,
    rms,
    seeds_of,
)
from benchmarks.geo.single_methods import counterfactuals


def scored(case: Planted, effect: float, low: float, high: float) -> dict[str, float]:
    """Errors and widths are in percent of the counterfactual."""
    points = 100 / case.counterfactual
    return {
        "error": (effect - case.effect) * points,
        "held": low <= case.effect <= high,
        "width": (high - low) * points,
    }


def read_by_mmm(case: Planted) -> dict[str, float]:
    return scored(case, *mmm.read_test(case.config, as_table(case.sales)).interval)


def _single_errors(case: Planted) -> dict[str, float]:
    sales = case.sales
    found = counterfactuals(sales[case.tested].sum(axis=0), np.delete(sales, case.tested, axis=0), case.start)
    return {name: 100 * (1 - total / case.counterfactual) for name, total in found.items()}


def main() -> None:
    arguments, rows = options(__doc__, 450).parse_args(), {}
    for name in TARGETS:
        cases = list(planted_tests(real_sales(name, arguments.regions), seeds_of(arguments)))
        ours, singles = (
            pd.DataFrame(map(read_by_mmm, cases)),
            pd.DataFrame(map(_single_errors, cases)).apply(rms),
        )
        by_size = ours["held"].groupby([len(case.tested) for case in cases]).mean()
        rows[name] = {
            "runs": len(cases),
            "held": ours["held"].mean(),
            **dict(zip(("held_one", "held_few", "held_many"), by_size, strict=True)),
            "mmm": rms(ours["error"]),
            "over_the_best": rms(ours["error"]) / singles.min(),
            **singles,
        }
    report("planted", rows, arguments)


if __name__ == "__main__":
    main()
