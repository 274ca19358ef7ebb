"""The countersignature. This is the only place from which a case's draft is released."""

from django.contrib.auth.models import User

from approvals import feel
from approvals.accounts.roles import teams_of
from approvals.cards import sending
from approvals.cards.answers import AcceptanceAnswer
from approvals.cards.bodies import AcceptanceBody
from approvals.cases import access, endings
from approvals.cases.entries import Released
from approvals.cases.work import Casework
from approvals.gate import criteria, edits, policies, submissions
from approvals.models import Card
from ledger import drafts, releases
from ledger.messages import Message, msg
from ledger.refusals import ForbiddenError, RefusalError, StaleError


def answer(work: Casework, card: Card, shown: AcceptanceBody, given: AcceptanceAnswer, user: User) -> None:
    if given.verdict == "reject":
        _reject(work, card, given)
        return
    if not given.digest:
        problem = msg("Accepting takes the digest of the card that was shown.")
        raise RefusalError(problem, code="invalid", fields={"digest": problem})
    if given.digest != shown.digest or drafts.digest(work.case.draft) != submissions.current(work).draft_digest:
        raise StaleError(msg("The draft has changed since it was shown. Reload the case, and look again."))
    if _outdated(work, shown):
        submissions.renew(work, dry_run=False)
        problem = msg("Released data that bears on this draft has changed. Look at the new card.")
        work.late_refusal = StaleError(problem)
        return
    try:
        with work.attempt():
            sending.close(work, card, given.stored())
            if _edit(work, shown, given, user):
                _countersign(work, user)
    except releases.ConflictError as conflict:
        submissions.hold_for_conflict(work, conflict)
        work.late_refusal = StaleError(conflict.message, code=conflict.code)


def _outdated(work: Casework, shown: AcceptanceBody) -> bool:
    """Criteria, flags and policy may look up released rows, which can change while the card waits."""
    if not work.manifest.lookups:
        return False
    releases.lock()
    criteria.enforce(work, work.case.ports)
    # A twin that came later has been told of this case, and must not keep voiding its card.
    flags = (each for each in work.manifest.flags.values() if "twins" not in feel.compile(each.when).names)
    unseen = any(Message(id=each.label) not in shown.flags and work.facts.holds(each.when) for each in flags)
    return unseen or policies.evaluate(work, record=False) != shown.policy


def _reject(work: Casework, card: Card, given: AcceptanceAnswer) -> None:
    if not given.comment.strip():
        problem = msg("A rejection takes a comment that says what is wrong.")
        raise RefusalError(problem, code="invalid", fields={"comment": problem})
    sending.close(work, card, given.stored())
    submissions.send_back(work, given.items, given.comment)


def _edit(work: Casework, shown: AcceptanceBody, given: AcceptanceAnswer, user: User) -> bool:
    """Apply the edits made on the card. Says whether the acceptance still counts after them."""
    ports = given.ports if given.ports is not None and set(given.ports) != set(work.case.ports) else None
    if ports is None and not edits.changed_fields(shown.fields, given.values):
        return True
    if shown.policy.separation:
        raise ForbiddenError(
            msg("Approvers only accept or reject. Reject with a comment, and a preparer will change it.")
        )
    access.mark_preparer(work, user)
    with edits.watching(work, ports=ports):
        edits.apply_fields(work, given.values)
    return bool(work.case.submission) and submissions.current(work).shown.policy.seats[0] in teams_of(user)


def _countersign(work: Casework, user: User) -> None:
    submission = submissions.current(work)
    shown = submission.shown.model_copy(update={"accepted_by": [*submission.shown.accepted_by, user.username]})
    accepted = [*submission.accepted, user.pk]
    work.case.submission = submission.model_copy(update={"shown": shown, "accepted": accepted}).stored()
    if len(accepted) < len(shown.policy.seats):
        return
    counts = {address: count.rows for address, count in work.facts.counts.items()}
    releases.release(work.case.draft, user.username)
    work.record(Released(digest=shown.digest, ports=work.case.ports, accepted_by=shown.accepted_by, rows=counts))
    endings.complete(work)
