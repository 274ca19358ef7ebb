"""The released quote, as far as the customer may see it. This activity is given no cost, margin or reason."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.conf import settings

from agents.activities.quote import drafted, inquiries, mailings
from agents.steps import writing
from approvals.models import Case, Event
from approvals.shapes import Values
from ledger.finance import currencies
from ledger.finance.models import Company
from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.sales.models import Quote
from ledger.sales.models.quotes import full_number
from ledger.text import formats

_PRINTED = ("number", "revision", "currency", "valid_until", "sender", "addressee", "language", "subject", "note")


def offer(case: Case, _facts: Mapping[str, Any]) -> Values:
    quote = _quote(case)
    contact = quote.inquiry.contact
    parts = quote.parts.filter(active=True).order_by("pk")
    marks = parts.values("part", "customer_supplied", "marked_supplied", "own_price", "own_quantity")
    return {name: getattr(quote, name) for name in (*_PRINTED, "send_to", "remind_days")} | {
        "full_number": full_number(quote.number, quote.revision),
        "replaces": full_number(quote.number, quote.revision - 1) if quote.revision > 1 else "",
        "contact": contact.name if contact and contact.name in quote.addressee.splitlines() else "",
        "last_day": _day(quote),
        "inquiry": quote.inquiry.number,
        "company": quote.company.name,
        "seller": settings.COMPANY_NAME or Company.objects.values_list("name", flat=True).first() or "",
        "supplied": ", ".join(each["part"] for each in marks if drafted.is_supplied(dict(each))),
        "left_out": ", ".join(each["part"] for each in marks if each["own_quantity"] == 0),
        "prices": [
            {
                "boards": each.boards,
                "unit_price": _printed(each.unit_price, quote.currency),
                "total_price": _printed(each.total_price, quote.currency),
            }
            for each in quote.breaks.filter(active=True).order_by("boards")
        ],
    }


def is_outdated(case: Case, _facts: Mapping[str, Any]) -> bool:
    """Whether the inquiry has changed since the quote was priced."""
    quote = _quote(case)
    return quote.fingerprint != inquiries.fingerprint(quote.inquiry, inquiries.lines(quote.inquiry))


def mailed_to(case: Case, _facts: Mapping[str, Any]) -> str:
    quote = _quote(case)
    return mailings.address(quote.number) or quote.send_to


def has_replied(case: Case, _facts: Mapping[str, Any]) -> bool:
    return case.events.filter(type=Event.Type.DATA).exists()


def open_revisions(case: Case, _facts: Mapping[str, Any]) -> list[str]:
    line = Case.objects.filter(first_number=case.input["quote"].strip())
    return [*line.exclude(status=Case.Status.FINISHED).values_list("number", flat=True)]


def _quote(case: Case) -> Quote:
    number = case.input["quote"].strip()
    if quote := Quote.objects.select_related("inquiry__contact", "company").filter(number=number).first():
        return quote
    raise RefusalError(msg("There is no released quote %(number)s. Check the number.", number=number))


def _day(quote: Quote) -> str:
    """The last valid one, as the PDF spells it."""
    with writing.in_locale("zh_CN" if quote.language == "zh-hans" else "en_GB"):
        return formats.day(quote.valid_until)


def _printed(amount: Decimal, currency: str) -> Decimal:
    return round(amount, currencies.shown_decimals(amount, currency))
