"""How well a file that reads as a table would serve as the case's BOM."""

from dataclasses import dataclass

from agents.activities.inquiry import bom
from agents.activities.inquiry.bom import headers
from agents.activities.inquiry.tools import (
    files,
)
from agents.protocol.situation import FileView

_TELLING_TOPICS = {"quantity", "designators", "mpn"}
_USUAL_TOPICS = {*_TELLING_TOPICS, "description", "value", "name"}


@dataclass(frozen=True)
class Candidate:
    """`is_document` is for a PDF, a picture or a Word file, most of which are drawings, data sheets and letters."""

    file: FileView
    reading: bom.Reading
    is_document: bool = False

    @property
    def lists_parts(self) -> bool:
        """Any text reads as a list of one column, so a note or a mail's body has to show more than that."""
        lines = self.reading.lines
        if self.is_document and not self.has_bom_headers:
            return False
        return sum(bool(line.mpn) or line.quantity is not None for line in lines) > len(lines) / 2

    @property
    def has_bom_headers(self) -> bool:
        meanings = filter(None, (headers.meaning(column.header) for column in self.table.columns))
        topics = {each.topic for each in meanings}
        return len(topics & _USUAL_TOPICS) > 1 and not topics.isdisjoint(_TELLING_TOPICS)

    @property
    def may_list_parts(self) -> bool:
        """Enough to ask a person about, where nothing better has come."""
        return len(self.table.columns) > 1 if self.is_document else not files.is_message(self.file)

    @property
    def is_remark(self) -> bool:
        """“R3 must be 0.1%” reads as a part called R3. Beside a BOM, it is a word about that BOM."""
        lines = self.reading.lines
        stated = sum(bool(line.mpn or line.quantity_text) for line in lines) > len(lines) / 2
        return files.is_message(self.file) and len(self.table.columns) == 1 and not stated

    @property
    def table(self) -> bom.Table:
        return next(each for each in self.reading.tables if each.id == self.reading.mapping.table)

    @property
    def places_parts(self) -> bool:
        """A pick-and-place file names every part too, and often comes along with the BOM."""
        table = self.table
        meanings = [headers.meaning(column.header) for column in table.columns]
        return meanings.count(headers.Meaning("placement", headers.PLAIN)) > 1 and "mpn" not in table.guess

    @property
    def merit(self) -> tuple[int, ...]:
        lines = self.reading.lines
        named = sum(bool(line.mpn) for line in lines)
        kind = self.lists_parts, not self.places_parts, not files.is_message(self.file)
        # A workbook is more exact than its printout, and that than its scan.
        exactness = (not self.is_document) + (not any(line.from_ocr for line in lines))
        return *kind, bool(named), exactness, named, self.reading.sure, len(lines)
