"""`string`, `number` and `range`."""

import re
from decimal import Decimal

from approvals.feel import nodes
from approvals.feel.comparison import at_most
from approvals.feel.errors import FeelSyntaxError
from approvals.feel.evaluation import reserve_string, spend
from approvals.feel.lexer import Vocabulary
from approvals.feel.library.registry import BUILT_INS, built_in
from approvals.feel.notation import to_text
from approvals.feel.parser import Parser
from approvals.feel.values import Range, Value, weighed

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?")
_PARSING_STEPS_PER_CHARACTER = 100


@built_in("string(from: Any)", steps=10)
def string(value: Value) -> str | None:
    if value is None:
        return None
    text = to_text(weighed(value))
    reserve_string(len(text))
    return text


@built_in("number(from: string)", "number(from: string, grouping separator: string?, decimal separator: string?)")
def number(text: str, grouping: str | None = None, point: str | None = None) -> Decimal | None:
    if grouping not in (None, " ", ",", ".") or point not in (None, ",", ".") or (grouping and grouping == point):
        return None
    digits = text.replace(grouping or "", "").replace(point or ".", ".")
    return +Decimal(digits) if _NUMBER.fullmatch(digits) else None


@built_in("range(from: string)")
def range_from_text(text: str) -> Range | None:
    spend(len(text) * _PARSING_STEPS_PER_CHARACTER)
    # An end may be left out if it is open, as in "(..10]".
    text = re.sub(r"^([(\]])\s*\.\.", r"\1null..", re.sub(r"\.\.\s*([)\[])$", r"..null\1", text.strip()))
    try:
        node = Parser(Vocabulary(), Vocabulary()).expression(text)
    except FeelSyntaxError:
        return None
    if not isinstance(node, nodes.Interval):
        return None
    start, end = _endpoint(node.start), _endpoint(node.end)
    if start is None and end is not None and not node.start_included:
        return Range.comparing("<=" if node.end_included else "<", end)
    if end is None and start is not None and not node.end_included:
        return Range.comparing(">=" if node.start_included else ">", start)
    if type(start) is not type(end) or not at_most(start, end):
        return None
    return Range(start, end, node.start_included, node.end_included)


def _endpoint(node: nodes.Node) -> Value:
    match node:
        case nodes.Literal(value):
            return value
        case nodes.Call(
            nodes.Name("date" | "time" | "date and time" | "duration" as name), (nodes.Literal(str(text)),)
        ):
            if (value := BUILT_INS[name].call([text])) is not None:
                return value
    raise ValueError("an end of a range must be a literal")
