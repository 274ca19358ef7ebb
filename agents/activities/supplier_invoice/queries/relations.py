"""A case's document among its supplier's posted ones, and whether the draft's entries still fit them."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import Q, QuerySet

from agents.activities.supplier_invoice import relations
from agents.activities.supplier_invoice.queries.cases import Facts, plain
from agents.activities.supplier_invoice.relations.findings import Clearing, Findings, Line
from agents.activities.supplier_invoice.relations.history import Document, History
from approvals.models import Case
from approvals.shapes import Values
from ledger.finance import kinds, posting
from ledger.finance.models import DepositClearing, Invoice, InvoiceLine

_STATED = ("reference", "number", "type_code", "is_credit_note", "issue_date", "currency", "net", "gross", "prepaid")
_AS_IS = (*_STATED, "order_reference", "occurrence", "is_deposit")
_DECIDED = ("is_difference", "is_reversed", "is_superseded")


def findings(case: Case, facts: Facts) -> Values:
    return _findings(case, facts).model_dump(mode="json")


def have_changed(case: Case, facts: Facts) -> bool:
    if (stored := facts["results"].get("find_relations")) is None:
        return False
    before, now = Findings.model_validate(stored), _findings(case, facts)
    return before.treatments != now.treatments or (before.credits_unposted and not now.credits_unposted)


def _findings(case: Case, facts: Facts) -> Findings:
    invoice = plain(facts, "head")
    if facts["is_reversal"] or not invoice or any(invoice[name] is None for name in _STATED):
        return Findings()
    lines = tuple(
        Line(name=line["name"] or "", net=line["net"] or 0)
        for line in facts["invoice_line"]
        if not line["is_informative"]
    )
    values = invoice | {
        "issue_date": date.fromisoformat(invoice["issue_date"]),
        "occurrence": int(invoice["occurrence"]),
        "minus_is_credit": invoice["is_credit_note"] and Decimal(invoice["gross"]) < 0,
        **{name: Decimal(invoice[name]) for name in ("net", "gross", "prepaid", "allowances")},
    }
    own = _document(
        values, [line.net for line in lines], case.opened_at.isoformat(), is_typed=facts["stated"] is None, lines=lines
    )
    posted = Invoice.objects.filter(supplier__code=invoice["supplier"]).exclude(reference=own.reference)
    if not _may_relate(own, posted):
        return relations.find(History(own, [], []))
    return relations.find(_with_lines(History(own, _documents(posted), _clearings(posted))))


def _with_lines(history: History) -> History:
    """Read the lines of the document's other versions."""
    own = history.own
    lines: dict[str, list[Line]] = {each.reference: [] for each in history.versions(own) if each is not own}
    if not lines:
        return history
    stored = InvoiceLine.objects.filter(invoice__reference__in=lines, is_informative=False).order_by("line_no")
    for reference, name, net in stored.values_list("invoice__reference", "name", "net"):
        lines[reference].append(Line(name=name, net=net))
    others = (each for each in history.documents.values() if each is not own)
    return History(
        own, [replace(each, lines=tuple(lines.get(each.reference, []))) for each in others], history.clearings
    )


def _may_relate(own: Document, posted: QuerySet[Invoice]) -> bool:
    """Most invoices have nothing to do with the others, which then need not be read."""
    special = Q(is_deposit=True) | Q(type_code__in=kinds.CORRECTED) | ~Q(preceding_numbers="") | Q(prepaid=own.gross)
    return bool(own.named or own.is_correction or own.is_deposit or own.prepaid) or posted.filter(special).exists()


def _documents(posted: QuerySet[Invoice]) -> list[Document]:
    negative: dict[str, list[Decimal]] = defaultdict(list)
    lines = InvoiceLine.objects.filter(invoice__in=posted, net__lt=0, is_informative=False)
    for reference, net in lines.values_list("invoice__reference", "net"):
        negative[reference].append(net)
    opened = dict(Case.objects.filter(number__in=posted.values("reference")).values_list("number", "opened_at"))
    return [
        _document(
            row,
            negative[row["reference"]],
            opened[row["reference"]].isoformat() if row["reference"] in opened else "",
            replaces=tuple(kinds.split(row["replaces"])),
            **{name: row[name] for name in _DECIDED},
        )
        for row in posted.values(*_AS_IS, *_DECIDED, "replaces", "preceding_numbers", "minus_is_credit", "allowances")
    ]


def _document(row: Values, nets: list[Decimal], arrived: str, **more: Any) -> Document:
    return Document(
        **{name: row[name] for name in _AS_IS},
        amount=posting.sign(row) * row["gross"],
        named=tuple(kinds.split(row["preceding_numbers"])),
        deductions=tuple(each for each in (*(-net for net in nets if net), row["allowances"]) if each > 0),
        arrived=arrived,
        **more,
    )


def _clearings(posted: QuerySet[Invoice]) -> list[Clearing]:
    standing = DepositClearing.objects.filter(deposit__in=posted, entry__reversal=None).order_by("pk")
    fields = ("deposit__reference", "final__reference", "deduction", "amount", "remaining")
    return [
        Clearing.model_validate(dict(zip(Clearing.model_fields, row, strict=True)))
        for row in standing.values_list(*fields)
    ]
