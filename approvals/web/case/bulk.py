"""Setting one column on many rows of the draft, or withdrawing them: those selected, or all that match."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.http import require_http_methods

from approvals.cards import fields
from approvals.cards.answers import RowPatch
from approvals.cases import rows
from approvals.services import draft_edits
from approvals.shapes import Values
from approvals.web.case import controls, draft_diff, grid, responses, row_editor
from approvals.web.case.responses import Reading, Refused
from approvals.web.display_text import plural
from ledger import drafts
from ledger.dictionary import Column, Table
from ledger.messages import msg
from ledger.refusals import RefusalError, StaleError


@require_http_methods(["GET", "POST"])
def many_rows(request: HttpRequest, case_id: UUID, address: str) -> HttpResponse:
    work, refused = responses.reading(request, case_id), None
    table = row_editor.writable(work, address)
    keys, columns = _keys(work, table, request.GET), _columns(work, table)
    wanted = (request.POST or request.GET).get("column")
    column = next((each for each in columns if each.name == wanted), columns[0] if columns else None)
    if request.method == "POST":
        try:
            _apply(work, table, keys, column, request.POST)
            return responses.done(request, work.case)
        except RefusalError as refusal:
            refused = Refused(request.POST, refusal)
    drawn = controls.draw([fields.of_column(column, column.name, None)] if column else [], "many", refused)
    context = {
        "table": table,
        "plural": plural(table),
        "count": len(keys),
        "is_worked_out": rows.is_worked_out(work, address),
        "keeps_withdrawn": work.manifest.tables[address].keep_withdrawn,
        "revision": work.case.draft.revisions.get(address, 0),
        "columns": columns,
        "column": column,
        "controls": controls.with_references(work, drawn, table.columns),
        "selection": [(name, value) for name, values in request.GET.lists() if name != "column" for value in values],
    }
    return responses.sheet(request, work.case, "many_rows", context, refused)


def _keys(work: Reading, table: Table, query: QueryDict) -> list[Values]:
    if query.get("scope") == "matching":
        chosen = [each for each in draft_diff.summary(work) if each.table is table]
        wanted = {str(pk) for each in chosen for pk in grid.matching(work, each, query)}
    else:
        wanted = set(query.getlist("row"))
    return [
        key for pk, key in drafts.rows(work.case.draft, table.address).values_list("pk", "key") if str(pk) in wanted
    ]


def _columns(work: Reading, table: Table) -> list[Column]:
    """References first: pointing rows elsewhere is the usual reason to change many."""
    columns = (
        column for column in row_editor.typeable(work, table) if column.name not in table.key and column.type != "file"
    )
    return sorted(columns, key=lambda column: column.kind != "reference")


def _apply(work: Reading, table: Table, keys: list[Values], column: Column | None, posted: QueryDict) -> None:
    revision = work.case.draft.revisions.get(table.address, 0)
    if posted.get("revision") != str(revision):
        raise StaleError(msg("The rows have changed meanwhile. Check their number, and send this again."))
    if "withdraw" in posted:
        draft_edits.withdraw(
            work.case.pk, work.user, table.address, keys, controls.typed(posted, "-reason"), revision=revision
        )
    elif column:
        field = fields.of_column(column, column.name, None)
        if column.kind != "boolean" and f"field.{column.name}" not in posted:
            raise RefusalError(msg("Give the value for this column."), code="invalid")
        patch = fields.clean([field], controls.changed([field], posted), table.columns)
        patches = [RowPatch(key=key, patch=patch) for key in keys]
        draft_edits.amend(work.case.pk, work.user, table.address, patches, revision=revision)
