"""The texts, numbers, dates and currency codes of an invoice."""

import contextlib
import re
import unicodedata
from datetime import date
from decimal import Decimal

from agents.activities.supplier_invoice.reader.errors import UnreadableInvoiceError
from ledger.finance import currencies
from ledger.messages import Message, msg

_DECIMAL = re.compile(r"[+-]?(0*\d{1,12}(\.\d*)?|\.\d+)", re.ASCII)
_DAY = re.compile(r"([12]\d{3})-?(\d\d)-?(\d\d)(?:[TZ+ -].*|\d{4}|\d{6})?", re.ASCII)


def texts(term: object) -> list[str]:
    """factur-x gives nothing, one string, or a list where the element repeats."""
    found = term if isinstance(term, list) else [term]
    stated = (unicodedata.normalize("NFC", each) for each in found if isinstance(each, str) and each.strip())
    return list(dict.fromkeys(" ".join(each.split()) for each in stated))


def text(term: object) -> str:
    return next(iter(texts(term)), "")


def identifier(stated: str) -> str:
    """A VAT id or account number, without the grouping that differs from one invoice to the next."""
    return re.sub(r"[\s.-]", "", stated).upper()


def excerpt(stated: str) -> str:
    return stated if len(stated) <= 100 else f"{stated[:100]}…"


def is_number(stated: str) -> bool:
    return bool(_DECIMAL.fullmatch(stated))


def number(stated: str, label: Message) -> Decimal:
    if not is_number(stated):
        raise UnreadableInvoiceError(
            msg(
                '%(label)s is "%(value)s", not a number like 1234.56 with at most 12 digits before the point. '
                "Ask the supplier for a corrected invoice.",
                label=label,
                value=excerpt(stated),
            ),
            code="bad_value",
        )
    return Decimal(stated)


def day(stated: str) -> date:
    """The calendar day as written, whatever time or zone follows it."""
    if parts := _DAY.fullmatch(stated):
        with contextlib.suppress(ValueError):
            return date(*map(int, parts.groups()))
    raise UnreadableInvoiceError(
        msg(
            'The date "%(value)s" is not a year, month and day. Ask the supplier for a corrected invoice.',
            value=excerpt(stated),
        ),
        code="bad_value",
    )


def currency(stated: str | None) -> str:
    code = (stated or "").strip().upper()
    if not code:
        raise missing(msg("The currency"))
    if not currencies.is_known(code):
        raise UnreadableInvoiceError(
            msg(
                'The currency "%(code)s" is not an ISO 4217 code. Ask the supplier for a corrected invoice.',
                code=excerpt(code),
            ),
            code="unknown_currency",
        )
    return code


def missing(label: Message) -> UnreadableInvoiceError:
    return UnreadableInvoiceError(
        msg("%(label)s is missing. Ask the supplier for a corrected invoice.", label=label), code="incomplete"
    )
