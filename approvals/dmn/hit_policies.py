"""A decision table at work: which rules match, and what its hit policy makes of them."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from approvals.dmn.tables import Table
from approvals.dmn.trace import TableHit, current_trace
from approvals.feel import Value
from approvals.feel.comparison import equal
from approvals.feel.compiler import Test
from approvals.feel.library import BUILT_INS
from approvals.feel.scope import Code, Scope

MULTIPLE_HITS = ("COLLECT", "RULE ORDER", "OUTPUT ORDER")
HIT_POLICIES = ("UNIQUE", "FIRST", "PRIORITY", "ANY", *MULTIPLE_HITS)
AGGREGATIONS: dict[str, Callable[[list[Value]], Value]] = {
    "SUM": lambda outputs: BUILT_INS["sum"].call([outputs]),
    "MIN": lambda outputs: BUILT_INS["min"].call([outputs]),
    "MAX": lambda outputs: BUILT_INS["max"].call([outputs]),
    "COUNT": lambda outputs: Decimal(len(outputs)),
}

Row = list[Value]


class CompiledRule(NamedTuple):
    tests: list[tuple[int, Test]]  # By column, leaving out those that hold `-`.
    outputs: list[Code]


class CompiledTable(NamedTuple):
    table: Table
    inputs: list[Code]
    allowed: list[tuple[int, Test]]
    rules: list[CompiledRule]
    priorities: list[list[Test]]  # For each output, a test for each of its values.
    defaults: list[Code] | None

    def evaluate(self, scope: Scope) -> Value:
        values = [code(scope) for code in self.inputs]
        hit = TableHit(self.table, values, [])
        current_trace().tables.append(hit)
        for column, test in self.allowed:
            if values[column] is not None and test(values[column], scope) is not True:
                heading = self.table.inputs[column]
                return self._fault(f"{heading.label} is not among {heading.values}")
        self._match(values, scope, hit.rules)
        if not hit.rules and self.defaults:
            return self._shape([code(scope) for code in self.defaults])
        rows = [[code(scope) for code in self.rules[number - 1].outputs] for number in hit.rules]
        return self._settle(rows, hit.rules, scope)

    def _match(self, values: Row, scope: Scope, matched: list[int]) -> None:
        first_only = self.table.hit_policy == "FIRST"
        for number, rule in enumerate(self.rules, 1):
            for column, test in rule.tests:
                if test(values[column], scope) is not True:
                    break
            else:
                matched.append(number)
                if first_only:
                    return

    def _settle(self, rows: list[Row], numbers: list[int], scope: Scope) -> Value:
        policy = self.table.hit_policy
        if policy in ("PRIORITY", "OUTPUT ORDER"):
            rows.sort(key=lambda row: self._rank(row, scope))
        if policy in MULTIPLE_HITS:
            return self._collect(rows)
        if len(rows) > 1 and policy == "UNIQUE":
            return self._fault(f"rules {', '.join(map(str, numbers))} overlap, and the hit policy is UNIQUE")
        if policy == "ANY" and not all(equal(rows[0], row) for row in rows[1:]):
            return self._fault(f"rules {', '.join(map(str, numbers))} disagree, and the hit policy is ANY")
        return self._shape(rows[0]) if rows else None

    def _collect(self, rows: list[Row]) -> Value:
        if self.table.hit_policy != "COLLECT" or not self.table.aggregation:
            return [self._shape(row) for row in rows]
        aggregate = AGGREGATIONS[self.table.aggregation]
        return self._shape([aggregate([row[column] for row in rows]) for column in range(len(self.table.outputs))])

    def _rank(self, row: Row, scope: Scope) -> list[int]:
        return [
            next((rank for rank, test in enumerate(tests) if test(value, scope)), len(tests))
            for value, tests in zip(row, self.priorities, strict=True)
        ]

    def _shape(self, row: Row) -> Value:
        if len(row) == 1:
            return row[0]
        return {output.name or output.label: value for output, value in zip(self.table.outputs, row, strict=True)}

    def _fault(self, problem: str) -> Value:
        current_trace().problems.append(f"In the table {self.table.name!r}, {problem}.")
        return None
