"""Bringing statements in, and reading the books afterwards."""

from django.urls import reverse

from agents.testing import CaseDriver
from ledger.finance.models import Payment
from tests.agents.activities.bank_statement.files import entry
from tests.agents.activities.supplier_invoice.payables import signed_in
from tests.ledger.finance import paying
from tests.ledger.finance.paying import balances, invoice

NEXT, THIRD = "2026-03-13", "2026-03-16"


def bring(office, *files):
    return CaseDriver.open(office.clerk, "bank_statement", files={f"{at}.txt": each for at, each in enumerate(files)})


def post(office, *files):
    case = bring(office, *files)
    assert case.card.kind == "acceptance", case.card.content
    return office.accept(case)


def summary(office, case):
    return signed_in(office.approver).get(reverse("case", args=[case.case.pk]), {"panel": "summary"}).text


def asked(case):
    return [each for each in case.card.content.fields if each.required]


def choose(office, case, *answers):
    """An answer that is no option is typed."""
    values = {}
    for field, answer in zip(asked(case), answers, strict=True):
        is_option = answer in [each.value for each in field.options]
        values |= {field.key: answer} if is_option else {field.key: "named", f"{field.key}.named": answer}
    return case.answer(office.clerk, values=values)


def states():
    return [each.state for each in Payment.objects.with_state().order_by("pk")]


def standing(*codes):
    return [balances().get(code) for code in codes]


def two_payments():
    invoice("A")
    invoice("B", "200", "38", payment_reference="RF18539007547034")
    assert paying.run() == ["119.00", "238.00"]


def fee(amount="-5", **told):
    return entry(amount, code="CHRG", **told)
