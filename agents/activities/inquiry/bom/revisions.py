"""What changed between two revisions of a BOM. Lines are matched by their part, never by their number."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

from agents.activities.inquiry.bom import designators

Fields: TypeAlias = Mapping[str, Any]
_Facts: TypeAlias = dict[str, Hashable]

_TEXTS = ("mpn", "manufacturer", "description", "value", "footprint", "supplier_part")


@dataclass(frozen=True)
class Change:
    """A line of the old revision, the line that it became, and the names of the fields that differ."""

    old: Fields
    new: Fields
    fields: list[str]


@dataclass(frozen=True)
class Comparison:
    added: list[Fields]
    removed: list[Fields]
    changed: list[Change]
    unchanged: list[Change]


def compare(old_lines: Sequence[Fields], new_lines: Sequence[Fields]) -> Comparison:
    """Pair each line at most once, by the strongest evidence first. The lines come back as they were given."""
    old, new = [_facts(line) for line in old_lines], [_facts(line) for line in new_lines]
    pairs = _pair(old, new)
    changes = [
        Change(old_lines[was], new_lines[now], [name for name in new[now] if new[now][name] != old[was][name]])
        for now, was in sorted(pairs.items())
    ]
    kept = set(pairs.values())
    return Comparison(
        added=[line for index, line in enumerate(new_lines) if index not in pairs],
        removed=[line for index, line in enumerate(old_lines) if index not in kept],
        changed=[change for change in changes if change.fields],
        unchanged=[change for change in changes if not change.fields],
    )


def _facts(line: Fields) -> _Facts:
    """The line without what does not matter: spacing, the spelling of a number, the order of designators."""
    quantity = line.get("quantity")
    known = quantity not in (None, "")
    return {
        **{name: " ".join(str(line.get(name) or "").split()) for name in _TEXTS},
        "designators": frozenset(designators.expand(str(line.get("designators") or "").upper())),
        "quantity": Decimal(str(quantity)) if known else line.get("quantity_text") or "",
        "dnp": bool(line.get("dnp")),
    }


def _by(*names: str) -> Callable[[_Facts], list[Hashable]]:
    """A key of these fields, for the lines that have the first."""
    return lambda facts: [tuple(facts[name] for name in names)] if facts[names[0]] else []


def _each_designator(facts: _Facts) -> list[Hashable]:
    names = facts["designators"]
    return sorted(names) if isinstance(names, frozenset) else []


_KEYS: list[Callable[[_Facts], list[Hashable]]] = [
    lambda facts: [tuple(facts.values())],
    _by("designators", "mpn", "value", "footprint"),
    _by("mpn", "designators"),
    _by("mpn"),
    _by("supplier_part"),
    _by("value", "footprint", "description"),
    _by("value", "footprint"),
    _by("designators"),
    _by("description", "value", "footprint"),
    _each_designator,
]


def _pair(old: list[_Facts], new: list[_Facts]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    free = set(range(len(old)))
    for keys in _KEYS:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for was in sorted(free):
            for key in keys(old[was]):
                waiting[key].append(was)
        for now in (now for now in range(len(new)) if now not in pairs):
            for queue in (waiting[key] for key in keys(new[now])):
                while queue and now not in pairs:
                    if (was := queue.popleft()) in free:
                        pairs[now] = was
                        free.remove(was)
    return pairs
