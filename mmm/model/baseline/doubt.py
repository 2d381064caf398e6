"""Columns shaped like media, which add doubt to its figures that the noise alone doesn't show."""

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.terms import Term
from mmm.model.scaling import Scaling


def doubt_columns(
    setting: BaselineSetting, block: Block, component: str, patterns: list[Floats], most: int
) -> list[BaselineColumn]:
    """Each market's `patterns` (any number, the data's rows) are in its target's units, with standard normal
    weights. The `block` has a size of 1. They are boiled down to the `most` that hold the most variance.
    """
    dataset = setting.dataset
    count = min(most, max(map(len, patterns)))
    values = np.zeros((count, len(patterns), len(setting.years)))
    for market, (own, fitted) in enumerate(zip(patterns, dataset.fitted, strict=True)):
        _, sizes, directions = np.linalg.svd(own[:, fitted], full_matrices=False)
        main = (sizes[:, None] * directions)[:count]
        scaling = Scaling.of(dataset, market)
        values[: len(main), market, np.flatnonzero(fitted)] = main / (scaling.swing * scaling.unit)
    return [
        BaselineColumn(Term(f"{block.name} {number}", component, block.name, in_ridge=False), block, each)
        for number, each in enumerate(values, start=1)
    ]
