"""The records of other processes that a case's rows repeat, for the steps `duplicates` that have a shared name.

The case's team may not read those tables. So only a group of fields that both steps name is compared, and all that
is told of a record is its key.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agents.steps import library, matching
from agents.steps.duplicates import Duplicates
from agents.steps.tables import ACTIVE, Table, is_blank
from approvals.activities import versions
from approvals.activities.activity import Activity
from approvals.cases.facts import Facts
from approvals.models import Case
from approvals.shapes import Values
from ledger import drafts
from ledger.drafts import overlay
from ledger.text import spellings

_BATCH = 200


class _Sharing(NamedTuple):
    process: str
    id: str
    step: Duplicates
    table: Table


def find(case: Case, facts: Facts) -> dict[str, list[Values]]:
    """By step. Each entry has the `key` of a drafted row, and the `record` and `process` that it repeats."""
    found = {}
    for own in _sharing(versions.activity(case.version_id)):
        rows = drafts.values(case.draft, own.table.address) if own.table.address in case.draft.revisions else []
        names = sorted({*own.table.key, *(name for group in own.step.same for name in group)})
        compared = [{name: row.get(name) for name in names} for row in rows if row.get(ACTIVE) is not False]
        found[own.id] = facts.from_ledger(f"{own.id} repeats {compared}", partial(_repeats, own, compared))
    return found


def _sharing(activity: Activity) -> Iterator[_Sharing]:
    if any(item.step.get("shared_name") for item in activity.manifest.items.values()):
        scope = library.scope_of(activity)
        for name, step in scope.steps.items():
            if isinstance(step, Duplicates) and step.shared_name:
                yield _Sharing(activity.manifest.label, name, step, scope.tables[step.table])


def _repeats(own: _Sharing, rows: list[Values]) -> list[Values]:
    published = versions.current().values_list("pk", flat=True) if rows else ()
    found = {}
    for other in (each for pk in published for each in _sharing(versions.activity(pk))):
        for group in _common_groups(own, other):
            index = matching.Index(other.table, group, _candidates(other.table, group, rows))
            for row, twin in ((each, same) for each in rows for same in index.equal_to(each)):
                key = [str(row[name]) for name in own.table.key]
                record = " / ".join(str(twin[name]) for name in other.table.key)
                found[*key, other.table.address, record] = {"key": key, "record": record, "process": other.process}
    return [found[each] for each in sorted(found)]


def _common_groups(own: _Sharing, other: _Sharing) -> Iterator[list[str]]:
    """A table that the step compares with anyway has none."""
    is_shared = spellings.name(own.step.shared_name) == spellings.name(other.step.shared_name)
    if not is_shared or other.table.address in (own.step.table, own.step.source):
        return
    for group in (each for each in own.step.same if set(each) in map(set, other.step.same)):
        if all(own.table.columns[name].kind == other.table.columns[name].kind for name in group):
            yield group


def _candidates(table: Table, group: list[str], rows: list[Values]) -> Iterator[Values]:
    """Texts may differ in case and spaces, so only a number or a date narrows them down."""
    where: Values = {ACTIVE: True} if ACTIVE in table.columns else {}
    by = next((name for name in group if table.columns[name].kind in ("integer", "decimal", "date")), "")
    if not by:
        yield from _records(table, group, where)
        return
    wanted = sorted({str(row[by]) for row in rows if not is_blank(row[by])})
    for start in range(0, len(wanted), _BATCH):
        yield from _records(table, group, where | {f"{by}__in": wanted[start : start + _BATCH]})


def _records(table: Table, group: list[str], where: Values) -> Iterator[Values]:
    read = partial(overlay.read, None, table.address, where=where, fields=group, limit=overlay.MAX_LIMIT)
    page = read()
    while True:
        yield from (record.key | record.values for record in page.records)
        if not page.cursor:
            return
        page = read(after=page.cursor)
