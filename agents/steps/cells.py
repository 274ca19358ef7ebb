"""What the steps that work out fields have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from agents.steps.base import Finding, Outcome, Run, Scope, Step
from agents.steps.tables import Table, is_blank
from approvals import feel
from approvals.cases.outputs import ResultRow
from approvals.shapes import Values
from ledger.messages import msg


class CellStep(Step):
    """Gives the fields in `set` to each row of `table`."""

    results: ClassVar[tuple[str, ...]] = ("rows",)

    table: str
    set: dict[str, str]
    editable: bool

    def names(self, scope: Scope) -> dict[str, list[str]]:
        return {self.table: [*self.set]} if self.table else {}

    def implies(self, scope: Scope) -> Values:
        if self.editable or not self.table:
            return {}
        return scope.must_succeed() | {"tables": {self.table: {"computed": [*self.set]}}}

    def faults(self, scope: Scope) -> Iterator[Finding]:
        if not self.table:
            return
        if not self.set:
            yield ("set",), msg("Name at least one field to fill in.")
        for name in set(self.set).intersection(scope.tables[self.table].key):
            yield ("set", name), msg("`%(name)s` is a part of the key. Bind it under `tables` instead.", name=name)

    def skip(self, run: Run) -> Outcome:
        """What it gave while it was needed does not stay behind."""
        skipped = super().skip(run)
        if not self.table or self.editable:
            return skipped
        table, shared = run.scope.tables[self.table], run.scope.given_elsewhere(self.table)
        own = [name for name in self.set if name not in shared and not table.columns[name].required]
        rows: list[ResultRow] = [
            {"key": table.own_key(row), "patch": dict.fromkeys(own)}
            for row in run.drafted(self.table)
            if not all(is_blank(row[name]) for name in own)
        ]
        return Outcome(skipped.text, rows={self.table: rows} if rows else {})

    def written(self, table: Table, rows: Iterable[tuple[Sequence[Any], Values]]) -> Outcome:
        """Each row is the values of its free key, and its new cells."""
        result: list[ResultRow] = [
            {
                "key": dict(zip(table.free_key, feel.to_json(key), strict=True)),
                "patch": {name: table.cell(name, value) for name, value in cells.items()},
            }
            for key, cells in rows
        ]
        text = msg("Filled in: %(fields)s.", fields=[table.columns[name].label for name in self.set])
        return Outcome(text, {"rows": len(result)}, {table.address: result} if result else {})
