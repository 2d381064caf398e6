"""How often the report's verdicts on funding are right: `python -m benchmarks.verdicts`."""

import pandas as pd

import mmm

SEEDS = range(1000, 1030)
# The verdicts come from the consensus, which needs the search only for its starting points.
SHORT_SEARCH = {"search": {"iterations": 150, "trials": 1}}


def main() -> None:
    judged = pd.concat(map(judge, SEEDS))
    wording = judged["verdict"].str.replace("(under|over)-funded", "over- or under-funded", regex=True)
    counts = judged.groupby(wording)["right"].agg(channels="size", right="sum")
    print(counts.astype("Int64").assign(right=counts["right"].where(counts.index.str.endswith("funded"))))


def judge(seed: int) -> pd.DataFrame:
    """A channel is truly under-funded when its true marginal ROI is above that of the others together."""
    market = mmm.simulate(seed=seed)
    funding = mmm.report(mmm.run(market.config | SHORT_SEARCH, market.data)).funding.set_index("channel")
    slope, spend = market.curves.loc[1.1] - market.curves.loc[0.9], market.totals["spend"]
    is_under = slope / spend > (slope.sum() - slope) / (spend.sum() - spend)
    return funding.assign(right=(funding["side"] == "under-funded") == is_under)


if __name__ == "__main__":
    main()
