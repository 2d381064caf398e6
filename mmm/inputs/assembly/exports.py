"""Open a file beside the main table, and know the headers that ad platforms and shops give their exports."""

import re
from collections.abc import Iterable

import numpy as np

from mmm.arrays import Days, Ints
from mmm.config.data import DataConfig
from mmm.config.reading import SideFileConfig
from mmm.formatting import listed
from mmm.inputs.assembly.grid import Grid
from mmm.inputs.files.table import InputTable, read_table
from mmm.inputs.parsing.dates import frequency_of
from mmm.inputs.wording import loose

DATE_HEADERS = (
    *("date", "day", "by day", "reporting starts", "date start", "segments.date", "stat time day"),
    *("tag", "datum", "jour", "fecha", "día", "data", "giorno", "dag"),
    *("week", "week starting", "week commencing", "week ending", "month", "quarter"),
)
SPEND_HEADERS = (
    *("spend", "amount spent", "cost", "total cost", "total spent", "spent", "costs", "amount"),
    *("kosten", "ausgegebener betrag", "coût", "montant dépensé", "coste", "importe gastado", "costo"),
)
CAMPAIGN_HEADERS = (
    "campaign",
    "campaign name",
    "kampagne",
    "kampagnenname",
    "campagne",
    "campaña",
    "campagna",
)
_ENDS_BY_START = {"reportingstarts": "reporting ends", "datestart": "date stop"}
_DOUBTFUL_ENDS = ("end", "end date", "to", "until", "last day")
_CURRENCY_HEADERS = ("currency", "currency code", "account currency")
_BRACKETED_CODE = re.compile(r"\s*[(\uff08\[]([A-Z]{3}|[$€£¥])[)\uff09\]]$", re.I)


def open_side_file(
    settings: SideFileConfig, data: DataConfig, expect: Iterable[str | None]
) -> tuple[InputTable, str]:
    """The table and its date column. It has the main table's habits, unless it states its own."""
    habits = {name: value for name, value in data.for_other_files() if getattr(settings, name) is None}
    dates = [settings.date] if settings.date else [data.date, *DATE_HEADERS]
    table = read_table(
        settings.path, expect=[*dates, *filter(None, expect)], options=settings.model_copy(update=habits)
    )
    if settings.date and not table.find(settings.date):
        return table, settings.date
    # Where an export has both, these are finer than the Week or Month that the main table may be dated by.
    finest = (
        table.find("day", "reporting starts")
        if not settings.date and loose(data.date) in ("week", "month")
        else None
    )
    return table, finest or table.find(*dates) or data.date


def end_column(table: InputTable, date: str) -> str | None:
    """The partner of Meta's start date. Beside any other date, it ends the whole report and not the row."""
    return table.find(_ENDS_BY_START.get(loose(date), ""))


def doubt_unused_end(table: InputTable, date: str, days: Days) -> None:
    """A media plan's flights would each land on their first day."""
    if (end := table.find(*_DOUBTFUL_ENDS)) and not frequency_of(days[~np.isnat(days)]):
        message = (
            f'it isn\'t used, so each amount falls on its "{date}". To spread the amounts, set `end: {end}` '
            "under data.spend_file."
        )
        table.doubt(end, "Spend file", message)


def spend_column(table: InputTable) -> str | None:
    """The column of amounts, whatever currency its header ends with."""
    bare = {loose(_BRACKETED_CODE.sub("", header)): header for header in reversed(table.headers)}
    return next((bare[loose(name)] for name in SPEND_HEADERS if loose(name) in bare), None)


def currencies(table: InputTable, column: str, rows: Ints) -> set[str]:
    """The currency codes that the header or a column states for these rows."""
    if header := table.find(*_CURRENCY_HEADERS):
        codes, names = table.labels(header)
        stated = names[np.unique(codes[rows])].tolist()
    else:
        stated = _BRACKETED_CODE.findall(table.find(column) or "")
    return {name for name in stated if len(name) == 3 and name.isupper()}


def markets_of(table: InputTable, column: str, grid: Grid, used: Ints, national: Iterable[str] = ()) -> Ints:
    """Each row's market: one past the last for a `national` name, and -1, with a complaint, if unknown."""
    index = {name.casefold(): position for position, name in enumerate(grid.markets)}
    index |= {name.casefold(): len(grid.markets) for name in national}
    codes, names = table.labels(column)
    market = np.array([index.get(name.casefold(), -1) for name in names.tolist()])[codes]
    unknown = np.zeros(len(table), bool)
    unknown[used] = market[used] < 0
    table.complain(column, unknown, f"is not one of the markets: {listed(grid.markets)}.")
    return market
