"""Finding cases, in a time that does not grow with their number."""

from datetime import date, datetime, time
from typing import Literal, TypeAlias, assert_never

from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from approvals.cases import access
from approvals.models import Case
from approvals.search import terms
from approvals.search.models import Term

Standing: TypeAlias = Literal["open", "running", "awaiting", "submitted", "blocked", "finished", "released", "ended"]

# A word in fewer cases than this is looked up. Commoner words fill a page sooner by trying the newest cases in turn.
RARE = 1000


def cases(
    user: User,
    text: str = "",
    *,
    activity: str = "",
    status: Standing | None = None,
    owner: User | Literal["nobody"] | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[Case]:
    """The cases that this person may see, newest first. Take a page of them; counting them all is slow."""
    found = access.visible(user)
    if activity:
        found = found.filter(activity=activity)
    if status:
        found = found.filter(_standing(status))
    if owner:
        found = found.filter(owner=None if owner == "nobody" else owner)
    if since:
        found = found.filter(opened_at__gte=_moment(since, time.min))
    if until:
        found = found.filter(opened_at__lte=_moment(until, time.max))
    return matching(found, text).order_by("-opened_at")


def matching(found: QuerySet[Case], text: str) -> QuerySet[Case]:
    """Those that hold, for each word of the text, a word that begins with it."""
    words = terms.sought(text)
    if text.strip() and not words:
        return found.none()
    for word in sorted(words, key=len, reverse=True):
        holders = list(_beginning(word).order_by("text").values_list("case", flat=True)[:RARE])
        if len(holders) < RARE:
            found = found.filter(pk__in=set(holders))
            words.remove(word)
            break
    # Not EXISTS, which a planner may turn into a join that reads every term with that beginning.
    probes = (Subquery(_beginning(word).filter(case=OuterRef("pk")).values("case")[:1]) for word in words)
    return found.filter(*(IsNull(probe, False) for probe in probes))


def _beginning(word: bytes) -> QuerySet[Term]:
    return Term.objects.filter(text__gte=word, text__lt=word + b"\xff")


def _standing(status: Standing) -> Q:
    match status:
        case "open":
            return Q(status__in=[each for each in Case.Status if each != Case.Status.FINISHED])
        case "released" | "ended":
            return Q(status=Case.Status.FINISHED, released=status == "released")
        case "running" | "awaiting" | "submitted" | "blocked" | "finished":
            return Q(status=status)
        case _:
            assert_never(status)


def _moment(day: date, clock: time) -> datetime:
    # The first and last days of the calendar overflow when they are moved to UTC.
    return timezone.make_aware(datetime.combine(min(max(day, date(1900, 1, 1)), date(9000, 1, 1)), clock))
