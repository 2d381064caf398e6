"""The days that each row of a spend file covers."""

import numpy as np

from mmm.arrays import Days
from mmm.config.side_files import Period
from mmm.dataset import Calendar, Finding
from mmm.inputs.assembly.spend_file import Part, SpendFile
from mmm.inputs.assembly.spreading import PERIOD_DAYS, days_covered, period_shown
from mmm.inputs.assembly.week_labels import marks_of
from mmm.inputs.parsing.dates import usual_step
from mmm.inputs.wording import loose

_FEWEST_DATES = 6


def covered_days(file: SpendFile, label: str, part: Part, calendar: Calendar) -> tuple[Days, Days]:
    """The first and last day of each of the part's rows. Doubts go to the file's table."""
    days = file.days[part.rows]
    if file.last_days is not None:
        return days, file.last_days[part.rows]
    period = _stated(file, label) or _shown(file, label, np.unique(days), calendar)
    marks = marks_of(file.settings.date_marks, file.date_column)
    if period == "day" or (
        period == calendar.period_name and (period != "week" or _same_weeks(file, days, marks, calendar))
    ):
        return days, days
    first, last = days_covered(days, period, marks == "end")
    if (calendar.period_of(first) == calendar.period_of(last)).all():
        return first, last
    day = "last" if marks == "end" else "first"
    dated = f" Each date is taken as its week's {day} day (`date_marks`)." if period == "week" else ""
    message = f"{file.table.name}: {label} has a row for each {period}, which is spread evenly over its days."
    file.findings.append(Finding("note", "Spread spend", message + dated))
    return first, last


def _same_weeks(file: SpendFile, days: Days, marks: str | None, calendar: Calendar) -> bool:
    """Whether weekly dates can be taken to name the main table's own weeks."""
    offsets = set(((days - calendar.starts[0]).astype(int) % 7).tolist())
    if marks or not offsets <= {0, 6}:
        return False
    if offsets == {6} and calendar.marks == "start":
        file.table.doubt(
            file.date_column,
            "Weeks",
            f"each {days[0].item():%A} is taken as the last day of one of the main table's weeks. If it "
            "starts its week, set `date_marks: start` under data.spend_file; if not, `date_marks: end`.",
        )
    return True


def _stated(file: SpendFile, label: str) -> Period | None:
    stated = file.settings.period
    if not isinstance(stated, dict):
        return stated
    return next((period for name, period in stated.items() if loose(name) == loose(label)), None)


def _shown(file: SpendFile, label: str, days: Days, calendar: Calendar) -> Period:
    """By the whole file's dates, or else the channel's. Rare rows may be invoices, or rare bursts."""
    everyone = period_shown(file.days[~np.isnat(file.days)])
    own = period_shown(days)
    if everyone and (own == everyone or not own or len(days) < _FEWEST_DATES):
        return everyone
    steps = np.diff(days).astype(int)
    is_off_the_weeks = calendar.frequency == "weekly" and (steps % 7).any()
    if own and is_off_the_weeks and usual_step(np.setdiff1d(file.days[~np.isnat(file.days)], days)) != 1:
        return own
    if len(days) < _FEWEST_DATES or (own and PERIOD_DAYS[own] <= calendar.period_days and own != "week"):
        return "day"
    usual = float(np.median(steps))
    is_regular = (np.abs(steps - usual) <= 0.2 * usual).mean() >= 0.8
    is_alone = len(np.unique(file.days[~np.isnat(file.days)])) == len(days)
    is_invoice = own or is_alone or (26 <= usual <= 35 and not (steps == 28).all())
    if is_regular and is_invoice and usual > 1.5 * calendar.period_days:
        file.table.reject(
            file.date_column,
            f"the rows of {label} are about {usual:.0f} days apart, and the model has "
            f"{calendar.period_name}s. Say what a row covers under data.spend_file: `period: "
            f"{{{label}: {own or 'month'}}}` spreads it, `period: {{{label}: day}}` keeps it on its date, "
            "and `end` names a column of last days.",
        )
    return everyone or "day"
