"""A case model: immutable, and shared by every case that runs it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from approvals import feel
from approvals.cmmn.conditions import NEVER, Condition

Kind = Literal[
    "stage",
    "task",
    "human_task",
    "decision_task",
    "process_task",
    "case_task",
    "milestone",
    "user_listener",
    "timer_listener",
    "listener",
]
LISTENERS: frozenset[Kind] = frozenset({"user_listener", "timer_listener", "listener"})

Origin = Literal["item", "file", "variable"]
Event = tuple[Origin, str, str]
"""What kind of thing it happened to, that thing's id, and the standard event."""

PartKey = tuple[str, int, int]
"""An on-part's place: its item's id, its criterion's number, and its position in the criterion."""

PLAN = ""
"""The id of the case plan model, which no plan item can have."""


@dataclass(frozen=True)
class Diagnostic:
    severity: Literal["error", "info"]
    message: str
    line: int
    element: str


@dataclass(frozen=True)
class OnPart:
    key: PartKey
    origin: Origin
    source: str
    name: str
    exit_ref: str = ""
    """When set, only an exit through this criterion or sentry counts."""

    @property
    def owner(self) -> str:
        return self.key[0]

    @property
    def event(self) -> Event:
        return (self.origin, self.source, self.name)


@dataclass(frozen=True)
class Criterion:
    """An entry or exit criterion, together with its sentry."""

    refs: frozenset[str]
    on_parts: tuple[OnPart, ...]
    condition: Condition

    @cached_property
    def keys(self) -> frozenset[PartKey]:
        return frozenset(part.key for part in self.on_parts)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        return tuple(part.source for part in self.on_parts if part.origin == "item")


@dataclass(frozen=True, eq=False, repr=False)
class Item:
    """A plan item or discretionary item, merged with its definition."""

    id: str
    name: str
    kind: Kind
    parent: str | None
    line: int
    documentation: str = ""
    reference: str = ""
    blocking: bool = True
    auto_complete: bool = False
    entry: tuple[Criterion, ...] = ()
    """For a timer, its start trigger."""
    exit: tuple[Criterion, ...] = ()
    manual: Condition = NEVER
    required: Condition = NEVER
    repetition: Condition = NEVER
    timer: str | feel.Expression | None = None
    planner: str | None = None
    """For a discretionary item, the stage or human task whose planning table offers it."""
    applicability: tuple[Condition, ...] = ()

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id}>"

    @property
    def discretionary(self) -> bool:
        return self.planner is not None

    @property
    def repeats(self) -> bool:
        return self.repetition is not NEVER

    @property
    def always_manual(self) -> bool:
        return self.is_work and self.manual.always

    @property
    def is_work(self) -> bool:
        """Stages and tasks are started and completed. Milestones and listeners only occur."""
        return self.kind != "milestone" and self.kind not in LISTENERS

    @property
    def stage(self) -> str:
        return self.parent or PLAN

    @cached_property
    def depends_on(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for criterion in self.entry for source in criterion.sources))


@dataclass(frozen=True)
class Watcher:
    """An on-part, and where a running case remembers it."""

    part: OnPart
    entry: bool
    path: tuple[str, ...]
    """The items from the outermost stage down to the one whose instance remembers."""


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    plan: Item
    items: Mapping[str, Item]
    case_file_items: Mapping[str, str]
    names: frozenset[str]
    diagnostics: tuple[Diagnostic, ...]

    def children(self, stage: str) -> list[Item]:
        return self._children.get(stage, [])

    def descendants(self, stage: str) -> Iterator[Item]:
        for child in self.children(stage):
            yield child
            yield from self.descendants(child.id)

    def path(self, item_id: str) -> tuple[str, ...]:
        """The stages around an item, outermost first, and then the item."""
        return () if item_id == PLAN else (*self.path(self.items[item_id].stage), item_id)

    @cached_property
    def watchers(self) -> Mapping[Event, list[Watcher]]:
        # An entry on-part outlives an instance, since it may start the next one; so the stage keeps it.
        found: dict[Event, list[Watcher]] = {}
        for item in (self.plan, *self.items.values()):
            path = self.path(item.id)
            for entry, criteria in ((True, item.entry), (False, item.exit)):
                for part in (part for criterion in criteria for part in criterion.on_parts):
                    found.setdefault(part.event, []).append(Watcher(part, entry, path[:-1] if entry else path))
        return found

    @cached_property
    def _children(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self.items.values():
            found.setdefault(item.stage, []).append(item)
        return found
