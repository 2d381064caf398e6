"""Vega and Vega-Lite as one script, for pages to carry."""

import gzip
import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

_CREDIT = "/* Vega and Vega-Lite: (c) University of Washington Interactive Data Lab, BSD-3-Clause. */\n"


@cache
def library_script() -> str:
    """Bundling takes a second, so the result is kept in the user's cache folder, where there is one."""
    return cached_bundle(_cache_folder())


def is_bundled() -> bool:
    return os.path.exists(_bundle_path(_cache_folder()))  # noqa: PTH110 (pathlib raises on a closed folder)


def cached_bundle(folder: Path) -> str:
    path = _bundle_path(folder)
    # gzip's checksum notices a file that was cut short or damaged.
    with suppress(OSError, EOFError, zlib.error):
        if script := gzip.decompress(path.read_bytes()).decode():
            return script
    script = _bundled()
    staged = path.with_name(uuid4().hex)
    with suppress(OSError):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(gzip.compress(script.encode(), compresslevel=1))
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
    return script


def _cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("mmm", appauthor=False)


def _bundle_path(folder: Path) -> Path:
    return folder / f"vega-{version('vl-convert-python')}.js.gz"


def _bundled() -> str:
    from vl_convert import javascript_bundle

    return _CREDIT + javascript_bundle("window.vegaEmbed = vegaEmbed;")
