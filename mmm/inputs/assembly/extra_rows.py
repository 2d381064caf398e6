"""Rows that would count twice if a table's rows were simply added: totals, copies and repeated figures."""

import re

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Ints, Mask
from mmm.config.reading import RepeatedRows
from mmm.dataset import Finding
from mmm.formatting import counted, in_full
from mmm.inputs.files.table import InputTable

TOTAL_ROWS, COPIES, REPEATS = "in rows of totals", "in copied rows", "repeats of a total"
_TOTAL = re.compile(r"\s*(grand |sub-?)?(totals?|totale|totaal|gesamt|summe)\s*(:.*|of \d.*)?", re.I)
_EVERYTHING = re.compile(r"\s*(all|alle|total|overall|gesamt)\b.*|.* total\s*", re.I)
_UNLIKE = [
    (what, re.compile(one, re.I), re.compile(other, re.I))
    for what, one, other in (
        ("actual and planned figures", "actuals?|ist|real|r[ée]el", "plan(ned)?|budget(ed)?|forecast|soll"),
        (
            "money and counts",
            "spend|costs?|kosten|revenue|sales",
            "impressions|clicks|grps?|klicks|orders|units",
        ),
    )
]
_BY_CHANCE = 0.001
_FEWEST_DATES = 4


def total_rows(table: InputTable, values: Floats) -> Mask:
    """Those labelled as totals, and a first or last row that is the sum of all the others."""
    totals, amounts = table.rows_saying(_TOTAL), np.nan_to_num(values)
    rest = amounts[~totals]
    if np.count_nonzero(rest) > 2 * _FEWEST_DATES:
        totals[[0, -1]] |= np.isclose(2 * amounts[[0, -1]], rest.sum(), rtol=1e-5)
    return totals


def refuse_unlike_rows(table: InputTable, column: str, added: Mask) -> None:
    """A column of scenarios or of metrics makes rows that can't be added up."""
    for what, *patterns in _UNLIKE:
        kinds = [table.rows_saying(pattern) & added for pattern in patterns]
        if (kinds[0] & ~kinds[1]).any() and (kinds[1] & ~kinds[0]).any():
            lines = " and ".join(table.line(int(rows.argmax())) for rows in kinds)
            table.reject(column, f"it would add up {what}, such as {lines}. Keep the rows of one kind only.")


def copied_rows(
    table: InputTable, column: str, values: Floats, groups: Ints, stated: RepeatedRows | None, setting: str
) -> tuple[Mask, list[Finding]]:
    """The copies to drop. Small ads agree by chance, but a row pasted twice must not be added."""
    amounts = np.abs(np.nan_to_num(values))
    copies = table.repeated_rows() & (amounts > 0)
    if stated or not copies.any():
        return copies & (stated == "drop"), []
    matters = np.bincount(groups, amounts * copies) > _BY_CHANCE * np.bincount(groups, amounts)
    table.complain(
        column,
        copies & matters[groups],
        f"is in a row that repeats an earlier one exactly. Delete it, or set {setting} to add or drop.",
    )
    message = (
        f"{table.name}: added {counted(int(copies.sum()), 'row')} equal to an earlier one, with "
        f"{in_full(amounts[copies].sum())} in all. To leave such rows out, set {setting}: drop."
    )
    return np.zeros_like(copies), [Finding("note", "Repeated rows", message)]


def summed_rows(
    table: InputTable,
    column: str,
    keys: Ints,
    values: Floats,
    stated: tuple[str, ...],
    setting: str | None,
    *,
    are_campaigns: bool = False,
) -> "pd.Series[float]":
    """The sum for each key, NaN if all its rows are blank; or the one figure, if `stated` has "rows".

    With a `setting` to name, figures that look repeated are refused until it is given. Where the rows
    `are_campaigns`, which may well have equal budgets, they are only pointed out.
    """
    groups = pd.Series(values).groupby(keys)
    sums = groups.sum(min_count=1)
    if len(sums) == len(keys):
        return sums
    if blanks := int((np.isnan(values) & np.isin(keys, sums.dropna().index)).sum()):
        message = f"{counted(blanks, 'blank cell')} added nothing to the other rows of their dates."
        table.doubt(column, "Blank rows", message, "note")
    low, high, count = groups.min(), groups.max(), pd.Series(np.abs(values) > 0).groupby(keys).sum()
    same = (low == high)[count > 1]
    if "rows" in stated:
        if not same.all() and setting and not are_campaigns:
            table.reject(column, f"a date's rows have different figures. Correct them, or remove {setting}.")
        return high if same.all() else sums
    if not setting or "none" in stated:
        return sums
    if _nearly_always(same):
        message = (
            f"all the rows of a date have the same figure. If it is one total, set {setting}: rows, and "
            f"it counts once. If each row has its own, set {setting}: none."
        )
        if are_campaigns:
            table.doubt(column, "Repeated total", message)
        else:
            table.reject(column, message)
    elif _nearly_always(np.isclose(2 * high, sums, rtol=1e-4)[count > 2]):
        message = (
            "on each date, one row is the sum of the others, and all are added. If it is a subtotal, delete "
            f"it; if not, set {setting}: none."
        )
        if table.rows_saying(_EVERYTHING).any():
            table.reject(column, message)
        else:
            table.doubt(column, "Repeated total", message)
    return sums


def _nearly_always(cases: "Mask | pd.Series[bool]") -> bool:
    return len(cases) >= _FEWEST_DATES and bool(cases.mean() >= 0.9)
