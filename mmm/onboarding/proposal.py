"""Propose a short, commented config for a table, or for several."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import Config, load_settings
from mmm.config.files import user_path
from mmm.dataset.calendar import MONTHS_PER_PERIOD
from mmm.errors import InputError, refuse
from mmm.formatting import listed
from mmm.inputs import TableSource, read_dataset
from mmm.inputs.files.sources import reading_files_once
from mmm.inputs.parsing.dates import frequency_of, usual_step
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.rivals import foreign_names
from mmm.inputs.roles.scales import Money, unequal_scales
from mmm.inputs.wording import loose
from mmm.onboarding.config_text import config_text
from mmm.onboarding.guessing import TAKEN_NAMES, Guesser, Roles
from mmm.onboarding.rows import RowsGuess, guess_rows, is_shared, market_numbers
from mmm.onboarding.sorting import Paths, Tables, open_tables
from mmm.onboarding.spend_files import SpendFileGuess, propose_spend_file, side_settings
from mmm.onboarding.survey import FileSurvey
from mmm.onboarding.target import guess_target, is_count, likely_targets

_MOST_MISSING = 0.1
_CLAIMED = (
    "The target is the sum of the channels' rows. If those hold only what each platform claims, give your "
    "own sales as another file."
)
_REMARKS = {
    **dict.fromkeys(("date", "year", "month", "target", "market", "population", "spend_file"), "guessed"),
    "first_date": "give the date of period 1 if you know it; until then, dates are stand-ins",
    "target_type": "guessed: revenue or conversions",
    "multiply": "guessed: from the headers, to put all money in one unit",
    "variables": "guessed: each row holds one variable",
    "sum_rows": "guessed: a date's rows are added up",
    "repeated_over": "guessed: the target is one total, written on each row",
    "missing_periods": "guessed: the missing rows' target is unknown; or zero",
}


@dataclass(frozen=True)
class Proposal:
    """A first config. Its guesses need a look before its results are trusted."""

    text: str
    """The YAML, with comments."""
    config: Config
    """The same settings, ready for `mmm.run`."""
    problems: tuple[str, ...]
    """What would stop a run as things stand."""
    left_out: dict[str, str]
    """The columns that it doesn't use, each with the reason."""
    notes: tuple[str, ...]
    """The comments at the end of the text: what was left out, grouped or chosen among rivals."""

    def __repr__(self) -> str:
        return self.text


@reading_files_once()
def init(
    data: TableSource | Sequence[TableSource],
    *,
    date: str | None = None,
    target: str | None = None,
    market: str | None = None,
    spend: str | Sequence[str] = (),
    unit_cost: Mapping[str, float] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    spend_file: Paths = None,
    controls_file: Paths = None,
    folder: Path | str = ".",
) -> Proposal:
    """Guess the columns that aren't named. The text's paths are relative to `folder`, its future home.

    `unit_cost` gives columns of exposure a price for each unit, where their spend wasn't recorded.
    """
    reading = {key: value for key, value in {"sheet": sheet, "encoding": encoding}.items() if value}
    tables = open_tables(data, spend_file, controls_file, reading, date, target, market)
    main = tables.main
    stated = [main.named(name) for name in ([spend] if isinstance(spend, str) else spend)]
    prices = {main.named(name): price for name, price in (unit_cost or {}).items()}
    stated += list(prices)
    chosen = main.named(target) if target else guess_target(main)
    rows = guess_rows(main, market and main.named(market), tables.spend)
    _refuse_two_roles(main, rows, chosen, stated)
    files = [
        propose_spend_file(file, main, rows.market) for file in ([main] if rows.is_long else tables.spend)
    ]
    roles = Guesser(main, rows, chosen, files, tables.controls).roles(stated, list(prices))
    _refuse_no_media(main, roles)
    roles.spend |= {name: roles.spend[name] * price for name, price in prices.items()}
    settings = {
        "data": _data(tables, rows, chosen, roles, files, reading),
        "media": _channels(roles, prices),
        "organic": {name: {} for name in roles.organic},
        "funnel": {name: {} for name in roles.funnel},
        "controls": {name: _control(Header(name)) for name in roles.controls},
    }
    given = {key for key, value in {"date": date, "target": target, "market": market}.items() if value}
    remarks = {key: remark for key, remark in _REMARKS.items() if key not in given}
    rivals = [name for file in (main, *tables.controls) for name in likely_targets(file) if name != chosen]
    notes = list(_notes(main, roles, [] if target else rivals))
    holders = Counter(loose(label) for file in files for label in file.channels)
    if joined := [name for name in roles.spend if holders[loose(name)] > 1]:
        notes.append(f"Added up from several files; rename any that aren't one channel: {listed(joined)}")
    paid = {name: main.headers[name] for name in roles.spend if name in main.headers and name not in stated}
    if strange := [name for name, words in foreign_names(main.headers[chosen], paid).items() if words]:
        notes.append(f"Taken as your own spend; if one is a rival's, move it to controls: {listed(strange)}")
    if bare := [name for name, header in paid.items() if header.kind is not Kind.SPEND]:
        notes.append(f"Taken for money, though no header says so; move any count to organic: {listed(bare)}")
    if rows.is_long and "repeated_over" not in settings["data"]:
        notes.insert(0, _CLAIMED)
    config = load_settings(settings, Config)
    problems = _problems(config, main.source)
    text = config_text(settings, remarks, notes, Path(folder))
    return Proposal(text, config, problems, roles.left_out, tuple(notes))


def _refuse_two_roles(main: FileSurvey, rows: RowsGuess, target: str, spend: list[str]) -> None:
    uses = Counter([*main.dating.values(), target, rows.market, *spend])
    refuse(f'{main.table.name}: "{name}" has two roles. Give it one.' for name in uses if uses[name] > 1)
    refuse(
        f'{main.table.name}, column "{name}": it holds text, such as "{main.distinct(name)[0]}". '
        "Name a column of numbers."
        for name in (target, *spend)
        if name not in main.numeric
    )
    if rows.is_long and (spend or isinstance(main.source, pd.DataFrame)):
        raise InputError(
            f"{main.table.name} has a row for each date and channel. Give it as a file, without --spend; "
            "if the rows are markets, name their column with --market."
        )


def _refuse_no_media(main: FileSurvey, roles: Roles) -> None:
    measures = main.of_kind(Kind.EXPOSURE) + [
        name for name in main.of_kind(Kind.CHANNEL) if not main.headers[name].has(vocabulary.MESSAGES)
    ]
    if not (roles.groups or set(roles.organic) & set(measures)):
        raise InputError(
            f"{main.table.name}: no column is clearly money spent on media. Name each one that is with "
            f"--spend, or add the files that hold the spend. Its numbers are in {listed(main.numeric, 12)}."
        )


def _data(
    tables: Tables,
    rows: RowsGuess,
    target: str,
    roles: Roles,
    files: list[SpendFileGuess],
    reading: dict[str, str],
) -> dict[str, Any]:
    main = tables.main
    counts = is_count(main.headers[target], main.numbers(target), sum(roles.spend.values()))
    has_several = rows.are_summed and main.periods < main.dated.sum()
    is_repeated = has_several and is_shared(main, rows.market, main.numbers(target))
    multiply = _converted(main, None if counts else target, roles, files)
    blocks = [file.settings | (reading if rows.is_long else {}) for file in files]
    controls = [
        side_settings(file, main, rows.market)
        for file in tables.controls
        if set(file.numeric) & set(roles.controls)
    ]
    settings = {
        "path": None if isinstance(main.source, pd.DataFrame) else user_path(main.source),
        **reading,
        **main.stacking,
        **main.dating,
        "target": target,
        "target_type": "conversions" if counts else "revenue",
        "market": rows.market,
        "population": roles.population,
        "multiply": multiply,
        "sum_rows": rows.are_summed,
        "repeated_over": "rows" if is_repeated else None,
        "missing_periods": "leave_out" if 0 < _missing_share(main, rows) <= _MOST_MISSING else None,
        "spend_file": blocks[0] if len(blocks) == 1 else blocks,
        "controls_file": controls[0] if len(controls) == 1 else controls,
    }
    return {key: value for key, value in settings.items() if value}


def _converted(
    main: FileSurvey, target: str | None, roles: Roles, files: list[SpendFileGuess]
) -> dict[str, float]:
    """The main table's factors that bring all money to one scale. A spend file's go into its settings."""
    money: dict[str | int, Money] = {
        name: Money(main.headers[name], np.nansum(main.numbers(name)), is_target=name == target)
        for name in main.numeric
        if name == target or (name in roles.spend and main.headers[name].kind is not Kind.EXPOSURE)
    }
    for index, file in enumerate(files):
        total = sum(amounts.sum() for amounts in file.channels.values())
        money[index] = Money(Header(file.settings.get("spend", "")), total)
    factors = unequal_scales(money)
    for index, file in enumerate(files):
        file.settings |= {"multiply": factors[index]} if index in factors else {}
    return {name: factor for name, factor in factors.items() if isinstance(name, str)}


def _missing_share(main: FileSurvey, rows: RowsGuess) -> float:
    """Of the periods between each market's first and last."""
    days = main.days[main.dated]
    frequency = frequency_of(days)
    if not frequency or not main.dated.all():
        return 0.0
    months = MONTHS_PER_PERIOD.get(frequency)
    period = (
        days.astype("datetime64[M]").astype(int) // months if months else days.astype(int) // usual_step(days)
    )
    spans = pd.Series(period).groupby(market_numbers(main, rows.market)).agg(["min", "max", "nunique"])
    return float(1 - spans["nunique"].sum() / np.sum(spans["max"] - spans["min"] + 1))


def _channels(roles: Roles, prices: dict[str, float]) -> dict[str, dict[str, Any]]:
    """Each paid channel under its header's stem, where that is free."""
    stems = {
        key: Header(key).short if Header(key).kind is Kind.SPEND or key in prices else key
        for key in roles.groups
    }
    uses = Counter(stems.values())
    taken = {*TAKEN_NAMES, *roles.spend, *roles.organic, *roles.controls, *roles.funnel, ""}
    channels = {}
    for key, members in roles.groups.items():
        first = members[0]
        if len(members) > 1:
            name = f"{key}_group" if key in taken else key
        else:
            name = stems[key] if uses[stems[key]] == 1 and stems[key] not in taken else key
        entry: dict[str, Any] = {
            "spend": members if len(members) > 1 else first if first != name else None,
            "reach" if first in roles.frequency else "exposure": roles.exposure.get(first),
            "frequency": roles.frequency.get(first),
        }
        if first in prices:
            entry = {"exposure": first, "unit_cost": float(prices[first])}
        channels[name] = {setting: value for setting, value in entry.items() if value is not None}
    return channels


def _control(header: Header) -> dict[str, str]:
    is_own_price = header.has(vocabulary.PRICE) and header.is_only(vocabulary.PRICE | {"avg", "average"})
    return {"sign": "negative"} if is_own_price else {}


def _notes(main: FileSurvey, roles: Roles, rivals: list[str]) -> Iterator[str]:
    if not roles.groups:
        yield (
            "No column is clearly money, so the channels get contributions, and no ROI or plans. For those, "
            "name the columns that are with --spend, add the files of spend, or give a rough price: "
            f'--unit-cost "{roles.organic[0]}=PRICE"'
        )
    if rivals:
        yield f"Could be the target instead (--target): {listed(rivals)}"
    if len(roles.groups) < len(roles.spend):
        yield (
            f"{len(roles.spend)} channels are more than {main.periods} periods can tell apart, so the "
            "smaller ones are grouped. Regroup them by how they work."
        )
    for reason in dict.fromkeys(roles.left_out.values()):
        names = [name for name, why in roles.left_out.items() if why == reason]
        yield f"Left out, as it {reason}: {', '.join(names)}"


def _problems(config: Config, data: TableSource) -> tuple[str, ...]:
    try:
        read_dataset(config, data)
    except InputError as error:
        return error.problems
    return ()
