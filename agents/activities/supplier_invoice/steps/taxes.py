"""The tax code of each VAT group: a person's choice, else as before, else by the table `Tax`. The rest is asked."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from importlib import resources
from typing import NamedTuple

from agents.activities.supplier_invoice.lessons import items, recall
from agents.activities.supplier_invoice.steps import books
from agents.protocol.actions import Ask
from agents.protocol.situation import Item, Situation
from agents.worker.context import ToolContext
from approvals import dmn
from approvals.cards.bodies import CardField, Fact, Option
from approvals.cases.outputs import ResultRow
from approvals.shapes import Values
from ledger import messages
from ledger.finance import code_lists, currencies, posting, tax_facts
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

TOPIC = "invoice_tax"
ORDINARY_FAPIAO = "is_ordinary_fapiao"
_DECISION = "Tax"
_NOT_DEDUCTIBLE = "NODEDUCT"


class Taxes(NamedTuple):
    """`groups` are the invoice's, or the whole as one, each with its `tax_code`. `questions` are for those without.

    A group whose code is learnt has the case as `as_on`, and one whose code a card gave has `is_answered`.
    """

    groups: list[Values]
    codes: dict[str, Values]
    questions: list[CardField]
    is_untaxed_from_abroad: bool


def assign(context: ToolContext, invoice: Values, company: Values) -> Taxes:
    codes = {row["code"]: row for row in context.read(books.TAX_CODE)}
    active = {code: row for code, row in codes.items() if row["active"]}
    supplier = next(context.read(books.SUPPLIER, {"code": invoice["supplier"]}), {})
    stated = list(context.read(books.VAT_GROUP, drafted=True))
    edits = context.edited(books.VAT_GROUP if stated else books.INVOICE)
    by_hand = {key.get("group_no") for key, fields in edits if "tax_code" in fields}
    answered = books.answered(context, TOPIC)
    learnt = _learnt(context, invoice, stated or [dict(posting.whole_as_group(invoice))], active)
    groups, questions, is_untaxed_from_abroad = [], {}, False
    for index, group in enumerate(stated or [dict(posting.whole_as_group(invoice))]):
        facts, key = tax_facts.of(group, invoice, supplier, company, list(active.values())), _key(group)
        if group.get("group_no") in by_hand:
            if (code := group["tax_code"]) not in active:
                raise RefusalError(msg("The draft's tax code is empty, or no longer active. Choose another there."))
        elif (code := answered.get(key)) in active:
            group["is_answered"] = True
        elif facts["is_charged"] and facts["our_country"] == "CN" and _is_ordinary_fapiao(context.situation):
            # It gives no input credit, however the same item was booked from a special one.
            code = _NOT_DEDUCTIBLE
        elif len(before := learnt[index]) == 1 and None not in before:
            [(code, group["as_on"])] = before.items()
        else:
            code = _decide(context, facts)
            if before.keys() - {None, code}:  # Some of its items were booked otherwise, and a group has one code.
                code = None
            is_untaxed_from_abroad |= facts["seller"] == "abroad" and active.get(code, {}).get("treatment") == "no_vat"
        if code not in active:
            options = list(_options(active, facts))
            questions[key] = CardField(key=key, label=_label(group, invoice), type="choice", options=options)
        groups.append(group | {"tax_code": code})
    return Taxes(groups, codes, list(questions.values()), is_untaxed_from_abroad)


def rows(groups: list[Values]) -> dict[str, list[ResultRow]]:
    """An invoice without VAT groups holds the code itself."""
    return {
        books.VAT_GROUP if "group_no" in groups[0] else books.INVOICE: [
            {
                "key": {"group_no": each["group_no"]} if "group_no" in each else {},
                "patch": {"tax_code": each["tax_code"]},
                "as_on": {"tax_code": each["as_on"]} if "as_on" in each else {},
            }
            for each in groups
        ]
    }


def card(situation: Situation, item: Item, details: Values) -> Ask:
    invoice = books.head(situation)
    basis = [
        *books.described(situation),
        Fact(label=msg("Seller's VAT id"), value=invoice["seller_vat_id"]),
        Fact(label=msg("Seller's country"), value=invoice.get("seller_country")),
    ]
    prompt = msg("No rule says how this VAT is booked. Choose its tax code, or ask whoever files your VAT return.")
    return Ask(item=item.id, topic=TOPIC, prompt=prompt, fields=details["questions"], basis=basis)


def treatments(taxed: Taxes, invoice: Values, legs: list[posting.Leg]) -> dict[str, str]:
    """By treatment, the VAT that is not plain input VAT. It is negative on a credit note."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for leg in legs:
        if leg.is_self_assessed and leg.role == "input_vat" and leg.tax_code:
            totals[taxed.codes[leg.tax_code]["treatment"]] += leg.amount
    for group in taxed.groups:
        if taxed.codes[group["tax_code"]]["treatment"] != "input_vat":
            totals["cost"] += posting.sign(invoice) * posting.amount(group, "tax")
    return {name: str(currencies.shown(total, invoice["currency"])) for name, total in totals.items() if total}


def remarks(situation: Situation) -> Iterator[Message]:
    """For the approvers: VAT that is self-assessed, or that becomes cost."""
    derived = situation.result("derive_entry")
    stated = derived.details.get("vat", {}) if derived else {}
    vat = {treatment: messages.money(*amount.split()) for treatment, amount in stated.items()}
    if amount := vat.get("reverse_charge"):
        yield msg("Reverse charge: we self-assess VAT of %(amount)s, as both output and input VAT.", amount=amount)
    if amount := vat.get("acquisition"):
        yield msg(
            "Intra-EU acquisition: we self-assess VAT of %(amount)s, as both output and input VAT.", amount=amount
        )
    if amount := vat.get("cost"):
        yield msg("The VAT of %(amount)s is foreign or not deductible, so it becomes part of the cost.", amount=amount)
        if _is_ordinary_fapiao(situation):
            yield msg("It is an ordinary fapiao, and not a special one.")


def _is_ordinary_fapiao(situation: Situation) -> bool:
    reading = situation.result("read_invoice")
    return bool(reading and reading.details.get(ORDINARY_FAPIAO))


def _learnt(
    context: ToolContext, invoice: Values, groups: list[Values], active: dict[str, Values]
) -> list[dict[str | None, str]]:
    """For each group, the codes that its items had before, each with its case. None stands for the items without."""
    found: list[dict[str | None, str]] = [{} for _ in groups]
    lessons, group_of, day = recall.lessons(context, invoice), posting.group_finder(groups), invoice["issue_date"]
    if not any(each["tax_code"] for each in lessons.by_key.values()):
        return found
    usable = {code for code, row in active.items() if (row["first_day"] or day) <= day <= (row["last_day"] or day)}
    fields = [*recall.LINE_FIELDS, "vat_category", "vat_rate"]
    lines = context.read(books.INVOICE_LINE, {"is_informative": False}, fields=fields, drafted=True)
    for index, item in [(group_of(line), items.of(line)) for line in lines] or [(group_of({}), items.WHOLE_INVOICE)]:
        lesson = lessons.find(item)
        vat = lesson and (lesson["vat_category"], lesson["vat_rate"] and Decimal(lesson["vat_rate"]))
        if lesson and lesson["tax_code"] in usable and vat == recall.vat_of(groups[index]):
            found[index][lesson["tax_code"]] = lesson["source"]
        else:
            found[index][None] = ""
    return found


def _decide(context: ToolContext, facts: Values) -> str:
    if context.has_decision(_DECISION):
        found = context.decide(_DECISION, facts)
    else:  # The case was opened under a version without the table.
        shipped = resources.files("agents.activities.supplier_invoice") / "tax.dmn"
        found = dmn.parse(shipped.read_bytes()).evaluate(_DECISION, facts)
    return str(found.value or "")


def _key(group: Values) -> str:
    """An answer holds for a category and a rate, so it lapses if someone changes either."""
    category = re.sub(r"\W", "_", group.get("category") or "")
    return f"tax_code.{category}.{Decimal(group.get('rate') or 0).normalize():f}"


def _label(group: Values, invoice: Values) -> Message:
    amounts = {name: currencies.shown(group[name], invoice["currency"]) for name in ("tax", "taxable")}
    if not group.get("category"):
        return msg("VAT of %(tax)s on %(taxable)s", **amounts)
    rate = f"{Decimal(group['rate'] or 0).normalize():f}"
    return msg(
        "%(category)s, %(rate)s%: VAT of %(tax)s on %(taxable)s",
        category=code_lists.vat_category(group["category"]),
        rate=messages.number(rate),
        **amounts,
    )


def _options(active: dict[str, Values], facts: Values) -> Iterator[Option]:
    """Only the codes that fit: VAT that the seller charged is not self-assessed as well."""
    fitting = ("input_vat", "cost") if facts["is_charged"] else ("reverse_charge", "acquisition", "no_vat")
    for code, row in active.items():
        if row["treatment"] in fitting:
            yield Option(value=code, label=f"{code} {row['name']}")
