"""The lists of the inbox. Each is read in the order of an index, and never in full."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from approvals.accounts.roles import teams_of
from approvals.cards import inbox
from approvals.cases import access
from approvals.models import ActivityVersion, Card, Case

MOST_COUNTED = 100

_CASE = ("number", "version", "status", "owner", "title", "party", "reference", "due_on")
_CARD = ("kind", "prompt", "team", "assignee", "status", "sent_at", "snoozed_until")
# What `access.can_answer` reads.
_ANSWERABLE = (
    "kind",
    "team",
    "assignee",
    "status",
    "case__version",
    "case__owner",
    "case__submission",
    "case__preparers",
)


def mine(user: User) -> QuerySet[Card]:
    return _cards(user).filter(Q(snoozed_until=None) | Q(snoozed_until__lte=timezone.now()), assignee=user)


def snoozed(user: User) -> QuerySet[Card]:
    return _cards(user).filter(assignee=user, snoozed_until__gt=timezone.now())


def unclaimed(user: User) -> QuerySet[Card]:
    """Some of these may be acceptances that this person is barred from: see `answerable`."""
    return _cards(user).filter(assignee=None)


def answerable(user: User, cards: list[Card]) -> list[Card]:
    return [card for card in cards if access.can_answer(user, card)]


def blocked(user: User) -> QuerySet[Case]:
    """Their own, and those of their teams that nobody owns yet."""
    of_teams = ActivityVersion.objects.filter(teams__name__in=teams_of(user)).values("pk")
    theirs = Q(owner=user) | Q(owner=None, version__in=of_teams)
    cases = Case.objects.filter(theirs, status=Case.Status.BLOCKED)
    return cases.only(*_CASE, "block", "reason", "changed_at").order_by("-opened_at")


def count(user: User) -> int:
    """How much waits for this person, up to `MOST_COUNTED`."""
    own = mine(user).order_by()[:MOST_COUNTED].count() + blocked(user).order_by()[:MOST_COUNTED].count()
    queue = list(unclaimed(user).only(*_ANSWERABLE)[: max(MOST_COUNTED - own, 0)])
    return min(own + len(answerable(user, queue)), MOST_COUNTED)


def _cards(user: User) -> QuerySet[Card]:
    return inbox.addressed_to(user).only(*_CARD, *_ANSWERABLE, *(f"case__{name}" for name in _CASE))
