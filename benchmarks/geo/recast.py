"""Recast's scenario: 21 markets, 90 days before and 15 during, and 7.5% more in the median market."""

import numpy as np

import mmm
from benchmarks.geo.cases import Planted, as_table, options, recast_sales, report, seeds_of

_PAST, _LIFT, _TWO_SIDED = 90, 0.075, 1.96


def main() -> None:
    arguments = options(__doc__, 1000).parse_args()
    rows = []
    for seed in seeds_of(arguments):
        sales = recast_sales(np.random.default_rng(seed))
        median = int(np.argsort(sales[:, :_PAST].mean(axis=1))[len(sales) // 2])
        case = Planted(sales, [median], _PAST, _LIFT)
        reading = mmm.read_test(case.config, as_table(case.sales))
        # An effect moves the estimate by exactly itself, so one reading also gives the one without it.
        null, lifted = np.array([reading.effect - case.effect, reading.effect]) / reading.standard_error
        rows.append([null, lifted, reading.relative.value - _LIFT, abs(null) < 1.645])
    null_scores, scores, errors, held = np.array(rows).T
    figures = {
        "runs": len(rows),
        "false_positives": np.mean(np.abs(null_scores) > _TWO_SIDED),
        "power": np.mean(np.abs(scores) > _TWO_SIDED),
        "bias_points": 100 * errors.mean(),
        "bias_error": 100 * errors.std() / np.sqrt(len(rows)),
        "held": held.mean(),
    }
    report("recast", {"mmm": figures}, arguments)


if __name__ == "__main__":
    main()
