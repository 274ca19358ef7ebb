"""What each action does. Every one either takes effect or raises a refusal."""

from dataclasses import dataclass, replace
from typing import assert_never

from agents.protocol import actions as a
from agents.server import card_actions, ownership, results
from approvals import cmmn
from approvals.cases import calls, card_store, entry_copies, events, item_status, items, plan, rows, submissions
from approvals.cases.casework import Casework
from approvals.models import Card, Case
from ledger import drafts
from ledger.messages import Text, msg
from ledger.refusals import RefusalError


@dataclass(frozen=True)
class Effect:
    message: Text
    closes_turn: bool = False
    progress: bool = True
    card: Card | None = None


def apply(work: Casework, action: a.Action, author: drafts.Author) -> Effect:
    if work.case.status in (Case.Status.BLOCKED, Case.Status.FINISHED) or work.case.submission:
        raise RefusalError(msg("The case takes no actions now: it is blocked, submitted or finished."))
    if held := item_status.held_by_person(work):
        raise RefusalError(held)
    match action:
        case a.Start():
            plan.apply(work, "start", _free(work, action.item, "enabled"))
            return Effect(msg("Started."))
        case a.Plan():
            plan.bring_in(work, action.item)
            return Effect(msg("Planned."))
        case a.Disable():
            items.set_aside(work, _free(work, action.item, "enabled", "active"))
            return Effect(msg("Set aside."))
        case a.Finish():
            items.finish(work, _task(work, action.item, also="stage"))
            return Effect(msg("Finished."))
        case a.Tool():
            return _tool(work, _task(work, action.item), action)
        case a.Write():
            return _write(work, _task(work, action.item), action, author)
        case a.Drop():
            _task(work, action.item)
            return _drop(work, action, author)
        case a.Judge():
            before = work.facts["judged"]
            items.judge(work, action.criterion, action.verdict, action.rationale)
            return Effect(msg("Judged."), progress=work.facts["judged"] != before)
        case a.Ask():
            return _sent(card_actions.ask(work, _task(work, action.item), action))
        case a.Decide():
            return _sent(card_actions.decide(work, _task(work, action.item), action, author))
        case a.Entry():
            return _sent(card_actions.entry(work, _task(work, action.item), action))
        case a.Human():
            if action.work_order == "acceptance":
                return _submit(work, a.Submit(rationale=action.prompt), author)
            task = _free(work, action.item, "active", "enabled") if action.item else None
            return _sent(card_store.work_order(work, task, action.basis, prompt=action.prompt))
        case a.Listen():
            return _listen(work, _task(work, action.item), action)
        case a.Submit():
            return _submit(work, action, author)
        case a.Asked():
            raise RefusalError(msg("`asked` must name a card that was sent in this turn."))
        case _:
            assert_never(action)


def _free(work: Casework, item: str, *states: str) -> cmmn.Instance:
    """The item's oldest instance in such a state that does not wait."""
    first = plan.instance(work, item, *states)
    own = (each for each in plan.live(work) if each.item.id == item and each.state in states)
    if free := next((each for each in own if not item_status.wait_of(work, each)), None):
        return free
    raise RefusalError(
        msg("“%(item)s” cannot proceed. %(wait)s", item=plan.label(first.item), wait=item_status.wait_of(work, first))
    )


def _task(work: Casework, item: str, *, also: str = "") -> cmmn.Instance:
    instance = _free(work, item, "active")
    if instance.item.kind not in ("task", also):
        raise RefusalError(
            msg("“%(item)s” is not the agent's work. Act on an active task.", item=plan.label(instance.item))
        )
    return instance


def _sent(card: Card) -> Effect:
    return Effect(msg("The card is sent."), closes_turn=True, card=card)


def _tool(work: Casework, task: cmmn.Instance, action: a.Tool) -> Effect:
    declared = work.activity.tools_of(task.item.id)
    if action.tool not in declared:
        raise RefusalError(
            msg(
                "“%(item)s” has no tool “%(tool)s”. Its tools: %(tools)s.",
                item=plan.label(task.item),
                tool=action.tool,
                tools=declared or msg("nothing"),
            )
        )
    earlier = [(each.tool, each.input) for each in work.calls if each.instance == task.id]
    call = calls.request(work, task, action.tool, action.input)
    card = next((each for each in work.open_cards if each.call_id == call.pk), None)
    message = msg("The call awaits a person's approval.") if card else msg("Called.")
    return Effect(message, closes_turn=True, progress=bool(card) or (call.tool, call.input) not in earlier, card=card)


def _write(work: Casework, task: cmmn.Instance, action: a.Write, author: drafts.Author) -> Effect:
    address, revisions = action.address, work.case.draft.revisions
    card = None
    if not action.from_case:
        ownership.require_writable(work, address)
    given = sum(map(bool, (action.rows, action.from_result, action.from_case)))
    if given != 1 or (action.replace and not action.from_result):
        raise RefusalError(msg("Give either `rows`, or `from_result` with an optional `replace`, or `from_case`."))
    if action.from_case:
        written = entry_copies.copy(work, action.from_case, address)
    elif action.from_result:
        call = calls.find(work, action.from_result)
        written, card = results.write(work, task, call, address, replace=action.replace)
    else:
        own = [replace(row, authors=action.authors) for row in ownership.own_rows(work, address, action.rows, author)]
        written = rows.write(work, address, own, author)
    message = msg(
        "%(new)s rows are new, and %(changed)s changed.", new=len(written.created), changed=len(written.changed)
    )
    return Effect(
        message, closes_turn=bool(card), progress=bool(card) or work.case.draft.revisions != revisions, card=card
    )


def _drop(work: Casework, action: a.Drop, author: drafts.Author) -> Effect:
    ownership.require_writable(work, action.address)
    outcome = rows.drop(work, action.address, action.keys, author, str(action.reason))
    dropped, absent = outcome.dropped, outcome.absent
    if absent:
        message = msg(
            "Dropped %(count)s. Not in the draft: %(rows)s.",
            count=len(dropped),
            rows=rows.labels(action.address, absent),
        )
    else:
        message = msg("Dropped %(count)s.", count=len(dropped))
    return Effect(message, progress=bool(dropped))


def _listen(work: Casework, task: cmmn.Instance, action: a.Listen) -> Effect:
    try:
        deadline = cmmn.deadline(action.deadline, work.now)
    except ValueError as cause:
        raise RefusalError(
            msg(
                "Listening needs a deadline in ISO 8601, such as P7D or 2027-01-31. “%(given)s” is none.",
                given=action.deadline,
            )
        ) from cause
    waits = events.listen(work, task, action.type, action.keys, deadline)
    return Effect(msg("Listening.") if waits else msg("The event had already come."), closes_turn=True)


def _submit(work: Casework, action: a.Submit, author: drafts.Author) -> Effect:
    submissions.submit(work, action.rationale, card_actions.editable(work, action.fields, author), action.ports)
    if work.case.block == Case.Block.CONFLICT:
        return Effect(work.case.why, closes_turn=True)
    submissions.offer(work)
    return Effect(msg("The draft passed the gate."), closes_turn=True, card=next(iter(work.open_cards), None))
