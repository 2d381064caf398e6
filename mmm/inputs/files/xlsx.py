"""What an .xlsx file says that the workbook reader doesn't pass on."""

import io
import re
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")


def counts_from_1904(content: bytes) -> bool:
    archive = _archive(content)
    return archive is not None and _is_set(archive, "workbookPr", "date1904")


def uncalculated_formulas(content: bytes, title: str) -> dict[tuple[int, int], str]:
    """By row and column, the formulas that a program wrote and no spreadsheet has worked out since."""
    archive = _archive(content)
    if archive is None or not _FORMULA.search(sheet := archive.read(_sheet_path(archive, title))):
        return {}
    formulas, results = {}, {}
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if not element.tag.endswith("}row"):
            continue
        for cell in element:
            formula, address = cell.findtext("{*}f"), _ADDRESS.fullmatch(cell.get("r", ""))
            if formula is not None and address:
                place = int(address[2]) - 1, _column_number(address[1])
                # A text formula may rightly give nothing.
                result = cell.findtext("{*}v") or ("text" if cell.get("t") == "str" else "")
                formulas[place], results[place] = formula, result
        element.clear()
    # Some writers store 0 for every result, and ask the spreadsheet to calculate on opening.
    if set(results.values()) <= {"0", ""} and _is_set(archive, "calcPr", "fullCalcOnLoad"):
        return formulas
    return {place: formula for place, formula in formulas.items() if not results[place]}


def _archive(content: bytes) -> ZipFile | None:
    """None for the other kinds of workbook."""
    archive = ZipFile(io.BytesIO(content)) if is_zipfile(io.BytesIO(content)) else None
    return archive if archive and {_BOOK, _LINKS} <= set(archive.namelist()) else None


def _is_set(archive: ZipFile, tag: str, attribute: str) -> bool:
    element = ElementTree.fromstring(archive.read(_BOOK)).find(f"{{*}}{tag}")
    return element is not None and element.get(attribute) in ("1", "true")


def _sheet_path(archive: ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_BOOK)).iterfind("{*}sheets/{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    link = next(value for name, value in sheet.attrib.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read(_LINKS))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
