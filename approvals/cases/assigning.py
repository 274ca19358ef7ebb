"""Claiming, handing over and snoozing. Each change of hands is on the trail."""

from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q

from approvals.accounts.roles import Actor, is_lead
from approvals.cards import sending
from approvals.cases import access, status
from approvals.cases.changes import changing
from approvals.cases.entries import Assigned
from approvals.cases.work import Casework
from approvals.models import Card, Case
from ledger.messages import msg
from ledger.refusals import ForbiddenError, RefusalError


def assign_card(card: Card, actor: Actor, to: User | None) -> None:
    """Claim a card, hand it to someone, or with nobody put it back in its team's queue."""
    with changing(card.case_id, actor) as work:
        user, card = access.require_participant(work), sending.still_open(work, card.pk)
        holder = access.could_take(user, card) and card.assignee_id in (None, user.pk)
        if not (holder or is_lead(user) or (work.case.owner_id == user.pk and card.kind != Card.Kind.ACCEPTANCE)):
            raise ForbiddenError(msg("This card is someone else's. They, or a lead, can hand it over."))
        if to and not access.could_take(to, card):
            raise RefusalError(
                msg("%(who)s may not answer this card. Choose someone in team %(team)s.", who=to, team=card.team)
            )
        _hand_card(work, card, to)
        if to:
            adopt(work, to)


def assign_case(case_id: UUID, actor: Actor, to: User) -> None:
    """Give a case a new owner. The cards of the old one go with it."""
    with changing(case_id, actor) as work:
        user = access.require_worker(work)
        status.require_unfinished(work)
        if work.case.owner_id not in (None, user.pk) and not is_lead(user):
            raise ForbiddenError(msg("Only the case's owner, or a lead, can hand it over."))
        if not (to.is_active and access.works_on(to, work.case)):
            raise RefusalError(msg("%(who)s is not in team %(team)s.", who=to, team=work.manifest.team))
        _hand_case(work, to)


def reassign(lead: User, leaver: User, to: User) -> int:
    """Move someone's open cases and cards within the lead's teams. Gives the number of cases touched."""
    if not is_lead(access.person(lead)):
        raise ForbiddenError(msg("Only a lead can reassign someone's work."))
    held = Card.objects.filter(assignee=leaver, status=Card.Status.OPEN).values("case")
    cases = access.visible(lead).exclude(status=Case.Status.FINISHED).filter(Q(owner=leaver) | Q(pk__in=held))
    moved = 0
    for case in cases.only("version", "owner"):
        if access.takes_part(lead, case):
            with changing(case.pk, lead) as work:
                if work.case.owner_id == leaver.pk and to.is_active and access.works_on(to, work.case):
                    _hand_case(work, to)
                _hand_cards(work, leaver.pk, to)
                moved += bool(work.entries)
    return moved


def snooze(card: Card, actor: Actor, until: datetime | None) -> None:
    """Hide a card from the inbox for a while. Snoozing a team's card claims it, so it hides from nobody else."""
    with changing(card.case_id, actor) as work:
        user, card = access.person(actor), sending.still_open(work, card.pk)
        if not access.can_answer(user, card):
            raise ForbiddenError(msg("This card is someone else's. They, or a lead, can hand it over."))
        if card.assignee_id is None:
            _hand_card(work, card, user)
        card.snoozed_until = until
        card.save(update_fields=["snoozed_until"])


def adopt(work: Casework, user: User) -> None:
    """A case that came by mail belongs to the first of its team who takes it up."""
    if work.case.owner_id is None and access.works_on(user, work.case):
        work.case.owner = user
        work.record(Assigned(card=None, to=user.username))


def _hand_case(work: Casework, to: User) -> None:
    previous, work.case.owner = work.case.owner_id, to
    work.record(Assigned(card=None, to=to.username))
    _hand_cards(work, previous, to)


def _hand_cards(work: Casework, holder: int | None, to: User) -> None:
    for card in work.open_cards:
        if card.assignee_id == holder:
            heir = to if access.could_take(to, card) else None
            if heir or holder:
                _hand_card(work, card, heir)


def _hand_card(work: Casework, card: Card, to: User | None) -> None:
    card.assignee, card.snoozed_until = to, None
    card.save(update_fields=["assignee", "snoozed_until"])
    work.record(Assigned(card=str(card.pk), to=to.username if to else None))
