"""Tables in HTML and in Excel 2003 XML. Many ERP systems export one of them, under the name `.xls`."""

from collections.abc import Iterator
from html.parser import HTMLParser

_CHUNK = 2**16
_WIDEST = 256
_ROWS, _CELLS, _UNSEEN = ("tr", "row"), ("td", "th", "cell"), ("script", "style", "comment")


def rows(text: str) -> Iterator[list[str]]:
    """The rows of all tables, one below the other. They come as they are parsed, so that a caller can stop early."""
    parser = _Tables()
    for start in range(0, len(text), _CHUNK):
        parser.feed(text[start : start + _CHUNK])
        yield from parser.done
        parser.done.clear()
    parser.end_row()
    yield from parser.done


class _Tables(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.done: list[list[str]] = []
        self._row: dict[int, list[str]] | None = None
        self._cell: list[str] | None = None
        self._number = self._column = 0
        self._unseen = False
        # For a column, the last row that a cell from above reaches down to.
        self._covered: dict[int, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        if tag in _ROWS:
            self.end_row()
            self._row, self._column, self._number = {}, 0, self._number + 1
        elif tag in _CELLS and self._row is not None:
            sizes = {name.rpartition(":")[2]: int(text[:6]) for name, text in attrs if text and text.isdecimal()}
            self._begin_cell(self._row, sizes)
        elif tag in _UNSEEN:
            self._unseen = True
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in _UNSEEN:
            self._unseen = False
        elif tag in _CELLS:
            self._cell = None
        elif tag == "table":
            self.end_row()
            self._covered.clear()

    def handle_data(self, data: str) -> None:
        if self._cell is not None and not self._unseen:
            self._cell.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def end_row(self) -> None:
        if (row := self._row) is not None:
            self.done.append([" ".join("".join(row.get(at, ())).split()) for at in range(max(row, default=-1) + 1)])
        self._row = self._cell = None

    def _begin_cell(self, row: dict[int, list[str]], sizes: dict[str, int]) -> None:
        first = sizes.get("index", self._column + 1) - 1
        while self._covered.get(first, 0) >= self._number:
            first += 1
        self._cell, self._column = [], first + max(sizes.get("colspan", 1), sizes.get("mergeacross", 0) + 1)
        if first < _WIDEST:
            row[first] = self._cell
        if (height := sizes.get("rowspan", 1)) > 1:
            self._covered |= dict.fromkeys(range(first, min(self._column, _WIDEST)), self._number + height - 1)
