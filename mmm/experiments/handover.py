"""A geo test's file, for the next command in the loop."""

from pathlib import Path

import yaml

from mmm.config.geo_test import GeoTestConfig
from mmm.config.sections import with_paths
from mmm.results.input_paths import relative_paths


def geo_test_yaml(config: GeoTestConfig, folder: Path, comment: str) -> str:
    """To be saved in `folder`: its paths lead from there."""
    ways = iter(relative_paths(config, folder))
    settings = with_paths(config, lambda _: Path(next(ways))).model_dump(mode="json", exclude_defaults=True)
    return f"# {comment}\n" + yaml.safe_dump(
        settings, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
