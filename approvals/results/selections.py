"""A team's released cases in a period, and their figures. A figure and its list of cases share one condition."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from django.contrib.auth.models import User
from django.db.models import Count, DateField, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import TruncWeek
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from pydantic import Field

from approvals.accounts.roles import is_agent, is_auditor, teams_of
from approvals.activities import visibility
from approvals.cases import access
from approvals.models import Case
from approvals.results import backlog
from approvals.results.models import Correction, Result
from approvals.shapes import Shape
from ledger import dictionary

Figure: TypeAlias = Literal["released", "untouched", "touched", "corrected", "cost"]

USUAL_WEEKS, MOST_WEEKS = 12, 52
_UNTOUCHED, _UNPRICED = Q(typed=0, corrected=0), Q(is_cost_known=False)
_CASES_OF: dict[Figure, Q] = {
    "released": Q(),
    "untouched": _UNTOUCHED,
    "touched": ~_UNTOUCHED,
    "corrected": Q(corrected__gt=0),
    "cost": Q(cost__gt=0) | _UNPRICED,
}
_SUMS = {
    "cases": Count("pk"),
    "untouched": Count("pk", filter=_UNTOUCHED),
    "cards": Sum("cards", default=0),
    "corrections": Sum("corrected", default=0),
    "seconds_waited": Sum("seconds_waited", default=0),
    "cost": Sum("cost", default=0),
    "unpriced": Count("pk", filter=_UNPRICED),
}
# An aggregate may not have a field's name.
_ALIASED = {f"all_{name}": each for name, each in _SUMS.items()}


class Totals(Shape):
    cases: int = 0
    untouched: int = Field(default=0, description="The cases in which nobody typed or changed anything.")
    cards: int = Field(default=0, description="Those that people answered, acceptances included.")
    corrections: int = 0
    seconds_waited: int = Field(default=0, description="The time in which a card was open, added up over the cases.")
    cost: Decimal = Field(default=Decimal(), description="In US dollars, for the model calls whose price is known.")
    unpriced: int = Field(default=0, description="The cases with a model call whose price is unknown.")


class FieldCorrections(Shape):
    address: str = Field(description="Empty for a question on a card.")
    field: str = Field(description="Empty for rows that people withdrew.")
    corrections: int

    @property
    def label(self) -> str:
        return field_label(self.address, self.field)


@dataclass(frozen=True)
class Selection:
    """`weeks` are this one and those before it. `week`, a Monday, is one of them."""

    user: User
    team: str
    weeks: int = USUAL_WEEKS
    activity: str = ""
    party: str = ""
    week: date | None = None

    @property
    def mondays(self) -> list[date]:
        today = timezone.localdate()
        return [today - timedelta(today.weekday(), weeks=back) for back in reversed(range(self.weeks))]

    @property
    def is_behind(self) -> bool:
        """Whether some of the period's cases have yet to be counted."""
        cases = self._cases.filter(draft=OuterRef("draft"))
        return backlog.uncounted().filter(Exists(cases), at__gte=_start(self.mondays[0])).exists()

    def results(self, figure: Figure = "released", **correction: str) -> QuerySet[Result]:
        """The cases that a figure counts. `correction` keeps those with one of that `author`, `address` or `field`."""
        since = self.week or self.mondays[0]
        until = (self.week or self.mondays[-1]) + timedelta(weeks=1)
        found = Result.objects.filter(
            _CASES_OF[figure],
            Exists(self._cases.filter(pk=OuterRef("case"))),
            released_at__gte=_start(since),
            released_at__lt=_start(until),
        )
        if correction:
            found = found.filter(Exists(Correction.objects.filter(result=OuterRef("pk"), **correction)))
        return found.filter(party=self.party) if self.party else found

    def totals(self) -> Totals:
        return _totals(self.results().aggregate(**_ALIASED))

    def by_week(self) -> dict[date, Totals]:
        rows = self.results().values(monday=TruncWeek("released_at", output_field=DateField())).annotate(**_ALIASED)
        found = {row["monday"]: _totals(row) for row in rows}
        return {monday: found.get(monday, Totals()) for monday in self.mondays}

    def by_party(self, window: slice) -> list[tuple[str, Totals]]:
        """Those with the most cases first."""
        rows = self.results().values("party").annotate(**_ALIASED).order_by("-all_cases", "party")
        return [(row["party"], _totals(row)) for row in rows[window]]

    def by_author(self) -> dict[str, int]:
        return dict(self._corrections.values_list("author").annotate(Sum("count")))

    def by_field(self, window: slice) -> list[FieldCorrections]:
        """The most corrected first."""
        rows = self._corrections.values("address", "field").annotate(corrections=Sum("count"))
        return [FieldCorrections(**row) for row in rows.order_by("-corrections", "address", "field")[window]]

    @property
    def _cases(self) -> QuerySet[Case]:
        cases = access.visible(self.user).filter(version__teams__name=self.team)
        return cases.filter(activity=self.activity) if self.activity else cases

    @property
    def _corrections(self) -> QuerySet[Correction]:
        return Correction.objects.filter(result__in=self.results("corrected"))


def teams(user: User) -> list[str]:
    """Those whose results this person may open."""
    if is_agent(user):
        return []
    every = {team for each in access.activities(user) for team in visibility.seeing_teams(each.manifest)}
    return sorted(every if user.is_superuser or is_auditor(user) else every & teams_of(user))


def field_label(address: str, field: str) -> str:
    if not address:
        return " › ".join([gettext("On a card"), gettext(field) if field else ""])
    table = dictionary.find(address)
    column = table.columns.get(field) if table else None
    name = column.field.verbose_name if column else field or gettext("Row withdrawn")
    return f"{capfirst(table.model._meta.verbose_name) if table else address} › {capfirst(name)}"


def _totals(row: dict[str, Any]) -> Totals:
    return Totals(**{name: row[f"all_{name}"] for name in _SUMS})


def _start(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))
