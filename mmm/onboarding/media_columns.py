"""Which of a table's columns are money spent on media, and which measure the same channels."""

from dataclasses import dataclass, field

import numpy as np

from mmm.arrays import Floats
from mmm.inputs.checks.findings import UNMATCHED_SHARE
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.derived import parts_of
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.history import History, unit

MAY_BE_SPEND = "may be spend, but nothing shows that it is money; if so, add it to media"
_MAY_BE_CLAIMED = (
    "may be spend on such campaigns, or the results that a platform claims; if spend, add it to media"
)
_MAY_BE_OTHER_MONEY = "is money, but names no channel as the others do; if it is yours, add it to media"
_IN_STEP = 0.9
_FAR_LARGER = 20
_IDLE_SHARE = 0.1
_MOST_FREQUENCY = 100


@dataclass
class Spending:
    """The columns that are spend, and those that may be, with the reason to leave them out."""

    sure: list[str]
    doubtful: dict[str, str] = field(default_factory=dict)


def find_spend(history: History, headers: dict[str, Header], has_other_spend: bool) -> Spending:
    """Where some headers say that they are spend, the silence of the others counts against them."""
    amounts = {name: header for name, header in headers.items() if _is_amount(history, name, header)}
    marked, named, unknown, attributed = (
        [name for name, header in amounts.items() if header.kind is kind]
        for kind in (Kind.SPEND, Kind.CHANNEL, Kind.UNKNOWN, Kind.ATTRIBUTED)
    )
    found = Spending([])
    if len(named) > len(marked) and all(amounts[name].is_stray for name in marked):
        found.doubtful, marked = dict.fromkeys(marked, _MAY_BE_OTHER_MONEY), []
    found.sure += marked
    for name in named:
        header = amounts[name]
        if any(header.restates(amounts[other]) for other in marked):
            found.doubtful[name] = "is another measure of a paid channel"
        elif header.has(vocabulary.MESSAGES) and (
            marked or has_other_spend or _is_whole(history.columns[name])
        ):
            continue
        elif _is_like_money(history, name, header, marked, named):
            found.sure.append(name)
        else:
            found.doubtful[name] = MAY_BE_SPEND
    for name in unknown:
        if _comes_in_flights(history, name) and not (marked or named or has_other_spend):
            found.sure.append(name)
        elif _comes_in_flights(history, name) or (not marked and _is_sized_like(history, name, named)):
            found.doubtful[name] = MAY_BE_SPEND
    for name in unknown:
        if any(_are_numbered_alike(amounts[name], amounts[other]) for other in found.sure):
            found.sure.append(name)
    for name in attributed:
        if not any(set(amounts[other].stem) & set(amounts[name].stem) for other in marked):
            found.doubtful[name] = _MAY_BE_CLAIMED
    # What adds up to a sum of money is money.
    candidates = [*marked, *named, *unknown, *attributed]
    sure = {*found.sure, *(part for name in marked for part in parts_of(history, name, candidates))}
    doubtful = {name: reason for name, reason in found.doubtful.items() if name not in sure}
    return Spending([name for name in headers if name in sure], doubtful)


def find_exposure(history: History, spend: str, headers: dict[str, Header]) -> str | None:
    """The channel's own impressions or, failing those, its clicks, if they cover nearly all of its spend."""
    money = history.columns[spend]
    own = [
        name
        for name, header in headers.items()
        if header.kind is Kind.EXPOSURE
        and header.is_same_channel(headers[spend])
        and (history.columns[name] >= 0).all()
        and money[history.columns[name] == 0].sum() <= UNMATCHED_SHARE * money.sum()
        and history.columns[name][money == 0].sum() <= _IDLE_SHARE * history.columns[name].sum()
    ]
    return min(
        own,
        key=lambda name: (headers[name].has({"click"}), headers[name].has(vocabulary.CLICKS)),
        default=None,
    )


def find_reach(history: History, spend: str, headers: dict[str, Header]) -> tuple[str, str] | None:
    """The channel's reach and its frequency, if that is 1 or more wherever anyone was reached."""
    reaches = {name: header for name, header in headers.items() if header.has(vocabulary.REACH)}
    if not (reach := find_exposure(history, spend, reaches | {spend: headers[spend]})):
        return None
    for name, header in headers.items():
        own = set(header.stem) - vocabulary.FREQUENCY - {"avg", "average"}
        values = history.columns[name][history.columns[reach] > 0]
        is_possible = len(values) and 1 <= values.min() <= values.max() <= _MOST_FREQUENCY
        if header.has(vocabulary.FREQUENCY) and own == set(headers[spend].stem) and is_possible:
            return reach, name
    return None


def is_organic(history: History, name: str, header: Header) -> bool:
    return (
        header.kind in (Kind.EXPOSURE, Kind.VOLUME, Kind.CHANNEL)
        and _is_amount(history, name, header)
        and (history.columns[name].min() >= 0)
    )


def _is_amount(history: History, name: str, header: Header) -> bool:
    """Spend that the books show as negative counts: it must be refused, and not pass for a control."""
    values = history.columns[name]
    is_signed = (values < 0).mean() >= 0.1 and header.kind is not Kind.SPEND and values.max() > 0
    return not (is_signed or np.isin(values, (0, 1)).all())


def _is_like_money(history: History, name: str, header: Header, marked: list[str], named: list[str]) -> bool:
    values = history.columns[name]
    # A word such as "media" among several unknown ones says little.
    if values.max() <= 1 or (len(header.unknown_words) > 2 and not header.has(vocabulary.CHANNEL)):
        return False
    is_plain = header.is_only(vocabulary.CHANNEL | vocabulary.ADVERTISING | {"brand", "online", "pay"})
    if not marked:
        others = [history.columns[other] for other in named if other != name]
        with_cents = [other.sum() for other in others if not _is_whole(other)]
        is_odd = not is_plain or values.sum() > _FAR_LARGER * sum(with_cents)
        return not (_is_whole(values) and with_cents and is_odd)
    money = history.matrix(marked)
    in_step = (unit(money).T @ unit(values[:, None])).max() > _IN_STEP
    is_counted = _is_whole(values) and not (is_plain and _is_whole(money))
    return not (in_step or is_counted or values.sum() > _FAR_LARGER * money.sum())


def _are_numbered_alike(one: Header, other: Header) -> bool:
    """Such as x1 and x2, which are things of one kind."""
    return (
        one.words[-1:] != other.words[-1:]
        and one.words[:-1] == other.words[:-1]
        and all(header.words[-1].isdecimal() for header in (one, other) if header.words)
    )


def _comes_in_flights(history: History, name: str) -> bool:
    """Off at times and at many levels otherwise, as budgets are, and too large for a share or a depth."""
    values = history.columns[name]
    return bool((values == 0).mean() > _IDLE_SHARE and history.is_continuous(name) and values.max() > 100)


def _is_sized_like(history: History, name: str, spends: list[str]) -> bool:
    """As large as the channels, and as changeable as a budget."""
    values, totals = history.columns[name], history.matrix(spends).sum(axis=0)
    is_as_large = len(totals) > 0 and totals.min() / 5 < values.sum() < 5 * totals.max()
    return bool(is_as_large and history.is_continuous(name) and values.std() > 0.25 * values.mean())


def _is_whole(values: Floats) -> bool:
    return bool((values % 1 == 0).all())
