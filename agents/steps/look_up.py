"""Finding each row's record in another table."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal, NamedTuple

from agents.protocol.actions import Ask
from agents.steps import expressions, matching
from agents.steps.base import STUCK, Finding, Outcome, Run, Scope, setting
from agents.steps.cells import CellStep
from agents.steps.tables import Table, is_blank
from approvals import feel
from approvals.cards.bodies import CardField, Fact, Option
from approvals.shapes import Values
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

_NONE = "none"
_MOST_QUESTIONS, _MOST_OPTIONS = 50, 20


class _Match(NamedTuple):
    wanted: Values
    candidates: list[Values]
    is_sure: bool


class LookUp(CellStep):
    title: ClassVar[Message] = msg("Look up")
    help: ClassVar[Message] = msg("Finds each row's record in another table and copies from it. In doubt, it asks.")
    results: ClassVar[tuple[str, ...]] = ("rows", "missing")

    kind: Literal["look_up"] = "look_up"
    table: str = setting(msg("Table"), msg("Its rows get the fields."), "table", min_length=1)
    source: str = setting(msg("Look in"), None, "source", min_length=1)
    equal: dict[str, str] = setting(
        msg("Must be equal"),
        msg("A formula for each field of the record, such as row.vat_id."),
        "feel",
        keys="source_field",
        per_row=True,
        default={},
    )
    similar: dict[str, str] = setting(
        msg("Or else be similar"),
        msg("The same for names. Unless the name is the same, a person confirms the record."),
        "feel",
        keys="source_field",
        per_row=True,
        default={},
    )
    set: dict[str, str] = setting(
        msg("Fields"), msg("For each field, the record's field that fills it."), "source_field", keys="field"
    )
    required: bool = setting(msg("A record must be found"), default=True)
    editable: bool = setting(msg("People may change the result"), default=False)

    def given(self, scope: Scope) -> str:
        return expressions.for_each_row(scope.tables[self.table], [*self.equal.values(), *self.similar.values()])

    def faults(self, scope: Scope) -> Iterator[Finding]:
        yield from super().faults(scope)
        if not (self.equal or self.similar):
            yield ("equal",), msg("Say what must be equal or similar.")

    def run(self, run: Run) -> Outcome:
        source = run.scope.tables[self.source]
        if run.must_ask_again:
            run.memory["picked"] = {}
        answered, retried = (
            run.answer.values if run.answer else {},
            run.situation.answer(run.id + STUCK, run.context.item),
        )
        if run.answer and retried and retried.at > run.answer.at:
            # The step has failed on that answer, and is tried again.
            answered = {key: option for key, option in answered.items() if option != _NONE}
        picked = run.memory["picked"] = run.memory.get("picked", {}) | answered
        found: list[Values | None] = []
        questions: dict[str, CardField] = {}
        matches = list(self._matches(run, source))
        for match in matches:
            by_option = {_digest([row[name] for name in source.key]): row for row in match.candidates}
            # An answer holds for as long as the question would be the same.
            key = _digest([match.wanted, [*by_option]])
            if match.candidates and not match.is_sure and key not in picked:
                questions[key] = self._question(key, match, source, by_option)
            found.append(match.candidates[0] if match.is_sure else by_option.get(picked.get(key, "")))
        if questions:
            prompt = msg("Which record is meant?")
            basis = run.basis(Fact(label=msg("Looked up in"), value=source.label))
            fields = [*questions.values()][:_MOST_QUESTIONS]
            return Outcome(prompt, then=Ask(item=run.id, topic=run.id, prompt=prompt, fields=fields, basis=basis))
        missing = [_described(match.wanted) for match, record in zip(matches, found, strict=True) if record is None]
        if missing and self.required:
            problem = msg(
                "%(table)s has no record for: %(values)s. Correct the draft, or have the record added.",
                table=source.label,
                values=[*dict.fromkeys(missing)][:10],
            )
            raise RefusalError(problem, code="not_found")
        cells = ({name: record and record[theirs] for name, theirs in self.set.items()} for record in found)
        outcome = self.written(run.scope.tables[self.table], zip((key for key, _ in run.given), cells, strict=True))
        return replace(outcome, details=outcome.details | {"missing": len(missing)})

    def _matches(self, run: Run, source: Table) -> Iterator[_Match]:
        rows = [feel.to_json(values) for _key, values in run.given]
        equal = [dict(zip(self.equal, row, strict=False)) for row in rows]
        similar = [dict(zip(self.similar, row[len(self.equal) :], strict=True)) for row in rows]
        fields, first = [*self.equal, *self.similar, *self.set.values()], next(iter(self.equal), "")
        close = matching.records(run.context, source, fields, first, (row[first] for row in equal)) if first else ()
        index = matching.Index(source, [*self.equal], close)
        exact = [index.equal_to(row) if first else [] for row in equal]
        everything = list(matching.records(run.context, source, fields)) if self.similar and not all(exact) else []
        names = {name: matching.Names(name, everything) for name in self.similar}
        for by_value, by_name, same in zip(equal, similar, exact, strict=True):
            alike = same or [record for name, value in by_name.items() for record in names[name].like(value)]
            # A record that differs in what must be equal is never taken unasked.
            agrees = all(map(is_blank, by_value.values())) and matching.Index(source, [*by_name], alike).equal_to(
                by_name
            )
            sure = same or agrees or []
            yield _Match(by_value | by_name, sure if len(sure) == 1 else alike[:_MOST_OPTIONS], len(sure) == 1)

    def _question(self, key: str, match: _Match, source: Table, by_option: dict[str, Values]) -> CardField:
        options = [Option(value=option, label=source.named(row)) for option, row in by_option.items()]
        options.append(Option(value=_NONE, label=msg("None of these")))
        return CardField(key=key, label=_described(match.wanted), type="choice", options=options)


def _described(wanted: Values) -> str:
    return " / ".join(str(value) for value in wanted.values() if not is_blank(value)) or "–"


def _digest(values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
