"""Functions of strings."""

from decimal import Decimal

from approvals.feel.evaluation import reserve_string
from approvals.feel.library.registry import built_in, whole
from approvals.feel.values import Value

built_in("upper case(string: string)")(str.upper)
built_in("lower case(string: string)")(str.lower)
built_in("contains(string: string, match: string)")(str.__contains__)
built_in("starts with(string: string, match: string)")(str.startswith)
built_in("ends with(string: string, match: string)")(str.endswith)


@built_in("string length(string: string)")
def length(text: str) -> Decimal:
    return Decimal(len(text))


@built_in(
    "substring(string: string, start position: number)",
    "substring(string: string, start position: number, length: number?)",
)
def substring(text: str, start: Decimal, count: Decimal | None = None) -> str | None:
    position = whole(start)
    if position == 0 or (count is not None and count < 0):
        return None
    rest = text[position - (position > 0) :]
    return rest if count is None else rest[: whole(count)]


@built_in("substring before(string: string, match: string)")
def before(text: str, match: str) -> str:
    return text[: max(text.find(match), 0)]


@built_in("substring after(string: string, match: string)")
def after(text: str, match: str) -> str:
    return text.partition(match)[2] if match else text


@built_in("string join(list: list)", "string join(list: list, delimiter: string?)")
def join(items: list[Value], delimiter: str | None = None) -> str | None:
    parts, delimiter = [item for item in items if item is not None], delimiter or ""
    if any(type(part) is not str for part in parts):
        return None
    reserve_string(sum(map(len, parts)) + len(delimiter) * len(parts))
    return delimiter.join(parts)
