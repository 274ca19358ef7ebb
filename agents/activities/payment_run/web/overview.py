"""A run as a list of transfers with their sums, for its summary and for REST."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone
from pydantic import Field

from agents.activities.payment_run import omissions, runs
from agents.activities.payment_run.omissions import LeftOut
from agents.activities.payment_run.web import downloads
from agents.activities.supplier_invoice.web import entry_cases, finance_access
from approvals.activities.extensions import Link, Summary
from approvals.cases import access
from approvals.models import Card, Case
from approvals.shapes import Shape, Values
from ledger import drafts
from ledger.db import stored
from ledger.finance import checks, identifiers
from ledger.finance.currencies import ZERO
from ledger.finance.models import Allocation, Invoice, Payment, PaymentRun, Supplier
from ledger.finance.payments import holds, postings, returns
from ledger.finance.payments.payees import Payees
from ledger.messages import Text
from ledger.refusals import RefusalError

_MOST_LEFT_OUT = 200


class Settled(Shape):
    invoice: str
    number: str
    due_date: date
    is_reversed: bool
    amount: Decimal = Field(description="Negative for a credit.")
    discount: Decimal


class AccountChange(Shape):
    at: datetime
    by: str
    prepared_by: list[str] = Field(description="If a case made the change. Then `by` is its last approver.")
    before: list[str]
    after: list[str]


class Transfer(Shape):
    reference: str
    supplier: str
    supplier_name: str
    payee: str
    account: str
    is_on_file: bool
    method: Payment.Method
    state: Payment.State | None = Field(description="Null until the run is released.")
    currency: str
    amount: Decimal
    remittance: str
    settles: list[Settled]
    returned: Text | None = Field(description="While the run is open, if the last transfer to the account came back.")
    account_changes: list[AccountChange] = Field(description="From 90 days before the case was opened.")


class Total(Shape):
    method: Payment.Method
    currency: str
    count: int
    amount: Decimal
    discount: Decimal


class Overview(Shape):
    """A cancellation lists the transfers that it cancels."""

    account: str = ""
    pay_on: date | None = Field(default=None, description="The day that the bank is asked for.")
    due_by: date | None = None
    transfers: list[Transfer] = []
    totals: list[Total] = []
    left_out: list[LeftOut] = Field(
        default=[], description="As things stand or, once it is released, the first 1,000 as they stood then."
    )
    left_out_count: int = 0
    problem: Text | None = None


def of(case: Case) -> Overview:
    """Until the release, transfers come from the draft, since that is what people approve."""
    posted = Payment.objects.filter(run__reference=case.first_number).order_by("pk")
    states = dict(posted.with_state().values_list("reference", "state"))
    if states:
        heads = checks.rows(PaymentRun.objects.filter(reference=case.first_number))
        payments = checks.rows(posted)
        parts = checks.rows(Allocation.objects.filter(payment__in=posted).order_by("pk"))
    else:
        addresses = (postings.RUN, postings.PAYMENT, postings.ALLOCATION)
        heads, payments, parts = (drafts.values(case.draft, each) for each in addresses)
    if cancelled := {each["payment"] for each in drafts.values(case.draft, postings.STATUS)}:
        payments = [each for each in payments if each["reference"] in cancelled]
    transfers = _transfers(case, payments, parts, states)
    head = {name: heads[0][name] for name in ("account", "pay_on", "due_by")} if heads else {}
    if head and not case.corrects_id:
        # If the day has passed by the last approval, the file asks for the day of that.
        approved = timezone.localdate(case.draft.release.at if case.released else None)
        head["pay_on"] = max(date.fromisoformat(head["pay_on"]), approved)
    return Overview(**(_outlook(case) | head), transfers=transfers, totals=_totals(transfers))


def summary(case: Case, user: User) -> Summary | None:
    if runs.only_records(case):
        return _records(case)
    run = of(case)
    left_out = run.left_out[:_MOST_LEFT_OUT]
    shown = [*(part.invoice for each in run.transfers for part in each.settles), *(each.invoice for each in left_out)]
    links, ids = entry_cases.links(shown, access.visible(user)), _invoices(shown)
    may_hold = not (case.finished or case.corrects_id) and finance_access.may_hold(user)

    def row(item: Settled | LeftOut) -> tuple[Settled | LeftOut, Link | None, str]:
        invoice = ids[item.invoice]
        is_owed = not invoice.is_reversed or (item.open if isinstance(item, LeftOut) else item.amount) > 0
        hold = reverse("hold_invoice", args=[invoice.pk]) if may_hold and is_owed else ""
        return item, links.get(item.invoice), hold and f"{hold}?case={case.pk}"

    values = {
        "run": run,
        "is_cancellation": case.corrects_id is not None,
        "transfers": [(each, [*map(row, each.settles)]) for each in run.transfers],
        "left_out": [(*row(each), holds.of(ids[each.invoice])) for each in left_out],
        "has_held": may_hold and any(map(holds.of, ids.values())),
        "more_left_out": run.left_out_count - len(left_out),
        "downloads": downloads.links(case, user),
    }
    return Summary("payment_run/summary.html", values)


def reversals(cases: list[Case]) -> dict[UUID, Link]:
    """For each run that is cancelled whole, its last cancellation."""
    ids = {case.number: case.pk for case in cases if not case.corrects_id}
    standing = Payment.objects.filter(run__reference__in=ids).exclude(statuses__state=Payment.State.CANCELLED)
    corrections = Case.objects.filter(first_number__in=ids, corrects__isnull=False, released=True)
    found = corrections.exclude(first_number__in=standing.values("run__reference")).order_by("opened_at")
    return {ids[each.first_number]: Link(each.number, reverse("case", args=[each.pk])) for each in found}


def _records(case: Case) -> Summary | None:
    parts = drafts.values(case.draft, postings.ALLOCATION)
    invoices = _invoices(each["invoice"] for each in parts)
    rows = [(invoices[each["invoice"]], each["amount"]) for each in parts]
    return Summary("payment_run/records.html", {"rows": rows}) if rows else None


def _outlook(case: Case) -> Values:
    """What a case leaves out, and what keeps it from going on."""
    if case.released:
        return dict(zip(("left_out", "left_out_count"), omissions.at_release(case), strict=True))
    if case.finished or runs.only_records(case):
        return {}
    try:
        if case.corrects_id:
            card = case.cards.filter(topic="ask_why", status=Card.Status.ANSWERED).order_by("sent_at").last()
            runs.to_cancel(case, ((card and card.answer) or {}).get("values", {}))
            return {}
        proposal = runs.propose(case)
        proposal.rows()
    except RefusalError as refusal:
        return {"problem": refusal.message}
    left_out, terms = omissions.of(proposal), proposal.terms
    return {"left_out": left_out, "left_out_count": len(left_out), "pay_on": terms.pay_on, "due_by": terms.due_by}


def _invoices(references: Iterable[str]) -> dict[str, Invoice]:
    found = Invoice.objects.select_related("supplier", "hold")
    return {each.reference: each for batch in stored.batches(references) for each in found.filter(reference__in=batch)}


def _transfers(case: Case, payments: list[Values], parts: list[Values], states: dict[str, str]) -> list[Transfer]:
    invoices = _invoices(each["invoice"] for each in parts)
    suppliers = {each.supplier.code: each.supplier for each in invoices.values()}
    payees, settled = Payees(invoices.values()), defaultdict(list)
    returned = {} if states else returns.warnings(each["account"] for each in payments if Decimal(each["amount"]))
    for part in parts:
        invoice = invoices[part["invoice"]]
        amounts = {name: part[name] for name in ("invoice", "amount", "discount")}
        due_date = invoice.due_date or invoice.issue_date
        settled[part["payment"]].append(
            Settled(number=invoice.number, due_date=due_date, is_reversed=invoice.is_reversed, **amounts)
        )
    return [
        Transfer(
            **{name: each[name] for name in Transfer.model_fields if name in each},
            supplier_name=supplier.name,
            is_on_file=each["account"] in identifiers.bank_accounts(supplier.bank_accounts),
            state=states.get(each["reference"]),
            returned=returned.get(each["account"]),
            settles=settled[each["reference"]],
            account_changes=_account_changes(case, payees, supplier),
        )
        for each in payments
        if (supplier := suppliers.get(each["supplier"]))
    ]


def _account_changes(case: Case, payees: Payees, supplier: Supplier) -> list[AccountChange]:
    return [
        AccountChange(at=each.at, by=each.by, prepared_by=_preparers(each.draft), before=each.before, after=each.after)
        for each in payees.changes(supplier, case.opened_at - runs.RECENT)
    ]


def _preparers(draft: UUID | None) -> list[str]:
    ids = Case.objects.filter(draft=draft).values_list("preparers", flat=True).first() if draft else None
    return list(User.objects.filter(pk__in=ids or []).order_by("username").values_list("username", flat=True))


def _totals(transfers: list[Transfer]) -> list[Total]:
    groups = defaultdict(list)
    for each in transfers:
        groups[each.method, each.currency].append(each)
    return [
        Total(
            method=method,
            currency=currency,
            count=len(own),
            amount=sum((each.amount for each in own), ZERO),
            discount=sum((part.discount for each in own for part in each.settles), ZERO),
        )
        for (method, currency), own in groups.items()
    ]
