"""Closing and reopening a period."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from ledger import releases, trail
from ledger.finance.models import Period
from ledger.messages import msg
from ledger.refusals import ForbiddenError

__all__ = ["PERMISSION", "close", "reopen"]

PERMISSION = "finance.close_period"


def close(period: Period, user: User | AnonymousUser) -> bool:
    """Waits for a release that is under way, and keeps every later one out. False if it was closed already."""
    return _set_closed(period, user, closed=True)


def reopen(period: Period, user: User | AnonymousUser) -> bool:
    """False if it was open already."""
    return _set_closed(period, user, closed=False)


@transaction.atomic
def _set_closed(period: Period, user: User | AnonymousUser, *, closed: bool) -> bool:
    if not user.has_perm(PERMISSION):
        raise ForbiddenError(msg("You may not close or reopen a period. Ask an admin for that permission."))
    releases.lock()
    period.refresh_from_db()
    if period.is_closed == closed:
        return False
    period.is_closed = closed
    period.save(update_fields=["is_closed"])
    kind = "period_closed" if closed else "period_reopened"
    data = {"period": period.name, "first_day": period.first_day, "last_day": period.last_day}
    trail.append(trail.LEDGER_CHAIN, [trail.Entry(kind, user.get_username(), data)])
    return True
