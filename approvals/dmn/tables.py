"""A decision table as it is written: plain text, for pages to draw and for the editor to change."""

from collections.abc import Sequence
from dataclasses import dataclass

from approvals.dmn.documents import name_of, text_of
from approvals.xmltree import Element


@dataclass(frozen=True, slots=True)
class TableInput:
    label: str
    expression: str
    type: str
    values: str  # The tests that the input must pass, or "".


@dataclass(frozen=True, slots=True)
class TableOutput:
    label: str
    name: str
    type: str
    values: str  # The possible outputs, highest priority first, or "".
    default: str


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    inputs: Sequence[str]
    outputs: Sequence[str]
    annotation: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    hit_policy: str
    aggregation: str | None
    inputs: tuple[TableInput, ...]
    outputs: tuple[TableOutput, ...]
    rules: tuple[Rule, ...]


def table_element(owner: Element) -> Element | None:
    """The table that is the whole logic of a decision or of a knowledge model."""
    logic = owner.child("encapsulatedLogic")
    return (owner if logic is None else logic).child("decisionTable")


def read_table(element: Element, name: str) -> Table:
    return Table(
        name=name,
        hit_policy=element.get("hitPolicy", "").strip().upper().replace("_", " ") or "UNIQUE",
        aggregation=element.get("aggregation", "").strip().upper() or None,
        inputs=tuple(map(_read_input, element.children("input"))),
        outputs=tuple(
            _read_output(output, element.get("outputLabel") or name) for output in element.children("output")
        ),
        rules=tuple(map(read_rule, element.children("rule"))),
    )


def _read_input(element: Element) -> TableInput:
    expression = element.child("inputExpression")
    return TableInput(
        label=element.get("label") or text_of(expression),
        expression=text_of(expression),
        type="" if expression is None else expression.get("typeRef", ""),
        values=text_of(element.child("inputValues")),
    )


def _read_output(element: Element, fallback_label: str) -> TableOutput:
    return TableOutput(
        label=element.get("label") or name_of(element) or fallback_label,
        name=name_of(element),
        type=element.get("typeRef", ""),
        values=text_of(element.child("outputValues")),
        default=text_of(element.child("defaultOutputEntry")),
    )


def read_rule(element: Element) -> Rule:
    return Rule(
        id=element.get("id", ""),
        inputs=tuple(map(text_of, element.children("inputEntry"))),
        outputs=tuple(map(text_of, element.children("outputEntry"))),
        annotation=text_of(element.child("annotationEntry")) or text_of(element, "description"),
    )


def shape_mismatch(table: Table, rule: Rule) -> str | None:
    """How the rule's cells fail to line up with the table's columns."""
    if (len(rule.inputs), len(rule.outputs)) == (len(table.inputs), len(table.outputs)):
        return None
    return (
        f"has {len(rule.inputs)} input and {len(rule.outputs)} output cells, "
        f"and the table has {len(table.inputs)} and {len(table.outputs)} columns"
    )
