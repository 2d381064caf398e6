"""How names are matched, and how dates are put into messages."""

import re
import unicodedata

import numpy as np

from mmm.arrays import Mask
from mmm.dataset import Calendar, Dataset
from mmm.formatting import listed

_JOINERS = re.compile(r"[\s_\-\u200b\ufeff]+")


def loose(name: str) -> str:
    """A name without its case, spaces, hyphens and underscores."""
    return _JOINERS.sub("", unicodedata.normalize("NFKC", name).casefold())


def words_of(name: str) -> list[str]:
    """The words of `TV_Spend`, `tvSpend` or `tv spend`, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold())


def spans(calendar: Calendar, rows: Mask) -> str:
    """The labels of the rows that are marked in any market, with runs as `first to last`."""
    found = np.flatnonzero(np.atleast_2d(rows).any(axis=0))
    runs = np.split(calendar.dates[found], np.flatnonzero(np.diff(found) > 1) + 1)
    return listed(f"{run[0]} to {run[-1]}" if len(run) > 1 else run[0] for run in runs)


def in_markets(dataset: Dataset, cells: Mask) -> str:
    """Such as ` in north and south`, for a mask with markets first; nothing for a national model."""
    marked = cells.reshape(len(dataset.markets), -1).any(axis=1)
    return f" in {listed(np.array(dataset.markets)[marked])}" if dataset.is_panel else ""
