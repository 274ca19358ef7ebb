"""Who hears an event, and which criteria are satisfied."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import assert_never

from approvals import feel
from approvals.cmmn.case import Case, Node
from approvals.cmmn.model import Criterion, Event, Model, OnPart, Watcher


@dataclass(frozen=True)
class Awaited:
    """An unmet on-part (`source` and `event`) or if-part (`condition`). `source` is a name to show."""

    source: str
    event: str
    condition: str
    item: str | None = field(default=None, compare=False)
    """The source's id, where the source is an item."""


def announce(case: Case, event: Event, source: Node | None = None, through: Criterion | None = None) -> None:
    """Have each on-part that waits for this event remember it."""
    watchers = case.model.watchers.get(event)
    if not watchers:
        return
    lineage = {node.item.id: node for node in (source, *case.ancestors(source))} if source else {}
    for watcher in watchers:
        if not watcher.part.exit_ref or (through and watcher.part.exit_ref in through.refs):
            case.history.add(watcher.part.key)
            for node in _hearers(case, case.root, watcher, 0, lineage):
                node.heard |= {watcher.part.key}


def _hearers(case: Case, node: Node, watcher: Watcher, depth: int, lineage: Mapping[str, Node]) -> Iterator[Node]:
    if not node.live:
        return
    if depth == len(watcher.path):
        yield node
        return
    step = watcher.path[depth]
    # What happens inside one instance of a stage is not heard inside its other instances.
    below = [lineage[step]] if step in lineage else [n for n in case.children(node) if n.item.id == step and n.live]
    if watcher.entry and not below:
        yield node
    for child in below:
        yield from _hearers(case, child, watcher, depth + 1, lineage)


def hand_down(case: Case, stage: Node) -> None:
    """Give a new stage what its parent heard for its descendants before it existed."""
    parent = case.parent(stage)
    inside = {item.id for item in case.model.descendants(stage.item.id)}
    stage.heard = frozenset(key for key in parent.heard if key[0] in inside)
    parent.heard -= stage.heard


def satisfied(case: Case, hearer: Node, criteria: Iterable[Criterion]) -> Criterion | None:
    return next((each for each in criteria if each.keys <= hearer.heard and case.holds(each.condition)), None)


def unmet(case: Case, node: Node) -> Iterator[Awaited]:
    if node.waiting:
        heard = case.parent(node).heard
        for criterion in node.item.entry:
            yield from (_awaited(case.model, part) for part in criterion.on_parts if part.key not in heard)
            if not case.holds(criterion.condition):
                yield Awaited("", "", criterion.condition.text)
    elif node.state == "available" and not node.schedule and isinstance(node.item.timer, feel.Expression):
        yield Awaited("", "", node.item.timer.text)


def _awaited(model: Model, part: OnPart) -> Awaited:
    match part.origin:
        case "item":
            return Awaited(model.items[part.source].name, part.name, "", part.source)
        case "file":
            return Awaited(model.case_file_items[part.source], part.name, "")
        case "variable":
            return Awaited(part.source, part.name, "")
        case _:
            assert_never(part.origin)
