"""Guess each column's role from its header and its values."""

import re
from dataclasses import dataclass, field

import numpy as np

from mmm.arrays import Days, Floats, Ints, Texts
from mmm.errors import InputError, refuse, suggest
from mmm.inputs import Table
from mmm.inputs.checks.collinearity import LIKE_THE_TARGET
from mmm.inputs.checks.findings import UNMATCHED_SHARE
from mmm.inputs.parsing.dates import frequency_of, parse_dates
from mmm.inputs.wording import words_of
from mmm.onboarding import vocabulary

_MOST_LABELS = 15
_ROWS_PER_CONTROL = 4


@dataclass
class Roles:
    """Headers by role."""

    date: str
    target: str
    market: str | None = None
    population: str | None = None
    paid: dict[str, str | None] = field(default_factory=dict)
    """Each spend column, with its exposure column."""
    organic: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """By reason."""
    periods: int = 0

    def leave_out(self, header: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(header)


def guess_roles(
    table: Table, date: str | None, target: str | None, market: str | None, has_spend: bool
) -> Roles:
    """Roles for all the columns, keeping those that are given. Without `has_spend`, another file holds it."""
    refuse(
        f'{table.name} has no column "{name}". {suggest(name, table.headers)}'
        for name in (date, target, market)
        if name and not table.find(name)
    )
    date, target, market = (name and table.find(name) for name in (date, target, market))
    date = date or guess_date(table)
    days = parse_dates(table.text(date), series=True).days
    market = market or _guess_market(table, date, days)
    others = [header for header in dict.fromkeys(table.headers) if header not in (date, market)]
    numbers = {header: table.numbers(header) for header in others if table.number_share(header) >= 0.5}
    roles = Roles(date, target or _guess_target(table, numbers), market, periods=len(np.unique(days)))
    markets = table.text(market) if market else np.zeros(len(table), str)
    unassigned = _set_aside(roles, numbers, markets)
    _find_media(roles, unassigned, has_spend)
    _find_controls(roles, unassigned, table, [header for header in others if header not in numbers])
    return roles


def guess_date(table: Table) -> str:
    """The column with the most distinct regular dates."""
    scores = {}
    for header in table.headers:
        if _has(header, vocabulary.DATE) or table.number_share(header) < 0.5:
            days = parse_dates(table.text(header), series=True).days
            if np.isnat(days).mean() < 0.2:
                known = days[~np.isnat(days)]
                scores[header] = (frequency_of(known) is not None, len(np.unique(known)))
    if not scores:
        raise InputError(
            f"{table.name}: no column looks like dates. Write them as 2024-01-31, or name one with --date."
        )
    return max(scores, key=scores.__getitem__)


def stem(header: str) -> list[str]:
    """A header's words without those that say spend or exposure: what names the channel."""
    words = [word for word in words_of(header) if word not in vocabulary.SPEND | vocabulary.EXPOSURE]
    suffixes = vocabulary.SPEND_SUFFIXES | vocabulary.EXPOSURE_SUFFIXES
    return words[:-1] if len(words) > 1 and words[-1] in suffixes else words


def is_count(header: str) -> bool:
    return _has(header, frozenset(vocabulary.COUNTS)) and not _has(header, frozenset(vocabulary.REVENUE))


def _guess_market(table: Table, date: str, days: Days) -> str | None:
    """When dates repeat, the column that tells their rows apart."""
    if len(np.unique(days)) > 0.75 * len(days):
        return None
    for header in sorted(table.headers, key=lambda header: not _has(header, vocabulary.MARKET)):
        if header != date and (_has(header, vocabulary.MARKET) or table.number_share(header) < 0.5):
            labels = table.text(header)
            if _has(header, vocabulary.CHANNEL_COLUMN) and not _has(header, vocabulary.MARKET):
                raise InputError(
                    f'{table.name} has a row for each date and "{header}". Give it as --spend-file, '
                    "beside a file "
                    "with one row for each date and the target; if these are markets, name them "
                    "with --market."
                )
            if len(set(zip(days.tolist(), labels, strict=True))) > 0.95 * len(days):
                return header
    return None


def _guess_target(table: Table, numbers: dict[str, Floats]) -> str:
    names = vocabulary.REVENUE + vocabulary.COUNTS
    ranks = {
        header: (rank, len(words_of(header)))
        for rank, name in reversed(list(enumerate(names)))
        for header in numbers
        if name in words_of(header)
        and not _has(header, vocabulary.OUTSIDE | vocabulary.RATE | vocabulary.SPEND)
    }
    if not ranks:
        raise InputError(
            f"{table.name}: no header looks like sales or conversions. Name the column to explain "
            "with --target. " + suggest("", numbers)
        )
    return min(ranks, key=ranks.__getitem__)


def _set_aside(roles: Roles, numbers: dict[str, Floats], markets: Texts) -> dict[str, Floats]:
    """The numeric columns that could be drivers."""
    market = np.unique(markets, return_inverse=True)[1]
    target = _within_markets(numbers.get(roles.target, np.zeros(len(markets))), market)
    drivers = {}
    for header, values in numbers.items():
        if header == roles.target:
            continue
        changes = _within_markets(values, market)
        is_outcome = _has(header, vocabulary.OUTCOME) and not _has(
            header, vocabulary.OUTSIDE | vocabulary.CONTROL
        )
        if roles.market and not roles.population and _has(header, vocabulary.POPULATION):
            roles.population = header
        elif not changes.any():
            roles.leave_out(header, "never changes")
        elif not _is_spend(header) and (is_outcome or abs(changes @ target) > LIKE_THE_TARGET):
            roles.leave_out(header, "looks like the target in disguise")
        elif set(words_of(header)) <= vocabulary.CALENDAR or _counts_rows(values):
            roles.leave_out(header, "counts time or rows")
        else:
            drivers[header] = values
    return drivers


def _find_media(roles: Roles, columns: dict[str, Floats], has_spend: bool) -> None:
    """Move spend, exposure and organic columns out of `columns`."""
    amounts = [
        header
        for header, values in columns.items()
        if (values < 0).mean() < 0.1 and not _has(header, vocabulary.OUTSIDE) and not _is_flag(values)
    ]
    rates = [header for header in amounts if _has(header, vocabulary.RATE) and _has(header, _MEDIA_WORDS)]
    amounts = [header for header in amounts if header not in rates]
    exposures = [header for header in amounts if _is_exposure(header) or _has(header, vocabulary.ORGANIC)]
    spends = _spend_columns(amounts, exposures) if has_spend else []
    exposures = [header for header in exposures if header not in spends]
    for header in spends:
        others = sum(np.nan_to_num(columns[other]) for other in spends if other != header)
        if len(spends) > 2 and (
            set(stem(header)) <= vocabulary.TOTAL or np.allclose(columns[header], others, 0.01)
        ):
            roles.leave_out(header, "is a total of other columns")
        else:
            own = [other for other in exposures if stem(other) == stem(header) and _is_exposure(other)]
            own = [other for other in own if _covers(columns[other], columns[header])]
            roles.paid[header] = min(own, key=lambda other: "click" in other.lower(), default=None)
    paid_stems = [stem(header) for header in spends]
    for header in [*rates, *exposures]:
        if header in rates or (stem(header) in paid_stems and header not in roles.paid.values()):
            roles.leave_out(header, "is a second or incomplete measure of a channel")
        elif header not in roles.paid.values():
            roles.organic.append(header)
    for header in [*spends, *rates, *exposures]:
        del columns[header]


def _spend_columns(amounts: list[str], exposures: list[str]) -> list[str]:
    """Those that say so, and those named after a channel; failing both, all that aren't known controls."""
    marked = [stem(header) for header in amounts if _is_spend(header)]
    plain = [
        header
        for header in amounts
        if header not in exposures and not _has(header, vocabulary.CONTROL) and stem(header) not in marked
    ]
    named = [header for header in plain if _has(header, vocabulary.CHANNEL)]
    return [header for header in amounts if _is_spend(header) or header in named] or plain


def _find_controls(roles: Roles, numbers: dict[str, Floats], table: Table, texts: list[str]) -> None:
    for header, values in numbers.items():
        if np.isnan(values).any():
            roles.leave_out(header, "has blank or unreadable cells")
        elif len(roles.controls) >= roles.periods // _ROWS_PER_CONTROL:
            roles.leave_out(header, "is more than the rows can support")
        else:
            roles.controls.append(header)
    for header in texts:
        labels = len(np.unique(table.text(header)))
        if header == roles.target:
            continue
        if set(words_of(header)) <= vocabulary.CALENDAR | vocabulary.DATE:
            roles.leave_out(header, "counts time or rows")
        elif 1 < labels <= min(_MOST_LABELS, roles.periods // _ROWS_PER_CONTROL):
            roles.controls.append(header)
        else:
            roles.leave_out(header, "never changes" if labels == 1 else "is free text")


_MEDIA_WORDS = vocabulary.CHANNEL | vocabulary.SPEND | vocabulary.EXPOSURE | {"cpc", "cpm", "cpv", "ctr"}


def _has(header: str, words: frozenset[str]) -> bool:
    return any(re.sub(r"\d+$", "", word) in words for word in words_of(header))


def _is_spend(header: str) -> bool:
    return _has(header, vocabulary.SPEND) or _ends_with(header, vocabulary.SPEND_SUFFIXES)


def _is_exposure(header: str) -> bool:
    return _has(header, vocabulary.EXPOSURE) or _ends_with(header, vocabulary.EXPOSURE_SUFFIXES)


def _ends_with(header: str, suffixes: frozenset[str]) -> bool:
    return header.rpartition("_")[2].lower() in suffixes and "_" in header


def _covers(exposure: Floats, spend: Floats) -> bool:
    """Whether nearly all of the spend has exposure. The rest would be modelled as having no effect."""
    return bool(np.nansum(spend[~(exposure > 0)]) <= UNMATCHED_SHARE * np.nansum(spend))


def _is_flag(values: Floats) -> bool:
    return bool(np.isin(np.nan_to_num(values), (0, 1)).all())


def _counts_rows(values: Floats) -> bool:
    return bool((np.abs(np.diff(values)) == 1).mean() > 0.9) and not _is_flag(values)


def _within_markets(values: Floats, market: Ints) -> Floats:
    """Deviations from each market's mean, at unit length, so that a dot product is a correlation."""
    filled = np.nan_to_num(values)
    changes = filled - (np.bincount(market, filled) / np.bincount(market))[market]
    length = np.linalg.norm(changes)
    return changes / length if length > 1e-9 * np.linalg.norm(filled) else np.zeros_like(changes)
