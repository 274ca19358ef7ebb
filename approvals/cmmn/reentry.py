"""Rejection: which items are redone, and what their sentries still remember."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from approvals.cmmn.case import Case, Node, Redo
from approvals.cmmn.model import Criterion, Item, OnPart

_OPENING = ("create", "enable", "start", "manualStart")


@dataclass(frozen=True)
class Plan:
    roots: list[Item]
    """The items that get a new instance now. Those inside them get theirs when they start."""
    whole: set[str]
    """The items done again from scratch: the roots and their descendants."""
    reopened: set[str]
    """The finished stages that get a new instance only to hold the roots."""
    marks: dict[str, Redo]

    def undoes(self, part: OnPart) -> bool:
        """Whether the on-part must happen afresh. A stage that is merely reopened still counts as having begun."""
        if part.origin != "item":
            return False
        return part.source in self.whole or (part.source in self.reopened and part.name not in _OPENING)


def plan(case: Case, named: Iterable[Item]) -> Plan:
    model, graph = case.model, _Graph(case)
    chosen = {item.id for item in named}
    leaders = graph.leaders([item_id for item_id in model.items if item_id in chosen])
    # A rework loop may lead back to a stage around a leader, which must then reopen and not wait.
    whole, redone = graph.reach(chosen, spare={stage for leader in leaders for stage in model.path(leader)[:-1]})
    items = [item for item in model.items.values() if item.id in whole]
    roots = [item for item in items if whole.isdisjoint(model.path(item.id)[:-1]) and graph.can_reenter(item)]
    marks = {
        item.id: Redo(item.id in chosen, () if item.id in leaders else graph.upstream(item, redone))
        for item in items
        if item.id in chosen or not redone.isdisjoint(item.depends_on)
    }
    return Plan(roots, whole, redone - whole, marks)


class _Graph:
    """The model's dependencies, read against what has happened in one case."""

    def __init__(self, case: Case) -> None:
        self._model = case.model
        self._latest = {node.item.id: node for node in case.nodes}
        self._listening: dict[str, list[OnPart]] = {}
        for criterion in (criterion for item in case.model.items.values() for criterion in item.entry):
            for part in criterion.on_parts:
                if part.origin == "item":
                    self._listening.setdefault(part.source, []).append(part)

    def leaders(self, named: list[str]) -> set[str]:
        """The named items that wait for no other. In a loop each follows the others, and the first goes first."""
        reach = {item_id: self.reach([item_id])[0] for item_id in named}

        def precedes(first: str, second: str) -> bool:
            if first in self._model.path(second) or second in self._model.path(first):
                return first != second and first in self._model.path(second)
            return second in reach[first] and (first not in reach[second] or named.index(first) < named.index(second))

        return {item_id for item_id in named if not any(precedes(other, item_id) for other in named)}

    def reach(self, named: Iterable[str], spare: Container[str] = ()) -> tuple[set[str], set[str]]:
        """The items redone from scratch; and those together with the finished stages that reopen around them."""
        whole: set[str] = set()
        reopened: set[str] = set()
        pending = list(named)
        while pending:
            item_id = pending.pop()
            if item_id in whole or item_id in spare or item_id not in self._latest:
                continue
            whole.add(item_id)
            pending += [child.id for child in self._model.children(item_id)]
            pending += [part.owner for part in self._listening.get(item_id, ())]
            for stage in self._model.path(item_id)[:-1]:
                if stage not in reopened and not self._latest[stage].under_way:
                    reopened.add(stage)
                    pending += [part.owner for part in self._listening.get(stage, ()) if part.name not in _OPENING]
        return whole, whole | reopened

    def can_reenter(self, item: Item) -> bool:
        """False when a stage around the item already waits to run again, and will create the item then."""
        return not any(self._latest[stage].waiting for stage in self._model.path(item.id)[:-1])

    def upstream(self, item: Item, redone: set[str]) -> tuple[str, ...]:
        """The redone items that this one waits for, directly or through others and the stages around them."""
        found: set[str] = set()
        pending = list(item.depends_on)
        while pending:
            source = pending.pop()
            if source in redone and source not in found:
                found.add(source)
                pending += [each for step in self._model.path(source) for each in self._model.items[step].depends_on]
        return tuple(sorted(found - set(self._model.path(item.id))))


def rewind(case: Case, plan: Plan) -> None:
    """Forget, everywhere, what the redone items did."""
    parts = (watcher.part for watchers in case.model.watchers.values() for watcher in watchers)
    stale = {part.key for part in parts if plan.undoes(part)}
    for node in case.nodes:
        node.heard -= stale
    case.history -= stale
    case.redo |= plan.marks


def recall(case: Case, item: Item, stage: Node) -> None:
    """Remind the entry criteria of an item, and of those inside it, of the on-parts that still stand."""
    for each in (item, *case.model.descendants(item.id)):
        for criterion in each.entry:
            stage.heard |= criterion.keys & case.history


def skips_criteria(case: Case, item: Item) -> bool:
    redo = case.redo.get(item.id)
    return redo is not None and redo.named and not redo.behind


def awake(case: Case, node: Node) -> tuple[Criterion, ...]:
    """The criteria that may let an instance in at once. A dependant's others would have it overtake the rework."""
    redo = case.redo.get(node.item.id)
    if redo is None:
        return node.item.entry
    return tuple(each for each in node.item.entry if any(source in redo.behind for source in each.sources))


def rework_before(case: Case, node: Node) -> list[Item]:
    """For a dependant that waits, the redone items before it that are under way or ready to start."""
    redo = case.redo.get(node.item.id)
    if redo is None or not node.waiting:
        return []
    gates = {step for item_id in redo.behind for step in case.model.path(item_id)}
    busy = (
        other.item
        for other in case.nodes
        if (other.working and other.item.id in redo.behind) or (other.state == "enabled" and other.item.id in gates)
    )
    return list(dict.fromkeys(busy))


def no_longer_held(case: Case) -> Iterator[Node]:
    for node in case.nodes:
        marked = node.item.id in case.redo and node.waiting and node.state == "available"
        if marked and case.parent(node).state == "active" and not rework_before(case, node):
            yield node


def keeps_stage_open(case: Case, node: Node) -> bool:
    """Whether auto-completion must wait, so as not to sweep away an instance that is there to be redone."""
    redo = case.redo.get(node.item.id)
    if redo is None:
        return False
    return (redo.named and node.state == "enabled") or bool(rework_before(case, node))


def forget_settled(case: Case) -> None:
    """Drop the marks of items that have got under way, or never will."""
    if case.redo:
        idle = {node.item.id for node in case.nodes if node.waiting or node.state == "enabled"}
        case.redo = {item: redo for item, redo in case.redo.items() if not idle.isdisjoint(case.model.path(item))}
