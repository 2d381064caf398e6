"""Tests that need no truth, on real businesses: forecasts, planted effects, and rising returns.

A forecast's error is the absolute error of weekly totals over their sum, and overall the files' geometric
mean. A planted effect's is the summed miss over the summed truth, each as a share of its file's sales.
`rising` is the share of spend whose marginal ROI is above its average. Only planted effects have seeds.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.methods import estimates
from benchmarks.real_cases import (
    PLANTED,
    PLANTED_SHARES,
    RealCase,
    held_out_spans,
    real_files,
    with_planted_channel,
)
from benchmarks.real_rivals import FORECASTERS, planted_effects
from benchmarks.scoring import Estimate
from benchmarks.yardstick import (
    RESULTS,
    Fit,
    Row,
    measure,
    print_summary,
    read_rows,
    seeds_of,
    store_row,
    yardstick_parser,
)
from mmm.arrays import Floats

PARTS = ("forecast", "planted", "rising")
RIVALS = RESULTS / "real_rivals.json"


def forecast_row(case: RealCase, predicted: Floats) -> Row:
    actual = case.future[case.target].to_numpy()
    weekly_misses = (predicted - actual).reshape(-1, case.rows_a_week).sum(axis=1)
    return {
        "file": case.file,
        "error": float(np.abs(weekly_misses).sum() / actual.sum()),
        "bias": float(weekly_misses.sum() / actual.sum()),
        "weight": float(actual.sum()),
    }


def score_forecast(case: RealCase, fit: Fit) -> Row:
    answer = fit(case.config, case.data, forecast=case.future[[case.dates.name, *case.drivers]])
    periods, actual = answer["forecast"], case.future[case.target].to_numpy()
    row = forecast_row(case, periods["predicted"].to_numpy())
    if periods["predicted_low"].notna().all():
        row["held"] = float(
            ((periods["predicted_low"] <= actual) & (actual <= periods["predicted_high"])).mean()
        )
    return row | {"cpu": answer["cpu_seconds"]}


def rival_forecasts(case: RealCase) -> dict[str, Row]:
    return {name: forecast_row(case, fitted(case)(case.future)) for name, fitted in FORECASTERS.items()}


def summarise_forecasts(rows: pd.DataFrame) -> pd.DataFrame:
    files = rows["file"]
    table = rows[["error", "bias"]].mul(rows["weight"], axis=0).groupby(files).sum()
    table = table.div(rows["weight"].groupby(files).sum(), axis=0)
    table = table.join(rows.reindex(columns=["held", "cpu"]).groupby(files).mean())
    table.loc["all"] = table.mean().to_dict() | {"error": np.exp(np.log(table["error"]).mean())}
    return table.dropna(axis=1, how="all")


def planted_row(case: RealCase, estimate: Estimate) -> Row:
    real_sales = case.data[case.target].sum() / (1 + case.planted_share)
    found, low, high = (float(each / real_sales) for each in estimate)
    row = {"file": case.file, "planted": case.planted_share, "found": found}
    return (
        row
        if np.isnan(low)
        else row | {"low": low, "high": high, "held": int(low <= case.planted_share <= high)}
    )


def score_planted(case: RealCase, fit: Fit) -> Row:
    answer = fit(case.config, case.data)
    return planted_row(case, estimates(answer["channels"])[PLANTED]) | {"cpu": answer["cpu_seconds"]}


def rival_effects(case: RealCase) -> dict[str, Row]:
    return {name: planted_row(case, Estimate(effect)) for name, effect in planted_effects(case).items()}


def summarise_planted(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.reindex(columns=["planted", "found", "held", "cpu"])
    rows["miss"] = (rows["found"] - rows["planted"]).abs()
    table = rows.groupby("planted").mean()
    table.loc["all"] = rows.mean()
    table.loc["all", "error"] = rows["miss"].sum() / rows["planted"].sum()
    return table.dropna(axis=1, how="all")


def score_rising(case: RealCase, fit: Fit) -> Row:
    answer = fit(case.config, case.data)
    channels = answer["channels"]
    rising = channels["spend"][channels["marginal_roi"] > channels["roi"]].sum() / channels["spend"].sum()
    media_share = channels["contribution"].sum() / case.data[case.target].sum()
    return {"rising": float(rising), "media_share": float(media_share), "cpu": answer["cpu_seconds"]}


def summarise_rising(rows: pd.DataFrame) -> pd.DataFrame:
    figures = {
        "files": len(rows),
        "mostly_rising": (rows["rising"] > 0.5).sum(),
        "rising": rows["rising"].mean(),
    }
    return pd.DataFrame(figures, index=["all"])


def rival_rows(
    cases: list[RealCase], score: Callable[[RealCase], dict[str, Row]], *, refit: bool
) -> pd.DataFrame:
    rows = []
    for case in cases:
        if refit:
            store_row(RIVALS, case.name, {"fingerprint": case.fingerprint, "rivals": score(case)})
        stored = read_rows(RIVALS).get(case.name, {})
        if stored.get("fingerprint") == case.fingerprint:
            rows += [{"method": name, "case": case.name, **row} for name, row in stored["rivals"].items()]
    return pd.DataFrame(rows)


def print_beside_rivals(
    rows: pd.DataFrame, rivals: pd.DataFrame, summarise: Callable[[pd.DataFrame], pd.DataFrame], title: str
) -> None:
    print_summary(rows, summarise, f"{title}: ")
    methods = pd.concat([rows, rivals]).groupby("method", sort=False)
    cases = rows["case"].nunique()
    errors = {name: summarise(own)["error"] for name, own in methods if len(own) == cases}
    table = pd.DataFrame(errors).dropna().round(3).to_string()
    print(f"\n== {title}: the error of each method that has every case\n{table}\n")


def main() -> None:
    files = real_files()
    parser = yardstick_parser(__doc__, seeds=1)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--files", nargs="+", choices=[file.name for file in files], metavar="FILE")
    parser.add_argument("--rivals", action="store_true", help="fit and store the rivals again")
    options = parser.parse_args()
    files = [file for file in files if not options.files or file.name in options.files]
    national = [file for file in files if not file.is_panel]
    if "forecast" in options.parts:
        cases = [case for file in national for case in held_out_spans(file)]
        rows = measure("real_forecast", cases, score_forecast, options)
        print_beside_rivals(
            rows, rival_rows(cases, rival_forecasts, refit=options.rivals), summarise_forecasts, "forecast"
        )
    if "planted" in options.parts:
        cases = [
            with_planted_channel(file, share, seed)
            for file in national
            for seed in seeds_of(options)
            for share in PLANTED_SHARES
        ]
        rows = measure("real_planted", cases, score_planted, options)
        print_beside_rivals(
            rows, rival_rows(cases, rival_effects, refit=options.rivals), summarise_planted, "planted"
        )
    if "rising" in options.parts:
        print_summary(measure("real_rising", files, score_rising, options), summarise_rising, "rising: ")


if __name__ == "__main__":
    main()
