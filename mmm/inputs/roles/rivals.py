"""Spend that is headed by another brand's name."""

from collections import Counter

from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.doubts import Doubt
from mmm.inputs.roles.headers import Header, Kind


def foreign_names(target: Header, paid: dict[str, Header]) -> dict[str, list[str]]:
    """Each column's words that are no term of marketing, and that the target and most others lack."""
    uses = Counter(word for header in paid.values() for word in set(header.unknown_words))
    own = {*target.unknown_words, *(word for word, count in uses.items() if 2 * count > len(paid))}
    return {name: [word for word in paid[name].unknown_words if word not in own] for name in paid}


def rivals_spend(target: Header, paid: dict[str, Header]) -> dict[str, Doubt]:
    foreign = foreign_names(target, paid)
    plain = [paid[name] for name in paid if not foreign[name]]
    return {
        name: Doubt("Not your spend", f'may be a rival\'s spend, by the name "{words[0]}"')
        for name, words in foreign.items()
        if words and _stands_out(paid[name], set(words), plain, list(paid.values()))
    }


def _stands_out(header: Header, names: set[str], plain: list[Header], columns: list[Header]) -> bool:
    """It repeats one of the plain channels, or is one of a few that lead with a name."""
    if not header.has(vocabulary.CHANNEL):
        is_proper = header.kind is Kind.SPEND and any(name.title() in header.text for name in names)
        return is_proper and len(plain) > 1 and all(each.text.islower() for each in plain)
    if any(_terms(header) == _terms(each) for each in plain):
        return True
    # Several names for one channel, and none plain, are its parts.
    is_alone = sum(_terms(header) == _terms(each) for each in columns) == 1
    is_odd = len(plain) > 1 and 2 * len(plain) > len(columns)
    return header.stem[0] in header.unknown_words and is_alone and is_odd


def _terms(header: Header) -> set[str]:
    return set(header.stem) - set(header.unknown_words)
