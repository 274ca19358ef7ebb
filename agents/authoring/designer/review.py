"""All that stops a design from being published, each fault with the page on which it can be mended."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.utils.translation import gettext

from agents.authoring import publisher
from agents.authoring.designer import fault_words, reach
from agents.authoring.designer.forms import approvers, other_cases
from agents.authoring.designer.sources import Sources
from agents.authoring.designer.vocabulary import Words
from agents.authoring.faults import Fault, PublishError
from approvals.activities.activity import MANIFEST, PLAN, Activity
from approvals.activities.manifest import Place
from approvals.cases.roster import Roster
from ledger.messages import msg
from ledger.records import definitions, types
from ledger.refusals import RefusalError
from ledger.text.formats import said

_PARTS = {
    definitions.FILE: "record",
    "criteria": "checks",
    "flags": "checks",
    "acceptance": "approvers",
    **dict.fromkeys(("label", "prefix", "team", "input", "summary"), "general"),
}


@dataclass(frozen=True)
class Finding:
    """`part` names a page. `subject` is its step or file, if it has one."""

    part: str
    subject: str
    place: Place
    message: str


@dataclass(frozen=True)
class Review:
    """`activity` is the checked one, if there are no `findings`."""

    findings: list[Finding]
    activity: Activity | None = None
    # False while the record types have faults, or the design names a table that is not this person's to see.
    may_show_tables: bool = True

    def on(self, part: str, subject: str | None = None) -> list[Finding]:
        return [each for each in self.findings if each.part == part and subject in (None, each.subject)]

    def require_sound(self) -> Activity:
        if self.activity is None:
            problems = [each.message for each in self.findings]
            raise RefusalError(msg("The process has faults: %(faults)s", faults=problems))
        return self.activity


def of(sources: Sources, user: User) -> Review:
    # First, so that nothing is told of a table that is not this person's to use.
    if breaches := list(reach.beyond_author(sources, sources.manifest, user)):
        return Review([_placed(sources, place, said(problem)) for place, problem in breaches], may_show_tables=False)
    if faults := types.faults(sources.definitions, sources.manifest.name):
        places = {place: (definitions.FILE, *place.split(".")) for place in faults}
        return Review(
            [_placed(sources, places[place], said(fault)) for place, fault in faults.items()], may_show_tables=False
        )
    try:
        activity = publisher.check_files(sources.files)
    except PublishError as error:
        words = Words(sources, user)
        return Review([_of_fault(sources, words, fault) for fault in error.faults])
    found = [
        _placed(sources, place, said(problem)) for place, problem in reach.breaches(sources, activity.manifest, user)
    ]
    return Review(list(dict.fromkeys(found)), None if found else activity)


def cautions(sources: Sources) -> Iterator[str]:
    """What would hold up the first case, and is mended outside the design."""
    manifest, roster = sources.manifest, Roster()
    wanted = Counter({manifest.team: 0})
    for step in approvers.steps_of(manifest.acceptance):
        wanted[step.name] += step.people * (step.who == "team")
    if not roster.members(manifest.team):
        yield gettext("Team %(team)s has no members, so nobody can open a case.") % {"team": manifest.team}
    for team, people in ((team, people) for team, people in wanted.items() if people):
        if len(roster.members(team)) < people + (manifest.acceptance.separation and team == manifest.team):
            yield gettext("Team %(team)s has too few members to approve a case.") % {"team": team}


def _of_fault(sources: Sources, words: Words, fault: Fault) -> Finding:
    place = fault.place
    if fault.file == PLAN and sources.outline:
        # An item's line is that of its first element, and a condition comes within the stage that it names.
        text = "\n".join(sources.files[PLAN].splitlines()[: fault.line])
        named = re.findall(r'<(?:planItem|stage|sentry) id="(\w+)', text)
        steps = {key: step.id for step in sources.outline.steps for key in (step.id, step.outer_id)}
        place = ("items", steps[named[-1]], "condition") if named and named[-1] in steps else ()
    found = _placed(sources, place, said(fault.text))
    if found.part != "files":
        return replace(found, message=fault_words.labelled(fault.text, place, sources, words))
    told = ": ".join(filter(None, [fault.about, found.message]))
    return Finding(
        "files", fault.file, place, gettext("Line %(line)s: %(fault)s") % {"line": fault.line, "fault": told}
    )


def _placed(sources: Sources, place: Place, message: str) -> Finding:
    section, entry = (*place, "", "")[:2]
    if section in ("items", "cases") and entry in sources.activity.plan.items:
        return Finding("steps", entry, place, message)
    if section == "cases" and entry in other_cases.after_release(sources.manifest):
        return Finding("after", "", place, message)
    if section in _PARTS:
        return Finding(_PARTS[section], "", place, message)
    return Finding("files", MANIFEST, place, message)
