"""A proposal as YAML that a person can read and change."""

import json
import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_WIDTH = 100
_PLAIN = re.compile(r"(?!(?:null|true|false|yes|no|on|off)$)(?:[^\W\d]|\.{0,2}/)[\w./-]*(?: [\w./-]+)*", re.I)
_SECTIONS = {
    "media": "guessed: paid channels; exposure, if named, is modelled in place of spend",
    "organic": "guessed: activity without spend",
    "funnel": "guessed: what media moves on the way to the target",
    "controls": "guessed: other drivers; move any that is spend to media",
}


def config_text(
    settings: dict[str, dict[str, Any]], remarks: dict[str, str], notes: list[str], folder: Path
) -> str:
    """`remarks` stand beside the keys of `data`, and `notes` at the end. Paths are relative to `folder`."""
    lines = ['# Check each line marked "guessed". Then: mmm check FILE, and mmm run FILE --out DIR.', "data:"]
    for key, value in settings["data"].items():
        first, *rest = _entry(key, value, "  ", folder)
        lines += [_remarked(first, remarks.get(key, "")), *rest]
    for section, remark in _SECTIONS.items():
        if settings[section]:
            lines.extend(_section(section, settings[section], remark, folder))
    lines.append(_remarked("# baseline: {holidays: US}", "add your country's holidays"))
    lines.append(_remarked("# lift_tests: lift.csv", "columns: channel, start, end, lift, standard_error"))
    for note in notes:
        printable = "".join(letter if letter.isprintable() else " " for letter in note)
        lines.extend(
            textwrap.wrap(
                printable, _WIDTH, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False
            )
        )
    return "\n".join(lines) + "\n"


def _entry(key: str, value: Any, indent: str, folder: Path) -> Iterator[str]:
    """On one line if it fits, except for a list of blocks."""
    head, is_blocks = f"{indent}{_flow(key, folder)}:", isinstance(value, list) and isinstance(value[0], dict)
    line = f"{head} {_flow(value, folder)}"
    if not (value and isinstance(value, dict | list)) or (len(line) <= _WIDTH and not is_blocks):
        yield line
        return
    yield head
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _entry(name, item, f"{indent}  ", folder)
        return
    for item in value:
        line = f"{indent}  - {_flow(item, folder)}"
        if len(line) <= _WIDTH or not is_blocks:
            yield line
            continue
        first, *rest = (each for name in item for each in _entry(name, item[name], f"{indent}    ", folder))
        yield from (f"{indent}  - {first.lstrip()}", *rest)


def _section(name: str, entries: dict[str, Any], remark: str, folder: Path) -> Iterator[str]:
    if len(entries) <= 12 or any(entries.values()):
        yield _remarked(f"{name}:", remark)
        for key, value in entries.items():
            yield from _entry(key, value, "  ", folder)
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
        return (
            "{"
            + ", ".join(f"{_flow(key, folder)}: {_flow(item, folder)}" for key, item in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(_flow(item, folder) for item in value) + "]"
    if isinstance(value, bool | float):
        return json.dumps(value).removesuffix(".0")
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
