"""Read a config and explain what is wrong with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from mmm.config.schema import Config

ConfigSource = Config | Mapping[str, Any] | str | Path


def load_config(source: ConfigSource) -> Config:
    """A validated config. The paths in a file are taken relative to that file."""
    if isinstance(source, Config):
        return source
    if isinstance(source, Mapping):
        return Config.model_validate(source)
    config = Config.model_validate(yaml.safe_load(Path(source).read_bytes()))
    folder = Path(source).parent
    if isinstance(config.lift_tests, Path):
        config = config.changed(lift_tests=folder / config.lift_tests)
    return config.changed(data={"path": folder / config.data.path}) if config.data.path else config
