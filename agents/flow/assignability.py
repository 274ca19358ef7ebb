"""When a value of one type may stand where another is wanted."""

from dataclasses import dataclass
from functools import lru_cache

from agents.flow.datatypes import (
    TEXT,
    Array,
    Maybe,
    Member,
    Null,
    Object,
    Primitive,
    Type,
    Unchecked,
    Verification,
    maybe,
    present,
)


@dataclass(frozen=True)
class Mismatch:
    reason: str
    code: str = "type-mismatch"


def mismatch(source: Type, target: Type, path: str = "") -> Mismatch | None:
    """The first reason why `source` is not assignable to `target`."""
    where = f"`{path.lstrip('.')}`" if path else "this"
    match source, target:
        case (Unchecked(), _) | (_, Unchecked()) | (Null(), Null() | Maybe()):
            return None
        case _, Maybe(wanted):
            return mismatch(present(source), wanted, path)
        case Maybe(), _:
            return Mismatch(f"{where} may be absent. Give it a fallback with `??`.", "optional-value")
        case Primitive(json_type=found), Primitive(json_type=needed) if found == needed:
            return None
        case Member(), _ if target in (source, TEXT):
            return None
        case Array(element), Array(wanted):
            return mismatch(element, wanted, f"{path}[]")
        case Verification(checks), Verification(wanted):
            return mismatch(checks, wanted, f"{path}.checks")
        case Object() as given, Object() as shape:
            return None if _fields_fit(given, shape) else _field_mismatch(given, shape, path)
    return Mismatch(f"{where} is `{source}`{f', not `{target}`' if path else ''}.{_remedy(source, target)}")


def common(first: Type, second: Type) -> Type | None:
    """The type that holds both, if one of the two does."""
    if isinstance(first, Null) or isinstance(second, Null):
        return maybe(second if isinstance(first, Null) else first)
    left, right = present(first), present(second)
    for wide, narrow in ((left, right), (right, left)):
        if mismatch(narrow, wide) is None:
            return maybe(wide) if isinstance(first, Maybe) or isinstance(second, Maybe) else wide
    return None


@lru_cache(maxsize=4096)
def _fields_fit(source: Object, target: Object) -> bool:
    """Remembered, because types share their parts and the same pair comes up again and again."""
    return _field_mismatch(source, target, "") is None


def _field_mismatch(source: Object, target: Object, path: str) -> Mismatch | None:
    for name, wanted in target.fields.items():
        inner, optional = f"{path}.{name}", name in target.optional
        if name in source.fields:
            if name in source.optional and not optional:
                return Mismatch(f"`{inner.lstrip('.')}` is optional in `{source}` and required in `{target}`.")
            if found := mismatch(source.fields[name], maybe(wanted) if optional else wanted, inner):
                return found
        elif not optional:
            return Mismatch(f"`{source}` has no field `{name}`.")
    return None


def _remedy(source: Type, target: Type) -> str:
    if isinstance(target, Member) and mismatch(source, TEXT) is None:
        return f" Check it with `{target.alias}.member(...)`."
    return " Only `verify` makes one." if isinstance(target, Verification) else ""
