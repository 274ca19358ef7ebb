"""Values written down: as FEEL text, as JSON for people, and as JSON that reads back exactly."""

import json
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from approvals.feel.evaluation import Evaluation
from approvals.feel.iso8601 import read_temporal
from approvals.feel.temporal import Date, DateTime, DaysDuration, MonthsDuration, Time, plain
from approvals.feel.values import Function, Range, Value, from_python

# Every tagged value carries the version of the format as its key, so a later format can be told from this one.
_TAG = "$feel1"


def to_text(value: Value) -> str:
    """What `string(value)` gives."""
    match value:
        case None | bool():
            return json.dumps(value)
        case Decimal():
            return plain(value)
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case dict():
            entries = (f"{key if key.isidentifier() else _literal(key)}: {_literal(v)}" for key, v in value.items())
            return f"{{{', '.join(entries)}}}"
        case Range(operator=str(operator)):
            return f"{operator} {_literal(value.point)}"
        case Range(start, end, start_included, end_included):
            return f"{'[' if start_included else '('}{_literal(start)}..{_literal(end)}{']' if end_included else ')'}"
    return str(value)


def _literal(value: Value) -> str:
    if isinstance(value, Date | Time | DateTime | DaysDuration | MonthsDuration):
        return f'@"{value}"'
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else to_text(value)


def to_json(value: object) -> Any:
    """Plain JSON for display. Numbers, temporal values, ranges and functions become strings."""
    return Evaluation(None).run(lambda: _displayed(from_python(value)))


def _displayed(value: Value) -> Any:
    match value:
        case None | bool() | str():
            return value
        case Decimal():
            return f"{value if value else abs(value):f}"
        case list():
            return [_displayed(item) for item in value]
        case dict():
            return {key: _displayed(item) for key, item in value.items()}
    return to_text(value)


def dump(value: object) -> Any:
    """JSON that `load` turns back into the same FEEL value. Raises ValueError for a function."""
    return Evaluation(None).run(lambda: _tagged(from_python(value)))


def _tagged(value: Value) -> Any:
    match value:
        case None | bool() | str():
            return value
        case Decimal():
            return {_TAG: "number", "value": str(value)}
        case list():
            return [_tagged(item) for item in value]
        case dict():
            # Pairs, because a database's JSON column may reorder an object's keys.
            return {_TAG: "context", "value": [[key, _tagged(item)] for key, item in value.items()]}
        case Range(start, end, start_included, end_included, operator):
            return {_TAG: "range", "value": _tagged([start, end, start_included, end_included, operator])}
        case Function():
            raise ValueError("A function cannot be stored.")
    return {_TAG: "temporal", "value": str(value)}


def load(data: Any) -> Value:
    """The value that `dump` wrote. Raises ValueError for anything else."""
    return Evaluation(None).run(_untagged, data)


def _untagged(data: Any) -> Value:
    if data is None or isinstance(data, bool | str):
        return data
    if isinstance(data, list):
        return [_untagged(item) for item in data]
    match (data.get(_TAG), data.get("value")) if isinstance(data, dict) else None:
        case "number", str(text):
            with suppress(InvalidOperation):
                return Decimal(text)
        case "temporal", str(text):
            return read_temporal(text)
        case "context", list(pairs):
            return {key: _untagged(item) for key, item in pairs}
        case "range", list(parts):
            return Range(*_untagged(parts))
    raise ValueError(f"This is not a stored FEEL value: {data!r:.80}")
