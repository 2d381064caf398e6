"""An explanation's drivers and verdict, in words."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from mmm.explanation.bridge import BASELINE, COVERAGE, MARKETS_DRIVER, UNEXPLAINED
from mmm.formatting import amount, in_full, listed, percent
from mmm.planning.display import signed, with_range
from mmm.results.estimate import Estimate
from mmm.results.terms import Terms

_LABELS = {
    "trend": "Underlying trend",
    "peaks": "Yearly peaks",
    "episodes": "One-off episodes",
    "steps": "Lasting steps",
    "events": "Named events",
    MARKETS_DRIVER: "Openings and closings",
    "weekday": "Days of the week",
}
_MEANINGS = {
    "Hidden demand": "swings in demand that no column measures, but that budgets seem to follow",
    "One-off episodes": "passing spells, such as a sale or a closure, that the model credits to no channel",
}
_MOST_NAMED = 3
_WORTH_NAMING = 0.2  # of the largest driver


def labels(table: pd.DataFrame) -> list[str]:
    """For rows of explanation.csv. The user's own names stay as they are."""
    return [
        part_label(name) if kind in (BASELINE, COVERAGE, UNEXPLAINED) else name
        for name, kind in zip(table["driver"], table["kind"], strict=True)
    ]


def part_label(name: str) -> str:
    """For a driver that the model named."""
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def meanings(shown: Iterable[str]) -> str:
    """Of those labels that don't explain themselves."""
    return " ".join(f"{label}: {_MEANINGS[label]}." for label in shown if label in _MEANINGS)


def from_to(before: float, after: float) -> str:
    """With every digit where three wouldn't tell them apart."""
    show = in_full if amount(before) == amount(after) else amount
    return " to ".join(show(round(each) if abs(each) >= 1e3 else each) for each in (before, after))


def change_sentence(target: str, after: float, before: float, names: tuple[str, str], *, is_net: bool) -> str:
    verb, size = "rose" if after >= before else "fell", abs(after - before)
    share = f" ({percent(size / before)})" if before > 0 and not is_net else ""
    return (
        f"In {names[0]}, against {names[1]}, {target} {verb} by {amount(size)}{share}, "
        f"from {from_to(before, after)}."
    )


def drivers_sentence(table: pd.DataFrame) -> str:
    """The largest on each side. One whose interval holds zero is only a perhaps."""
    table = table.assign(label=labels(table), size=table["change"].abs()).sort_values("size", ascending=False)
    table = table[table["size"] > _WORTH_NAMING * table["size"].max()]
    sentences = []
    for sign, words in ((1, "Pushing it up"), (-1, "Pulling it down")):
        rows = table[sign * table["change"] > 0].head(_MOST_NAMED).to_dict("records")
        if rows:
            sentences.append(f"{words}: {listed(map(_named, rows))}.")
    return " ".join(sentences)


def media_sentences(total: pd.DataFrame, terms: Terms) -> list[str]:
    """From the row of explanation_channels.csv for all media."""

    def estimate(name: str) -> Estimate:
        return Estimate.from_columns(total, name).map(lambda values: float(values[0]))

    more = float(total["spend_after"].iloc[0] - total["spend_before"].iloc[0])
    spend = f"{amount(abs(more))} {'more' if more > 0 else 'less'} spend" if more else "the same spend"
    parts = [
        f"{signed(estimate(f'from_{name}').value)} from {name}"
        for name in ("spend", "efficiency", "carryover")
    ]
    sentences = [
        f"On {spend}, paid media's effect on {terms.target} changed by {with_range(estimate('change'))}: "
        f"{listed(parts)}."
    ]
    if terms.margin:
        sentences.append(f"At {terms.margin}, its profit changed by {with_range(estimate('profit_change'))}.")
    return sentences


def _named(row: dict[Any, Any]) -> str:
    if row["kind"] == UNEXPLAINED:
        return f"causes outside the model ({signed(row['change'])})"
    label, is_ours = row["label"], row["kind"] in (BASELINE, COVERAGE)
    perhaps = "perhaps " * (row["change_low"] <= 0 <= row["change_high"])
    return f"{perhaps}{label.lower() if is_ours else label} ({signed(row['change'])})"
