"""A case's files as a page may show them: as text, as a table, as images of pages, or by the browser's own viewer."""

import json
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.translation import gettext as _

from approvals.cases import pages
from approvals.cases.casework import Casework
from approvals.integrations.mail import mime_text, parser
from approvals.models import Document
from ledger import documents, spreadsheets
from ledger.provenance import Source
from ledger.refusals import RefusalError
from ledger.spreadsheets import Row, Sheet
from ledger.text import charsets, formats

# Only what the content itself proves to be is ever served inline. Nothing here can carry a page's script.
_INLINE = {b"%PDF-": "application/pdf", b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}
_TEXT_SUFFIXES = (".txt", ".xml", ".json", ".md")
_MOST_TEXT = 100_000
_MOST_COLUMNS = 60
_PAGE_SIZE = 100
_AROUND = 3


def inline_type(document: Document) -> str:
    start = document.read(16)
    return next((kind for signature, kind in _INLINE.items() if start.startswith(signature)), "")


def has_pages(document: Document) -> bool:
    return documents.has_pages(document.read(1024))


def whole(work: Casework, document: Document, query: QueryDict) -> dict[str, Any]:
    """`kind` names the part of the template that shows it."""
    if kind := inline_type(document):
        return {"kind": "pdf" if kind == "application/pdf" else "picture"}
    if has_pages(document):
        return {"kind": "none"}
    suffix = PurePath(document.name).suffix.lower()
    if suffix in mime_text.SUFFIXES:
        return _mail(document)
    if suffix in _TEXT_SUFFIXES or document.read(16).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<?xml"):
        return _text(document, _encoding(work, document))
    sheets = _sheets(document, _encoding(work, document))
    if not sheets:
        return {"kind": "none"}
    sheet = next((each for each in sheets if each.name == query.get("sheet")), sheets[0])
    page = Paginator(sheet.rows, _PAGE_SIZE).get_page(query.get("page"))
    return {"kind": "table", "sheets": sheets, "sheet": sheet, "page": page, **_table(list(page))}


def paged(document: Document, *, with_words: bool) -> dict[str, Any] | None:
    """A PDF or picture as images of its pages. A word is its text, then its left, top, right and bottom."""
    # Only what a tool has read, since OCR would hold up the request.
    if not (found := pages.stored(document.sha256)):
        return None
    shown = [
        {
            "number": page.number,
            "width": round(page.width),
            "height": round(page.height),
            "words": json.dumps([[word.text, *(round(at, 1) for at in word.box)] for word in page.words])
            if with_words
            else "",
        }
        for page in found
    ]
    return {"kind": "pages", "pages": shown, "with_words": with_words}


def excerpt(work: Casework, source: Source, column: str) -> dict[str, Any]:
    """The top of a source's sheet and the rows around it, with `column` as the one to mark."""
    document = next((each for each in work.documents if str(each.pk) == source.file), None)
    found: dict[str, Any] = {"document": document, "place": source, "column": column}
    if document is None or source.row is None:
        return found
    sheet = next((each for each in _sheets(document, _encoding(work, document)) if each.name == source.sheet), None)
    if sheet is None:
        return found
    at = bisect_left(sheet.rows, source.row, key=lambda row: row.number)
    around = sheet.rows[max(0, at - _AROUND) : at + _AROUND + 1]
    heading = [row for row in _heading(sheet) if around and row.number < around[0].number]
    return found | {"page": at // _PAGE_SIZE + 1, **_table([*heading, *around])}


def _heading(sheet: Sheet) -> list[Row]:
    """The first row that is about as full as any near the top: most often the one that names the columns."""
    filled = [(sum(map(bool, row.cells)), row) for row in sheet.rows[:30]]
    most = max(count for count, _row in filled)
    return [next(row for count, row in filled if count >= 0.7 * most)]


def _table(rows: list[Row]) -> dict[str, Any]:
    width = min(max((len(row.cells) for row in rows), default=0), _MOST_COLUMNS)
    letters = [spreadsheets.column_letter(index) for index in range(width)]
    padded = [(row.number, list(zip(letters, [*row.cells, *[""] * width], strict=False))) for row in rows]
    return {"letters": letters, "rows": padded}


# A stored file never changes, and a person opens many cells of the same one.
@lru_cache(maxsize=2)
def _sheets(document: Document, encoding: str) -> list[Sheet]:
    with suppress(RefusalError):
        if documents.has_pages(content := document.read()):
            return spreadsheets.from_pages(document.name, pages.of(document))
        return spreadsheets.read(document.name, content, encoding)
    return []


def _encoding(work: Casework, document: Document) -> str:
    """The one in which the case last read the file, as when a person chose it. With none, it is guessed."""
    named = ((call.output or {}).get("encodings", {}).get(str(document.pk)) for call in reversed(work.calls))
    return next(filter(None, named), "")


def _text(document: Document, encoding: str = "") -> dict[str, Any]:
    content = document.read(_MOST_TEXT)
    text = content.decode(encoding, "replace") if encoding else charsets.decode(content)
    return {"kind": "text", "text": text, "cut": document.size > _MOST_TEXT}


def _mail(document: Document) -> dict[str, Any]:
    try:
        mail = parser.read(document.read())
    except RefusalError:
        return {"kind": "none"} if document.read(4) == mime_text.OUTLOOK else _text(document)
    headers = [
        (_("From"), mail.sender),
        (_("Subject"), mail.subject),
        (_("Attachments"), formats.series(each.name for each in mail.attachments)),
    ]
    return {"kind": "text", "headers": [each for each in headers if each[1]], "text": mail.text}
