"""What a release checks once all of its rows are written. Duplicates and closed periods are in the models' `clean`."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from ledger.finance.models import Account, Invoice, InvoiceLine, JournalEntry, JournalLine, Role, VatGroup
from ledger.messages import msg
from ledger.refusals import RefusalError


def entries(released: list[JournalEntry]) -> None:
    for entry in released:
        lines = list(entry.lines.select_related("account"))
        _check_balance(entry, lines)
        if entry.reverses:
            _check_reversal(entry, lines, entry.reverses)
        else:
            _check_accounts(lines)


def invoices(released: Iterable[Invoice]) -> None:
    """Each has an entry that books it as it now stands, and not as it stood before someone recoded a line."""
    for invoice in released:
        entry = invoice.entries.filter(reverses=None).first()
        if entry is None:
            message = msg("Invoice %(number)s has no journal entry. Derive one.", number=invoice.number)
            raise RefusalError(message, code="unposted")
        lines = list(entry.lines.all())
        _check_balance(entry, lines)
        if entry.currency != invoice.currency or not _books_totals(invoice, lines) or not _books_coding(invoice, lines):
            message = msg(
                "The journal entry does not match the currency, amounts or accounts of invoice %(number)s."
                " Derive the journal lines again.",
                number=invoice.number,
            )
            raise RefusalError(message, code="stale_entry")


def invoice_parts(released: list[InvoiceLine] | list[VatGroup]) -> None:
    invoices(Invoice.objects.filter(pk__in={part.invoice_id for part in released}))


def _check_balance(entry: JournalEntry, lines: list[JournalLine]) -> None:
    debit, credit = sum(line.debit for line in lines), sum(line.credit for line in lines)
    if debit != credit:
        message = msg(
            "The journal entry has debits of %(debit)s and credits of %(credit)s. Derive the journal lines again.",
            debit=debit,
            credit=credit,
        )
        raise RefusalError(message, code="unbalanced")
    if len(lines) != entry.line_count:
        message = msg(
            "The journal entry has %(found)s of its %(count)s lines. Derive the journal lines again.",
            found=len(lines),
            count=entry.line_count,
        )
        raise RefusalError(message, code="unbalanced")


def _check_reversal(entry: JournalEntry, lines: list[JournalLine], original: JournalEntry) -> None:
    mirrored = list(original.lines.values_list("role", "account", "credit", "debit"))
    booked = [(line.role, line.account_id, line.debit, line.credit) for line in lines]
    if booked != mirrored or entry.currency != original.currency:
        message = msg("A reversal must have the original's lines, on the other sides. Derive the journal lines again.")
        raise RefusalError(message, code="stale_entry")
    if entry.posting_date < original.posting_date:
        message = msg(
            "The original was posted on %(date)s. Choose that date or a later one.", date=original.posting_date
        )
        raise RefusalError(message, code="early_reversal", fields={"posting_date": message})


def _check_accounts(lines: list[JournalLine]) -> None:
    if retired := sorted({str(line.account) for line in lines if not line.account.active}):
        message = msg("These accounts are no longer active: %(accounts)s. Recode their lines.", accounts=retired)
        raise RefusalError(message, code="inactive_account")


def _books_totals(invoice: Invoice, lines: list[JournalLine]) -> bool:
    stated = {
        Role.INPUT_VAT: sum(list(invoice.vat_groups.values_list("tax", flat=True)) or [invoice.tax]),
        Role.ROUNDING: invoice.rounding,
        Role.PREPAYMENT: -invoice.prepaid,
        Role.PAYABLES: -invoice.payable,
    }
    return all(sum(_cost(invoice, line) for line in lines if line.role == role) == stated[role] for role in stated)


def _books_coding(invoice: Invoice, lines: list[JournalLine]) -> bool:
    """The expense accounts hold their invoice lines, and one of them holds whatever is not on a line."""
    general = Account.objects.filter(role=Role.EXPENSE).values_list("pk", flat=True).first()
    coded = list(invoice.lines.filter(is_informative=False).values_list("account", "net"))
    excess: dict[int | None, Decimal] = defaultdict(Decimal)
    for line in lines:
        if line.role == Role.EXPENSE:
            excess[line.account_id] += _cost(invoice, line)
    for account, net in coded:
        excess[account or general] -= net
    found = {account: amount for account, amount in excess.items() if amount}
    beyond_lines = invoice.charges - invoice.allowances if coded else invoice.net
    return found == ({invoice.account_id or next(iter(found), None): beyond_lines} if beyond_lines else {})


def _cost(invoice: Invoice, line: JournalLine) -> Decimal:
    """The line's amount with the sign that the invoice states it in."""
    return line.credit - line.debit if invoice.is_credit_note else line.debit - line.credit
