"""The rows of an xlsx workbook that their author has hidden or struck through. The fast reader sees only values."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring, iterparse

_STRIKE = re.compile(rb'<(?:\w+:)?strike(?! val="(?:0|false)")')
_HIDDEN = re.compile(rb' hidden="(?:1|true)"')
_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row [^<>]*?" + _HIDDEN.pattern)
_ON = ("1", "true")


def withdrawn_rows(content: bytes) -> dict[str, frozenset[int]]:
    """Row numbers by the name of their sheet. A sheet is parsed only if there is a sign of such rows."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name.removeprefix("xl/"): name for name in archive.namelist()}
        if "workbook.xml" not in parts:
            return {}

        def part(name: str) -> bytes:
            return archive.read(parts[name]) if name in parts else b""

        styles, strings = _struck_styles(part("styles.xml")), _struck_strings(part("sharedStrings.xml"))
        targets = {each.get("Id"): each.get("Target", "") for each in fromstring(part("_rels/workbook.xml.rels"))}
        found = {}
        for sheet in fromstring(part("workbook.xml")).iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            xml = part(targets.get(link, "").removeprefix("/").removeprefix("xl/"))
            if xml and (styles or strings or b"strike" in xml or (_HIDDEN.search(xml) and _HIDDEN_ROW.search(xml))):
                found[sheet.get("name", "")] = frozenset(_rows(xml, styles, strings))
        return found


def _is_struck(element: Element) -> bool:
    return any(strike.get("val", "1") in _ON for strike in element.iterfind(".//{*}strike"))


def _struck_styles(xml: bytes) -> set[str]:
    if not _STRIKE.search(xml):
        return set()
    root = fromstring(xml)
    fonts = {str(index) for index, font in enumerate(root.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
    return {str(index) for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")) if style.get("fontId") in fonts}


def _struck_strings(xml: bytes) -> set[str]:
    """Texts that are struck in part, such as one designator of several."""
    if not _STRIKE.search(xml):
        return set()
    return {str(index) for index, text in enumerate(_elements(xml, "si")) if _is_struck(text)}


def _rows(xml: bytes, styles: set[str], strings: set[str]) -> Iterator[int]:
    number = 0
    for row in _elements(xml, "row"):
        number = int(row.get("r", number + 1))
        filled = [cell for cell in row if len(cell)]
        if (
            row.get("hidden") in _ON
            or any(cell.get("s") in styles for cell in filled)
            or (strings and any(cell.get("t") == "s" and cell.findtext("{*}v") in strings for cell in filled))
            or _is_struck(row)
        ):
            yield number


def _elements(xml: bytes, tag: str) -> Iterator[Element]:
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag.endswith(f"}}{tag}"):
            yield element
            element.clear()
