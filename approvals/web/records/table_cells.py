"""Released rows as pages and spreadsheets show them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext

from approvals.web import display_text
from ledger.db import stored
from ledger.dictionary import Table, Values
from ledger.dictionary.columns import Column
from ledger.messages import render
from ledger.models import Lesson
from ledger.records.definitions import PARENT


class Cell(NamedTuple):
    label: str
    text: str
    url: str = ""
    is_number: bool = False
    sorts_by: str = ""


class Line(NamedTuple):
    name: str
    url: str
    cells: list[Cell]
    retired: bool
    is_reversed: bool
    is_lesson: bool


def lines(table: Table, rows: QuerySet[Any], columns: Sequence[Column], readable: Sequence[Table]) -> list[Line]:
    """`rows` is ordered and sliced. A reference links to its row where that table is readable."""
    found = list(stored.read(table, rows))
    linked = {column.name: column.referenced for column in columns if column.referenced in readable}
    # A code says little, so the target's name goes with it.
    named = {
        each.name: f"{each.name}__{caption}" for each in columns if each.name in linked and (caption := _caption(each))
    }
    paths = [*(f"{name}__pk" for name in linked), *named.values()]
    currencies = (
        [name for name, each in table.parent.columns.items() if each.type == "currency"] if table.parent else []
    )
    paths += [f"{PARENT}__{name}" for name in currencies]
    targets = table.released.filter(pk__in=[row.pk for row in found]).values("pk", *paths) if paths else ()
    pointing = {each["pk"]: each for each in targets}

    def cell(row: stored.Released, column: Column) -> Cell:
        target, about = linked.get(column.name), pointing.get(row.pk, {})
        pk = about.get(f"{column.name}__pk")
        url = url_of(target, pk) if target and pk is not None else ""
        if column.type == "file" and row.values[column.name]:
            url = reverse("record_file", args=[table.address, row.pk, column.name])
        of_parent = {name: about[f"{PARENT}__{name}"] for name in currencies}
        return Cell(
            label(column),
            _with_name(
                text(column, row.values[column.name], row.values, of_parent),
                about.get(named.get(column.name, ""))
                or display_text.said(table.words_for(column.name, row.values[column.name])),
            ),
            url,
            is_number=column.kind in ("integer", "decimal"),
            sorts_by="" if column.kind == "json" else column.name,
        )

    return [
        Line(
            _with_name(table.key_label(row.values), row.values["name"] if table.has_name else None),
            url_of(table, row.pk),
            [cell(row, column) for column in columns],
            retired=row.values.get("active") is False,
            is_reversed=row.values.get("is_reversed") is True,
            is_lesson=issubclass(table.model, Lesson),
        )
        for row in found
    ]


def without_blank_columns(lines: list[Line]) -> list[Line]:
    """The first column stays, since it holds each row's link."""
    filled = {0} | {place for line in lines for place, cell in enumerate(line.cells) if cell.text}
    return [line._replace(cells=[line.cells[place] for place in sorted(filled)]) for line in lines]


def url_of(table: Table, pk: object) -> str:
    return reverse("record", args=[table.address, pk])


def label(column: Column) -> str:
    return capfirst(render(column.label, gettext))


def text(column: Column, value: Any, *rows: Values) -> str:
    if value in (None, "", [], {}):
        return ""
    return display_text.shown(value, column, *rows)


def exported(column: Column, value: Any) -> object:
    """Numbers and dates keep their type, so a spreadsheet can sum and sort them. An import reads the labels too."""
    if value is None:
        return None
    if column.type == "file":
        return display_text.shown(value, column)
    if column.kind in ("reference", "choice", "boolean"):
        return display_text.shown(value, column)
    return json.dumps(value, ensure_ascii=False) if column.kind == "json" else column.typed(value)


def _caption(reference: Column) -> str:
    """The field that names its target. A line's own record needs no naming."""
    target = reference.referenced
    is_wanted = target and (target.has_name or (reference.definition and reference.name != PARENT))
    return target.caption.name if target and is_wanted and target.caption and target.caption.kind == "text" else ""


def _with_name(key: str, name: object) -> str:
    return f"{key} · {name}" if name and name != key else key
