"""Noticing a row that repeats another, in the draft or on file."""

import json
from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

from agents.protocol.actions import Decide
from agents.steps import expressions, matching
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from agents.steps.tables import Table, is_blank
from approvals import feel
from approvals.cards.bodies import Fact, Option
from approvals.shapes import Values
from ledger.messages import Message, Text, msg

_KEEP = "keep"
_MOST_SHOWN = 5
# A lookup takes no more values than this.
_MOST_WATCHED = 500
# The fact with what other processes have on file, by step.
_ELSEWHERE = "repeats_elsewhere"


class _Repeat(NamedTuple):
    row: Values
    twins: list[Values]
    elsewhere: list[Text]
    is_exact: bool


class Duplicates(Step):
    title: ClassVar[Message] = msg("Catch duplicates")
    help: ClassVar[Message] = msg("Asks about each row that repeats another, in this case or on file.")
    results: ClassVar[tuple[str, ...]] = ("kept",)

    kind: Literal["duplicates"] = "duplicates"
    table: str = setting(msg("Table"), None, "table", min_length=1)
    source: str = setting(
        msg("Compare with"), msg("By default the same table. Another needs the same fields."), "source", default=""
    )
    same: list[list[str]] = setting(
        msg("The same in"),
        msg("Groups of fields. A row repeats one that agrees in a whole group."),
        "field",
        default=[],
    )
    similar: list[str] = setting(msg("Or similar in"), msg("Fields that hold a name."), "field", default=[])
    shared_name: str = setting(
        msg("Shared name"),
        msg("Processes that give the same name here also catch duplicates of each other's records."),
        "text",
        default="",
    )

    @property
    def _fields(self) -> list[str]:
        return [*dict.fromkeys([*(name for group in self.same for name in group), *self.similar])]

    def faults(self, scope: Scope) -> Iterator[Finding]:
        if not self._fields or not all(self.same):
            yield ("same",), msg("Name the fields to compare.")
        elif self.shared_name and not self.same:
            yield ("shared_name",), msg("Other processes are compared only in fields that must be the same. Name some.")
        for name in set(self._fields) - scope.tables[self.source or self.table].columns.keys():
            yield ("source",), msg("`%(table)s` has no field `%(name)s`.", table=self.source, name=name)

    def _lookups(self, scope: Scope) -> Values:
        """They tell when a duplicate is released while this case waits."""
        rows = scope.tables[self.table].rows
        few = f"(if count({rows}) > {_MOST_WATCHED} then [] else {rows})"
        return {
            f"{scope.id}_on_file_{at}": {
                "address": self.source or self.table,
                "where": {f"{name}__in": f"for row in {few} return {expressions.cell(name)}" for name in group},
            }
            for at, group in enumerate([*self.same, *([name] for name in self.similar)])
        }

    def implies(self, scope: Scope) -> Values:
        queries = {_ELSEWHERE: "agents.server.shared_duplicates:find"} if self.shared_name else {}
        return {"lookups": self._lookups(scope), "queries": queries}

    def given(self, scope: Scope) -> str:
        table = scope.tables[self.table]
        cells = expressions.listed(map(expressions.cell, [*table.key, *self._fields]))
        counts = (f"count({name})" for name in self._lookups(scope))
        elsewhere = [f'get value({_ELSEWHERE}, "{scope.id}")'] if self.shared_name else []
        return expressions.listed([f"for row in {table.rows} return {cells}", *counts, *elsewhere])

    def run(self, run: Run) -> Outcome:
        table, source = run.scope.tables[self.table], run.scope.tables[self.source or self.table]
        kept = run.memory["kept"] = {} if run.must_ask_again else run.memory.get("kept", {})
        if run.answer and run.answer.values["option"] == _KEEP:
            kept[run.memory["asked"]] = run.answer.values["reason"]
        rows = [dict(zip([*table.key, *self._fields], each, strict=True)) for each in feel.to_json(run.given[0])]
        notes = []
        for repeat in self._repeats(run, rows, source):
            others = [*map(source.named, repeat.twins), *repeat.elsewhere]
            mark = json.dumps([repeat.row, [*map(str, others)]], sort_keys=True)
            if mark not in kept:
                run.memory["asked"] = mark
                return Outcome(msg("A row may be a duplicate."), then=self._card(run, repeat, is_last=len(rows) == 1))
            told = msg(
                "%(row)s is like %(others)s. It was kept: %(reason)s",
                row=self._described(table, repeat.row),
                others=others,
                reason=kept[mark],
            )
            notes.append(Fact(label=msg("Possible duplicate"), value=told))
        return Outcome(msg("No duplicate is left to ask about."), {"kept": len(notes)}, notes=notes)

    def _repeats(self, run: Run, rows: list[Values], source: Table) -> Iterator[_Repeat]:
        """Of two rows of the draft, the later repeats the earlier."""
        place = {_key(source, row): at for at, row in enumerate(rows)} if source.address == self.table else {}
        indexes = []
        for group in self.same:
            # Texts may differ in case and spaces, which only comparing them all can tell.
            by = next((name for name in group if source.columns[name].kind != "text"), "")
            found = matching.records(run.context, source, self._fields, by, (row[by] for row in rows) if by else ())
            indexes.append(matching.Index(source, group, found))
        everything = list(matching.records(run.context, source, self._fields)) if self.similar else []
        names = {name: matching.Names(name, everything) for name in self.similar}
        elsewhere = self._elsewhere(run)
        for at, row in enumerate(rows):
            same = [each for index in indexes for each in index.equal_to(row)]
            alike = [each for name, known in names.items() for each in known.like(row[name], _MOST_SHOWN + 1)]
            twins = {key: each for each in (*same, *alike) if place.get(key := _key(source, each), -1) < at}
            others = elsewhere.get(_key(run.scope.tables[self.table], row), [])
            if twins or others:
                is_exact = bool(others) or any(_key(source, each) in twins for each in same)
                yield _Repeat(row, [*twins.values()][:_MOST_SHOWN], others[:_MOST_SHOWN], is_exact)

    def _elsewhere(self, run: Run) -> dict[tuple[str, ...], list[Text]]:
        """By the key of a drafted row, the records of other processes that it repeats."""
        found: dict[tuple[str, ...], list[Text]] = {}
        for each in feel.to_json(run.given[-1]) if self.shared_name else ():
            named = msg("%(row)s in “%(process)s”", row=each["record"], process=Message(id=each["process"]))
            found.setdefault(tuple(each["key"]), []).append(named)
        return found

    def _card(self, run: Run, repeat: _Repeat, *, is_last: bool) -> Decide:
        table, source = run.scope.tables[self.table], run.scope.tables[self.source or self.table]
        away = Option(value="stop", label=msg("It is a duplicate. Stop the case."), ends_case=True)
        if table.counter and not is_last:
            going = {self.table: [table.own_key(repeat.row)]}
            away = Option(value="leave_out", label=msg("It is a duplicate. Leave it out."), withdraws_rows=going)
        keep = Option(value=_KEEP, label=msg("It is another one. Keep it."), needs_reason=True)
        basis = [
            Fact(label=msg("In this case"), value=self._described(table, repeat.row)),
            *(Fact(label=msg("There already"), value=self._described(source, each)) for each in repeat.twins),
            *(Fact(label=msg("There already"), value=each) for each in repeat.elsewhere),
        ]
        return Decide(
            item=run.id,
            topic=run.id,
            prompt=msg("Is this a duplicate?"),
            options=[away.model_copy(update={"recommended": repeat.is_exact}), keep],
            basis=run.basis(*basis),
        )

    def _described(self, table: Table, row: Values) -> Text:
        values = [table.worded(name, row[name]) for name in self._fields if not is_blank(row[name])]
        return msg("%(row)s (%(values)s)", row=" / ".join(str(row[name]) for name in table.key), values=values)


def _key(table: Table, row: Values) -> tuple[str, ...]:
    return tuple(str(row[name]) for name in table.key)
