"""Why a column may not belong in a model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, filterfalse, permutations
from typing import Literal

import numpy as np

from mmm.formatting import listed
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.derived import (
    derivations,
    is_running_total,
    lies_within,
    main_parts_of,
    parts_of,
    totals,
)
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.history import History
from mmm.inputs.roles.noise import ties_of

Topic = Literal[
    "Counted twice", "Not money", "Derived column", "Outcome as driver", "Second measure", "Not your spend"
]
_MOSTLY = 0.5
_IN_STEP = 0.9
_AS_ONE = 0.99
_STRONG_TIE = 0.35
_WEAK_TIE = 0.2
_MOST_PER_REVENUE, _MOST_PER_COUNT = 2, 300
_ROUND = 100
_SURE = 3.0
_LIKELY = 2.5
_BY_HEADER: dict[Kind, tuple[Topic, str]] = {
    Kind.OUTCOME: ("Outcome as driver", "is named like another outcome"),
    Kind.ATTRIBUTED: ("Outcome as driver", "is named like a channel's results"),
    Kind.FUNNEL: ("Outcome as driver", "is named like a step from media to the target"),
    Kind.OTHER_COST: ("Outcome as driver", "is named like a cost that isn't media"),
    Kind.RATE: ("Derived column", "is named like a rate of media or of an outcome"),
    Kind.COMPUTED: ("Derived column", "is named like the result of a calculation"),
}


@dataclass(frozen=True)
class Doubt:
    """A reason to leave a column out."""

    topic: Topic
    reason: str
    """What follows the column's name in a sentence."""


def doubts_about_spend(history: History, paid: dict[str, Header]) -> dict[str, Doubt]:
    """The paid columns whose money is in others too. Of two that are equal, the first is kept."""
    found = {
        name: str(how)
        for name, how in totals(history, list(paid)).items()
        if not _is_fixed_share(history, paid, name, how.sources)
    }
    found |= {
        plan: f"is named like the plan for {actual}"
        for plan, actual in permutations(paid, 2)
        if _is_plan(paid[plan], paid[actual])
    }
    rest = sorted((name for name in paid if name not in found), key=lambda name: paid[name].kind.value)
    for name, how in derivations(history, rest).items():
        # Channels that get fixed shares of one budget move as one, and yet each is money of its own.
        if not how.is_copy or paid[name].is_same_channel(paid[how.sources[0]]):
            found[name] = str(how)
    for first, second in combinations([name for name in paid if name not in found], 2):
        if not found.keys() & {first, second}:
            found |= _same_money(history, paid, first, second)
    for name in rest:
        if name not in found and (parts := _named_parts(history, name, paid, found)):
            found[name] = f"is named like a total, and could hold {listed(parts)}"
        elif name not in found and (parts := main_parts_of(history, name, [*filterfalse(found.get, rest)])):
            found[name] = f"is the sum of {listed(parts)}, but for a small rest"
        elif name not in found and is_running_total(history, name):
            found[name] = "only climbs, as a running total does"
    return {name: Doubt("Counted twice", reason) for name, reason in found.items()}


def costs_of_sales(history: History, target: str, paid: dict[str, Header]) -> dict[str, Doubt]:
    """Money that names no channel, unlike other columns, and keeps in step with the target."""
    strays = [name for name, header in paid.items() if header.is_stray]
    reason = f"names no channel and keeps in step with {target}, as a cost that sales bring does"
    return {
        name: Doubt("Outcome as driver", reason)
        for name in strays
        if len(strays) < len(paid) and history.correlation(name, target) > _IN_STEP
    }


def too_large_for_money(history: History, target: str, columns: dict[str, Header]) -> dict[str, Doubt]:
    """Whole, unrounded figures under a channel's bare name that dwarf the target, as impressions do."""
    header = Header(target)
    is_revenue = header.has(vocabulary.REVENUE) or header.has(vocabulary.VALUE)
    most = (
        (_MOST_PER_REVENUE if is_revenue else _MOST_PER_COUNT) * header.scale * history.columns[target].sum()
    )
    bare = {name: history.columns[name] for name in columns if columns[name].kind is Kind.CHANNEL}
    return {
        name: Doubt("Not money", f"is too large beside {target} to be money")
        for name, values in bare.items()
        if values.sum() > most and not (values % 1).any() and (values % _ROUND).any()
    }


def _is_fixed_share(history: History, paid: dict[str, Header], name: str, parts: tuple[str, ...]) -> bool:
    """In a split of 50, 30 and 20, the first equals the other two, and only names show it to be no total."""
    move_as_one = all(history.correlation(name, part) > _AS_ONE for part in parts)
    return move_as_one and any(paid[name].cannot_hold(paid[part]) for part in parts)


def _is_plan(plan: Header, actual: Header) -> bool:
    is_planned = plan.has(vocabulary.PLANNED) and not actual.has(vocabulary.PLANNED)
    return is_planned and set(plan.stem) - vocabulary.PLANNED == set(actual.stem) - {"actual"}


def _same_money(history: History, paid: dict[str, Header], first: str, second: str) -> dict[str, str]:
    values = history.columns[first]
    if np.array_equal(values, history.columns[second]) and len(np.unique(values)) > 2:
        return {second: f"repeats {first}"}
    if paid[first].is_same_channel(paid[second]) and history.correlation(first, second) > _IN_STEP:
        is_first_gross = paid[first].has(vocabulary.GROSS) or paid[second].has(vocabulary.NET)
        kept, other = (second, first) if is_first_gross else (first, second)
        return {other: f"is {kept} again, at other prices or in another currency"}
    return {}


def _named_parts(history: History, name: str, paid: dict[str, Header], found: dict[str, str]) -> list[str]:
    """What a total holds, when the table lacks some of its parts."""
    if paid[name].stem and not paid[name].has(vocabulary.TOTAL):
        return []
    family = set(paid[name].stem) - vocabulary.TOTAL - vocabulary.ADVERTISING
    parts = [
        other
        for other, header in paid.items()
        if other not in found
        and family <= set(header.stem)
        and lies_within(history.columns[other], history.columns[name])
    ]
    held = history.matrix(parts).sum(axis=1)
    return parts if lies_within(held, history.columns[name]) else []


def doubts_about_drivers(
    history: History, target: str, paid: dict[str, Header], drivers: dict[str, Header]
) -> dict[str, Doubt]:
    """The organic channels and controls that aren't causes in their own right, each with its surest doubt."""
    found: dict[str, Doubt] = {}
    for name, doubt in _derived(history, target, paid, drivers):
        found.setdefault(name, doubt)
    named = {name: Doubt(*_BY_HEADER[each.kind]) for name, each in drivers.items() if each.kind in _BY_HEADER}
    # A flag called "sale" or "tv_effect" is set by someone, and results from nothing.
    named = {name: doubt for name, doubt in named.items() if len(np.unique(history.columns[name])) > 2}
    shared = [word for word in vocabulary.ANY_TARGET if Header(target).has({word})]
    rival = Doubt("Outcome as driver", f"is named like another version of {target}")
    named |= {name: rival for name, header in drivers.items() if header.has(shared)}
    sound = {name: header for name, header in drivers.items() if name not in found}
    tied = dict(_tied(history, target, list(paid), sound))
    return tied | dict(_second_measures(paid, drivers)) | named | found


def _derived(
    history: History, target: str, paid: dict[str, Header], drivers: dict[str, Header]
) -> Iterator[tuple[str, Doubt]]:
    by_trust = sorted(drivers, key=lambda name: drivers[name].kind.value)
    unsure = [name for name in by_trust if drivers[name].kind is not Kind.CONTROL]
    # A shop's report writes discounts and returns, which are parts of gross sales, with a minus.
    sizes = replace(history, columns={name: np.abs(history.columns[name]) for name in (target, *drivers)})
    for whole in (target, *(name for name in drivers if drivers[name].kind is Kind.OUTCOME)):
        for part in parts_of(sizes, whole, list(sizes.columns)):
            if part != target:
                yield part, Doubt("Outcome as driver", f"is a part of {whole}")
    for name, how in totals(history, [*paid, *drivers]).items():
        if name in drivers:
            yield name, Doubt("Derived column", str(how))
    for name, how in derivations(history, [target, *paid, *by_trust]).items():
        if name == target and how.sources[0] in drivers:
            yield how.sources[0], Doubt("Outcome as driver", f"is {target} at other dates")
        elif name in drivers:
            yield name, Doubt("Outcome as driver" if target in how.sources else "Derived column", str(how))
            # Price times units is revenue too, but a price is chosen.
            if how.is_product and target in how.sources:
                for factor in set(how.sources) & set(unsure):
                    yield factor, Doubt("Outcome as driver", f"gives {target} exactly, together with {name}")


def _tied(
    history: History, target: str, paid: list[str], drivers: dict[str, Header]
) -> Iterator[tuple[str, Doubt]]:
    known = [name for name, header in drivers.items() if _is_set_from_outside(history, name, header)]
    unsure = [name for name in drivers if name not in known]
    for name, ties in ties_of(history, unsure, target, paid, known).items():
        follows_spend = ties.spend > max(_WEAK_TIE, ties.error)
        if ties.noise > max(_WEAK_TIE, _LIKELY * ties.error) and follows_spend:
            reason = f"follows spend and moves with {target}'s noise, as a step in the funnel does"
            yield name, Doubt("Outcome as driver", reason)
        elif ties.noise > max(_STRONG_TIE, _SURE * ties.error) and not _may_be_a_cause(drivers[name]):
            reason = f"moves with {target}'s noise (correlation {ties.noise:.2f}), as an outcome does"
            yield name, Doubt("Outcome as driver", reason)
        elif ties.spend > max(_MOSTLY, _SURE * ties.error):
            yield name, Doubt("Second measure", f"mostly follows spend ({ties.spend:.0%} of its moves)")


def _may_be_a_cause(header: Header) -> bool:
    """An index of demand, or a channel that works, moves the target too. Searches, though, follow demand."""
    if _is_index_of_a_channel(header):
        return True
    is_channel = header.kind in (Kind.CHANNEL, Kind.EXPOSURE, Kind.VOLUME)
    is_shown = header.has(vocabulary.CHANNEL | vocabulary.MESSAGES | vocabulary.IMPRESSIONS)
    return is_channel and is_shown and not header.has({"search"})


def _is_index_of_a_channel(header: Header) -> bool:
    """Such as Google Trends: a sign of demand, unless the advertising is what moves it."""
    is_named = header.has((vocabulary.CONTROL | vocabulary.OUTSIDE) - vocabulary.SCALES)
    return header.kind is Kind.CONTROL and not is_named and header.has(vocabulary.CHANNEL | vocabulary.FUNNEL)


def _is_set_from_outside(history: History, name: str, header: Header) -> bool:
    """A true cause moves the target too, so only its name or its shape can tell it from an outcome."""
    values = history.columns[name]
    # Money given away in discounts grows with sales, unlike a discount's depth.
    is_given_away = header.has(vocabulary.PROMOTION) and np.median(np.abs(values)) > 100
    is_outside = header.kind is Kind.CONTROL and not is_given_away and not _is_index_of_a_channel(header)
    return is_outside or not history.is_continuous(name)


def _second_measures(paid: dict[str, Header], drivers: dict[str, Header]) -> Iterator[tuple[str, Doubt]]:
    for name, header in drivers.items():
        is_measure = header.kind in (Kind.EXPOSURE, Kind.VOLUME)
        # Only a column of spend shows that an unknown name is a channel's.
        if not (is_measure or (header.kind is Kind.UNKNOWN and header.has(vocabulary.VOLUME))) or header.has(
            vocabulary.ORGANIC
        ):
            continue
        channels = set(header.stem) & (vocabulary.CHANNEL | vocabulary.MESSAGES)
        same = [other for other, spend in paid.items() if header.restates(spend)]
        if related := same or [other for other, spend in paid.items() if channels & set(spend.stem)]:
            yield name, Doubt("Second measure", f"is another measure of {listed(related, 2)}")
        elif paid and is_measure and set(header.stem) <= vocabulary.TOTAL:
            yield name, Doubt("Second measure", "is named like a measure of all the paid channels")
