"""The journal as a file. A person gets labels over its columns, and a program their fixed names."""

import io
import math
import tempfile
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Literal, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, QuerySet, Sum
from django.http import FileResponse
from django.utils.translation import gettext_lazy as _

from approvals.audit.export import copy_document
from approvals.cases import access
from approvals.models import Document
from approvals.web.display_text import shown
from ledger import spreadsheets
from ledger.finance.models import Invoice, JournalLine
from ledger.finance.reports import documents, journal
from ledger.messages import msg
from ledger.refusals import ForbiddenError, RefusalError

FileType: TypeAlias = Literal["xlsx", "csv", "zip"]
MEDIA_TYPES: dict[FileType, str] = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "zip": "application/zip",
}
MOST_LINES = 500_000
MOST_MEGABYTES = 1000
_INDEX_COLUMNS = ("invoice", "path", "name", "sha256", "intact")
_LABELS = {
    "posting_date": _("Posting date"),
    "entry": _("Journal entry"),
    "reverses": _("Reverses"),
    "line_no": _("Line number"),
    "account": _("Account"),
    "account_name": _("Account name"),
    "currency": _("Currency"),
    "debit": _("Debit"),
    "credit": _("Credit"),
    "supplier": _("Supplier"),
    "supplier_erp_code": _("Supplier's ERP code"),
    "invoice_number": _("Invoice number"),
    "description": _("Description"),
    "tax_code": _("Tax code"),
    "base_currency": _("Base currency"),
    "base_debit": _("Debit in the base currency"),
    "base_credit": _("Credit in the base currency"),
    "exchange_rate": _("Exchange rate"),
    "supplier_code": _("Supplier's code"),
    "invoice": _("Invoice"),
    "reversed_by": _("Reversed by"),
    "cost_centre": _("Cost centre"),
    "cost_centre_name": _("Cost centre name"),
    "path": _("Path"),
    "name": _("File name"),
    "intact": _("Intact"),
    "sha256": "SHA-256",
}


def response(user: User, lines: QuerySet[JournalLine], file_type: FileType, *, labelled: bool = False) -> FileResponse:
    if (count := lines.count()) > MOST_LINES:
        message = msg(
            "These are %(count)s lines, and a file can hold at most %(most)s lines. Choose fewer days.",
            count=count,
            most=MOST_LINES,
        )
        raise RefusalError(message, code="too_large")
    files = _documents(user, lines) if file_type == "zip" else None
    header = [str(_LABELS[name]) if labelled else name for name in journal.Row._fields]
    sheet = (spreadsheets.write_xlsx if file_type == "xlsx" else spreadsheets.write_csv)(header, journal.rows(lines))
    file = io.BytesIO(sheet) if files is None else _archive(sheet, files, labelled=labelled)
    return FileResponse(file, as_attachment=True, filename=f"journal.{file_type}", content_type=MEDIA_TYPES[file_type])


def _documents(user: User, lines: QuerySet[JournalLine]) -> QuerySet[Document]:
    """The files of the invoices' cases. Reading the journal gives no right to them, and a zip has all or none."""
    invoices = Invoice.objects.filter(pk__in=lines.order_by().values(invoice_id=documents.invoice_id()))
    handed_on = Document.objects.filter(case__split_from=OuterRef("case"), sha256=OuterRef("sha256"))
    found = Document.objects.filter(~Exists(handed_on), case__number__in=invoices.values("reference"))
    if found.exclude(case__in=access.visible(user)).exists():
        raise ForbiddenError(msg("You may not see the cases that hold these documents. Export the journal alone."))
    if (megabytes := found.aggregate(size=Sum("size", default=0))["size"] / 1_000_000) > MOST_MEGABYTES:
        message = msg(
            "These documents are %(size)s MB, and a zip can hold at most %(most)s MB. Choose fewer days.",
            size=math.ceil(megabytes),
            most=MOST_MEGABYTES,
        )
        raise RefusalError(message, code="too_large")
    return found


def _archive(sheet: bytes, files: QuerySet[Document], *, labelled: bool) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("journal.csv", sheet)
        header, rows = [*_INDEX_COLUMNS], _copied(archive, files)
        if labelled:
            header = [str(_LABELS[name]) for name in header]
            rows = ([shown(cell) for cell in row] for row in rows)
        archive.writestr("documents.csv", spreadsheets.write_csv(header, rows))
    file.seek(0)
    return file


def _copied(archive: ZipFile, files: QuerySet[Document]) -> Iterator[list[object]]:
    """Copies each file into its invoice's folder, and gives its row of the index."""
    ordered = files.annotate(invoice=F("case__number")).order_by("invoice", "added_at")
    for invoice, own in groupby(ordered.iterator(), key=lambda document: document.invoice):
        for number, document in enumerate(own, 1):
            about = {"invoice": invoice} | copy_document(archive, f"documents/{invoice}", number, document)
            yield [about[name] for name in _INDEX_COLUMNS]
