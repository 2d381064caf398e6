"""Where a saved run's input files are.

model.json gets shared, so it holds only their names. The folder's manifest holds the way to each, relative
to the folder, so that a project can be moved or copied whole.
"""

import os
from pathlib import Path

from mmm.config import Config
from mmm.config.fields import ConfigSection
from mmm.config.sections import with_paths
from mmm.output import Manifest


def names_only(config: Config) -> Config:
    return with_paths(config, lambda path: Path(path.name))


def relative_paths(config: ConfigSection, folder: Path) -> list[str]:
    paths: list[Path] = []
    with_paths(config, paths.append)
    return [_relative(path.parent.resolve() / path.name, folder.resolve()) for path in paths]


def located(config: Config, folder: Path) -> Config:
    """A stored config with its files' places, as far as its folder knows them."""
    known = [Path(os.path.normpath(folder.resolve() / way)) for way in Manifest.read(folder, "run").inputs]

    def place(name: Path) -> Path:
        # Two files may share a name. They come in the order in which they were listed.
        index = next((index for index, path in enumerate(known) if Path(path.name) == name), None)
        return name if index is None else known.pop(index)

    return with_paths(config, place)


def found_near(config: Config, table: object) -> Config:
    """If a run's folder was moved alone, a file that it has lost may be beside the new table."""
    if not isinstance(table, str | Path):
        return config

    def place(path: Path) -> Path:
        near = Path(table).parent / path.name
        return near if near.exists() and not (path.is_absolute() and path.exists()) else path

    return with_paths(config, place)


def _relative(path: Path, folder: Path) -> str:
    """On Windows there is no way from one drive to another."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
