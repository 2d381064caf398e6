"""The best way to spread one budget over time.

The response is any function of the spend, which is only ever called. Levels are climbed by their slopes.
Which periods are on air is searched apart, since a slope can't show that a pause would pay.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, product

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.planning.allocation.pacing import fill, run_lengths

_FEW_SLOTS = 8  # up to this many, every choice of flights is tried
_FLIGHTS_CLIMBED, _MOST_CHANGES_TRIED = 4, 400
_MOST_CLIMBS, _MOST_RETREATS = 12, 6
_NUDGE, _SETTLED, _ROUNDING = 1e-4, 2e-5, 1e-9
_DUTIES, _STRETCHES = (0.25, 0.4, 0.55, 0.7), (1, 2, 4)


@dataclass(frozen=True, eq=False)
class Flighting:
    """A slot is one period, or several that spend alike. Spend is per slot, as are the arrays."""

    value: Callable[[Floats], float]
    total: float
    floor: Floats
    """With flights, it holds only while on air."""
    cap: Floats
    flight: int
    """The fewest periods in a row on air, or 0."""
    lengths: Ints
    """The periods in each slot."""

    def best(self, starts: Sequence[Floats]) -> Floats:
        """If no flights can spend just the total, the result spends the nearest that some can."""
        if self.total <= 0:
            return np.zeros(len(self.cap))
        even = self.lengths.astype(np.float64)
        if len(even) <= _FEW_SLOTS:
            masks = (np.array(each) for each in product((False, True), repeat=len(even)))
            tried = self._ranked([(even, mask) for mask in masks])
            return max((self._climbed(each) for each in tried[:_FLIGHTS_CLIMBED]), key=self._merit)
        steady = self._ranked(
            [(each, mask) for each in (*starts, even) for mask in (each > 0, self._is_open)]
        )
        pulsed = self._ranked([(even, mask) for mask in self._pulses()])
        climbed = [self._climbed(each) for each in steady[:1]]
        spend = max([*climbed, *pulsed[:1]], key=self._merit)
        changed = self._with_better_flights(spend)
        return changed if any(changed is each for each in climbed) else self._climbed(changed)

    @cached_property
    def _is_open(self) -> Mask:
        return self.cap > 0

    @cached_property
    def _must_run(self) -> Mask:
        return (self.floor > 0) & (self.flight == 0)

    @cached_property
    def _shortest(self) -> int:
        """A flight's fewest slots."""
        return max(1, -(-self.flight // int(self.lengths.max())))

    def _allows(self, on_air: Mask) -> bool:
        if not on_air.any() or (on_air & ~self._is_open).any() or (self._must_run & ~on_air).any():
            return False
        return self.flight <= 1 or bool(run_lengths(on_air, self.lengths).min() >= self.flight)

    def _laid(self, weights: Floats, on_air: Mask) -> Floats:
        return fill(self.total, weights, self.floor * on_air, np.where(on_air, self.cap, 0.0))

    def _merit(self, spend: Floats) -> tuple[float, float]:
        """Spending the total comes first."""
        return -round(abs(spend.sum() / self.total - 1), 6), self.value(spend)

    def _ranked(self, options: list[tuple[Floats, Mask]]) -> list[Floats]:
        """The allowed ones among some weights and flights, laid out, the best first."""
        laid = (self._laid(weights, on_air) for weights, on_air in options if self._allows(on_air))
        return sorted(laid, key=self._merit, reverse=True)

    def _pulses(self) -> Iterator[Mask]:
        """Regular flights, and single ones that the floors can just pay for."""
        slots = np.arange(len(self.cap))
        for stretch, duty in product(_STRETCHES, _DUTIES):
            length = stretch * self._shortest
            every = max(round(length / duty), length + 1)
            for phase in (0, every // 2):
                yield ((slots + phase) % every < length) & self._is_open | self._must_run
        if self.flight:
            for first, count in product(slots[:: self._shortest], {self._shortest, self._affordable}):
                yield (
                    self._is_open & (slots >= first) & (np.cumsum(self._is_open * (slots >= first)) <= count)
                )

    @cached_property
    def _affordable(self) -> int:
        return int(min(self.total * (1 + _ROUNDING) / (self.floor.max() or self.total), len(self.cap)))

    def _with_better_flights(self, spend: Floats) -> Floats:
        """Go round the slots, taking any change there that pays, until a round brings none."""
        merit, tries, idle = self._merit(spend), 0, 0
        for slot in cycle(range(len(spend))):
            if idle == len(spend) or tries >= _MOST_CHANGES_TRIED:
                break
            usual = spend.sum() / self.lengths[spend > 0].sum() * self.lengths
            weights, idle = np.where(spend > 0, spend, usual), idle + 1
            for on_air in filter(self._allows, self._changes(spend > 0, slot)):
                tried, tries = self._laid(weights, on_air), tries + 1
                if (found := self._merit(tried)) > merit:
                    spend, merit, idle = tried, found, 0
        return spend

    def _changes(self, on_air: Mask, slot: int) -> Iterator[Mask]:
        """Switch the slot, or a whole flight from it on. If it starts a flight, also move that."""
        slots = np.arange(len(on_air))
        for length in {1, self._shortest}:
            yield np.where((slots >= slot) & (slots < slot + length), not on_air[slot], on_air)
        if on_air[slot] and not (slot and on_air[slot - 1]):
            length = int(run_lengths(on_air[slot:])[0])
            others = on_air & ((slots < slot) | (slots >= slot + length))
            reach = range(-slot, len(slots) - slot - length + 1) if self.flight else (-1, 1)
            for shift in reach:
                moved = (slots >= slot + shift) & (slots < slot + shift + length)
                if shift and not (moved & others).any():
                    yield others | moved

    def _climbed(self, spend: Floats) -> Floats:
        """By projected gradient steps, as long as the change in slopes suggests (Barzilai-Borwein)."""
        on_air = spend > 0 if self.flight else self._is_open
        floor, cap, total = self.floor * on_air, np.where(on_air, self.cap, 0.0), float(spend.sum())
        free, scale = np.flatnonzero(cap > floor), self.lengths / self.lengths.max()
        if len(free) < 2:
            return spend
        value, level = self.value(spend), total / len(free)
        slopes = self._slopes(spend, value, free, _NUDGE * level)
        worth, stride = abs(slopes @ spend), level / (np.ptp(slopes[free]) or np.inf)
        for _ in range(_MOST_CLIMBS):
            for _ in range(_MOST_RETREATS):
                tried = fill(
                    total, scale, floor, cap, spend + stride * scale * (slopes - slopes[free].mean())
                )
                if (gain := self.value(tried) - value) > 0:
                    break
                stride /= 3
            else:
                break
            move, spend, value = tried - spend, tried, value + gain
            if gain < _SETTLED * worth:
                break
            before, slopes = slopes, self._slopes(spend, value, free, _NUDGE * level)
            bend = move @ (before - slopes)
            stride = min(move @ (move / scale) / bend, 30 * stride) if bend > 0 else 3 * stride
        return spend

    def _slopes(self, spend: Floats, value: float, free: Ints, nudge: float) -> Floats:
        slopes = np.zeros(len(spend))
        for slot in free:
            nudged = spend.copy()
            nudged[slot] += nudge
            slopes[slot] = (self.value(nudged) - value) / nudge
        return slopes
