"""Step 2: from the case's files to lines. One call takes one file as far as it can go without a person."""

from typing import Literal

from django.utils.functional import cached_property
from pydantic import BaseModel, Field

from agents.activities.inquiry import archives, bom, mails
from agents.activities.inquiry.lessons.recall import Recall
from agents.activities.inquiry.tools import (
    answers,
    draft,
    files,
    gap_workbook,
    line_merge,
    notes,
    prose,
    revision,
    revision_report,
)
from agents.activities.inquiry.tools.candidates import Candidate
from agents.activities.inquiry.tools.mapping_answer import NO_TABLE, from_answer, with_changes
from agents.activities.inquiry.tools.report import Layout, Outcome, Report
from agents.protocol.situation import Answer, FileView
from agents.worker.context import ToolContext
from approvals.cards.bodies import Fact
from approvals.cases.outputs import Attachment, OutsideText, RespondToModel, ResultRow, Success
from approvals.shapes import Shape, Values
from ledger import documents, spreadsheets
from ledger.documents.archives import is_archive
from ledger.messages import Text, msg
from ledger.refusals import RefusalError
from ledger.spreadsheets import word

_MOST_PROBLEMS = 10
_MOST_SOURCES = 5


class Request(Shape):
    files: list[str] = Field(default=[], description="The files to read; by default, those not read yet.")
    answer: str = Field(default="", description="The `card` of a `bom_mapping`, `bom_revision` or `bom_file` answer.")


class RevisionChoice(BaseModel):
    course: Literal["replace", "update", "add", "ignore"]


def read_bom(context: ToolContext, request: Request) -> Success | RespondToModel:
    reader = _Reader(context)
    try:
        if request.answer:
            return reader.follow(
                answers.find(context.situation, request.answer, "bom_mapping", "bom_revision", "bom_file")
            )
        return reader.take(request.files or reader.report.unread(context.situation))
    except RefusalError as refusal:
        return RespondToModel(code=refusal.code, text=refusal.message, details=reader.last.stored())


class _Reader:
    def __init__(self, context: ToolContext) -> None:
        self.context, self.situation = context, context.situation
        self.last = Report.latest(self.situation)
        self.report = self.last.then("nothing", problems=[], layout=None, revision=None)
        # What went wrong in unpacking is told together with what the other files give.
        self.problems: list[Text] = [*self.last.problems] if self.last.outcome == "unpacked" else []
        self.notes: list[Fact] = []
        self.messages: list[OutsideText] = []

    @cached_property
    def company(self) -> str:
        return str(draft.inquiry(self.context)["company"])

    @cached_property
    def drafted(self) -> list[Values]:
        return draft.lines(self.context)

    @cached_property
    def remembered(self) -> dict[str, bom.Mapping]:
        layouts = self.context.read("sales.bom_layout", {"company": self.company})
        return {each["signature"]: answers.parse(bom.Mapping, each["mapping"]) for each in layouts}

    def take(self, ids: list[str]) -> Success:
        if wrapped := [each for each in ids if each == files.PASTED or files.is_wrapping(self._file(each))]:
            return self._unpack(wrapped)
        found = []
        for file in map(self._file, ids):
            try:
                content = self.context.file(file.id)
                sheets = self._sheets(file, content)
                is_document = documents.has_pages(content) or word.is_word(content)
                self.notes += notes.of_hidden_text(file.name, sheets[0].hidden_text)
                if not is_document and gap_workbook.is_one(sheets):
                    self._note(done=[*self.report.done, file.id])
                    return self._tell(msg("%(file)s is a gap sheet.", file=file.name), "gap_sheet", sheet=file.id)
                reading = bom.read(file.name, content, remembered=self.remembered, sheets=sheets)
                found.append(Candidate(file, reading, is_document))
            except RefusalError as refusal:
                self.problems += [] if files.is_message(file) else [refusal.message]
        return self._choose(ids, found)

    def follow(self, answer: Answer) -> Success:
        if answer.topic == "bom_file" and (text := answer.values.get("text")):
            self.notes += notes.quoted([files.message(str(text))])
            self.messages += notes.for_agent(self.situation, "", str(text))
            return self._tell(msg("The text is kept as a file."), "unpacked", made=[files.message(str(text))])
        if answer.topic == "bom_mapping":
            return self._mapped(answer.values)
        if answer.topic == "bom_file":
            self._note(mode="replace")
            return self._ask_mapping(self._reread(self.report.mapping), [msg("You asked to choose the columns again.")])
        course = answers.parse(RevisionChoice, answer.values).course
        if course == "ignore":
            return self._pass_over()
        self._note(mode=course)
        return self._settle(self._reread(None))

    def _unpack(self, ids: list[str]) -> Success:
        made: list[Attachment] = []
        for each in ids:
            try:
                if each == files.PASTED:
                    given = self.situation.case.input
                    made.append(files.message(given.get("text", "")))
                    self.messages += notes.for_agent(self.situation, given.get("email", ""), given.get("text", ""))
                else:
                    name, content = self._file(each).name, self.context.file(each)
                    if is_archive(name):
                        self.notes += notes.of_archive(name, archives.other_names(name, content))
                    mail = mails.read(name, content) if mails.is_mail(name) else None
                    self.messages += notes.for_agent(self.situation, mail.address, mail.text) if mail else []
                    made += files.unpack(self.situation, name, content, mail)
            except RefusalError as refusal:
                self.problems.append(refusal.message)
        self._note(done=[*self.report.done, *ids])
        self.notes += notes.quoted(made)
        return self._tell(msg("Files unpacked: %(count)s.", count=len(made)), "unpacked", made=made)

    def _choose(self, ids: list[str], found: list[Candidate]) -> Success:
        """The best list is read now. Other lists stay unread, and so get their own turn."""
        first = not self.drafted
        placements = [each for each in found if each.places_parts]
        found = [each for each in found if first or not each.places_parts]
        lists = [each for each in found if each.lists_parts or (first and each.may_list_parts)]
        if not first or not all(each.is_remark for each in lists):
            lists = [each for each in lists if not each.is_remark]
        best = max(lists, key=lambda each: each.merit, default=None)
        beside = [each.file.id for each in lists if each is not best and each.lists_parts and not each.places_parts]
        self._note(done=[*self.report.done, *(each for each in ids if each not in beside)])
        passed_over = [each for each in [*found, *placements] if each is not best and each.file.id not in beside]
        self.notes += [
            notes.unused(
                msg("%(file)s is a list of placements.", file=each.file.name)
                if each.places_parts
                else msg("%(file)s lists no parts.", file=each.file.name)
            )
            for each in passed_over
            if not files.is_message(each.file)
        ]
        if best is None:
            self.problems += [
                msg("%(file)s lists no parts.", file=each.file.name)
                for each in found
                if not files.is_message(each.file)
            ]
            return self._from_prose([file for file in map(self._file, ids) if first and files.is_message(file)])
        came_beside = best.file.id in self.report.beside
        self._note(file=best.file.id, name=best.file.name, mapping=None, mode="replace", beside=beside)
        return self._settle(best) if first else self._offer_revision(best, came_beside)

    def _from_prose(self, messages: list[FileView]) -> Success:
        for file in messages[-1:]:
            try:
                text = self.context.file(file.id).decode()
                lines, lost = prose.read_parts(self.context, text) if self.situation.model_available else ([], [])
                self.problems += lost
                if lines:
                    self._note(file=file.id, name=file.name, mapping=None)
                    return prose.credited(self._write(lines, [], {}))
            except RefusalError as refusal:
                self.problems.append(refusal.message)
            self.problems.append(msg("The text has no table of parts."))
        return self._tell(msg("No parts were found."), "nothing")

    def _offer_revision(self, found: Candidate, came_beside: bool) -> Success:
        comparison = revision.compare(self.drafted, found.reading.lines)
        superseded = revision.fingerprint(found.reading.lines) in revision.lists_read(self.drafted)
        if not comparison.differs:
            if not came_beside and any(each.has_other_doubts for each in comparison.pairs):
                return self._settle(found)
            self._hear(found)
            return self._leave(msg("%(file)s has the same lines as were last read.", file=found.file.name))
        changed = {name for each in comparison.pairs for name in each.changed}
        same_parts = not (comparison.added or comparison.removed or changed & {"mpn", "quantity", "designators", "dnp"})
        if came_beside and found.is_document and same_parts:
            self._hear(found)
            return self._leave(msg("%(file)s is a printout of the list that was read.", file=found.file.name))
        text = msg("%(file)s differs from the lines in the draft.", file=found.file.name)
        summary = revision_report.summarise(comparison, came_beside=came_beside, superseded=superseded)
        return self._tell(text, "revision", revision=summary)

    def _settle(self, found: Candidate) -> Success:
        reading = found.reading
        if not reading.sure:
            return self._ask_mapping(found, [*reading.reasons])
        self._note_mapping(found)
        self._hear(found)
        return self._write(reading.lines, reading.skipped, {})

    def _ask_mapping(self, found: Candidate, reasons: list[Text], mapping: bom.Mapping | None = None) -> Success:
        mapping, tables = mapping or found.reading.mapping, found.reading.tables
        table = next(each for each in tables if each.id == mapping.table)
        layout = Layout(table=table, tables={each.id: each.label for each in tables}, reasons=reasons)
        text = msg("A person has to confirm the columns of %(file)s.", file=found.file.name)
        return self._tell(text, "unsure", layout=layout, mapping=mapping)

    def _mapped(self, values: Values) -> Success:
        if values.get("table") == NO_TABLE:
            return self._pass_over()
        shown, mapping = self.report.mapping, None
        try:
            mapping = from_answer(values)
            if shown and (again := self._ask_again(shown, mapping)):
                return again
            found = self._reread(mapping)
        except RefusalError as refusal:
            alike = shown and mapping and mapping.table == shown.table and mapping.encoding in ("", shown.encoding)
            guessed = self._reread(None, shown.encoding if shown else "")
            return self._ask_mapping(guessed, [refusal.message], mapping if alike else shown)
        reading, mapping = found.reading, found.reading.mapping
        self._note_mapping(found)
        self._hear(found)
        layout: ResultRow = {
            "key": {"company": self.company, "signature": reading.signature},
            "patch": {"mapping": mapping.model_dump()},
        }
        return self._write(reading.lines, reading.skipped, {"sales.bom_layout": [layout]})

    def _ask_again(self, shown: bom.Mapping, answered: bom.Mapping) -> Success | None:
        """The letters on the card were those of the table that it showed, in the encoding that it showed."""
        if answered.encoding not in ("", shown.encoding):
            found = self._reread(None, answered.encoding)
            reasons: list[Text] = [msg("This is the file in the encoding that you chose."), *found.reading.reasons]
            return self._ask_mapping(found, reasons, with_changes(found.reading.mapping, shown, answered))
        if answered.table != shown.table:
            found = self._reread(None, shown.encoding)
            if other := next((each for each in found.reading.tables if each.id == answered.table), None):
                guess = bom.Mapping(table=other.id, columns=other.guess, encoding=shown.encoding)
                return self._ask_mapping(found, [msg("These are the columns of the table that you chose.")], guess)
        return None

    def _write(self, lines: list[bom.Line], skipped: list[bom.Skipped], rows: dict[str, list[ResultRow]]) -> Success:
        edited = draft.edited(self.context)
        recall = Recall(self.context, self.company, self.drafted, edited)
        report, drafted = self.report, recall.drafted
        terms = self.context.read("sales.customer_terms", {"company": self.company})
        merge = line_merge.Merge(
            file=report.file,
            file_name=report.name,
            highest=max(
                [
                    report.highest,
                    int(self.situation.measures.get("last_line") or 0),
                    *(line["line_no"] for line in drafted),
                ]
            ),
            by_description=any(each["quote_by_description"] for each in terms),
            correcting=bool(self.situation.case.corrects),
            edited=edited,
        )
        made = [files.own(self.situation, "skipped-rows.xlsx", _skipped(skipped))] if skipped else []
        if drafted and report.mode != "add":
            comparison = revision.compare(drafted, lines)
            if report.mode == "update":
                comparison = comparison.as_changes_only()
            merge.revise(drafted, comparison)
            made.append(files.own(self.situation, "changes.xlsx", revision_report.workbook(comparison)))
            self._note(revised=True)
        else:
            merge.append(drafted, lines)
        merge.finish(drafted, lines)
        recall.fill(merge.rows)
        self._note(highest=merge.highest, retired=merge.retired, skipped=len(skipped))
        text = msg(
            "Lines read from %(file)s: %(count)s. Rows skipped: %(skipped)s.",
            file=report.name,
            count=len(lines),
            skipped=len(skipped),
        )
        if sources := sorted(recall.sources - {""}):
            filled = msg("Missing part numbers were filled in as on %(cases)s.", cases=sources[-_MOST_SOURCES:])
            self.notes.append(Fact(label=report.name, value=filled))
        self.notes += notes.of_reading(report.name, lines, described=merge.described())
        result = {"rows": {**rows, draft.LINES: merge.rows}, "clash_topic": draft.CLASH}
        return self._tell(text, "read", made=made).model_copy(update=result)

    def _hear(self, found: Candidate) -> None:
        """The sentences around a table count as a mail's words. Those of a mail itself have been heard already."""
        name, text = found.file.name, found.reading.remarks
        if text and not files.is_message(found.file):
            self.notes.append(notes.of_remarks(name, text))
            self.messages.append(OutsideText(sender=f"{self.company} ({name})", text=text))

    def _pass_over(self) -> Success:
        self._note(mapping=None)
        return self._leave(msg("%(file)s was passed over.", file=self.report.name))

    def _leave(self, text: Text) -> Success:
        self.notes.append(notes.unused(text))
        return self._tell(text, "nothing")

    def _reread(self, mapping: bom.Mapping | None, encoding: str = "") -> Candidate:
        file = self._file(self.report.file)
        content = self.context.file(file.id)
        sheets = self._sheets(file, content, mapping.encoding if mapping else encoding)
        return Candidate(file, bom.read(file.name, content, mapping=mapping, remembered=self.remembered, sheets=sheets))

    def _sheets(self, file: FileView, content: bytes, encoding: str = "") -> list[spreadsheets.Sheet]:
        if documents.has_pages(content):
            return spreadsheets.from_pages(file.name, self.context.pages(file.name, content))
        return spreadsheets.read(file.name, content, encoding)

    def _file(self, file_id: str) -> FileView:
        if file := files.find(self.situation, file_id):
            return file
        raise RefusalError(msg("This case has no file “%(file)s”.", file=file_id))

    def _note_mapping(self, found: Candidate) -> None:
        mapping, earlier = found.reading.mapping, self.report.variant_open and self.report.mode != "replace"
        self._note(mapping=mapping, variant_open=earlier or (bool(found.table.variants) and not mapping.variant))

    def _note(self, **facts: object) -> None:
        self.report = self.report.model_copy(update=facts)

    def _tell(self, text: Text, outcome: Outcome, made: list[Attachment] | None = None, **facts: object) -> Success:
        problems = self.problems[:_MOST_PROBLEMS]
        report = self.report.then(outcome, problems=problems, **facts)
        encoding = report.mapping.encoding if report.mapping and outcome in ("unsure", "read") else ""
        return Success(
            text=text,
            notice=msg("%(list)s", list=problems) if problems else "",
            details=report.stored(),
            encodings={report.file: encoding} if encoding else {},
            files=made or [],
            notes=[*self.notes, *map(notes.unused, self.problems)],
            messages=self.messages,
        )


def _skipped(rows: list[bom.Skipped]) -> bytes:
    header = ["Sheet", "Row", "Why it gave no line", "Text"]
    return spreadsheets.write_xlsx(header, ([each.sheet, each.row, each.reason, each.text] for each in rows))
