"""A case's summary: the prices, what drives their cost, and where each part's price comes from."""

from collections import defaultdict
from decimal import Context, Decimal

from django.contrib.auth.models import User

from agents.activities.inquiry.bom import headers
from agents.activities.quote import drafted
from agents.activities.quote.carry_over import Dropped, Earlier
from approvals.activities.extensions import Summary
from approvals.models import Case
from approvals.shapes import Values
from ledger.dictionary.fields import in_cents_or_finer
from ledger.finance import currencies
from ledger.messages import Text, msg, number
from ledger.sales.models import BomLine, Order, Quote, QuoteOutcome, QuotePart, QuotePurchase
from ledger.sales.models.quotes import full_number
from ledger.text import formats

_MOST_DRIVERS = 10
_MOST_GAPS = 15


def summary(case: Case, user: User) -> Summary | None:
    if not (quote := next(iter(drafted.rows(case, "sales.quote")), None)):
        return None
    parts, purchases = (
        {row["part"]: row for row in drafted.rows(case, "sales.quote_part")},
        drafted.rows(case, "sales.quote_purchase"),
    )
    gaps = [row | {"why": _why(row)} for row in parts.values() if drafted.has_gap(row)]
    # While a part has no cost, the figures from before would look complete.
    priced = [] if gaps else [row for row in drafted.rows(case, "sales.quote_break") if row["total_price"] is not None]
    base = quote["cost_currency"] or quote["currency"]
    breaks = [
        row
        | _material(row, [each for each in purchases if each["boards"] == row["boards"]], parts)
        | {"revenue": currencies.rounded(row["total_price"] * row["exchange_rate"], base)}
        | {"shown_rate": Context(prec=6).normalize(row["exchange_rate"])}
        for row in sorted(priced, key=lambda row: row["boards"])
    ]
    on_file = Quote.objects.filter(number=case.first_number).first() if case.released else None
    is_replaced = on_file and on_file.revision > quote["revision"]
    values = {
        "quote": quote,
        "number": full_number(quote["number"], quote["revision"]),
        "cost_currency": base,
        "breaks": breaks,
        "gaps": _described(gaps[:_MOST_GAPS], quote["inquiry"]),
        **({} if case.finished else _not_carried(case, quote, [*parts.values()])),
        "counts": {"parts": len(parts), "gaps": len(gaps), "purchases": len(purchases)},
        "supplied": [name for name, row in parts.items() if drafted.is_supplied(row)],
        "newest": full_number(on_file.number, on_file.revision) if on_file and is_replaced else "",
        "outcome": QuoteOutcome.objects.filter(quote=on_file, revision=quote["revision"]).first(),
        "order": Order.objects.filter(quote=on_file, revision=quote["revision"], is_cancelled=False).first(),
    }
    return Summary("quote/summary.html", values)


def _not_carried(case: Case, quote: Values, parts: list[Values]) -> Values:
    earlier = Earlier(case)
    dropped = earlier.dropped(quote, parts) if parts else []
    return {"earlier": next(iter(earlier.cases), None), "dropped": [(each, _entered(each)) for each in dropped]}


def _entered(dropped: Dropped) -> Text:
    value = dropped.value
    if isinstance(value, Decimal):
        return number(f"{in_cents_or_finer(value):f}")
    return msg("Yes") if value is True else msg("%(list)s", list=["" if value is None else value])


def _described(gaps: list[Values], inquiry: str) -> list[Values]:
    """With what the BOM says of each part, so that sales can find a price for it."""
    firsts = [int(row["lines"].partition(",")[0]) for row in gaps]
    lines = {each.line_no: each for each in BomLine.objects.filter(inquiry__number=inquiry, line_no__in=firsts)}
    return [row | _said(lines[first]) if first in lines else row for row, first in zip(gaps, firsts, strict=True)]


def _said(line: BomLine) -> Values:
    texts = (line.manufacturer, line.description, line.value, line.footprint, line.remark)
    others = (str(cell) for header, cell in line.other_columns.items() if headers.topic(header) == "alternate")
    return {"description": " · ".join(dict.fromkeys(filter(None, texts))), "alternatives": formats.series(others)}


def _why(row: Values) -> str:
    return str(QuotePart.Unpriced(row["unpriced"]).label) if row["unpriced"] else ""


def _material(batch: Values, purchases: list[Values], parts: dict[str, Values]) -> Values:
    by_part: dict[str, list[Values]] = defaultdict(list)
    for each in purchases:
        by_part[each["part"]].append(each | {"origin": QuotePurchase.Origin(each["origin"]).label})
    costs = {name: sum(each["cost"] for each in own) for name, own in by_part.items()}
    drivers = [
        {
            "part": name,
            "unit": parts.get(name, {}).get("unit", ""),
            "needed": by_part[name][0]["needed"],
            "purchases": by_part[name],
            "cost": costs[name],
            "share": round(100 * costs[name] / (batch["material_cost"] or Decimal(1))),
        }
        for name in sorted(costs, key=costs.__getitem__, reverse=True)[:_MOST_DRIVERS]
    ]
    timed = [each for each in purchases if each["lead_days"] is not None]
    return {
        "drivers": drivers,
        "split": [name for name, own in by_part.items() if len(own) > 1],
        "slowest": max(timed, key=lambda each: each["lead_days"], default=None),
        "untimed": len({each["part"] for each in purchases if each["lead_days"] is None}),
    }
