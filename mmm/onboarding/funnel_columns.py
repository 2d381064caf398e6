"""The steps between media and the target that a model can follow: brand queries and visits."""

from mmm.inputs.checks.collinearity import LIKE_THE_TARGET
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.derived import derivations
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.history import History


def find_funnel(history: History, target: str, paid: list[str], headers: dict[str, Header]) -> list[str]:
    """One column for each step: the whole, which takes the fewest words to name, and not its parts."""
    steps = [name for name, header in headers.items() if _counts_a_step(history, name, header)]
    derived = derivations(history, [target, *paid, *steps]) if steps else {}
    sound = [
        name
        for name in sorted(steps, key=lambda name: len(set(headers[name].words) - vocabulary.TOTAL))
        if name not in derived and abs(history.correlation(target, name)) <= LIKE_THE_TARGET
    ]
    queries = [name for name in sound if headers[name].has(vocabulary.QUERIES)]
    visits = [name for name in sound if headers[name].has(vocabulary.VISITS) and name not in queries]
    return queries[:1] + visits[:1]


def _counts_a_step(history: History, name: str, header: Header) -> bool:
    """What one paid channel sends is a measure of that channel, and a category's searches are demand."""
    is_a_channels = header.has((vocabulary.CHANNEL | {"paid", "generic"}) - {"search", "google"})
    is_a_count = history.is_continuous(name) and history.columns[name].min() >= 0
    return header.kind is Kind.FUNNEL and is_a_count and not is_a_channels
