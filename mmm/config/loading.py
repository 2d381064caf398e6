"""Read a config and explain what is wrong with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmm.config.schema import Config
from mmm.config.sections import load_settings, load_yaml
from mmm.errors import InputError

ConfigSource = Config | Mapping[str, Any] | str | Path
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")


def load_config(source: ConfigSource) -> Config:
    """A validated config. The paths in a file are taken relative to that file."""
    if isinstance(source, Config):
        return source
    if isinstance(source, Mapping):
        return load_settings(source, Config)
    if not isinstance(source, str | Path):
        raise InputError(
            f"A config is a YAML file's path, a dict or a Config, not a {type(source).__name__}."
        )
    if Path(source).suffix.lower() in _TABLE_SUFFIXES:
        raise InputError(f"{source} is a table, not a config. `mmm init {source}` proposes a config for it.")
    return load_yaml(source, Config)
