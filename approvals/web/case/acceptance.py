"""The acceptance card: what would change, what is doubtful, which checks passed, and who must still accept."""

from dataclasses import replace
from typing import Any

from django.http import QueryDict

from approvals import cmmn
from approvals.cards.bodies import AcceptanceBody, CardField
from approvals.cases import acceptance_notes, access, wording
from approvals.cases.plan import label
from approvals.models import Card
from approvals.web.case import controls, draft_diff, grid, plan, summaries, summary_panel
from approvals.web.case.draft_cells import ShownRow
from approvals.web.case.responses import Reading, Refused
from ledger import dictionary
from ledger.messages import Message, msg

_COMMENT = CardField(key="comment", label=msg("What is wrong?"), type="long_text")


def present(work: Reading, card: Card, body: AcceptanceBody, refused: Refused | None) -> dict[str, Any]:
    rejecting = bool(refused and refused.posted.get("verdict") == "reject")
    can_answer = access.can_answer(work.user, card)
    tables = draft_diff.summary(work)
    proposed = [option.value for option in body.options if option.recommended]
    ports = (refused.posted.getlist("ports") if refused else []) or proposed
    offered = [each for each in body.options if each.recommended or not work.manifest.ports[each.value].fixed]
    columns = {
        each.key: dictionary.table(each.target.address).columns[each.target.field]
        for each in body.fields
        if each.target
    }
    drawn = controls.with_references(work, controls.draw(body.fields, str(card.pk), refused), columns)
    # An approver who edits would become a preparer, and could no longer accept.
    edits_and_accepts = can_answer and not body.policy.separation
    return {
        "tables": [(each, _changed_cells(work, each)) for each in tables],
        "alters_records": any(effect != "same" for each in tables for effect in each.effects.values()),
        # The document takes the panel, so what was read from it is shown on the card.
        "summary": summary_panel.of(work) if body.document else None,
        "accept": _accept_label(work, body, ports),
        "options": [(option, _accept_label(work, body, [option.value])) for option in offered],
        "doubtful": [each for each in tables if each.count.doubtful],
        "late_file": bool(acceptance_notes.unread_files(work)),
        "fields": [
            (field, control, summaries.value_of(field, field.value))
            for field, control in zip(body.fields, drawn, strict=True)
        ],
        "edits_and_accepts": edits_and_accepts,
        "edits_only": work.may_edit and not can_answer,
        "ports": ports,
        "port_input": "radio" if len(proposed) == 1 else "checkbox",
        "releases": len(body.accepted_by) + 1 == len(body.policy.seats),
        "barred": bool(card.team) and work.user.pk in access.barred_from_accepting(work.case),
        "rejecting": rejecting,
        "rejection": controls.grouped(
            controls.draw([_COMMENT, *redo_fields(work)], f"{card.pk}-no", refused if rejecting else None)
        ),
    }


def _accept_label(work: Reading, body: AcceptanceBody, ports: list[str]) -> Message:
    is_last = len(body.accepted_by) + 1 == len(body.policy.seats)
    return wording.accept_label(work, ports) or (msg("Accept and release") if is_last else msg("Accept"))


def _changed_cells(work: Reading, changes: draft_diff.TableChanges) -> ShownRow | None:
    """A table's only row, with just the cells that replace a released value."""
    row = grid.record(work, changes.table) if changes.count.rows == 1 else None
    return row and replace(row, cells=[cell for cell in row.cells if cell.before is not None])


def redo_fields(work: Reading, ticked: str = "") -> list[CardField]:
    return [
        CardField(
            key=f"redo.{index}", label=label(item), type="boolean", value=item.id == ticked, group=msg("Steps to redo")
        )
        for index, item in _numbered(work)
    ]


def items_to_redo(work: Reading, posted: QueryDict) -> list[str]:
    return [item.id for index, item in _numbered(work) if f"field.redo.{index}" in posted]


def _numbered(work: Reading) -> list[tuple[int, cmmn.Item]]:
    """An item's id need not be a valid key of a field, so it goes by its place in the plan."""
    offered = plan.redoable(work)
    return [(index, item) for index, item in enumerate(work.activity.plan.items.values()) if item in offered]
