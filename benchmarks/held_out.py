"""How the approximate held-out error follows real backtests: `python -m benchmarks.held_out`."""

import numpy as np
import pandas as pd

import mmm

KINDS = ("retail_peaks", "growth", "promotion_dips", "relaunch", "eventful", "mixed")
SEED = 100
BUDGETS = {
    "search": {"iterations": 20, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 600, "draws": 200},
}
SPECIFICATIONS = {
    "default": {},
    "no season": {"baseline": {"season": False}},
    "rigid": {"baseline": {"trend": False, "sharp": False, "scaling": False}},
}


def errors_on(kind: str) -> pd.DataFrame:
    market = mmm.simulate(kind, SEED)
    runs = {name: mmm.run(market.config | BUDGETS | own, market.data) for name, own in SPECIFICATIONS.items()}
    quick, real = (mmm.compare_models(runs, backtest=backtest).models for backtest in (False, True))
    return pd.DataFrame(
        {
            "kind": kind,
            "model": quick["model"],
            "approximate": quick["held_out_error"],
            "rank": quick["held_out_rank"],
            "backtest": real["held_out_error"],
            "best_backtest": real["held_out_error"][quick["held_out_rank"] == "best"].iloc[0],
        }
    )


def main() -> None:
    table = pd.concat(map(errors_on, KINDS), ignore_index=True)
    print(table.round(3).to_string(index=False))
    pairs = table.merge(table, on="kind").query("model_x < model_y")
    agreed = (pairs["approximate_x"] < pairs["approximate_y"]) == (pairs["backtest_x"] < pairs["backtest_y"])
    worse = table[table["rank"] == "worse"]
    print(
        f"Approximate over real error: {np.exp(np.log(table['approximate'] / table['backtest']).mean()):.2f}"
    )
    print(f"Pairs in the same order: {agreed.sum()} of {len(agreed)}")
    print(f"Called worse, and was: {(worse['backtest'] > worse['best_backtest']).sum()} of {len(worse)}")


if __name__ == "__main__":
    main()
