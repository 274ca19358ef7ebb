"""What follows from the match with an order: the billed quantities, the coding, and whom to ask about exceptions."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from agents.activities.supplier_invoice.orders.findings import DOUBTS, Billed, Consent, Match, Outcome, Problem
from agents.activities.supplier_invoice.steps import order_cards
from agents.protocol.actions import Decide
from agents.protocol.situation import Item, Result, Situation
from approvals.cases.outputs import ResultRow
from approvals.shapes import Values
from ledger.finance import splits
from ledger.messages import Message, msg

TOOL = "code_lines"
_MOST_COMPARISONS = 50


@dataclass(frozen=True)
class Settled:
    """A match, with what its buyers have said so far."""

    outcome: Outcome
    billed: list[Billed]

    def details(self) -> Values:
        """No model is shown `for_staff`, since an order's prices are none of a document's business."""
        stored = self.outcome.model_dump(mode="json")
        return {
            "orders": stored["orders"],
            "billings": len(self.billed),
            "differs": self._differs(),
            "for_staff": stored,
        }

    def _differs(self) -> bool:
        """Saying which line is meant takes no reason, and leaves no difference."""
        return any(
            each.reason and each.excesses.keys() & self.outcome.excesses.keys() for each in self.outcome.consents
        )

    def rows(self) -> list[ResultRow]:
        return [
            {
                "key": {"number": number},
                "patch": {
                    "invoice_line": each.line_no,
                    "order_line": {"order": each.order, "line": each.order_line},
                    **each.model_dump(mode="json", include={"quantity", "amount"}),
                },
            }
            for number, each in enumerate(self.billed, 1)
        ]

    def codings(self) -> dict[int | None, Billed]:
        """By invoice line. One that bills several order lines has the account of the largest, and all their centres."""
        parts: dict[int | None, list[Billed]] = defaultdict(list)
        for each in sorted(self.billed, key=lambda each: -abs(each.amount)):
            parts[each.line_no].append(each)
        return {line_no: own[0].model_copy(update={"cost_centres": _centres(own)}) for line_no, own in parts.items()}


def _centres(parts: list[Billed]) -> str:
    if len({each.cost_centres for each in parts}) == 1 or not all(each.cost_centres for each in parts):
        return parts[0].cost_centres
    weights: dict[str, Decimal] = defaultdict(Decimal)
    for each in parts:
        own = splits.parse(each.cost_centres)
        for code, weight in own.items():
            weights[code] += abs(each.amount) * weight / sum(own.values())
    if not any(weights.values()) or len(weights) > splits.MOST_CENTRES:
        return parts[0].cost_centres
    return splits.in_percent(weights)


def outcome_in(details: Values) -> Outcome | None:
    return Outcome.model_validate(details["for_staff"]) if "for_staff" in details else None


def next_question(problems: list[Problem], consents: list[Consent]) -> list[Problem]:
    """The open exceptions of one buyer.

    A doubt comes alone, since its answer may leave the line's others moot. Missing receipts come last, so that
    accepting a price does not waive them.
    """
    dropped = {each.line_no for each in problems if each.kind == "guessed" and _is_read_otherwise(each, consents)}
    left = [
        each
        for each in problems
        if not any(consent.covers(each) for consent in consents) and each.line_no not in dropped
    ]
    if doubt := next((each for each in left if each.kind in DOUBTS), None):
        return [doubt]
    left = [each for each in left if each.kind != "not_received"] or left
    return [each for each in left if each.buyer == left[0].buyer]


def settle(situation: Situation, item: Item, match: Match) -> Settled:
    result, before = _latest(situation)
    consents: list[Consent] = []
    since = None
    # An approver who sends the step back has the buyer asked again.
    if result and before and (result.instance == item.instance or not situation.sent_back(item)):
        consents, since = before.consents, before.waiting_since
        answer = order_cards.latest_answer(situation)
        if answer and answer.at > result.at and answer.values["option"] in order_cards.CONSENTING:
            consent = Consent(
                by=answer.by,
                reason=answer.values.get("reason", ""),
                excesses={each.key: each.excess for each in before.asked},
                other_reading=answer.values["option"] == order_cards.OTHERWISE,
            )
            consents = [*consents, consent]
    asked, billed = next_question(match.problems, consents), _as_read(match, consents)
    outcome = Outcome(
        orders=match.orders,
        booking=match.booking,
        excesses=match.excesses,
        consents=consents,
        asked=asked,
        comparisons=match.comparisons[:_MOST_COMPARISONS],
        lines=len(match.comparisons),
        wait_days=match.wait_days,
        waiting_since=(since or situation.case.today) if asked else since,
    )
    return Settled(outcome, billed)


def card(situation: Situation, item: Item, result: Result) -> Decide | None:
    outcome = outcome_in(result.details)
    return order_cards.next_card(situation, item, outcome) if outcome and outcome.asked else None


def remarks(situation: Situation) -> list[Message]:
    """For the approvers."""
    if (outcome := _latest(situation)[1]) is None:
        return []
    if not outcome.excesses:
        return [msg("It matches order %(orders)s.", orders=outcome.orders)]
    return [
        msg("%(who)s accepted where it differs from its order: “%(reason)s”", who=each.by, reason=each.reason)
        if each.reason
        else msg("%(who)s said which order line or quantity is meant.", who=each.by)
        for each in outcome.consents
        if each.excesses.keys() & outcome.excesses.keys()
    ]


def _latest(situation: Situation) -> tuple[Result | None, Outcome | None]:
    result = next((each for each in reversed(situation.results) if each.tool == TOOL and each.ok), None)
    return result, outcome_in(result.details) if result else None


def _is_read_otherwise(doubt: Problem, consents: list[Consent]) -> bool:
    return any(each.other_reading and each.covers(doubt) for each in consents)


def _as_read(match: Match, consents: list[Consent]) -> list[Billed]:
    """A wrong guess bills nothing, and a credit for the price takes no quantity back."""
    overruled = {
        (each.line_no, each.kind)
        for each in match.problems
        if each.kind in DOUBTS and _is_read_otherwise(each, consents)
    }
    return [
        each.model_copy(update={"quantity": Decimal(0)}) if (each.line_no, "unclear_credit") in overruled else each
        for each in match.billed
        if (each.line_no, "guessed") not in overruled
    ]
