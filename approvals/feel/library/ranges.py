"""The relations between points and ranges.

Each end becomes a place on one line, where an open end lies just inside its value. Every relation is then a
comparison of places, and a point is a range that starts and ends at the same place.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from approvals.feel.comparison import less
from approvals.feel.library.registry import built_in
from approvals.feel.values import Range, Value

_POINT = "number|string|date|time|date and time|duration"
_RELATION_STEPS = 150


class Span(NamedTuple):
    start: int
    end: int


Relation = Callable[[Span, Span], bool]


def _relate(relation: Relation, first: Value, second: Value) -> bool | None:
    ranges = [value if type(value) is Range else Range(value, value, True, True) for value in (first, second)]
    if any(each.operator == "!=" or (None in (each.start, each.end) and not each.operator) for each in ranges):
        return None
    points = [point for each in ranges for point in (each.start, each.end) if point is not None]
    if len(points) < len(ranges) or any(less(points[0], point) is None for point in points):
        return None

    def place(point: Value) -> int:
        return 3 * sum(bool(less(other, point)) for other in points)

    def span(each: Range) -> Span:
        start = -3 if each.start is None else place(each.start) + (not each.start_included)
        end = 3 * len(points) if each.end is None else place(each.end) - (not each.end_included)
        return Span(start, end)

    return relation(*map(span, ranges))


def _register(name: str, converse: str | None, shapes: str, relation: Relation) -> None:
    """`shapes` lists the operands that the relation takes: `pr` is a point and then a range."""
    for shape in shapes.split():
        _register_shape(name, shape, relation)
        if converse:
            _register_shape(converse, shape[::-1], lambda a, b: relation(b, a))


def _register_shape(name: str, shape: str, relation: Relation) -> None:
    parameters = {
        "pp": f"point1: {_POINT}, point2: {_POINT}",
        "pr": f"point: {_POINT}, range: range",
        "rp": f"range: range, point: {_POINT}",
        "rr": "range1: range, range2: range",
    }
    built_in(f"{name}({parameters[shape]})", steps=_RELATION_STEPS)(partial(_relate, relation))


_register("before", "after", "pp pr rp rr", lambda a, b: a.end < b.start)
_register("meets", "met by", "rr", lambda a, b: a.end == b.start)
_register("overlaps", None, "rr", lambda a, b: a.start <= b.end and b.start <= a.end)
_register("overlaps before", "overlaps after", "rr", lambda a, b: a.start < b.start <= a.end <= b.end)
_register("finishes", "finished by", "pr rr", lambda a, b: a.end == b.end and a.start >= b.start)
_register("during", "includes", "pr rr", lambda a, b: b.start <= a.start and a.end <= b.end)
_register("starts", "started by", "pr rr", lambda a, b: a.start == b.start and a.end <= b.end)
_register("coincides", None, "pp rr", lambda a, b: a == b)
