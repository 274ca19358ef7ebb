"""Spreadsheets and delimited text, read as text cells and written so that text stays text. Pure Python."""

import csv
import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, islice, pairwise
from typing import NamedTuple

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ledger import charsets, formatting, markup
from ledger.messages import msg
from ledger.refusals import RefusalError

__all__ = ["MAX_BYTES", "MAX_ROWS", "Row", "Sheet", "column_letter", "read", "write_csv", "write_xlsx"]

MAX_BYTES = 25 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 120_000
MAX_CELLS = 5_000_000
_MAX_AREA = 12_000_000

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}|....ftyp", re.S)
_INVISIBLE = re.compile("[\0\x1a\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_MARKUP = re.compile(r"\s*<(?:[?!]|html|head|meta|style|body|div|table|svg|workbook)", re.I)
_MARKDOWN = re.compile(r"\[([^\[\]|]*)\]\([^()|\s]*\)|`([^`|]*)`|\*\*([^*|]+)\*\*")
_GAP = re.compile(r" {2,}")
_TABS = re.compile(r"\t[\t ]*")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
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
_RawSheet = tuple[str, bool, _RawRows]


def read(name: str, content: bytes) -> list[Sheet]:
    """The sheets that hold something. The content tells the format; `name` is for messages."""
    _check_kind(name, content)
    if content.startswith((_ZIP, _OLE)):
        sheets = _read_workbook(name, content)
    else:
        sheets = _read_text(name, _decode(name, content))
    if not sheets:
        raise RefusalError(msg("%(file)s is empty. Send a file that has rows.", file=name), code="file_empty")
    return sheets


def column_letter(index: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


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


def _check_kind(name: str, content: bytes) -> None:
    if len(content) > MAX_BYTES:
        message = msg("%(file)s is over %(limit)s MB. Remove pictures, or split it.", file=name, limit=MAX_BYTES >> 20)
        raise RefusalError(message, code="file_too_large")
    if _PICTURE.match(content):
        message = msg("%(file)s is a picture. Send the table as an Excel or CSV file.", file=name)
        raise RefusalError(message, code="file_picture")
    if content.lstrip().startswith(b"%PDF-"):
        raise RefusalError(
            msg("%(file)s is a PDF. Send the table as an Excel or CSV file.", file=name), code="file_pdf"
        )


def _not_a_table(name: str) -> RefusalError:
    message = msg("%(file)s is neither a workbook nor a text table. Save it as .xlsx or CSV.", file=name)
    return RefusalError(message, code="file_unreadable")


def _too_many_cells(name: str) -> RefusalError:
    message = msg(
        "%(file)s spreads over more than %(limit)s cells. Copy just the table into a new file.",
        file=name,
        limit=f"{MAX_CELLS:,}",
    )
    return RefusalError(message, code="file_too_many_cells")


def _collect(name: str, raw_sheets: Iterable[_RawSheet]) -> list[Sheet]:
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
                raise _too_many_cells(name)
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


def _read_workbook(name: str, content: bytes) -> list[Sheet]:
    try:
        if content.startswith(_OLE) and _xls_area(content) > _MAX_AREA:
            raise _too_many_cells(name)
        sparse = content.startswith(_ZIP) and _inspect_archive(name, content)
        sheets = _collect(name, _openpyxl_sheets(content) if sparse else _calamine_sheets(content))
        withdrawn = formatting.withdrawn_rows(content) if content.startswith(_ZIP) else {}
        return [replace(sheet, withdrawn=withdrawn.get(sheet.name, frozenset())) for sheet in sheets]
    except RefusalError:
        raise
    except Exception as error:  # Each parser has its own many ways to fail on a broken file.
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content:
            message = msg("%(file)s is protected by a password. Save a copy without one.", file=name)
            raise RefusalError(message, code="file_password") from error
        message = msg("%(file)s is damaged, or is not a workbook. Save it again as .xlsx or CSV.", file=name)
        raise RefusalError(message, code="file_damaged") from error


def _inspect_archive(name: str, content: bytes) -> bool:
    """Refuse what would not fit in memory, and say whether the workbook needs the slower reader.

    Calamine allocates the whole rectangle around a sheet's cells, and ignores a format that pads a code with zeros.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            message = msg(
                "%(file)s unpacks to more than %(limit)s MB. Copy just the table into a new file.",
                file=name,
                limit=MAX_UNPACKED_BYTES >> 20,
            )
            raise RefusalError(message, code="file_unpacks_too_large")
        names = archive.namelist()
        if "content.xml" in names:
            if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                raise PasswordError
            if _ods_area(archive.read("content.xml")) > _MAX_AREA:
                raise _too_many_cells(name)
            return False
        if not any(member.startswith("xl/") for member in names):
            raise _not_a_table(name)
        if "xl/styles.xml" in names and re.search(rb'formatCode="00+"', archive.read("xl/styles.xml")):
            return True
        sheets = (member for member in names if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member))
        return any(_xlsx_area(archive.read(member)) > MAX_CELLS for member in sheets)


def _xls_area(content: bytes) -> int:
    """Each sheet has a DIMENSIONS record: its first and last row, and its first and last column."""
    records = re.findall(rb"\0\x02\x0e\0..\0\0(..[\0\x01]\0).\0(.[\0\x01])\0\0", content, re.S)
    return sum(int.from_bytes(rows, "little") * int.from_bytes(columns, "little") for rows, columns in records)


def _xlsx_area(xml: bytes) -> int:
    """The rectangle around the cells that are not empty elements, taken as at least A to Z wide."""
    columns = {b"Z", *re.findall(rb'r="([A-Z]{2,3})\d+"[^<>]*+(?<!/)>', xml)}
    last = re.match(rb'.* r="[A-Z]{1,3}(\d+)"[^<>]*+(?<!/)>', xml, re.S)
    widths = (sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1])) for column in columns)
    return max(widths) * int(last[1]) if last else 0


def _ods_area(xml: bytes) -> int:
    area = row = column = height = width = 0
    for tag in re.finditer(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^>]*)>", xml):
        repeated = re.search(rb'-repeated="(\d+)"', tag[2])
        count = int(repeated[1]) if repeated else 1
        if tag[1] == b"table":
            area, row, height, width = area + height * width, 0, 0, 0
        elif tag[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in tag[2]:
                height, width = row, max(width, column)
    return area + height * width


def _calamine_sheets(content: bytes) -> Iterator[_RawSheet]:
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and (sheet := workbook.get_sheet_by_name(about.name)).start:
                # `iter_rows` starts at row 1, but at the first column in use.
                margin = [""] * sheet.start[1]
                rows = enumerate(([*margin, *values] for values in sheet.iter_rows()), 1)
                yield about.name, about.visible != SheetVisibleEnum.Visible, rows


def _openpyxl_sheets(content: bytes) -> Iterator[_RawSheet]:
    from openpyxl import load_workbook

    def shown(value: object, number_format: str | None) -> object:
        padded = type(value) is int and re.fullmatch("00+", number_format or "")
        return str(value).zfill(len(padded[0])) if padded else value

    for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        rows = (
            (number, [shown(cell.value, cell.number_format) for cell in cells])
            for number, cells in enumerate(sheet.iter_rows(), 1)
            if cells
        )
        yield sheet.title, sheet.sheet_state != "visible", rows


def _read_text(name: str, text: str) -> list[Sheet]:
    if not _MARKUP.match(text):
        return _collect(name, [("", False, enumerate(_split(name, text), 1))])
    # The standard parser asserts on a declaration that it does not know.
    with suppress(AssertionError):
        if sheets := _collect(name, [("", False, enumerate(markup.rows(text), 1))]):
            return sheets
    raise _not_a_table(name)


def _decode(name: str, content: bytes) -> str:
    decoded = charsets.decode(content)
    text = (decoded or "").rstrip("\0\x1a")
    if decoded is None or re.search(r"[\0-\x08]|\A\s*\{\\rtf", text[:4096]):
        raise _not_a_table(name)
    return text.removeprefix("\ufeff")


def _split(name: str, text: str) -> Iterable[list[str]]:
    """Cells by the separator that makes the most regular table of the first lines."""
    lines = io.StringIO(text, newline=None).readlines()
    sample = list(islice((line for line in lines if line.strip(" \t\n,;|")), 200))
    if not sample:
        return []
    scores = {separator: _regularity(_delimited(name, sample, separator)) for separator in "\t;|,"}
    separator = max(scores, key=scores.__getitem__)
    aligned = _regularity([line] if line.startswith('"') else _GAP.split(line.strip()) for line in sample)
    if aligned[0] > max(scores[separator][0], 0.6) and scores[separator][0] < 1.5:
        return _aligned([line.expandtabs().rstrip() for line in lines])
    if separator == "\t" and _is_padded(sample):
        lines = [_TABS.sub("\t", line) for line in lines]
    if separator == "|":
        lines = [_MARKDOWN.sub(r"\1\2\3", line) for line in lines]
    # Where only the odd line has a separator, it is punctuation in a list of one column. More so if a space follows.
    regularity, width = scores[separator]
    least = 1.2 if separator == "," and not re.search(r",\S", "".join(sample)) else 0.6
    return _delimited(name, lines, separator if regularity > least or width > 3 else "\0")


def _is_padded(sample: list[str]) -> bool:
    """Whether tabs were typed to line the columns up: rows have the same number of texts, but not of tabs."""
    rows = [line.strip() for line in sample if "\t" in line.strip()]
    by_run, by_tab = _regularity(map(_TABS.split, rows)), _regularity(row.split("\t") for row in rows)
    return by_run[0] > 1.9 and by_tab[0] < 1.7


def _regularity(rows: Iterable[list[str]]) -> tuple[float, int]:
    """The share of rows that are split plus the share that have the usual width, and that width."""
    widths = [len(row) for row in rows]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 1
    width, count = split.most_common(1)[0]
    return (split.total() + count) / len(widths), width


def _delimited(name: str, lines: list[str], separator: str) -> Iterator[list[str]]:
    start = 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for cells in reader:
                done = reader.line_num
                yield cells
            return
        except csv.Error:
            # A stray quote, such as an inch mark, spoils its own line and must not swallow the next.
            yield _misquoted(name, lines[start + done].rstrip("\n"), separator)
            start += done + 1


def _misquoted(name: str, line: str, separator: str) -> list[str]:
    if len(line) > csv.field_size_limit():
        raise _not_a_table(name)
    cell = re.compile(rf' *"(.*?)" *(?:[{separator}]|$)|([^{separator}]*)(?:[{separator}]|$)')
    return [match[2] or (match[1] or "").replace('""', '"') for match in cell.finditer(line) if match[0]]


def _aligned(lines: list[str]) -> Iterator[list[str]]:
    """Cut at the gutters that run down from the header. Lines above it, and prose below, stay whole."""
    widths = [len(_GAP.split(line.strip())) for line in lines[:200]]
    top = next((index for index, width in enumerate(widths) if width >= max(2, 0.6 * max(widths))), 0)
    body = [line[:1000] for line in lines[top : top + 200] if "  " in line.strip()] or [""]
    starts, previous = [0], 0
    for word in islice(re.finditer(r"\S+", body[0]), 200):
        if previous:
            cuts = range(word.start(), previous, -1)
            blank = {cut: sum(not line[cut - 1 : cut].strip() for line in body) / len(body) for cut in cuts}
            cut = max(blank, key=blank.__getitem__)
            begun = sum(bool(line[cut : cut + 1].strip()) for line in body[1:])
            if len(cuts) > 1 or (blank[cut] > 0.97 and begun > 1):
                starts.append(cut)
        previous = word.end()
    for index, line in enumerate(lines):
        cells = _GAP.split(line.strip())
        crossed = (cut for cut in starts[1:] if cut == starts[1] or cut < len(line))
        if index < top or (len(cells) == 1 and any(" " not in line[cut - 1 : cut + 1] for cut in crossed)):
            yield [line]
        else:
            yield cells if len(cells) == len(starts) else [line[a:b] for a, b in pairwise([*starts, len(line) + 1000])]
