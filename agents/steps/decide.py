"""Deciding by a table of rules."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from agents.steps import expressions
from agents.steps.base import Finding, Outcome, Run, Scope, setting
from agents.steps.cells import CellStep
from ledger.messages import Message, msg


class Decide(CellStep):
    title: ClassVar[Message] = msg("Decide by table")
    help: ClassVar[Message] = msg("Applies a table of rules, to the case or to each row of a table.")
    results: ClassVar[tuple[str, ...]] = ("rows", "value")

    kind: Literal["decide"] = "decide"
    decision: str = setting(msg("Rules"), None, "decision", min_length=1)
    table: str = setting(msg("Table"), msg("Leave it empty to decide once, for the whole case."), "table", default="")
    inputs: dict[str, str] = setting(
        msg("Inputs"),
        msg("A formula for each input that is not the row's field, or the fact, of the same name."),
        "feel",
        keys="text",
        per_row=True,
        default={},
    )
    set: dict[str, str] = setting(
        msg("Fields"), msg("For each field, the rules' result column that fills it."), "text", keys="field", default={}
    )
    editable: bool = setting(msg("People may change the result"), default=False)

    def formulas(self, scope: Scope) -> dict[str, str]:
        columns = scope.tables[self.table].columns if self.table else {}
        names = sorted(scope.activity.decisions[self.decision].inputs(self.decision))
        return {name: self.inputs.get(name) or (f"row.{name}" if name in columns else name) for name in names}

    def given(self, scope: Scope) -> str:
        formulas = self.formulas(scope).values()
        if not self.table:
            return expressions.listed(formulas)
        return expressions.for_each_row(scope.tables[self.table], formulas)

    def faults(self, scope: Scope) -> Iterator[Finding]:
        yield from super().faults(scope)
        for name in self.inputs.keys() - self.formulas(scope).keys():
            yield ("inputs", name), msg("`%(decision)s` has no input `%(name)s`.", decision=self.decision, name=name)
        rules = scope.activity.decisions[self.decision].table(self.decision)
        if rules and len(outputs := [each.name for each in rules.outputs]) > 1:
            for name in (name for name, output in self.set.items() if output not in outputs):
                yield (
                    ("set", name),
                    f"`{self.decision}` has no result `{self.set[name]}`. It has: {', '.join(outputs)}.",
                )

    def run(self, run: Run) -> Outcome:
        names = [*self.formulas(run.scope)]

        def decided(values: list[Any]) -> Any:
            return run.context.decide(self.decision, dict(zip(names, values, strict=True))).value

        if not self.table:
            text = msg("“%(decision)s” was evaluated.", decision=Message(id=self.decision))
            return Outcome(text, {"value": decided(run.given)})
        results = ((key, decided(values)) for key, values in run.given)
        rows = ((key, {name: _part(value, output) for name, output in self.set.items()}) for key, value in results)
        return self.written(run.scope.tables[self.table], rows)


def _part(value: Any, output: str) -> Any:
    return value.get(output) if isinstance(value, dict) else value
