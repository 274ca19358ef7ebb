"""Reading entry criteria, exit criteria and timers' start triggers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from approvals.cmmn.conditions import ALWAYS, NEVER
from approvals.cmmn.document import Document, bare, text_of
from approvals.cmmn.lifecycle import FILE_EVENTS, OCCURRENCE, WORK
from approvals.cmmn.model import LISTENERS, Criterion, OnPart, PartKey
from approvals.cmmn.outline import Outline
from approvals.xmltree import Element, local_name

_ITEM_PARTS = ("planItemOnPart", "planItemStartTrigger")
_FILE_PARTS = ("caseFileItemOnPart", "caseFileItemStartTrigger")
_BROKEN = Criterion(frozenset(), (), NEVER)


@dataclass
class CriteriaReader:
    """Reads one item's criteria. One with a fault is reported, and never fires."""

    document: Document
    outline: Outline
    files: Mapping[str, str]
    owner: str

    def __post_init__(self) -> None:
        self._numbers = count()

    def criteria(self, element: Element, side: str) -> Iterator[Criterion]:
        """`side` is "entry" or "exit"."""
        for reference in element.get(f"{side}CriteriaRefs", "").split():
            yield self._sentry(element, reference, "")
        for criterion in element.children(f"{side}Criterion"):
            # Flowable's modeller puts this attribute in its own namespace.
            reference = next((value for name, value in criterion.items() if local_name(name) == "sentryRef"), "")
            yield self._sentry(criterion, reference, criterion.get("id", ""))

    def trigger(self, timer: Element) -> Iterator[Criterion]:
        for element in timer.children("planItemStartTrigger", "caseFileItemStartTrigger"):
            part = self._on_part(element, (self.owner, next(self._numbers), 0))
            yield _BROKEN if part is None else Criterion(frozenset(), (part,), ALWAYS)

    def _sentry(self, user: Element, reference: str, criterion_id: str) -> Criterion:
        number = next(self._numbers)
        sentry = self.document.find(reference, "sentry")
        if sentry is None:
            self.document.report(user, f"there is no sentry '{reference}'")
            return _BROKEN
        elements = sentry.children(*_ITEM_PARTS, *_FILE_PARTS)
        elements += [part for each in sentry.children("extensionElements") for part in each.children("variableOnPart")]
        if_part = sentry.child("ifPart")
        if if_part is None and not elements:
            self.document.report(sentry, "the sentry has neither an on-part nor an if-part")
            return _BROKEN
        condition = ALWAYS if if_part is None else self.document.condition(if_part)
        parts = [self._on_part(element, (self.owner, number, index)) for index, element in enumerate(elements)]
        if None in parts:
            return _BROKEN
        return Criterion(frozenset({criterion_id, bare(reference)}), tuple(filter(None, parts)), condition)

    def _on_part(self, element: Element, key: PartKey) -> OnPart | None:
        tag = local_name(element.tag)
        event = text_of(element.child("standardEvent", "variableEvent"))
        if tag in _ITEM_PARTS:
            return self._item_part(element, key, event)
        if tag in _FILE_PARTS:
            source = bare(element.get("sourceRef", ""))
            if source not in self.files:
                self.document.report(element, f"there is no case file item '{source}'")
                return None
            return self._checked(element, OnPart(key, "file", source, event), FILE_EVENTS)
        name = element.get("variableName", "")
        self.document.names.add(name)
        return self._checked(element, OnPart(key, "variable", name, event), ("create", "update", "delete"))

    def _item_part(self, element: Element, key: PartKey, event: str) -> OnPart | None:
        reference = bare(element.get("sourceRef", ""))
        source = self.outline.source(reference, self.owner)
        if source is None:
            self.document.report(element, f"there is no plan item '{reference}'")
            return None
        exit_ref = bare(element.get("exitCriterionRef") or element.get("sentryRef") or "")
        if exit_ref and self.document.find(exit_ref, "exitCriterion", "sentry") is None:
            self.document.report(element, f"there is no exit criterion '{exit_ref}'")
            return None
        if exit_ref:
            return self._checked(element, OnPart(key, "item", source.id, event or "exit", exit_ref), ("exit",))
        moves = OCCURRENCE if source.kind == "milestone" or source.kind in LISTENERS else WORK
        return self._checked(element, OnPart(key, "item", source.id, event), ("create", *moves))

    def _checked(self, element: Element, part: OnPart, events: tuple[str, ...]) -> OnPart | None:
        if part.name in events:
            return part
        fault = f"'{part.name}' never happens to '{part.source}'" if part.name else "the on-part names no event"
        self.document.report(element, f"{fault}; use one of: {', '.join(events)}")
        return None
