"""What is wrong with an activity, by file and line."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.flow.diagnostics import closest
from approvals.activities.activity import MANIFEST, Activity, Bundle
from ledger.messages import Message, Text, msg

WORLD_TOUCHING = "automatic-on-world-touching"
_HEADER = re.compile(r"\s*\[\[?([^\]]+)\]")
_KEY = re.compile(r"\s*([\w\"'. -]+?)\s*=")


@dataclass(frozen=True)
class Fault:
    file: str
    line: int
    text: Text
    code: str = ""
    # The path to it in the manifest.
    place: tuple[str, ...] = ()
    # The place in words, for a reader who has only the message.
    about: str = ""

    @property
    def message(self) -> str:
        return f"{self.about}: {self.text}" if self.about else str(self.text)

    @property
    def step(self) -> str:
        """The id of the item that it is about, if any."""
        return self.place[1] if len(self.place) > 1 and self.place[0] == "items" else ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class PublishError(Exception):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = list(faults)


class AutomaticOnWorldTouchingError(PublishError):
    """An item has a tool that touches the world, and could start without a recorded decision."""


def raise_for(faults: Iterable[Fault]) -> None:
    distinct = {(fault.file, fault.line, fault.message, fault.code): fault for fault in faults}
    found = [distinct[each] for each in sorted(distinct)]
    if found:
        unsafe = any(fault.code == WORLD_TOUCHING for fault in found)
        raise (AutomaticOnWorldTouchingError if unsafe else PublishError)(found)


def in_manifest(bundle: Bundle, place: Sequence[str | int], message: Text) -> Fault:
    """A fault at the line that comes closest to a path into the manifest."""
    wanted = [step for step in place if isinstance(step, str)]

    def closeness(entry: tuple[int, list[str]]) -> int:
        _line, path = entry
        return next((at for at, step in enumerate(wanted) if path[at : at + 1] != [step]), len(wanted))

    line, _path = max(_paths(bundle.files[MANIFEST]), key=closeness, default=(1, []))
    return Fault(MANIFEST, line, message, place=tuple(map(str, place)), about=".".join(map(str, place)))


def in_step(activity: Activity, item: str, place: Sequence[str], message: Text, code: str = "") -> Fault:
    """A fault in a step's settings, which names the step as the plan does."""
    fault = in_manifest(activity.bundle, ("items", item, "step", *place), message)
    return replace(fault, about=f"Step “{activity.plan.items[item].name or item}”", code=code)


def unknown(kind: Text, name: str, known: Iterable[str]) -> Message:
    if close := closest(name, known):
        return msg("There is no %(kind)s `%(name)s`. Did you mean `%(close)s`?", kind=kind, name=name, close=close)
    return msg("There is no %(kind)s `%(name)s`.", kind=kind, name=name)


def _paths(source: str) -> Iterator[tuple[int, list[str]]]:
    table: list[str] = []
    for number, line in enumerate(source.splitlines(), 1):
        if header := _HEADER.match(line):
            table = _steps(header[1]) or table
            yield number, table
        elif key := _KEY.match(line):
            yield number, table + _steps(key[1])


def _steps(dotted: str) -> list[str]:
    try:
        node: Any = tomllib.loads(f"{dotted} = 0")
    except tomllib.TOMLDecodeError:
        return []
    steps = []
    while isinstance(node, dict):
        [(step, node)] = node.items()
        steps.append(step)
    return steps
