"""The constructs that repeat: `for`, `some`, `every` and filters. Each pass pays for the size of its body."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from approvals.feel.comparison import all_of, any_of
from approvals.feel.evaluation import current, spend
from approvals.feel.scope import Code, Scope
from approvals.feel.temporal import Date
from approvals.feel.values import Range, Value

_DATE_STEPS = 10


class Source(NamedTuple):
    name: str
    start: Code
    end: Code | None


class _NotIterableError(Exception):
    pass


def loop(sources: Sequence[Source], body: Code, steps: int, *, reads_partial: bool) -> Code:
    def run(scope: Scope) -> Value:
        results: list[Value] = []
        try:
            for inner in _bindings(sources, scope, steps):
                if reads_partial:
                    spend(len(results) // 50)
                    inner.values.setdefault("partial", results.copy())
                results.append(body(inner))
        except _NotIterableError:
            return None
        return results

    return run


def quantified(sources: Sequence[Source], condition: Code, steps: int, *, universal: bool) -> Code:
    settle = all_of if universal else any_of

    def run(scope: Scope) -> Value:
        try:
            return settle(map(condition, _bindings(sources, scope, steps)))
        except _NotIterableError:
            return None

    return run


def _bindings(sources: Sequence[Source], scope: Scope, steps: int) -> Iterator[Scope]:
    (name, start, end), *rest = sources
    for item in _span(start(scope), end(scope)) if end else _items(start(scope)):
        spend(steps)
        inner = Scope({name: item}, scope)
        if rest:
            yield from _bindings(rest, inner, steps)
        else:
            yield inner


def _items(value: Value) -> Iterable[Value]:
    if type(value) is list:
        return value
    if value is None or type(value) is Range:
        raise _NotIterableError
    return (value,)


def _span(start: Value, end: Value) -> Iterable[Value]:
    if type(start) is Date and type(end) is Date:
        return map(Date.from_ordinal, _counting(start.ordinal(), end.ordinal(), _DATE_STEPS))
    if all(type(point) is Decimal and point == point.to_integral_value() for point in (start, end)):
        return map(Decimal, _counting(int(start), int(end), 1))
    raise _NotIterableError


def _counting(first: int, last: int, steps: int) -> range:
    # Paying first refuses a huge span at once.
    spend(abs(last - first) * steps)
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def filtered(subject: Code, condition: Code, steps: int) -> Code:
    def run(scope: Scope) -> Value:
        value = subject(scope)
        if value is None:
            return None
        items = value if type(value) is list else [value]
        if not items:
            return None if type(_probe(condition, scope)) is Decimal else []
        kept = []
        for item in items:
            spend(steps)
            inner = Scope({"item": item}, scope)
            verdict = condition(Scope(item, inner) if type(item) is dict else inner)
            if verdict is True:
                kept.append(item)
            elif type(verdict) is Decimal:
                return item_at(items, verdict)
        return kept

    return run


def _probe(condition: Code, scope: Scope) -> Value:
    """Try the condition with no item, to tell an index from a test. The columns that it names are not missing."""
    evaluation = current()
    missing, evaluation.missing = evaluation.missing, {}
    verdict = condition(scope)
    evaluation.missing = missing
    return verdict


def item_at(items: list[Value], position: Decimal) -> Value:
    """FEEL counts from 1, and backwards from -1."""
    if position != position.to_integral_value() or not 0 < abs(position) <= len(items):
        return None
    return items[int(position) - (position > 0)]
