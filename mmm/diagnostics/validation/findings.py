"""A validation in plain words."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from mmm.dataset import Finding, Status
from mmm.diagnostics.validation.backtest import NAIVE_RULES, backtest_scores
from mmm.diagnostics.validation.refits import MATERIAL_CHANGE
from mmm.diagnostics.validation.sensitivity import SPEND_NOISE
from mmm.formatting import counted, listed, percent, ratio
from mmm.model import CONSENSUS
from mmm.results import Run
from mmm.results.terms import Terms

TOPICS = {
    "backtest": "Backtest",
    "recovery": "Recovery",
    "placebo": "Placebo",
    "noise": "Spend noise",
    "baseline": "Baseline flexibility",
    "rssd": "DECOMP.RSSD",
    "seed": "Seed",
}
_STABILITY = "Stability over time"
# For each check: what was changed, and what to do if the answer changed with it.
_CHANGES = {
    "backtest": ("With the latest periods left out", "Its effect may be changing, or rest on a few periods."),
    "noise": (
        f"With {SPEND_NOISE:.0%} errors in each period's spend",
        "The figure rests on small wiggles in spend: check that column, and vary the spend more.",
    ),
    "baseline": (
        "With a stiffer and a looser baseline",
        "It competes with trend or season for the same sales: a lift test would settle it.",
    ),
    "rssd": (
        "With DECOMP.RSSD switched the other way, in the pareto model",
        "That figure owes much to the belief that effect follows spend.",
    ),
    "seed": ("With another seed", "Raise consensus.sweeps or, for a ridge model, search.iterations."),
}
_LEAST_COVERAGE = 0.7
# A rule of thumb can win a few quarters by luck, so it must win by these factors.
_BEATEN, _BADLY_BEATEN = 1.1, 2.0
# A placebo's ROI, as a share of the real channels'.
_PLACEBO_NOTHING, _PLACEBO_REVIEW, _PLACEBO_FAIL = 0.1, 0.3, 0.7
_MOST_NAMED = 6


def validation_findings(run: Run, tables: Mapping[str, pd.DataFrame]) -> Iterator[Finding]:
    if "backtest" in tables:
        yield _backtest(tables["backtest"], tables["folds"], run.dataset.calendar.period_name)
    if "recovery" in tables:
        yield _recovery(tables["channels"], tables["recovery"]["variant"].nunique())
    if "placebos" in tables:
        yield _placebo(tables["placebos"])
    if "refits" in tables:
        for check, rows in tables["refits"].groupby("check", sort=False):
            yield _sensitivity(run, str(check), rows.dropna(subset="change"))


def _backtest(periods: pd.DataFrame, folds: pd.DataFrame, period: str) -> Finding:
    scores = backtest_scores(periods)
    rule = min(NAIVE_RULES, key=lambda name: scores[f"{name}_error"])
    error, naive, coverage = scores["error"], scores[f"{rule}_error"], scores["coverage"]
    message = (
        f"Over {counted(len(periods), period)} that it hadn't seen, "
        f"in {counted(len(folds), 'fold')}, the model "
        f"missed by {percent(error)} on average; {NAIVE_RULES[rule]} missed by {percent(naive)}."
    )
    if not np.isnan(coverage):
        message += f" Its 90% intervals held {percent(coverage)} of them."
    if error > _BEATEN * naive:
        status: Status = "fail" if error > _BADLY_BEATEN * naive else "review"
        remedy = "A rule of thumb does better: look for a missing control or a break in the trend."
        return Finding(status, TOPICS["backtest"], f"{message} {remedy}")
    if coverage < _LEAST_COVERAGE:
        remedy = "It is surer than it should be: look for a missing control, or raise baseline.flexibility."
        return Finding("review", TOPICS["backtest"], f"{message} {remedy}")
    return Finding("pass", TOPICS["backtest"], message)


def _recovery(channels: pd.DataFrame, plantings: int) -> Finding:
    parts = [
        f"{grade} for {_named(rows['channel'], map(percent, rows['recovery_error']))}"
        for grade, rows in channels.dropna(subset="measurable")
        .sort_values("recovery_error")
        .groupby("measurable", sort=False)
    ]
    message = (
        f"In {counted(plantings, 'planting')} of known effects on your own spend, they came back "
        f"{'; '.join(parts)}. The figures are typical errors."
    )
    poor = channels["measurable"] == "poorly"
    if not poor.any():
        return Finding("pass", TOPICS["recovery"], message)
    remedy = (
        "This data can't measure a channel that came back poorly: vary its spend, "
        "or let `mmm suggest-test` pick a lift test."
    )
    status: Status = "review" if channels["measurable"].isin(["well", "roughly"]).any() else "fail"
    return Finding(status, TOPICS["recovery"], f"{message} {remedy}")


def _placebo(placebos: pd.DataFrame) -> Finding:
    shares = (placebos["roi"] / placebos["real_roi"]).fillna(0.0)
    message = (
        f"Shuffled copies of {listed(placebos['copied_from'])} earned "
        f"{listed(map(percent, shares))} of the real "
        "channels' return on spend; the truth is nothing."
    )
    if shares.max() <= _PLACEBO_REVIEW:
        return Finding("pass", TOPICS["placebo"], message)
    fooled = placebos[shares > _PLACEBO_REVIEW]
    doubted = placebos["roi_low"] <= _PLACEBO_NOTHING * placebos["real_roi"]
    if shares.max() <= _PLACEBO_FAIL and doubted[fooled.index].all():
        caveat = (
            "Their intervals reach zero, as they should: read a real channel's interval, not only its figure."
        )
        return Finding("note", TOPICS["placebo"], f"{message} {caveat}")
    message += (
        f" A useless channel that spends like {listed(fooled['copied_from'].unique())} would get "
        "credit too, so "
        "a modest return there is no proof of an effect."
    )
    return Finding(
        "fail" if shares.mask(doubted, 0).median() > _PLACEBO_FAIL else "review", TOPICS["placebo"], message
    )


def _sensitivity(run: Run, check: str, rows: pd.DataFrame) -> Finding:
    topic, (changed, remedy) = _STABILITY if check == "backtest" else TOPICS[check], _CHANGES[check]
    moves = rows.sort_values("change", key=np.abs, ascending=False, kind="stable")
    unstable = moves[moves["unstable"]].drop_duplicates("channel")
    if unstable.empty:
        is_small = (moves["change"].abs() <= MATERIAL_CHANGE).all()
        extent = "no channel moved by much" if is_small else "channels moved only within their intervals"
        largest = f" The largest move: {_moves(run, moves.head(1))}." if len(moves) else ""
        return Finding("pass", topic, f"{changed}, {extent}.{largest}")
    message = f"{changed}, the answer changed for {_moves(run, unstable)}."
    if check == "rssd" and run.headline == CONSENSUS:
        return Finding("note", topic, f"{message} The consensus doesn't use DECOMP.RSSD.")
    return Finding("review", topic, f"{message} {remedy}")


def _moves(run: Run, rows: pd.DataFrame) -> str:
    terms = Terms.of(run.structure)
    measure, ends = terms.measure, terms.shown(rows[["reference_roi", "roi"]])
    return _named(rows["channel"], (f"{measure} from {ratio(old)} to {ratio(new)}" for old, new in ends))


def _named(names: pd.Series, figures: Iterator[str]) -> str:
    return listed((f"{name} ({figure})" for name, figure in zip(names, figures, strict=True)), _MOST_NAMED)
