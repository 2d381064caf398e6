"""What tells a table's rows apart when its dates repeat."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Ints
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.headers import Header, Kind
from mmm.onboarding.survey import FileSurvey

_MOST_CHANNEL_LABELS = 200
_MOST_OWN_WORDS = 2


@dataclass(frozen=True)
class RowsGuess:
    """A table's layout."""

    market: str | None = None
    are_summed: bool = False
    """A date and market have several rows, such as orders or products."""
    is_long: bool = False
    """A row is one channel's or campaign's, so the table is its own spend file."""


def guess_rows(main: FileSurvey, market: str | None, spend_files: list[FileSurvey]) -> RowsGuess:
    repeats = _repeats(main, None)
    channel = channel_column(main, market) or (campaign_column(main, market) if repeats else None)
    is_long = bool(channel and len(main.distinct(channel)) > 1 and amount_column(main) and not spend_files)
    if not repeats:
        return RowsGuess(market, is_long, is_long)
    if not market:
        columns = _market_columns(main)
        if is_long and channel:
            # Labels that mostly have a single channel only name that channel again.
            channels = pd.Series(main.coded(channel)[0])
            columns = [
                name for name in columns if channels.groupby(main.coded(name)[0]).nunique().median() > 1
            ]
        if spend_files:
            # Products are no markets unless spend is split by them too.
            columns = [name for name in columns if any(same_labels(main, name, file) for file in spend_files)]
        whole = [name for name in columns if not _repeats(main, name)]
        places = [name for name in columns if main.headers[name].has(vocabulary.PLACES)]
        market = next(iter(whole or places), None)
    return RowsGuess(market, is_long or _repeats(main, market), is_long)


def market_numbers(survey: FileSurvey, market: str | None) -> Ints:
    return survey.coded(market)[0] if market else np.zeros(len(survey.days), int)


def is_shared(survey: FileSurvey, market: str | None, values: Floats | Ints) -> bool:
    """Whether all the rows of each date and market agree."""
    cells = pd.Series(values).groupby([survey.days, market_numbers(survey, market)])
    return bool((cells.nunique() <= 1).all())


def same_labels(main: FileSurvey, market: str, other: FileSurvey) -> str | None:
    """The other table's column that names the main table's markets."""
    if market in other.headers:
        return market
    wanted = {label.casefold() for label in main.distinct(market)}
    for name in _label_columns(other):
        if len(wanted & {label.casefold() for label in other.distinct(name)}) > len(wanted) / 2:
            return name
    return None


def channel_column(survey: FileSurvey, market: str | None) -> str | None:
    """The column whose labels are channels, by its header or else by the labels themselves."""
    scores = {}
    for name in survey.textual:
        header, labels = survey.headers[name], survey.distinct(name)
        if (
            name == market
            or not 0 < len(labels) <= _MOST_CHANNEL_LABELS
            or name == campaign_column(survey, market)
        ):
            continue
        known = float(np.mean([_names_a_channel(Header(label)) for label in labels]))
        is_type = header.has(vocabulary.CAMPAIGN_COLUMN) and header.has({"type"})
        is_named = is_type or (header.has(vocabulary.CHANNEL_COLUMN) and not header.has(vocabulary.MARKET))
        if is_named or known > 0.5:
            scores[name] = (len(labels) > 1, is_named, header.has({"channel"}), known)
    return max(scores, key=scores.__getitem__, default=None)


def _names_a_channel(label: Header) -> bool:
    """A code such as "actions:offsite_conversion.fb_pixel_purchase" only mentions one."""
    return label.has(vocabulary.CHANNEL | vocabulary.MESSAGES) and len(label.unknown_words) <= _MOST_OWN_WORDS


def campaign_column(survey: FileSurvey, market: str | None) -> str | None:
    words = vocabulary.CAMPAIGN_COLUMN | {"name", "nom", "nombre", "de", "la"}
    named = (name for name in survey.textual if survey.headers[name].has(vocabulary.CAMPAIGN_COLUMN))
    return next((name for name in named if name != market and survey.headers[name].is_only(words)), None)


def amount_column(survey: FileSurvey) -> str | None:
    """The column of spend whose header names no channel."""
    plain = (
        vocabulary.TOTAL
        | vocabulary.ADVERTISING
        | vocabulary.NET
        | vocabulary.GROSS
        | {"actual", "micros", "metrics", "daily", "weekly"}
    )
    spends = [name for name in survey.of_kind(Kind.SPEND) if set(survey.headers[name].stem) <= plain]
    return paid_amount(survey, spends)


def paid_amount(survey: FileSurvey, amounts: list[str]) -> str | None:
    """Net comes before gross. A campaign's budget is a cap, and not what it spent."""

    def doubts(name: str) -> tuple[bool, ...]:
        has = survey.headers[name].has
        return has(vocabulary.PLANNED), has(vocabulary.GROSS), not has(vocabulary.NET)

    return min(amounts, key=doubts, default=None)


def _label_columns(survey: FileSurvey) -> list[str]:
    coded = [
        name
        for name in survey.numeric
        if survey.headers[name].kind in (Kind.UNKNOWN, Kind.CALENDAR)
        and (survey.numbers(name) % 1 == 0).all()
        and (survey.headers[name].has(vocabulary.MARKET) or not _repeats(survey, name))
    ]
    return [*survey.textual, *coded]


def _market_columns(survey: FileSurvey) -> list[str]:
    """Those whose labels each run through most of the dates; the likeliest first."""
    columns = [
        name
        for name in _label_columns(survey)
        if not survey.headers[name].has(vocabulary.DAY | {"weekday", "dow"})
        and (count := len(survey.distinct(name))) > 1
        and _cells(survey, name) > 0.6 * count * survey.periods
    ]
    return sorted(columns, key=lambda name: not survey.headers[name].has(vocabulary.MARKET))


def _cells(survey: FileSurvey, market: str | None) -> int:
    return len(
        pd.unique(
            survey.days.astype(int)[survey.dated] * len(survey.days)
            + market_numbers(survey, market)[survey.dated]
        )
    )


def _repeats(survey: FileSurvey, market: str | None) -> bool:
    """A few repeated dates are a slip, which the reader refuses; many are the table's layout."""
    return _cells(survey, market) <= 0.75 * int(survey.dated.sum())
