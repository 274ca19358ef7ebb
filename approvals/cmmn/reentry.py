"""Rejection: which items are redone, and what their sentries still remember."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from approvals.cmmn.case import Case, Node, Redo
from approvals.cmmn.model import PLAN, Criterion, Event, Item


@dataclass(frozen=True)
class Plan:
    roots: list[Item]
    """The items that get a new instance now. Those inside them get theirs when they start."""
    redone: frozenset[str]
    """Every item whose events will happen again: the roots, their descendants and their finished ancestors."""
    marks: dict[str, Redo]

    def undoes(self, event: Event) -> bool:
        return event[0] == "item" and event[1] in self.redone


def plan(case: Case, named: Iterable[Item]) -> Plan:
    chosen = {item.id for item in named}
    order = [item_id for item_id in case.model.items if item_id in chosen]
    graph = _Graph(case)
    whole, redone = graph.reach(order)
    # In a rework loop each item is downstream of the others, and the first named must not wait for them.
    reaches = {item_id: graph.reach([item_id])[0] for item_id in order}
    leaders = {
        item_id
        for index, item_id in enumerate(order)
        if not any(item_id in reaches[other] for other in order[:index])
        and not any(item_id in reaches[other] and other not in reaches[item_id] for other in order[index + 1 :])
    }
    for item_id in chosen:
        # A loop through a stage around the item must reopen that stage, not make it wait.
        if item_id in leaders:
            whole -= set(case.model.path(item_id)[:-1]) - chosen
    roots = [
        item
        for item in case.model.items.values()
        if item.id in whole and whole.isdisjoint(case.model.path(item.id)[:-1]) and graph.can_reenter(item)
    ]
    marks = {
        item.id: Redo(item.id in chosen, () if item.id in leaders else graph.upstream(item, redone))
        for item in case.model.items.values()
        if item.id in leaders or (item.id in whole and not redone.isdisjoint(item.depends_on))
    }
    return Plan(roots, frozenset(redone), marks)


class _Graph:
    """The model's dependencies, read against what has happened in one case."""

    def __init__(self, case: Case) -> None:
        self._model = case.model
        self._latest = {node.item.id: node for node in case.nodes}
        self._dependants: dict[str, list[Item]] = {}
        for item in case.model.items.values():
            for source in item.depends_on:
                self._dependants.setdefault(source, []).append(item)

    def reach(self, named: list[str]) -> tuple[set[str], set[str]]:
        """The items redone from scratch; and those together with the finished stages that reopen around them."""
        whole: set[str] = set()
        redone: set[str] = set()
        pending = list(named)
        while pending:
            item_id = pending.pop()
            if item_id in whole or item_id not in self._latest:
                continue
            whole.add(item_id)
            pending += [child.id for child in self._model.children(item_id)]
            reopened = [stage for stage in self._model.path(item_id)[:-1] if not self._latest[stage].live]
            for source in {item_id, *reopened} - redone:
                redone.add(source)
                pending += [item.id for item in self._dependants.get(source, ())]
        return whole, redone

    def can_reenter(self, item: Item) -> bool:
        """False when a stage around the item has a later instance that is yet to start, and will create it."""
        stages = (self._latest[stage] for stage in self._model.path(item.id)[:-1])
        return not any(stage.waiting or stage.state in ("enabled", "disabled") for stage in stages)

    def upstream(self, item: Item, redone: set[str]) -> tuple[str, ...]:
        found: set[str] = set()
        pending = list(item.depends_on)
        while pending:
            source = pending.pop()
            if source in redone and source not in found:
                found.add(source)
                pending += self._model.items[source].depends_on
                pending += self._model.path(source)[:-1]
        return tuple(sorted(found - set(self._model.path(item.id))))


def rewind(case: Case, plan: Plan) -> None:
    """Forget, everywhere, what the redone items did."""
    stale = {
        each.part.key for event, watchers in case.model.watchers.items() if plan.undoes(event) for each in watchers
    }
    for node in case.nodes:
        node.heard -= stale
    # A reopened stage does not start again, so what waits for its start may still count on it.
    case.history = {event for event in case.history if not plan.undoes(event) or _is_reopening(case, event)}
    case.redo |= plan.marks


def _is_reopening(case: Case, event: Event) -> bool:
    _, source, name = event
    return name in ("create", "enable", "start", "manualStart") and any(n.live for n in case.instances(source))


def recall(case: Case, plan: Plan, item: Item, stage: Node) -> None:
    """Remind the entry criteria of an item, and of those inside it, of the events that still stand."""
    for each in (item, *case.model.descendants(item.id)):
        parts = (part for criterion in each.entry for part in criterion.on_parts)
        stage.heard |= {part.key for part in parts if part.event in case.history}


def skips_criteria(case: Case, item: Item) -> bool:
    redo = case.redo.get(item.id)
    return redo is not None and redo.named and not redo.behind


def awake(case: Case, node: Node) -> tuple[Criterion, ...]:
    """The criteria that may let an instance in at once. A dependant's others would have it overtake the rework."""
    redo = case.redo.get(node.item.id)
    if redo is None:
        return node.item.entry
    return tuple(each for each in node.item.entry if any(source in redo.behind for source in each.sources))


def rework_before(case: Case, item: Item) -> list[Item]:
    """The redone items before this one that are under way."""
    redo = case.redo.get(item.id)
    if redo is None:
        return []
    busy = (node for node in case.nodes if node.item.id in redo.behind and (node.working or node.state == "enabled"))
    return list(dict.fromkeys(node.item for node in busy))


def no_longer_held(case: Case) -> Iterator[Node]:
    for node in case.nodes:
        marked = node.item.id in case.redo and node.waiting and node.state == "available"
        if marked and case.parent(node).state == "active" and not rework_before(case, node.item):
            yield node


def keeps_stage_open(case: Case, node: Node) -> bool:
    """Whether auto-completion must wait, so as not to sweep away an instance that is there to be redone."""
    redo = case.redo.get(node.item.id)
    if redo is None:
        return False
    return (redo.named and node.state == "enabled") or (node.waiting and bool(rework_before(case, node.item)))


def forget_settled(case: Case) -> None:
    """Drop the marks of items that have got under way, or never will."""
    if case.redo:
        idle = {node.item.id for node in case.nodes if node.waiting or node.state == "enabled"} - {PLAN}
        case.redo = {item: redo for item, redo in case.redo.items() if not idle.isdisjoint(case.model.path(item))}
