"""Answering a card: once, by a person it is addressed to."""

from typing import assert_never

from django.contrib.auth.models import User

from approvals.accounts import second_factor
from approvals.accounts.roles import Actor
from approvals.cards import fields
from approvals.cards.answers import AcceptanceAnswer, ApprovalAnswer, DecideAnswer, ExecutionAnswer, ValuesAnswer
from approvals.cards.bodies import AcceptanceBody, AskBody, DecideBody, EntryBody, ExecutionBody, ToolApprovalBody
from approvals.cases import (
    access,
    calls,
    card_store,
    documents,
    endings,
    entry_answers,
    items,
    messages,
    plan,
    proposals,
    rechecks,
    requested_changes,
    row_numbers,
    rows,
    status,
    submissions,
    takeover,
)
from approvals.cases.casework import Casework
from approvals.cases.outputs import RespondToModel, Success
from approvals.cases.unit_of_work import changing
from approvals.models import Card, Case
from approvals.services import acceptance, assignments
from approvals.shapes import Values
from ledger import drafts
from ledger.messages import Message, msg
from ledger.refusals import ForbiddenError, RefusalError, StaleError


def answer(card: Card, actor: Actor, given: Values, files: documents.Uploads = ()) -> None:
    """`given` has the shape of the card's kind in `approvals.cards.answers`; pydantic's error says if it has not."""
    with changing(card.case_id, actor) as work:
        user = access.person(actor)
        card = card_store.still_open(work, acceptance.next_seat(work, card, user).pk)
        if not access.can_answer(user, card):
            raise ForbiddenError(_not_yours(work, card, user))
        if not assignments.still_holds(work, card, user):
            work.late_refusal = StaleError(msg("This card is no longer yours to answer. Reload the case."))
            return
        second_factor.require_as_of_members(user, _answered_for(work, card))
        if given.get("verdict") != "reject":
            if isinstance(card.content, AcceptanceBody):
                acceptance.lock(work, card.content, given.get("values"))
            if reason := rechecks.redo_stale(work):
                work.late_refusal = StaleError(msg("%(why)s This card is withdrawn.", why=reason))
                return
        assignments.adopt(work, user)
        body = card.content
        match body:
            case AcceptanceBody():
                acceptance.answer(work, card, body, AcceptanceAnswer.model_validate(given), user)
                return
            case ToolApprovalBody():
                _approval(work, card, ApprovalAnswer.model_validate(given), user)
            case AskBody():
                _ask(work, card, body, ValuesAnswer.model_validate(given), files)
            case EntryBody() if message := next((each for each in work.messages if each.card_id == card.pk), None):
                requested_changes.answer(work, message, card, body, ValuesAnswer.model_validate(given).values)
            case EntryBody() if body.proposals:
                ticks = fields.clean(body.fields, ValuesAnswer.model_validate(given).values)
                proposals.write(work, body, ticks)
                card_store.close(work, card, {"values": ticks})
            case EntryBody():
                values = entry_answers.write(work, body, ValuesAnswer.model_validate(given).values, files)
                card_store.close(work, card, {"values": values})
            case DecideBody():
                _decide(work, card, body, DecideAnswer.model_validate(given))
            case ExecutionBody():
                _execution(work, card, body, ExecutionAnswer.model_validate(given), files)
            case _:
                assert_never(body)
        # Someone outside the team who is asked by name has prepared nothing, and the chain may need them.
        if not isinstance(body, ToolApprovalBody) and (card.team or access.works_on(user, work.case)):
            access.mark_preparer(work, user)
        work.wake()


def _answered_for(work: Casework, card: Card) -> list[str]:
    """Someone whom the chain names acts for the accepting teams."""
    if card.team:
        return [card.team]
    return work.manifest.acceptance.all_teams if card.kind == Card.Kind.ACCEPTANCE else []


def _not_yours(work: Casework, card: Card, user: User) -> Message:
    if card.kind == Card.Kind.ACCEPTANCE and user.pk in submissions.current(work).passed_over:
        return msg("The amount is above your limit, or a later step of the chain needs you.")
    if card.kind == Card.Kind.ACCEPTANCE and card.team and user.pk in access.barred_from_accepting(work.case):
        return msg(
            "You prepared or already accepted this draft, so someone else in team %(team)s must.", team=card.team
        )
    if card.assignee and card.assignee != user:
        return msg("This card is addressed to %(who)s. They, or a lead, can hand it over.", who=card.assignee)
    return msg("This card is addressed to team %(team)s.", team=card.team)


def _ask(work: Casework, card: Card, body: AskBody, given: ValuesAnswer, files: documents.Uploads) -> None:
    values = fields.clean(body.fields, given.values)
    for field in (each for each in body.fields if each.type == "file"):
        if field.required and not files:
            problem = msg("Choose a file.")
            raise RefusalError(problem, code="invalid", fields={field.key: problem})
    ids = documents.add(work, files)
    values |= {field.key: ids for field in body.fields if field.type == "file"}
    card_store.close(work, card, {"values": values})


def _decide(work: Casework, card: Card, body: DecideBody, given: DecideAnswer) -> None:
    option = next((each for each in body.options if each.value == given.option), None)
    if option is None:
        problem = msg("Choose one of: %(options)s.", options=[each.value for each in body.options])
        raise RefusalError(problem, code="invalid", fields={"option": problem})
    if option.needs_reason and not given.reason.strip():
        problem = msg("“%(option)s” takes a reason.", option=option.label)
        raise RefusalError(problem, code="invalid", fields={"reason": problem})
    card_store.close(work, card, given.stored())
    for address in option.withdraws:
        rows.withdraw_all(work, address, str(option.label))
    for address, keys in option.withdraws_rows.items():
        rows.withdraw(work, address, keys, str(option.label))
    if card.call_id:
        call, who = calls.find(work, str(card.call_id)), work.actor.username
        if option.value == calls.HAPPENED:
            calls.finish(work, call, Success(text=msg("%(who)s confirmed that it went out.", who=who)))
        else:
            calls.finish(
                work, call, RespondToModel(code="not_done", text=msg("%(who)s found that it did not go out.", who=who))
            )
    elif option.ends_case:
        endings.terminate_as_owner(work, given.reason or option.label)


def _approval(work: Casework, card: Card, given: ApprovalAnswer, user: User) -> None:
    call = calls.find(work, str(card.call_id))
    card_store.close(work, card, given.stored())
    if given.verdict == "approve":
        calls.approve(work, call, user)
    else:
        denial = msg("%(who)s denied this. %(comment)s", who=user.username, comment=given.comment)
        calls.finish(work, call, RespondToModel(code="denied", text=denial))


def _execution(
    work: Casework, card: Card, body: ExecutionBody, given: ExecutionAnswer, files: documents.Uploads
) -> None:
    ids = documents.add(work, files)
    for address, patches in given.rows.items():
        added = row_numbers.numbered(work, address, [drafts.Row(each.key, each.patch) for each in patches])
        rows.write(work, address, added, rows.as_person(work))
    for criterion, verdict in given.verdicts.items():
        items.judge(work, criterion, verdict, given.note)
    card_store.close(work, card, {"outcome": given.outcome, "note": given.note, "files": ids})
    if given.outcome == "done":
        messages.order_done(work, card)
    if work.case.block != Case.Block.CONFLICT:
        status.unblock(work)
    takeover.hand_back(work, body)
    task = plan.by_id(work, card.instance) if card.instance is not None else None
    if task is None or task.state in plan.ENDED or given.outcome == "hand_back":
        return
    if given.outcome == "set_aside":
        items.set_aside(work, task)
    elif task.state == "enabled":
        plan.apply(work, "start", task)
        # Starting is all that a person does for a stage, or for a task that the engine runs.
        if task.item.kind == "task" and (started := plan.by_id(work, task.id)) and started.state == "active":
            items.finish(work, started)
    else:
        items.finish(work, task)
