"""A CMMN file while it is being read: its elements by id, and the faults found so far."""

from collections.abc import Iterator
from typing import Literal

from approvals import feel, xmltree
from approvals.cmmn.conditions import ALWAYS, Condition
from approvals.cmmn.errors import CmmnParseError
from approvals.cmmn.model import Diagnostic
from approvals.xmltree import Element, local_name, namespace


class Document:
    def __init__(self, data: bytes) -> None:
        try:
            self.root = xmltree.parse(data)
        except xmltree.XmlError as error:
            raise CmmnParseError(error.message, error.line) from error
        self.namespace = namespace(self.root.tag)
        if local_name(self.root.tag) != "definitions" or "/CMMN/" not in self.namespace:
            found = f"<{local_name(self.root.tag)}> in the namespace '{self.namespace}'"
            raise CmmnParseError(f"this is not a CMMN file: it begins with {found}", self.root.line)
        self.names: set[str] = set()
        self._diagnostics: dict[Diagnostic, None] = {}
        self._by_id: dict[str, Element] = {}
        for element in self.walk(self.root):
            if (id_ := element.get("id")) and (first := self._by_id.setdefault(id_, element)) is not element:
                self.report(element, f"the id '{id_}' is already used on line {first.line}")

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(sorted(self._diagnostics, key=lambda diagnostic: diagnostic.line))

    def report(self, element: Element, message: str, severity: Literal["error", "info"] = "error") -> None:
        label = element.get("id") or local_name(element.tag)
        self._diagnostics[Diagnostic(severity, message, element.line, label)] = None

    def walk(self, element: Element) -> Iterator[Element]:
        """The element and those below it that belong to the standard."""
        yield element
        for child in element.children():
            if namespace(child.tag) == self.namespace and local_name(child.tag) != "extensionElements":
                yield from self.walk(child)

    def find(self, reference: str, *tags: str) -> Element | None:
        element = self._by_id.get(reference) or self._by_id.get(bare(reference))
        return element if element is not None and local_name(element.tag) in tags else None

    def condition(self, rule: Element) -> Condition:
        """The condition of a rule or if-part: true if there is none, and never true if it cannot be read."""
        element = rule.child("condition")
        text = text_of(element)
        if element is None or not text:
            return ALWAYS
        try:
            condition = Condition.compile(text)
        except feel.FeelSyntaxError as error:
            self.report(rule, f"the condition '{text}' cannot be run: {error}")
            return Condition(text, False)
        if not isinstance(condition.test, bool):
            self.names |= condition.test.names
        return condition


def bare(reference: str) -> str:
    """A reference without its namespace prefix."""
    return reference.strip().rpartition(":")[2]


def text_of(element: Element | None) -> str:
    """An element's text, which CMMN 1.0 puts in a <body>."""
    if element is None:
        return ""
    body = element.child("body")
    own = element if body is None else body
    return "".join([own.text or "", *(child.tail or "" for child in own)]).strip()


def flag(element: Element, name: str, *, default: bool) -> bool:
    value = element.get(name)
    return default if value is None else value.strip().lower() in ("true", "1")
