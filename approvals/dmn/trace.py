"""How a decision came to its value."""

from datetime import datetime
from typing import Any, NamedTuple

from approvals.dmn.tables import Table
from approvals.feel import Value, to_json
from approvals.feel.evaluation import Evaluation, current

FORMAT = 1


class TableHit(NamedTuple):
    """One evaluation of a table. Rules are numbered from 1, as DMN numbers them."""

    table: Table
    inputs: list[Value]
    rules: list[int]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.table.name,
            "inputs": [
                {"label": column.label, "value": to_json(value)}
                for column, value in zip(self.table.inputs, self.inputs, strict=True)
            ],
            "rules": list(self.rules),
            "rule_ids": [self.table.rules[number - 1].id for number in self.rules],
        }


class Trace:
    __slots__ = ("decisions", "inputs", "problems", "tables")

    def __init__(self) -> None:
        self.inputs: dict[str, Value] = {}  # Those that were read.
        self.decisions: dict[str, Value] = {}  # In the order in which they were settled.
        self.tables: list[TableHit] = []
        self.problems: list[str] = []  # Why something is null: an overlap, or a value of the wrong type.

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "inputs": to_json(self.inputs),
            "decisions": [{"name": name, "value": to_json(value)} for name, value in self.decisions.items()],
            "tables": [hit.to_json() for hit in self.tables],
            "problems": list(dict.fromkeys(self.problems)),
        }


class TracedEvaluation(Evaluation):
    __slots__ = ("trace",)

    def __init__(self, now: datetime | None) -> None:
        super().__init__(now)
        self.trace = Trace()


def current_trace() -> Trace:
    evaluation = current()
    # A function that a decision returned may be called later from plain FEEL, where nobody reads a trace.
    return evaluation.trace if isinstance(evaluation, TracedEvaluation) else Trace()
