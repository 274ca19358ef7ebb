"""Rows of text cells, as every format is read into them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ledger.messages import msg
from ledger.refusals import RefusalError

MAX_ROWS = 120_000
MAX_CELLS = 5_000_000
_INVISIBLE = re.compile("[\0\x1a\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_GUARDED = re.compile(r"""="([^"]*)"|'([=+@-].*)""", re.S)


class Row(NamedTuple):
    """`number` is the row's number in Excel. `cells` start at column A, and end at the last that holds something."""

    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The rows that hold something. The one sheet of a text file has no name."""

    name: str
    rows: list[Row]
    hidden: bool = False
    # The numbers of the rows that are hidden or have text struck through. Known for xlsx only.
    withdrawn: frozenset[int] = frozenset()


_RawRows = Iterable[tuple[int, Sequence[object]]]
RawSheet = tuple[str, bool, _RawRows]


def column_letter(index: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def not_a_table(name: str) -> RefusalError:
    message = msg("%(file)s is neither a workbook nor a text table. Save it as .xlsx or CSV.", file=name)
    return RefusalError(message, code="file_unreadable")


def too_many_cells(name: str) -> RefusalError:
    message = msg(
        "%(file)s spreads over more than %(limit)s cells. Copy just the table into a new file.",
        file=name,
        limit=f"{MAX_CELLS:,}",
    )
    return RefusalError(message, code="file_too_many_cells")


def collect(name: str, raw_sheets: Iterable[RawSheet]) -> list[Sheet]:
    sheets = []
    row_count = cell_count = 0
    for title, hidden, raw_rows in raw_sheets:
        rows = []
        for number, values in raw_rows:
            cells = _texts(values) if values.count("") < len(values) else []
            while cells and not cells[-1]:
                cells.pop()
            if not cells:
                continue
            rows.append(Row(number, cells))
            row_count += 1
            cell_count += len(cells)
            if row_count > MAX_ROWS:
                message = msg("%(file)s has more than %(limit)s rows. Split it.", file=name, limit=f"{MAX_ROWS:,}")
                raise RefusalError(message, code="file_too_many_rows")
            if cell_count > MAX_CELLS:
                raise too_many_cells(name)
        if rows:
            sheets.append(Sheet(title, rows, hidden))
    return sheets


def _texts(values: Sequence[object]) -> list[str]:
    # The usual cell, plain ASCII, is spared a call.
    return [
        value.strip() if type(value) is str and value.isascii() and value[:1] not in "='" else _text(value)
        for value in values
    ]


def _text(value: object) -> str:
    if isinstance(value, str):
        text = (value if value.isascii() else _INVISIBLE.sub("", value).replace("\xa0", " ")).strip()
        guarded = text.startswith(("=", "'")) and _GUARDED.fullmatch(text)
        return guarded[1] or guarded[2] or "" if guarded else text
    if isinstance(value, float):
        # Excel shows 15 digits: the rest is binary noise.
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).removesuffix(" 00:00:00")
