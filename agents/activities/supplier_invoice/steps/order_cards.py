"""The cards about an invoice that differs from its order, and the words for each exception."""

from datetime import date, timedelta
from decimal import Decimal
from typing import assert_never

from agents.activities.supplier_invoice.orders.findings import Outcome, Problem
from agents.activities.supplier_invoice.steps import books
from agents.protocol.actions import Decide
from agents.protocol.situation import Answer, Item, Situation
from approvals.cards.bodies import Fact, Option
from ledger import messages
from ledger.finance import currencies
from ledger.messages import Message, msg

EXCEPTIONS, RECEIPT, DISPUTED = TOPICS = ("invoice_order", "invoice_receipt", "invoice_disputed")
ACCEPT, OTHERWISE = CONSENTING = ("accept", "otherwise")
_MOST_SHOWN = 20
_LONGEST_WAIT_DAYS = 90
# A waiting invoice comes back this long before it is due or loses its discount, which leaves time to approve it.
_NOTICE = timedelta(days=3)

_DISPUTE = Option(
    value="dispute",
    label=msg("Do not pay this"),
    consequence=msg("It goes back to accounts payable, with your reason."),
    needs_reason=True,
)


def latest_answer(situation: Situation) -> Answer | None:
    return next((each for each in reversed(situation.answers) if each.topic in TOPICS), None)


def next_card(situation: Situation, item: Item, outcome: Outcome) -> Decide:
    answer, asked = latest_answer(situation), outcome.asked
    option = answer.values["option"] if answer else ""
    basis = _basis(situation, outcome)
    # A dispute stands whatever is received meanwhile, until the clerk asks again or the exceptions are gone.
    if answer and option == _DISPUTE.value:
        return _disputed(item, answer, basis)
    only_waits = all(each.kind == "not_received" for each in asked)
    snoozed_until = None
    if answer and option == "wait" and (only_waits or answer.instance == item.instance):
        snoozed_until = _end_of_wait(situation, outcome, answer.at.date(), is_chosen=True)
    elif only_waits and option != "again":
        snoozed_until = _end_of_wait(situation, outcome, outcome.waiting_since or situation.case.today)
    prompt, options = _question(asked, only_waits=only_waits)
    return Decide(
        item=item.id,
        topic=RECEIPT if only_waits else EXCEPTIONS,
        prompt=prompt,
        options=[*options, _DISPUTE if asked[0].buyer else books.STOP],
        basis=basis,
        to=asked[0].buyer,
        snoozed_until=snoozed_until,
    )


def _end_of_wait(situation: Situation, outcome: Outcome, since: date, *, is_chosen: bool = False) -> date:
    """Someone who chooses to wait has seen the deadlines that were near by then."""
    invoice = books.head(situation)
    ends = [since + timedelta(days=min(outcome.wait_days, _LONGEST_WAIT_DAYS))]
    for name in ("due_date", "discount_until"):
        if invoice[name] and (deadline := date.fromisoformat(invoice[name])) > date.min + _NOTICE:
            is_missed = name == "discount_until" and deadline < since
            if deadline - _NOTICE > since or not (is_chosen or is_missed):
                ends.append(deadline - _NOTICE)
    return min(ends)


def _question(asked: list[Problem], *, only_waits: bool) -> tuple[Message, list[Option]]:
    first, orders = asked[0], list(dict.fromkeys(each.order for each in asked))[:_MOST_SHOWN]
    if first.kind == "guessed":
        return msg(
            "Is “%(name)s” line %(line)s of order %(order)s?", name=first.name, line=first.order_line, order=first.order
        ), [
            Option(value=ACCEPT, label=msg("Yes, it is that line")),
            Option(
                value=OTHERWISE,
                label=msg("No, but pay it all the same"),
                consequence=msg("The order line stays open."),
                needs_reason=True,
            ),
        ]
    if first.kind == "unclear_credit":
        return msg("Is the credit for “%(name)s” for goods, or for their price?", name=first.name), [
            Option(value=ACCEPT, label=msg("For goods"), consequence=msg("That quantity can be billed again.")),
            Option(value=OTHERWISE, label=msg("For the price"), consequence=msg("The billed quantity stays.")),
        ]
    wait = Option(
        value="wait",
        label=msg("Wait for the receipt") if only_waits else msg("Wait for the order to be changed"),
        consequence=msg("It goes on by itself once it matches. Otherwise you are asked again."),
        recommended=only_waits,
    )
    accept = Option(
        value=ACCEPT,
        label=msg("Go on without a receipt") if only_waits else msg("Accept it as billed"),
        consequence=msg("It goes on to its approvers, who see your reason."),
        needs_reason=True,
    )
    if only_waits:
        return msg("This bills goods of order %(orders)s that are not booked in yet.", orders=orders), [wait, accept]
    return msg("This invoice differs from order %(orders)s.", orders=orders), [accept, wait]


def _disputed(item: Item, answer: Answer, basis: list[Fact]) -> Decide:
    stop = books.STOP.model_copy(update={"recommended": True, "detail": msg("Ask the supplier for a new invoice.")})
    return Decide(
        item=item.id,
        topic=DISPUTED,
        prompt=msg("%(who)s says that this invoice should not be paid as it is.", who=answer.by),
        options=[stop, Option(value="again", label=msg("Ask the buyer again"))],
        basis=[Fact(label=msg("Why"), value=answer.values.get("reason", "")), *basis],
    )


def _basis(situation: Situation, outcome: Outcome) -> list[Fact]:
    invoice, basis = books.head(situation), books.described(situation)
    if invoice["due_date"]:
        basis.append(Fact(label=msg("Due date"), value=messages.day(invoice["due_date"])))
    for each in outcome.asked[:_MOST_SHOWN]:
        label = msg("Line %(line)s", line=each.line_no) if each.line_no else msg("Order")
        said = _described(each, invoice["currency"])
        basis.append(
            Fact(
                label=label,
                value=msg("%(row)s: %(fault)s", row=each.name, fault=said) if each.line_no and each.name else said,
            )
        )
    if (more := len(outcome.asked) - _MOST_SHOWN) > 0:
        basis.append(Fact(label=msg("Further differences"), value=more))
    return basis


def _described(problem: Problem, currency: str) -> Message:
    order, name, figures = problem.order, problem.name, (problem.stated, max(problem.due, Decimal(0)))
    stated, due = (currencies.shown(each, currency) for each in figures)
    count, allowed = (messages.number(f"{each.normalize():f}") for each in figures)
    match problem.kind:
        case "unknown_order":
            return msg("No order “%(order)s” is on file. If it is mistyped, change it in the draft.", order=order)
        case "other_supplier":
            return msg("Order %(order)s is with %(name)s, so this invoice bills nothing of it.", order=order, name=name)
        case "other_currency":
            return msg("Order %(order)s is in %(name)s, so its prices cannot be compared.", order=order, name=name)
        case "closed":
            return msg("Its line of order %(order)s is closed.", order=order)
        case "not_ordered":
            return msg("This line of %(stated)s is not on the order.", stated=stated)
        case "charges":
            return msg("Charges of %(stated)s are not on the order.", stated=stated)
        case "no_lines":
            return msg(
                "The invoice has no lines, and is for %(stated)s. %(due)s can be billed.", stated=stated, due=due
            )
        case "guessed":
            return msg("No order line has this name or item number.")
        case "unit":
            return msg("Its unit is not the order's, so the quantity is worked out from the amount.")
        case "packs":
            return msg(
                "It bills %(allowed)s for the price of %(count)s. If it is a pack or a lump sum, accept it, and"
                " %(count)s count as billed.",
                count=count,
                allowed=allowed,
            )
        case "billed_before":
            return msg(
                "Posted invoices that fit no line of order %(order)s may have billed these goods already: %(name)s.",
                order=order,
                name=name,
            )
        case "price":
            return msg("The price is %(stated)s, and was ordered at %(due)s.", stated=stated, due=due)
        case "over_ordered":
            return msg("That makes %(count)s billed, of %(allowed)s ordered.", count=count, allowed=allowed)
        case "not_received":
            return msg(
                "Billed here: %(count)s. Received and not yet billed: %(allowed)s.", count=count, allowed=allowed
            )
        case "over_credited":
            return msg("It credits more than has been billed, which is %(due)s.", due=due)
        case "unclear_credit":
            return msg("It credits %(stated)s each, and they were billed at %(due)s.", stated=stated, due=due)
    assert_never(problem.kind)
