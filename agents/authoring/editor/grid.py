"""The rules as the form holds them. Every button posts the whole table, so the editor needs no script.

Each cell is posted as FEEL, and as an operator with plain values. The FEEL stays as it is unless those were changed.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.utils.translation import gettext

from agents.authoring.editor import pickers, plain_cells
from agents.authoring.editor.columns import Column
from agents.authoring.editor.plain_cells import FORMULA, Entry
from approvals import dmn, feel
from ledger.messages import msg, render
from ledger.refusals import RefusalError

MAX_RULES = 500
MAX_CELL = 2000
_FIELDS = ("rule", "note", "cell")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Word processors and Chinese keyboards type these for FEEL's own quotes.
_CURLY = str.maketrans("“”„", '"""')


class Unread(NamedTuple):
    """Controls that make no FEEL yet, and why."""

    entry: Entry
    fault: str


class Row(NamedTuple):
    """`unread` goes by a column's index. The rule has what such a cell held before."""

    rule: dmn.Rule
    unread: Mapping[int, Unread] = {}

    @property
    def note(self) -> str:
        """A shipped one is in the reader's language."""
        return gettext(self.rule.annotation) if self.rule.annotation else ""


class Grid:
    def __init__(self, table: dmn.Table, columns: Sequence[Column]) -> None:
        self.table, self.columns = table, columns
        self.pickers = [*map(pickers.of, columns)]
        self._operators = [*map(plain_cells.operators, columns)]
        self._entry_of = cache(lambda index, text: plain_cells.entry_of(columns[index], text))

    def read(self, posted: QueryDict) -> list[Row]:
        ids, notes, cells = (_texts(posted, name) for name in _FIELDS)
        inputs, width = len(self.table.inputs), len(self.columns)
        if len(notes) != len(ids) or len(cells) != width * len(ids) or len(ids) > MAX_RULES:
            raise BadRequest("The rules do not fit the table.")
        # A note that was only shown in translation has not been changed.
        shipped = {Row(rule).note: rule.annotation for rule in self.table.rules}
        rows = []
        for at, (identifier, note) in enumerate(zip(ids, notes, strict=True)):
            texts = [each if '"' in each else each.translate(_CURLY) for each in cells[at * width : (at + 1) * width]]
            unread = {}
            for index, text in enumerate(texts):
                entry = self._posted(posted, at, index)
                if entry.operator == FORMULA or entry == self._entry_of(index, text):
                    continue
                try:
                    texts[index] = self._written(index, entry)
                except RefusalError as refusal:
                    unread[index] = Unread(entry, render(refusal.message, gettext))
            conditions = tuple(each or "-" for each in texts[:inputs])
            rows.append(Row(dmn.Rule(identifier, conditions, tuple(texts[inputs:]), shipped.get(note, note)), unread))
        return rows

    def rearranged(self, rows: Sequence[Row], button: str) -> list[Row]:
        """The rows after a button such as `add` or `up:3`, where 3 is a rule's number. Any other leaves them be."""
        changed = list(rows)
        verb, _, number = button.partition(":")
        at = {str(index + 1): index for index in range(len(rows))}.get(number)
        has_room = len(rows) < MAX_RULES
        if verb == "add" and has_room:
            results = tuple("null" if each.may_be_blank else "" for each in self.columns if each.is_output)
            changed.insert(self.place_to_add(rows), Row(dmn.Rule("", ("-",) * len(self.table.inputs), results)))
        elif at is None:
            pass
        elif verb == "copy" and has_room:
            changed.insert(at + 1, rows[at]._replace(rule=replace(rows[at].rule, id="")))
        elif verb == "remove":
            del changed[at]
        elif verb in ("up", "down"):
            changed.insert(max(at - 1, 0) if verb == "up" else at + 1, changed.pop(at))
        return changed

    def place_to_add(self, rows: Sequence[Row]) -> int:
        """Below a rule that takes everything, a new one would never be reached."""
        return len(rows) - (self.table.hit_policy == "FIRST" and bool(rows) and takes_all(rows[-1].rule))

    def controls(self, at: int, row: Row, faults: Mapping[tuple[int, int], str]) -> list[dict[str, Any]]:
        """The context of `admin/editor/cell.html`, for each cell of the row that stands `at` this index."""
        found = []
        for index, text in enumerate((*row.rule.inputs, *row.rule.outputs)):
            column, picker, operators = self.columns[index], self.pickers[index], self._operators[index]
            entry = row.unread[index].entry if index in row.unread else self._entry_of(index, text)
            takes = {each.takes for each in operators.values()}
            # One box more than there are values, and two for a range.
            boxes = max(len(entry.values) + (None in takes), *(each or 0 for each in takes))
            values = [*entry.values, *[""] * (boxes - len(entry.values))]
            found.append(
                {
                    "column": column,
                    "text": text,
                    "operator": entry.operator,
                    "operators": operators.items(),
                    "values": [(each, picker.names.get(each)) for each in values],
                    "picker": picker,
                    "box": "date" if column.kind is feel.Date else "text",
                    "index": str(index),
                    "at": f"{at}.{index}",
                    "name": gettext("Rule %(number)s: %(column)s") % {"number": at + 1, "column": column.label},
                    "fault": faults.get((at, index)),
                }
            )
        return found

    def in_words(self, rule: dmn.Rule) -> list[str]:
        return [*map(plain_cells.in_words, self.columns, (*rule.inputs, *rule.outputs))]

    def _posted(self, posted: QueryDict, row: int, index: int) -> Entry:
        name = posted.get(f"operator.{row}.{index}", FORMULA)
        if (operator := self._operators[index].get(name)) is None:
            raise BadRequest("The operator does not fit its column.")
        # The boxes that an operator does not take are hidden, and may still hold something.
        return Entry(name, tuple(filter(None, _texts(posted, f"value.{row}.{index}")[: operator.takes])))

    def _written(self, index: int, entry: Entry) -> str:
        entry = entry._replace(values=tuple(map(self.pickers[index].value_of, entry.values)))
        if len(text := plain_cells.text_of(self.columns[index], entry)) > MAX_CELL:
            raise RefusalError(msg("This is too much for one cell. Copy the rule, and share the values out."))
        return text


def takes_all(rule: dmn.Rule) -> bool:
    return all(cell in ("", "-") for cell in rule.inputs)


def _texts(posted: QueryDict, name: str) -> list[str]:
    texts = [_CONTROL.sub("", each).strip() for each in posted.getlist(name)]
    if any(len(each) > MAX_CELL for each in texts):
        raise BadRequest("The rules do not fit the table.")
    return texts
