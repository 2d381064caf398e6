"""Any section of settings, from a file or a dict."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from mmm.config.explaining import explain
from mmm.config.fields import ConfigSection
from mmm.config.files import user_path
from mmm.config.yaml_document import Document, read_document
from mmm.errors import InputError, refuse

S = TypeVar("S", bound=ConfigSection)


def load_yaml(path: Path | str, section_class: type[S]) -> S:
    """A YAML file as any section, with its paths taken relative to the file."""
    file = user_path(path)
    section = _validated(read_document(file), section_class)
    return with_paths(section, lambda named: file.parent / user_path(named))


def load_settings(settings: Mapping[str, Any], section_class: type[S]) -> S:
    """A dict as any section."""
    return _validated(Document("", dict(settings)), section_class)


def _validated(document: Document, section_class: type[S]) -> S:
    try:
        section = section_class.model_validate(document.content)
    except ValidationError as error:
        raise InputError(*document.problems, *explain(error, document, section_class)) from None
    refuse(document.problems)
    return section


def with_paths(value: Any, change: Callable[[Path], Any]) -> Any:
    """A copy of some settings with every path in them changed, in the schema's order."""
    if isinstance(value, Path):
        return change(value)
    if isinstance(value, ConfigSection):
        given = {name: with_paths(item, change) for name, item in value if name in value.model_fields_set}
        return value.model_copy(update=given)
    if isinstance(value, dict):
        return {key: with_paths(item, change) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(with_paths(item, change) for item in value)
    return value
