"""What a release checks of payments, once all of its rows are written and with the books locked."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from django.utils import timezone

from ledger.db import stored
from ledger.finance import identifiers
from ledger.finance.currencies import ZERO
from ledger.finance.models import (
    Allocation,
    Company,
    JournalEntry,
    JournalLine,
    Payment,
    PaymentFile,
    PaymentRun,
    PaymentStatus,
)
from ledger.finance.payments import exclusions, items, sepa, versions
from ledger.finance.payments.payees import Payees
from ledger.finance.posting import Leg
from ledger.messages import Text, msg
from ledger.refusals import RefusalError


def allocations(released: list[Allocation]) -> None:
    """Each entry books what its allocation says, and was derived from what was really open."""
    for batch in stored.batches(released):
        legs = items.legs_by_entry(JournalLine.objects.filter(entry__in=[each.entry_id for each in batch]))
        for each in batch:
            if _sum(legs[each.entry_id], "payables") != each.amount + each.discount:
                raise _stale(each)
    last = {each.invoice_id: each for each in sorted(released, key=lambda each: each.entry_id)}
    for item in items.of(each.invoice for each in last.values()):
        own = last[item.invoice.pk]
        if item.open != own.remaining or (item.base_open and not item.open):
            raise _stale(own)


def runs(released: list[PaymentRun]) -> None:
    """Ends by writing each run's file, which the database takes only if the run is sound."""
    for run in released:
        payments, company = list(run.payments.order_by("pk")), Company.objects.get()
        if run.account and run.account not in identifiers.bank_accounts(company.bank_accounts):
            raise RefusalError(msg("%(account)s is not one of your company's accounts.", account=run.account))
        own = list(Allocation.objects.filter(payment__run=run).select_related("payment", "invoice__supplier"))
        _check_sums(run, payments, own)
        _check_invoices(own)
        filed, day = [each for each in payments if each.method == Payment.Method.SEPA], timezone.localdate()
        content = sepa.write(run, str(company), filed, max(day, run.pay_on)) if filed else ""
        PaymentFile.objects.create(run=run, content=content)


def ends(released: list[PaymentStatus]) -> None:
    """A payment that is cancelled or returned settles nothing any more."""
    for batch in stored.batches(each.payment_id for each in released if each.state in Payment.ENDED):
        if standing := Allocation.objects.filter(payment__in=batch, entry__reversal=None).first():
            raise _stale(standing)


def reversals(released: list[JournalEntry]) -> None:
    """Else its invoices would be open again, with their money on its way."""
    for batch in stored.batches(each.reverses_id for each in released if each.reverses_id):
        payments = Payment.objects.filter(allocations__entry__in=batch).exclude(statuses__state__in=Payment.ENDED)
        if payment := payments.first():
            message = msg("Payment %(payment)s stands, so its entries do too. Cancel it.", payment=payment.reference)
            raise RefusalError(message, code="payment_stands")


def _check_sums(run: PaymentRun, payments: list[Payment], own: list[Allocation]) -> None:
    legs = items.legs_by_entry(JournalLine.objects.filter(entry__allocation__payment__run=run, role="in_transit"))
    by_payment = defaultdict(list)
    for each in own:
        by_payment[each.payment_id].append(each)
    for payment in payments:
        parts = by_payment[payment.pk]
        in_transit = [leg for each in parts for leg in legs[each.entry_id]]
        amounts = {sum(each.amount for each in parts), -_sum(in_transit, "in_transit")}
        parties = {(each.invoice.supplier_id, each.invoice.currency) for each in parts}
        found = (amounts, -sum(leg.base or 0 for leg in in_transit), parties)
        fits = payment.method != Payment.Method.SEPA or sepa.carries(
            run.account, payment.account, payment.currency, payment.amount
        )
        if not fits or found != ({payment.amount}, payment.base_amount, {(payment.supplier_id, payment.currency)}):
            message = msg("Payment %(payment)s does not match its invoices.", payment=payment.reference)
            raise RefusalError(message, code="stale_entry")


def _check_invoices(own: list[Allocation]) -> None:
    # A transfer with no money and no credit note only carries a payment over to a correction, whatever bars that.
    credited = {each.payment_id for each in own if each.amount < 0 and not each.invoice.is_reversed}
    paying = {each.payment_id for each in own if each.payment and each.payment.amount} | credited
    paid = {each.invoice_id: each for each in own if each.amount > 0 and each.payment_id in paying}
    found = items.of(each.invoice for each in paid.values())
    payees, overpaid = Payees(item.invoice for item in found), exclusions.overpaid()
    reversed_ones = versions.Versions(None if overpaid else [])
    for item in found:
        invoice, payment = item.invoice, paid[item.invoice.pk].payment
        if reason := exclusions.of(payees.owed_for(invoice)):
            raise _barred(invoice.number, reason)
        if payment is None or not payment.amount:
            continue
        earlier = reversed_ones.earlier(invoice)
        if unrecovered := next((each for each in overpaid if exclusions.must_offset(each, invoice, earlier)), None):
            raise _barred(invoice.number, exclusions.paid_before(unrecovered))
        if (payee := payees.of(invoice))[:2] != (payment.payee, payment.account):
            raise _barred(invoice.number, payee.fault or msg("This account was not approved with it."))


def _sum(legs: Iterable[Leg], role: str) -> Decimal:
    return sum((leg.amount for leg in legs if leg.role == role), ZERO)


def _barred(number: str, reason: Text) -> RefusalError:
    message = msg("Invoice %(number)s cannot be paid. %(reason)s", number=number, reason=reason)
    return RefusalError(message, code="not_payable")


def _stale(allocation: Allocation) -> RefusalError:
    message = msg("What is open of invoice %(number)s has changed meanwhile.", number=allocation.invoice.number)
    return RefusalError(message, code="stale_entry")
