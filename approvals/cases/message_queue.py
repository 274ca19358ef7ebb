"""When each message is read, and how the case waits for it."""

from uuid import UUID

from approvals.cases import acceptance_notes, criteria, messages, plan, status, submissions
from approvals.cases.casework import Casework
from approvals.cases.messages import Status
from approvals.models import Card, Case, CaseMessage
from ledger.messages import msg
from ledger.refusals import RefusalError

_MOST_ATTEMPTS = 5


def advance(work: Casework, *, at_rest: bool) -> None:
    """`at_rest` says that the plan can do no more for now."""
    for message in work.messages:
        if message.status == Status.PROPOSED and not messages.proposal_of(work, message):
            messages.conclude(work, message, left=msg("The proposed changes were withdrawn before anyone answered."))
        elif message.status == Status.WAITING and message.from_outside and work.case.finished:
            messages.conclude(work, message, left=msg("The case ended before this was read."))
        elif work.case.finished and _is_unread_rejection(message):
            messages.close(work, message)
        elif message.status == Status.WAITING and _is_due(work, message, at_rest):
            message.status = Status.READING
            message.save(update_fields=["status"])


def holds_case(work: Casework, *, at_rest: bool) -> bool:
    """No turn is taken and nothing is accepted while words may yet change the draft. If so, this sets the status."""
    if not work.messages:
        return False
    advance(work, at_rest=at_rest)
    if proposing := messages.having(work, Status.PROPOSED):
        submissions.withhold(work, msg("Changes to the draft have been proposed."))
    if messages.having(work, Status.READING):
        status.move(work, Case.Status.RUNNING)
        return True
    if proposing:
        status.move(work, Case.Status.RUNNING if any(call.due for call in work.calls) else Case.Status.AWAITING)
    elif work.case.submission:
        submissions.show_news(work)
    return bool(proposing)


def start_reading(message: CaseMessage, lease: UUID) -> None:
    if message.attempts >= _MOST_ATTEMPTS:
        raise RefusalError(
            msg("The agent began to read this %(count)s times, and never finished.", count=_MOST_ATTEMPTS)
        )
    message.lease, message.attempts = lease, message.attempts + 1
    message.save(update_fields=["lease", "attempts"])


def _is_unread_rejection(message: CaseMessage) -> bool:
    """With no model, people have acted on it. It asked for a change to the draft, which a finished case cannot make."""
    is_open = (message.origin, message.status) == (messages.Origin.REJECTION, Status.OPEN)
    return is_open and message.left_to_do == messages.NO_MODEL


def _is_due(work: Casework, message: CaseMessage, at_rest: bool) -> bool:
    """Words about line 3 mean nothing until there are lines."""
    if at_rest and not message.from_outside:
        return True
    wanted = criteria.deliverables_of(work, criteria.proposed_ports(work))
    if not work.case.submission and criteria.missing_deliverables(work, wanted):
        return False
    if not message.with_files:
        return True
    if message.instance is not None and all(each.id != message.instance for each in plan.live(work)):
        return True
    asking = any(card.kind != Card.Kind.ACCEPTANCE and card.instance is not None for card in work.open_cards)
    return at_rest and not asking and not acceptance_notes.unread_files(work)
