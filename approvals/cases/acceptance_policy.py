"""Who must accept a draft."""

from decimal import Decimal
from functools import partial
from itertools import cycle, islice
from typing import TypeGuard

from approvals import dmn, feel
from approvals.activities import versions
from approvals.activities.acceptance_spec import MOST_PEOPLE, AcceptanceSpec
from approvals.activities.activity import Activity
from approvals.cards.bodies import Policy, Seat
from approvals.cases import chain_seats, decisions
from approvals.cases.casework import Casework
from approvals.cases.routing import AcceptanceRoute
from ledger.messages import msg
from ledger.refusals import RefusalError

NO_POLICY = msg(
    "The decision “%(decision)s” gave %(value)s, not a number of people from the teams %(teams)s. "
    "An admin can mend its table."
)


def evaluate(work: Casework, *, record: bool = True) -> Policy:
    """By the chain of the case's own version, or by the newer one that has already replaced it."""
    shown = Policy.model_validate(work.case.submission["shown"]["policy"]) if work.case.submission else None
    return _policy(work, _source(work, shown), record=record)


def with_present_people(work: Casework, shown: Policy) -> Policy:
    """The same policy, with the managers, limits and roles as they are now."""
    source = _source(work, shown)
    if all(step.who in ("rule", "team") for step in source.manifest.acceptance.steps):
        return shown
    return _policy(work, source, record=False, ruled=[seat.team for seat in shown.chain if seat.by_rule])


def of_newest_chain(work: Casework) -> Policy | None:
    """For a case that its own chain has stranded. None if the newest uses a role that this case does not know."""
    newest = versions.activity(versions.latest(work.manifest.name).pk)
    roles = {step.name for step in newest.manifest.acceptance.steps if step.who == "role"}
    if newest.number > work.activity.number and roles <= work.manifest.acceptance.roles.keys():
        return _policy(work, newest, record=False)
    return None


def amount(work: Casework) -> Decimal | None:
    """In the base currency and without its sign. None if the activity has none, or it is not known."""
    value = work.facts.value(work.manifest.acceptance.amount) if work.manifest.acceptance.amount else None
    return abs(value) if isinstance(value, Decimal) else None


def policy_of(spec: AcceptanceSpec, value: feel.Value) -> Policy | None:
    """What the acceptance decision's result asks for, or None if it makes no sense."""
    outputs = value if isinstance(value, dict) else {"people": value}
    people, teams = outputs.get("people"), outputs.get("teams") or spec.teams
    teams = teams if isinstance(teams, list) else [teams]
    if is_count_of_people(people) and all(team in spec.teams for team in teams):
        return Policy(seats=_seated(int(people), teams), separation=spec.separation)
    return None


def is_count_of_people(value: feel.Value) -> TypeGuard[Decimal]:
    return isinstance(value, Decimal) and value in range(1, MOST_PEOPLE + 1)


def is_mended(work: Casework) -> bool:
    """Whether the case's own table fails it, and the newest version's does not."""
    decision = work.manifest.acceptance.decision
    return bool(decision and decisions.ruling(work, decision, {}, partial(_can_be_met, work)).mended_in)


def _source(work: Casework, shown: Policy | None) -> Activity:
    if shown and shown.mended_in and shown.mended_in > work.activity.number:
        return versions.numbered(work.manifest.name, shown.mended_in)
    return work.activity


def _policy(work: Casework, source: Activity, *, record: bool, ruled: list[str] | None = None) -> Policy:
    spec, total = work.manifest.acceptance, amount(work)
    seats = chain_seats.seats(
        work, source.manifest.acceptance.steps, total, lambda: ruled or _rule(work, record=record)
    )
    return Policy(
        seats=[seat.team for seat in seats],
        separation=spec.separation,
        steps=seats,
        amount=total,
        currency=str(work.facts.value(spec.currency) or "") if spec.currency else "",
        mended_in=None if source is work.activity else source.number,
    )


def _rule(work: Casework, *, record: bool) -> list[str]:
    spec = work.manifest.acceptance
    if not spec.decision:
        return _seated(spec.people, spec.teams)
    value = decisions.decide(work, spec.decision, {}, record=record, usable=partial(_can_be_met, work)).value
    if (policy := policy_of(spec, value)) is None:
        raise RefusalError(msg(NO_POLICY.id, decision=spec.decision, value=feel.to_json(value), teams=spec.teams))
    return policy.seats


def _seated(people: int, teams: list[str]) -> list[str]:
    """Every team accepts at least once; further seats go round the teams again."""
    return list(islice(cycle(teams), max(people, len(teams))))


def _can_be_met(work: Casework, result: dmn.DecisionResult) -> bool:
    policy = policy_of(work.manifest.acceptance, result.value)
    if policy is None or len(policy.seats) == 1:
        return policy is not None
    barred = work.case.preparers if policy.separation else ()
    return not AcceptanceRoute(work.roster, [Seat(team=team) for team in policy.seats], barred).obstacle()
