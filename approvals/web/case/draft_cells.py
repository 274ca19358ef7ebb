"""Rows of a draft as a page shows them: each value with its author, its source and what it replaces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, assert_never

from django.utils.translation import gettext as _

from approvals.activities.extensions import Link
from approvals.cases import lessons, record_names
from approvals.cases.casework import Casework
from approvals.shapes import Values
from approvals.web.case import draft_diff
from approvals.web.display_text import is_sentences, said, shown
from ledger import dictionary
from ledger.db import stored
from ledger.dictionary import Column, Table
from ledger.models import DraftRow
from ledger.provenance import Author, Source

# It tells a person nothing, so it is shown only where the whole row is.
_DIGEST = re.compile(r"[0-9a-f]{32,}")


@dataclass(frozen=True)
class ShownCell:
    """`before` is None unless the cell changes a released value. `caption` names the record that it refers to.

    `as_on` is the case that a learnt value is taken from.
    """

    column: Column
    value: Any
    text: str
    caption: str
    before: str | None
    author: Author | None
    writer: str
    source: Source | None
    missing: bool
    sentences: bool
    as_on: Link | None = None

    @property
    def telling(self) -> bool:
        """Whether leaving the cell out would hide something."""
        blank = not self.text or (self.column.kind == "boolean" and self.text == shown(self.column.default))
        return not (blank or _DIGEST.fullmatch(self.text)) or self.missing or self.before is not None

    @property
    def usual(self) -> bool:
        """Whether it is what the column holds anyway, and nobody chose it."""
        default = self.column.default
        if self.before is not None or default is None or (self.author and self.author.kind != "tool"):
            return False
        return (
            Decimal("NaN" if self.value is None else self.value) == Decimal(default)
            if self.numeric
            else self.text == shown(default, self.column)
        )

    @property
    def numeric(self) -> bool:
        return self.column.kind in ("integer", "decimal")

    @property
    def place(self) -> str:
        source = self.source
        if source is None:
            return ""
        if source.page:
            return _("page %(page)s") % {"page": source.page}
        if source.row and source.column:
            return _("row %(row)s, column %(column)s") % {"row": source.row, "column": source.column}
        return _("row %(row)s") % {"row": source.row} if source.row else source.column or _("from a file")


@dataclass(frozen=True)
class ShownRow:
    pk: int
    label: str
    values: Values
    effect: draft_diff.Effect
    doubtful: bool
    gaps: list[str]
    doubts: list[str]
    cells: list[ShownCell]
    caption: str

    @property
    def name(self) -> str:
        """What people call the record, which is not its code if it has a name."""
        return self.caption or self.label


def show(work: Casework, table: Table, rows: Sequence[DraftRow], names: Sequence[str]) -> list[ShownRow]:
    """The queries do not grow with the rows."""
    released = stored.released(table, (row.key for row in rows if not row.is_new))
    values = [stored.overlaid(table, row.values, released.get(row.key_text)) for row in rows]
    columns = [table.columns[name] for name in names]
    captions = {
        each.name: record_names.captions(work.case.draft, each, (row[each.name] for row in values)) for each in columns
    }
    key, sources = own_key(work, table), lessons.sources(rows)
    return [
        ShownRow(
            pk=row.pk,
            label=_label([shown(row.key[column.name], column) for column in key]),
            values=whole,
            effect=draft_diff.effect(row.values, row.base),
            doubtful=row.doubtful,
            gaps=[said(table.columns[gap].label) if gap in table.columns else gap for gap in row.gaps],
            doubts=[shown(whole[name]) for name in names if is_sentences(whole[name])],
            cells=[_cell(work, row, column, whole, captions[column.name], sources) for column in columns],
            caption=whole["name"] if table.has_name else "",
        )
        for row, whole in zip(rows, values, strict=True)
    ]


def readable(work: Casework, table: Table) -> list[str]:
    """The columns that the manifest shows come first. Of the others, optional JSON is code's own."""
    others = (name for name, column in table.columns.items() if column.kind != "json" or column.required)
    return list(dict.fromkeys([*work.manifest.tables[table.address].columns, *others]))


def own_key(work: Casework, table: Table) -> Sequence[Column]:
    """The part of the key that tells this case's rows apart."""
    fixed = work.manifest.tables[table.address].fixed
    return [column for column in table.key_columns if column.name not in fixed] or table.key_columns


def _label(parts: list[str]) -> str:
    return " / ".join([part for part in parts if not _DIGEST.fullmatch(part)] or parts)


def _cell(
    work: Casework, row: DraftRow, column: Column, whole: Values, captions: dict[str, str], sources: dict[str, Link]
) -> ShownCell:
    value = whole[column.name]
    written, text = row.cell(column.name), shown(value, column, whole)
    return ShownCell(
        column=column,
        value=value,
        text=text,
        caption=captions.get(text) or said(dictionary.table(row.address).words_for(column.name, value)),
        before=shown(written.base, column, whole | (row.base or {}))
        if written and not row.is_new and written.base != value
        else None,
        author=written.author if written else None,
        writer=_writer(work, written.author) if written else _("Not written by this case"),
        source=written.source if written else None,
        missing=column.name in row.gaps,
        sentences=is_sentences(value),
        as_on=lessons.source(row, column.name, sources),
    )


def _writer(work: Casework, author: Author) -> str:
    if not author.confirmed_by:
        return _author(work, author)
    return _("%(author)s, and confirmed by %(name)s") % {"author": _author(work, author), "name": author.confirmed_by}


def _author(work: Casework, author: Author) -> str:
    match author.kind:
        case "person":
            return _("Entered by %(name)s") % {"name": author.name}
        case "ocr":
            return _("Read from a scan")
        case "learnt":
            return _("Learnt from earlier cases")
        case "model" if tool := work.manifest.tools.get(author.name):
            return _("By the model, in “%(tool)s”") % {"tool": _(tool.label)}
        case "model":
            return _("Written by the model %(name)s") % {"name": author.name}
        case "tool":
            if tool := work.manifest.tools.get(author.name):
                return _("By “%(tool)s”") % {"tool": _(tool.label)}
            return _("Set by the case")
        case _:
            assert_never(author.kind)
