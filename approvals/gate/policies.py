"""Who must accept a draft."""

from decimal import Decimal
from itertools import cycle, islice

from django.contrib.auth.models import User
from django.db.models import QuerySet

from approvals import feel
from approvals.accounts.roles import AGENTS
from approvals.cards.bodies import Policy
from approvals.cases import access, calls
from approvals.cases.work import Casework
from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.statements import statement

_MOST_PEOPLE = 20


def evaluate(work: Casework, *, record: bool = True) -> Policy:
    """Every team accepts at least once; further seats go round the teams again."""
    spec = work.manifest.acceptance
    people, teams = _decided(work, record) if spec.decision else (spec.people, spec.teams)
    return Policy(seats=list(islice(cycle(teams), max(people, len(teams)))), separation=spec.separation)


def eligible(work: Casework, team: str) -> list[User]:
    barred = access.barred_from_accepting(work.case)
    return [user for user in _people(team) if user.pk not in barred]


@statement
def _people(team: str) -> QuerySet[User]:
    return User.objects.filter(is_active=True, groups__name=team).exclude(groups__name=AGENTS)


def _decided(work: Casework, record: bool) -> tuple[int, list[str]]:
    spec = work.manifest.acceptance
    value = calls.decide(work, spec.decision, {}, record=record).value
    outputs = value if isinstance(value, dict) else {"people": value}
    people, teams = outputs.get("people"), outputs.get("teams") or spec.teams
    teams = teams if isinstance(teams, list) else [teams]
    if not (
        isinstance(people, Decimal)
        and people in range(1, _MOST_PEOPLE + 1)
        and all(team in spec.teams for team in teams)
    ):
        raise RefusalError(
            msg(
                "The decision “%(decision)s” gave %(value)s, not a number of people from the teams %(teams)s. "
                "An admin can mend its table.",
                decision=spec.decision,
                value=feel.to_json(value),
                teams=spec.teams,
            )
        )
    return int(people), teams
