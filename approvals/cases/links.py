"""What a case asks of the cases that it leads to, and what it hears back.

Only rows are written here. `approvals.services.linked_cases` acts on them after the commit, so that no transaction
locks two cases, and nothing that goes wrong with the next case can undo a release.
"""

from django.utils import timezone

from approvals import cmmn
from approvals.cards.bodies import TEXT
from approvals.cases import plan
from approvals.cases.casework import Casework
from approvals.cases.trail_entries import Linked
from approvals.models import CaseLink
from ledger.messages import Message, Text, msg

Kind, State = CaseLink.Kind, CaseLink.State


def request(work: Casework, name: str, kind: str, item: str = "", instance: int | None = None) -> CaseLink:
    link = CaseLink(
        parent=work.case,
        name=name,
        label=work.manifest.cases[name].label,
        kind=kind,
        item=item,
        instance=instance,
        due_at=work.now,
        made_at=timezone.now(),
    )
    work.add(link)
    _record(work, link)
    return link


def follow_ports(work: Casework) -> None:
    """The case is being released."""
    for name in opened_by(work, work.case.ports):
        request(work, name, Kind.PORT)


def opened_by(work: Casework, ports: list[str]) -> list[str]:
    return list(dict.fromkeys(name for port in ports for name in work.manifest.ports[port].opens))


def move(work: Casework, link: CaseLink, state: str, reason: Text = "", *, by_harness: bool = True) -> None:
    """Save the link. It goes on the trail unless this only repeats what is there, as a retry may."""
    before = (link.state, link.reason)
    link.state, link.reason = state, TEXT.dump_python(reason, mode="json")
    link.save()
    if (link.state, link.reason) != before:
        _record(work, link, by_harness=by_harness)


def run_tasks(work: Casework) -> bool:
    """Ask for a case for a case task that has started, or tell one how its case finished. Says whether it did."""
    for task in work.runtime.instances() if work.manifest.cases else ():
        if task.item.kind != "case_task" or task.state != ("active" if task.item.blocking else "completed"):
            continue
        link = of_task(work, task)
        if link is None or (link.delivered and task.item.blocking):
            kind = Kind.TASK if task.item.blocking else Kind.DETACHED
            request(work, task.item.reference, kind, task.item.id, task.id)
            return True
        if task.item.blocking and link.state == State.DONE and _deliver(work, task, link):
            return True
    return False


def end_orphans(work: Casework, going: set[int], reason: Text) -> None:
    """A case that nothing waits for any more is ended, unless it has been released.

    A correction goes on: its line has only one at a time, which may hold other people's work.
    """
    for link in work.links:
        if link.kind == Kind.TASK and link.instance not in going and not (link.child and link.child.corrects_id):
            call_off(work, link, reason)


def call_off(work: Casework, link: CaseLink, reason: Text) -> None:
    if link.state in (State.DUE, State.OFFERED):
        move(work, link, State.CANCELLED, reason)
    elif link.state == State.OPEN:
        move(work, link, State.ENDING, reason)


def of_task(work: Casework, task: cmmn.Instance) -> CaseLink | None:
    return next((each for each in reversed(work.links) if each.instance == task.id), None)


def awaited(work: Casework) -> list[CaseLink]:
    """The links of the case tasks that are under way."""
    if not work.manifest.cases:
        return []
    tasks = (each for each in plan.live(work) if (each.item.kind, each.state) == ("case_task", "active"))
    return [link for task in tasks if (link := of_task(work, task)) and not link.delivered]


def trouble(link: CaseLink) -> Text | None:
    """What keeps a case task from going on until a person steps in."""
    label = Message(id=link.label)
    if link.failed:
        return msg("The case for “%(label)s” could not be opened. %(why)s", label=label, why=link.why)
    if link.came_to_nothing:
        return msg("The case for “%(label)s” ended without release. Open a new one, or end this case.", label=label)
    return None


def _deliver(work: Casework, task: cmmn.Instance, link: CaseLink) -> bool:
    # A stage completes past a task that has failed. So one fails only if the plan says what follows from that.
    if link.came_to_nothing and ("item", task.item.id, "fault") not in work.activity.plan.watchers:
        return False
    link.delivered = True
    link.save(update_fields=["delivered"])
    plan.sync(work)
    if (current := plan.by_id(work, task.id)) and current.state == "active":
        plan.apply(work, "fault" if link.came_to_nothing else "complete", current, by_harness=True)
    return True


def _record(work: Casework, link: CaseLink, *, by_harness: bool = True) -> None:
    entry = Linked(
        link=str(link.pk),
        name=link.name,
        label=link.label,
        state="failed" if link.failed else link.state,
        case=str(link.child_id) if link.child_id else None,
        released=link.state == State.DONE and not link.came_to_nothing,
        reason=link.why,
    )
    work.record(entry, by_harness=by_harness)
