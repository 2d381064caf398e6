"""Which model and plan a page describes, in codes that a reader can match between pages and printouts."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from mmm.formatting import amount
from mmm.model import CONSENSUS
from mmm.results import Run


@dataclass(frozen=True)
class About:
    fit: str = ""
    """The run's code, whichever of its models the page shows."""
    text: str = ""


def about(run: Run, dates: "pd.Series[pd.Timestamp] | None" = None, spend: Iterable[float] = ()) -> About:
    """For a plan, give its `dates` and each paid channel's `spend` over them."""
    model = run.consensus.model if run.consensus else run.search.model(run.search.selected)
    fit = _code(f"{total:.5g}" for total in model.window_totals.sum(axis=(0, 1)))
    name = CONSENSUS if run.model.id == CONSENSUS else f"ridge model {run.model.id}"
    text = f"Model {fit} ({name}), on data to {day_text(run.dataset.calendar.ends[run.dataset.window][-1])}"
    if dates is not None:
        totals, first, last = list(spend), day_text(dates.min()), day_text(dates.max())
        plan = _code([first, last, *(f"{total:.4g}" for total in totals)])
        text += f" · Plan {plan}: {amount(sum(totals))} of spend from {first}"
    return About(fit, text)


def day_text(day: object) -> str:
    return f"{pd.Timestamp(str(day)):%d %b %Y}".lstrip("0")


def days_text(run: Run, rows: slice) -> str:
    return " to ".join(map(day_text, run.dataset.calendar.days_of(rows)))


def _code(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:6].upper()
