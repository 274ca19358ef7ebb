"""Spreadsheets in which text stays text."""

import csv
import datetime
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain

from ledger.spreadsheets.sheets import column_letter

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets an apostrophe, which `read` drops."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell for cell in row]
        for row in chain([header], rows)
    )
    return out.getvalue().encode("utf-8-sig")


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """One sheet. Numbers, booleans and dates keep their type; anything else is text, and is formatted as text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"
    for index, title in enumerate(header):
        sheet.column_dimensions[column_letter(index)].width = max(14, len(title.encode()) + 4)

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float | Decimal) or type(value) is datetime.date:
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
        text.data_type, text.number_format = "s", "@"
        return text

    for row in chain([header], rows):
        sheet.append([cell(value) for value in row])
    out = io.BytesIO()
    workbook.save(out)
    return out.getvalue()
