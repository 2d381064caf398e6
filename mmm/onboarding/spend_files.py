"""Propose the settings and channels of a file of spend."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints, Texts
from mmm.config.files import user_path
from mmm.errors import InputError, suggest
from mmm.inputs.assembly.extra_rows import total_rows
from mmm.inputs.parsing.dates import parse_dates
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.doubts import doubts_about_spend
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.history import History
from mmm.inputs.roles.rivals import rivals_spend
from mmm.inputs.wording import loose
from mmm.onboarding.media_columns import find_spend
from mmm.onboarding.rows import amount_column, campaign_column, channel_column, paid_amount, same_labels
from mmm.onboarding.survey import FileSurvey

_MAPPED_SHARE = 0.8
_INVOICED = vocabulary.VALUE | vocabulary.NET | vocabulary.GROSS | vocabulary.TOTAL | {"base"}


@dataclass
class SpendFileGuess:
    """A block of `data.spend_file`, and what it brings."""

    settings: dict[str, Any]
    days: Days
    channels: dict[str, Floats]
    """Each channel's spend on each of the days."""
    left_out: dict[str, str] = field(default_factory=dict)


def holds_spend(file: FileSurvey) -> bool:
    """An ad export whose spend can't be found counts too: it must be refused, not read as controls."""
    is_export = campaign_column(file, None) or (file.of_kind(Kind.EXPOSURE) and _named_channel(file))
    return bool(
        file.has_media or is_export or (_amounts(file) and not Header(_stem(file)).has(vocabulary.CONTROL))
    )


def propose_spend_file(file: FileSurvey, main: FileSurvey, market: str | None) -> SpendFileGuess:
    settings = side_settings(file, main, market)
    own_market = market and same_labels(main, market, file)
    if market and not own_market:
        settings["national"] = True
    if end := _end_column(file):
        settings["end"] = end
    spend = _amounts(file)
    if not spend:
        return _by_column(file, settings)
    amounts = np.nan_to_num(file.numbers(spend))
    counted = file.dated & ~total_rows(file.table, amounts)
    if spend != "spend":
        settings["spend"] = spend
    if file.headers[spend].has({"micros"}):
        settings["multiply"] = 1e-6
    amounts = amounts * counted * settings.get("multiply", 1)
    codes, labels, naming = _channel_of_each_row(file, own_market, amounts)
    rows = (
        pd.Series(amounts[counted]).groupby([file.days[counted], codes[counted]]).sum().unstack(fill_value=0)
    )
    sums = rows.T.groupby(labels[rows.columns]).sum()
    channels = {str(label): row.to_numpy() for label, row in sums.iterrows() if label and row.any()}
    found = SpendFileGuess(settings | naming, rows.index.to_numpy().astype("datetime64[D]"), channels)
    if len(channels) > 1:
        _drop_totals(found)
        if found.left_out:
            found.settings["ignore"] = list(found.left_out)
    return found


def side_settings(file: FileSurvey, main: FileSurvey, market: str | None) -> dict[str, Any]:
    """Where a file is, and its date and market columns if they differ from the main table's."""
    assert not isinstance(file.source, pd.DataFrame)
    settings: dict[str, Any] = {"path": user_path(file.source)}
    if file.dating != main.dating or len(file.dating) > 1:
        settings |= file.dating
    if market and (own := same_labels(main, market, file)) and own != market:
        settings["market"] = own
    return settings


def _amounts(file: FileSurvey) -> str | None:
    """The one column of spend, unless each channel has its own."""
    spends = file.of_kind(Kind.SPEND)
    has_labels = channel_column(file, None) or campaign_column(file, None)
    if len(spends) + len(file.of_kind(Kind.CHANNEL)) > 2 and not has_labels:
        return None
    if plain := amount_column(file):
        return plain
    if not spends and any(Header(text).has(vocabulary.INVOICE) for text in (_stem(file), *file.headers)):
        return paid_amount(file, [name for name in file.numeric if file.headers[name].is_only(_INVOICED)])
    values = [name for name in file.numeric if file.headers[name].is_only(vocabulary.VALUE)]
    only = spends or values
    return only[0] if len(only) == 1 and (has_labels or not spends) else None


def _by_column(file: FileSurvey, settings: dict[str, Any]) -> SpendFileGuess:
    dated = file.dated
    numbers = {name: file.numbers(name)[dated] for name in file.numeric}
    history = History.of(file.days[dated], np.zeros(dated.sum(), int), numbers)
    spending = find_spend(history, {name: file.headers[name] for name in numbers}, has_other_spend=False)
    if not spending.sure:
        raise InputError(
            f'{file.table.name}: no column looks like spend. Head the amounts "spend". '
            + suggest("", file.numeric)
        )
    unused = {name: f"isn't spend, in {file.table.name}" for name in numbers if name not in spending.sure}
    rivals = rivals_spend(Header(""), {name: file.headers[name] for name in spending.sure})
    unused |= {name: doubt.reason for name, doubt in rivals.items()}
    channels = {name: history.columns[name] for name in spending.sure if name not in rivals}
    found = SpendFileGuess(settings, history.days, channels, left_out=unused | spending.doubtful)
    _drop_totals(found)
    return found


def _drop_totals(file: SpendFileGuess) -> None:
    history = History.of(file.days, np.zeros(len(file.days), int), file.channels)
    for name, doubt in doubts_about_spend(history, {name: Header(name) for name in file.channels}).items():
        file.left_out[name] = doubt.reason
        del file.channels[name]


def _channel_of_each_row(
    file: FileSurvey, market: str | None, amounts: Floats
) -> tuple[Ints, Texts, dict[str, Any]]:
    """Each row's code, each code's channel, and the settings that say so."""
    stem, named = _stem(file), _named_channel(file)
    column = channel_column(file, market)
    if column and (not named or loose(column) == "channel"):
        return *file.coded(column), {} if loose(column) == "channel" else {"channel": column}
    if not named and (campaign := campaign_column(file, market)):
        codes, campaigns = file.coded(campaign)
        if groups := _campaign_groups(pd.Series(np.bincount(codes, amounts), campaigns)):
            channels = {name: channel for channel, names in groups.items() for name in names}
            patterns = {
                channel: _patterns(channel, names, list(channels)) for channel, names in groups.items()
            }
            labels = np.array([channels.get(name, "") for name in campaigns])
            return codes, labels, {"campaign": campaign, "campaigns": patterns}
    name = named or "_".join(re.findall(r"[^\W_]+", stem.casefold())) or "media"
    is_plain = name == stem and not file.table.find("channel")
    return np.zeros(len(amounts), int), np.array([name]), {} if is_plain else {"name": name}


def _stem(file: FileSurvey) -> str:
    return Path(str(file.source)).stem


def _named_channel(file: FileSurvey) -> str:
    return "_".join(word for word in Header(_stem(file)).words if word in vocabulary.CHANNEL)


def _campaign_groups(spend: "pd.Series[float]") -> dict[str, list[str]]:
    """Campaigns by the first channel that they name, if that places most of the spend in several channels."""
    groups: dict[str, list[str]] = {}
    for name in filter(None, map(str, spend.index[spend != 0])):
        channel = next((word for word in Header(name).words if word in vocabulary.CHANNEL), "other")
        groups.setdefault(channel, []).append(name)
    is_placed = spend[groups.get("other", [])].sum() <= (1 - _MAPPED_SHARE) * spend.sum()
    return groups if is_placed and len(groups) > 1 else {}


def _patterns(channel: str, names: list[str], campaigns: list[str]) -> list[str]:
    """A pattern, which takes in next month's campaigns too, if one matches just these names."""
    for pattern in (f"*{channel}*", f"{channel}*"):
        if {name for name in campaigns if fnmatchcase(name.casefold(), pattern)} == set(names):
            return [pattern]
    return names


def _end_column(file: FileSurvey) -> str | None:
    """The column that says to which day a row's amount runs, as in a report by week or a booking."""
    for name in file.textual:
        if file.headers[name].has(vocabulary.ENDS) and Header(file.dating["date"]).has(vocabulary.STARTS):
            ends = parse_dates(file.coded(name)[1], series=True).days[file.coded(name)[0]]
            if (ends >= file.days).all() and (ends > file.days).any():
                return name
    return None
