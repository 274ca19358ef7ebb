"""Transfers that the bank has sent back, and why."""

from collections.abc import Iterable

from ledger.db import stored
from ledger.finance.models import Payment, PaymentStatus
from ledger.messages import Message, Text, msg

# The usual ones of ISO 20022's reasons for a return.
_CODES = {
    "AC01": msg("The account number is wrong."),
    "AC04": msg("The account is closed."),
    "AC06": msg("The account is blocked."),
    "AG01": msg("The account takes no transfers of this kind."),
    "AM05": msg("The bank took it for a duplicate."),
    "MS02": msg("The payee sent it back."),
}


def why(status: PaymentStatus) -> Text:
    """The bank's own words, with the meaning of its code."""
    meaning = _CODES.get(status.reason[:4]) if status.state == Payment.State.RETURNED else None
    return msg("%(meaning)s (%(words)s)", meaning=meaning, words=status.reason) if meaning else status.reason


def warnings(accounts: Iterable[str]) -> dict[str, Message]:
    """For each of these accounts whose transfer came back, unless a later one has arrived."""
    latest: dict[str, PaymentStatus] = {}
    for batch in stored.batches(set(accounts)):
        returned = Payment.objects.filter(account__in=batch, statuses__state=Payment.State.RETURNED)
        answers = PaymentStatus.objects.filter(state__in=[Payment.State.BOOKED, Payment.State.RETURNED])
        answers = answers.filter(payment__account__in=returned.values("account"))
        for each in answers.select_related("payment").order_by("payment_id", "number"):
            latest[each.payment.account] = each
    return {
        account: msg(
            "Transfer %(payment)s to this account came back on %(day)s. %(why)s",
            payment=each.payment.reference,
            day=each.day,
            why=why(each),
        )
        for account, each in latest.items()
        if each.state == Payment.State.RETURNED
    }
