"""The pages of a case's PDFs and pictures. Whoever may see the file may see these."""

from django.db.models import QuerySet
from pydantic import TypeAdapter

from approvals.models import Document, StoredPage
from ledger import documents
from ledger.documents import Page

__all__ = ["of"]

_PAGE = TypeAdapter(Page)


def of(document: Document) -> list[Page]:
    """Read now if no tool has done so, which for a scan takes seconds. Refuses as `documents.read_pages` does."""
    if not (pages := stored(document.sha256)):
        pages = documents.read_pages(document.name, document.read())
        store(document.sha256, pages)
    return pages


def image(document: Document, number: int) -> bytes:
    """A JPEG. It needs no OCR: a page that has not been read is shown as it lies in the file."""
    found = _rows(document.sha256).filter(number=number).first()
    page = _PAGE.validate_python(found.content) if found else Page(number, 0, 0, ())
    return documents.page_image(document.name, document.read(), page)


def stored(sha256: str) -> list[Page]:
    return [_PAGE.validate_python(each.content) for each in _rows(sha256).order_by("number")]


def store(sha256: str, pages: list[Page]) -> None:
    rows = (
        StoredPage(
            sha256=sha256,
            reader_version=documents.READER_VERSION,
            number=page.number,
            content=_PAGE.dump_python(page, mode="json", exclude_defaults=True),
        )
        for page in pages
    )
    StoredPage.objects.bulk_create(rows, ignore_conflicts=True)


def _rows(sha256: str) -> QuerySet[StoredPage]:
    return StoredPage.objects.filter(sha256=sha256, reader_version=documents.READER_VERSION)
