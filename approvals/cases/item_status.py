"""For each item of the plan, whether it can proceed (green), waits (amber) or cannot (red), and why."""

from approvals import cmmn
from approvals.cases import card_store, decisions, links, plan
from approvals.cases.casework import Casework
from approvals.cases.overview import ItemStanding, Light
from approvals.models import Card, Wait
from ledger.messages import Message, Text, msg


def enabled_set(work: Casework) -> list[ItemStanding]:
    """Every instance, oldest first, then what may be planned."""
    standings = [
        _standing(each.item, each.id, each.state, each.required, *_light(work, each))
        for each in work.runtime.instances()
    ]
    held = held_by_person(work)
    for item in work.runtime.plannable():
        standings.append(_standing(item, None, "discretionary", False, "amber" if held else "green", held or ""))
    return standings


def wait_of(work: Casework, instance: cmmn.Instance) -> Text | None:
    """What this instance has set going, and now waits for."""
    if card := next((each for each in work.open_cards if each.instance == instance.id), None):
        return msg("Waits for a person: %(card)s", card=card.question)
    if call := next((each for each in work.calls if each.instance == instance.id and each.due), None):
        return msg("Waits for the tool “%(tool)s”.", tool=Message(id=work.manifest.tools[call.tool].label))
    if instance.item.kind == "case_task" and (link := links.of_task(work, instance)) in links.awaited(work) and link:
        return links.trouble(link) or msg("Waits for its case: %(label)s", label=Message(id=link.label))
    if wait := next((each for each in work.waits if each.instance == instance.id), None):
        due = wait.due_at or work.now
        if wait.kind == Wait.Kind.TIMER or wait.event_type == "time":
            return msg("Waits until %(due)s.", due=due)
        return msg("Waits for a reply, until %(due)s.", due=due)
    return None


def held_by_person(work: Casework) -> Text | None:
    """A work order with no item puts the whole case in a person's hands, as do a message's proposed changes."""
    if any(card.topic == card_store.REQUESTED_CHANGES and card.instance is None for card in work.open_cards):
        return msg("Waits for an answer to the proposed changes.")
    held = any(card.kind == Card.Kind.EXECUTION and card.instance is None for card in work.open_cards)
    return msg("A person is working on the case.") if held else None


def missing_inputs(work: Casework) -> dict[str, list[str]]:
    """For each decision task that cannot be evaluated yet, the inputs that it lacks."""
    names = [each.item.reference for each in plan.live(work) if (each.item.kind, each.state) == _DECIDING]
    return {name: list(decisions.decide(work, name, {}, record=False).gaps) for name in names}


_DECIDING = ("decision_task", "active")


def _light(work: Casework, instance: cmmn.Instance) -> tuple[Light, Text]:
    if instance.state in (*plan.ENDED, "disabled", "failed"):
        return "red", plan.STATES[instance.state]
    if work.case.submission:
        return "amber", msg("Waits for acceptance.")
    if instance.state == "suspended":
        return "amber", plan.STATES["suspended"]
    if wait := wait_of(work, instance) or held_by_person(work):
        return "amber", wait
    if instance.state == "available":
        return "amber", _awaited(work, instance)
    if (instance.item.kind, instance.state) == _DECIDING:
        return "red", msg("Lacks the inputs %(inputs)s.", inputs=missing_inputs(work)[instance.item.reference])
    if (instance.item.kind, instance.state) == ("stage", "active"):
        children = [each for each in plan.live(work) if each.item.parent == instance.item.id]
        if any(each.state not in ("disabled", "failed") for each in children):
            return "amber", msg("Waits for its items.")
        if any(each.item.parent == instance.item.id for each in plan.undone(work)):
            return "red", msg("One of its required items has failed.")
    return "green", ""


def _awaited(work: Casework, instance: cmmn.Instance) -> Text:
    items = work.activity.plan.items
    # A branch that has exited will never complete.
    gone = {item for item, states in work.runtime.states().items() if set(states) == {"terminated"}}
    awaited = work.runtime.waits_for(instance.id)
    parts: list[Text] = [
        plan.label(items[part.item]) if part.item else part.source or part.condition
        for part in [each for each in awaited if each.item not in gone] or awaited
    ]
    return msg("Waits for: %(parts)s", parts=parts) if parts else msg("Waits for an event.")


def _standing(
    item: cmmn.Item, instance: int | None, state: str, required: bool, light: Light, reason: Text
) -> ItemStanding:
    return ItemStanding(
        id=item.id,
        instance=instance,
        name=plan.label(item),
        kind=item.kind,
        parent=item.parent,
        state=state,
        required=required,
        light=light,
        reason=reason,
    )
