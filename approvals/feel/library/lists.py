"""Functions of lists, and of booleans."""

from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from functools import cmp_to_key, partial
from itertools import chain

from approvals.feel.comparison import Comparison, all_of, any_of, equal, greater, identity, less, negate
from approvals.feel.evaluation import spend
from approvals.feel.library.registry import built_in, whole
from approvals.feel.values import Function, Value

built_in("not(negand: boolean)")(negate)


@built_in("is(value1: Any, value2: Any)")
def same(first: Value, second: Value) -> bool:
    return type(first) is type(second) and equal(first, second) is True and bool(first == second)


def _extreme(beats: Comparison, items: list[Value]) -> Value:
    spend(2 * len(items))
    best = items[0] if items else None
    for item in items:
        verdict = beats(item, best)
        if verdict is None:
            return None
        if verdict:
            best = item
    return best


minimum, maximum = partial(_extreme, less), partial(_extreme, greater)


def _register_fold(name: str, parameter: str, fold: Callable[[list[Value]], Value]) -> None:
    built_in(f"{name}(list: list)")(fold)
    built_in(f"{name}({parameter}: Any...)")(lambda *items: fold(list(items)))


_register_fold("min", "c", minimum)
_register_fold("max", "c", maximum)
_register_fold("all", "b", all_of)
_register_fold("any", "b", any_of)
# Their names in DMN 1.1.
_register_fold("and", "b", all_of)
_register_fold("or", "b", any_of)


def _index(items: list[Value], position: Decimal) -> int:
    number = whole(position)
    if not 0 < abs(number) <= len(items):
        raise ValueError(f"there is no position {position}")
    return number - 1 if number > 0 else len(items) + number


@built_in("list contains(list: list, element: Any)")
def contains(items: list[Value], element: Value) -> bool:
    return any(equal(item, element) for item in items)


@built_in("count(list: list)")
def count(items: list[Value]) -> Decimal:
    return Decimal(len(items))


@built_in("sublist(list: list, start position: number)", "sublist(list: list, start position: number, length: number?)")
def sublist(items: list[Value], start: Decimal, length: Decimal | None = None) -> list[Value] | None:
    rest = items[_index(items, start) :]
    if length is None:
        return rest
    return rest[: whole(length)] if length >= 0 else None


@built_in("append(list: list, item: Any...)")
def append(items: list[Value], *added: Value) -> list[Value]:
    return [*items, *added]


@built_in("concatenate(list: list...)")
def concatenate(*lists: list[Value]) -> list[Value]:
    return list(chain(*lists))


@built_in("insert before(list: list, position: number, newItem: Any)")
def insert_before(items: list[Value], position: Decimal, item: Value) -> list[Value]:
    index = _index(items, position)
    return [*items[:index], item, *items[index:]]


@built_in("remove(list: list, position: number)")
def remove(items: list[Value], position: Decimal) -> list[Value]:
    index = _index(items, position)
    return items[:index] + items[index + 1 :]


@built_in("list replace(list: list, position: number, newItem: Any)")
def replace_at(items: list[Value], position: Decimal, item: Value) -> list[Value]:
    index = _index(items, position)
    return [*items[:index], item, *items[index + 1 :]]


@built_in("list replace(list: list, match: function, newItem: Any)")
def replace_matching(items: list[Value], match: Function, new: Value) -> list[Value] | None:
    if not match.takes(2):
        return None
    return [new if _ask(match, item, new) else item for item in items]


def _ask(predicate: Function, *arguments: Value) -> bool:
    spend(10)
    verdict = predicate.call(arguments)
    if type(verdict) is not bool:
        raise ValueError("the function must give true or false")
    return verdict


@built_in("reverse(list: list)")
def reverse(items: list[Value]) -> list[Value]:
    return items[::-1]


@built_in("index of(list: list, match: Any)")
def index_of(items: list[Value], match: Value) -> list[Decimal]:
    return [Decimal(position) for position, item in enumerate(items, 1) if equal(item, match)]


@built_in("distinct values(list: list)", "union(list: list...)")
def distinct(*lists: list[Value]) -> list[Value]:
    spend(5 * sum(map(len, lists)))
    firsts: dict[Hashable, Value] = {}
    for item in chain(*lists):
        firsts.setdefault(identity(item), item)
    return list(firsts.values())


@built_in("flatten(list: list)")
def flatten(items: list[Value]) -> list[Value]:
    flat = []
    pending: list[Iterator[Value]] = [iter(items)]
    while pending:
        for item in pending[-1]:
            if type(item) is list:
                spend(len(item) + 2)
                pending.append(iter(item))
                break
            flat.append(item)
        else:
            pending.pop()
    return flat


@built_in("sort(list: list, precedes: function)")
def sort(items: list[Value], precedes: Function) -> list[Value] | None:
    if not precedes.takes(2):
        return None
    # Python's sort asks only whether one item is less than another.
    return sorted(items, key=cmp_to_key(lambda left, right: -1 if _ask(precedes, left, right) else 0))


@built_in("sort(list: list)")
def sort_naturally(items: list[Value]) -> list[Value] | None:
    if items and minimum(items) is None:
        return None
    spend(len(items) * len(items).bit_length() * 2)
    return sorted(items, key=cmp_to_key(lambda left, right: -1 if less(left, right) else 0))
