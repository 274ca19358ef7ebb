"""An open card as one person sees it."""

from dataclasses import replace
from typing import Any, assert_never

from approvals.cards.bodies import (
    AcceptanceBody,
    AskBody,
    CardField,
    DecideBody,
    EntryBody,
    ExecutionBody,
    Option,
    ToolApprovalBody,
)
from approvals.cases import access, criteria, entry_answers, item_status, next_steps, plan
from approvals.models import Card
from approvals.web.case import acceptance, column_pickers, controls, entry_layout, people, proposed_changes, summaries
from approvals.web.case.responses import Reading, Refused
from ledger import dictionary
from ledger.messages import Message, msg

REASON = CardField(key="reason", label=msg("Reason"), type="long_text", required=False)
COMMENT = CardField(key="comment", label=msg("Comment"), type="long_text", required=False)
NOTE = CardField(key="note", label=msg("Note"), type="long_text", required=False)
_FILES = CardField(key="files", label=msg("Files"), type="file", required=False)
_YES_OR_NO = [Option(value="yes", label=msg("Yes")), Option(value="no", label=msg("No"))]


def present(work: Reading, card: Card, refused: Refused | None = None) -> dict[str, Any]:
    """The context of `cards/<kind>.html`."""
    can_answer = access.can_answer(work.user, card)
    may_hand = access.may_hand_over(work.user, card)
    return {
        "card": card,
        "body": card.content,
        "template": f"cards/{card.kind}.html",
        "refused": refused,
        "can_answer": can_answer,
        "may_hand": may_hand,
        "may_claim": may_hand and card.assignee != work.user and access.could_take(work.user, card),
        "heirs": [each for each in people.for_card(card) if each not in (card.assignee, work.user)] if may_hand else [],
        "snoozed": bool(card.snoozed_until and card.snoozed_until > work.now),
        **_of_kind(work, card, refused),
    }


def _of_kind(work: Reading, card: Card, refused: Refused | None) -> dict[str, Any]:
    body, prefix = card.content, str(card.pk)
    match body:
        case AskBody() if column_pickers.roles(body):
            return column_pickers.present(body, prefix, refused)
        case AskBody():
            groups = controls.grouped(controls.draw(body.fields, prefix, refused))
            return {"groups": groups, "wide": bool(body.preview) or any(group.listed for group in groups)}
        case EntryBody() if body.proposals:
            return proposed_changes.present(body, controls.draw(body.fields, prefix, refused))
        case EntryBody():
            drawn = controls.with_references(
                work, controls.draw(body.fields, prefix, refused), entry_answers.columns(body)
            )
            in_lines = {key for section in body.sections if section.optional for key in section.fields}
            drawn = [replace(each, in_line=each.key in in_lines) for each in drawn]
            if body.document:
                return {"parts": entry_layout.parts(body, drawn)}
            return {"groups": controls.grouped(drawn), "blanks": sum(each.blank for each in drawn)}
        case DecideBody():
            recommended = next((option.value for option in body.options if option.recommended), None)
            return {
                "chosen": refused.posted.get("option") if refused else recommended,
                "controls": controls.draw([REASON], prefix, refused),
            }
        case ExecutionBody():
            fields = [*verdict_fields(work, body), NOTE, _FILES]
            return {"controls": controls.draw(fields, prefix, refused), **_work_order(work, card)}
        case ToolApprovalBody():
            drawn = controls.draw([COMMENT], prefix, refused)
            return {"inputs": summaries.inputs(work, body), "controls": drawn, "wide": True}
        case AcceptanceBody():
            return acceptance.present(work, card, body, refused)
        case _:
            assert_never(body)


def verdict_fields(work: Reading, body: ExecutionBody) -> list[CardField]:
    return [
        CardField(
            key=f"verdict.{name}",
            label=Message(id=work.manifest.judgements[name].label),
            type="choice",
            options=_YES_OR_NO,
            required=False,
        )
        for name in body.judgements
    ]


def _work_order(work: Reading, card: Card) -> dict[str, Any]:
    """What is still to deliver, and the tables in which a person can put it."""
    offered = (address for address, spec in work.manifest.tables.items() if not spec.incidental)
    context: dict[str, Any] = {"tables": [*map(dictionary.table, offered)]}
    if not card.item:
        needs = next_steps.navigate(work, item_status.enabled_set(work)).needs
        return context | {"wanted": [(need.label, False) for need in needs]}
    names = work.manifest.item(card.item).delivers
    missing = criteria.missing_deliverables(work, names)
    wanted = [(Message(id=work.manifest.deliverables[name].label), name not in missing) for name in names]
    return context | {"wanted": wanted, "documentation": plan.item(work, card.item).documentation}
