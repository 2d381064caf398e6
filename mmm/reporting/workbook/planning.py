"""A sheet whose formulas answer typed budgets, by looking them up in a grid of each channel's response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from mmm.formatting import length
from mmm.planning.what_if import MOST_MULTIPLE, STEPS, Outlook
from mmm.reporting.palette import BLUE, MUTED
from mmm.reporting.workbook.charts import bar_chart, bar_height
from mmm.reporting.workbook.tables import HEADING, number_format, write_cell, write_table
from mmm.results.terms import Terms

_GRID = "Grid"
_KEYS = ["period", "channel", "base", "today", "today_response", "least_tried", "most_tried", "warning"]
_MULTIPLES = np.r_[0, STEPS]
_AT_TODAY = _MULTIPLES.tolist().index(1)
_PERIOD, _MARGIN, _TOTAL_ROW = "$B$4", "$B$5", 8
_TYPED = {"bg_color": "#fff6d6", "font_color": BLUE, "border": 1, "border_color": "#e6d9a8"}
_RIGHT: dict[str, Any] = {"align": "right"}
_ALIGNED: dict[str, dict[str, Any]] = {"Channel": {}, "Note": {"align": "left", "indent": 1}}
_NO_FIGURE = "-"


@dataclass(frozen=True)
class _Cell:
    formula: str
    value: float | str
    """At today's budgets, for viewers that don't calculate."""


def write_planner(book: Any, sheet: Any, outlooks: Sequence[Outlook], opening: int, terms: Terms) -> None:
    grid = _grid(outlooks, terms)
    lookup = book.add_worksheet(_GRID)
    write_table(book, lookup, grid)
    for block, name in enumerate(("brings", "gain")):
        titled = book.add_format(HEADING | {"num_format": f'"{name} "0.000"x"'})
        lookup.write_row(0, len(_KEYS) + block * len(_MULTIPLES), _MULTIPLES.tolist(), titled)
    periods = list(dict.fromkeys(grid["period"]))
    today = grid[grid["period"] == periods[opening]]
    first, last = _TOTAL_ROW + 1, _TOTAL_ROW + len(today)
    _write_settings(book, sheet, periods, opening, terms)
    column = xl_col_to_name(_KEYS.index("warning"))
    sheet.write_formula(
        "A6",
        f'=INDEX({_GRID}!${column}:${column},K{first})&""',
        book.add_format({"bold": True}),
        outlooks[opening].warning,
    )

    money, effect = (number_format(today[name].max()) for name in ("today", "today_response"))
    columns = {
        "Today": money,
        "Your budget": money,
        "Change": "+0%;-0%;0%",
        "Today brings": effect,
        "Yours brings": effect,
        "Gain": f"+{effect};-{effect};0",
        terms.measure: "#,##0.00",
        "Change in profit": f"+{money};-{money};0",
        "Note": "General",
        "Grid row": "0",
        "Multiple": "0.00",
        "Step": "0",
    }
    for place, heading in enumerate(["Channel", *columns]):
        sheet.write_string(
            _TOTAL_ROW - 2, place, heading, book.add_format(HEADING | _ALIGNED.get(heading, _RIGHT))
        )
    rows = [_total_cells(first, last, today, terms)]
    rows += [
        _channel_cells(first + place, place, opening * len(today), own, terms)
        for place, (_, own) in enumerate(today.iterrows())
    ]
    for index, (name, cells) in enumerate(zip(["Total", *today["channel"]], rows, strict=True)):
        row, weight = _TOTAL_ROW - 1 + index, {"bold": True, "bottom": 1} if index == 0 else {}
        write_cell(sheet, row, 0, name, book.add_format(weight))
        for place, ((heading, digits), cell) in enumerate(zip(columns.items(), cells, strict=False), start=1):
            style: dict[str, Any] = {
                "num_format": digits,
                **_ALIGNED.get(heading, _RIGHT),
                **weight,
            }
            style |= _TYPED if index and heading == "Your budget" else {}
            sheet.write_formula(row, place, cell.formula, book.add_format(style), cell.value)
    sheet.write_string(_TOTAL_ROW - 2, len(columns) + 1, "Trust", book.add_format(HEADING))
    trust = outlooks[0].run.trust
    sheet.write_column(first - 1, len(columns) + 1, [grade or "" for grade in trust.grades.values()])
    write_cell(sheet, 2, 0, trust.verdict, book.add_format({"bold": trust.failed}))
    refusal = {"error_message": "Type an amount of 0 or more."}
    sheet.data_validation(
        f"C{first}:C{last}", {"validate": "decimal", "criteria": ">=", "value": 0} | refusal
    )
    sheet.set_column("A:A", min(max(22, *map(len, today["channel"])) + 2, 60))
    sheet.set_column("B:I", 16)
    sheet.set_column("J:J", 26)
    sheet.set_column("K:M", None, None, {"hidden": True})
    sheet.hide_gridlines(2)

    def cells_of(column: int) -> list[Any]:
        return [sheet.name, first - 1, column, last - 1, column]

    chart = bar_chart(book, "Budgets", cells_of(0), {"Today": cells_of(1), "Yours": cells_of(2)})
    chart.set_size({"width": 760, "height": bar_height(len(today))})
    sheet.insert_chart(last + 1, 0, chart)


def _grid(outlooks: Sequence[Outlook], terms: Terms) -> pd.DataFrame:
    """A row for each period and channel, with its response at each multiple of its base, then its gain."""
    tables = []
    for outlook in outlooks:
        modelled, likely = (
            np.pad(outlook.at_steps(values), ((0, 0), (1, 0)))
            for values in (outlook.response, outlook.likely[0])
        )
        at_today, gain_from = (
            np.where(outlook.today > 0, one[:, _AT_TODAY], 0.0) for one in (modelled, likely)
        )
        period = f"{length(len(outlook.dates), terms.period)} from {outlook.dates[0]:%Y-%m-%d}"
        keys = [period, outlook.run.dataset.paid, outlook.base, outlook.today, at_today, *outlook.tried().T]
        keys.append(outlook.warning)
        figures = pd.DataFrame(np.hstack([modelled, likely - gain_from[:, None]]))
        tables.append(pd.DataFrame(dict(zip(_KEYS, keys, strict=True))).join(figures))
    return pd.concat(tables, ignore_index=True)


def _write_settings(book: Any, sheet: Any, periods: list[str], opening: int, terms: Terms) -> None:
    bold, muted = book.add_format({"bold": True}), book.add_format({"font_color": MUTED})
    sheet.write_string("A1", "Try another budget", book.add_format({"bold": True, "font_size": 16}))
    advice = (
        f"Choose the period, then type in the yellow cells. A budget brings {terms.target} on these "
        "dates and after, if the model is right. The gain and profit allow that it may be wrong."
    )
    sheet.write_string("A2", advice, muted)
    sheet.write_string("A4", "Period", bold)
    sheet.merge_range("B4:C4", periods[opening], book.add_format(_TYPED))
    sheet.data_validation("B4", {"validate": "list", "source": periods})
    sheet.write_string("A5", "One conversion earns" if terms.is_cost else "Margin", bold)
    style = book.add_format(_TYPED | {"num_format": "#,##0.00" if terms.is_cost else "0.0%"})
    sheet.write("B5", terms.margin.value if terms.margin else None, style)


def _channel_cells(row: int, place: int, skipped: int, own: "pd.Series[Any]", terms: Terms) -> list[_Cell]:
    """`skipped` rows of the grid come before the opening period's."""
    start, end = xl_col_to_name(len(_KEYS)), xl_col_to_name(len(_KEYS) + len(_MULTIPLES) - 1)
    steps, figures = f"{_GRID}!${start}$1:${end}$1", f"{_GRID}!${start}:${xl_col_to_name(len(own) - 1)}"

    def key(name: str) -> str:
        column = xl_col_to_name(_KEYS.index(name))
        return f"INDEX({_GRID}!${column}:${column},K{row})"

    along = f"(L{row}-INDEX({steps},M{row}))/(INDEX({steps},M{row}+1)-INDEX({steps},M{row}))"
    beyond, multiple = f"L{row}>{MOST_MULTIPLE + 1e-9}", float(own["today"] > 0)

    def looked_up(block: int) -> str:
        below, above = (f"INDEX({figures},K{row},M{row}+{block * len(_MULTIPLES) + more})" for more in (0, 1))
        return f"=IF({beyond},NA(),{below}+({above}-{below})*{along})"

    untried = f"OR(C{row}<{key('least_tried')}*0.999999,C{row}>{key('most_tried')}*1.000001)"
    is_tried = own["least_tried"] * 0.999999 <= own["today"] <= own["most_tried"] * 1.000001
    return [
        _Cell(f"={key('today')}", own["today"]),
        _Cell(f"=B{row}", own["today"]),
        *_figures(
            row,
            _Cell(f"={key('today_response')}", own["today_response"]),
            _Cell(looked_up(0), own["today_response"]),
            _Cell(looked_up(1), 0),
            own["today"],
            terms,
        ),
        _Cell(
            f'=IF({beyond},"Beyond what the model can say",IF({untried},"Untried spend",""))',
            "" if is_tried else "Untried spend",
        ),
        _Cell(f"=MATCH({_PERIOD},{_GRID}!$A:$A,0)+{place}", skipped + place + 2),
        _Cell(f"=IF(C{row}=0,0,IF({key('base')}>0,C{row}/{key('base')},{MOST_MULTIPLE + 1}))", multiple),
        _Cell(f"=MIN(MATCH(L{row},{steps},1),{len(_MULTIPLES) - 1})", int((multiple >= _MULTIPLES).sum())),
    ]


def _total_cells(first: int, last: int, today: pd.DataFrame, terms: Terms) -> list[_Cell]:
    def total(column: str, name: str) -> _Cell:
        return _Cell(f"=SUM({column}{first}:{column}{last})", today[name].sum())

    responses = total("E", "today_response"), total("F", "today_response")
    gain = _Cell(f"=SUM(G{first}:G{last})", 0)
    figures = _figures(_TOTAL_ROW, *responses, gain, today["today"].sum(), terms)
    return [total("B", "today"), total("C", "today"), *figures]


def _figures(row: int, before: _Cell, after: _Cell, gain: _Cell, spend: float, terms: Terms) -> list[_Cell]:
    """From the change in spend to the change in profit."""
    response = float(after.value)
    (top, above), (bottom, below) = [(f"F{row}", response), (f"C{row}", spend)][:: -1 if terms.is_cost else 1]
    return [
        _Cell(f'=IF(B{row}>0,C{row}/B{row}-1,"{_NO_FIGURE}")', 0 if spend else _NO_FIGURE),
        before,
        after,
        gain,
        _Cell(f'=IF({bottom}>0,{top}/{bottom},"{_NO_FIGURE}")', above / below if below else _NO_FIGURE),
        _Cell(
            f'=IF(N({_MARGIN})>0,{_MARGIN}*G{row}-(C{row}-B{row}),"{_NO_FIGURE}")',
            0 if terms.margin else _NO_FIGURE,
        ),
    ]
