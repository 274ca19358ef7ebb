"""When a card is due, and what happens once it is late: a reminder, and then its holder's manager."""

from django.db.models import F, Value
from django.db.models.functions import Greatest

from approvals.activities import versions
from approvals.activities.manifest import Manifest
from approvals.cases import alerts, holders
from approvals.cases.casework import Casework
from approvals.cases.routing import Holder, Route
from approvals.cases.trail_entries import Chased
from approvals.cases.working_days import WorkingDays
from approvals.models import Alert, Card
from ledger.messages import msg

_FIELDS = ["due_at", "chase_at", "lateness"]


def start(work: Casework, card: Card) -> None:
    since = card.snoozed_until or work.now
    card.due_at = card.chase_at = work.working_days.after(since, _due_days(work.manifest, card))
    card.lateness = ""


def _due_days(manifest: Manifest, card: Card) -> int:
    item = manifest.items.get(card.item)
    return (item.due_days if item else None) or manifest.acceptance.due_days


def allow_for_holidays() -> None:
    """Give the open cards the time that a newly listed holiday takes from them. None gets less than it had."""
    days = WorkingDays()
    waiting = Card.objects.filter(status=Card.Status.OPEN, chase_at__isnull=False)
    for card in waiting.annotate(version=F("case__version")).only("sent_at", "item", *_FIELDS):
        manifest = versions.activity(vars(card)["version"]).manifest
        # With no lock on the case, it must not undo a step that the sweep has taken meanwhile.
        unchanged = waiting.filter(pk=card.pk, lateness=card.lateness, chase_at=card.chase_at)
        if not card.lateness:
            due = days.after(card.sent_at, _due_days(manifest, card))
            unchanged.filter(due_at__lt=due).update(due_at=due, chase_at=Greatest("chase_at", Value(due)))
        elif card.due_at:
            escalation = days.after(card.due_at, manifest.acceptance.escalate_days or 0)
            unchanged.filter(chase_at__lt=escalation).update(chase_at=escalation)


def chase(work: Casework, card: Card, route: Route) -> None:
    """Take the next step for a card whose `chase_at` has come. The case's lock sees that it is taken once."""
    holder = card.assignee.username if card.assignee else card.team
    days = work.manifest.acceptance.escalate_days
    if card.kind != Card.Kind.ACCEPTANCE and card.snoozed_until and card.snoozed_until > work.now:
        # It waits for someone outside. An approver, though, cannot put off escalation by snoozing.
        card.chase_at = card.snoozed_until
    elif not card.lateness:
        card.lateness = Card.Lateness.REMINDED
        card.chase_at = work.working_days.after(work.now, days) if days else None
        work.record(Chased(card=str(card.pk), holder=holder, step="reminded"), by_harness=True)
    else:
        _escalate(work, card, route, holder)
    card.save(update_fields=_FIELDS)


def escalated(card: Card, route: Route) -> Holder | None:
    """Who would hold the card one step further up."""
    now = holders.due_holder(route, card)
    meant_for = now.meant_for if now.diversion else now.person
    upper = route.next_above(meant_for, card.assignee_id)
    return route.holder(meant_for, upper.pk) if upper else None


def can_resume(card: Card, route: Route) -> bool:
    """Whether a card that had nobody to go up to has someone now."""
    return card.lateness == Card.Lateness.STALLED and escalated(card, route) is not None


def _escalate(work: Casework, card: Card, route: Route, holder: str) -> None:
    if upper := escalated(card, route):
        holders.move(work, card, upper, by_harness=True)
        start(work, card)
        return
    card.lateness, card.chase_at = Card.Lateness.STALLED, None
    work.record(Chased(card=str(card.pk), holder=holder, step="stalled"), by_harness=True)
    news = msg("A card is long overdue with %(who)s, and there is no manager who could take it over.", who=holder)
    alerts.tell_admins(work, Alert.Kind.STALLED, news)
