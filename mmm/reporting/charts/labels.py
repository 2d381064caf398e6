"""Names, cut to fit beside a chart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from mmm.reporting.charts.spec import FONT_SIZE

# Widths in ems, on the generous side for the usual sans-serif fonts.
_NARROW, _BROAD = frozenset("ijlft.,:;'|!() -/"), frozenset("mwMW%@…")
_WORD_STARTS = re.compile(r"(?<=[\W_])(?=[^\W_])")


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
            telling = _differing_parts([_WORD_STARTS.split(name) for name in alike], width)
            if len(set(telling)) < len(set(alike)):
                telling = _differing_parts(alike, width)  # letter by letter
            for place, one in zip(places, telling, strict=True):
                labels[place] = one
    taken: set[str] = set()
    for place, label in enumerate(labels):
        number = 1
        while labels[place] in taken:
            number += 1
            labels[place] = f"{label} ({number})"
        taken.add(labels[place])
    return labels


def _differing_parts(words: Sequence[Sequence[str]], width: float) -> list[str]:
    """Without the words that all start and end with, apart from as many of the nearest as fit."""
    start, end = _shared_start(words), _shared_start([own[::-1] for own in words])

    def cut(before: int, after: int) -> list[str]:
        kept = ("".join(own[before : len(own) - after]).strip() for own in words)
        return ["…" * bool(before) + middle + "…" * bool(after) for middle in kept]

    while start and max(map(text_width, cut(start - 1, end))) <= width:
        start -= 1
    while end and max(map(text_width, cut(start, end - 1))) <= width:
        end -= 1
    return [_shortened(label, width) for label in cut(start, end)]


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))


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
