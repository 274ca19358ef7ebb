"""Functions of contexts."""

from approvals.feel.evaluation import spend
from approvals.feel.library.registry import built_in
from approvals.feel.values import Value

Context = dict[str, Value]


@built_in("get value(m: context, key: string)")
def get_value(context: Context, key: str) -> Value:
    return context.get(key)


@built_in("get entries(m: context)")
def get_entries(context: Context) -> list[Context]:
    return [{"key": key, "value": value} for key, value in context.items()]


@built_in("context(entries: list)")
def from_entries(entries: list[Value]) -> Context | None:
    if not all(type(entry) is dict and type(entry.get("key")) is str and "value" in entry for entry in entries):
        return None
    context = {entry["key"]: entry["value"] for entry in entries}
    return context if len(context) == len(entries) else None


@built_in("context put(context: context, key: string, value: Any)")
def put(context: Context, key: str, value: Value) -> Context:
    return {**context, key: value}


@built_in("context put(context: context, keys: list, value: Any)")
def put_nested(context: Value, keys: list[Value], value: Value) -> Context | None:
    if type(context) is not dict or not keys or type(keys[0]) is not str:
        return None
    spend(len(context) + len(keys))
    key, *rest = keys
    if rest and (value := put_nested(context.get(key), rest, value)) is None:
        return None
    return put(context, key, value)


@built_in("context merge(contexts: list)")
def merge(contexts: list[Value]) -> Context | None:
    if any(type(context) is not dict for context in contexts):
        return None
    spend(sum(map(len, contexts)))
    return {key: value for context in contexts for key, value in context.items()}
