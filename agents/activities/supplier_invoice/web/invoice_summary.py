"""A case's summary: the invoice laid out as one, then how it is booked, and its supplier's latest invoices."""

import re
from collections import defaultdict
from decimal import Decimal
from statistics import median_low
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from agents.activities.supplier_invoice.queries import habits
from agents.activities.supplier_invoice.steps import books
from agents.activities.supplier_invoice.web import entry_cases, finance_access, order_match
from approvals.activities.extensions import Summary
from approvals.cases import access
from approvals.models import Card, Case
from approvals.shapes import Values
from ledger import drafts
from ledger.drafts import overlay
from ledger.finance import code_lists, identifiers, posting, unit_codes
from ledger.finance.models import Account, CostCentre, Supplier, TaxCode
from ledger.text import formats

_MOST_LINES = 50
_MOST_RECENT = 5


class Total(NamedTuple):
    label: str
    amount: Decimal
    is_sum: bool = False


def summary(case: Case, user: User) -> Summary | None:
    """A reversal drafts no invoice, so it shows the one that it undoes."""
    if not (record := overlay.get(case.draft, books.INVOICE, {"reference": case.first_number})):
        return None
    invoice, own = record.values, {"invoice": case.first_number}
    code = invoice["supplier"]
    supplier = overlay.get(case.draft, books.SUPPLIER, {"code": code}) if code else None
    on_file = Supplier.objects.filter(code=code).first()
    lines = overlay.read(case.draft, books.INVOICE_LINE, where=own, limit=_MOST_LINES)
    groups = [each.values for each in overlay.read(case.draft, books.VAT_GROUP, where=own).records]
    values = {
        "invoice": invoice,
        "kind": code_lists.document_kind(invoice),
        "is_reversal": case.corrects_id is not None,
        "supplier": supplier.values if supplier else None,
        "is_new_supplier": bool(supplier and not on_file),
        "lines": [_line(each.values) for each in lines.records],
        "all_lines": drafts.rows(case.draft, books.INVOICE_LINE).count() if lines.cursor else None,
        "totals": _totals(invoice, groups),
        "payment": _payment(invoice, on_file),
        "match": order_match.of(case, user),
        "entries": _entries(case),
        "history": _history(case, user, invoice, on_file) if on_file and _may_compare(case, user) else None,
    }
    return Summary("supplier_invoice/summary.html", values)


def _line(line: Values) -> Values:
    quantity = unit_codes.quantity(line["quantity"], line["unit"])
    return line | {"quantity": quantity, "vat": _vat(line["vat_category"], line["vat_rate"])}


def _vat(category: str, rate: str | None) -> str:
    """The rate, or why there is none."""
    if category and not Decimal(rate or 0):
        return formats.said(code_lists.vat_category(category))
    return formats.percent(rate)


def _totals(invoice: Values, groups: list[Values]) -> list[Total]:
    def stated(label: str, name: str, sign: int = 1) -> list[Total]:
        return [Total(label, sign * amount)] if (amount := posting.amount(invoice, name)) else []

    def vat(group: Values) -> Total:
        words = {
            "rate": _vat(group["category"], group["rate"]),
            "net": formats.money(group["taxable"], invoice["currency"]),
        }
        label = _("VAT %(rate)s on %(net)s") if Decimal(group["rate"] or 0) else _("%(rate)s, on %(net)s")
        return Total(label % words if words["rate"] else _("VAT"), posting.amount(group, "tax"))

    net, tax, gross, payable = (posting.amount(invoice, name) for name in ("net", "tax", "gross", "payable"))
    taxes = [*map(vat, groups)]
    if not taxes or sum(each.amount for each in taxes) != tax:
        taxes.append(Total(_("VAT"), tax))
    settled = [*stated(_("Already paid"), "prepaid", -1), *stated(_("Rounding"), "rounding")]
    left = _("Left to pay") if posting.sign(invoice) * payable >= 0 else _("Left to credit")
    return [
        *stated(_("Allowances"), "allowances", -1),
        *stated(_("Charges"), "charges"),
        Total(_("Net"), net),
        *taxes,
        Total(_("Total"), gross, is_sum=True),
        *([*settled, Total(left, payable, is_sum=True)] if settled or payable != gross else []),
    ]


def _payment(invoice: Values, on_file: Supplier | None) -> dict[str, Any]:
    known = _accounts(on_file.bank_accounts) if on_file else []
    means = [formats.said(each) for each in code_lists.payment_means(invoice["payment_means"])]
    return {
        "means": formats.series(means) or (_("Direct debit") if invoice["is_direct_debit"] else ""),
        "accounts": [(each, bool(on_file) and each not in known) for each in _accounts(invoice["bank_accounts"])],
        "accounts_on_file": known,
    }


def _accounts(listed: str) -> list[str]:
    """Each in one spelling, with an IBAN in groups of four."""
    plain = identifiers.bank_accounts(listed)
    return [" ".join(re.findall(".{1,4}", each)) if re.match(r"[A-Z]{2}\d\d", each) else each for each in plain]


def _entries(case: Case) -> list[Values]:
    """The draft's journal entries, with the names of what their lines refer to."""
    lines = drafts.values(case.draft, books.JOURNAL_LINE)
    names = {
        field: dict(model.objects.filter(code__in={line[field] for line in lines}).values_list("code", "name"))
        for field, model in (("account", Account), ("cost_centre", CostCentre), ("tax_code", TaxCode))
    }
    by_entry = defaultdict(list)
    for line in lines:
        sides = {side: posting.amount(line, side) for side in ("debit", "credit")}
        by_entry[line["entry"]].append(line | sides | {f"{each}_name": names[each].get(line[each]) for each in names})
    return [entry | {"lines": by_entry[entry["reference"]]} for entry in drafts.values(case.draft, books.ENTRY)]


def _may_compare(case: Case, user: User) -> bool:
    """Other invoices are for those who may read the books, and for whoever is asked to approve this one."""
    asked = case.cards.filter(kind=Card.Kind.ACCEPTANCE, status=Card.Status.OPEN)
    return finance_access.may_read(user) or any(access.can_answer(user, card) for card in asked)


def _history(case: Case, user: User, invoice: Values, supplier: Supplier) -> dict[str, Any]:
    recent = list(habits.others(supplier.code, case.first_number)[:_MOST_RECENT])
    links = entry_cases.links([each.reference for each in recent], access.visible(user))
    usual = habits.usual(supplier.code, case.first_number)
    amounts = [each.gross for each in usual if each.currency == invoice["currency"]]
    return {
        "recent": [(each, posting.sign(vars(each)) * each.gross, links.get(each.reference)) for each in recent],
        "usual": median_low(amounts) if len(amounts) >= habits.FEWEST else None,
        "supplier_id": supplier.pk if finance_access.may_read(user) else None,
    }
