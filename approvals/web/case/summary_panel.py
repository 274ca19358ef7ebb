"""The summary panel: the activity's own view of a case, or else one that is drawn from its tables' fields."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from approvals.accounts.names import name_of
from approvals.activities import extensions
from approvals.activities.extensions import Summary
from approvals.cases import access
from approvals.web.case import draft_cells, draft_diff, grid
from approvals.web.case.draft_cells import ShownCell, ShownRow
from approvals.web.case.draft_diff import TableChanges
from approvals.web.case.responses import Reading
from approvals.web.display_text import plural, said, shown
from ledger.dictionary import Column, Table
from ledger.dictionary.fields import CurrencyCodeField, MoneyField
from ledger.drafts import overlay
from ledger.text import formats

MOST_ROWS = 25


class Value(NamedTuple):
    """`file` is the id of the case's file that the cell names."""

    cell: ShownCell
    text: str
    file: str = ""


class Section(NamedTuple):
    """One table: a form if it holds a single record, and otherwise its first rows."""

    label: str
    address: str
    is_list: bool
    key_label: str
    rows: list[tuple[ShownRow, list[Value]]]
    total: int


def panel(work: Reading) -> dict[str, Any]:
    return {"summary": of(work), "files": list(access.listed_files(work.user, work.case))}


def of(work: Reading) -> Summary:
    return extensions.summary(work.case, work.user) or Summary("case/summary.html", {"sections": _sections(work)})


def _sections(work: Reading) -> list[Section]:
    """The record that the case is about comes first, then its lists, then the records that it refers to."""
    tables = [each for each in draft_diff.summary(work) if not work.manifest.tables[each.table.address].incidental]
    head = _head([each for each in tables if each.table.address not in work.manifest.private])
    sections: list[Section] = []
    for each in sorted(tables, key=lambda each: (each is not head, not _is_list(each))):
        rows = grid.first_rows(work, each, MOST_ROWS)
        people = _people(rows)
        # Below its parent, a row need not name it.
        own = draft_cells.own_key(work, each.table)
        key = [column for column in own if not (head and column.target == head.table.address)] or own
        if _is_list(each):
            rows = [replace(row, label=" / ".join(shown(row.values[part.name], part) for part in key)) for row in rows]
        parent = [row for section in sections[:1] if not section.is_list for row, _values in section.rows]
        priced = zip(rows, _owners_currencies(work, each.table, rows), strict=True)
        sections.append(
            Section(
                label=plural(each.table) if _is_list(each) else each.label,
                address=each.table.address,
                is_list=_is_list(each),
                key_label=" / ".join(said(column.label) for column in key),
                rows=[
                    (row, [_value(cell, [row, *parent], people, owed) for cell in row.cells]) for row, owed in priced
                ],
                total=each.count.rows,
            )
        )
    return sections


def _value(cell: ShownCell, rows: Sequence[ShownRow], people: Mapping[str, str], owners_currency: str) -> Value:
    """`rows` are the cell's own and its parent."""
    if cell.value in (None, ""):
        return Value(cell, "")
    if isinstance(cell.column.field, MoneyField):
        return Value(cell, formats.money(cell.value, owners_currency or _currency(cell.column, rows)))
    match cell.column.type:
        case "file":
            return Value(cell, cell.text, cell.value.partition("/")[0])
        case "person":
            return Value(cell, people.get(cell.value, cell.value))
        case _:
            return Value(cell, cell.caption or cell.text)


def _currency(amount: Column, rows: Sequence[ShownRow]) -> str | None:
    """That which the field's definition names. A model's amount is in the first currency beside it."""
    if amount.definition:
        return amount.currency(*(row.values for row in rows))
    cells = (cell for row in rows for cell in row.cells)
    return next((cell.value for cell in cells if isinstance(cell.column.field, CurrencyCodeField)), None)


def _owners_currencies(work: Reading, table: Table, rows: Sequence[ShownRow]) -> list[str]:
    """A model's lines without a currency are in that of the record in their key, as a journal entry's are."""
    owner = next((each for each in table.key_columns if each.referenced and _currency_field(each.referenced)), None)
    if table.is_defined or _currency_field(table) or not (owner and (target := owner.referenced)):
        return [""] * len(rows)
    keys = [target.key_of(row.values[owner.name]) for row in rows]
    distinct = {target.key_text(key): key for key in keys}
    found = {text: overlay.get(work.case.draft, target.address, key) for text, key in distinct.items()}
    records = (found[target.key_text(key)] for key in keys)
    return [(each and each.values.get(_currency_field(target))) or "" for each in records]


def _currency_field(table: Table) -> str:
    return next((name for name, each in table.columns.items() if isinstance(each.field, CurrencyCodeField)), "")


def _people(rows: Sequence[ShownRow]) -> dict[str, str]:
    named = {cell.value for row in rows for cell in row.cells if cell.column.type == "person"}
    return {user.username: name_of(user) for user in User.objects.filter(username__in=named)}


def _head(tables: list[TableChanges]) -> TableChanges | None:
    """The record that most of the other tables belong to."""
    owned = Counter(column.target for each in tables if _is_list(each) for column in each.table.key_columns)
    referring = {each.table.address: {column.target for column in each.table.columns.values()} for each in tables}
    singles = [each for each in tables if not _is_list(each)]
    return max(
        singles,
        key=lambda each: (owned[each.table.address], len(referring[each.table.address] & referring.keys())),
        default=None,
    )


def _is_list(table: TableChanges) -> bool:
    """Numbered rows are a list, even while there is only one."""
    return table.count.rows > 1 or any(column.kind == "integer" for column in table.table.key_columns)
