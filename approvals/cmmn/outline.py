"""The tree of a case's items, before their criteria and rules are read."""

from dataclasses import dataclass, field, replace

from approvals.cmmn.document import Document
from approvals.cmmn.errors import CmmnParseError
from approvals.cmmn.model import PLAN, Kind
from approvals.xmltree import Element, local_name

MAX_ITEMS = 1000
MAX_NESTING = 50

KINDS: dict[str, Kind] = {
    "stage": "stage",
    "planFragment": "stage",
    "task": "task",
    "humanTask": "human_task",
    "decisionTask": "decision_task",
    "processTask": "process_task",
    "caseTask": "case_task",
    "milestone": "milestone",
    "userEventListener": "user_listener",
    "timerEventListener": "timer_listener",
    "eventListener": "listener",
    # CMMN 1.0's names
    "userEvent": "user_listener",
    "timerEvent": "timer_listener",
    "event": "listener",
}


@dataclass(frozen=True)
class Place:
    """Where an item is found."""

    stage: str = PLAN
    inside: tuple[Element, ...] = ()
    """The definitions being expanded around it."""
    planner: str | None = None
    rules: tuple[Element, ...] = ()


@dataclass(frozen=True)
class Slot:
    """One use of a definition."""

    id: str
    element: Element
    definition: Element
    kind: Kind
    place: Place


@dataclass
class Outline:
    document: Document
    slots: dict[str, Slot] = field(default_factory=dict)
    _uses: dict[str, list[Slot]] = field(default_factory=dict)
    _visits: int = 0

    def expand(self, container: Element, place: Place) -> None:
        for child in container.children("planItem", "planningTable"):
            if local_name(child.tag) == "planItem":
                self._add(child, place)
            else:
                self._table(child, replace(place, planner=place.stage))

    def source(self, reference: str, seen_from: str) -> Slot | None:
        """The item that an on-part means. Of the copies in a stage used twice, that is the nearest."""
        around = self._stages(seen_from) | {seen_from}
        return max(self._uses.get(reference, ()), key=lambda slot: len(self._stages(slot.id) & around), default=None)

    def _stages(self, item_id: str) -> set[str]:
        if item_id == PLAN:
            return set()
        stage = self.slots[item_id].place.stage
        return {stage} | self._stages(stage)

    def _table(self, table: Element, place: Place) -> None:
        place = self._under_rules(table, place)
        for child in table.children("discretionaryItem", "planningTable"):
            if local_name(child.tag) == "planningTable":
                self._table(child, place)
            else:
                self._add(child, self._under_rules(child, place))

    def _under_rules(self, element: Element, place: Place) -> Place:
        for reference in element.get("applicabilityRuleRefs", "").split():
            rule = self.document.find(reference, "applicabilityRule")
            if rule is None:
                self.document.report(element, f"there is no applicability rule '{reference}'")
            else:
                place = replace(place, rules=(*place.rules, rule))
        return place

    def _add(self, element: Element, place: Place) -> None:
        definition = self._definition(element, place)
        if definition is None:
            return
        tag = local_name(definition.tag)
        inside = (*place.inside, definition)
        if tag == "planFragment" and place.planner is None:
            # A fragment only groups items in the drawing.
            self.expand(definition, replace(place, inside=inside))
            return
        own_id = element.get("id") or f"line{element.line}"
        slot = Slot(self._unique(own_id), element, definition, KINDS[tag], place)
        self.slots[slot.id] = slot
        self._uses.setdefault(own_id, []).append(slot)
        if slot.kind == "stage":
            self.expand(definition, Place(slot.id, inside))
        elif slot.kind == "human_task":
            for table in definition.children("planningTable"):
                self._table(table, Place(place.stage, inside, planner=slot.id))

    def _definition(self, element: Element, place: Place) -> Element | None:
        self._visits += 1
        if self._visits > MAX_ITEMS:
            raise CmmnParseError(f"the case has more than {MAX_ITEMS:,} items", element.line)
        if len(place.inside) > MAX_NESTING:
            raise CmmnParseError(f"stages are nested more than {MAX_NESTING} deep", element.line)
        reference = element.get("definitionRef", "")
        definition = self.document.find(reference, *KINDS)
        if definition is None:
            self.document.report(element, f"there is no stage, task, milestone or listener '{reference}'")
        elif definition in place.inside:
            self.document.report(element, f"'{reference}' contains itself")
            return None
        return definition

    def _unique(self, own_id: str) -> str:
        """A stage definition that serves several items has its children once for each: `x`, `x#2` and so on."""
        uses = len(self._uses.get(own_id, ()))
        return f"{own_id}#{uses + 1}" if uses else own_id
