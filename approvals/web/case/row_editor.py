"""One row of the draft: where its values came from, and correcting, adding or withdrawing it."""

from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from approvals.cards import fields
from approvals.cards.answers import RowPatch
from approvals.cards.bodies import CardField
from approvals.cases import access, documents, rows, tallies
from approvals.services import draft_edits
from approvals.shapes import Values
from approvals.web.case import controls, draft_cells, previews, responses
from approvals.web.case.responses import Reading, Refused
from approvals.web.display_text import shown
from ledger import dictionary, drafts
from ledger.db import stored
from ledger.dictionary import Column, Table
from ledger.drafts import overlay
from ledger.messages import msg
from ledger.models import DraftRow
from ledger.refusals import RefusalError, StaleError
from ledger.text import spellings

_SUGGESTIONS = 30


@require_http_methods(["GET", "POST"])
def row(request: HttpRequest, case_id: UUID, row_id: int) -> HttpResponse:
    work, refused = responses.reading(request, case_id), None
    drafted = work.case.draft.rows.filter(pk=row_id).first()
    if drafted is None:
        raise StaleError(msg("This row is no longer in the draft."))
    table = dictionary.table(drafted.address)
    [seen] = draft_cells.show(work, table, [drafted], draft_cells.readable(work, table))
    editable = [each for each in _fields(work, table, seen.values) if each.key not in table.key]
    if request.method == "POST":
        try:
            _change(request, work, table, drafted, editable)
            return responses.done(request, work.case)
        except RefusalError as refusal:
            refused = Refused(request.POST, refusal)
    drawn = controls.draw(editable if work.may_edit else [], "row", refused)
    by_key = {each.key: each for each in controls.with_references(work, drawn, table.columns, seen.values)}
    wanted = request.GET.get("cell") or next(iter(drafted.gaps), None)
    chosen = next((cell for cell in seen.cells if cell.column.name == wanted), None)
    context = {
        "work": work,
        "table": table,
        "row": seen,
        "cells": [(cell, by_key.get(cell.column.name)) for cell in seen.cells if _beside_title(cell, table, chosen)],
        "chosen": chosen,
        "is_worked_out": rows.is_worked_out(work, table.address),
        "keeps_withdrawn": work.manifest.tables[table.address].keep_withdrawn,
        "source": _source(work, seen, chosen),
    }
    return responses.sheet(request, work.case, "row", context, refused)


@require_http_methods(["GET", "POST"])
def new_row(request: HttpRequest, case_id: UUID, address: str) -> HttpResponse:
    work, refused = responses.reading(request, case_id), None
    table = writable(work, address)
    offered = _new_fields(work, table)
    if request.method == "POST":
        try:
            _add(request, work, table, offered)
            return responses.done(request, work.case)
        except RefusalError as refusal:
            refused = Refused(request.POST, refusal)
    drawn = controls.with_references(work, controls.draw(offered, "row", refused), table.columns)
    return responses.sheet(request, work.case, "new_row", {"table": table, "controls": drawn}, refused)


@require_safe
def suggestions(request: HttpRequest, case_id: UUID, address: str) -> HttpResponse:
    """The options of a reference's `<datalist>`."""
    work = responses.reading(request, case_id)
    if not (table := _target(work, address)):
        access.require_table_of_case(work.case, address)
        table = access.require_table(work.user, address)
    caption = table.caption
    where = {"active": True} if "active" in table.columns else {}
    typed = request.GET.get("q", "")
    found = overlay.read(work.case.draft, address, where=where, search=typed, limit=_SUGGESTIONS)
    options = [
        (table.key_label(each.key), shown(each.values[caption.name], caption) if caption else "")
        for each in found.records
    ]
    labels, words = dict(options), stored.words(typed)
    if caption and caption.is_string and words and len(labels) < _SUGGESTIONS:
        alike = (Q((f"{caption.name}__iregex", spellings.loose_pattern(word))) for word in words)
        rows = table.released.filter(*alike, **where).order_by(*table.key)[:_SUGGESTIONS]
        for row in stored.read(table, rows):
            labels.setdefault(table.key_label(row.values), shown(row.values[caption.name], caption))
    # A browser hides each option that does not hold the very letters typed.
    listed = [
        (key, label, "" if typed.lower() in f"{key}\n{label}".lower() else typed) for key, label in labels.items()
    ]
    return render(request, "case/suggestions.html", {"options": listed})


def _target(work: Reading, address: str) -> Table | None:
    """Whoever fills in a record type's reference is offered its records, though only their keys and captions."""
    if work.manifest.confidential and address in work.manifest.tables:
        return None
    tables = (each for each in map(dictionary.table, work.manifest.tables) if each.is_defined and work.takes_part)
    return next((target for table in tables for _column, target in table.references if target.address == address), None)


def writable(work: Reading, address: str) -> Table:
    if address not in work.manifest.tables:
        raise Http404
    return dictionary.table(address)


def typeable(work: Reading, table: Table) -> list[Column]:
    """The columns that a person fills in. Optional JSON is code's own."""
    spec = work.manifest.tables[table.address]
    fixed = {*spec.fixed, *spec.computed}
    return [
        each
        for each in table.columns.values()
        if not (each.name in fixed or each.retired) and (each.kind != "json" or each.required)
    ]


def _fields(work: Reading, table: Table, values: Values) -> list[CardField]:
    return [fields.of_column(column, column.name, values[column.name]) for column in typeable(work, table)]


def _beside_title(cell: draft_cells.ShownCell, table: Table, chosen: draft_cells.ShownCell | None) -> bool:
    """The key is in the title, unless its source is what the person came for."""
    return cell is chosen or cell.column.name not in table.key


def _given(request: HttpRequest, drawn: list[CardField]) -> tuple[Values, documents.Uploads]:
    uploads = controls.uploads(drawn, request.FILES)
    return controls.changed(drawn, request.POST) | {key: each.cell for key, each in uploads.items()}, [
        *uploads.values()
    ]


def _change(request: HttpRequest, work: Reading, table: Table, drafted: DraftRow, editable: list[CardField]) -> None:
    # The draft was read before the row, so the service notices a change that this request has not seen.
    revision = work.case.draft.revisions.get(table.address, 0)
    given, files = _given(request, editable)
    if "withdraw" in request.POST:
        reason = controls.typed(request.POST, "-reason")
        draft_edits.withdraw(work.case.pk, work.user, table.address, [drafted.key], reason, revision=revision)
    elif given:
        touched = [each for each in editable if each.key in given]
        patch = fields.clean(touched, given, table.columns)
        controls.require_unmoved(touched, request.POST, table.columns)
        draft_edits.amend(
            work.case.pk,
            work.user,
            table.address,
            [RowPatch(key=drafted.key, patch=patch)],
            revision=revision,
            files=files,
        )


def _add(request: HttpRequest, work: Reading, table: Table, offered: list[CardField]) -> None:
    given, files = _given(request, offered)
    values = fields.clean(offered, given, table.columns)
    own_key = {name: values[name] for name in table.key if values.get(name) is not None}
    revision = None
    # A row without its number gets the next one under the lock, so two people can add at once.
    if all(each.key in own_key for each in offered if each.key in table.key):
        revision = work.case.draft.revisions.get(table.address, 0)
        [key] = rows.keys(work, table.address, [own_key])
        if stored.drafted(work.case.draft, table.address, [table.key_text(key)]):
            problem = msg("The draft already has this row. Open it to correct it.")
            raise RefusalError(problem, code="invalid", fields=dict.fromkeys(own_key, problem))
    patch = {name: values[name] for name in given if name not in table.key}
    draft_edits.amend(
        work.case.pk, work.user, table.address, [RowPatch(key=own_key, patch=patch)], revision=revision, files=files
    )


def _new_fields(work: Reading, table: Table) -> list[CardField]:
    """A numbered row goes under the same parent as the last one, and its number may stay empty."""
    number = tallies.number_column(table.address)
    siblings = drafts.keys(work.case.draft, table.address)[-1:] if number else []
    unnumbered = {"value": None, "required": False, "hint": msg("Leave it empty for the next number.")}
    offered = _fields(work, table, {**table.defaults, **table.initial, **(siblings[0] if siblings else {})})
    return [each.model_copy(update=unnumbered) if each.key == number else each for each in offered]


def _source(work: Reading, seen: draft_cells.ShownRow, chosen: draft_cells.ShownCell | None) -> dict[str, Any] | None:
    """The file's rows around the chosen cell or, if that has no source, around the rest of its row."""
    sources = [cell.source for cell in ([chosen] if chosen else []) + seen.cells if cell.source]
    if not sources:
        return None
    marked = sources[0].column if chosen and chosen.source else ""
    return previews.excerpt(work, sources[0], marked)
