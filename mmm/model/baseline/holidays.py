"""A country's public holidays."""

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block, Candidates
from mmm.model.baseline.terms import Term

_HOLIDAY = Block("holiday", size=0.5, doubt=1.0)
_GREAT_HOLIDAY = Block("great_holiday", size=1.0, is_event=True)
_GREAT_LOG_ODDS = -0.5


def holiday_columns(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    return [
        BaselineColumn(
            Term(name, "holidays", _HOLIDAY.name),
            _HOLIDAY,
            (days if np.ptp(days, axis=0).any() else days[0]) * sizes,
        )
        for name, days in setting.holidays.items()
    ]


def holiday_candidates(setting: BaselineSetting, market: int) -> list[Candidates]:
    """Holidays share a typical size. One that matters far more than the others needs a term of its own."""
    days = np.reshape(
        [each[market] for each in setting.holidays.values() if each[market].any()], (-1, len(setting.years))
    )
    return [Candidates(_GREAT_HOLIDAY, "holidays", days, np.full(len(days), _GREAT_LOG_ODDS))]
