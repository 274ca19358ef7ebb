"""Importing a table of lines from a spreadsheet."""

import re
from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

from agents.protocol.actions import Ask
from agents.protocol.situation import FileView
from agents.steps import files
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from agents.steps.tables import ACTIVE, Table
from approvals.cards.bodies import CardField, Fact, Option, Preview
from approvals.cases.outputs import ResultRow
from approvals.shapes import Values
from ledger import spreadsheets
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError
from ledger.spreadsheets import Row, Sheet
from ledger.text import spellings

_ROWS_SEARCHED, _ROWS_SHOWN, _MOST_NAMED = 30, 8, 20
_ADD = msg("Add the file with the rows, as Excel or CSV.")
_TOTAL = re.compile(r"((sub|grand) ?)?total|sum|summe|gesamt|合计|总计|小计", re.IGNORECASE)


class _Found(NamedTuple):
    """`columns` has the index of each field's column."""

    file: FileView
    sheet: Sheet
    header: Row
    columns: dict[str, int]


class ImportSheet(Step):
    title: ClassVar[Message] = msg("Import a sheet")
    help: ClassVar[Message] = msg("Reads lines from an Excel or CSV file, by its headings. A later file replaces them.")
    results: ClassVar[tuple[str, ...]] = ("rows",)
    adds_rows: ClassVar[bool] = True
    asks_again: ClassVar[bool] = True

    kind: Literal["import_sheet"] = "import_sheet"
    table: str = setting(msg("Table of lines"), None, "table", min_length=1)
    columns: dict[str, list[str]] = setting(
        msg("Other headings"),
        msg("For a field, the headings that its column may have besides its name and its label."),
        "text",
        keys="field",
        default={},
    )

    def given(self, scope: Scope) -> str:
        return files.ARRIVED

    def implies(self, scope: Scope) -> Values:
        return files.watched_by(scope.id)

    def names(self, scope: Scope) -> dict[str, list[str]]:
        return {self.table: [*self.columns]}

    def gives(self, scope: Scope) -> dict[str, list[str]]:
        taken = scope.given_elsewhere(self.table) - self.columns.keys()
        return {self.table: [name for name in scope.tables[self.table].fields if name not in taken]}

    def faults(self, scope: Scope) -> Iterator[Finding]:
        if not scope.tables[self.table].counter:
            yield (
                ("table",),
                msg(
                    "`%(table)s` is not a table of lines. Bind all of its key but the line's number.", table=self.table
                ),
            )

    def run(self, run: Run) -> Outcome:
        table, memory = run.scope.tables[self.table], run.memory
        pending, seen = memory.pop("pending", {}), memory.setdefault("seen", [])
        if pending and not pending["asks"] and run.was_taken:
            seen.append(pending["file"])
        if run.answer and not pending:
            memory["was_offered"] = True
        if found := self._newest(run, table):
            if is_mapped := bool(run.answer and pending == {"file": found.file.id, "asks": True}):
                chosen = run.answer.values if run.answer else {}
                found = found._replace(columns={name: int(index) for name, index in chosen.items() if index})
            needed = {name for name in self.gives(run.scope)[self.table] if table.columns[name].required}
            asks = not (is_mapped or (found.columns and needed <= found.columns.keys()))
            memory["pending"] = {"file": found.file.id, "asks": asks}
            return self._ask_columns(run, table, found) if asks else self._import(run, table, found)
        count = run.situation.draft[self.table].rows if self.table in run.situation.draft else 0
        is_open = run.must_ask_again or (run.situation.case.corrects and not (seen or memory.get("was_offered")))
        if count and not is_open:
            notes = [Fact.model_validate(each) for each in memory.get("left_out", [])]
            return Outcome(msg("Rows imported: %(count)s.", count=count), {"rows": count}, notes=notes)
        why = [Fact.model_validate(each) for each in memory.get("notes", [])[-3:]]
        prompt = msg("Add a file to replace the rows, or leave them as they are.") if count else _ADD
        return Outcome(prompt, then=files.asking(run, prompt, why, required=not count))

    def _newest(self, run: Run, table: Table) -> _Found | None:
        """The new file whose headings fit best. Once there are rows, only one that fits replaces them."""
        found, seen = [], run.memory["seen"]
        for file in (each for each in files.incoming(run) if each.id not in seen):
            try:
                sheets = spreadsheets.read(file.name, run.context.file(file.id))
            except RefusalError as refusal:
                seen.append(file.id)
                run.tell_approvers(files.unused(file, refusal.message))
                continue
            shown = [each for each in sheets if not each.hidden] or sheets
            headers = (
                _Found(file, each, row, self._columns(run, table, row))
                for each in shown
                for row in each.rows[:_ROWS_SEARCHED]
            )
            found.append(max(headers, key=_fit))
        best = max(reversed(found), key=lambda each: len(each.columns), default=None)
        if best and not best.columns and self.table in run.situation.draft and not run.answer:
            best = None
        for other in (each.file for each in found if each is not best):
            seen.append(other.id)
            run.tell_approvers(files.unused(other, msg("The rows come from another file.")))
        return best

    def _columns(self, run: Run, table: Table, row: Row) -> dict[str, int]:
        headings = {text: at for at, text in reversed(list(enumerate(map(spellings.bare, row.cells)))) if text}
        found: dict[str, int] = {}
        for name in self.gives(run.scope)[self.table]:
            words = map(spellings.bare, [*self.columns.get(name, []), table.columns[name].label.id, name])
            if free := [headings[each] for each in words if each in headings and headings[each] not in found.values()]:
                found[name] = free[0]
        return found

    def _ask_columns(self, run: Run, table: Table, found: _Found) -> Outcome:
        headings = found.header.cells
        options = [
            Option(value=str(at), label=text or spreadsheets.column_letter(at)) for at, text in enumerate(headings)
        ]
        fields = [
            CardField(
                key=name,
                label=table.columns[name].label,
                type="choice",
                options=options,
                value=str(found.columns[name]) if name in found.columns else None,
                required=table.columns[name].required,
            )
            for name in self.gives(run.scope)[self.table]
        ]
        below = [row.cells for row in found.sheet.rows if row.number > found.header.number][:_ROWS_SHOWN]
        prompt = msg("Which column holds what?")
        card = Ask(
            item=run.id,
            topic=run.id,
            prompt=prompt,
            fields=fields,
            basis=[Fact(label=msg("File"), value=found.file.name)],
            preview=Preview(header=[*headings], rows=[[*cells] for cells in below]),
        )
        return Outcome(prompt, then=card)

    def _import(self, run: Run, table: Table, found: _Found) -> Outcome:
        file, sheet, header, columns = found
        rows: list[ResultRow] = []
        left_out = []
        letters = {name: spreadsheets.column_letter(at) for name, at in columns.items()}
        for row in (each for each in sheet.rows if each.number > header.number and each.cells != header.cells):
            cells = {name: row.cell(at) for name, at in columns.items()}
            if _is_no_line(sheet, row) or not any(cells.values()):
                left_out.append(row.number)
                continue
            # A required field that is blank is left for the checks to name.
            patch = {name: text for name, text in cells.items() if text or not table.columns[name].required}
            rows.append(
                {
                    "key": {table.counter: len(rows) + 1},
                    "patch": patch,
                    "source": {"file": file.id, "sheet": sheet.name, "row": row.number},
                    "columns": letters,
                }
            )
        if not rows:
            run.memory["seen"].append(run.memory.pop("pending")["file"])
            run.tell_approvers(files.unused(file, msg("It has no rows below its headings.")))
            return Outcome(msg("%(file)s has no rows.", file=file.name), again=True)
        unread = [text for at, text in enumerate(header.cells) if text and at not in columns.values()]
        remarks = ((msg("Columns not imported"), unread), (msg("Rows not imported"), left_out))
        run.memory["left_out"] = [Fact(label=label, value=_listed(found)).stored() for label, found in remarks if found]
        return Outcome(
            msg("%(file)s was read. Rows: %(count)s.", file=file.name, count=len(rows)),
            rows={self.table: _with_retired(run, table, rows)},
            replace=True,
            clash_topic=f"{run.id}_changes",
            again=True,
            instead=files.asking(run, msg("Correct the file, and add it again."), []),
        )


def _with_retired(run: Run, table: Table, rows: list[ResultRow]) -> list[ResultRow]:
    """A correction retires the released rows that the new file lacks. Dropping them would leave them on file."""
    if not (run.situation.case.corrects and ACTIVE in table.columns):
        return rows
    surplus = (row for row in run.drafted(table.address) if row[table.counter] > len(rows))
    retired: list[ResultRow] = [{"key": table.own_key(row), "patch": {ACTIVE: False}} for row in surplus]
    for row in rows:
        row["patch"][ACTIVE] = True
    return rows + retired


def _is_no_line(sheet: Sheet, row: Row) -> bool:
    """Whether it is hidden, struck through or a total."""
    is_struck = any(each.whole for each in sheet.struck.get(row.number, {}).values())
    first = next(filter(None, row.cells), "").strip(":： ")
    return row.number in sheet.hidden_rows or is_struck or bool(_TOTAL.fullmatch(first))


def _fit(found: _Found) -> tuple[int, int]:
    """With no known heading, the first of the widest rows is taken for the header."""
    return len(found.columns), 0 if found.columns else sum(map(bool, found.header.cells))


def _listed(values: list[str] | list[int]) -> Text:
    return ", ".join(map(str, values[:_MOST_NAMED])) + " …" * (len(values) > _MOST_NAMED)
