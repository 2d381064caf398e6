"""The config's schema, and loading it from YAML."""

from mmm.config.loading import ConfigSource, load_config
from mmm.config.schema import Config
from mmm.config.sections import load_settings, load_yaml

__all__ = ["Config", "ConfigSource", "load_config", "load_settings", "load_yaml"]
