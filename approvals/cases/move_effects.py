"""What a move does to a case, in sentences, from comparing the case before and after."""

from collections.abc import Iterator

from approvals import cmmn
from approvals.cases import links, plan
from approvals.cases.casework import Casework
from approvals.models import Card, Case, CaseLink
from ledger.messages import Message, Text, msg
from ledger.records import definitions, revisions

_WHO_ACCEPTS = {"steps", "teams", "people", "decision", "separation", "barred", "amount", "roles"}


class Before:
    """The sentences name no time, so that a preview and the move that follows it give the same ones."""

    def __init__(self, work: Casework) -> None:
        self._manifest, self._items = work.manifest, work.activity.plan.items
        self._records = _records(work)
        self._latest = _latest(work)
        self._cards = [card for card in work.open_cards if card.kind != Card.Kind.ACCEPTANCE]
        self._children = [link for link in work.links if link.state == CaseLink.State.OPEN]
        self._owner, self._block, self._reason = work.case.owner, work.case.block, work.case.reason

    def effects(self, work: Casework) -> list[Text]:
        return [*self._on_fields(work), *self._on_steps(work), *self._on_people(work)]

    def _on_fields(self, work: Casework) -> Iterator[Text]:
        for name, record in _records(work).items():
            yield from revisions.compare(self._records.get(name), record)

    def _on_steps(self, work: Casework) -> Iterator[Text]:
        items, latest = work.activity.plan.items, _latest(work)
        for item in self._items.values():
            if item.id not in items and item.kind != "stage" and not item.discretionary:
                yield msg("“%(item)s” is removed.", item=plan.label(item))
        for item in items.values():
            was, now = self._latest.get(item.id), latest.get(item.id)
            if item.kind != "stage" and (effect := _on_step(item.id in self._items, was, now)):
                yield msg(effect.id, item=plan.label(item))

    def _on_people(self, work: Casework) -> Iterator[Text]:
        case, still_open = work.case, {card.pk for card in work.open_cards}
        for card in self._cards:
            if card.pk not in still_open:
                yield msg("The card “%(card)s” is withdrawn.", card=card.question)
        called_off = {link.pk for link in work.links if link.state == CaseLink.State.ENDING}
        for link in self._children:
            if link.pk in called_off:
                yield msg("Its open case for “%(label)s” is ended.", label=Message(id=link.label))
        earlier = {name for port in self._manifest.ports.values() for name in port.opens}
        for name in links.opened_by(work, case.ports or list(work.manifest.ports)):
            if name not in earlier:
                label = Message(id=work.manifest.cases[name].label)
                yield msg("Its release can open a case for “%(label)s”.", label=label)
        # For a case that is with its approvers, the move says just what changes.
        was, now = (each.acceptance.model_dump(include=_WHO_ACCEPTS) for each in (self._manifest, work.manifest))
        if was != now and not case.submission:
            yield msg("The new rule for who must accept applies once it is submitted.")
        if self._owner and case.owner is None:
            yield msg("%(who)s is not in team %(team)s, which gets the case.", who=self._owner, team=work.manifest.team)
        if case.block and (case.block, case.reason) != (self._block, self._reason):
            yield msg("It will be blocked. %(why)s", why=case.why)
        elif self._block and case.status != Case.Status.BLOCKED:
            yield msg("It is no longer blocked, and tries again.")


def _records(work: Casework) -> dict[str, definitions.Definition]:
    return {each.name: each for each in definitions.parse(work.activity.bundle.files.get(definitions.FILE, ""))}


def _latest(work: Casework) -> dict[str, cmmn.Instance]:
    return {each.item.id: each for each in work.runtime.instances()}


def _on_step(existed: bool, was: cmmn.Instance | None, now: cmmn.Instance | None) -> Message | None:
    had, has = (each.state if each else "available" for each in (was, now))
    is_due = has in ("active", "enabled", "completed")
    if not existed:
        if has == "terminated":
            return msg("“%(item)s” is added, and does not apply to this case.")
        return msg("“%(item)s” is added, and is due now.") if is_due else msg("“%(item)s” is added.")
    is_new_instance = was is not None and (now is None or now.id != was.id)
    if is_new_instance and had == "completed":
        return msg("“%(item)s” is done again.")
    if is_new_instance and was and was.item.kind == "timer_listener" and had == "available":
        return msg("The timer “%(item)s” starts again.")
    if had in ("active", "suspended", "failed") and has != "terminated":
        return msg("“%(item)s” starts again.") if is_new_instance else None
    if had not in plan.ENDED and has == "terminated":
        return msg("“%(item)s” no longer applies.")
    if is_due and had in ("available", "terminated", "disabled"):
        return msg("“%(item)s” is due now.")
    return msg("“%(item)s” now applies.") if had == "terminated" and is_new_instance else None
