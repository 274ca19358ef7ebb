"""What the finance pages and their routes share: who may read the books, and what is not in them yet."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest

from agents.activities.supplier_invoice.queries.cases import latest_details
from agents.activities.supplier_invoice.steps import books
from approvals.accounts.roles import is_agent, teams_of
from approvals.cases import access
from approvals.models import Case
from approvals.shapes import Shape, Values
from approvals.web.visitors import user_of
from ledger import dictionary
from ledger.finance import chart, identifiers, periods, posting
from ledger.finance.models import Invoice, Supplier
from ledger.messages import msg
from ledger.models import DraftRow
from ledger.refusals import ForbiddenError
from ledger.text import spellings

ACTIVITY = "supplier_invoice"
_SIGN_FIELDS = ("is_credit_note", "minus_is_credit")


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
    return access.may_read(user, dictionary.table(books.JOURNAL_LINE)) or user.has_perm(periods.PERMISSION)


def may_hold(user: User) -> bool:
    """Those who prepare or approve payment runs may keep an invoice out of them."""
    runs = (each.manifest for each in access.activities(user) if each.manifest.name == "payment_run")
    return not is_agent(user) and any(each.teams & teams_of(user) for each in runs)


def require_reader(user: User) -> None:
    if not may_read(user):
        raise ForbiddenError(msg("None of your teams works with the journal. An admin can let you view it."))


def reader(request: HttpRequest) -> User:
    user = user_of(request)
    require_reader(user)
    return user


def install_chart(user: User) -> int:
    if not user.has_perm("finance.add_account"):
        raise ForbiddenError(msg("You may not add accounts. Ask an admin."))
    return chart.install(user.username)


def suppliers(search: str) -> QuerySet[Supplier]:
    named = Q(name__icontains=search) | Q(name__iregex=spellings.loose_pattern(search))
    vat_id = "[ .-]*".join(identifiers.compact(search[:100])) or re.escape(search)
    return Supplier.objects.filter(named | Q(code__icontains=search) | Q(vat_id__iregex=vat_id))


def open_cases(user: User, supplier: str = "") -> QuerySet[Case]:
    cases = access.visible(user).filter(activity=ACTIVITY).exclude(status=Case.Status.FINISHED)
    if supplier:
        drafted = DraftRow.objects.filter(draft=OuterRef("draft"), address=books.INVOICE, values__supplier=supplier)
        posted = Invoice.objects.filter(reference=OuterRef("first_number"), supplier__code=supplier)
        cases = cases.filter(Exists(drafted) | Exists(posted))
    return cases.select_related("owner").defer("plan", "submission")


def unreleased(cases: Iterable[Case]) -> list[UnreleasedInvoice]:
    """`payable` is by how much the draft's entries raise what is owed, or until there are any, the stated amount."""
    cases = list(cases)
    rows = DraftRow.objects.filter(draft__in=[case.pk for case in cases], address__in=[books.INVOICE, books.ENTRY])
    drafted = {(address, values["reference"]): values for address, values in rows.values_list("address", "values")}
    originals = Invoice.objects.filter(reference__in=[case.first_number for case in cases if case.corrects_id])
    posted = {each["reference"]: each for each in originals.values("reference", "currency", "payable", *_SIGN_FIELDS)}
    these = Case.objects.filter(pk__in=[case.pk for case in cases])
    derived = latest_details(these, "derive_entry") | latest_details(these, "derive_reversal")
    return [
        _shown(
            case,
            dict(posted.get(case.first_number) or drafted.get((books.INVOICE, case.number), {})),
            drafted.get((books.ENTRY, case.number), {}),
            derived.get(case.number, {}).get("owed", {}),
        )
        for case in cases
    ]


def _shown(case: Case, invoice: Values, entry: Values, owed: Values) -> UnreleasedInvoice:
    is_reversal = case.corrects_id is not None
    sign = posting.sign(invoice) * (-1 if is_reversal else 1)
    payable = sign * Decimal(invoice["payable"]) + 0 if "payable" in invoice else None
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
        payable=owed.get(invoice.get("currency", ""), payable),
    )
