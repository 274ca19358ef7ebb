"""Counting in working days: Monday to Friday, without the holidays that an admin has listed."""

from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import Exists
from django.utils import timezone

from approvals.models import Holiday

_SATURDAY = 5


def has_holidays() -> Exists:
    """For a query that is made anyway: where this is false, holidays need not be looked up."""
    return Exists(Holiday.objects.all())


class WorkingDays:
    def __init__(self, *, has_holidays: bool = True) -> None:
        self._has_holidays = has_holidays

    def after(self, moment: datetime, days: int) -> datetime:
        """At the same time of day."""
        moment = timezone.localtime(moment)
        while days:
            moment += timedelta(days=1)
            days -= self._counts(moment.date())
        return moment

    def _counts(self, day: date) -> bool:
        return day.weekday() < _SATURDAY and not any(first <= day <= last for first, last in self._holidays)

    @cached_property
    def _holidays(self) -> list[tuple[date, date]]:
        return list(Holiday.objects.values_list("first_day", "last_day")) if self._has_holidays else []
