"""The config reference, from the schema: `python -m mmm.config.reference > docs/config.md`."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from mmm.config.fields import ConfigSection
from mmm.config.meanings import meanings
from mmm.config.schema import Config

_INTRODUCTION = """\
# Config reference

Only `data.path`, `data.date`, `data.target` and `media` are required. [`configs/`](../configs) has an example
for each main use, and [Your data](data.md) explains how tables are read.

```yaml
data: {path: sales.csv, date: date, target: revenue}
media: [tv, search, social]
```

A transform's parameter is searched when it is a pair and fixed when it is a number.
[The method](method.md#transforms) gives the default ranges. This page is generated from the schema.
"""


def reference() -> str:
    return "\n".join([_INTRODUCTION, *_tables(Config, "", set())])


def _tables(section: type[ConfigSection], path: str, seen: set[type[ConfigSection]]) -> Iterator[str]:
    yield f"## {f'`{path}`' if path else 'Top level'}\n\n| Key | Default | Meaning |\n|---|---|---|"
    described = meanings(section)
    for name, field in section.model_fields.items():
        choices = dict.fromkeys(f"`{each}`" for kind in _parts(field.annotation) for each in _choices(kind))
        meaning = " ".join(described[field.alias or name].split())
        meaning += f" One of {', '.join(choices)}." if choices else ""
        yield f"| `{field.alias or name}` | {_default(field)} | {meaning} |"
    yield ""
    for name, field in section.model_fields.items():
        for kind in _parts(field.annotation):
            if isinstance(kind, type) and issubclass(kind, ConfigSection) and kind not in seen:
                seen.add(kind)
                suffix = ".NAME" if get_origin(field.annotation) is dict else ""
                yield from _tables(kind, f"{path}.{name}{suffix}".lstrip("."), seen)


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for part in get_args(annotation):
        yield from _parts(part)


def _choices(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.default
    if isinstance(value, ConfigSection) or value in (None, (), {}, (None, None)):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


if __name__ == "__main__":
    print(reference(), end="")
