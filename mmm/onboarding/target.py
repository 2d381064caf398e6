"""Guess the column to explain."""

import numpy as np

from mmm.arrays import Floats
from mmm.errors import InputError, suggest
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.headers import Header, Kind
from mmm.onboarding.survey import FileSurvey

_MONEY_FIRST = (vocabulary.REVENUE, vocabulary.SALES, *((word,) for word in vocabulary.COUNTS))
_WHOLE = vocabulary.TOTAL | vocabulary.MONEY | vocabulary.NET
_OF_AN_ORDER = {"total", "subtotal"}


def likely_targets(survey: FileSurvey) -> list[str]:
    """The likeliest first."""
    has_media = survey.has_media
    ranks = {
        name: rank
        for name in survey.numeric
        if (rank := _rank(survey.headers[name], has_media))
        and len(np.unique(np.nan_to_num(survey.numbers(name)))) > 2
    }
    return sorted(ranks, key=lambda name: (np.isnan(survey.numbers(name)).mean() > 0.5, ranks[name]))


def has_money_target(survey: FileSurvey) -> bool:
    return any(not is_count(survey.headers[name], np.zeros(1), 0) for name in likely_targets(survey)[:1])


def guess_target(survey: FileSurvey) -> str:
    if targets := likely_targets(survey):
        return targets[0]
    others = survey.of_kind(Kind.UNKNOWN, Kind.FUNNEL, Kind.OUTCOME, Kind.ATTRIBUTED) or survey.numeric
    raise InputError(
        f"{survey.table.name}: no header looks like sales or conversions. Name the column to explain "
        f"with --target. {suggest('', others)}"
    )


def is_count(header: Header, values: Floats, spend: float) -> bool:
    """Whether the target counts things, as do sales in whole numbers that are far below the spend.

    Unless a word says that it is money, whole numbers or a plural are enough: a CPA needs no common unit.
    """
    if header.has(vocabulary.REVENUE) or header.has(vocabulary.VALUE):
        return False
    if any(map(header.has, (vocabulary.COUNTS, vocabulary.UNITS, vocabulary.FUNNEL))):
        return True
    is_whole = bool((np.nan_to_num(values) % 1 == 0).all())
    if header.kind is Kind.OUTCOME:
        return is_whole and bool(2 * np.nansum(values) < spend)
    return is_whole or any(word.endswith("s") for word in header.unknown_words)


def _rank(header: Header, has_media: bool) -> tuple[int, ...] | None:
    """Money before counts; then the whole before its parts, which take more words to name."""
    family = next((index for index, words in enumerate(_MONEY_FIRST) if header.has(words)), None)
    if header.kind is Kind.OUTCOME and family is not None and not header.has(vocabulary.DEDUCTIONS):
        extra = len([word for word in header.words if not Header(word).is_only(_WHOLE)])
        order = (2, family, extra) if is_count(header, np.zeros(1), 0) else (0, extra, family)
        return *order, not header.has(vocabulary.NET), len(header.words)
    # As in a shop's list of orders. Beside channels, it would be their total.
    if (
        not has_media
        and header.has(_OF_AN_ORDER)
        and header.is_only(vocabulary.VALUE | _OF_AN_ORDER | {"price"})
    ):
        # The subtotal is without tax and shipping.
        return 1, header.has({"total"})
    if header.kind is Kind.UNKNOWN and header.has(vocabulary.ANY_TARGET):
        return 3, len(header.words)
    return None
