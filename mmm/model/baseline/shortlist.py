"""The candidates that the markets' surveys chose, as columns. The sampler weighs the unsure ones."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn
from mmm.model.baseline.survey import Choice, Survey
from mmm.model.baseline.terms import Term

# In SDs of the target. A sure event's size is left to the data, so that media gains nothing by explaining it.
_SURE_SIZE = 20.0


def shortlisted_events(surveys: list[Survey]) -> list[BaselineColumn]:
    """Each market has its own events. They share terms by number, so that a panel needs no more of them."""
    kinds = {(each.block, each.component): None for own in surveys for each in own.choices}
    columns = []
    for block, component in (kind for kind in kinds if kind[1]):
        own = [[each for each in survey.choices if each.block == block] for survey in surveys]
        for number, (is_sure, choices) in enumerate(_side_by_side(own), start=1):
            values = np.stack(np.broadcast_arrays(*(each.values if each else 0.0 for each in choices)))
            term = Term(f"{block.name} {number}", component, block.name, in_ridge=is_sure)
            prior = replace(block, size=_SURE_SIZE, doubt=0.0) if is_sure else block
            columns.append(BaselineColumn(term, prior, values, log_odds=_log_odds(choices)))
    return columns


def shortlisted_variants(variants: list[BaselineColumn], surveys: list[Survey]) -> list[BaselineColumn]:
    chosen = [{each.index: each for each in own.choices if not each.component} for own in surveys]
    columns = []
    for index, variant in enumerate(variants):
        if any(choices := tuple(own.get(index) for own in chosen)):
            term = replace(variant.term, in_ridge=any(each.is_sure for each in choices if each))
            columns.append(replace(variant, term=term, log_odds=_log_odds(choices)))
    return columns


def _side_by_side(by_market: list[list[Choice]]) -> Iterator[tuple[bool, tuple[Choice | None, ...]]]:
    for is_sure in (True, False):
        for choices in zip_longest(*([each for each in own if each.is_sure == is_sure] for own in by_market)):
            yield is_sure, choices


def _log_odds(choices: tuple[Choice | None, ...]) -> Floats:
    return np.array([-np.inf if not each else np.inf if each.is_sure else each.log_odds for each in choices])
