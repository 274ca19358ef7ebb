"""What would strand a case of an activity, found before there is such a case."""

from collections.abc import Iterator

from django.utils.translation import gettext

from approvals.activities.manifest import Manifest
from approvals.cases.roster import Roster
from ledger.text import formats

_MOST_NAMED = 10


def of(manifest: Manifest, roster: Roster) -> Iterator[str]:
    spec = manifest.acceptance
    for step in spec.steps:
        if step.who == "person" and roster.named(step.name) is None:
            yield gettext("The chain names %(who)s, who has no active account.") % {"who": step.name}
        elif step.who == "team" and len(roster.members(step.name)) < step.people:
            yield gettext("Team %(team)s has too few active members for its step.") % {"team": step.name}
        elif step.who == "manager":
            openers = roster.members(manifest.team)
            if lacking := [each.username for each in openers if not any(roster.managers(each))]:
                yield gettext("These people open cases, and have no active manager: %(who)s.") % {"who": _few(lacking)}


def of_limits(manifest: Manifest, roster: Roster) -> Iterator[str]:
    """No fault, since a company may want a ceiling, but worth knowing."""
    spec = manifest.acceptance
    if not spec.amount:
        return
    lines = {team: roster.members(team) for team in spec.all_teams}
    lines |= {each.name: [user] for each in spec.steps if each.who == "person" and (user := roster.named(each.name))}
    for name, people in lines.items():
        with_managers = (each for person in people for each in (person, *roster.managers(person)))
        if people and not any(roster.covers(each, None) for each in with_managers):
            text = gettext("%(who)s and all managers above have limits. A larger amount will wait for an admin.")
            yield text % {"who": name}


def _few(names: list[str]) -> str:
    return formats.series([*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)])
