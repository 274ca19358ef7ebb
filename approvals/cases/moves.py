"""Putting an open case under another version of its activity."""

import json
from collections.abc import Iterator
from contextlib import suppress

from approvals import cmmn, feel
from approvals.activities import input_values
from approvals.activities.activity import Activity
from approvals.cards.bodies import TEXT, ExecutionBody, Policy
from approvals.cases import calls, card_store, criteria, decisions, plan, rows, status, submissions
from approvals.cases.casework import Casework
from approvals.cases.signatures import Submission
from approvals.models import Card, Case, ToolCall
from ledger import dictionary
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError

_MOVED = msg("The case has moved to another version.")
# The new version may be what these waited for.
_LIFTED = (Case.Block.FATAL, Case.Block.BREAKER, Case.Block.UPGRADE)


class _UnchangedError(RefusalError):
    """Undoes the renewal of an acceptance card that came out the same."""


def obstacles(work: Casework, new: Activity) -> Iterator[Text]:
    """What can be told without trying."""
    for address in work.facts.counts.keys() - new.manifest.tables.keys():
        yield msg(
            "Its draft has rows of “%(table)s”, which the new version does not write. Withdraw them, or let the case "
            "finish as it is.",
            table=dictionary.table(address).label,
        )
    schema = new.bundle.input_schema
    given = {name: value for name, value in work.case.input.items() if name in schema.get("properties", {})}
    # A record type's tighter rules bind only new values, and a step asks for what the input lacks.
    if not new.manifest.input.record and (misfits := input_values.misfits(schema, given)):
        labels = {name: Message(id=each.get("title", name)) for name, each in schema["properties"].items()}
        lacking = (name for name in schema.get("required", ()) if name not in given)
        names = dict.fromkeys([*lacking, *(path.split(".")[1] for path in misfits if "." in path)])
        yield msg(
            "It was opened without what the new version needs for: %(fields)s.",
            fields=[labels[name] for name in names],
        )
    doubted = {card.call_id for card in work.open_cards if card.topic == card_store.OUTCOME_UNKNOWN}
    for call in work.calls:
        tool = work.manifest.tools.get(call.tool)
        if tool and tool.touches_world and (call.state == ToolCall.State.STARTED or call.pk in doubted):
            yield msg(
                "“%(tool)s” has been started, and its outcome is not known yet. Move the case once it is.",
                tool=Message(id=tool.label),
            )


def carry(work: Casework, version_id: int) -> list[Text]:
    """Settle the case afterwards. Gives what comparing it before and after would not show."""
    old, states = work.activity, work.runtime.states()
    decided = _decided(work)
    # A turn under way was decided by the old version.
    status.revoke_lease(work)
    work.go_by(version_id)
    for address in list(work.facts.counts):
        rows.adapt(work, address, old)
    known = {each.id for each in work.runtime.instances()}
    plan.move(work)
    if work.runtime.case_state != "active":
        raise RefusalError(msg("An exit condition of the new plan would end the case."))
    redecided = {name for name, value in _decided(work).items() if decided.get(name, value) != value}
    latest = {each.item.id: each for each in work.runtime.instances()}.values()
    if stale := [each.item.id for each in latest if each.id in known and _is_stale(work, old, each, redecided)]:
        plan.reenter(work, stale)
    _withdraw_outdated(work, old)
    if work.case.block in _LIFTED:
        status.unblock(work)
    notes = list(_standing_results(work, old))
    if work.case.submission:
        return [*notes, *_resubmit(work, states)]
    if work.runtime.states() != states:
        work.wake()
    return notes


def _decided(work: Casework) -> dict[str, object]:
    """What each decision task that is done would give now."""
    done = (each.item for each in work.runtime.instances() if each.state == "completed")
    names = {item.reference for item in done if item.kind == "decision_task"}
    return {name: feel.dump(decisions.decide(work, name, {}, record=False).value) for name in names}


def _is_stale(work: Casework, old: Activity, instance: cmmn.Instance, redecided: set[str]) -> bool:
    """Whether the step has to be done afresh. One that has sent something never is, lest it send it twice."""
    item, new = instance.item, work.activity
    made = [call for call in work.calls if call.instance == instance.id and call.tool in old.manifest.tools]
    if any(call.state == ToolCall.State.SUCCEEDED and old.manifest.tools[call.tool].touches_world for call in made):
        return False
    needs_more = not set(new.manifest.item(item.id).needs) <= set(old.manifest.item(item.id).needs)
    if needs_more and instance.state in ("completed", "active", "suspended", "failed"):
        return True
    if instance.state == "completed":
        return item.reference in redecided if item.kind == "decision_task" else _step(old, item) != _step(new, item)
    if instance.state not in ("active", "suspended", "failed"):
        return False
    return _setup(old, item) != _setup(new, item) or any(_tool(old, each) != _tool(new, each) for each in made)


def _setup(activity: Activity, item: cmmn.Item) -> object:
    manifest = activity.manifest
    opened = manifest.cases[item.reference].activity if item.kind == "case_task" else ""
    return manifest.item(item.id).routine, opened, _step(activity, item)


def _tool(activity: Activity, call: ToolCall) -> object:
    """What the call runs, and with which effect."""
    spec = activity.manifest.tools.get(call.tool)
    return spec and (spec.function, spec.flow, spec.touches_world)


def _step(activity: Activity, item: cmmn.Item) -> object:
    """How a step without Python is configured, with the rules that it decides by."""
    step = activity.manifest.item(item.id).model_dump().get("step")
    return step, _rules(activity, step.get("decision", "")) if step else None


def _rules(activity: Activity, decision: str) -> object:
    model = activity.decisions.get(decision)
    return [model.table(name) for name in model.table_names] if model else None


def _withdraw_outdated(work: Casework, old: Activity) -> None:
    going, tables = {each.id for each in plan.live(work)}, work.manifest.tables
    for call in work.calls:
        # A started call has lost its lease, and would be run again.
        if call.instance not in going or _tool(old, call) != _tool(work.activity, call):
            calls.cancel(work, call, _MOVED, even_started=True)
    off = {call.pk for call in work.calls if call.state == ToolCall.State.FAILED}
    closed = [name for name, was in old.manifest.tables.items() if name not in tables or tables[name].fixed - was.fixed]
    for card in work.open_cards:
        if card.kind == Card.Kind.ACCEPTANCE:
            continue
        body, content = json.dumps(card.body), card.content
        judges = isinstance(content, ExecutionBody) and not work.manifest.judgements.keys() >= set(content.judgements)
        orphaned = card.instance not in (None, *going) or card.call_id in off
        if judges or orphaned or any(json.dumps(name) in body for name in closed):
            card_store.void(work, card, _MOVED)
        elif card.team == old.manifest.team != work.manifest.team:
            card.team = work.manifest.team
            card.save(update_fields=["team"])


def _standing_results(work: Casework, old: Activity) -> Iterator[Text]:
    """A table that a tool has gone by is not gone by again, unless its step is redone."""
    standing = {each.id for each in {each.item.id: each for each in work.runtime.instances()}.values()}
    calls_made = (call for call in work.calls if call.output and call.instance in standing)
    used = {name for call in calls_made for name in (call.tool, *(call.output or {}).get("matched_rules", ()))}
    gaps = {table.gaps for table in work.manifest.tables.values()}
    for name in sorted(used & old.decisions.keys() - gaps):
        if _rules(old, name) != _rules(work.activity, name):
            yield msg(
                "What the table “%(table)s” gave earlier stays in the draft. Redo its step to go by the new rules.",
                table=Message(id=name),
            )


def _resubmit(work: Casework, states: dict[str, list[cmmn.State]]) -> list[Text]:
    """Meet the new version's gate, or go back to whoever prepares the case."""
    before = submissions.current(work)
    now = work.runtime.states()
    begun = (each for each in plan.live(work) if each.state == "active" and each.item.kind != "stage")
    if plan.undone(work) or any(now[each.item.id] != states.get(each.item.id) for each in begun):
        return _hand_back(work, before, msg("There are steps to do first."))
    try:
        with suppress(_UnchangedError), work.attempt():
            return _renew(work, before)
    except RefusalError as refusal:
        notes = _hand_back(work, before, refusal.message)
        why = TEXT.dump_python(refusal.message, mode="json")
        work.case.last_refusal = {"action": "submit", "item": None, "code": refusal.code, "message": why, "repeats": 1}
        return notes
    return []


def _renew(work: Casework, before: Submission) -> list[Text]:
    ports, block = work.case.ports, work.case.block
    kept = [each for each in ports if each in work.manifest.ports] or criteria.proposed_ports(work)
    submissions.withhold(work, _MOVED)
    submissions.renew(work, dry_run=True, ports=kept)
    renewed, notes = submissions.current(work), list[Text]()
    if unseen := [each for each in renewed.shown.flags if each not in before.shown.flags]:
        notes.append(msg("The approvers get a new warning: %(warnings)s", warnings=unseen))
    if kept != ports:
        notes.append(
            msg("Its outcome becomes: %(ports)s.", ports=[Message(id=work.manifest.ports[each].label) for each in kept])
        )
    if renewed.draft_digest != before.draft_digest:
        notes.append(msg("The new version changes values in its draft."))
    # An acceptance is of what was shown.
    voided = before.shown.accepted_by if notes else submissions.carry_over(work, before)
    shown = submissions.current(work).shown
    if work.case.block == block and shown.model_copy(update={"digest": before.shown.digest}) == before.shown:
        raise _UnchangedError(_MOVED)
    needed, had = len(shown.policy.seats), len(before.shown.policy.seats)
    if needed != had:
        notes.append(
            msg("The number of people who must accept goes from %(had)s to %(needed)s.", had=had, needed=needed)
        )
    elif _who(shown.policy) != _who(before.shown.policy):
        notes.append(msg("Who must accept it changes."))
    return [*(notes or [msg("The approvers get a new card.")]), *_voided(voided)]


def _who(policy: Policy) -> object:
    return [(seat.team, seat.person) for seat in policy.chain], policy.separation


def _hand_back(work: Casework, before: Submission, why: Text) -> list[Text]:
    submissions.withhold(work, _MOVED)
    work.case.submission, work.case.ports = None, []
    status.unblock(work)
    return [msg("It goes back to whoever prepares it. %(why)s", why=why), *_voided(before.shown.accepted_by)]


def _voided(names: list[str]) -> list[Text]:
    return [msg("The acceptance of %(who)s no longer counts.", who=names)] if names else []
