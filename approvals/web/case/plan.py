"""The plan panel: the items in the order in which they wait for each other, with their lights and steps."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.utils.translation import gettext_lazy as _

from approvals import cmmn
from approvals.cases import events, item_status, next_steps, plan
from approvals.cases.overview import ItemStanding
from approvals.models import Card
from approvals.services import case_controls
from approvals.web.case import phases
from approvals.web.case.responses import Reading
from ledger.messages import Text, msg

STEP_LABELS = {
    "plan": _("Add to the plan"),
    "start": _("Start"),
    "occur": _("This has happened"),
    "reenable": _("Bring back"),
    "resume": _("Resume"),
    "reactivate": _("Try again"),
    "take_over": _("Do it myself"),
    "disable": _("Set aside"),
    "suspend": _("Suspend"),
}
_STATES = plan.STATES | {"discretionary": msg("if needed"), "": msg("not yet due")}
_NOT_NEEDED = msg("not needed")


@dataclass(frozen=True)
class Node:
    """`tone` is the item's light, or `done` or `idle` where it has nothing left to wait for."""

    item: cmmn.Item
    name: Text
    state: Text
    tone: str
    reason: Text
    required: bool
    runs: int
    steps: list[tuple[str, object]]
    may_redo: bool
    ranks: list[list["Node"]]


def panel(work: Reading) -> dict[str, Any]:
    standings = item_status.enabled_set(work)
    open_to_work = not (work.case.finished or work.case.submission)
    by_item: dict[str, list[ItemStanding]] = {}
    for standing in standings:
        by_item.setdefault(standing.id, []).append(standing)
    return {
        "ranks": _ranks(work, work.activity.plan.plan.id, by_item),
        "needs": next_steps.navigate(work, standings).needs if open_to_work else [],
    }


def redoable(work: Reading) -> list[cmmn.Item]:
    """The tasks that have run, in the plan's order."""
    states = work.runtime.states()
    return [
        item
        for item in work.activity.plan.items.values()
        if item.is_work
        and item.kind != "stage"
        and item.id not in work.passed_over
        and {"completed", "disabled", "terminated"} & {*states.get(item.id, ())}
    ]


def _ranks(work: Reading, stage: str, by_item: dict[str, list[ItemStanding]]) -> list[list[Node]]:
    """A stage's items in rows. Each is below those that it waits for, and what may be planned comes last."""
    model = work.activity.plan
    items = [item for item in model.children(stage) if item.id not in work.passed_over]
    depth: dict[str, int] = {}

    def depth_of(item: cmmn.Item) -> int:
        if item.id not in depth:
            depth[item.id] = 0  # A loop ends here.
            sources = {
                step
                for each in (item, *model.descendants(item.id))
                for source in each.depends_on
                for step in model.path(source)
            }
            earlier = (depth_of(other) + 1 for other in items if other.id in sources and _precedes(other, item))
            depth[item.id] = len(items) if item.discretionary else max(earlier, default=0)
        return depth[item.id]

    return [
        [_node(work, item, by_item) for item in rank] for _rank, rank in groupby(sorted(items, key=depth_of), depth_of)
    ]


def _precedes(source: cmmn.Item, item: cmmn.Item) -> bool:
    return source is not item and not source.discretionary


def _node(work: Reading, item: cmmn.Item, by_item: dict[str, list[ItemStanding]]) -> Node:
    own = by_item.get(item.id, [])
    instances = [each for each in own if each.instance is not None]
    latest = next(reversed(instances or own), None)
    standing = next((each for each in instances if each.state not in plan.ENDED), latest)
    state = standing.state if standing else ""
    tone = _tone(standing)
    reason = standing.reason if standing and tone in ("amber", "red") and standing.reason != _STATES[state] else ""
    required = bool(standing and standing.required) and tone not in ("done", "idle")
    if tone == "done" and (count := phases.left_open_by(work, item.id)):
        tone, reason = "amber", msg("%(count)s left open", count=count)
    is_skipped = state == "completed" and _had_nothing_to_do(work, item)
    return Node(
        item=item,
        name=plan.label(item),
        state=_NOT_NEEDED if is_skipped or (work.case.finished and not instances) else _STATES[state],
        tone="idle" if is_skipped else tone,
        reason=reason,
        required=required,
        runs=len(instances),
        steps=[(step, label) for step, label in STEP_LABELS.items() if any(_allows(work, each, step) for each in own)],
        may_redo=work.may_steer and state == "completed" and item in redoable(work),
        ranks=_ranks(work, item.id, by_item),
    )


def _had_nothing_to_do(work: Reading, item: cmmn.Item) -> bool:
    """A step of the library completes also when its condition does not hold."""
    outputs = [call.output for call in work.calls if call.tool == item.id and call.output]
    return bool(work.manifest.is_step(item.id) and outputs and outputs[-1].get("details", {}).get("skipped"))


def _tone(standing: ItemStanding | None) -> str:
    if standing is None or standing.state in ("terminated", "disabled", "discretionary"):
        return "idle"
    return "done" if standing.state == "completed" else standing.light


def _allows(work: Reading, standing: ItemStanding, step: str) -> bool:
    if not work.may_steer:
        return False
    if step == "take_over":
        orders = (card.instance for card in work.open_cards if card.kind == Card.Kind.EXECUTION)
        return standing.kind == "task" and standing.state in ("active", "enabled") and standing.instance not in orders
    if (step == "disable" and standing.required) or (step == "occur" and standing.kind not in events.LISTENERS):
        return False
    return any(name == step and standing.state in states for name, states in case_controls.STEPS.items())
