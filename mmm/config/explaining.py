"""Turn pydantic's errors into one plain sentence for each problem."""

import reprlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from mmm.config.yaml_document import Document, KeyPath, dotted
from mmm.errors import suggest

# In the path of a block, these stand for a name that the user chooses and for any item of a list.
_NAME, _ITEM = "NAME", "ITEM"
Blocks = dict[KeyPath, list[str]]

_KINDS = {
    "bool": "true or false",
    "date": "a date such as 2024-01-31",
    "dict": "a block of names",
    "float": "a number",
    "int": "a whole number",
    "list": "a list in [brackets]",
    "model": "a block of settings",
    "path": "a file's path",
    "string": "text",
    "tuple": "a list in [brackets]",
}
_RULES = {
    "finite_number": "must be a finite number",
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "must be below {lt:g}",
    "less_than_equal": "must be at most {le:,g}",
    "too_long": "has too many items: give at most {max_length}",
    "too_short": "has too few items: give at least {min_length}",
}


def explain(error: ValidationError, document: Document, schema: type[BaseModel]) -> list[str]:
    """The problems, in the order of the file."""
    blocks = dict(_blocks(schema, ()))
    by_path: dict[KeyPath, list[ErrorDetails]] = defaultdict(list)
    for details in error.errors():
        by_path[_path_of(details, document.content)].append(details)
    unknown = [path for path, errors in by_path.items() if errors[0]["type"] == "extra_forbidden"]
    sentences: dict[KeyPath, str] = {}
    for path, errors in by_path.items():
        if any(other[: len(path)] == path and other != path for other in by_path):
            continue  # Another arm of a union fitted this value better, and its complaint is the useful one.
        if errors[0]["type"] == "missing" and _is_misspelt(path, unknown):
            continue
        if misplaced := _setting_taken_for_name(path, errors[0], blocks):
            sentences.update([misplaced])
        elif path in unknown:
            sentences[path] = _unknown_key(path, errors[0]["input"], blocks)
        else:
            sentences[path] = _wrong_value(path, errors)
    return [f"{document.place(path)}: {sentences[path]}" for path in sorted(sentences, key=document.line)]


def _path_of(details: ErrorDetails, content: Any) -> KeyPath:
    """The error's location without the labels that pydantic gives to the arms of unions."""
    path: list[str | int] = []
    for part in details["loc"]:
        in_block = isinstance(content, Mapping) and part in content
        if in_block or (isinstance(content, list | tuple) and isinstance(part, int) and part < len(content)):
            path.append(part)
            content = content[part]
    if details["type"] == "missing" and isinstance(details["loc"][-1], str):
        path.append(details["loc"][-1])
    return tuple(path)


def _wrong_value(path: KeyPath, errors: list[ErrorDetails]) -> str:
    value = errors[0]["input"]
    shown = _shown(value)
    for details in errors:
        kind, context = details["type"], details.get("ctx", {})
        if kind == "missing":
            is_key = isinstance(details["loc"][-1], str)
            return (
                f"this is required. Add `{path[-1]}:`."
                if is_key
                else f"{shown} needs two items: [low, high]."
            )
        if kind == "value_error":
            return f"{str(context['error']).rstrip('.')}."
        if kind == "literal_error":
            expected = (each["ctx"]["expected"] for each in errors if each["type"] == kind)
            options = ", ".join(expected).replace(" or ", ", ").replace("'", "").split(", ")
            return f"{shown} is not an option. {suggest(str(value), options)}"
        if kind in _RULES:
            return f"{shown} {_RULES[kind].format(**context)}."
        if kind.split("_")[0] not in _KINDS:
            return f"{shown} can't be used. {details['msg']}."
    wanted = " or ".join(dict.fromkeys(_KINDS[details["type"].split("_")[0]] for details in errors))
    if wanted in ("text", "text or a block of names") and isinstance(value, bool):
        return "this must be text, not yes or no. Put quotes round a name; to go without, remove the line."
    return f"{shown} must be {wanted}."


def _shown(value: Any) -> str:
    if value is None or value == {}:
        return "an empty value"
    if isinstance(value, Mapping):
        return "this block"
    return f'"{value[:60]}"' if isinstance(value, str) else reprlib.repr(value).replace("'", "")


def _unknown_key(path: KeyPath, value: Any, blocks: Blocks) -> str:
    key, here = str(path[-1]), _block_at(path[:-1], blocks)
    valid = blocks.get(here, [])
    if ":" in key:
        return "unknown key. Put a space after the colon."
    if home := _home_of(key, here, blocks):
        return f"this key belongs {home}. Move it, or check its indentation."
    if not get_close_matches(key.casefold(), valid, cutoff=0.75):
        everywhere = {name for names in blocks.values() for name in names}
        if near := get_close_matches(key.casefold(), everywhere - set(valid), n=1, cutoff=0.85):
            return f'unknown key. Did you mean "{near[0]}", {_home_of(near[0], here, blocks)}?'
        if here[-1:] == (_NAME,) and (value is None or isinstance(value, Mapping)):
            return (
                f'unknown key. If it is a name like "{path[-2]}", indent it the same. {suggest(key, valid)}'
            )
    return f"unknown key. {suggest(key, valid)}"


def _setting_taken_for_name(
    path: KeyPath, details: ErrorDetails, blocks: Blocks
) -> tuple[KeyPath, str] | None:
    """A misindented `adstock:` or `controls:` passes for a channel, and only its content is rejected."""
    if details["type"] not in ("extra_forbidden", "model_type"):
        return None
    named = path[:-1] if details["type"] == "extra_forbidden" else path
    block = _block_at(named, blocks)
    if block[-1:] != (_NAME,):
        return None
    name = str(named[-1])
    if name in blocks[block]:
        return named, f"this key belongs under one of the names in {dotted(named[:-1])}. Indent it further."
    # `search` is both a section and a usual channel: only the section's own keys give it away.
    if name in blocks[()] and (named == path or (name,) not in blocks or path[-1] in blocks[(name,)]):
        return named, "this key belongs at the top level. Remove its indentation."
    return None


def _is_misspelt(missing: KeyPath, unknown: list[KeyPath]) -> bool:
    siblings = [str(path[-1]).casefold() for path in unknown if path[:-1] == missing[:-1]]
    is_elsewhere = any(path[-1] == missing[-1] for path in unknown)
    return is_elsewhere or bool(get_close_matches(str(missing[-1]), siblings, cutoff=0.75))


def _home_of(key: str, here: KeyPath, blocks: Blocks) -> str | None:
    """Where the key is valid, nearest to here."""

    def distance(block: KeyPath) -> int:
        shared = sum(block[:end] == here[:end] for end in range(1, min(len(block), len(here)) + 1))
        return len(block) + len(here) - 2 * shared

    homes = [block for block, keys in blocks.items() if key in keys]
    if not homes:
        return None
    home = tuple(part for part in min(homes, key=distance) if part != _ITEM)
    return f"under {dotted(home)}" if home else "at the top level"


def _block_at(path: KeyPath, blocks: Blocks) -> KeyPath:
    for block in blocks:
        if len(block) == len(path) and all(
            part in (given, _ITEM if isinstance(given, int) else _NAME)
            for part, given in zip(block, path, strict=True)
        ):
            return block
    return path


def _blocks(annotation: Any, path: KeyPath) -> Iterator[tuple[KeyPath, list[str]]]:
    """Every block that a schema allows, with its keys."""
    origin = get_origin(annotation)
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        yield path, list(fields)
        for key, field in fields.items():
            yield from _blocks(field.annotation, (*path, key))
    else:
        step = (_NAME,) if origin is dict else (_ITEM,) if origin in (tuple, list) else ()
        for argument in get_args(annotation):
            yield from _blocks(argument, (*path, *step))
