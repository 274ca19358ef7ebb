"""Builds the invoice from its business terms. The BT and BG numbers are EN 16931's."""

from collections.abc import Iterable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from agents.activities.supplier_invoice.reader import payment, sums, values
from agents.activities.supplier_invoice.reader.document import Document
from agents.activities.supplier_invoice.reader.invoice import ZERO, Adjustment, Invoice, Line, Party, VatGroup
from agents.activities.supplier_invoice.reader.values import text, texts
from ledger.finance import currencies
from ledger.messages import Message, msg

Terms = dict[str, Any]


class _Amounts:
    """Reads amounts to the decimals that their currency allows, and remembers those that were stated more finely."""

    def __init__(self, currency: str) -> None:
        self.unit = Decimal(1).scaleb(-currencies.stated_decimals(currency))
        self.rounded: list[Message] = []

    def get(self, term: object, label: Message) -> Decimal | None:
        if not text(term):
            return None
        stated = values.number(text(term), label)
        cents = currencies.plain(stated.quantize(self.unit, ROUND_HALF_UP))
        if cents != stated:
            self.rounded.append(
                msg("%(label)s is %(stated)s, and is booked as %(cents)s.", label=label, stated=stated, cents=cents)
            )
        return cents

    def get_or(self, term: object, label: Message, fallback: Decimal = ZERO) -> Decimal:
        stated = self.get(term, label)
        return fallback if stated is None else stated


def invoice(document: Document) -> Invoice:
    terms, amounts = document.terms, _Amounts(text(document.terms["BT-5"]))
    lines = [_line(no, each, amounts) for no, each in enumerate(terms.get("BG-25", []), 1)]
    groups = [_vat_group(no, each, amounts) for no, each in enumerate(terms.get("BG-23", []), 1)]
    adjustments = _adjustments(terms, amounts)
    heading, parties, totals = _heading(terms), _parties(terms), _totals(terms, groups, adjustments, amounts)
    stated = Invoice(
        syntax=document.syntax,
        **heading,
        **parties,
        **totals | _implied_prepayment(terms, totals),
        **payment.details(terms, heading["issue_date"], totals["payable"]),
        lines=tuple(lines),
        vat_groups=tuple(groups),
        adjustments=tuple(adjustments),
    )
    return stated.model_copy(update={"discrepancies": (*sums.discrepancies(stated), *amounts.rounded)})


def _heading(terms: Terms) -> Terms:
    if not text(terms.get("BT-1")):
        raise values.missing(msg("The invoice number"))
    issued = _earliest(terms.get("BT-2"))
    if issued is None:
        raise values.missing(msg("The issue date"))
    return {
        "number": text(terms["BT-1"]),
        "type_code": text(terms.get("BT-3")) or "380",
        "is_credit_note": terms["is_credit_note"],
        "title": terms["title"],
        "is_test": terms["is_test"],
        "issue_date": issued,
        "due_date": _earliest(terms.get("BT-9")),
        "currency": text(terms["BT-5"]),
        "order_reference": text(terms.get("BT-13")),
        "remark": terms.get("remark", ""),
        "payment_reference": text(terms.get("BT-83")),
        "preceding_numbers": _preceding_numbers(terms),
    }


def _preceding_numbers(terms: Terms) -> list[str]:
    """A line that deducts a deposit may name its invoice, where the heading does not."""
    in_heading = [each.get("BT-25") for each in terms.get("BG-3", [])]
    in_lines = [each.get("EXT-FR-FE-136") for each in terms.get("BG-25", [])]
    return texts([text(each) for each in in_heading + in_lines])


def _earliest(term: date | list[date] | None) -> date | None:
    """Instalments each have a due date."""
    return min(term) if isinstance(term, list) else term


def _parties(terms: Terms) -> Terms:
    seller, payee = _party(terms.get("BG-4", {})), _party(terms.get("BG-10", {}))
    if not seller.name:
        raise values.missing(msg("The seller's name"))
    return {
        "seller": seller,
        "buyer": _party(terms.get("BG-7", {})),
        "payee": payee if payee.name.casefold() not in ("", seller.name.casefold()) else None,
        "bank_accounts": texts([values.identifier(each) for each in texts(terms.get("BT-84"))]),
    }


def _party(terms: Terms) -> Party:
    address = (text(terms.get(part)) for part in ("addr_l1", "addr_l2", "addr_l3", "postcode", "city"))
    identifiers = terms.get("identifiers", {}).items()
    return Party(
        name=text(terms.get("name")) or text(terms.get("biz_name")),
        trading_name=text(terms.get("biz_name")),
        vat_id=values.identifier(text(terms.get("vat_identifier"))),
        tax_number=text(terms.get("tax_identifier")),
        legal_id=text(terms.get("legal_identifier")),
        identifiers=tuple(f"{scheme}:{text(value)}" if scheme else text(value) for scheme, value in identifiers),
        email=text([text(contact.get("email")) for contact in terms.get("contacts", [])]),
        address=", ".join(filter(None, address)),
        country=text(terms.get("country_code")).upper(),
    )


def _totals(terms: Terms, groups: list[VatGroup], adjustments: list[Adjustment], amounts: _Amounts) -> Terms:
    """A total that the syntax lets a supplier leave out is worked out from the others."""
    allowances = _sum(each.amount for each in adjustments if not each.is_charge)
    charges = _sum(each.amount for each in adjustments if each.is_charge)
    tax = amounts.get_or(terms.get("BT-110"), msg("The VAT total"), _sum(group.tax for group in groups))
    prepaid = amounts.get_or(terms.get("BT-113"), msg("The prepaid amount"))
    rounding = amounts.get_or(terms.get("BT-114"), msg("The rounding amount"))
    net = amounts.get(terms.get("BT-109"), msg("The net total"))
    gross = amounts.get(terms.get("BT-112"), msg("The gross total"))
    payable = amounts.get(terms.get("BT-115"), msg("The amount payable"))
    if gross is None:
        if payable is None:
            raise values.missing(msg("The gross total"))
        gross = payable + prepaid - rounding
    return {
        "line_total": amounts.get(terms.get("BT-106"), msg("The line total")),
        "allowances": amounts.get_or(terms.get("BT-107"), msg("The allowance total"), allowances),
        "charges": amounts.get_or(terms.get("BT-108"), msg("The charge total"), charges),
        "net": gross - tax if net is None else net,
        "tax": tax,
        "gross": gross,
        "prepaid": prepaid,
        "rounding": rounding,
        "payable": gross - prepaid + rounding if payable is None else payable,
        "tax_currency": terms.get("BT-6", ""),
        "tax_in_tax_currency": _Amounts(terms.get("BT-6", "")).get(terms.get("BT-111"), msg("The VAT total")),
    }


def _implied_prepayment(terms: Terms, totals: Terms) -> Terms:
    gross, payable = totals["gross"], totals["payable"]
    if terms["is_minimum"] and not (totals["prepaid"] or totals["rounding"]) and 0 <= payable < gross:
        return {"prepaid": gross - payable, "is_prepaid_implied": True}
    return {}


def _line(line_no: int, terms: Terms, amounts: _Amounts) -> Line:
    net = amounts.get(terms.get("BT-131"), msg("The amount of line %(line)s", line=line_no))
    return Line(
        line_no=line_no,
        line_id=text(terms.get("BT-126")),
        name=text(terms.get("BT-153")),
        description=text(terms.get("BT-154")),
        item_code=text(terms.get("BT-155")),
        buyer_item_code=text(terms.get("BT-156")),
        order_reference=text(terms.get("EXT-FR-FE-135")),
        order_line=text(terms.get("BT-132")),
        accounting_reference=text(terms.get("BT-133")),
        quantity=text(terms.get("BT-129")),
        unit=text(terms.get("BT-130")),
        unit_price=text(terms.get("BT-146")),
        net=ZERO if net is None else net,
        vat_category=text(terms.get("BT-151")),
        vat_rate=_rate(terms.get("BT-152")),
        is_informative=net is None or text(terms.get("EXT-FR-FE-163")) in ("GROUP", "INFORMATION"),
    )


def _vat_group(group_no: int, terms: Terms, amounts: _Amounts) -> VatGroup:
    return VatGroup(
        group_no=group_no,
        category=text(terms.get("BT-118")),
        rate=_rate(terms.get("BT-119")),
        taxable=amounts.get_or(terms.get("BT-116"), msg("The base of VAT group %(group)s", group=group_no)),
        tax=amounts.get_or(terms.get("BT-117"), msg("The tax of VAT group %(group)s", group=group_no)),
    )


def _adjustments(terms: Terms, amounts: _Amounts) -> list[Adjustment]:
    return [
        Adjustment(
            is_charge=is_charge,
            amount=amounts.get_or(each.get("amount"), msg("An allowance or charge")),
            reason=text(each.get("reason")) or text(each.get("reason_code")),
        )
        for group, is_charge in (("BG-20", False), ("BG-21", True))
        for each in terms.get(group, [])
    ]


def _rate(term: object) -> Decimal | None:
    if not text(term):
        return None
    return values.number(text(term), msg("A VAT rate")).quantize(Decimal("0.0001"), ROUND_HALF_UP)


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)
