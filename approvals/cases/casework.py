"""A loaded case: its row, plan, cards, tool calls, waits and documents. Each part is read at most once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar, get_args
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import cached_property

from approvals import cmmn
from approvals.accounts.roles import Actor
from approvals.activities import versions
from approvals.cases.facts import Facts
from approvals.cases.roster import Roster
from approvals.cases.trail_entries import Entry
from approvals.cases.working_days import WorkingDays
from approvals.models import Card, Case, CaseLink, CaseMessage, Document, Event, Guest, Question, Tally, ToolCall, Wait
from ledger.db.statements import statement
from ledger.refusals import RefusalError
from ledger.releases import trail

HARNESS = "harness"

Part: TypeAlias = Card | CaseLink | CaseMessage | Document | Event | Guest | Question | Tally | ToolCall | Wait
# What `Case.absent_parts` starts as.
ALL_PARTS = tuple(model.__name__ for model in get_args(Part))

_Part = TypeVar("_Part", Card, Document, ToolCall)
_LISTS: dict[type[Part], str] = {
    Card: "cards",
    ToolCall: "calls",
    Wait: "waits",
    Document: "documents",
    CaseMessage: "messages",
    CaseLink: "links",
    Guest: "guests",
}


class Casework:
    """Services get one from `changing`, which locks the case and saves it. One made directly is for reading.

    JSON columns of the case are replaced, never changed in place: that is how changes are found and undone.
    """

    def __init__(self, case: Case, actor: Actor) -> None:
        self.case: Case = case
        self.actor = actor
        self.now = timezone.now()
        self.activity = versions.activity(case.version_id)
        self.manifest = self.activity.manifest
        self.entries: list[trail.Entry] = []
        self.settled = False
        self.roster = Roster()
        # The query that locks the case says so, which spares sending a card a look at the absences.
        if case.owner_id and not vars(case).pop("owner_has_absence", True):
            self.roster.know_never_away(case.owner_id)
        self.working_days = WorkingDays(has_holidays=vars(case).pop("has_holidays", True))
        # Raised once the transaction has committed, for a refusal that has consequences worth keeping.
        self.late_refusal: RefusalError | None = None

    @cached_property
    def runtime(self) -> cmmn.Runtime:
        return cmmn.Runtime.load(self.activity.plan, self.case.plan)

    @cached_property
    def cards(self) -> list[Card]:
        return self._own(_cards(self.case.pk)) if self.has(Card) else []

    @cached_property
    def calls(self) -> list[ToolCall]:
        return self._own(_calls(self.case.pk)) if self.has(ToolCall) else []

    @cached_property
    def waits(self) -> list[Wait]:
        return list(self.case.waits.all()) if self.has(Wait) else []

    @cached_property
    def documents(self) -> list[Document]:
        return self._own(_documents(self.case.pk)) if self.has(Document) else []

    @cached_property
    def messages(self) -> list[CaseMessage]:
        return list(self.case.messages.all()) if self.has(CaseMessage) else []

    @cached_property
    def links(self) -> list[CaseLink]:
        return list(self.case.links.select_related("child")) if self.has(CaseLink) else []

    @cached_property
    def guests(self) -> list[Guest]:
        return list(self.case.guests.all()) if self.has(Guest) else []

    @cached_property
    def facts(self) -> Facts:
        return Facts(self)

    @property
    def open_cards(self) -> list[Card]:
        return [card for card in self.cards if card.is_open]

    @property
    def leased(self) -> bool:
        return self.case.leased_until is not None and self.case.leased_until > self.now

    def go_by(self, version_id: int) -> None:
        """Put the case under another version. Its plan must be moved next: see `approvals.cases.moves`."""
        self.case.version_id = version_id
        self.activity = versions.activity(version_id)
        self.manifest = self.activity.manifest
        vars(self).pop("facts", None)

    def has(self, model: type[Part]) -> bool:
        """False if the case has never had such a part, so that there is no need to look."""
        return model.__name__ not in self.case.absent_parts

    def add(self, part: Part) -> None:
        """Store a new part of the case. Nothing else may, or `has` would not know of it."""
        model = type(part)
        known = getattr(self, _LISTS[model]) if model in _LISTS else []
        part.save(force_insert=True)
        known.append(part)
        self.case.absent_parts = [name for name in self.case.absent_parts if name != model.__name__]

    def record(self, entry: Entry, *, by_harness: bool = False) -> None:
        actor = HARNESS if by_harness else self.actor.username
        self.entries.append(trail.Entry(entry.kind, actor, entry.model_dump(mode="json", exclude={"kind"}), self.now))
        self.settled = False

    def wake(self) -> int:
        """Take the next place in the sequence of events, which keeps the case running until a turn has seen it."""
        self.case.last_event += 1
        self.case.resting = False
        self.case.idle_turns = 0
        self.settled = False
        return self.case.last_event

    def snapshot(self) -> dict[str, Any]:
        return {field.attname: getattr(self.case, field.attname) for field in Case._meta.fields}

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """All or nothing: a refusal undoes the block, in the database and in memory."""
        before, recorded = self.snapshot(), len(self.entries)
        try:
            with transaction.atomic():
                yield
        except RefusalError:
            vars(self.case).update(before)
            self.case.draft.refresh_from_db()
            del self.entries[recorded:]
            for loaded in ("runtime", "facts", *_LISTS.values()):
                vars(self).pop(loaded, None)
            raise

    def _own(self, parts: list[_Part]) -> list[_Part]:
        for part in parts:
            part.case = self.case
        return parts


@statement
def _cards(case_id: UUID) -> QuerySet[Card]:
    return Card.objects.filter(case=case_id).exclude(status=Card.Status.VOID)


@statement
def _documents(case_id: UUID) -> QuerySet[Document]:
    return Document.objects.filter(case=case_id)


@statement
def _calls(case_id: UUID) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(case=case_id).defer("rows")
