"""A country's public holidays."""

from mmm.arrays import Floats
from mmm.dataset.holidays import holiday_counts
from mmm.model.baseline.blocks import Block, Column, Setting
from mmm.model.baseline.terms import Term

HOLIDAY = Block("holiday", size=0.5, doubt=1.0)


def holiday_columns(setting: Setting, region: str, sizes: Floats) -> list[Column]:
    return [
        Column(Term(name, "holidays", HOLIDAY.name), HOLIDAY, counts * sizes)
        for name, counts in holiday_counts(region, setting.calendar).items()
        if counts[setting.dataset.window].any()
    ]
