"""The facts that the quote's steps read. Each is worked out afresh, so a changed price puts the steps out of date."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Any, cast

from django.contrib.auth.models import User
from django.utils import timezone

from agents.activities.quote import costing, drafted, inquiries, mailings, needs, rates, wishes
from agents.activities.quote.carry_over import Earlier
from agents.activities.quote.market import Market
from approvals.cases.facts import Facts
from approvals.models import Case
from approvals.shapes import Values
from ledger.finance import currencies, ecb
from ledger.finance.models import Company
from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.sales.models import CustomerTerms, Inquiry, Order, Quote
from ledger.text import spellings

_COSTED_BY = itemgetter(
    "part", "own_price", "own_quantity", "customer_supplied", "marked_supplied", "attrition_percent", "attrition_least"
)
_WON = msg(
    "This quote was won, so it cannot be revised. If there is no order after all, choose Change the outcome on its "
    "follow-up. For a further order, open a new quote."
)


def asked(case: Case, facts: Facts) -> Values:
    """The inquiry. Costs are in `currency`, and the customer wants prices in `wanted_currency`."""
    return cast(Values, facts.from_ledger("asked", lambda: _asked(case, facts)))


def _asked(case: Case, facts: Facts) -> Values:
    inquiry, lines = _inquiry(case, facts)
    if case.corrects_id and not case.finished and is_won(case, facts):
        raise RefusalError(_WON)
    contact, written = inquiry.contact, wishes.sentences(inquiry)
    seller = Company.objects.first()
    currency = seller.base_currency if seller else ecb.EURO
    usual = CustomerTerms.objects.filter(company=inquiry.company).values_list("currency", flat=True).first()
    return {
        "number": inquiry.number,
        "company": inquiry.company.name,
        "sender": _sender(seller, case.owner),
        "addressee": "\n".join([inquiry.company.name, *([contact.name] if contact else [])]),
        "send_to": inquiry.reply_to or (contact.email if contact else ""),
        "language": inquiry.company.language,
        "subject": inquiry.subject,
        "due_date": inquiry.due_date,
        "delivery_date": inquiry.delivery_date,
        "quantities": ", ".join(map(str, inquiry.build_quantities)),
        "is_declined": inquiry.outcome == Inquiry.Outcome.DECLINE or not inquiry.active,
        "fingerprint": inquiries.fingerprint(inquiry, lines),
        "currency": currency,
        "decimals": currencies.decimals(currency),
        "wanted_currency": wishes.currency(written) or usual or currency,
        "about_supply": wishes.about_supply(written),
    }


def _sender(seller: Company | None, owner: User | None) -> str:
    """It has no words of its own, so that it fits either language."""
    person = ", ".join(filter(None, (owner.get_full_name(), owner.email))) if owner else ""
    return "\n".join(filter(None, (*((seller.address, seller.vat_id) if seller else ()), person)))


def _inquiry(case: Case, facts: Facts) -> tuple[Inquiry, list[Values]]:
    def read() -> tuple[Inquiry, list[Values]]:
        number = case.input["inquiry"].strip()
        if not (inquiry := Inquiry.objects.select_related("company", "contact").filter(number=number).first()):
            raise RefusalError(msg("There is no released inquiry %(number)s. Check the number.", number=number))
        return inquiry, inquiries.lines(inquiry)

    return cast(tuple[Inquiry, list[Values]], facts.from_ledger("inquiry", read))


def is_won(case: Case, _facts: Mapping[str, Any]) -> bool:
    return Order.objects.filter(quote__number=case.first_number, is_cancelled=False).exists()


def mailed_to(case: Case, facts: Facts) -> str:
    return cast(str, facts.from_ledger("mailed to", lambda: mailings.address(case.first_number)))


def other_quotes(case: Case, facts: Mapping[str, Any]) -> list[str]:
    same = Quote.objects.filter(inquiry__number=facts["asked"]["number"]).exclude(number=case.first_number)
    return [*same.order_by("pk").values_list("number", flat=True)]


def exchange(case: Case, facts: Facts) -> Values:
    """What one unit of the quote's currency is worth in that of the costs. `rate` is null if none is on file."""
    base = facts["asked"]["currency"]
    currency = facts["quote"][0]["currency"] if facts["quote"] else base
    rate = facts.from_ledger(f"rate {currency}", lambda: rates.rate(currency, base, **_days(case)))
    is_foreign = bool(rate) and currency != base
    return {
        "rate": rate.value if rate else None,
        "day": rate.day if is_foreign else None,
        "is_old": is_foreign and _is_old(rate),
        "decimals": currencies.decimals(currency),
    }


def _days(case: Case) -> dict[str, date]:
    return {"opened": timezone.localdate(case.opened_at), "today": timezone.localdate()}


def _market(case: Case, facts: Facts) -> Market:
    def read() -> Market:
        return Market(_inquiry(case, facts)[1], facts["asked"]["currency"], **_days(case))

    return cast(Market, facts.from_ledger("market", read))


def _earlier(case: Case, facts: Facts) -> Earlier:
    return cast(Earlier, facts.from_ledger("earlier quotes", lambda: Earlier(case)))


def carried_head(case: Case, facts: Facts) -> Values:
    return _earlier(case, facts).head(facts["asked"]["company"], facts["asked"]["quantities"]).of("")


def carried(case: Case, facts: Facts) -> Values:
    """Whose figures this quote has taken over, and what it has not taken."""
    earlier, parts = _earlier(case, facts), [row for row in facts["quote_part"] if row["active"]]
    replaced = earlier.replaces if earlier.has_figures() else []
    authors = User.objects.filter(pk__in=[key for each in replaced for key in each.preparers])
    return {
        "replaces": [each.number for each in replaced[:1]],
        "authors": [*authors.values_list("username", flat=True)],
        "dropped": len(earlier.dropped(facts["quote"][0], parts)) if facts["quote"] else 0,
    }


def needed_parts(case: Case, facts: Facts) -> list[Values]:
    parts = _parts(case, facts)
    kept = _earlier(case, facts).parts(facts["asked"], parts)
    return [row | kept.of(row["part"]) for row in parts]


def _parts(case: Case, facts: Facts) -> list[Values]:
    return [
        {
            "part": need.name,
            "lines": ", ".join(str(line["line_no"]) for line in need.lines),
            "per_board": need.per_board,
            "unit": need.unit,
            **dict(zip(("kind", "chip_size"), need.passive, strict=True)),
            "unpriced": "" if need.is_supplied else unpriced,
            "marked_supplied": need.is_supplied,
        }
        for need, _offers, unpriced in _market(case, facts).parts
    ]


def wanted_breaks(case: Case, facts: Facts) -> list[Values]:
    quote = facts["quote"][0] | {"company": facts["asked"]["company"]}
    kept = _earlier(case, facts).breaks(quote, _parts(case, facts))
    return [{"boards": boards} | kept.of(boards) for boards in spellings.counts(quote["quantities"])]


def uncosted(case: Case, facts: Facts) -> int:
    """How many fitted lines have no cost. The gate asks on every turn, so this reads no price."""
    costed = (row for row in facts["quote_part"] if row["active"] and not drafted.has_gap(row))
    covered = {number for row in costed for number in row["lines"].split(", ")}
    return sum(str(line["line_no"]) not in covered for line in _inquiry(case, facts)[1] if needs.is_fitted(line))


def costed_batches(case: Case, facts: Facts) -> list[costing.Batch]:
    """For the two queries below, which share it. No formula can read it."""
    rows = {row["part"]: row for row in facts["quote_part"] if row["active"]}
    counts = sorted(int(row["boards"]) for row in facts["quote_break"] if row["active"])

    def work_out() -> list[costing.Batch]:
        return [costing.batch(each, _market(case, facts).parts, rows, facts["asked"]["currency"]) for each in counts]

    # The name holds all that it reads of the draft.
    name = f"batches {counts} {[*map(_COSTED_BY, rows.values())]}"
    return cast(list[costing.Batch], facts.from_ledger(name, work_out))


def purchases(_case: Case, facts: Mapping[str, Any]) -> list[Values]:
    currency = facts["asked"]["currency"]
    return [_purchase(batch.boards, each, currency) for batch in facts["costed_batches"] for each in batch.bought]


def costs(case: Case, facts: Facts) -> Values:
    """The totals for each number of boards, and what an approver should know of them."""
    own, currency, batches = _market(case, facts), facts["asked"]["currency"], facts["costed_batches"]
    bought = [each for batch in batches for each in batch.bought]
    until = facts["quote"][0]["valid_until"] if facts["quote"] else None
    used = {code: rate for code in sorted({each.offer.currency for each in bought}) if (rate := own.rates.get(code))}
    return {
        "batches": [_totals(batch, currency) for batch in batches],
        "gaps": [*dict.fromkeys(name for batch in batches for name in batch.gaps)],
        "supplied": [row["part"] for row in facts["quote_part"] if row["active"] and drafted.is_supplied(row)],
        "ending": sorted({each.part for each in bought if until and (each.offer.valid_until or until) < until}),
        "old_rates": [f"{code} {rate.day}" for code, rate in used.items() if _is_old(rate)],
        "no_rates": sorted(code for code, rate in own.rates.items() if rate is None),
    }


def unexplained(_case: Case, facts: Mapping[str, Any]) -> int:
    rows = (*facts["quote_part"], *facts["quote_break"])
    return sum(
        row["active"] and drafted.is_by_hand(row) and not (row["reason"] or row.get("other_reason")) for row in rows
    )


def _is_old(rate: ecb.Rate) -> bool:
    return not rate.is_fresh_on(timezone.localdate())


def _purchase(boards: int, bought: costing.Bought, currency: str) -> Values:
    return {
        "boards": boards,
        "part": bought.part,
        "needed": bought.needed,
        "bought": bought.amount,
        "origin": bought.offer.origin,
        "source": bought.offer.source,
        "stated_price": bought.offer.stated_price,
        "cost": currencies.rounded(bought.cost, currency),
        "lead_days": bought.offer.lead_days,
    }


def _totals(batch: costing.Batch, currency: str) -> dict[str, Decimal | int | None]:
    return {
        "boards": batch.boards,
        "placements": batch.placements,
        "material": currencies.rounded(batch.material, currency),
        "lead_days": batch.lead_days,
    }
