"""XML from outside, as ElementTree elements that know their line."""

from typing import Any, cast
from xml.etree.ElementTree import Element as PlainElement
from xml.etree.ElementTree import ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml.common import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

MAX_BYTES = 32 * 1024 * 1024
MAX_DEPTH = 100
MAX_ELEMENTS = 500_000


class XmlError(ValueError):
    """The bytes are not XML that may be read. `line` is 1 where the fault is the whole file's."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(f"line {line}: {message}")
        self.message = message
        self.line = line


class Element(PlainElement):
    """An element, the line where its start tag begins, and the namespace prefixes in scope there."""

    line: int
    prefixes: dict[str, str]

    def children(self, *names: str) -> list["Element"]:
        """The children with one of these local names in any namespace, or all of them."""
        return [cast(Element, child) for child in self if not names or local_name(child.tag) in names]

    def child(self, *names: str) -> "Element | None":
        return next(iter(self.children(*names)), None)


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def namespace(tag: str) -> str:
    return tag.rpartition("}")[0].removeprefix("{")


def parse(data: bytes) -> Element:
    """The document's root. Raises XmlError for bad XML, entity declarations, and excess size or depth."""
    if len(data) > MAX_BYTES:
        raise XmlError(f"the file has {len(data):,} bytes, and the limit is {MAX_BYTES:,}")
    builder = _Builder()
    parser = DefusedXMLParser(target=builder)
    builder.expat = expat = parser.parser
    try:
        parser.feed(data)
        return cast(Element, parser.close())
    except XmlError:
        raise
    except DefusedXmlException as error:
        raise XmlError("XML entities are not allowed; write their text out", expat.CurrentLineNumber) from error
    except ParseError as error:
        raise XmlError(f"not well-formed XML: {ErrorString(error.code)}", error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise XmlError(f"the declared encoding cannot be read ({error}); save the file as UTF-8") from error


class _Builder(TreeBuilder):
    expat: Any

    def __init__(self) -> None:
        super().__init__(element_factory=Element)
        self._scopes: list[dict[str, str]] = [{}]
        self._declared: dict[str, str] = {}
        self._count = 0

    def start_ns(self, prefix: str, uri: str) -> None:
        self._declared[prefix] = uri

    def start(self, tag: Any, attrs: dict[Any, Any], /) -> Element:
        line = self.expat.CurrentLineNumber
        self._count += 1
        if len(self._scopes) > MAX_DEPTH:
            raise XmlError(f"elements are nested more than {MAX_DEPTH} deep", line)
        if self._count > MAX_ELEMENTS:
            raise XmlError(f"the file has more than {MAX_ELEMENTS:,} elements", line)
        element = cast(Element, super().start(tag, attrs))
        element.line = line
        element.prefixes = self._scopes[-1] | self._declared if self._declared else self._scopes[-1]
        self._scopes.append(element.prefixes)
        self._declared = {}
        return element

    def end(self, tag: str, /) -> PlainElement:
        self._scopes.pop()
        return super().end(tag)
