"""Refuse money whose headers put it in different currencies or scales."""

import numpy as np

from mmm.config import Config
from mmm.formatting import listed
from mmm.inputs.assembly.exports import currencies
from mmm.inputs.assembly.route import Route
from mmm.inputs.assembly.spend_file import SpendFile
from mmm.inputs.files.table import InputTable
from mmm.inputs.roles.headers import Header
from mmm.inputs.roles.scales import Money, unequal_scales


def refuse_unequal_scales(config: Config, main: InputTable, routes: list[Route]) -> None:
    """A column or file with `multiply` is taken to have been converted."""
    data, money = config.data, {}
    factors = {main.find(column): factor for column, factor in data.multiply.items()}
    paying = [route for route in routes if route.is_spend and config.media[route.channel].unit_cost is None]
    own = [route.column for route in paying if not route.file]
    for column in filter(None, map(main.find, own + [data.target] * (data.target_type == "revenue"))):
        total = np.nansum(main.glimpse(column)) * factors.get(column, 1)
        header = Header("" if column in factors else column)
        money[main.name, column] = Money(header, total, is_target=column == main.find(data.target))
    for file in dict.fromkeys(route.file for route in paying if route.file):
        headers = {route.column: Header(route.column) for route in paying if route.file is file}
        own_money = {name: Money(header, np.nansum(file.amounts[name])) for name, header in headers.items()}
        for column, factor in unequal_scales(own_money).items():
            file.table.reject(column, f"{_in_units_of(factor)}. Convert it, and correct the header.")
        for name, each in own_money.items():
            money[file.table.name, name] = Money(Header(""), each.total) if file.settings.multiply else each
    if any(route.file.table.problems for route in paying if route.file):
        return
    for (name, column), factor in unequal_scales(money).items():
        setting = (
            f'data.multiply: {{"{column}": {factor:.0f}}}'
            if name == main.name
            else f"`multiply: {factor:.0f}` under data.spend_file"
        )
        main.problems.append(
            f'{name}, column "{column}": {_in_units_of(factor)}. Set {setting}, or a factor of 1 if the '
            "header is wrong."
        )


def _in_units_of(factor: float) -> str:
    return f"its header puts it in units of {factor:,.0f}, unlike the other money"


def refuse_mixed_currencies(files: list[SpendFile], main: InputTable, columns: list[str]) -> None:
    """`columns` hold the main table's money. A file with `multiply` is taken to have been converted."""
    stated: dict[str, str] = {}
    for column in columns:
        if code := Header(column).currency:
            stated.setdefault(code, f'column "{column}" of {main.name}')
    in_main = len(stated)
    for file in (file for file in files if file.parts):
        parts = list(file.parts.values())
        codes = currencies(file.table, parts[0].column, np.concatenate([part.rows for part in parts]))
        if len(codes) > 1:
            file.table.reject(
                parts[0].column, f"it mixes {listed(sorted(codes))}. Give each currency its own file."
            )
        elif codes and not file.settings.multiply:
            stated.setdefault(codes.pop(), file.table.name)
    if len(stated) > 1:
        each = listed(f"{place} is in {code}" for code, place in stated.items())
        remedy = (
            "Convert them to one currency, and correct the headers."
            if in_main > 1
            else "Under data.spend_file, give the rate into the target's currency with `multiply`."
        )
        main.problems.append(f"{each}. {remedy}")
