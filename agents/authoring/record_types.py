"""The record types that an activity declares in its files."""

import re

from agents.authoring.faults import Fault, raise_for
from approvals.activities.activity import Activity, Bundle
from approvals.models import Case
from ledger.messages import Text
from ledger.records import definitions, revisions, types
from ledger.records.definitions import FILE, Definition
from ledger.refusals import RefusalError


def checked(activity: Activity) -> list[Definition]:
    """Raise `PublishError` with all that saving them would refuse."""
    declared: list[Definition] = []
    try:
        declared = declared_in(activity.bundle)
        problems = types.faults(declared, activity.manifest.name)
        problems = problems or dict.fromkeys(_keys_in_use(declared, activity.manifest.name), revisions.KEY_IN_USE)
    except RefusalError as refusal:
        problems = dict(refusal.fields)
    raise_for(_fault(activity.bundle, place, problem) for place, problem in problems.items())
    return declared


def declared_in(bundle: Bundle) -> list[Definition]:
    return definitions.parse(bundle.files.get(FILE, ""))


def _keys_in_use(declared: list[Definition], activity: str) -> list[str]:
    """An open case goes by its version's key, even if it has drafted nothing yet."""
    changed = [each for each in declared if (old := types.current(each.name)) and revisions.changes_key(old, each)]
    unfinished = Case.objects.filter(activity=activity).exclude(status=Case.Status.FINISHED)
    return [f"{each.name}.key" for each in changed] if changed and unfinished.exists() else []


def _fault(bundle: Bundle, place: str, problem: Text) -> Fault:
    """At the last of the place's names that is found after the one before it."""
    text, at = bundle.files[FILE], 0
    for name in place.split("."):
        if found := re.compile(rf"\b{re.escape(name)}\b").search(text, at):
            at = found.start()
    return Fault(FILE, text.count("\n", 0, at) + 1, problem, about=place)
