"""After each change: run the plan's automatic steps, then work out the case's status."""

from datetime import date

from approvals import cmmn, feel
from approvals.cards.bodies import Fact
from approvals.cases import (
    calls,
    card_store,
    decisions,
    endings,
    events,
    item_status,
    links,
    message_queue,
    next_steps,
    plan,
    rechecks,
    record_names,
    row_names,
    status,
    subjects,
    submissions,
)
from approvals.cases.casework import Casework
from approvals.models import Case
from ledger.messages import Message, msg
from ledger.refusals import RefusalError

_MOST_ENGINE_STEPS = 200
# These two are worked out afresh each time. The others hold until a person lifts them.
_DERIVED_BLOCKS = ("", Case.Block.STUCK, Case.Block.APPROVERS)


def settle(work: Casework) -> None:
    if work.settled:
        return
    if not work.case.finished:
        _settle_unfinished(work)
    if work.case.finished or work.case.block:
        message_queue.advance(work, at_rest=True)
    work.settled = True


def _settle_unfinished(work: Casework) -> None:
    try:
        with work.attempt():
            if not work.case.submission:
                advance(work)
            if not work.case.finished:
                _summarise(work)
                # A case is checked as it comes to rest, and whenever it is settled while it waits.
                if (work.case.submission or work.open_cards) and rechecks.redo_stale(work):
                    advance(work)
                    _summarise(work)
                if work.case.block in _DERIVED_BLOCKS:
                    _find_status(work)
                # What it is stuck on may be a value that a step has yet to work out again.
                if work.case.block == Case.Block.STUCK and rechecks.redo_stale(work):
                    advance(work)
                    _find_status(work)
    except RefusalError as refusal:
        # Nobody is offered a button that can only be refused. The card comes again once the case goes on.
        submissions.withhold(work, refusal.message)
        status.block(work, Case.Block.FATAL, refusal.message)


def advance(work: Casework) -> None:
    """Run all that needs no decider: sentries, events, timers, and human, decision, process and case tasks."""
    for _ in range(_MOST_ENGINE_STEPS):
        if work.runtime.case_state == "active":
            plan.sync(work)
        if work.runtime.case_state != "active":
            endings.terminate_by_plan(work)
            return
        _end_orphans(work)
        if not (
            events.deliver(work)
            or events.wake_listeners(work)
            or links.run_tasks(work)
            or any(_run(work, each) for each in plan.live(work))
        ):
            return
    raise RefusalError(msg("The case plan repeats without end. Its author needs to bound the repetition."))


def _end_orphans(work: Casework) -> None:
    going = {each.id for each in plan.live(work) if each.state != "disabled"}
    reason = msg("Its step has ended.")
    for card in work.open_cards:
        # What became of a call that was started is still worth knowing.
        if card.instance is not None and card.instance not in going and card.topic != card_store.OUTCOME_UNKNOWN:
            card_store.void(work, card, reason)
    for call in work.calls:
        if call.instance not in going:
            calls.cancel(work, call, reason)
    links.end_orphans(work, going, msg("The step that waited for this case has ended."))
    events.keep_timers(work)


def _run(work: Casework, instance: cmmn.Instance) -> bool:
    """Take the engine's step for this instance, if there is one."""
    item = instance.item
    if instance.state != "active" or item.kind not in ("human_task", "process_task", "decision_task"):
        return False
    if item_status.wait_of(work, instance):
        return False
    if item.kind == "human_task":
        card_store.work_order(work, instance, [Fact(label=msg("Step"), value=plan.label(item))])
    elif item.kind == "process_task":
        calls.request(work, instance, item.reference, {})
    else:
        trial = decisions.decide(work, item.reference, {}, record=False)
        if trial.value is None and trial.gaps:
            return False
        value = decisions.decide(work, item.reference, {}).value
        work.case.decisions = feel.dump({**work.facts["decisions"], item.reference: value})
        plan.sync(work)
        if (current := plan.by_id(work, instance.id)) and current.state == "active":
            plan.apply(work, "complete", current, by_harness=True)
    return True


def _summarise(work: Casework) -> None:
    """Keep what lists and search show on the case's own row."""
    case, progress = work.case, next_steps.progress(work)
    case.phase = progress.stored() if progress else None
    summary = {name: record_names.value(work, expression) for name, expression in work.manifest.summary.items()}
    case.party = str(summary.get("party") or "")[:200]
    case.reference = str(summary.get("reference") or "")[:200]
    case.figure = str(summary.get("figure") or "")[:40]
    case.identity = work.facts.identity()
    if "subjects" in summary:
        subjects.keep(case, summary["subjects"] or [])
    try:
        case.due_on = date.fromisoformat(str(feel.to_json(summary.get("due"))))
    except ValueError:
        case.due_on = None


def _find_status(work: Casework) -> None:
    case = work.case
    if message_queue.holds_case(work, at_rest=bool(case.submission)):
        return
    if case.submission:
        submissions.offer(work)
        return
    if work.manifest.confidential and case.owner_id is None:
        status.block(work, Case.Block.STUCK, msg("This confidential case has no owner. Say whose it is."))
        return
    if any(call.due for call in work.calls):
        status.move(work, Case.Status.RUNNING)
        return
    items = item_status.enabled_set(work)
    way = next_steps.navigate(work, items)
    if not way.useful and not way.awaited and not way.under_way:
        reason = msg(
            "Nothing that can be done now would bring about: %(needs)s. Redo an item, edit the draft, or end the case.",
            needs=[need.label for need in way.needs],
        )
        failing = (work.manifest.criteria[need.id] for need in way.needs if need.kind == "criterion")
        remedies = [Message(id=each.remedy) for each in failing if each.remedy]
        status.block(work, Case.Block.STUCK, row_names.sentences([reason, *remedies]))
        return
    can_proceed = any(item.light == "green" and item.instance is not None for item in items)
    has_work = (can_proceed or (way.useful and not way.under_way)) and not (case.resting and way.awaited)
    if has_work or case.last_event > case.seen_event:
        status.move(work, Case.Status.RUNNING)
    elif not message_queue.holds_case(work, at_rest=True):
        _rest(work)


def _rest(work: Casework) -> None:
    trouble = next((found for link in links.awaited(work) if (found := links.trouble(link))), None)
    if trouble and not work.open_cards:
        status.block(work, Case.Block.STUCK, trouble)
    else:
        status.move(work, Case.Status.AWAITING)
