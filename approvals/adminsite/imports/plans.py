"""What importing a sheet would do, row by row. A blank cell leaves a record's value as it is."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import models

from approvals.adminsite.imports.headers import Layout
from approvals.adminsite.imports.targets import Target
from ledger.db import twins
from ledger.dictionary import Column, Values
from ledger.messages import Text, msg
from ledger.refusals import RefusalError
from ledger.releases import renames
from ledger.spreadsheets import Row, Struck
from ledger.text import spellings

MAX_ROWS = 50_000
_FOOTER = re.compile(r"((grand |sub)?totals?|sum|合计|总计|小计)\b[\W\d]*(rows|records|items)?\W*", re.I)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
_CELL_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|##+)")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f\ufffd]")
_PUNCTUATION = re.compile(r"[\W_]")
_NO_VALUE = frozenset({"-", "–", "—", "n/a", "null", "\\n"})


class Fault(NamedTuple):
    """`row` is 0, or `column` empty, where the fault is in no one row or column."""

    row: int
    column: str
    value: str
    remedy: Text


class Line(NamedTuple):
    """A row that changes something. `current` is None for a new record."""

    row: Row
    values: Values
    current: Values | None


@dataclass
class Plan:
    layout: Layout
    lines: list[Line] = field(default_factory=list)
    unchanged: int = 0
    skipped: list[tuple[int, Text]] = field(default_factory=list)
    warnings: list[tuple[int, Text]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def created(self) -> int:
        return sum(line.current is None for line in self.lines)

    @property
    def updated(self) -> int:
        return len(self.lines) - self.created

    @property
    def digest(self) -> str:
        """Of what the preview shows, so that nothing else is imported."""
        shown = json.dumps([(line.values, line.current) for line in self.lines], sort_keys=True)
        return hashlib.sha256(shown.encode()).hexdigest()

    def fault(self, row: Row, name: str, remedy: Text) -> None:
        index = next((index for index, each in self.layout.fields.items() if each == name), None)
        if index is None:
            self.faults.append(Fault(row.number, "", "", remedy))
        else:
            written = self.layout.arrangement.origins.get((row.number, name, row.cell(index)), index)
            self.faults.append(Fault(row.number, self.layout.label(written), row.cell(index), remedy))


def draw(target: Target, layout: Layout, user: User) -> Plan:
    plan = Plan(layout)
    plan.faults += (Fault(0, "", "", remedy) for remedy in _unusable(target, layout))
    if not plan.faults:
        _Drawing(target, plan, user).read()
    return plan


def _unusable(target: Target, layout: Layout) -> Iterator[Text]:
    chosen = [*layout.fields.values(), *layout.fixed.keys() - set(layout.fields.values())]
    for name, column in target.columns.items():
        if name in target.table.key[:-1] and column.required and name not in chosen:
            yield msg("No column is read as %(field)s. Choose one, or type it below for all rows.", field=column.label)
        elif name in target.table.key and name not in chosen:
            yield msg("No column is read as %(field)s, which tells the records apart. Choose one.", field=column.label)
        if chosen.count(name) > 1:
            yield msg("Two columns are read as %(field)s. Choose one of them.", field=column.label)
    if not (rows := len(layout.body)):
        yield msg("There are no rows below the header. Fill some in, or choose another sheet.")
    if rows > MAX_ROWS:
        yield msg("There are more than %(limit)s rows. Split the file.", limit=f"{MAX_ROWS:,}")


class _Drawing:
    def __init__(self, target: Target, plan: Plan, user: User) -> None:
        self._target, self._plan, self._user, self._table = target, plan, user, target.table
        self._records: dict[str, Values] = {}
        self._seen: dict[str, Line] = {}
        self._dates = {
            name: spellings.settled_dates(row.cell(index) for row in plan.layout.body)
            for index, name in plan.layout.fields.items()
            if target.columns[name].kind == "date"
        }

    def read(self) -> None:
        layout, cleaned = self._plan.layout, list[tuple[Row, Values]]()
        for written in layout.body:
            row = layout.sheet.without_struck(written)
            cells = {name: row.cell(index) for index, name in layout.fields.items()}
            if reason := self._withdrawal(row) or self._reason_to_skip(row, cells):
                self._plan.skipped.append((row.number, reason))
                continue
            if struck := [each.text for each in self._struck(row).values()]:
                reason = msg("This is struck through, and was not read: %(texts)s.", texts=struck)
                self._plan.skipped.append((row.number, reason))
            typed = {name: text for name, text in layout.fixed.items() if not cells.get(name)}
            if values := self._cleaned(row, cells | typed):
                cleaned.append((row, values))
        self._load_records([values for _row, values in cleaned])
        for row, values in cleaned:
            self._place(row, values)
        self._find_lookalikes()
        for index, name, remedy in self._target.dangling([line.values for line in self._plan.lines]):
            self._plan.fault(self._plan.lines[index].row, name, remedy)
        self._warn_of_near_twins()
        self._plan.faults.sort(key=lambda fault: fault.row)
        self._plan.skipped.sort(key=lambda skipped: skipped[0])

    def _load_records(self, rows: list[Values]) -> None:
        """Those that a row may mean, however it is spelt."""
        given = {(name, str(values[name])) for values in rows for name in self._table.key}
        wanted = {(name, form(text)) for name, text in given for form in (_loose, _bare)}
        found = self._target.records_like(
            rows, lambda name, text: (name, _loose(text)) in wanted or (name, _bare(text)) in wanted
        )
        self._records = {self._table.key_text(record): record for record in found}

    def _struck(self, row: Row) -> dict[str, Struck]:
        fields, struck = self._plan.layout.fields, self._plan.layout.sheet.struck.get(row.number, {})
        return {fields[index]: each for index, each in struck.items() if index in fields}

    def _withdrawal(self, row: Row) -> Text:
        if row.number in self._plan.layout.sheet.hidden_rows:
            return msg("It is hidden. To import it, show it and upload the file again.")
        if any(each.whole and name in (*self._table.key, "name") for name, each in self._struck(row).items()):
            return msg("It is struck through.")
        return ""

    def _reason_to_skip(self, row: Row, cells: dict[str, str]) -> Text:
        filled = [cell for cell in row.cells if cell]
        if row.cells == self._plan.layout.header.cells:
            return msg("It repeats the header.")
        if not any(cells.values()):
            return self._plan.layout.arrangement.skipped.get(row.number, msg("The columns that are read are empty."))
        if _FOOTER.fullmatch(filled[0]) and not any(re.search(r"[^\W\d]", cell) for cell in filled[1:]):
            return msg("It is a total.")
        return ""

    def _cleaned(self, row: Row, cells: dict[str, str]) -> Values | None:
        values, faults = {}, len(self._plan.faults)
        if any(row.cells[len(self._plan.layout.header.cells) :]):
            remedy = msg("The row has more cells than the header. Name the column, or put text with commas in quotes.")
            self._plan.fault(row, "", remedy)
        for name, text in cells.items():
            column = self._target.columns[name]
            if text.casefold() in _NO_VALUE or not text:
                if name in self._table.key:
                    self._plan.fault(row, name, msg("It cannot be empty. Fill it in."))
            elif _CELL_ERROR.fullmatch(text):
                self._plan.fault(row, name, msg("This is a formula's error. Put the value in its place."))
            elif column.is_string and _ROUNDED.fullmatch(text):
                self._plan.fault(row, name, msg("The spreadsheet has rounded this. Export the column again as text."))
            elif _CONTROL.search(text):
                self._plan.fault(row, name, msg("It holds a character that is not text. Type it again."))
            else:
                try:
                    values[name] = self._target.clean(
                        column, self._dates.get(name, {}).get(text) or _tidied(column, text)
                    )
                except RefusalError as refusal:
                    self._plan.fault(row, name, refusal.message)
        return values if len(self._plan.faults) == faults else None

    def _place(self, row: Row, values: Values) -> None:
        key = self._table.key_text(values)
        line = Line(row, values, self._records.get(key))
        first = self._seen.setdefault(key, line)
        if first is not line:
            self._repeated(line, first)
        elif line.current and values.items() <= line.current.items():
            self._plan.unchanged += 1
        elif objections := [*self._objections(line), *self._target.objections(self._user, values, line.current)]:
            for name, objection in objections:
                self._plan.fault(row, name, objection)
        else:
            self._plan.lines.append(line)

    def _objections(self, line: Line) -> Iterator[tuple[str, Text]]:
        for name, column in self._target.columns.items():
            new, old = line.values.get(name), (line.current or {}).get(name)
            if line.current is None and column.required and new is None:
                yield name, msg("A new record needs its %(field)s. Fill it in.", field=column.label)
            elif column.is_string and old and new != old and old.isdecimal() and new in _as_read(old):
                yield name, msg("This is %(code)s, read as a number. Export the column again as text.", code=old)

    def _find_lookalikes(self) -> None:
        """A key that lost its zeros, or changed its capitals, would make a twin of the record that was meant."""
        absent = [record for key, record in self._records.items() if key not in self._seen]
        alike = {self._loose_key(record): record for record in absent}
        exact = {twins.folded(self._table, record): record for record in self._records.values()}
        new: dict[tuple[Any, ...], Line] = {}
        kept = []
        for line in self._plan.lines:
            spelling = twins.folded(self._table, line.values)
            if line.current is not None:
                kept.append(line)
            elif self._table.refuse_twins and spelling in exact:
                remedy = msg(
                    "“%(existing)s” exists already. Use that spelling, or give this record a distinct name.",
                    existing=self._table.key_label(exact[spelling]),
                )
                self._plan.fault(line.row, self._table.key[-1], remedy)
            elif twin := alike.get(self._loose_key(line.values)):
                remedy = msg(
                    "“%(existing)s” exists already. Use that spelling, with any leading zeros."
                    " If this is another record, add it in admin.",
                    existing=self._table.key_label(twin),
                )
                self._plan.fault(line.row, self._table.key[-1], remedy)
            elif self._table.refuse_twins and (first := new.setdefault(spelling, line)) is not line:
                self._repeated(line, first)
            else:
                kept.append(line)
        self._plan.lines = kept

    def _warn_of_near_twins(self) -> None:
        """A new record may be one that is punctuated otherwise, or was renamed. Only a person can tell."""
        label = self._table.key_label
        known = {self._bare_key(record): record for record in self._records.values()}
        renamed = {self._bare_key(old): present for old, present in renames.former_keys(self._table)}
        for line in (each for each in self._plan.lines if each.current is None):
            key = self._bare_key(line.values)
            if (other := known.setdefault(key, line.values)) is not line.values:
                warning = msg(
                    "“%(new)s” would be added beside “%(other)s”. If they are the same, spell it so in the file.",
                    new=label(line.values),
                    other=label(other),
                )
                self._plan.warnings.append((line.row.number, warning))
            elif key in renamed:
                warning = msg(
                    "“%(new)s” was renamed to “%(other)s”, and would be added again."
                    " If they are the same, use the new name in the file.",
                    new=label(line.values),
                    other=label(renamed[key]),
                )
                self._plan.warnings.append((line.row.number, warning))

    def _bare_key(self, values: Values) -> tuple[str, ...]:
        return tuple(_bare(str(part)) for part in self._table.flat_key(values))

    def _repeated(self, line: Line, first: Line) -> None:
        if first.values == line.values | {name: first.values[name] for name in self._table.key}:
            self._plan.skipped.append((line.row.number, msg("It repeats row %(row)s.", row=first.row.number)))
        else:
            remedy = msg("Row %(row)s is the same record, with other values. Merge the two.", row=first.row.number)
            self._plan.fault(line.row, self._table.key[-1], remedy)

    def _loose_key(self, values: Values) -> tuple[str, ...]:
        return tuple(_loose(str(part)) for part in self._table.flat_key(values))


def _tidied(column: Column, text: str) -> str:
    """A line break that wraps a cell is no part of a name."""
    one_line = isinstance(column.field, models.CharField)
    return unicodedata.normalize("NFC", re.sub(r"\s*[\t-\r]\s*", " ", text) if one_line else text)


def _loose(text: str) -> str:
    return _as_number(spellings.name(text))


def _bare(text: str) -> str:
    return _PUNCTUATION.sub("", spellings.loose_name(text))


def _as_number(code: str) -> str:
    """What is left of a code that a spreadsheet took for a number."""
    return code.removesuffix(".0").lstrip("0")


def _as_read(code: str) -> tuple[str, str]:
    return _as_number(code), f"{_as_number(code)}.0"
