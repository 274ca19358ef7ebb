"""The standard's three lifecycles (CMMN 1.1, section 8.4), as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from approvals.cmmn.model import PLAN, Item

State = Literal[
    "available", "enabled", "disabled", "active", "suspended", "failed", "completed", "terminated", "closed"
]

ENDED: tuple[State, ...] = ("completed", "terminated", "closed")
DONE: tuple[State, ...] = (*ENDED, "disabled", "failed")
"""The states in which a child no longer keeps its stage from completing."""


@dataclass(frozen=True)
class Move:
    sources: tuple[State, ...]
    target: State | None
    """None restores the state that was suspended."""
    request: str = ""
    """The word by which a caller asks for this move. Without one, only the engine makes it."""


@dataclass(frozen=True)
class Transition:
    """A move that was made. `item` is None for the case, and `source` is None for `create`."""

    instance: int
    item: str | None
    name: str
    source: State | None
    target: State


CASE: Mapping[str, Move] = {
    "complete": Move(("active",), "completed", "complete"),
    "terminate": Move(("active",), "terminated", "terminate"),
    "fault": Move(("active",), "failed", "fault"),
    "suspend": Move(("active",), "suspended", "suspend"),
    "resume": Move(("suspended",), "active", "resume"),
    "reactivate": Move(("completed", "terminated", "failed", "suspended"), "active", "reactivate"),
    "close": Move(("completed", "terminated", "failed", "suspended"), "closed", "close"),
}

WORK: Mapping[str, Move] = {
    "enable": Move(("available",), "enabled"),
    "start": Move(("available",), "active"),
    "manualStart": Move(("enabled",), "active", "start"),
    "disable": Move(("enabled",), "disabled", "disable"),
    "reenable": Move(("disabled",), "enabled", "reenable"),
    "complete": Move(("active",), "completed", "complete"),
    "terminate": Move(("active",), "terminated", "terminate"),
    "fault": Move(("active",), "failed", "fault"),
    "reactivate": Move(("failed",), "active", "reactivate"),
    "suspend": Move(("active",), "suspended", "suspend"),
    "resume": Move(("suspended",), None, "resume"),
    "parentSuspend": Move(("available", "enabled", "disabled", "active"), "suspended"),
    "parentResume": Move(("suspended",), None),
    "exit": Move(("available", "enabled", "disabled", "active", "suspended", "failed"), "terminated"),
}

OCCURRENCE: Mapping[str, Move] = {
    "occur": Move(("available",), "completed", "occur"),
    "terminate": Move(("available",), "terminated", "terminate"),
    "suspend": Move(("available",), "suspended", "suspend"),
    "resume": Move(("suspended",), None, "resume"),
    "parentTerminate": Move(("available", "suspended"), "terminated"),
}

FILE_EVENTS = ("create", "update", "replace", "delete", "addChild", "removeChild", "addReference", "removeReference")


def moves(item: Item) -> Mapping[str, Move]:
    if item.id == PLAN:
        return CASE
    return WORK if item.is_work else OCCURRENCE


def requested(item: Item, request: str) -> str | None:
    """The name of the move that a caller means by this word."""
    return next((name for name, move in moves(item).items() if request and move.request == request), None)
