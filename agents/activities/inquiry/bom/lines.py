"""Turns a table's rows into lines, and says why each other row is not one."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from agents.activities.inquiry.bom import cells, designators, headers
from agents.activities.inquiry.bom.reading import Line, Role
from agents.activities.inquiry.bom.tables import Grid
from ledger.messages import Message, msg
from ledger.spreadsheets import Row, column_letter

_NAMING: tuple[Role, ...] = ("designators", "mpn", "description", "value", "supplier_part")
_TEXTS: tuple[Role, ...] = (*_NAMING, "manufacturer", "footprint")
_BULLET = re.compile(r"(?:\d{1,3}[.)、](?!\d)|[-*•·])\s*(?=\S)")
_COUNTED = re.compile(r"(\d{1,6})(?:[x×]| ?pcs\.?| [x×](?!\s+\d+ ?(?:mm|cm|pin)?(?:\s|$)))\s+(.+)", re.I)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.I)
_CATEGORY = re.compile(
    r"\b(?:parts|components|hardware|mechanical|electr\w+|passives|resistors|capacitors|connectors|semiconductors|ics"
    r"|others?|misc\w*|optional|sm[dt]|tht|pth)\b|部分|器件|类$",
    re.I,
)
_NUMERATOR = re.compile("分子|[组組]成用量|基本用量")
_RULER = re.compile(r"[-=_+:|*~\s]*")
_UNDERLINE = re.compile("[-=]{3,}")

_HEADING = msg("A title or the heading of a section.")
_TOTAL = msg("A total, or figures that name no part.")
_NOTE = msg("A note.")

# Each of these, with the rows that it concerns, is a reason to show the reading to a person.
_NO_QUANTITY = msg("The quantity cell is empty, in a table that has quantities.")
_MAYBE_DNP = msg("It is not certain whether the part is to be fitted.")
_MAYBE_PART = msg("It is not certain whether the row names a part.")
_MISALIGNED = msg("The cells do not seem to line up with the headers.")
_MISCOUNTED = msg("The quantity and the number of designators differ.")
_ODD_QUANTITY = msg("The quantity is not a plain number.")
_ODD_DESIGNATORS = msg("The designators are hard to count.")
_WORDS_FOR_MPN = msg("The part number cell holds a remark, which was added to the description.")
_WITHDRAWN = msg("The row is hidden or has text struck through, but was read in full.")
_ODD_MPN = msg("The part number cell holds something other than one part number.")


@dataclass
class Listing:
    """What one table holds. `names` has the designators of each line; the other rows are known by their numbers."""

    lines: list[Line] = field(default_factory=list)
    names: list[list[str]] = field(default_factory=list)
    skipped: dict[int, Message] = field(default_factory=dict)
    not_parts: dict[int, Message] = field(default_factory=dict)
    concerns: dict[str, list[int]] = field(default_factory=dict)

    def reasons(self) -> list[Message]:
        # Real lists have a few such lines, and each carries its own doubt. Many point to a wrong column.
        few = {_MISCOUNTED.id: 0.2 * len(self.lines), _ODD_MPN.id: 0.1 * len(self.lines)}
        return [
            msg("%(concern)s Rows: %(rows)s.", concern=Message(id=concern), rows=rows[:8] + ["…"] * (len(rows) > 8))
            for concern, rows in self.concerns.items()
            if len(rows) > few.get(concern, 0)
        ]


def read(grid: Grid, columns: dict[Role, int], boards: int) -> Listing:
    return _Lister(grid, columns, boards).run()


class _Lister:
    def __init__(self, grid: Grid, columns: dict[Role, int], boards: int) -> None:
        self.grid, self.columns, self.boards = grid, columns, boards
        self.listing = Listing()
        self.letters = [column_letter(grid.left + index) for index in range(len(grid.headers))]
        self.sources: dict[str, str] = {
            role: self.letters[index] for role, index in columns.items() if role != "fitted"
        }
        self.counted = "quantity" in columns or "designators" in columns
        topics = [found.topic if (found := headers.meaning(header)) else None for header in grid.headers]
        self.remarks = [index for index, topic in enumerate(topics) if topic not in ("alternate", "dnp", "fitted")]
        self.notes = [index for index, topic in enumerate(topics) if topic in ("notes", "description", "mpn", None)]
        # Chinese ERP systems give a quantity as a fraction, in two columns.
        is_numerator = "quantity" in columns and _NUMERATOR.search(grid.headers[columns["quantity"]])
        self.divisor = topics.index("divisor") if is_numerator and "divisor" in topics else None
        self.divisors: dict[int, Decimal] = {}
        self.unheaded = max((index + 1 for index, text in enumerate(grid.headers) if text), default=len(topics))
        self.prose = len(self.letters) == 1 and "description" in columns
        self.bulleted = self.prose and sum(bool(_BULLET.match(row[0])) for row in grid.sample) > 1
        self.led = self.prose and sum(bool(designators.leading(row[0])) for row in grid.sample) > len(grid.sample) / 2
        self.underlined = {row.number - 1 for row in grid.rows if _UNDERLINE.match(row.cells[0])}
        self.wide = sum(len(row) - row.count("") > 1 for row in grid.sample) > len(grid.sample) / 2
        title = [cell for row in grid.above[-1:] for cell in row.cells if cell]
        self.section_off = any(map(_is_off_heading, [grid.sheet.name, *(title if len(title) == 1 else [])]))

    def run(self) -> Listing:
        for row in self.grid.rows:
            fields = {role: text for role, index in self.columns.items() if (text := row.cells[index])}
            if reason := self.why_no_part(row, fields):
                self.listing.not_parts[row.number] = reason
            elif not self.joins_previous(row, fields):
                self.add(row, fields)
        for line, names in zip(self.listing.lines, self.listing.names, strict=True):
            self.settle_quantity(line, names)
        return self.listing

    def concern(self, row: int, concern: Message) -> None:
        self.listing.concerns.setdefault(concern.id, []).append(row)

    def why_no_part(self, row: Row, fields: dict[Role, str]) -> Message | None:
        if designators.usual(fields.get("designators", "")):
            return None
        filled = [cell for cell in row.cells if cell]
        if _RULER.fullmatch("".join(filled)):
            return msg("A ruled line.")
        if self.bulleted:
            return None if _BULLET.match(filled[0]) else _NOTE
        words = [cell for cell in filled if not cells.NUMERIC.fullmatch(cell) and not _RULER.fullmatch(cell)]
        numbered = any(character.isdigit() for character in fields.get("mpn", "") + fields.get("supplier_part", ""))
        amount = cells.quantity(fields.get("quantity", ""))
        if not (numbered and len(words) > 1) and self.is_total(row, words[:2], amount):
            return _TOTAL
        if not words and not (numbered and (amount is not None or not self.counted)):
            return _TOTAL
        if amount is None and (
            cells.NOTE.fullmatch(filled[0]) or (len(filled) > 1 and cells.LABEL.fullmatch(filled[0]))
        ):
            return _NOTE
        if len(filled) == 2 and cells.LABEL.fullmatch(filled[0]):
            self.concern(row.number, _MAYBE_PART)
            return _NOTE
        underlined = self.wide and row.number in self.underlined and not re.search(r"\d", filled[0])
        if len(filled) == 1 and (underlined or cells.LABEL.fullmatch(filled[0])):
            self.section_off = _is_off_heading(filled[0])
            return _HEADING
        if self.wide and (len(filled) == 1 or (len(words) == 1 and set(filled) == {words[0], "0"} and amount is None)):
            return self.why_no_lone_part(row, fields, words[0] if words else filled[0])
        if amount is None and fields.keys().isdisjoint(_NAMING):
            if len(words) > 2:
                self.concern(row.number, _MAYBE_PART)
            return _NOTE
        return None

    def is_total(self, row: Row, words: list[str], amount: Decimal | None) -> bool:
        plain = any(map(cells.TOTAL.fullmatch, words))
        if not plain and not any(map(cells.LIKE_TOTAL.fullmatch, words)):
            return False
        if amount and (len(words) > 1 or not plain):
            self.concern(row.number, _MAYBE_PART)
        return plain or not amount or amount >= len(self.listing.lines) > 1

    def why_no_lone_part(self, row: Row, fields: dict[Role, str], text: str) -> Message | None:
        """One cell alone is a section's heading, or a part about which little is said."""
        if fields.keys() & {"mpn", "supplier_part"} and cells.is_part_number(text):
            return None
        if "designators" in fields and self.wants_designators():
            return None
        self.section_off = _is_off_heading(text)
        if self.section_off or fields.keys().isdisjoint(_NAMING):
            return _HEADING
        if not self.counted and not text.isupper():
            return None
        set_apart = not self.listing.lines or row.number > self.listing.lines[-1].row + 1
        if not (set_apart or _CATEGORY.search(text)) or re.search(r"\d", text):
            self.concern(row.number, _MAYBE_PART)
        return _HEADING

    def wants_designators(self) -> bool:
        return bool(self.listing.lines) and self.listing.lines[-1].designators.endswith(",")

    def joins_previous(self, row: Row, fields: dict[Role, str]) -> bool:
        """Whether the row only adds to the line above: more designators, or another source for its part."""
        if not self.listing.lines:
            return False
        previous, names = self.listing.lines[-1], self.listing.names[-1]
        if fields.get("designators", "") in ("", previous.designators) and any(
            map(cells.SUBSTITUTE.fullmatch, row.cells)
        ):
            self.note_alternative(row, fields.get("mpn") or " ".join(fields.values()))
            return True
        if "quantity" in fields:
            return False
        news = {role for role, text in fields.items() if text != getattr(previous, role, None)}
        if news == {"designators"} and (
            self.wants_designators() or len(names) * self.boards < (cells.quantity(previous.quantity_text) or 0)
        ):
            previous.designators = f"{previous.designators.rstrip(',')},{fields['designators']}"
            names += designators.expand(fields["designators"])
            self.listing.not_parts[row.number] = msg("More designators for row %(row)s.", row=previous.row)
            return True
        if self.counted and fields.keys() <= {"mpn", "manufacturer", "supplier_part"} and (names or previous.value):
            self.note_alternative(row, " ".join(fields.values()))
            return True
        return False

    def note_alternative(self, row: Row, part: str) -> None:
        previous = self.listing.lines[-1]
        previous.doubts.append(msg("Row %(row)s gives an alternative: %(part)s.", row=row.number, part=part))
        self.listing.skipped[row.number] = msg("An alternative to the part in row %(row)s.", row=previous.row)
        self.concern(row.number, _MAYBE_PART)

    def add(self, row: Row, fields: dict[Role, str]) -> None:
        texts: dict[str, Any] = {role: " ".join(fields[role].split()) for role in _TEXTS if role in fields}
        for role in ("mpn", "manufacturer", "supplier_part"):
            if role in texts and cells.PLACEHOLDER.fullmatch(texts[role]):
                del texts[role]
        line = Line(
            sheet=self.grid.sheet.name,
            row=row.number,
            columns=self.sources,
            quantity_text=fields.get("quantity", ""),
            **texts,
        )
        if self.prose:
            self.split_prose(line)
        elif fields.keys().isdisjoint(_NAMING):
            self.concern(row.number, _MISALIGNED)
            line.description = " ".join(cell for cell in row.cells if cell and not cells.NUMERIC.fullmatch(cell))
        elif any(row.cells[self.unheaded :]):
            self.concern(row.number, _MISALIGNED)
        if line.mpn:
            self.check_mpn(line)
        if row.number in self.grid.sheet.withdrawn:
            line.doubts.append(_WITHDRAWN)
            self.concern(row.number, _WITHDRAWN)
        if self.divisor is not None and (divisor := cells.quantity(row.cells[self.divisor])):
            self.divisors[row.number] = divisor
        self.settle_dnp(line, row, fields)
        self.listing.lines.append(line)
        self.listing.names.append(designators.expand(fields.get("designators") or line.designators))

    def split_prose(self, line: Line) -> None:
        if self.bulleted:
            line.description = _BULLET.sub("", line.description, count=1)
        if counted := _COUNTED.fullmatch(line.description):
            line.quantity_text, line.description = counted.groups()
            line.columns["quantity"] = self.letters[0]
        elif self.led and (led := designators.leading(line.description)):
            line.designators, line.description = led
            line.columns["designators"] = self.letters[0]

    def check_mpn(self, line: Line) -> None:
        if cells.INSTEAD_OF_MPN.fullmatch(line.mpn):
            self.concern(line.row, _WORDS_FOR_MPN)
            line.mpn, line.description = "", "; ".join(filter(None, (line.description, line.mpn)))
            return
        if line.mpn.endswith("-ND"):
            doubt = msg("%(mpn)s looks like a distributor's number, not the manufacturer's.", mpn=line.mpn)
        elif _ROUNDED.fullmatch(line.mpn):
            doubt = msg("%(mpn)s is a part number that a spreadsheet has rounded. Ask for it in full.", mpn=line.mpn)
        elif line.mpn.startswith("http") or line.mpn.replace(" ", "").isalpha() or " or " in line.mpn:
            doubt = msg("%(mpn)s does not look like one part number.", mpn=line.mpn)
        else:
            return
        line.doubts.append(doubt)
        self.concern(line.row, _ODD_MPN)

    def settle_dnp(self, line: Line, row: Row, fields: dict[Role, str]) -> None:
        flag, fitted = fields.get("dnp", ""), fields.get("fitted", "")
        wording: Role = "value" if "value" in self.columns else "description"
        if flag and not (cells.NO.fullmatch(flag) or cells.FITTED.fullmatch(flag) or flag in "-~"):
            self.leave_off(line, self.columns["dnp"], flag, sure=bool(cells.YES.fullmatch(flag) or _is_mark(flag)))
        elif fitted and (
            cells.NO.fullmatch(fitted) or cells.TERSE_NOTE.fullmatch(fitted) or cells.LEAVE_OFF.search(fitted)
        ):
            self.leave_off(line, self.columns["fitted"], fitted, sure=True)
        elif marked := self.marked(row):
            index, text = marked
            if cells.CONDITION.search(text) and len(text.split()) > 2:
                line.doubts.append(msg("Check whether this part is fitted: “%(text)s”.", text=text))
                self.concern(line.row, _MAYBE_DNP)
            else:
                self.leave_off(line, index, text, sure=len(text) < 25)
        elif self.section_off:
            line.dnp = True
            self.concern(line.row, _MAYBE_DNP)
        elif cells.TERSE_LEAVE_OFF.fullmatch(fields.get(wording, "")) and not line.designators.startswith(("S", "K")):
            self.leave_off(line, self.columns[wording], fields[wording], sure=False)
        elif terse := [index for index in self.notes if cells.TERSE_NOTE.fullmatch(row.cells[index])]:
            self.leave_off(line, terse[0], row.cells[terse[0]], sure=False)
        elif cells.quantity(line.quantity_text) == 0:
            self.leave_off(line, self.columns["quantity"], line.quantity_text, sure=False)

    def marked(self, row: Row) -> tuple[int, str] | None:
        if not cells.LEAVE_OFF_HINT.search("\n".join(row.cells).lower()):
            return None
        found = ((index, row.cells[index]) for index in self.remarks if cells.LEAVE_OFF.search(row.cells[index]))
        return min((each for each in found if "://" not in each[1]), key=lambda each: len(each[1]), default=None)

    def leave_off(self, line: Line, index: int, text: str, *, sure: bool) -> None:
        line.dnp = True
        line.columns["dnp"] = self.letters[index]
        if not sure:
            line.doubts.append(msg("“%(text)s” was read as do not populate.", text=text))
            self.concern(line.row, _MAYBE_DNP)

    def settle_quantity(self, line: Line, names: list[str]) -> None:
        text = line.quantity_text
        if not text:
            self.count_designators(line, names)
            return
        amount = cells.quantity(text)
        if len(text) > 4 and cells.has_unclear_separator(text):
            # The designators can tell one from a thousand; nothing else in the row can.
            readings = (Decimal(text.replace(",", ".")), Decimal(re.sub("[.,]", "", text)))
            amount = next((each for each in readings if each == len(names) * self.boards), None)
        if amount is None:
            self.concern(line.row, _ODD_QUANTITY)
            line.question = msg(
                "Row %(row)s, column %(column)s: “%(text)s” is not a clear quantity. Enter the number per board.",
                row=line.row,
                column=line.columns["quantity"],
                text=text,
            )
            return
        boards = self.boards * self.divisors.get(line.row, 1)
        line.quantity = amount if boards == 1 else Decimal(f"{round(amount / boards, 4).normalize():f}")
        if names and line.quantity != len(names) and not line.dnp:
            self.concern(line.row, _MISCOUNTED)
            line.doubts.append(
                msg("The quantity is %(stated)s, but the designators count %(n)s.", stated=line.quantity, n=len(names))
            )

    def count_designators(self, line: Line, names: list[str]) -> None:
        if "quantity" in self.columns:
            self.concern(line.row, _NO_QUANTITY)
            if not designators.plausible(line.designators):
                return
            line.doubts.append(msg("The quantity cell is empty, so the designators were counted."))
        elif self.counted and (not names or re.search(r"\d-|\.\.|…| ", "|".join(names)) or "(" in line.designators):
            self.concern(line.row, _ODD_DESIGNATORS)
        if names:
            line.quantity = Decimal(len(names))
            line.columns["quantity"] = line.columns["designators"]


def _is_mark(text: str) -> bool:
    return bool(cells.LEAVE_OFF.fullmatch(text) or cells.TERSE_NOTE.fullmatch(text))


def _is_off_heading(text: str) -> bool:
    return len(text) < 60 and bool(cells.LEAVE_OFF.search(text)) and not cells.CONDITION.search(text)
