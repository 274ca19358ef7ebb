"""SWIFT MT940. The `mt940` library reads the fields, and `details` what banks put in field 86."""

import re
from datetime import date, timedelta
from typing import Any

from pydantic import ValidationError

from agents.activities.bank_statement.formats import codes, details, statements
from agents.activities.bank_statement.formats.statements import Entry, Statement, Transaction
from ledger.finance import currencies
from ledger.messages import msg
from ledger.refusals import RefusalError

_FRAME = re.compile(r"^:(20|25|28|60|61|62)([A-Z]?):(.*)", re.MULTILINE)


def read(text: str) -> list[Statement]:
    """Each runs from an opening balance to a closing one. Envelopes and notes around them say nothing of money."""
    # Some banks end lines with @@, and some begin the first field on the envelope's line.
    lines = re.sub(r"@@|\{4:|[\x01\x03]", "\n", text).splitlines()
    text = "\n".join(re.sub(r"^\s+(?=:\d\d[A-Z]?:)", "", line) for line in lines)
    if re.search(r"^:34F:", text, re.MULTILINE) and ":60" not in text:
        raise RefusalError(msg("This is an interim report. Download the day's statement, MT940."))
    if text.count("\n:61:") > statements.MOST_TRANSACTIONS:
        raise statements.too_many()
    found: list[Statement] = []
    head: dict[str, str] = {}
    opening = None
    for field in _FRAME.finditer(text):
        tag = field[1]
        if tag in ("20", "25", "28"):
            head[tag] = field[3].strip()
        elif (tag == "60") == (opening is not None) or "25" not in head:
            raise statements.no_balances(_name(head))
        elif tag == "60":
            opening = field
        elif tag == "62" and opening:
            # Some banks leave the currency out of the closing balance.
            day, rest = field[3].strip()[:7], field[3].strip()[7:]
            closing = f":62F:{day}{opening[3].strip()[7:10] if rest[:1].isdigit() else ''}{rest}"
            page = _statement(head, text[opening.start() : field.start()] + closing)
            if not (opening[2] == "M" and found and _continues(found[-1], page)):
                found.append(page)
            opening = None
    if opening:
        raise statements.no_balances(_name(head))
    return found


def _name(head: dict[str, str]) -> str:
    return " ".join(filter(None, (head.get("20"), head.get("28"))))


def _continues(statement: Statement, page: Statement) -> bool:
    """Adds the page to the statement, if it is its next."""
    if (page.account, page.currency, page.opening) != (statement.account, statement.currency, statement.closing):
        return False
    statement.entries += page.entries
    statement.closing, statement.last_day = page.closing, page.last_day
    statement.first_day = min(statement.first_day, page.first_day)
    return True


def _statement(head: dict[str, str], text: str) -> Statement:
    import mt940

    parsed = mt940.models.Transactions(
        processors={"post_transaction_details": []},
        # This one takes a reference of any length, as several banks write it.
        tags={mt940.tags.Statement.id: mt940.tags.StatementGLS()},
        options=mt940.Options.all(),
    )
    try:
        parsed.parse(text)
        opening, closing = (
            next(value for name, value in parsed.data.items() if name.endswith(f"{end}_balance"))
            for end in ("opening", "closing")
        )
        currency = opening.amount.currency.upper()
        if closing.amount.currency.upper() != currency:
            raise ValueError(closing)
        return Statement(
            format="mt940",
            name=_name(head),
            account=_account(head["25"], currency),
            currency=currency,
            opening=opening.amount.amount,
            closing=closing.amount.amount,
            last_day=_plain(closing.date),
            entries=[_entry(each.data, currency, opening.date, closing.date) for each in parsed],
        )
    except ValidationError as error:
        raise statements.damaged(_name(head), error.errors()[0]["input"]) from error
    except (RuntimeError, ValueError, ArithmeticError) as error:
        # The library's own error ends with the field's text.
        raise statements.damaged(_name(head), error.args[-1]) from error


def _account(stated: str, currency: str) -> str:
    return stated.removesuffix(currency).strip(" /") if currencies.is_known(currency) else stated


def _entry(line: dict[str, Any], currency: str, opened: date, closed: date) -> Entry:
    amount = line["amount"].amount
    told = details.read(line.get("transaction_details") or "", line.get("extra_details") or "", currency)
    told["references"] = statements.references(*told["references"], line.get("customer_reference"))
    told |= {name: True for name, holds in codes.read([line.get("id") or ""]).items() if holds}
    if line["status"].upper().startswith("R"):
        told["is_return"] = True
    return Entry(
        day=_plain(line.get("entry_date") or _booked_on(line["date"], opened, closed)),
        value_day=_plain(line["date"]),
        amount=amount,
        bank_reference="".join(statements.references(line.get("bank_reference"))),
        transactions=[Transaction(amount=amount, **told)],
    )


def _booked_on(value_day: date, opened: date, closed: date) -> date:
    """A value date may lie outside the statement. Some banks give both balances the last day, which tells nothing."""
    return _plain(opened) + timedelta(days=1) if value_day < opened < closed else min(value_day, closed)


def _plain(day: date) -> date:
    return date(day.year, day.month, day.day)
