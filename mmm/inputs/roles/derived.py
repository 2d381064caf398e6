"""Columns that are worked out from others: sums, copies, lags, ratios and the like."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.formatting import listed
from mmm.inputs.roles.history import History, unit

# The tolerances leave room for rounding to three or four figures, and no more.
_SAME = 0.9999
_SUM_ERROR = 0.01
_SMALL_REST = 0.25
_APART = 0.9
_PRODUCT_ERROR = 0.002
_LAGS = (1, 2, 3, 4, 5, 6, 7, 8, 12, 14, 28, 52, 364, 365)
_LONGEST_AVERAGE = 30
_FEWEST_ROWS = 15
_ROWS_FOR_PRODUCTS = 150
_MOST_COLUMNS = 150


@dataclass(frozen=True)
class Derivation:
    """How a column follows from others."""

    form: str
    """With `{}` for the sources."""
    sources: tuple[str, ...]

    def __str__(self) -> str:
        return self.form.format(listed(self.sources))

    @property
    def is_copy(self) -> bool:
        return self.form == _COPY

    @property
    def is_product(self) -> bool:
        return self.form in (_PRODUCT, _RATIO)


_COPY, _PRODUCT, _RATIO = "is {} on another scale", "is the product of {}", "is the ratio of {}"
_FUNCTION = "is a function of {}"


def totals(history: History, names: list[str]) -> dict[str, Derivation]:
    """The columns that are the sum of two or more of the others."""
    found: dict[str, Derivation] = {}
    for name in sorted(names, key=lambda name: history.columns[name].sum()):
        rest = [other for other in names if other not in found]
        if parts := parts_of(history, name, rest) or (found and parts_of(history, name, names)):
            # With fixed shares of 50, 30 and 20, the first is no subtotal if the whole counts all three.
            found = {
                other: how
                for other, how in found.items()
                if not {other, *how.sources} <= set(parts)
                or history.correlation(other, how.sources[0]) < _SAME
            }
            found[name] = Derivation("is the sum of {}", parts)
    return found


def parts_of(history: History, name: str, others: list[str]) -> tuple[str, ...]:
    """Two or more of the other columns that add up to this one, if there are such."""
    whole = history.columns[name]
    smaller = [other for other in others if other != name and lies_within(history.columns[other], whole)]
    if len(smaller) < 2 or not history.is_continuous(name):
        return ()
    values = history.matrix(smaller)
    # Least squares can't weigh parts that move as one, so all of them together get a try too.
    for chosen in (np.linalg.lstsq(values, whole)[0] > 0.5, np.ones(len(smaller), bool)):
        error = np.linalg.norm(whole - values[:, chosen].sum(axis=1))
        if chosen.sum() > 1 and error < _SUM_ERROR * np.linalg.norm(whole - whole.mean()):
            return tuple(part for part, is_chosen in zip(smaller, chosen, strict=True) if is_chosen)
    return ()


def main_parts_of(history: History, name: str, others: list[str]) -> list[str]:
    """Two or more columns that make up this one but for a small rest, as when the table lacks a part."""
    whole = history.columns[name]
    smaller = [other for other in others if other != name and lies_within(history.columns[other], whole)]
    values = history.matrix(smaller)
    weights = np.linalg.lstsq(values - values.mean(axis=0), whole - whole.mean())[0]
    parts = [part for part, weight in zip(smaller, weights, strict=True) if abs(weight - 1) < _SMALL_REST]
    if len(parts) < 2 or len(history) < _FEWEST_ROWS or not history.is_continuous(name):
        return []
    held, moves = history.matrix(parts).sum(axis=1), unit(history.matrix(parts))
    rest = whole - held
    is_small = rest.sum() < _SMALL_REST * whole.sum() and rest.std() < _SMALL_REST * whole.std()
    # Channels with fixed shares of one budget move as one, so any of them looks like a sum of others.
    are_apart = np.triu(moves.T @ moves, 1).max() < _APART
    return parts if is_small and are_apart and lies_within(held, whole) else []


def is_running_total(history: History, name: str) -> bool:
    """It starts from about one step, and then climbs, but for a fresh start once a year."""
    values = history.columns[name]
    steps = np.diff(values)[history.age[1:] > 0]
    if len(steps) < _FEWEST_ROWS or (steps > 0).mean() < 0.4 or (steps < 0).mean() > 1 / 12:
        return False
    rises = steps[steps > 0]
    are_fresh_starts = (values[1:] <= 2 * rises.max())[np.diff(values) < 0].all()
    # A budget may grow smoothly from nothing, but what is added to a total jumps about.
    is_uneven = np.abs(np.diff(rises)).mean() > 0.1 * rises.mean()
    return bool(
        are_fresh_starts and is_uneven and values.max() > 5 * rises.max() and values[0] < values.max() / 2
    )


def lies_within(part: Floats, whole: Floats) -> bool:
    """Whether it could be a part: smaller on the whole, and larger in no row but for rounding."""
    excess = np.maximum(part - whole, 0).sum()
    return bool(0 < part.sum() < whole.sum() and excess <= 1e-3 * part.sum())


def derivations(history: History, names: list[str]) -> dict[str, Derivation]:
    """The columns that follow from others. Where either could be the source, the earlier name is."""
    if len(history) < _FEWEST_ROWS:
        return {}
    found: dict[str, Derivation] = {}
    continuous = [name for name in names if history.is_continuous(name)][:_MOST_COLUMNS]
    for search in (_copies, _from_the_past, _rescalings, _products):
        for name, derivation in search(history, [name for name in continuous if name not in found]):
            if not any(source in found for source in derivation.sources):
                found.setdefault(name, derivation)
    return found


def _matches(names: list[str], alike: Mask, form: str) -> Iterator[tuple[str, Derivation]]:
    for column, source in np.argwhere(alike):
        if column != source:
            yield names[column], Derivation(form, (names[source],))


def _copies(history: History, names: list[str]) -> Iterator[tuple[str, Derivation]]:
    values = unit(history.matrix(names))
    yield from _matches(names, np.tril(np.abs(values.T @ values) > _SAME), _COPY)


def _from_the_past(history: History, names: list[str]) -> Iterator[tuple[str, Derivation]]:
    values = history.matrix(names)
    changes = values - history.lagged(values, 1)

    def alike(past: Floats, reach: int) -> Mask:
        # By their changes, since any two smooth trends look like each other's lags.
        rows = history.age > reach
        if rows.sum() < _FEWEST_ROWS:
            return np.zeros((len(names), len(names)), bool)
        return unit(changes[rows]).T @ unit((past - history.lagged(past, 1))[rows]) > _SAME

    for lag in _LAGS:
        yield from _matches(names, alike(history.lagged(values, lag), lag), "is a lag of {}")
    running = values
    for lag in range(1, _LONGEST_AVERAGE):
        running = running + history.lagged(values, lag)
        yield from _matches(names, alike(running, lag), "is a moving average of {}")
    yield from _matches(names, np.tril(alike(changes, 1)), "is the change in {}")
    yield from _matches(names, np.tril(_carried_over(history, values)), "is {} with carryover")


def _carried_over(history: History, values: Floats) -> Mask:
    """(column, source): whether the column is a share of its own last value plus the source."""
    rows = history.age > 0
    now, before = unit(values[rows]), unit(history.lagged(values, 1)[rows])
    own, across = (now * before).sum(axis=0)[:, None], before.T @ now
    partial = (now.T @ now - own * across) / np.sqrt(np.maximum((1 - own**2) * (1 - across**2), 1e-8))
    return np.asarray(partial > _SAME)


def _rescalings(history: History, names: list[str]) -> Iterator[tuple[str, Derivation]]:
    """Logarithms, roots and curves keep their source's order."""
    ranks = unit(pd.DataFrame(history.matrix(names)).rank().to_numpy())
    # Any two steady climbs share their order, and so may two channels with few active periods.
    is_telling = [
        len(np.unique(values)) > 2 * _FEWEST_ROWS and 0.1 < (np.diff(values) > 0).mean() < 0.9
        for values in ranks.T
    ]
    alike = np.tril(ranks.T @ ranks > 0.99999) & np.array(is_telling, bool)
    yield from _matches(names, alike, _FUNCTION)


def _products(history: History, names: list[str]) -> Iterator[tuple[str, Derivation]]:
    """In logarithms, a product or ratio is a sum or difference."""
    values = history.matrix(names)[:: -(-len(history) // _ROWS_FOR_PRODUCTS)]
    positive = (values > 0).astype(float)
    logs = np.log(np.where(values > 0, values, 1))
    counts = np.maximum(positive.sum(axis=0), 1)
    logs = (logs - logs.sum(axis=0) / counts) * positive
    spread = (logs**2).sum(axis=0) / counts
    for column in range(2, len(names)):
        known = positive[:, :column] * positive[:, [column]]
        rest, other = (logs[:, [column]] - logs[:, :column]) * known, logs[:, :column] * known
        rows = known.T @ known
        least = np.minimum(np.minimum.outer(spread[:column], spread[:column]), spread[column])
        for sign, form in ((-1, _PRODUCT), (1, _RATIO)):
            mean = (rest.T @ known + sign * known.T @ other) / np.maximum(rows, 1)
            squares = (rest**2).T @ known + 2 * sign * rest.T @ other + known.T @ other**2
            holds = (squares / np.maximum(rows, 1) - mean**2 < _PRODUCT_ERROR * least) & (
                rows >= _FEWEST_ROWS
            )
            for first, second in np.argwhere(holds):
                sources = (names[first], names[second])
                yield (
                    names[column],
                    Derivation(form, sources) if first != second else Derivation(_FUNCTION, sources[:1]),
                )
