"""YAML as plain data that remembers the line of every setting."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mmm.config.files import MEGABYTE, read_text
from mmm.errors import InputError

MOST_BYTES = MEGABYTE // 4
MOST_LEVELS = 20
MOST_VALUES = 100_000
KeyPath = tuple[str | int, ...]

_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_FRACTIONAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INFINITIES = {".inf": float("inf"), "+.inf": float("inf"), "-.inf": float("-inf")}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_SYNTAX_HINTS = {
    "escape": "Write a Windows path with forward slashes, or in single quotes.",
    "another document": "Keep one document: remove the `---`.",
    "alias": "Define the anchor first, or put quotes round text that starts with `*`.",
    "cannot start any token": "Remove it, or put quotes round the text.",
    "flow": "Close every bracket, and put commas between the items.",
    "quoted scalar": "Close the quote.",
}
_USUAL_HINT = (
    "Line it up with its neighbours, put a space after each key's colon, and quote text that has one."
)


@dataclass
class Document:
    """A YAML file's content."""

    name: str
    content: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def line(self, path: KeyPath) -> int:
        """The line of a setting or, if it isn't there, of its block; 0 for none."""
        return self.lines.get(path) or (self.line(path[:-1]) if path else 0)

    def place(self, path: KeyPath) -> str:
        """Such as `demo.yaml, line 7, media.tv.adstock`."""
        line = self.line(path)
        parts = [self.name, f"line {line}" if line else "", dotted(path)]
        return ", ".join(filter(None, parts)) or "The config"


def read_document(path: Path) -> Document:
    """Parse a file. Keys are always text, and dates are left for the schema to read."""
    text = _with_spaces(read_text(path, MOST_BYTES))
    document = Document(path.name)
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_problem(path.name, error)) from None
    except yaml.YAMLError:
        raise InputError(
            f"{path.name} has control characters, so it isn't YAML. Save it as plain text."
        ) from None
    except RecursionError:
        raise _too_deep(document) from None
    if root is not None:
        document.content = _Builder(document).build(root, ())
    return document


def dotted(path: KeyPath) -> str:
    """Such as `lift_tests[1].start`; items count from 1."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(
        "."
    )


@dataclass
class _Builder:
    document: Document
    values: int = 0

    def build(self, node: yaml.Node, path: KeyPath, level: int = 0) -> Any:
        self.values += 1
        if level > MOST_LEVELS:
            raise _too_deep(self.document)
        if self.values > MOST_VALUES:
            raise InputError(
                f"{self.document.name} has over {MOST_VALUES:,} values once its aliases are "
                "expanded. Use fewer."
            )
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, level + 1)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.document.lines[(*path, index)] = item.start_mark.line + 1
            return [self.build(item, (*path, index), level + 1) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode) and node.style is None:
            return _typed(node.value, in_list=bool(path) and isinstance(path[-1], int))
        return node.value

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, level: int) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                self._complain(line, "a key must be a plain name. Remove the brackets round it.")
            elif key.value == "<<":
                inherited = self._merged(self.build(value, path, level), line) | inherited
            elif key.value in own:
                here = (*path, key.value)
                self._complain(
                    line, f"{dotted(here)} is already set on line {self.document.lines[here]}. Keep one."
                )
            else:
                self.document.lines[(*path, key.value)] = line
                own[key.value] = self.build(value, (*path, key.value), level)
        return inherited | own

    def _merged(self, blocks: Any, line: int) -> dict[str, Any]:
        blocks = blocks if isinstance(blocks, list) else [blocks]
        if all(isinstance(block, dict) for block in blocks):
            return {key: value for block in reversed(blocks) for key, value in block.items()}
        self._complain(line, "`<<` merges blocks of settings. Give it an alias of one.")
        return {}

    def _complain(self, line: int, message: str) -> None:
        self.document.problems.append(f"{self.document.name}, line {line}: {message}")


def _with_spaces(text: str) -> str:
    """YAML forbids the tabs that editors insert, and misreads the no-break spaces that web pages do."""
    text = text.replace("\xa0", " ")
    one_level = min(re.findall(r"^ +(?=[^\s#])", text, re.MULTILINE), default="  ")
    return text.replace("\t", one_level[:8])


def _typed(text: str, in_list: bool) -> Any:
    """An unquoted value, by YAML 1.2's rules: PyYAML's own make Norway false and 1e-5 a string."""
    word = text.lower()
    if word in _WORDS:
        return _WORDS[word]
    if word in _SWITCHES and text != "NO" and not in_list:
        return _SWITCHES[word]
    if _WHOLE.fullmatch(text):
        return int(text)
    return float(text) if _FRACTIONAL.fullmatch(text) else _INFINITIES.get(word, text)


def _syntax_problem(name: str, error: yaml.MarkedYAMLError) -> str:
    said = ", ".join(filter(None, [error.context, error.problem]))
    unclosed = any(word in said for word in ("flow", "quoted scalar", "simple key"))
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    hint = next((hint for word, hint in _SYNTAX_HINTS.items() if word in said), _USUAL_HINT)
    return f"{name}, line {mark.line + 1 if mark else 1}: this isn't valid YAML ({said}). {hint}"


def _too_deep(document: Document) -> InputError:
    return InputError(
        f"{document.name} is nested over {MOST_LEVELS} levels deep, or contains itself. Flatten it."
    )
