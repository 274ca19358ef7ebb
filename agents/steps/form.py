"""A person fills in a record and its lines."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar, Literal

from agents.protocol.actions import Entry, EntrySection
from agents.steps import expressions, files
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from agents.steps.tables import ACTIVE, Table, is_blank
from approvals.cards.bodies import Fact
from approvals.cases.outputs import ResultRow
from approvals.shapes import Values
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

_PAGES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")


class Form(Step):
    title: ClassVar[Message] = msg("Fill in a form")
    help: ClassVar[Message] = msg("A person fills in a record, and its lines if it has any.")
    by_person: ClassVar[bool] = True
    adds_rows: ClassVar[bool] = True
    asks_again: ClassVar[bool] = True

    kind: Literal["form"] = "form"
    table: str = setting(msg("Table"), None, "table", min_length=1)
    fields: list[str] = setting(msg("Fields"), msg("By default, all that no other step gives."), "field", default=[])
    required: list[str] = setting(
        msg("Also required"),
        msg("Fields that must be filled in, although the table does not say so."),
        "field",
        default=[],
    )
    lines: str = setting(msg("Table of lines"), None, "table", default="")
    line_fields: list[str] = setting(
        msg("Fields of a line"), msg("By default, all that no other step gives."), "field", of="lines", default=[]
    )
    blank_lines: int = setting(msg("Blank lines"), default=5, ge=1, le=20)
    values: dict[str, str] = setting(
        msg("Suggested values"),
        msg("A formula for each field that starts filled in."),
        "feel",
        keys="field",
        default={},
    )
    prompt: str = setting(msg("Heading"), msg("By default, the step's name."), "template", default="")

    def shown(self, scope: Scope) -> str:
        return expressions.listed(
            map(expressions.listed, (scope.displayed(expressions.in_template(self.prompt)), self.values.values()))
        )

    def implies(self, scope: Scope) -> Values:
        return {"items": {scope.id: {"needs": self._needed(scope)}}}

    def _needed(self, scope: Scope) -> list[str]:
        return [
            f"{address}.{name}"
            for address, names in self.gives(scope).items()
            for name in names
            if scope.tables[address].columns[name].required
        ]

    def names(self, scope: Scope) -> dict[str, list[str]]:
        return {self.table: [*self.fields, *self.required]} | ({self.lines: self.line_fields} if self.lines else {})

    def gives(self, scope: Scope) -> dict[str, list[str]]:
        chosen = {self.table: self.fields} | ({self.lines: self.line_fields} if self.lines else {})
        return {address: self._shown(scope, scope.tables[address], names) for address, names in chosen.items()}

    def _shown(self, scope: Scope, table: Table, chosen: list[str]) -> list[str]:
        """A required field that no other step gives is always there."""
        open_fields = [name for name in table.fields if name not in scope.given_elsewhere(table.address)]
        needed = [name for name in open_fields if not chosen or table.columns[name].required]
        return [*dict.fromkeys([*chosen, *needed, *(self.required if table.address == self.table else ())])]

    def faults(self, scope: Scope) -> Iterator[Finding]:
        if self.lines and not scope.tables[self.lines].counter:
            yield (
                ("lines",),
                msg(
                    "`%(table)s` is not a table of lines. Bind all of its key but the line's number.", table=self.lines
                ),
            )
        if self.lines and scope.tables[self.table].counter:
            yield (
                ("table",),
                msg("`%(table)s` is a table of lines itself, so the form cannot have further lines.", table=self.table),
            )
        shown = self.gives(scope)
        if not any(shown.values()):
            yield ("fields",), msg("The form has no field to fill in.")
        for name in self.values.keys() - set(shown[self.table]):
            yield ("values", name), msg("`%(name)s` is not on this form.", name=name)

    def run(self, run: Run) -> Outcome:
        is_filled = run.situation.answer(run.id) or (run.memory.get("from_input") and self.table in run.situation.draft)
        table, shown = run.scope.tables[self.table], self.gives(run.scope)
        wanted = [*(f"{address}.{name}" for address, names in shown.items() for name in names), *self.required]
        wanted += [f"required {each}" for each in self._needed(run.scope)]
        about_lines = self._about_lines(run)
        if not run.asks_for_more(wanted) and is_filled and not (run.must_ask_again or about_lines):
            return Outcome(msg("The form is filled in."))
        drafted = next(iter(run.drafted(self.table)), {})
        suggested = run.situation.case.input | {
            name: table.cell(name, value) for name, value in zip(self.values, run.shown[1], strict=True)
        }
        values = {name: suggested[name] for name in shown[self.table] if not is_blank(suggested.get(name))}
        is_fresh = not (is_filled or run.situation.case.corrects or table.counter)
        values = {name: value for name, value in values.items() if is_fresh and _is_untouched(table, drafted, name)}
        rows = self._lines_given(run, shown) if is_fresh else {}
        card = self._card(run, shown, drafted, values, has_rows=bool(rows))
        if about_lines:
            card = card.model_copy(update={"basis": [Fact(label=msg("Why"), value=about_lines)]})
        if is_fresh and self._is_complete(run, shown, values, rows):
            run.memory["from_input"] = True
            rows = {self.table: [{"key": {}, "patch": values}], **rows}
            return Outcome(msg("The form was filled in when the case was opened."), rows=rows, instead=card)
        return Outcome(msg("A form is to be filled in."), rows=rows, shows_rows=True, then=card)

    def _about_lines(self, run: Run) -> Message | None:
        """Why a form that has just been answered comes back."""
        table = run.scope.tables[self.lines or self.table]
        if not (run.answer and table.counter):
            return None
        if table.needed_by and not any(row[ACTIVE] for row in run.drafted(table.address)):
            return msg("Fill in at least one line.")
        # A card's keys for lines are `table.number.field`.
        last = max((int(key.split(".")[1]) for key in run.answer.values if key.count(".") == 2), default=0)
        if any(row[table.counter] == last for row in run.drafted(table.address)):
            return msg("The last line is filled in. Add more, or confirm the form as it is.")
        return None

    def _lines_given(self, run: Run, shown: dict[str, list[str]]) -> dict[str, list[ResultRow]]:
        """The lines that the case was opened with."""
        address = self.lines or self.table
        counter, names = run.scope.tables[address].counter, set(shown[address])
        if not counter or address in run.situation.draft:
            return {}
        lists = (each for each in run.situation.case.input.values() if isinstance(each, list) and each)
        given = next((each for each in lists if all(isinstance(row, dict) and names & row.keys() for row in each)), [])
        rows: list[ResultRow] = [
            {"key": {counter: number}, "patch": {name: row[name] for name in names & row.keys()}}
            for number, row in enumerate(given, 1)
        ]
        return {address: rows} if rows else {}

    def _is_complete(self, run: Run, shown: dict[str, list[str]], values: Values, rows: dict[str, Any]) -> bool:
        """Whether the new-case form has asked all of this already, and got it."""
        table, activity, given = run.scope.tables[self.table], run.scope.activity, run.situation.case.input
        needed = [name for name in shown[self.table] if table.columns[name].required or name in self.required]
        asked = activity.bundle.input_schema.get("properties", {})
        return (
            bool(given)
            and not (table.free_key or any(activity.manifest.tables[address].entry_only for address in shown))
            and all(name in asked for name in shown[self.table])
            and all(name in values for name in needed)
            and (not self.lines or self.lines in rows)
        )

    def _card(self, run: Run, shown: dict[str, list[str]], drafted: Values, values: Values, *, has_rows: bool) -> Entry:
        first, *lines = (run.scope.tables[address] for address in shown)
        if drafted and not first.counter:
            # A row that is drafted keeps its key. Another key would make a second row.
            values = values | first.own_key(drafted)
            shown = shown | {first.address: [name for name in shown[first.address] if name not in first.key]}
        sections = [
            section(table, shown[table.address], blank_rows=self.blank_lines if table.counter else 0)
            for table in (first, *lines)
        ]
        return Entry(
            item=run.id,
            topic=run.id,
            prompt=expressions.filled(self.prompt, run.shown[0]) if self.prompt else run.scope.label,
            **sections[0].model_dump(exclude={"values"}),
            values=values,
            require=self.required,
            new=bool(first.free_key) and not drafted,
            also=sections[1:],
            basis=run.basis(*files.words(run)),
            document=_document(run),
            from_result=run.context.call_id if has_rows else "",
        )


def section(table: Table, names: list[str], *, blank_rows: int = 0) -> EntrySection:
    """One that shows exactly these fields."""
    omit = [name for name in table.order if name not in (*names, *table.fixed, ACTIVE)]
    return EntrySection(address=table.address, fields=names, omit=omit, blank_rows=blank_rows)


def _document(run: Run) -> str:
    """The newest file with pages. Once they are read, a person can pick words from them."""
    file = next((each for each in reversed(files.incoming(run)) if each.name.lower().endswith(_PAGES)), None)
    if file is None:
        return ""
    with suppress(RefusalError):
        run.context.pages(file.name, run.context.file(file.id))
    return file.id


def _is_untouched(table: Table, drafted: Values, name: str) -> bool:
    return is_blank(drafted.get(name)) or (table.columns[name].has_default and name not in table.key)
