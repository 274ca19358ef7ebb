"""One DMN file. The versions differ in namespace far more than in shape, so elements go by their local names."""

from collections.abc import Iterator
from typing import cast

from approvals import xmltree
from approvals.dmn.errors import Diagnostic, DmnParseError, Severity
from approvals.xmltree import Element, local_name


class Document:
    def __init__(self, data: bytes) -> None:
        try:
            self.root = xmltree.parse(data)
        except xmltree.XmlError as error:
            raise DmnParseError(error.message, error.line) from error
        if local_name(self.root.tag) != "definitions" or "/dmn" not in xmltree.namespace(self.root.tag).lower():
            raise DmnParseError(f"this is not a DMN model: its root element is {self.root.tag}", self.root.line)
        self.namespace = self.root.get("namespace", "")
        self.imports: dict[str, Document] = {}  # By the name under which this document knows them.
        self.merged: list[Document] = []  # Imported with no name, so that their elements read as this document's.
        self.diagnostics: list[Diagnostic] = []
        self._owners: dict[Element, Element] = {}

    def link(self, others: dict[str, "Document"]) -> None:
        """Find this document's imports among the others, by namespace."""
        for element in self.root.children("import"):
            other = others.get(element.get("namespace", ""))
            if "dmn" not in element.get("importType", "dmn").lower():
                self.report("warning", f"Only DMN can be imported, not {element.get('importType')}.", element)
            elif other is None:
                self.report("error", f"The imported model {element.get('namespace')} was not supplied.", element)
            elif name := name_of(element):
                self.imports[name] = other
            else:
                self.merged.append(other)

    def reachable(self) -> list["Document"]:
        """This document, and all that it imports at any remove."""
        found = [self]
        for document in found:
            imported = dict.fromkeys([*document.merged, *document.imports.values()])
            found += [other for other in imported if other not in found]
        return found

    def report(self, severity: Severity, message: str, element: Element) -> None:
        if not self._owners:
            self._owners = {part: top for top in self.root.children() for part in descendants(top)}
        owner = self._owners.get(element, element)
        self.diagnostics.append(Diagnostic(severity, message, element.line, name_of(owner) or owner.get("id", "")))


def descendants(element: Element) -> Iterator[Element]:
    """The element and all below it, in document order."""
    return cast(Iterator[Element], element.iter())


def name_of(element: Element) -> str:
    return element.get("name", "").strip()


def text_of(element: Element | None, child: str = "text") -> str:
    found = None if element is None else element.child(child)
    return "" if found is None else (found.text or "").strip()
