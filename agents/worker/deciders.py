"""Who takes a turn: the item's routine, else a person. All act through the same actions."""

import logging

from agents.protocol.actions import Human, Submit, Turn, turn
from agents.protocol.situation import Item, Situation
from agents.worker.assignment import Assignment
from approvals.cards.bodies import Fact
from ledger.messages import Text, msg

logger = logging.getLogger(__name__)

# One short of the breaker, so that a person gets the work before the case blocks.
_PATIENCE = 2


def decide(assignment: Assignment) -> Turn:
    situation = assignment.situation
    item = next((each for each in situation.items if each.light == "green" and each.instance is not None), None)
    if item is None and not _case_can_proceed(situation):
        return turn("")
    if trouble := _trouble(situation):
        return _by_person(situation, item, trouble)
    return _by_routine(assignment, item) or _by_person(situation, item, msg("No routine covers this."))


def _case_can_proceed(situation: Situation) -> bool:
    return situation.navigation.useful and not situation.navigation.under_way


def _trouble(situation: Situation) -> Text | None:
    refusal = situation.last_refusal
    if refusal and max(refusal.repeats, situation.idle_turns) >= _PATIENCE:
        return refusal.message
    return msg("The last turns made no progress.") if situation.idle_turns >= _PATIENCE else None


def _by_routine(assignment: Assignment, item: Item | None) -> Turn | None:
    situation = assignment.situation
    if item is None:
        done = msg("Every required step is done.")
        return turn(done, Submit(rationale=done)) if situation.navigation.ready else None
    path = assignment.activity.manifest.item(item.id).routine
    try:
        decided: Turn | None = assignment.contracts.code(path)(situation, item) if path else None
    except Exception:
        logger.exception("The routine %s failed, which counts as declining", path)
        return None
    return decided


def _by_person(situation: Situation, item: Item | None, why: Text) -> Turn:
    basis = [Fact(label=msg("Why"), value=why)]
    if rejection := situation.sent_back(item) if item else None:
        basis.append(Fact(label=msg("Rejected by %(who)s", who=rejection.by), value=rejection.comment))
    failed = [each for each in situation.results if item and each.instance == item.instance and not each.ok]
    basis += [Fact(label=msg("What went wrong"), value=each.text) for each in failed[-1:]]
    if needs := [need.label for need in situation.navigation.needs if item is None or need.id in item.missing]:
        basis.append(Fact(label=msg("Still needed"), value=msg("%(list)s", list=needs)))
    order = Human(item=item.id if item else None, basis=basis)
    return turn(msg("This needs a person."), order).model_copy(update={"decider": "person"})
