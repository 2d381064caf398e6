"""A scenario's limits as bounds on each market and channel, and on sums of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import NATIONAL, Dataset
from mmm.errors import InputError, refuse, suggest
from mmm.formatting import amount
from mmm.planning.allocation.amounts import resolve
from mmm.planning.allocation.scenario import Limit, Scenario

_LARGEST_MULTIPLE = 100.0


@dataclass(frozen=True, eq=False)
class SumLimit:
    """least <= the members' spend - share x all spend <= most."""

    name: str
    members: Mask
    least: float
    most: float
    share: float = 0.0

    @property
    def weights(self) -> Floats:
        return np.asarray(self.members - self.share, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Limits:
    """A cell is one paid channel in one market; cells run market by market."""

    lower: Floats
    upper: Floats
    locked: Mask
    sums: tuple[SumLimit, ...]

    def with_total(self, least: float, most: float) -> "Limits":
        total = SumLimit("budget", np.ones(len(self.lower), bool), least, most)
        return replace(self, sums=(*self.sums, total))

    def holding(self, cells: Mask, spend: Floats) -> "Limits":
        """With some cells fixed as near to `spend` as their bounds allow."""
        fixed = np.clip(spend, self.lower, self.upper)
        return replace(
            self, lower=np.where(cells, fixed, self.lower), upper=np.where(cells, fixed, self.upper)
        )

    def allow(self, spend: Floats) -> bool:
        """Whether a plan keeps to them, to within rounding."""
        slack = 1e-9 * max(spend.sum(), self.upper.max())
        return bool(
            ((self.lower - slack <= spend) & (spend <= self.upper + slack)).all()
            and all(each.least - slack <= each.weights @ spend <= each.most + slack for each in self.sums)
        )


@dataclass(frozen=True, eq=False)
class _Stated:
    place: str
    limit: Limit
    members: Mask
    overrides_bounds: bool


def build_limits(scenario: Scenario, dataset: Dataset, spend: Floats, present: Mask) -> Limits:
    """Over the plan's dates: today's `spend` (markets, paid channels), and where markets are `present`."""
    problems: list[str] = []
    today = spend.ravel()
    lower, upper = np.outer(scenario.bounds, today)
    # The model knows nothing of a channel that never ran, so no money moves to or from it.
    locked = ~(dataset.active[:, : len(dataset.paid)] & present.any(axis=1, keepdims=True)).ravel()
    sums: list[SumLimit] = []
    # The narrowest come last, so that they have the last word on a cell.
    for stated in sorted(_stated(scenario, dataset, problems), key=lambda each: -each.members.sum()):
        try:
            least, most = _ends(stated, today)
        except InputError as error:
            problems.extend(error.problems)
            continue
        if stated.limit.locked:
            locked = locked | stated.members
        if stated.overrides_bounds:
            _make_room(lower, upper, stated.members, today, least, most)
        if np.isfinite([least, most]).any():
            sums.append(SumLimit(stated.place, stated.members, least, most))
        if stated.limit.min_share is not None:
            sums.append(SumLimit(stated.place, stated.members, 0.0, np.inf, stated.limit.min_share))
        if stated.limit.max_share is not None:
            sums.append(SumLimit(stated.place, stated.members, -np.inf, 0.0, stated.limit.max_share))
    lower[locked] = upper[locked] = today[locked]
    if upper.max() > (largest := _LARGEST_MULTIPLE * max(today.sum(), dataset.window_spend.sum())):
        problems.append(
            f"A bound lets one channel spend {amount(upper.max())}, far beyond anything the model has seen. "
            f"Keep every bound under {amount(largest)}."
        )
    refuse(problems)
    return Limits(lower, upper, locked, tuple(sums))


def _stated(scenario: Scenario, dataset: Dataset, problems: list[str]) -> Iterator[_Stated]:
    def chosen(place: str, kind: str, names: tuple[str, ...], known: tuple[str, ...]) -> Mask:
        for name in (name for name in names if name not in known):
            hint = suggest(name, known) if known != (NATIONAL,) else "This model isn't a panel: remove it."
            problems.append(f'{place}: there is no {kind} "{name}". {hint}')
        return np.isin(known, names or known)

    listed = [
        *((f"channels.{name}", limit, (name,), ()) for name, limit in scenario.channels.items()),
        *((f"markets.{name}", limit, (), (name,)) for name, limit in scenario.markets.items()),
        *((f"groups.{name}", each, each.channels, each.markets) for name, each in scenario.groups.items()),
    ]
    for place, limit, channels, markets in listed:
        members = np.outer(
            chosen(place, "market", markets, dataset.markets),
            chosen(place, "paid channel", channels, dataset.paid),
        ).ravel()
        if members.any():
            yield _Stated(place, limit, members, len(channels) <= 1 and len(markets) <= 1)


def _ends(stated: _Stated, today: Floats) -> tuple[float, float]:
    limit, spend = stated.limit, float(today[stated.members].sum())
    least = -np.inf if limit.min is None else resolve(limit.min, spend, f"{stated.place}.min")
    most = np.inf if limit.max is None else resolve(limit.max, spend, f"{stated.place}.max")
    if least > most:
        raise InputError(
            f"{stated.place}: its min, {amount(least)}, is above its max, {amount(most)}. Swap them."
        )
    return least, most


def _make_room(lower: Floats, upper: Floats, members: Mask, today: Floats, least: float, most: float) -> None:
    """Stretch the members' bounds, in proportion to today's spend, until their sum can reach a stated end."""
    spend = today[members]
    shares = spend / spend.sum() if spend.any() else np.full(len(spend), 1 / len(spend))
    for end in filter(np.isfinite, (least, most)):
        lower[members] = np.minimum(lower[members], end * shares)
        upper[members] = np.maximum(upper[members], end * shares)
    if len(spend) == 1:
        lower[members], upper[members] = np.maximum(lower[members], least), np.minimum(upper[members], most)
