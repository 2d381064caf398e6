"""No more channels and controls than the rows can carry."""

from collections import defaultdict

import numpy as np

from mmm.arrays import Floats
from mmm.inputs.checks.validation import SPARE_ROWS
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.headers import Header
from mmm.inputs.roles.history import History
from mmm.inputs.roles.noise import calendar_columns, unexplained

_ROWS_PER_CHANNEL = 6
_ROWS_PER_COLUMN = 5
_CHANNELS = (5, 25)
_FEWEST_CONTROLS = 3
_REST = "other"


def most_channels(periods: int, markets: int) -> int:
    """Markets add evidence, but less than rows do, since their budgets tend to move together."""
    return int(np.clip(periods * markets**0.5 / _ROWS_PER_CHANNEL, *_CHANNELS))


def grouped(spend: dict[str, float], most: int) -> dict[str, list[str]]:
    """At most so many groups, which hold all the spend. Small channels that share a word go first."""
    groups = {name: [name] for name in spend}

    def size(name: str) -> float:
        return sum(spend[member] for member in groups[name])

    while len(groups) > most:
        families: dict[str, list[str]] = defaultdict(list)
        for name in groups:
            for word in dict.fromkeys(Header(name).stem):
                if not word.isdecimal() and word not in vocabulary.ADVERTISING:
                    families[word].append(name)
        options = {word: names for word, names in families.items() if 1 < len(names) < len(groups)}
        if options:
            word = min(
                options, key=lambda word: (word not in vocabulary.CHANNEL, sum(map(size, options[word])))
            )
            joined = options[word]
        else:
            word = _REST
            joined = sorted(groups, key=lambda name: (name != _REST, size(name)))[: len(groups) - most + 1]
        members = [member for name in joined for member in groups.pop(name)]
        groups[word] = groups.get(word, []) + members
    return groups


def affordable(
    history: History, target: str, controls: dict[str, Floats], periods: int, channels: int
) -> list[str]:
    """The controls that there is room for, each given as its (rows, coefficients).

    If that isn't all, they are picked one by one for what they add to the calendar and each other. Spend is
    no rival here: a control that moves with both spend and the target is the one that is needed most.
    """
    room = max(periods / _ROWS_PER_COLUMN - channels, _FEWEST_CONTROLS)
    spare = periods - SPARE_ROWS - channels
    # A flag bears only on its own rows.
    cost = {
        name: values.shape[1] / (2 if np.isin(values, (0, 1)).all() else 1)
        for name, values in controls.items()
    }
    if sum(cost.values()) <= room and sum(values.shape[1] for values in controls.values()) <= spare:
        return list(controls)
    calendar = history.within_markets(calendar_columns(history))
    left = {name: unexplained(history.within_markets(values), calendar) for name, values in controls.items()}
    rest = unexplained(history.within_markets(history.matrix([target])), calendar)
    chosen = []
    while options := [name for name in left if cost[name] <= room and left[name].shape[1] <= spare]:
        best = max(
            options, key=lambda name: np.sum(rest**2 - unexplained(rest, left[name]) ** 2) / cost[name]
        )
        taken = left.pop(best)
        left = {name: unexplained(values, taken) for name, values in left.items()}
        rest, room, spare = unexplained(rest, taken), room - cost[best], spare - taken.shape[1]
        chosen.append(best)
    return [name for name in controls if name in chosen]
