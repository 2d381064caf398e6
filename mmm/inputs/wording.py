"""How names are matched, and how lists and counts are put into messages."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from mmm.arrays import Mask
from mmm.dataset import Calendar

_JOINERS = re.compile(r"[\s_\-\u200b\ufeff]+")


def loose(name: str) -> str:
    """A name without its case, spaces, hyphens and underscores."""
    return _JOINERS.sub("", unicodedata.normalize("NFKC", name).casefold())


def words_of(name: str) -> list[str]:
    """The words of `TV_Spend`, `tvSpend` or `tv spend`, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold())


def listed(items: Iterable[object], most: int = 5) -> str:
    """Such as `a, b and c`, or `a, b and 7 more`."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spans(calendar: Calendar, rows: Mask) -> str:
    """The labels of the rows that are marked in any market, with runs as `first to last`."""
    found = np.flatnonzero(np.atleast_2d(rows).any(axis=0))
    runs = np.split(calendar.dates[found], np.flatnonzero(np.diff(found) > 1) + 1)
    return listed(f"{run[0]} to {run[-1]}" if len(run) > 1 else run[0] for run in runs)
