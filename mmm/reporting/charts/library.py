"""Vega and Vega-Lite as one script, for pages to carry."""

import gzip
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
    from platformdirs import user_cache_path

    return cached_bundle(user_cache_path("mmm", appauthor=False))


def cached_bundle(folder: Path) -> str:
    path = folder / f"vega-{version('vl-convert-python')}.js.gz"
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


def _bundled() -> str:
    from vl_convert import javascript_bundle

    return _CREDIT + javascript_bundle("window.vegaEmbed = vegaEmbed;")
