"""Which decisions hold in every model."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.formatting import listed, whole_percent
from mmm.model_comparison.entries import Entry
from mmm.results.estimate import per
from mmm.results.profit import Margin
from mmm.results.tables import marginal_totals

LIKELY = 0.75
MORE, LESS, PAYS, LOSES = "more in all", "less in all", "pays in all", "loses in all"
DISAGREE, UNCLEAR, DISTRUSTED = "they disagree", "not settled", "not trusted"


def marginal_draws(entry: Entry) -> Floats:
    """(draws, paid channels): marginal ROI. One ridge model is a single draw."""
    dataset = entry.run.dataset
    slopes = marginal_totals(entry.run.model, entry.rows).sum(axis=1)[:, : len(dataset.paid)]
    return per(slopes, dataset.spend[..., entry.rows].sum(axis=(0, 2)))


def chances(entry: Entry, marginals: Floats, margin: Margin | None) -> dict[str, Floats]:
    """For each paid channel: that its next unit of spend beats the others', and that its spend paid back."""
    model, dataset = entry.run.model, entry.run.dataset
    spend = dataset.spend[..., entry.rows].sum(axis=(0, 2))
    slopes = np.nan_to_num(marginals) * spend
    gaps = marginals - per(slopes.sum(axis=1, keepdims=True) - slopes, spend.sum() - spend)
    found = {"chance_more": _chance(gaps)}
    if margin:
        effects = model.window_totals if entry.rows == dataset.window else model.totals(entry.rows)
        found["chance_pays"] = _chance(per(margin.profit(effects.sum(axis=1)[:, : len(spend)], spend), spend))
    return found


def decision_table(channels: pd.DataFrame) -> pd.DataFrame:
    """model_decisions.csv, from the rows of model_channels.csv for the channels that every model has."""
    by_channel = channels.groupby("channel", sort=False)
    table = by_channel["roi"].agg(lowest_roi="min", highest_roi="max")
    is_distrusted = table.index.isin(channels["channel"][channels["trust"] == "low"])
    questions = {"budget": ("chance_more", MORE, LESS), "payback": ("chance_pays", PAYS, LOSES)}
    for question, (name, yes, no) in questions.items():
        if name in channels:
            low, high = by_channel[name].min(), by_channel[name].max()
            sides = [low >= LIKELY, high <= 1 - LIKELY, (high >= LIKELY) & (low <= 1 - LIKELY)]
            table[question] = np.select([is_distrusted, *sides], [DISTRUSTED, yes, no, DISAGREE], UNCLEAR)
            table[f"lowest_{name}"], table[f"highest_{name}"] = low, high
    return table.reset_index()


def decision_sentences(decisions: pd.DataFrame, marginals: list[pd.DataFrame]) -> list[str]:
    """`marginals` are each model's draws, for the same channels."""

    def named(question: str, answer: str) -> str:
        return listed(decisions["channel"][decisions[question] == answer]) if question in decisions else ""

    moves = [
        f"{words} {names}"
        for words, side in (("more to", MORE), ("less to", LESS))
        if (names := named("budget", side))
    ]
    sentences = [
        f"Every model would give {', and '.join(moves)}."
        if moves
        else "No change to a channel's budget holds in every model."
    ]
    worded = {
        ("budget", DISAGREE): "They disagree on whether {} should get more or less.",
        ("payback", PAYS): "In all of them, {} probably paid back.",
        ("payback", LOSES): "In all of them, {} probably did not pay back.",
        ("payback", DISAGREE): "They disagree on whether {} paid back.",
        ("budget", DISTRUSTED): "At least one model can't be trusted on {}.",
    }
    sentences += [text.format(named(*key)) for key, text in worded.items() if named(*key)]
    trusted = list(decisions["channel"][decisions["budget"] != DISTRUSTED])
    return sentences + _surest_move([each[trusted] for each in marginals]) if trusted else sentences


def _surest_move(marginals: list[pd.DataFrame]) -> list[str]:
    with_draws = [each.to_numpy() for each in marginals]
    worst = np.min([np.nan_to_num(_chance(each[:, :, None] - each[:, None])) for each in with_draws], axis=0)
    to, away = np.unravel_index(worst.argmax(), worst.shape)
    if worst[to, away] < LIKELY or min(map(len, with_draws)) == 1:
        return []
    names, chance = marginals[0].columns, whole_percent(min(worst[to, away], 0.99))
    return [
        f"The surest small move is from {names[away]} to {names[to]}: "
        f"each model gives it a chance of at least {chance}."
    ]


def _chance(gaps: Floats) -> Floats:
    """That they are above 0, over the first axis.

    Draws are skewed, so a channel about which nothing is known loses more often than not. Where the mean
    points the other way than most draws do, the chance is even.
    """
    share, mean = (gaps > 0).mean(axis=0), gaps.mean(axis=0)
    return np.where(np.isnan(mean), np.nan, np.where((share - 0.5) * mean > 0, share, 0.5))
