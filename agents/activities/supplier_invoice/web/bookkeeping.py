"""What the finance pages and their routes share: who may read the books, what is not in them yet, and the export."""

import io
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, TypeAlias
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse

from agents.activities.supplier_invoice.steps import books
from approvals.cases import access
from approvals.models import Case
from approvals.shapes import Shape, Values
from ledger import dictionary, spreadsheets
from ledger.finance import chart, periods, reports
from ledger.finance.models import Invoice, JournalLine
from ledger.messages import msg
from ledger.models import DraftRow
from ledger.refusals import ForbiddenError, RefusalError

ACTIVITY = "supplier_invoice"
FileType: TypeAlias = Literal["xlsx", "csv"]
MEDIA_TYPES = {"xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "csv": "text/csv"}
MOST_EXPORTED = 500_000


class UnreleasedInvoice(Shape):
    """What a case would post. Values are null until it has read them."""

    case: UUID
    case_number: str
    status: str
    owner: str | None
    opened_at: datetime
    is_reversal: bool
    seller: str
    number: str
    due_date: date | None
    posting_date: date | None
    currency: str | None
    payable: Decimal | None


def may_read(user: User) -> bool:
    return dictionary.table(books.JOURNAL_LINE) in access.readable_tables(user) or user.has_perm(periods.PERMISSION)


def require_reader(user: User) -> None:
    if not may_read(user):
        raise ForbiddenError(msg("None of your teams works with the journal. An admin can let you view it."))


def install_chart(user: User) -> int:
    if not user.has_perm("finance.add_account"):
        raise ForbiddenError(msg("You may not add accounts. Ask an admin."))
    return chart.install(user.username)


def open_cases(user: User) -> QuerySet[Case]:
    cases = access.visible(user).filter(activity=ACTIVITY).exclude(status=Case.Status.FINISHED)
    return cases.select_related("owner").defer("plan", "submission")


def unreleased(cases: Iterable[Case]) -> list[UnreleasedInvoice]:
    """A credit note or a reversal lowers what is owed, so its `payable` has the other sign."""
    cases = list(cases)
    rows = DraftRow.objects.filter(draft__in=[case.pk for case in cases], address__in=[books.INVOICE, books.ENTRY])
    drafted = {(draft, address): values for draft, address, values in rows.values_list("draft", "address", "values")}
    originals = Invoice.objects.filter(reference__in=[case.first_number for case in cases if case.corrects_id])
    posted = {
        each["reference"]: each for each in originals.values("reference", "currency", "payable", "is_credit_note")
    }
    return [
        _shown(
            case,
            dict(posted.get(case.first_number) or drafted.get((case.pk, books.INVOICE), {})),
            drafted.get((case.pk, books.ENTRY), {}),
        )
        for case in cases
    ]


def _shown(case: Case, invoice: Values, entry: Values) -> UnreleasedInvoice:
    is_reversal = case.corrects_id is not None
    sign = 1 if bool(invoice.get("is_credit_note")) == is_reversal else -1
    return UnreleasedInvoice(
        case=case.pk,
        case_number=case.number,
        status=case.status,
        owner=case.owner.username if case.owner else None,
        opened_at=case.opened_at,
        is_reversal=is_reversal,
        seller=case.party,
        number=case.reference,
        due_date=case.due_on,
        posting_date=entry.get("posting_date"),
        currency=invoice.get("currency"),
        payable=sign * Decimal(invoice["payable"]) + 0 if "payable" in invoice else None,
    )


def export(lines: QuerySet[JournalLine], file_type: FileType) -> FileResponse:
    """The columns keep their English names in every language, since another system reads them."""
    if (count := lines.count()) > MOST_EXPORTED:
        raise RefusalError(
            msg(
                "These are %(count)s lines, and a file takes %(most)s. Choose fewer days.",
                count=count,
                most=MOST_EXPORTED,
            ),
            code="too_large",
        )
    write = spreadsheets.write_xlsx if file_type == "xlsx" else spreadsheets.write_csv
    content = io.BytesIO(write(reports.JournalRow._fields, reports.journal(lines)))
    return FileResponse(
        content, as_attachment=True, filename=f"journal.{file_type}", content_type=MEDIA_TYPES[file_type]
    )
