"""Reading fields from PDFs and pictures, for a person to check beside the page where anything is in doubt."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import ClassVar, Literal

from agents.contracts import Contracts
from agents.protocol.actions import Decide, Entry
from agents.protocol.situation import FileView
from agents.steps import files, form, page_model, page_values
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from agents.steps.page_values import Found
from agents.steps.tables import Column, Table
from approvals.cards.bodies import TEXT, Fact, Option
from approvals.cases.outputs import Attachment, ResultRow
from approvals.shapes import Values
from ledger import documents
from ledger.documents import Page
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError

_LEAVE_OUT, _ENTER = "leave_out", "enter"


class Extract(Step):
    title: ClassVar[Message] = msg("Read a document")
    help: ClassVar[Message] = msg(
        "Reads fields from each PDF or picture, as one row for each. A person checks what is in doubt beside the page."
    )
    results: ClassVar[tuple[str, ...]] = ("rows",)
    adds_rows: ClassVar[bool] = True
    asks_again: ClassVar[bool] = True

    kind: Literal["extract"] = "extract"
    table: str = setting(msg("Table"), None, "table", min_length=1)
    labels: dict[str, list[str]] = setting(
        msg("Printed labels"),
        msg("For each field, the words that stand before or above its value."),
        "text",
        keys="field",
        default={},
    )
    fields: list[str] = setting(
        msg("Further fields"),
        msg("A language model reads these, if there is one. Else a person does."),
        "field",
        default=[],
    )
    flow: str = setting(
        msg("Workflow"),
        msg("Your own contract for the model. By default, one is made from the fields."),
        "flow",
        default="",
    )
    file_field: str = setting(msg("Field for the file"), None, "field", default="")
    always_check: bool = setting(msg("Have every document checked"), default=False)
    required: bool = setting(msg("Ask for a document if there is none"), default=True)

    def given(self, scope: Scope) -> str:
        return files.ARRIVED

    def implies(self, scope: Scope) -> Values:
        return files.watched_by(scope.id)

    def workflows(self, scope: Scope) -> dict[str, str]:
        return {} if self.flow else {self._flow(scope): page_model.contract(self._flow(scope), self._columns(scope))}

    def names(self, scope: Scope) -> dict[str, list[str]]:
        return {self.table: [*dict.fromkeys([*self.read_fields(), *filter(None, [self.file_field])])]}

    def gives(self, scope: Scope) -> dict[str, list[str]]:
        table, own, taken = scope.tables[self.table], self.names(scope)[self.table], scope.given_elsewhere(self.table)
        needed = {name for name in table.fields if table.columns[name].required and name not in taken}
        return {self.table: [*own, *(name for name in table.fields if name in needed - set(own))]}

    def faults(self, scope: Scope) -> Iterator[Finding]:
        table = scope.tables[self.table]
        if table.free_key and not table.counter:
            yield (
                ("table",),
                msg("Bind the key of `%(table)s` under `tables`, but for a line's number.", table=self.table),
            )
        if not self.read_fields():
            yield ("labels",), msg("Name at least one field to read.")
        if self.flow and (program := Contracts(scope.activity).flows[self.flow]):
            takes, gives = program.input_schema or {}, program.output_schema or {}
            if takes.get("required") != ["text"] or "properties" not in gives:
                yield (
                    ("flow",),
                    msg(
                        "`%(workflow)s` must take an input with only `text`, and give an object of fields.",
                        workflow=self.flow,
                    ),
                )

    def read_fields(self) -> list[str]:
        return [*self.labels, *self.fields]

    def find(self, run: Run, pages: Sequence[Page]) -> dict[str, Found]:
        """By rules alone."""
        columns = run.scope.tables[self.table].columns
        found = {name: page_values.after_labels(pages, labels, columns[name]) for name, labels in self.labels.items()}
        return {name: each for name, each in found.items() if each}

    def expected(self) -> list[str]:
        """The fields whose absence a person must see, although the table does not require them."""
        return [*self.labels, *self.fields]

    def is_such_document(self, found: dict[str, Found]) -> bool:
        return bool(found) or not self.labels

    def ranges(self, pages: Sequence[Page]) -> list[tuple[int, int]]:
        """The first and last page of each document in a file."""
        return [(1, len(pages))]

    def run(self, run: Run) -> Outcome:
        table, memory = run.scope.tables[self.table], run.memory
        drafted, done = run.drafted(self.table), memory.setdefault("done", [])
        by_hand = self._conclude(run, table, drafted)
        if drafted and (run.must_ask_again or (run.situation.case.corrects and not memory.get("was_reviewed"))):
            memory["pending"] = {"asks": "review"}
            return Outcome(msg("What was read is to be checked."), then=self._review(run, table))
        if file := next((each for each in files.incoming(run) if each.id not in done), None):
            return self._read(run, table, file, drafted, by_hand=file.id == by_hand)
        if drafted or not self.required:
            return Outcome(msg("Every document is read."), {"rows": len(drafted)})
        why = [Fact.model_validate(each) for each in memory.get("notes", [])[-3:]]
        prompt = msg("Add the documents, as PDFs or photos.")
        return Outcome(prompt, then=files.asking(run, prompt, why))

    def _conclude(self, run: Run, table: Table, drafted: list[Values]) -> str:
        """Note what came of the last pass. Gives the id of a file that a person chose to enter."""
        pending, option = run.memory.pop("pending", {}), run.answer.values.get("option") if run.answer else None
        match pending:
            case {"asks": "review"} if run.answer:
                run.memory["was_reviewed"] = True
            case {"asks": "use", "file": str(file)} if option == _ENTER:
                return file
            case {"asks": "use"} if option == _LEAVE_OUT:
                run.memory["done"].append(pending["file"])
                run.tell_approvers(Fact.model_validate(pending["note"]))
            case {"key": key} if any(table.own_key(row) == key for row in drafted) if table.counter else run.was_taken:
                run.memory["done"].append(pending["file"])
                run.memory["last_number"] = key.get(table.counter, 0)
        return ""

    def _read(self, run: Run, table: Table, file: FileView, drafted: list[Values], *, by_hand: bool) -> Outcome:
        content, pages, found = run.context.file(file.id), list[Page](), dict[str, Found]()
        why: Text = msg("%(file)s is neither a PDF nor a PNG, JPEG or TIFF picture.", file=file.name)
        try:
            pages = run.context.pages(file.name, content) if documents.has_pages(content) else []
            if table.counter and len(ranges := self.ranges(pages)) > 1:
                return _split(run, file, content, ranges)
        except RefusalError as refusal:
            why = refusal.message
        remarks = []
        if pages:
            found, why = self.find(run, pages), msg("What is looked for was not found in %(file)s.", file=file.name)
            remarks = self._ask_model(run, table, pages, found)
        if not (by_hand or (pages and self.is_such_document(found))):
            return self._ask_use(run, file, why)
        last = max([run.memory.get("last_number", 0), *(row[table.counter] for row in drafted)]) if table.counter else 0
        row = self._row(file, {table.counter: last + 1} if table.counter else {}, found)
        run.memory["pending"] = {"file": file.id, "key": row["key"]}
        rows, text = {self.table: [row]}, msg("%(file)s was read.", file=file.name)
        if drafted and not table.counter and run.memory["done"]:
            # The record has its values already, so a further document only proposes others.
            row["disputed"] = [*row["patch"]]
            return Outcome(text, rows=rows, clash_topic=f"{run.id}_changes", again=True)
        is_sure = not (row["doubts"] or self._lacking(run, table, found) or self.always_check or by_hand)
        if not is_sure:
            text = msg("%(file)s was read from its page, and some values are missing or doubtful.", file=file.name)
        card = self._card(
            run, table, row, [Fact(label=msg("File"), value=file.name), *remarks], file.id if pages else ""
        )
        if is_sure:
            return Outcome(text, rows=rows, again=True, instead=card)
        return Outcome(text, rows=rows, shows_rows=True, then=card)

    def _lacking(self, run: Run, table: Table, found: dict[str, Found]) -> list[str]:
        wanted = (name for name in self._columns(run.scope) if name in self.expected() or table.columns[name].required)
        return [name for name in wanted if name not in found or found[name].value is None]

    def _ask_model(self, run: Run, table: Table, pages: Sequence[Page], found: dict[str, Found]) -> list[Fact]:
        """It adds to `found` what is lacking."""
        if not (run.situation.model_available and (lacking := self._lacking(run, table, found))):
            return []
        try:
            found |= page_model.read(run.context, self._flow(run.scope), pages, {n: table.columns[n] for n in lacking})
        except RefusalError as refusal:
            return [Fact(label=msg("Language model"), value=refusal.message)]
        return []

    def _row(self, file: FileView, key: Values, found: dict[str, Found]) -> ResultRow:
        patch = {name: each.value for name, each in found.items() if each.value is not None}
        return {
            "key": key,
            "patch": patch | ({self.file_field: file.id} if self.file_field else {}),
            "source": {"file": file.id},
            "authors": {name: each.author for name, each in found.items() if each.author and name in patch},
            "places": {name: each.place.stored() for name, each in found.items() if each.place},
            "doubts": {name: TEXT.dump_python(each.doubt, mode="json") for name, each in found.items() if each.doubt},
        }

    def _card(self, run: Run, table: Table, row: ResultRow, basis: list[Fact], document: str) -> Entry:
        return Entry(
            item=run.id,
            topic=run.id,
            prompt=msg("Check the values against the page."),
            **form.section(table, [*self._columns(run.scope)]).model_dump(exclude={"values"}),
            values=row["key"],
            basis=basis,
            document=document,
            from_result=run.context.call_id,
        )

    def _review(self, run: Run, table: Table) -> Entry:
        section = form.section(table, [*self._columns(run.scope)], blank_rows=1 if table.counter else 0)
        prompt = msg("Correct what is wrong. To take a row out, empty it.") if table.counter else run.scope.label
        return Entry(item=run.id, topic=run.id, prompt=prompt, basis=run.basis(), **section.model_dump())

    def _ask_use(self, run: Run, file: FileView, why: Text) -> Outcome:
        run.memory["pending"] = {"asks": "use", "file": file.id, "note": files.unused(file, why).stored()}
        options = [
            Option(value=_ENTER, label=msg("Enter its values by hand")),
            Option(value=_LEAVE_OUT, label=msg("Leave it out")),
        ]
        prompt = msg("%(file)s could not be read. What shall become of it?", file=file.name)
        basis = [Fact(label=msg("Why"), value=why)]
        return Outcome(why, then=Decide(item=run.id, topic=run.id, prompt=prompt, options=options, basis=basis))

    def _columns(self, scope: Scope) -> dict[str, Column]:
        """Those that are read, or else typed."""
        columns = scope.tables[self.table].columns
        return {name: columns[name] for name in self.gives(scope)[self.table] if name != self.file_field}

    def _flow(self, scope: Scope) -> str:
        return self.flow or f"{scope.id}_fields"


def _split(run: Run, file: FileView, content: bytes, ranges: list[tuple[int, int]]) -> Outcome:
    name, parts = PurePath(file.name), documents.split(file.name, content, ranges)
    run.memory["done"].append(file.id)
    made = [Attachment(name=f"{name.stem} ({at}){name.suffix}", content=part) for at, part in enumerate(parts, 1)]
    return Outcome(msg("%(file)s holds %(count)s documents.", file=file.name, count=len(made)), files=made, again=True)
