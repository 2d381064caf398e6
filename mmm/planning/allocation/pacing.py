"""Rules on each period's spend: floors, caps, blackouts and minimum flights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.dataset import Dataset
from mmm.errors import InputError, refuse, suggest
from mmm.formatting import amount, counted
from mmm.planning.allocation.amounts import resolve
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.scenario import Scenario, Timing
from mmm.planning.dates import blacked_out
from mmm.planning.schedule import Schedule, usual_on_air

_FLIGHT_FLOOR = 0.5  # of the usual spend on air. Without a floor, a token spend would make a flight
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Pacing:
    floor: Floats
    """(cells, rows). In a cell with flights, it holds only while on air."""
    cap: Floats
    """(cells, rows): 0 in a blackout, and infinite where there is none."""
    flight: Ints
    """(cells,): the fewest periods in a row on air; 0 for a cell without flights."""

    @property
    def least(self) -> Floats:
        """(cells, rows): what must be spent whatever the timing."""
        return np.where(self.flight[:, None] > 0, 0.0, self.floor)

    def spread(self, spend: Floats, pattern: Floats) -> Floats:
        """(cells, rows): each cell's budget, as near to its pattern as the floors and caps allow."""
        spread, least = spend[:, None] * pattern, self.least
        for cell in np.flatnonzero(((spread < least) | (spread > self.cap)).any(axis=1)):
            spread[cell] = fill(spend[cell], pattern[cell], least[cell], self.cap[cell])
        return spread

    def allows(self, spend: Floats) -> Mask:
        """(cells,), for spend (cells, rows)."""
        floor = np.where(spend > 0, self.floor, self.least)
        is_inside = (floor * (1 - _ROUNDING) <= spend) & (spend <= self.cap * (1 + _ROUNDING))
        shortest = [run_lengths(on_air).min(initial=len(on_air)) for on_air in spend > 0]
        return np.asarray(is_inside.all(axis=1) & (shortest >= self.flight))

    def on_air(self, spend: Floats) -> "Pacing":
        """With the flights fixed at those of `spend` (cells, rows), which leaves only floors and caps."""
        is_off = (self.flight[:, None] > 0) & (spend <= 0)
        floor, cap = (np.where(is_off, 0.0, each) for each in (self.floor, self.cap))
        return Pacing(floor, cap, np.zeros_like(self.flight))

    def narrow(self, limits: Limits) -> Limits:
        """The limits, without the totals that can't be spent."""
        shortest = self.flight * np.where(self.cap > 0, self.floor, 0.0).max(axis=1) * (limits.lower > 0)
        lower = np.max([limits.lower, self.least.sum(axis=1), shortest], axis=0)
        upper = np.minimum(limits.upper, self.cap.sum(axis=1))
        is_rounding = (lower > upper) & (lower <= upper * (1 + _ROUNDING))
        return replace(limits, lower=np.where(is_rounding, upper, lower), upper=upper)


def fill(total: float, weights: Floats, floor: Floats, cap: Floats, start: Floats | float = 0.0) -> Floats:
    """`start` plus a multiple of the weights, held between floor and cap, that adds up to the total.

    Periods without weight share what the caps of the others turn away.
    """
    cap = np.minimum(np.maximum(total, floor), cap)
    if not (has_weight := weights > 0).all():
        most = np.where(has_weight, cap, floor)
        floor, cap = (floor, most) if total <= most.sum() else (most, cap)
        weights = np.where(has_weight, weights, 1.0)
    turns = np.sort(np.concatenate([(floor - start) / weights, (cap - start) / weights]))
    sums = np.minimum(np.maximum(start + turns[:, None] * weights, floor), cap).sum(axis=1)
    return np.minimum(np.maximum(start + np.interp(total, sums, turns) * weights, floor), cap)


def run_lengths(on_air: Mask, lengths: Ints | None = None) -> Ints:
    """How long each flight lasts. `lengths` are those of the entries, by default 1."""
    edges = np.flatnonzero(np.diff(on_air, prepend=False, append=False))
    if lengths is not None:
        edges = np.concatenate([[0], np.cumsum(lengths)])[edges]
    return edges[1::2] - edges[::2]


def build_pacing(
    scenario: Scenario, dataset: Dataset, schedule: Schedule, rows: slice, limits: Limits
) -> Pacing:
    """In a panel, a channel's floor and cap are shared among the markets as its usual spend is."""
    today, usual = schedule.spend[..., rows], usual_on_air(dataset)
    is_open = schedule.present[:, rows] & ~blacked_out(schedule.calendar, scenario.blackout)[rows]
    floor, cap = np.zeros(today.shape), np.where(is_open[:, None], np.inf, np.zeros(today.shape))
    flight, problems = np.zeros(today.shape[:2], np.int64), []
    may_spend = (limits.upper > 0).reshape(flight.shape)
    for name, timing in scenario.timing.items():
        if name not in dataset.paid:
            problems.append(
                f'timing.{name}: there is no paid channel "{name}". {suggest(name, dataset.paid)}'
            )
            continue
        channel = dataset.paid.index(name)
        own = usual[:, channel] * (may_spend[:, channel] if may_spend[:, channel].any() else 1)
        try:
            least, most = _ends(f"timing.{name}", timing, float(own.sum()))
        except InputError as error:
            problems.extend(error.problems)
            continue
        shares = (own / own.sum() if own.any() else np.full(len(own), 1 / len(own)))[:, None]
        is_on = is_open & ~blacked_out(schedule.calendar, timing.blackout)[rows]
        if timing.min_flight:
            flight[:, channel] = timing.min_flight
            is_on = np.array([_long_enough(each, timing.min_flight) for each in is_on])
        floor[:, channel] = least * shares * is_on
        cap[:, channel] = np.where(is_on, most * shares if np.isfinite(most) else most, 0.0)
    refuse(problems)
    pacing = Pacing(floor.reshape(flight.size, -1), cap.reshape(flight.size, -1), flight.ravel())
    conflicts = _conflicts(pacing, limits, today.reshape(flight.size, -1), dataset)
    refuse(dict.fromkeys(conflicts))
    return pacing


def _ends(place: str, timing: Timing, usual: float) -> tuple[float, float]:
    most = np.inf if timing.cap is None else resolve(timing.cap, usual, f"{place}.cap")
    least = 0.0 if timing.floor is None else resolve(timing.floor, usual, f"{place}.floor")
    if least > most:
        raise InputError(f"{place}: its floor, {amount(least)}, is above its cap, {amount(most)}. Swap them.")
    return least or min(_FLIGHT_FLOOR * usual, most) * bool(timing.min_flight), most


def _long_enough(is_open: Mask, flight: int) -> Mask:
    """Without the gaps between blackouts that no flight fits into."""
    lengths, kept = run_lengths(is_open), is_open.copy()
    kept[is_open] = np.repeat(lengths >= flight, lengths)
    return kept


def _conflicts(pacing: Pacing, limits: Limits, today: Floats, dataset: Dataset) -> Iterator[str]:
    narrowed, period = pacing.narrow(limits), dataset.calendar.period_name
    breaks_a_lock = limits.locked & ~pacing.allows(today)
    for cell in np.flatnonzero(breaks_a_lock | (narrowed.lower > narrowed.upper)):
        market, channel = divmod(int(cell), len(dataset.paid))
        name = dataset.paid[channel] + f" in {dataset.markets[market]}" * dataset.is_panel
        if breaks_a_lock[cell]:
            yield (
                f"timing: {name} is locked to today's spend, which breaks its floor, cap, flights or a "
                "blackout. To keep only its total, give it a min and a max of 1x."
            )
        elif limits.lower[cell] > (most := pacing.cap[cell].sum()):
            is_open = counted(int(np.count_nonzero(pacing.cap[cell])), period)
            yield (
                f"timing: {name} can spend at most {amount(most)} in the {is_open} open to it, but its "
                f"bounds ask for {amount(limits.lower[cell])}. Lower its min, or loosen its timing."
            )
        else:
            yield (
                f"timing: the floor of {name} takes at least {amount(narrowed.lower[cell])}, but its bounds "
                f"allow {amount(limits.upper[cell])}. Raise its max, or lower its floor."
            )
