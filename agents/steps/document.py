"""Composing a document through the output catalog, and adding it to the case as a PDF."""

import hashlib
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any, ClassVar, Literal

from agents import outputs
from agents.steps import expressions, pdf, writing
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from approvals import feel
from approvals.cards.bodies import Fact
from approvals.cases.outputs import Attachment
from approvals.shapes import Values
from ledger import isolation
from ledger.messages import Message, msg
from ledger.refusals import RefusalError
from ledger.text import formats

PROVIDER = "step"
_MOST_ROWS = 5000


class Document(Step):
    title: ClassVar[Message] = msg("Write a document")
    help: ClassVar[Message] = msg("Makes a PDF from a text and a table, and adds it to the case's files.")
    results: ClassVar[tuple[str, ...]] = ("name",)

    kind: Literal["document"] = "document"
    name: str = setting(msg("File name"), msg("Without .pdf."), "template", default="{case.number}", min_length=1)
    heading: str = setting(msg("Heading"), None, "template", default="")
    text: str = setting(msg("Text"), msg("A blank line starts a paragraph."), "template", default="")
    table: str = setting(msg("Table of lines"), None, "table", default="")
    rows: str = setting(msg("Rows"), msg("A formula for a list, in place of the table of lines."), "feel", default="")
    columns: dict[str, str] = setting(
        msg("Columns"), msg("A heading and a formula for each."), "feel", keys="text", per_row=True, default={}
    )
    grouped: bool = setting(msg("Group thousands in the table"), msg("As in 1,234.50."), default=False)
    closing: str = setting(msg("Text below the table"), None, "template", default="")
    output: str = setting(
        msg("Output"), msg("An output of your own catalog, in place of the text."), "output", default=""
    )
    values: dict[str, str] = setting(
        msg("The output's values"), msg("A formula for each of its bound fields."), "feel", keys="text", default={}
    )
    locale: str = writing.locale_setting()
    day: str = setting(
        msg("Date"), msg("A formula for the date in the file's properties."), "feel", default="case.opened_on"
    )

    def _bound(self) -> dict[str, str]:
        slots = {f"v{at}": each for at, each in enumerate(expressions.in_template(self.text))}
        return self.values if self.output else slots

    def given(self, scope: Scope) -> str:
        texts = [*map(expressions.in_template, (self.heading, self.closing)), [*self._bound().values()]]
        parts = [expressions.in_template(self.name), *map(scope.displayed, texts)]
        cells = expressions.listed(scope.displayed(self.columns.values(), self.table))
        source = scope.tables[self.table].rows if self.table else expressions.enclosed(self.rows)
        rows = f"for row in {source} return {cells}" if self.columns else "[]"
        return expressions.listed([*map(expressions.listed, parts), rows])

    def shown(self, scope: Scope) -> str:
        return expressions.enclosed(self.day)

    def implies(self, scope: Scope) -> Values:
        provider = {"providers": {PROVIDER: "agents.steps.document:provide"}}
        if self.output or not self._bound():
            return provider
        field = {"owner": "bound", "provider": PROVIDER, "required": False}
        template = expressions.with_slots(self.text, "{v%d}", keep_doubled=True)
        own = {"id": scope.id, "kind": "master", "template": template, "fields": dict.fromkeys(self._bound(), field)}
        return provider | {"outputs": [own]}

    def faults(self, scope: Scope) -> Iterator[Finding]:
        if self.table and self.rows:
            yield ("rows",), msg("Give either a table or a formula for the rows.")
        if bool(self.table or self.rows) != bool(self.columns):
            yield ("columns",), msg("Give a table together with its columns.")
        if not (self.text or self.output or self.table or self.rows):
            yield ("text",), msg("The document has no text and no table.")
        if self.output and self.text:
            yield ("output",), msg("Give either a text or an output.")
        for own in (each for each in scope.activity.manifest.outputs if self.output and each.get("id") == self.output):
            if own.get("kind") not in ("master", "text"):
                yield ("output",), msg("`%(output)s` must compose to a text.", output=self.output)
            bound = {name for name, field in own.get("fields", {}).items() if field.get("provider") == PROVIDER}
            for name in sorted(bound ^ self.values.keys()):
                yield (
                    ("values",),
                    msg(
                        "`%(name)s` must be both in `values` and a field with the provider `%(provider)s`.",
                        name=name,
                        provider=PROVIDER,
                    ),
                )

    def run(self, run: Run) -> Outcome:
        digest, made = hashlib.sha256(repr(run.given).encode()).hexdigest(), run.memory.setdefault("made", [])
        if run.memory.get("digest") == digest and not (self.output and run.situation.sent_back(run.context.item)):
            return self._outcome(run, [])
        for_name, for_heading, for_closing, bound, rows = run.given
        if not isinstance(rows, list):
            raise RefusalError(msg("The formula for “%(table)s” gives no list of rows.", table=run.scope.label))
        if len(rows) > _MOST_ROWS:
            raise RefusalError(msg("A document holds at most %(limit)s rows.", limit=_MOST_ROWS))
        with writing.in_locale(self.locale):
            content = pdf.Content(
                heading=writing.written(self.heading, for_heading),
                text=self._composed(run, dict(zip(self._bound(), map(writing.spelled, bound), strict=True))),
                header=[*self.columns],
                rows=[[*map(self._cell, row)] for row in rows],
                figures=[at for at in range(len(self.columns)) if any(_is_figure(row[at]) for row in rows)],
                closing=writing.written(self.closing, for_closing),
                day=date.fromisoformat(str(run.shown)) if isinstance(run.shown, feel.Date) else None,
            )
        stem = " ".join(re.sub(r"[^\w.,()&+-]", " ", expressions.written(self.name, for_name)).split())
        name = f"{stem[:150] or run.id}{f' ({len(made) + 1})' if made else ''}.pdf"
        rendered = isolation.run(name, pdf.render, content)
        run.memory.update(digest=digest, made=[*made, name], lacking=rendered.lacking[:50])
        return self._outcome(run, [Attachment(name=name, content=rendered.content)])

    def _cell(self, value: object) -> str:
        if not isinstance(value, Decimal):
            return writing.spelled(value)
        return formats.number(f"{value:f}") if self.grouped else formats.editable(f"{value:f}")

    def _composed(self, run: Run, bound: dict[str, str]) -> str:
        if not (self.output or bound):
            return expressions.written(self.text, [])
        own = next((each for each in run.scope.activity.manifest.outputs if each.get("id") == self.output), {})
        is_open = any(field.get("owner") in ("generated", "semantic") for field in own.get("fields", {}).values())
        task = f"Write the open fields of the document “{run.scope.label.id}”."
        values = run.context.generate(self.output, task=task, input=bound) if is_open else {}
        try:
            return str(run.context.compose(self.output or run.id, values, bound).value)
        except outputs.OutputError as error:
            raise RefusalError(msg("%(list)s", list=[issue.message for issue in error.issues])) from error

    def _outcome(self, run: Run, made: list[Attachment]) -> Outcome:
        name, lacking = run.memory["made"][-1], run.memory["lacking"]
        notes = [Fact(label=msg("Not printed in %(file)s", file=name), value=lacking)] if lacking else []
        return Outcome(msg("%(file)s is written.", file=name), {"name": name}, files=made, notes=notes)


def _is_figure(value: object) -> bool:
    return isinstance(value, Decimal) or (isinstance(value, dict) and expressions.AMOUNT in value)


def provide(call: outputs.ProviderCall) -> Any:
    """A semantic field's key is its own text."""
    return call.key or call.context.get(call.field) or None
