"""Names, cut to fit beside a chart."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from mmm.reporting.charts.spec import FONT_SIZE

# Widths in ems, on the generous side for the usual sans-serif fonts.
_NARROW, _BROAD = frozenset("ijlft.,:;'|!() -/"), frozenset("mwMW%@…")
_CONTEXT = 4
"""The characters kept on either side of where names differ."""


def text_width(words: str, size: float = FONT_SIZE) -> float:
    """An estimate in pixels: the reader's font isn't known."""
    return size * sum(map(_ems, words))


def distinct_labels(names: Sequence[str], width: float) -> list[str]:
    """A label for each name, no two alike. Where cutting the middle won't do, the part that differs stays."""
    labels = [_shortened(name, width) for name in names]
    for label in [label for label, count in Counter(labels).items() if count > 1]:
        places = [place for place, one in enumerate(labels) if one == label]
        alike = [names[place] for place in places]
        if len(set(alike)) > 1:
            start = max(_shared_start(alike) - _CONTEXT, 0)
            end = max(_shared_start([name[::-1] for name in alike]) - _CONTEXT, 0)
            for place, name in zip(places, alike, strict=True):
                middle = name[start : len(name) - end]
                labels[place] = _shortened("…" * bool(start) + middle + "…" * bool(end), width)
    taken: set[str] = set()
    for place, label in enumerate(labels):
        number = 1
        while labels[place] in taken:
            number += 1
            labels[place] = f"{label} ({number})"
        taken.add(labels[place])
    return labels


def _shared_start(names: Sequence[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def _shortened(words: str, width: float) -> str:
    keep, short = len(words), words
    while keep > 2 and text_width(short) > width:
        keep = min(keep - 1, int(keep * width / text_width(short)) + 1)
        short = f"{words[: keep // 2]}…{words[-(keep - keep // 2) :]}"
    return short


def _ems(character: str) -> float:
    if character in _NARROW:
        return 0.32
    if character in _BROAD or unicodedata.east_asian_width(character) in "WF":
        return 0.95
    return 0.7 if character.isupper() else 0.57
