"""Propose a short, commented config for a table."""

import json
import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import Config, load_settings
from mmm.config.data import ReadingConfig
from mmm.config.files import user_path
from mmm.errors import InputError
from mmm.inputs import TableSource, read_dataset, read_table
from mmm.inputs.wording import loose, words_of
from mmm.onboarding import vocabulary
from mmm.onboarding.guessing import Roles, guess_date, guess_roles, is_count, stem

_WIDTH = 100
_PLAIN = re.compile(r"(?!(?:null|true|false|yes|no|on|off)$)(?:[^\W\d]|\.{0,2}/)[\w./-]*(?: [\w./-]+)*", re.I)
_TAKEN_NAMES = {"date", "actual", "predicted", "market"}


@dataclass(frozen=True)
class Proposal:
    """A first config. Its guesses need a look before its results are trusted."""

    text: str
    """The YAML, with comments."""
    config: Config
    """The same settings, ready for `mmm.run`."""
    problems: tuple[str, ...]
    """What would stop a run as things stand."""

    def __repr__(self) -> str:
        return self.text


def init(
    data: TableSource,
    *,
    date: str | None = None,
    target: str | None = None,
    market: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    spend_file: Path | str | None = None,
    folder: Path | str = ".",
) -> Proposal:
    """Guess the columns that aren't named. The text's paths are relative to `folder`, its future home."""
    options = ReadingConfig(sheet=sheet, encoding=encoding)
    table = read_table(data, name="the data", expect=filter(None, [date, target, market]), options=options)
    roles = guess_roles(table, date, target, market, has_spend=spend_file is None)
    long_form, channels = _long_form(spend_file, roles) if spend_file else (None, _channels(roles))
    if not channels:
        raise InputError(
            f"{table.name}: no column looks like media spend. End the spend columns' headers with _spend, "
            "or give spend in long form as --spend-file."
        )
    source = {
        "path": None if isinstance(data, pd.DataFrame) else user_path(data),
        "sheet": sheet,
        "encoding": encoding,
        "date": roles.date,
        "target": roles.target,
        "target_type": "conversions" if is_count(roles.target) else "revenue",
        "market": roles.market,
        "population": roles.population,
        "spend_file": long_form,
    }
    settings: dict[str, dict[str, Any]] = {
        "data": {key: value for key, value in source.items() if value},
        "media": channels,
        "organic": {header: {} for header in roles.organic},
        "controls": {header: _control(header) for header in roles.controls if header not in _TAKEN_NAMES},
    }
    given = {key for key, value in {"date": date, "target": target, "market": market}.items() if value}
    config = load_settings(settings, Config)
    text = "\n".join(_lines(settings, roles, given, Path(folder))) + "\n"
    return Proposal(text, config, _problems(config, data))


def _channels(roles: Roles) -> dict[str, dict[str, str]]:
    """Each paid channel under its header's stem, where that is free."""
    stems = ["_".join(stem(header)) for header in roles.paid]
    taken = {*_TAKEN_NAMES, *roles.paid, *roles.organic, *roles.controls, ""}
    channels = {}
    for (spend, exposure), short in zip(roles.paid.items(), stems, strict=True):
        is_shorter = len(stem(spend)) < len(words_of(spend))
        name = short if is_shorter and stems.count(short) == 1 and short not in taken else spend
        channels[name] = ({"spend": spend} if name != spend else {}) | (
            {"exposure": exposure} if exposure else {}
        )
    return channels


def _long_form(path: Path | str, roles: Roles) -> tuple[dict[str, Any], dict[str, dict[str, str]]]:
    """The spend file's settings, and its channels."""
    table = read_table(path)
    found = {
        key: next((header for header in table.headers if words & set(words_of(header))), None)
        for key, words in (("channel", vocabulary.CHANNEL_COLUMN), ("spend", vocabulary.SPEND | {"amount"}))
    }
    if not found["channel"] or not found["spend"]:
        raise InputError(
            f'{table.name} needs a date column, a "channel" column and a "spend" column. Rename them.'
        )
    usual = {"date": roles.date, "channel": "channel", "spend": "spend"}
    named = {"date": guess_date(table), **found}
    settings = {key: header for key, header in named.items() if loose(header or "") != loose(usual[key])}
    labels = np.unique(table.text(found["channel"])).tolist()
    return {"path": user_path(path), **settings}, {label: {} for label in labels if label}


def _control(header: str) -> dict[str, str]:
    return {"sign": "negative"} if set(words_of(header)) - {"avg", "average"} == {"price"} else {}


def _problems(config: Config, data: TableSource) -> tuple[str, ...]:
    try:
        read_dataset(config, data)
    except InputError as error:
        return error.problems
    return ()


def _lines(settings: dict[str, dict[str, Any]], roles: Roles, given: set[str], folder: Path) -> Iterator[str]:
    yield '# Check each line marked "guessed". Then: mmm check FILE, and mmm run FILE --out DIR.'
    yield "data:"
    guessed = {"date", "target", "target_type", "market", "population"} - given
    for key, value in settings["data"].items():
        remark = (
            "guessed: revenue or conversions" if key == "target_type" else "guessed" if key in guessed else ""
        )
        yield _remarked(f"  {key}: {_flow(value, folder)}", remark)
    for section, remark in (
        ("media", "guessed: paid channels; exposure, if named, is modelled in place of spend"),
        ("organic", "guessed: activity without spend"),
        ("controls", "guessed: other drivers; move any that is spend to media"),
    ):
        if settings[section]:
            yield from _section(section, settings[section], remark, folder)
    yield _remarked("# baseline: {holidays: US}", "add your country's holidays")
    yield _remarked("# lift_tests: lift.csv", "columns: channel, start, end, lift, standard_error")
    for reason, headers in roles.left_out.items():
        line = f"Left out, as it {reason}: {', '.join(_flow(header, folder) for header in headers)}"
        yield from textwrap.wrap(line, _WIDTH, initial_indent="# ", subsequent_indent="#   ")


def _section(name: str, entries: dict[str, Any], remark: str, folder: Path) -> Iterator[str]:
    if len(entries) <= 12 or any(entries.values()):
        yield _remarked(f"{name}:", remark)
        yield from (f"  {_flow(key, folder)}: {_flow(value, folder)}" for key, value in entries.items())
        return
    yield _remarked(f"{name}: [", remark)
    line = " "
    for item in (f" {_flow(key, folder)}," for key in entries):
        if len(line + item) > _WIDTH:
            yield line
            line = " "
        line += item
    yield from (line, "  ]")


def _remarked(line: str, remark: str) -> str:
    return f"{line:<30}  # {remark}" if remark else line


def _flow(value: Any, folder: Path) -> str:
    """A value as YAML on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item, folder)}" for key, item in value.items()) + "}"
    text = portable_path(value, folder) if isinstance(value, Path) else value
    if _PLAIN.fullmatch(text):
        return str(text)
    # A JSON string is a YAML string too.
    return json.dumps(text, ensure_ascii=not text.isprintable())


def portable_path(path: Path, folder: Path) -> str:
    """Relative where the two share more than the root, so that a project can be moved as a whole."""
    file, base = path.parent.resolve() / path.name, folder.resolve()
    shares_a_folder = file.parts[:2] == base.parts[:2]
    return Path(os.path.relpath(file, base) if shares_a_folder else file).as_posix()
