"""Third-party markets in ../shared/harder: error on five of them, and plans in the endogenous worlds.

A plan is one weekly spend a channel for the next 13 weeks, at the last year's total rate, with each channel
at 0.5 to 2 times its mean then. `gain` is its true worth less today's mix's, over the budget, and `regret`
is the best plan's gain less its own.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.businesses import score_case
from benchmarks.cases import SHARED, Case, fingerprint, read_case
from benchmarks.methods import estimates
from benchmarks.scoring import recovery_row, summarise_recovery
from benchmarks.yardstick import Fit, Row, measure, print_summary, yardstick_parser
from mmm.arrays import Floats

FOLDER = SHARED / "harder"
PARTS = ("markets", "untested", "tested")
CHANNELS = ["shopping", "social", "tv"]
PLAN_WEEKS, LAGS = 13, 6
WORLDS_IN_A_SET = 20  # of each kind: the first are for tuning, and the rest held out


@dataclass(frozen=True, eq=False)
class World:
    case: Case
    truth: pd.DataFrame  # by channel: decay, steepness, ceiling and best_weekly

    @property
    def name(self) -> str:
        return self.case.name

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.case.data, self.case.lift_tests)

    @property
    def today(self) -> pd.Series:
        return self.case.data[CHANNELS].tail(52).mean()

    def response(self, channel: str, spend: Floats) -> Floats:
        decay, steepness, ceiling = self.truth.loc[channel, ["decay", "steepness", "ceiling"]]
        weights = decay ** np.arange(LAGS)
        return ceiling * np.tanh(steepness * np.convolve(spend, weights / weights.sum()) / 2)

    def gain(self, weekly: pd.Series) -> float:
        return (self._worth(weekly) - self._worth(self.today)) / (PLAN_WEEKS * self.today.sum())

    def _worth(self, weekly: pd.Series) -> float:
        """With carryover from the history, and into weeks without spend after the plan."""
        return sum(
            self.response(name, np.r_[self.case.data[name], np.full(PLAN_WEEKS, weekly[name])]).sum()
            for name in CHANNELS
        )


def read_worlds(count: int, *, held_out: bool, tested: bool) -> list[World]:
    """`count` of each kind."""
    folder = FOLDER / "endogenous"
    if not folder.is_dir():
        return []
    data = pd.read_csv(folder / "data.csv", parse_dates=["date"], index_col="world")
    tests = pd.read_csv(folder / "lift.csv", parse_dates=["start", "end"], index_col="world")
    config = {"data": {"date": "date", "target": "sales"}, "media": CHANNELS, "controls": ["promo", "price"]}
    worlds = []
    for kind, truths in pd.read_csv(folder / "truth.csv").groupby("kind"):
        for number in truths["world"].unique()[held_out * WORLDS_IN_A_SET :][:count]:
            truth = truths[truths["world"] == number].set_index("channel")
            label = f"{kind}, {'tested' if tested else 'untested'}"
            case = Case(
                f"{label.replace(', ', '-')}-{number}",
                label,
                data.loc[number].reset_index(drop=True),
                config,
                tests.loc[number].reset_index(drop=True) if tested else None,
                truth["contribution"].to_dict(),
                {},
            )
            worlds.append(World(case, truth))
    return worlds


def score_world(world: World, fit: Fit) -> Row:
    case, today = world.case, PLAN_WEEKS * world.today
    scenario = {
        "dates": f"next {PLAN_WEEKS}",
        "budget": float(today.sum()),
        "channels": {name: {"min": 0.5 * spend, "max": 2 * spend} for name, spend in today.items()},
        "pattern": "even",
    }
    answer = fit(case.config, case.data, case.lift_tests, allocate=scenario)
    planned = answer["plan"].set_index("channel")["planned_spend"]
    if not np.isclose(planned.sum(), today.sum(), rtol=1e-3):
        raise SystemExit(f"{case.name}: the plan spends {planned.sum():g} of a budget of {today.sum():g}.")
    gain = world.gain(planned / PLAN_WEEKS)
    plan = {"gain": gain, "regret": world.gain(world.truth["best_weekly"]) - gain}
    return plan | recovery_row(case, estimates(answer["channels"])) | {"cpu": answer["cpu_seconds"]}


def summarise_worlds(rows: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([rows, rows.assign(kind=rows["kind"].str.replace(r"\w+,", "both,", regex=True))])
    plans = both.groupby("kind").agg(
        gain=("gain", "mean"),
        gain_se=("gain", "sem"),
        regret=("regret", "mean"),
        regret_se=("regret", "sem"),
    )
    return plans.join(summarise_recovery(both))


def main() -> None:
    parser = yardstick_parser(__doc__, seeds=10)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if not 0 < options.seeds <= WORLDS_IN_A_SET:
        parser.error(f"--seeds is {options.seeds}. A set has 1 to {WORLDS_IN_A_SET} worlds of each kind.")
    if "markets" in options.parts:
        cases = [read_case(path.parent) for path in sorted(FOLDER.glob("*/truth.json"))]
        print_summary(measure("harder", cases, score_case, options), summarise_recovery)
    if parts := [part for part in options.parts if part != "markets"]:
        worlds = [
            world
            for part in parts
            for world in read_worlds(options.seeds, held_out=options.held_out, tested=part == "tested")
        ]
        print_summary(measure("endogenous", worlds, score_world, options), summarise_worlds)


if __name__ == "__main__":
    main()
