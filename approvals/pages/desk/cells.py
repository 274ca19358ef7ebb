"""Released rows as pages and spreadsheets show them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.text import capfirst
from django.utils.translation import gettext

from ledger import stored
from ledger.columns import Column
from ledger.dictionary import Table
from ledger.messages import render


class Cell(NamedTuple):
    label: str
    text: str
    url: str = ""
    is_number: bool = False


class Line(NamedTuple):
    name: str
    url: str
    cells: list[Cell]
    retired: bool


def lines(table: Table, rows: QuerySet[Any], columns: Sequence[Column], readable: Sequence[Table]) -> list[Line]:
    """`rows` is ordered and sliced. A reference links to its row where that table is readable."""
    found = list(stored.read(table, rows))
    linked = {column.name: column.referenced for column in columns if column.referenced in readable}
    targets = table.released.filter(pk__in=[row.pk for row in found]).values("pk", *(f"{name}__pk" for name in linked))
    pointing = {each["pk"]: each for each in targets} if linked else {}

    def cell(row: stored.Released, column: Column) -> Cell:
        target, pk = linked.get(column.name), pointing.get(row.pk, {}).get(f"{column.name}__pk")
        url = url_of(target, pk) if target and pk is not None else ""
        return Cell(label(column), text(column, row.values[column.name]), url, column.kind in ("integer", "decimal"))

    return [
        Line(
            table.key_label(row.values),
            url_of(table, row.pk),
            [cell(row, column) for column in columns],
            retired=row.values.get("active") is False,
        )
        for row in found
    ]


def url_of(table: Table, pk: object) -> str:
    return reverse("record", args=[table.address, pk])


def label(column: Column) -> str:
    return capfirst(render(column.label, gettext))


def text(column: Column, value: Any) -> str:
    if value is None or value == "":
        return ""
    if column.kind == "boolean":
        return gettext("Yes") if value else gettext("No")
    if column.kind == "date":
        return formats.date_format(column.typed(value))
    if column.kind == "datetime":
        return formats.date_format(timezone.localtime(column.typed(value)), "DATETIME_FORMAT")
    if column.kind == "choice":
        return render(dict(column.choices).get(value, str(value)), gettext)
    return str(exported(column, value))


def exported(column: Column, value: Any) -> object:
    """Numbers and dates keep their type, so a spreadsheet can sum and sort them."""
    if value is None:
        return None
    if column.referenced:
        return column.referenced.key_label(column.referenced.key_of(value))
    return json.dumps(value, ensure_ascii=False) if column.kind == "json" else column.typed(value)
