"""Reading back the CSV files that mmm writes, whatever the habits of the user's own files."""

import re
from contextlib import suppress
from pathlib import Path

from mmm.config.files import user_path
from mmm.config.reading import ReadingConfig
from mmm.inputs.files.sources import TableSource
from mmm.output import is_whole

_OPENING_BYTES = 1 << 16
# A point that can't mark thousands.
_FRACTION = re.compile(rb",-?(\d+\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)[,\r\n]")


def reading_of(
    source: TableSource, habits: ReadingConfig, our_header: bytes, *, written_by: str = ""
) -> ReadingConfig:
    """The `habits`, unless the file starts with the pattern `our_header`, as ours and copies of them do.

    `written_by` is the command whose own file, while unedited, is sure to have decimal points.
    """
    if not isinstance(source, Path | str):
        return habits
    path, opening = user_path(source), b""
    with suppress(OSError):  # The reader says what is wrong.
        if path.is_file():  # A pipe can be read only once.
            with path.open("rb") as file:
                opening = file.read(_OPENING_BYTES)
    if not re.match(rb"(\xef\xbb\xbf)?" + our_header, opening):
        return habits
    has_points = _FRACTION.search(opening) or (written_by and is_whole(path.parent, written_by, [path.name]))
    return habits.model_copy(update={"separator": "comma"} | ({"decimal": "point"} if has_points else {}))
