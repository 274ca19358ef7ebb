"""Rows of text cells, as every format is read into them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from ledger.messages import Text, msg
from ledger.refusals import RefusalError

MAX_ROWS = 120_000
MAX_CELLS = 5_000_000
MAX_CELL_LENGTH = 100_000
MAX_COLUMNS = 16_384
_INVISIBLE = re.compile("[\0\x1a\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ud800-\udfff\ufeff\ufffe\uffff]")
_GUARDED = re.compile(r"""="([^"]*)"|'([=+@-].*)""", re.S)


class Row(NamedTuple):
    """`number` is the row's number in Excel. `cells` start at column A, and end at the last that holds something."""

    number: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


class Struck(NamedTuple):
    """The struck text of a cell. A cell that is struck as a `whole` still holds it; any other holds only the rest."""

    text: str
    whole: bool


class Encoding(NamedTuple):
    """How a text file that is not Unicode was read. `samples` has some of its words in each encoding to choose from."""

    name: str
    sure: bool
    samples: dict[str, str]


class Arrangement(NamedTuple):
    """How a sheet was rearranged for an import, so that the preview can speak of the file as it was written.

    `uses` says what became of the columns that were folded into others, and `skipped` why a row was emptied.
    `origins` has the column that a value was moved from, by its row's number, its field and its text.
    """

    header: Row
    uses: dict[int, Text]
    skipped: dict[int, Text]
    warnings: list[Text]
    origins: Mapping[tuple[int, str, str], int] = {}


@dataclass(frozen=True)
class Sheet:
    """The rows that hold something. The one sheet of a text file has no name."""

    name: str
    rows: list[Row]
    hidden: bool = False
    # Rows are known by their numbers, and columns by their indexes.
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    struck: dict[int, dict[int, Struck]] = field(default_factory=dict)
    # False for a workbook whose values could be read, but not what is hidden or struck.
    formatting_known: bool = True
    encoding: Encoding | None = None
    # Of a PDF, a scan or a Word file: the rows that OCR read, text that cannot be seen and so is in no cell, and
    # whether the table has no rules, so that its cells were told apart by their places.
    ocr_rows: frozenset[int] = frozenset()
    hidden_text: str = ""
    cells_guessed: bool = False
    arrangement: Arrangement | None = None

    @property
    def withdrawn(self) -> frozenset[int]:
        """The numbers of the rows that are hidden or have text struck through."""
        return self.hidden_rows.union(self.struck)

    def without_struck(self, row: Row, left: int = 0) -> Row:
        """The row with its wholly struck cells emptied. `left` is the column that its cells start at."""
        if not (struck := self.struck.get(row.number)):
            return row
        gone = {column - left for column, each in struck.items() if each.whole}
        return Row(row.number, ["" if index in gone else text for index, text in enumerate(row.cells)])


_RawRows = Iterable[tuple[int, Sequence[object]]]
RawSheet = tuple[str, bool, _RawRows]


def column_letter(index: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(letters: str) -> int:
    """0 for A, 26 for AA."""
    return sum((ord(letter) - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters))) - 1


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


def cell_too_long(name: str, row: int) -> RefusalError:
    message = msg(
        "Row %(row)s of %(file)s has a cell of more than %(limit)s characters. Shorten it, or close its quotes.",
        row=row,
        file=name,
        limit=f"{MAX_CELL_LENGTH:,}",
    )
    return RefusalError(message, code="file_cell_too_long")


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
            if max(map(len, cells)) > MAX_CELL_LENGTH:
                raise cell_too_long(name, number)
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
        value.strip()
        if type(value) is str and value.isascii() and value.isprintable() and value[:1] not in "='"
        else cell_text(value)
        for value in values
    ]


def cell_text(value: object) -> str:
    if isinstance(value, str):
        text = _INVISIBLE.sub("", value).replace("\xa0", " ").strip() if value else ""
        guarded = text.startswith(("=", "'")) and _GUARDED.fullmatch(text)
        return guarded[1] or guarded[2] or "" if guarded else text
    if isinstance(value, float):
        # Excel shows 15 digits: the rest is binary noise.
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).removesuffix(" 00:00:00")
