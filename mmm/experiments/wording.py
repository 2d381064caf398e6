"""Phrases that suggestions, designs and readings share."""

from collections.abc import Sequence

from mmm.formatting import counted, listed, whole_percent

_MOST_NAMED = 4
_FROM_NOTHING = 100


def change_in_words(change: float, channel: str | None) -> str:
    """Such as `switching off search`. `change` is a share of planned spend, negative for a cut."""
    name = channel or "spend"
    if change == -1:
        return f"switching off {name}"
    if change >= _FROM_NOTHING:
        return f"switching on {name}"
    return f"{'cutting' if change < 0 else 'raising'} {name} by {whole_percent(abs(change))}"


def chance_in_words(power: float) -> str:
    shown = "over 99%" if power > 0.99 else whole_percent(power)
    return f"{'an' if shown.startswith(('o', '8', '11', '18')) else 'a'} {shown} chance"


def markets_in_words(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= _MOST_NAMED else counted(len(names), "market")
