"""The demo's jobs, each caught halfway, and how to finish them. This runs inside an installation, as `cases` does."""

import hashlib
import io
import json
from datetime import timedelta

import time_machine
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Max, Sum

from agents import testing
from agents.testing import CaseDriver
from approvals.cases import access
from approvals.models import Card, Case
from ledger import dictionary
from ledger.drafts import overlay
from ledger.finance.models import JournalLine, PaymentFile
from ledger.finance.payments import items
from ledger.sales.models import Order
from tests.cluster.inside import unreplayable

# `cases` stores inquiries and invoices in every status.
ACTIVITIES = ["quote", "quote_follow_up", "payment_run", "bank_statement", "expense_claim", "supplier_onboarding"]
# What a person types where a card offers nothing, by a part of the field's key.
TYPED = {
    "own_price": "0.35",
    "reason": "Asked by phone",
    "purpose": "Trade fair",
    "name": "Example Packaging GmbH",
    "address": "Industriestraße 4, 20095 Hamburg",
    "country": "DE",
    "iban": "DE75 5121 0800 1245 1261 99",
    "holder": "Example Packaging GmbH",
    "confirmed": "By a call",
}
BOM = b"Reference,Qty,MPN\nU1,1,EX-MCU-32\n"


def create():
    call_command("migrate", verbosity=0)
    testing.publish(*settings.ACTIVITIES)
    call_command("demo", post=True, stdout=io.StringIO())
    for case in Case.objects.exclude(status="finished"):
        CaseDriver(case).run()

    _answer(CaseDriver(Case.objects.get(title="Motor driver, revision B"))).next_cases[0].run()
    _answer(_answer(_quote(500)).next_cases[0].run())
    _answer(_quote(600)).next_cases[0].run()
    _quote(700)
    _answer(CaseDriver(Case.objects.exclude(status="finished").get(activity="payment_run")))
    _finish(CaseDriver(Case.objects.get(activity="expense_claim")))
    return stored()


def _quote(boards):
    given = {"email": "rfq@drives.example.com", "build_quantity": boards}
    bom = BOM + f"U2,{boards // 100},EX-DRV-8\n".encode()
    inquiry = CaseDriver.open(User.objects.get(username="sales1"), "inquiry", given, {f"board-{boards}.csv": bom})
    return _finish(inquiry).next_cases[0].run()


def stored():
    """What users can read, a line each: every record under its documented names, every case, and the bank's files."""
    lines = [
        {"address": table.address} | {name: value for name, value in each.values.items() if value not in (None, "")}
        for table in dictionary.tables()
        for each in overlay.records(table, table.released)
    ]
    lines += Case.objects.values("number", "status", "released")
    lines += [{"invoice": item.invoice.number, "open": item.open} for item in items.open_items()]
    lines += [{"payment_file": hashlib.sha256(each.content.encode()).hexdigest()} for each in PaymentFile.objects.all()]
    return json.loads(json.dumps(lines, cls=DjangoJSONEncoder))


def finish():
    """On the day after the backup, so that the test does not age. Gives what came of the cases."""
    with time_machine.travel(Case.objects.aggregate(last=Max("opened_at"))["last"] + timedelta(1)):
        testing.publish(*settings.ACTIVITIES)
        while (
            case := Case.objects.filter(activity__in=ACTIVITIES)
            .exclude(status="finished")
            .order_by("-opened_at")
            .first()
        ):
            _finish(CaseDriver(case))
        call_command("verify_trail")
    payables = JournalLine.objects.filter(role="payables").aggregate(owed=Sum("base_credit") - Sum("base_debit"))
    return {
        "not released": [each.number for each in Case.objects.filter(activity__in=ACTIVITIES, released=False)],
        "not replayed": unreplayable(),
        "orders": Order.objects.count(),
        "payment files": PaymentFile.objects.count(),
        "payables less open items": float(
            round(payables["owed"] - sum(each.base_open for each in items.open_items()), 2)
        ),
    }


def _finish(driver):
    for _ in range(10):
        if driver.run().case.finished:
            return driver
        _answer(driver)
    raise AssertionError(f"{driver.case.number} stays {driver.case.status}, with {driver.cards}. {driver.case.why}")


def _answer(driver):
    card = driver.card
    person = next(each for each in User.objects.order_by("username") if access.can_answer(each, card))
    if card.kind == Card.Kind.DECIDE and "won" in [each.value for each in card.content.options]:
        return driver.answer(person, option="won")
    if card.kind not in (Card.Kind.ASK, Card.Kind.ENTRY):
        return driver.answer(person)
    if card.topic == "assign":
        return driver.answer(person, values={each.key: "later" for each in card.content.fields if each.required})
    empty = [each for each in card.content.fields if each.value in (None, "")]
    values = {each.key: each.options[0].value for each in empty if each.required and each.options}
    values |= {each.key: text for each in empty for name, text in TYPED.items() if name in each.key.split(".")}
    return driver.answer(person, values=values)
