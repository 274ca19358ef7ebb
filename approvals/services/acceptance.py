"""Accepting or rejecting a submitted draft. Nothing else releases a case's draft."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.contrib.auth.models import User

from approvals.accounts.roles import teams_of
from approvals.cards.answers import AcceptanceAnswer
from approvals.cards.bodies import TEXT, AcceptanceBody, Policy
from approvals.cases import (
    acceptance_notes,
    acceptance_policy,
    access,
    card_store,
    criteria,
    edits,
    endings,
    fresh_factor,
    kept,
    lessons,
    messages,
    status,
    submissions,
)
from approvals.cases.casework import Casework
from approvals.cases.trail_entries import Refused, Released
from approvals.models import Card
from ledger import dictionary, drafts, locks, releases
from ledger.locks import Lock
from ledger.messages import Text, msg
from ledger.refusals import ForbiddenError, RefusalError, StaleError


class _DraftRefusedError(RefusalError):
    """The fault is the draft's, and not the answer's, so no later answer to this card could succeed."""


def next_seat(work: Casework, card: Card, user: User) -> Card:
    """The card that an answer is for. Of two people who accept at once, the second takes the next seat."""
    taken = next((each for each in work.cards if each.pk == card.pk and not each.is_open), None)
    if taken is None or taken.kind != Card.Kind.ACCEPTANCE or (taken.answer or {}).get("verdict") != "accept":
        return card
    same_draft = (each for each in work.open_cards if each.body.get("digest") == taken.body["digest"])
    return next((each for each in same_draft if access.can_answer(user, each)), card)


def lock(work: Casework, shown: AcceptanceBody, values: object) -> None:
    """Keep what the rechecks, criteria, flags and policy read as it is, from now to the release.

    The release's own locks are taken with these, since a transaction locks master data in one go.
    """
    manifest = work.manifest
    if not (manifest.rechecks or manifest.lookups or manifest.queries):
        return
    if not manifest.acceptance.locks:
        releases.lock()
        work.facts.ledger_changed()
        return
    named = work.facts.value(manifest.acceptance.locks)
    own = [Lock("acceptance", (str(each),)) for each in named if each] if isinstance(named, list) else [locks.LEDGER]
    locks.hold([*own, *releases.locks_of(work.case.draft), *_locks_of_edits(shown, values)])
    work.facts.ledger_changed()


def _locks_of_edits(shown: AcceptanceBody, values: object) -> Iterator[Lock]:
    # A faulty value is refused later, in its turn.
    with suppress(RefusalError):
        changed = edits.changed_fields(shown.fields, values if isinstance(values, dict) else {})
        for field in shown.fields:
            if field.key in changed and (target := field.target):
                table = dictionary.table(target.address)
                yield from table.lock(table.clean({**target.key, target.field: changed[field.key]}))


def answer(work: Casework, card: Card, shown: AcceptanceBody, given: AcceptanceAnswer, user: User) -> None:
    if given.verdict == "reject":
        _reject(work, card, shown, given, user)
        return
    if messages.having(work, messages.Status.READING):
        raise StaleError(msg("The agent is reading a message that may change the draft. Accept once it has replied."))
    if not given.digest:
        problem = msg("Accepting takes the digest of the card that was shown.")
        raise RefusalError(problem, code="invalid", fields={"digest": problem})
    if given.digest != shown.digest or drafts.digest(work.case.draft) != submissions.current(work).draft_digest:
        raise StaleError(msg("The draft has changed since it was shown. Reload the case, and look again."))
    try:
        with work.attempt():
            if news := _news(work, shown):
                problem = msg(
                    "This is new since the card was made, so look again before you approve: %(news)s", news=news
                )
                with _refusing_the_draft():
                    submissions.renew(work, dry_run=False, why=problem)
                work.late_refusal = StaleError(problem)
                return
            if _chain_has_changed(work, shown):
                submissions.rechain(work)
                work.late_refusal = StaleError(msg("The approval chain has changed. Look at the case again."))
                return
            card_store.close(work, card, given.stored())
            if _edit(work, shown, given, user):
                fresh_factor.require(work, user)
                _countersign(work, user, card.on_behalf_of)
    except _DraftRefusedError as refusal:
        _hand_back(work, refusal)
    except releases.ConflictError as conflict:
        submissions.hold_for_conflict(work, conflict)
        work.late_refusal = StaleError(conflict.message, code=conflict.code)


@contextmanager
def _refusing_the_draft() -> Iterator[None]:
    try:
        yield
    except (releases.ConflictError, StaleError):
        raise
    except RefusalError as refusal:
        raise _DraftRefusedError(refusal.message, code=refusal.code) from refusal


def _hand_back(work: Casework, refusal: RefusalError) -> None:
    """Whoever submitted the draft is told what the gate would now tell them, and takes it from there."""
    for card in work.open_cards:
        card_store.void(work, card, refusal.message)
    work.record(Refused(code=refusal.code, message=refusal.message), by_harness=True)
    work.case.submission, work.case.ports = None, []
    status.unblock(work)
    why = TEXT.dump_python(refusal.message, mode="json")
    work.case.last_refusal = {"action": "submit", "item": None, "code": refusal.code, "message": why, "repeats": 1}
    problem = msg("%(why)s The case has gone back to whoever prepares it.", why=refusal.message)
    work.late_refusal = StaleError(problem, code=refusal.code)


def _news(work: Casework, shown: AcceptanceBody) -> list[Text]:
    """Criteria, flags and policy may look up released rows, which can change while the card waits."""
    if not (work.manifest.lookups or work.manifest.queries):
        return []
    with _refusing_the_draft():
        criteria.enforce(work, work.case.ports)
    if unseen := submissions.unseen_flags(work):
        return unseen
    is_same = acceptance_policy.amount(work) == shown.policy.amount
    return [] if is_same else [msg("The amount, or who must approve it, has changed.")]


def _chain_has_changed(work: Casework, shown: AcceptanceBody) -> bool:
    """The last approver may finish a chain that is longer than the rule now asks for. Then no acceptance is lost."""
    if acceptance_policy.with_present_people(work, shown.policy).chain != shown.policy.chain:
        return True
    if not (work.manifest.lookups or work.manifest.queries):
        return False
    asked, seated = _ruled(acceptance_policy.evaluate(work, record=False)), _ruled(shown.policy)
    return not asked <= seated if len(shown.open_seats) == 1 else asked != seated


def _ruled(policy: Policy) -> Counter[str]:
    return Counter(seat.team for seat in policy.chain if seat.by_rule)


def _reject(work: Casework, card: Card, shown: AcceptanceBody, given: AcceptanceAnswer, user: User) -> None:
    """What was typed on the card stays in the draft. A file that has not been read is reason enough."""
    comment, items = given.comment.strip() and given.comment, given.items
    if not comment and not acceptance_notes.unread_files(work):
        problem = msg("A rejection takes a comment that says what is wrong.")
        raise RefusalError(problem, code="invalid", fields={"comment": problem})
    if not comment and not items:
        items = work.manifest.acceptance.redo_on_file
    card_store.close(work, card, given.stored())
    if edits.changed_fields(shown.fields, given.values):
        _require_preparer(work, shown, user)
        edits.apply_fields(work, given.values)
    submissions.send_back(work, items, comment)


def _edit(work: Casework, shown: AcceptanceBody, given: AcceptanceAnswer, user: User) -> bool:
    """Apply the edits made on the card. Says whether the acceptance still counts after them."""
    ports = given.ports if given.ports is not None and set(given.ports) != set(work.case.ports) else None
    if ports is None and not edits.changed_fields(shown.fields, given.values):
        return True
    _require_preparer(work, shown, user)
    with edits.watching(work, ports=ports):
        edits.apply_fields(work, given.values)
    if not work.case.submission:
        return False
    # The edit has voided the earlier acceptances, and may have changed whose turn it is.
    seat, route = shown.policy.chain[shown.open_seats[0]], submissions.next_route(work)
    return route.seats[0] == seat or route.is_entitled(user, teams_of(user))


def _require_preparer(work: Casework, shown: AcceptanceBody, user: User) -> None:
    if shown.policy.separation:
        raise ForbiddenError(
            msg("Approvers only accept or reject. Reject with a comment, and a preparer will change it.")
        )
    access.mark_preparer(work, user)


def _countersign(work: Casework, user: User, on_behalf_of: User | None) -> None:
    submission = submissions.current(work).accepted_by(user, on_behalf_of)
    work.case.submission, shown = submission.stored(), submission.shown
    if shown.open_seats:
        return
    counts = {address: count.rows for address, count in work.facts.counts.items()}
    with _refusing_the_draft():
        values = kept.evaluate(work)
        releases.release(work.case.draft, user.username, lessons.taught(work))
    messages.close_quoted_mails(work)
    stood_in = {each.by: each.on_behalf_of for each in shown.given if each.on_behalf_of}
    work.record(
        Released(
            digest=shown.digest,
            ports=work.case.ports,
            accepted_by=shown.accepted_by,
            on_behalf_of=stood_in,
            rows=counts,
            kept=values,
        )
    )
    endings.complete(work)
